"""A trained recipe, ready for new recordings."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from fdcore.condition.checking import cross_checked
from fdcore.condition.evidence import Evidence, examine
from fdcore.condition.standstill import is_stopped
from fdcore.core.checks import Floats, Ints
from fdcore.core.display import Summarised
from fdcore.core.errors import InputError
from fdcore.core.folders import replacing
from fdcore.data.batch import (
    Failure,
    Member,
    RecordingLike,
    Recordings,
    as_member,
    map_batch,
)
from fdcore.data.catalog import scan
from fdcore.data.metadata import Metadata, given_options
from fdcore.data.recording import Recording
from fdcore.features.extract import FeatureTable
from fdcore.machinery.bearings import CATALOGUE
from fdcore.machinery.gears import GearTrain
from fdcore.models.calibration import class_scores, probabilities
from fdcore.models.diagnosis import Diagnoses, Diagnosis
from fdcore.models.familiarity import (
    STANDS_STILL,
    UNCONFIRMED,
    Familiarity,
    familiarity,
    is_too_quiet,
)
from fdcore.models.intake import read_for_model, with_assumptions, without_assumptions
from fdcore.models.model_card import ModelCard
from fdcore.models.model_file import pack_model, unpack_model
from fdcore.models.novelty import differences, profile
from fdcore.models.support import doubt_of_features
from fdcore.models.verdict import classes_by_fault, doubt_of_vote
from fdcore.pipeline.speeds import recording_rpm

if TYPE_CHECKING:
    from fdcore.pipeline.recipe import Recipe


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

    @cached_property
    def depends_on_level(self) -> bool:
        """Whether the features change with the gain. A trial tells, for a user's own too."""
        card = self.card
        noise = np.random.default_rng(0).standard_normal(
            (len(card.channel_names), card.plan.length)
        )
        facts = Metadata(rpm=1500, bearing=CATALOGUE["6205"], teeth=GearTrain(((20, 41),)))
        probe = Recording(noise, card.channel_names, self.sample_rate, metadata=facts)
        quiet, loud = (next(card.extractor.chunks(probe, gain * noise)) for gain in (1, 16))
        return not np.allclose(quiet.features.values, loud.features.values, rtol=1e-3, atol=1e-3)

    def summary(self) -> dict[str, str]:
        card = self.card
        return {
            "Recipe": card.recipe.title,
            "Trained on": f"{card.data.name}, {len(card.profiles)} recordings",
            "Classes": ", ".join(card.classes),
            "Needs": f"{len(card.channel_names)} channel(s) at {self.sample_rate:g} Hz or more, "
            f"for at least {card.plan.seconds:.3g} s",
        }

    def to_bytes(self) -> bytes:
        return pack_model(self.card, self.reducer, self.classifier)

    def save(self, path: str | Path) -> None:
        packed = self.to_bytes()
        with replacing(path) as scratch:
            scratch.write_bytes(packed)

    def diagnose(self, recording: RecordingLike, **options: Any) -> Diagnosis:
        """Label a `Recording`, a file or an array, or say why that cannot be done.

        The options are those of `load_dataset`, such as sample_rate, channel, unit, rpm and
        bearing. If the recording resembles the training data, their geometry is the default.
        """
        member = as_member(recording, given_options(options))
        return self._diagnose(*read_for_model(member, self.card))

    def diagnose_all(self, files: Recordings, **options: Any) -> Diagnoses:
        """Diagnose files, folders, manifests, a data set or a list of arrays.

        A manifest needs no labels, and the options of `diagnose` fill its empty cells.
        A file that fails, for whatever reason, gets an error row.
        """
        return self.diagnose_members(scan(files, given_options(options)).members)

    def diagnose_members(self, members: Sequence[Member]) -> Diagnoses:
        read = partial(read_for_model, card=self.card)
        outcomes = map_batch("Diagnosing", members, read, self._diagnose)
        checks = cross_checked([o if isinstance(o, Failure) else o.evidence for o in outcomes])
        return Diagnoses(
            tuple(
                replace(one, evidence=check)
                if isinstance(one, Diagnosis) and not isinstance(check, Failure)
                else one
                for one, check in zip(outcomes, checks, strict=True)
            )
        )

    def _diagnose(self, recording: Recording, notes: list[str]) -> Diagnosis:
        try:
            completed, assumed = with_assumptions(recording, self.card)
            return self._vote(completed, [*notes, *assumed])
        except InputError:
            # A stopped machine has no speed and no pulses to give, and needs no vote.
            if not self._stands_still(recording):
                raise
        return Diagnosis(
            name=recording.name,
            classes=self.classes,
            window_seconds=self.card.plan.seconds,
            window_starts=np.empty(0),
            window_classes=np.empty(0, np.int64),
            window_probabilities=np.empty((0, len(self.classes))),
            differences={},
            familiarity=Familiarity((), False, STANDS_STILL),
            evidence=Evidence(recording.name, recording.metadata, {}, None, stopped=True),
            fault_classes={},
            notes=tuple(notes),
        )

    def _stands_still(self, recording: Recording) -> bool:
        card, rate = self.card, recording.sample_rate
        assert rate is not None
        try:
            recording_rpm(recording)
        except InputError:
            recording = replace(recording, tachometer=None)
        if is_stopped(recording.signals, sample_rate=rate, rpm=recording.machine.rpm):
            return True
        prepared = card.plan.prepare(recording)
        found = profile(recording, prepared, card.plan)
        familiar = familiarity(recording, found, card, lambda: self.depends_on_level)
        return not familiar.same_machine and is_too_quiet(recording, prepared, found, card)

    def _vote(self, recording: Recording, notes: list[str]) -> Diagnosis:
        card = self.card
        prepared = card.plan.prepare(recording)
        starts, scores, mean = self._classify(recording, prepared)
        found = profile(recording, prepared, card.plan)
        familiar = familiarity(recording, found, card, lambda: self.depends_on_level)
        own = without_assumptions(recording)
        too_quiet = not familiar.same_machine and is_too_quiet(own, prepared, found, card)
        del prepared  # The checks need its memory.
        evidence = examine(recording if familiar.same_machine else own)
        if too_quiet and not evidence.fault:
            evidence = replace(evidence, stopped=True)
        if card.data.simulated:
            notes = [*notes, "The model was trained on simulated data."]
        if evidence.missing and familiar.doubt is None:
            notes = [*notes, evidence.missing.advice]
        diagnosis = Diagnosis(
            name=recording.name,
            classes=card.classes,
            window_seconds=card.plan.seconds,
            window_starts=starts / self.sample_rate,
            window_classes=scores.argmax(axis=1),
            window_probabilities=probabilities(scores, card.temperature),
            differences=differences(found, card.profiles),
            familiarity=familiar,
            evidence=evidence,
            fault_classes=classes_by_fault(card.classes, card.profiles),
            notes=tuple(notes),
        )
        if card.feature_scatter:
            new_speed = "speed" in diagnosis.differences
            doubt = doubt_of_features(mean, diagnosis.best_guess, card, new_speed=new_speed)
            diagnosis = replace(diagnosis, feature_doubt=doubt)
        # At a wrong speed one fault's lines pass for another's, so assumed facts may only confirm.
        if evidence.metadata != own.metadata and (doubt := doubt_of_vote(diagnosis)):
            familiar = Familiarity((), False, UNCONFIRMED if evidence.fault else doubt)
            return replace(diagnosis, familiarity=familiar, evidence=examine(own))
        return diagnosis

    def _classify(
        self, recording: Recording, prepared: Floats
    ) -> tuple[Ints, Floats, FeatureTable]:
        """Return the windows' starts, their class scores and their mean features."""
        card, starts, scores, total = self.card, [], [], np.zeros(())
        for chunk in card.extractor.chunks(recording, prepared):
            if chunk.features.names != card.feature_names:
                raise InputError("The model was trained with another number of gear pairs.")
            values = chunk.features.values
            total = total + values.sum(axis=0)
            values = values if self.reducer is None else self.reducer.transform(values)
            starts.append(chunk.starts)
            scores.append(class_scores(self.classifier, values))
        columns = [card.fitted_classes.index(name) for name in card.classes]
        mean = chunk.features._replace(values=total / sum(map(len, starts)))
        return np.concatenate(starts), np.concatenate(scores)[:, columns], mean


def load_model(source: str | Path | IO[bytes]) -> Model:
    """Open a saved model. Nothing in the file is run."""
    return Model(*unpack_model(source))
