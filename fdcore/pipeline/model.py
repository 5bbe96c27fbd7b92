"""A trained recipe, ready for new recordings."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from fdcore.core.display import Summarised
from fdcore.core.errors import InputError
from fdcore.core.folders import replacing
from fdcore.core.progress import track
from fdcore.core.workers import worker_map
from fdcore.data.dataset import Entry
from fdcore.data.manifest import is_manifest
from fdcore.data.readers import find_recordings
from fdcore.data.recording import Recording
from fdcore.pipeline.calibration import class_scores, probabilities
from fdcore.pipeline.diagnosis import Diagnoses, Diagnosis, Failure
from fdcore.pipeline.evidence import physical_checks
from fdcore.pipeline.intake import Given, Source, take_in
from fdcore.pipeline.model_card import ModelCard
from fdcore.pipeline.model_file import pack_model, unpack_model
from fdcore.pipeline.novelty import differences, profile

if TYPE_CHECKING:
    from fdcore.pipeline.recipe import Recipe

Named = str | Path | Recording | Entry


@dataclass(frozen=True, eq=False, repr=False)
class Model(Summarised):
    """Made by `train` or `load_model`."""

    card: ModelCard
    reducer: Any
    classifier: Any

    @property
    def recipe(self) -> Recipe:
        return self.card.recipe

    @property
    def classes(self) -> tuple[str, ...]:
        return self.card.classes

    @property
    def sample_rate(self) -> float:
        return self.card.plan.sample_rate

    def summary(self) -> dict[str, str]:
        card = self.card
        return {
            "Recipe": card.recipe.title,
            "Trained on": f"{card.data.name}, {len(card.profiles)} recordings",
            "Classes": ", ".join(card.classes),
            "Needs": f"{len(card.channel_names)} channel(s) at {self.sample_rate:g} Hz or more, "
            f"for at least {card.plan.length / self.sample_rate:.3g} s",
        }

    def to_bytes(self) -> bytes:
        return pack_model(self.card, self.reducer, self.classifier)

    def save(self, path: str | Path) -> None:
        packed = self.to_bytes()
        with replacing(path) as scratch:
            scratch.write_bytes(packed)

    def diagnose(self, recording: Source, **given: Any) -> Diagnosis:
        """Label a `Recording`, a file or an array, and set the physical evidence beside it.

        The keywords are sample_rate, channel, rpm, bearing, teeth, tacho_channel and
        pulses_per_turn, as in a manifest. Geometry defaults to that of the training data.
        """
        return self._diagnose(*take_in(recording, Given.of(given), self.card))

    def diagnose_all(self, files: str | Path | Iterable[Named], **given: Any) -> Diagnoses:
        """Diagnose files, the files in folders, or a data set. A bad file gets an error row."""
        named = _listed([files] if isinstance(files, str | Path) else files)
        facts = Given.of(given)

        def read(name: str, source: Named) -> tuple[str, tuple[Recording, list[str]] | InputError]:
            try:
                return name, take_in(source, facts, self.card)
            except InputError as error:
                return name, error

        found = []
        with track("Diagnosing", len(named)) as task:
            for outcome in worker_map(self._attempt, (read(*file) for file in named)):
                found.append(outcome)
                task.advance()
        return Diagnoses(tuple(found))

    def _attempt(
        self, work: tuple[str, tuple[Recording, list[str]] | InputError]
    ) -> Diagnosis | Failure:
        name, taken = work
        if isinstance(taken, InputError):
            return Failure(name, str(taken))
        try:
            return self._diagnose(*taken, name=name)
        except InputError as error:
            return Failure(name, str(error))

    def _diagnose(self, recording: Recording, notes: list[str], *, name: str = "") -> Diagnosis:
        card = self.card
        described = card.describer.describe(recording)
        if described.features.names != card.feature_names:
            raise InputError("The model was trained with another number of gear pairs.")
        values = described.features.values
        if self.reducer is not None:
            values = self.reducer.transform(values)
        if card.data.simulated:
            notes = [*notes, "The model was trained on simulated data."]
        bearing_check, gear_check = physical_checks(recording)
        if bearing_check is None and gear_check is None:
            notes = [*notes, "Give the speed and the bearing or teeth to see physical evidence."]
        return Diagnosis(
            name=name or recording.name,
            classes=card.classes,
            window_seconds=card.plan.length / self.sample_rate,
            window_starts=described.starts / self.sample_rate,
            window_classes=np.asarray(self.classifier.predict(values)),
            window_probabilities=probabilities(
                class_scores(self.classifier, values), card.temperature
            ),
            differences=differences(profile(recording, card.plan), card.profiles),
            bearing_check=bearing_check,
            gear_check=gear_check,
            notes=tuple(notes),
        )


def load_model(source: str | Path | IO[bytes]) -> Model:
    """Open a saved model. Nothing in the file is run."""
    return Model(*unpack_model(source))


def files_to_diagnose(folder: Path) -> dict[str, Path]:
    """Return a folder's recordings by their paths within it."""
    files = (file for file in find_recordings(folder) if not is_manifest(file))
    return {file.relative_to(folder).as_posix(): file for file in files}


def _listed(sources: Iterable[Named]) -> list[tuple[str, Named]]:
    named: list[tuple[str, Named]] = []
    for source in sources:
        if isinstance(source, Recording | Entry):
            named.append((source.name, source))
        elif (path := Path(source)).is_dir():
            named += files_to_diagnose(path).items()
        else:
            named.append((path.name, path))
    if not named:
        raise InputError("There are no files to diagnose there.")
    # Files that share a name are told apart by their paths.
    counts = Counter(name for name, _ in named)
    return [
        (str(source) if counts[name] > 1 and isinstance(source, Path) else name, source)
        for name, source in named
    ]
