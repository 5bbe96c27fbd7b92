"""A trained recipe, ready for new recordings."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from fdcore.classifiers.scores import class_scores
from fdcore.condition.checking import cross_checked
from fdcore.condition.evidence import Evidence, examine
from fdcore.condition.verdict import Reason
from fdcore.core.checks import Floats, Ints, check_count
from fdcore.core.display import Summarised
from fdcore.core.errors import InputError
from fdcore.core.folders import write_file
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
from fdcore.models.calibration import probabilities
from fdcore.models.diagnosis import Diagnoses, Diagnosis
from fdcore.models.explanation import N_BANDS, Explanation, clearest_stretch, explain
from fdcore.models.familiarity import doubt_of_level, stands_still, why_foreign
from fdcore.models.intake import read_for_model, with_assumptions
from fdcore.models.meanings import Meanings, Names
from fdcore.models.model_card import ModelCard
from fdcore.models.model_file import pack_model, unpack_model
from fdcore.models.profiles import differences, profile, shaft_lines
from fdcore.models.support import training_reference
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
            "Trained on": f"{card.data.name}, {card.data.n_recordings} recordings",
            "Classes": ", ".join(card.classes),
            **card.meanings.summary(),
            "Needs": f"{len(card.channel_names)} channel(s) at {self.sample_rate:g} Hz or more, "
            f"for at least {card.plan.seconds:.3g} s",
        }

    def with_meanings(
        self, *, healthy: Names | None = None, faults: Mapping[str, Names] | None = None
    ) -> Model:
        """Return this model with other `healthy` classes or `faults`, given as to `train`."""
        known = self.card.meanings
        if healthy is None:
            healthy = [name for name in known.healthy if name not in (faults or {})]
        if faults is None:
            sound = Meanings.of(self.classes, healthy).healthy
            faults = {name: own for name, own in known.faults.items() if name not in sound}
        meanings = Meanings.of(self.classes, healthy, faults)
        return replace(self, card=replace(self.card, meanings=meanings))

    def to_bytes(self) -> bytes:
        return pack_model(self.card, self.reducer, self.classifier)

    def save(self, path: str | Path) -> None:
        packed = self.to_bytes()
        write_file(path, packed)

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

    def explain(
        self, recording: RecordingLike, *, n_bands: int = N_BANDS, **options: Any
    ) -> Explanation:
        """Show which frequency bands the class with the most votes rests on.

        Each band in turn is replaced by plain noise, in the stretch of the recording that is
        surest of that class. This explains the classifier's vote, and not the verdict's checks.

        Args:
            recording: A `Recording`, a file or an array.
            n_bands: How many bands, from 2 to 200. The mains' 50 and 60 Hz get two more.
            **options: Those of `diagnose`, such as sample_rate and rpm.
        """
        member = as_member(recording, given_options(options))
        return self.explain_member(member, check_count("n_bands", n_bands, least=2, most=200))

    def explain_member(self, member: Member, n_bands: int = N_BANDS) -> Explanation:
        card = self.card
        recording, notes = read_for_model(member, card)
        diagnosis = self._diagnose(recording, notes)
        if not diagnosis.best_guess:
            raise InputError("The machine stands still, so the model has no vote to explain.")
        column = card.classes.index(diagnosis.best_guess)
        assumed, _ = with_assumptions(recording, card)
        stretch = clearest_stretch(assumed, card.plan, diagnosis.window_probabilities[:, column])

        def probability_of(prepared: Floats) -> float:
            _, scores, _ = self._classify(stretch, prepared)
            return float(probabilities(scores, card.temperature)[:, column].mean())

        return explain(stretch, card.plan, diagnosis.best_guess, probability_of, n_bands)

    def _diagnose(self, recording: Recording, notes: list[str]) -> Diagnosis:
        card = self.card
        prepared = card.plan.prepare(recording)
        new = profile(prepared, card.plan)
        if card.data.simulated:
            notes = [*notes, "The model was trained on simulated data."]
        stopped = Evidence(recording.name, recording.metadata, {}, None, stopped=True)
        diagnosis = Diagnosis(recording.name, card.classes, card.meanings, stopped, tuple(notes))
        # A stopped machine has no speed and no pulses to give, and needs no vote.
        if stands_still(recording, prepared, new, card):
            return diagnosis

        assumed, assumptions = with_assumptions(recording, card)
        starts, scores, mean = self._classify(assumed, prepared)
        del prepared  # The checks need its memory.
        new = replace(new, rpm=recording_rpm(assumed), features=tuple(np.ravel(mean.values)))
        foreign = why_foreign(assumed, new, card)
        evidence = examine(recording if foreign else assumed)
        lines, condition = shaft_lines(evidence, recording), recording.metadata.condition
        new = replace(new, shaft_lines=lines, condition=condition)
        diagnosis = replace(
            diagnosis,
            evidence=evidence,
            notes=(*notes, *assumptions),
            window_seconds=card.plan.seconds,
            window_starts=starts / self.sample_rate,
            window_classes=scores.argmax(axis=1),
            window_probabilities=probabilities(scores, card.temperature),
            differences={kind: str(why) for kind, why in differences(new, card.profiles).items()},
        )
        guess = diagnosis.best_guess
        level = doubt_of_level(assumed, new, card, guess, depends_on_level=self.depends_on_level)
        reference = training_reference(card, tuple(mean.families))
        diagnosis = replace(
            diagnosis,
            foreign=foreign or level,
            support=reference.support(new, guess),
            lines_in_training={known.fault for known in card.profiles if known.label == guess},
        )
        # At a wrong speed one fault's lines pass for another's, so assumed facts may only confirm.
        if diagnosis.doubt and diagnosis.evidence.metadata != recording.metadata:
            foreign = Reason("assumed facts") if diagnosis.evidence.fault else diagnosis.foreign
            return replace(diagnosis, foreign=foreign, evidence=examine(recording))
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
