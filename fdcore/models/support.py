"""How well a recording's features bear out the class that its windows chose.

A classifier heeds only what parts its own classes, so it is blind to the signs of any other fault.
Here every feature counts, as its deviation from the training data's centre, in units of its
scatter from window to window. The profile's bands are one more family of features.
"""

from functools import lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fdcore.condition import policy
from fdcore.condition.reference import Reference, likeness
from fdcore.condition.verdict import Reason
from fdcore.core.checks import Floats
from fdcore.features.strongest_line import STRONGEST_LINE
from fdcore.features.table import FEATURES
from fdcore.models.model_card import ModelCard
from fdcore.models.profiles import N_BANDS, Profile, speed_gap
from fdcore.pipeline.window_table import WindowTable

LEAST_SCATTER = 1e-9
# The median of so many recordings' likeness is as good as that of all.
MOST_COMPARED = 256
BY_ORDER = [name for name, family in FEATURES.items() if "speed" in family.needs + family.prefers]


class Support(NamedTuple):
    likeness: float
    """To the chosen class: 1 if they deviate alike, and 0 if they are unrelated."""
    typical_likeness: float
    """Of a training recording to the most similar one of its class at another condition."""
    nearest_class: str
    """That of the nearest training recording."""
    rise: float
    """The most that a feature tops every healthy recording, over its family's greatest fall."""
    risen: Reason
    """Names that feature."""
    shaft_rise: float
    """The dB by which the shaft's line tops that of the healthy recordings near this speed."""
    blind_gap: float
    """The share by which the speed lies outside the training data's, or 0 if some features are
    taken at orders, and so hold at a new speed."""
    knows_health: bool
    """Whether health was seen at this recording's condition or, if it states none, repeatedly."""
    lines_in_training: set[str | None]
    """The faults that the chosen class's training recordings showed, as in their profiles."""


