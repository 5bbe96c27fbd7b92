"""A trained recipe, ready for new recordings."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any, cast

import numpy as np
import scipy

from fdcore.classifiers.scores import class_scores
from fdcore.condition.checking import cross_checked
from fdcore.condition.evidence import Evidence, examine
from fdcore.condition.verdict import Reason
from fdcore.core.checks import Floats, Ints, check_count
from fdcore.core.display import Summarised
from fdcore.core.errors import InputError
from fdcore.core.folders import write_file
from fdcore.data.batch import Member, RecordingLike, Recordings, as_member, map_batch
from fdcore.data.catalog import scan
from fdcore.data.metadata import Metadata, given_options
from fdcore.data.recording import Recording
from fdcore.features.extract import FeatureTable
from fdcore.machinery.bearings import CATALOGUE
from fdcore.machinery.gears import GearTrain
from fdcore.models.diagnosis import Diagnoses, Diagnosis
from fdcore.models.explanation import N_BANDS, Explanation, clearest_stretch, explain
from fdcore.models.familiarity import doubt_of_level, stands_still, why_foreign
from fdcore.models.intake import read_for_model, with_assumptions
from fdcore.models.meanings import Meanings, Names
from fdcore.models.model_card import ModelCard
from fdcore.models.model_file import pack_model, unpack_model
from fdcore.models.profiles import differences, profile, shaft_lines
from fdcore.models.support import training_reference
from fdcore.pipeline.recipe import Recipe
from fdcore.pipeline.speeds import recording_rpm


@dataclass(frozen=True, eq=False, repr=False)
class Model(Summarised):
    """A trained recipe that diagnoses recordings. `train` or `load_model` makes one.

    Attributes:
        card: The recipe, the classes, and what is known of the training data.
        reducer: The fitted reduction of the features.
        classifier: The fitted classifier.
    """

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
        noise = np.random.default_rng(0).normal(size=(len(card.channel_names), card.plan.length))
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
        """Return this model with other meanings of its classes. What is None stays as it is.

        Args:
            healthy: The class of a sound machine, or a list of such.
            faults: Which fault a class stands for, as in `{"IR": "inner"}`.
        """
        known = self.card.meanings
        if healthy is None:
            healthy = [name for name in known.healthy if name not in (faults or {})]
        if faults is None:
            sound = Meanings.of(self.classes, healthy).healthy
            faults = {name: parts for name, parts in known.faults.items() if name not in sound}
        meanings = Meanings.of(self.classes, healthy, faults)
        return replace(self, card=replace(self.card, meanings=meanings))

    def to_bytes(self) -> bytes:
        return pack_model(self.card, self.reducer, self.classifier)

    def save(self, path: str | Path) -> None:
        """Write the model to `path`, whose name should end in .fdmodel."""
        write_file(path, self.to_bytes())

    def diagnose(self, recording: RecordingLike, **options: Any) -> Diagnosis:
        """Label one recording, or say why that cannot be done.

        Args:
            recording: A `Recording`, a file or an array.
            **options: What it does not state itself, as for `load_dataset`: sample_rate, channel,
                unit, rpm, bearing, teeth, condition and a file's layout. If it resembles the
                training data, their geometry is the default.
        """
        member = as_member(recording, given_options(options))
        return self._diagnose(*read_for_model(member, self.card))

    def diagnose_all(self, files: Recordings, **options: Any) -> Diagnoses:
        """Diagnose many recordings. One that fails, for whatever reason, gets an error row.

        Args:
            files: Files, folders, manifests with or without labels, a data set or a list of arrays.
            **options: Those of `diagnose`. They fill a manifest's empty cells.
        """
        return self.diagnose_members(scan(files, given_options(options)).members)

    def diagnose_members(self, members: Sequence[Member]) -> Diagnoses:
        """Do as `diagnose_all`, for `members` of a batch that is already listed."""
        read = partial(read_for_model, card=self.card)
        outcomes = list(map_batch("Diagnosing", members, read, self._diagnose))
        diagnoses = {at: done for at, done in enumerate(outcomes) if isinstance(done, Diagnosis)}
        checks = cross_checked([diagnosis.evidence for diagnosis in diagnoses.values()])
        for (at, diagnosis), evidence in zip(diagnoses.items(), checks, strict=True):
            outcomes[at] = replace(diagnosis, evidence=cast(Evidence, evidence))
        return Diagnoses(tuple(outcomes))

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
        """Do as `explain`, with `n_bands` bands, for a `member` of a batch."""
        card = self.card
        recording, notes = read_for_model(member, card)
        diagnosis = self._diagnose(recording, notes)
        if not diagnosis.best_guess:
            raise InputError("The machine stands still, so the model has no vote to explain.")
        column = card.classes.index(diagnosis.best_guess)
        assumed, _ = with_assumptions(recording, card)
        stretch = clearest_stretch(assumed, card.plan, diagnosis.window_probabilities[:, column])

        def probability_of(prepared: Floats) -> float:
            _, probabilities, _ = self._classify(stretch, prepared)
            return float(probabilities[:, column].mean())

        return explain(stretch, card.plan, diagnosis.best_guess, probability_of, n_bands)

    def _diagnose(self, recording: Recording, notes: list[str]) -> Diagnosis:
        card = self.card
        prepared = card.plan.prepare(recording)
        new = profile(prepared, card.plan)
        if card.data.simulated:
            notes = [*notes, "The model was trained on simulated data."]
        outcome = partial(Diagnosis, recording.name, card.classes, card.meanings, card.plan.seconds)
        # A stopped machine has no speed and no pulses to give, and needs no vote.
        if stands_still(recording, prepared, new, card):
            stopped = Evidence(recording.name, recording.metadata, {}, None, stopped=True)
            return outcome(stopped, tuple(notes), np.empty(0), np.empty((0, len(card.classes))))

        assumed, assumptions = with_assumptions(recording, card)
        starts, probabilities, mean = self._classify(assumed, prepared)
        del prepared  # The checks need its memory.
        new = replace(new, rpm=recording_rpm(assumed), features=tuple(np.ravel(mean.values)))
        foreign = why_foreign(assumed, new, card)
        evidence = examine(recording if foreign else assumed)
        lines, condition = shaft_lines(evidence, recording), recording.metadata.condition
        new = replace(new, shaft_lines=lines, condition=condition)
        voted = outcome(evidence, (*notes, *assumptions), starts / self.sample_rate, probabilities)
        guess = voted.best_guess
        level = doubt_of_level(assumed, new, card, guess, depends_on_level=self.depends_on_level)
        diagnosis = replace(
            voted,
            differences=differences(new, card.profiles),
            foreign=foreign or level,
            support=training_reference(card, tuple(mean.families)).support(new, guess),
        )
        # At a wrong speed one fault's lines pass for another's, so assumed facts may only confirm.
        if diagnosis.doubt and diagnosis.evidence.metadata != recording.metadata:
            foreign = Reason("assumed facts") if diagnosis.evidence.fault else diagnosis.foreign
            return replace(diagnosis, foreign=foreign, evidence=examine(recording))
        return diagnosis

    def _classify(
        self, recording: Recording, prepared: Floats
    ) -> tuple[Ints, Floats, FeatureTable]:
        """Return the windows' starts, their probability of each class, and their mean features."""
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
        tempered = np.concatenate(scores)[:, columns] / card.temperature
        return np.concatenate(starts), scipy.special.softmax(tempered, axis=1), mean


def load_model(source: str | Path | IO[bytes]) -> Model:
    """Open the model that is saved in `source`, a path or an open file. Nothing in it is run."""
    return Model(*unpack_model(source))