def summarise(table: WindowTable, noisy_copies: int) -> tuple[Floats, Floats]:
    """Return each segment's mean features, and each feature's scatter, from the clean windows."""
    parts = np.split(table.values, np.flatnonzero(np.diff(table.origins)) + 1)
    parts = [part[: len(part) // (noisy_copies + 1)] for part in parts]
    means = np.array([part.mean(axis=0) for part in parts])
    if all(len(part) == 1 for part in parts):
        labels = np.array([segment.entry.label for segment in table.segments])
        parts = [means[labels == label] for label in np.unique(labels)]
    variances = [part.var(axis=0, ddof=1) for part in parts if len(part) > 1]
    return means, np.sqrt(np.mean(variances, axis=0))


class TrainingReference:
    """The training recordings, ready to be compared with. `families` has each feature's."""

    def __init__(self, card: ModelCard, families: tuple[str, ...]) -> None:
        n_features, n_bands = len(card.feature_scatter), np.size(card.profiles[0].shapes)
        scatter = np.r_[card.feature_scatter, np.ones(n_bands)]
        every = np.array([*families[:n_features], *["bands"] * n_bands])
        bands = [f"level in band {index % N_BANDS + 1} of {N_BANDS}" for index in range(n_bands)]
        names = np.array([*card.feature_names[:n_features], *bands])
        # The lines have their own say, in the evidence.
        self.kept = (scatter > LEAST_SCATTER) & (every != STRONGEST_LINE)
        self.families, self.names = every[self.kept], names[self.kept]
        # A change of speed carries tones from band to band, but leaves them at their orders.
        by_order = np.isin(self.families, BY_ORDER) & card.extractor.uses("speed")
        self.follows_speed = bool(by_order.any())
        self.steady = by_order if self.follows_speed else np.ones_like(by_order)
        self.card, self.labels = card, np.array([known.label for known in card.profiles])
        self.conditions = np.array([known.condition or str(known.rpm) for known in card.profiles])
        rows = np.array([self._row(known) for known in card.profiles])
        class_means = [rows[self.labels == name].mean(axis=0) for name in card.classes]
        self.reference = Reference.fit(class_means, scatter=scatter[self.kept])
        self.known = self.reference.deviations(rows)
        self.typical_likeness = self._typical_likeness()

    def support(self, new: Profile, guess: str) -> Support:
        gap = speed_gap(new, self.card.profiles)
        is_new_speed = gap > policy.SAME_SPEED
        deviations = self.reference.deviations(self._row(new))
        gaps = deviations - self.known
        distances = np.linalg.norm(gaps[:, self.steady], axis=1)
        as_healthy = list(self.card.meanings.healthy) or [guess]
        healthy = np.isin(self.labels, as_healthy)
        # At a condition that was trained, no change of load can excuse a rise.
        is_trained = new.condition in self.conditions[healthy] and not is_new_speed
        rises = gaps[healthy].min(axis=0)
        falls = np.where(is_trained, 0, -gaps[healthy][distances[healthy].argmin()])
        excess = np.zeros(len(rises))
        for family in set(self.families[self.steady if is_new_speed else slice(None)]):
            columns = self.families == family
            if columns.sum() > 1:  # A lone feature has no others to fall.
                excess[columns] = rises[columns] / max(falls[columns].max(), policy.CHANCE_FALL)
        chosen = healthy if guess in self.card.meanings.healthy else self.labels == guess
        # A tie goes to the chosen class.
        nearest = np.lexsort((~chosen, distances))[0]
        return Support(
            self._likeness(deviations, chosen),
            self.typical_likeness,
            guess if chosen[nearest] else str(self.labels[nearest]),
            float(excess.max()),
            Reason("feature risen", feature=str(self.names[excess.argmax()]), classes=as_healthy),
            _shaft_rise(new, list(compress(self.card.profiles, healthy))),
            0 if self.follows_speed else gap,
            is_trained if new.condition else bool(healthy.sum() > 1),
            {known.fault for known in self.card.profiles if known.label == guess},
        )

    def _row(self, profile: Profile) -> Floats:
        features = profile.features[: len(self.card.feature_scatter)]
        return np.r_[features, np.ravel(profile.shapes)][self.kept]

    def _likeness(self, deviations: Floats, chosen: NDArray[np.bool_]) -> float:
        """Compare with the mean of the class's most similar recording at each condition.

        The mean evens out load and speed, and the choice allows for a class of unlike parts.
        """
        known, conditions = self.known[chosen], self.conditions[chosen]
        order = np.argsort(-likeness(deviations[None], known, self.families)[0], kind="stable")
        _, firsts = np.unique(conditions[order], return_index=True)
        mean = known[order[firsts]].mean(axis=0)
        return likeness(deviations[None], mean[None], self.families).item()

    def _typical_likeness(self) -> float:
        """It is high where each class has a look of its own, and then the test is strict."""
        families = [self.families == family for family in np.unique(self.families)]
        best = []
        for index in range(0, len(self.known), 1 + len(self.known) // MOST_COMPARED):
            is_same_class = self.labels == self.labels[index]
            others = self.known[is_same_class & (self.conditions != self.conditions[index])]
            if len(others):
                row = self.known[index, None]
                best.append(np.mean([likeness(row[:, c], others[:, c]).max() for c in families]))
        return float(np.median(best)) if best else policy.USUAL_LIKENESS


def _shaft_rise(new: Profile, healthy: list[Profile]) -> float:
    """An unbalance raises that one line, which also depends much on the speed.

    So it is held against the healthy recordings at the next speeds above and below, allowing for
    a force that grows with the square of the speed.
    """
    measured = [known for known in healthy if known.shaft_lines and known.rpm]
    if not (measured and new.shaft_lines and new.rpm):
        return 0.0
    steps = np.log([new.rpm / (known.rpm or 1) for known in measured])
    is_next = np.abs(steps) <= policy.SAME_SPEED
    if not is_next.any():
        below, above = steps[steps > 0].min(initial=np.inf), steps[steps < 0].max(initial=-np.inf)
        is_next = (above - policy.SAME_SPEED <= steps) & (steps <= below + policy.SAME_SPEED)
    lines = np.array([known.shaft_lines for known in measured])
    lines += 40 / np.log(10) * np.maximum(steps, 0)[:, None]
    return float(np.max(new.shaft_lines - lines[is_next].max(axis=0)))


training_reference = lru_cache(maxsize=4)(TrainingReference)
