"""Scores from a confusion matrix, and how sure an accuracy is.

Windows of one recording are alike, so certainty rests on the number of independent units.
A specimen's recordings are alike too, at any load and whether or not it trained, so a known
specimen is one unit. Without one, the recordings of a class at a held-out condition are one unit,
since they may be pieces of one measurement. Any other recording is a unit by itself.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fdcore.core.checks import Floats, Ints
from fdcore.core.errors import InputError

if TYPE_CHECKING:
    from fdcore.pipeline.result import RecordingInfo, Result

CONFIDENCE = 0.95
# With fewer units, a two-sided sign test cannot reach p < 0.05.
MIN_UNITS = 6
SPECIMENS, PAIRS, RECORDINGS = "specimens", "class-condition pairs", "recordings"


def class_f1(confusion: Ints) -> Floats:
    """Return each class's F1, or NaN for one that was never tested."""
    true, given = confusion.sum(axis=1), confusion.sum(axis=0)
    return 2 * confusion.diagonal() / np.where(true, true + given, np.nan)


def scores_of(confusion: Ints) -> dict[str, float]:
    """Balanced accuracy and macro F1 average over the classes that were tested."""
    true = confusion.sum(axis=1)
    return {
        "accuracy": float(confusion.trace() / true.sum()),
        "balanced accuracy": float(np.nanmean(confusion.diagonal() / np.where(true, true, np.nan))),
        "macro F1": float(np.nanmean(class_f1(confusion))),
    }


def auroc(higher: Sequence[float], lower: Sequence[float]) -> float:
    """Return the chance that a value of `higher` exceeds one of `lower`. A tie counts half.

    >>> auroc([2, 3], [1, 2])
    0.875
    """
    from scipy.stats import mannwhitneyu

    if not (higher and lower):
        raise InputError("The test side needs windows of the unknown class and of a known one.")
    return float(mannwhitneyu(higher, lower).statistic / (len(higher) * len(lower)))


@dataclass(frozen=True, eq=False)
class Units:
    """Counts of test windows, as (results, units). `kind` says what the units are."""

    kind: str
    right: Floats
    tested: Floats
    specimens_trained: bool

    @classmethod
    def of(cls, results: Sequence[Result]) -> Units:
        """A recording that several results tested is still one unit."""
        from scipy.cluster.hierarchy import DisjointSet

        members = [member for result in results for member in _memberships(result)]
        groups = DisjointSet()

        def join(recording: RecordingInfo, group: object) -> None:
            groups.add(recording.digest)
            groups.add(group)
            groups.merge(recording.digest, group)

        for recording, _, _ in members:
            join(recording, recording.take)
        n_recordings = groups.n_subsets
        for recording, kind, name in members:
            join(recording, (kind, name))
        # The units are named as recordings where nothing joined any two of those.
        kind, *others = {kind for _, kind, _ in members}
        if others or kind == PAIRS:
            joined = "recording groups" if others else PAIRS
            kind = RECORDINGS if groups.n_subsets == n_recordings else joined
        unit_of = {key: unit for unit, subset in enumerate(groups.subsets()) for key in subset}
        right, tested = np.zeros((2, len(results), groups.n_subsets))
        for row, result in enumerate(results):
            for index in np.flatnonzero(result.votes.any(axis=1)):
                unit = unit_of[result.recordings[index].digest]
                right[row, unit] += result.votes[index, result.truth[index]]
                tested[row, unit] += result.votes[index].sum()
        return cls(kind, right, tested, kind == SPECIMENS and any(map(_retests, results)))

    @property
    def count(self) -> int:
        return self.tested.shape[1]

    def __str__(self) -> str:
        return f"{self.count} {self.kind.removesuffix('s') if self.count == 1 else self.kind}"


def mean_interval(
    scores: Floats, weights: Floats, *, added_variance: float = 0.0
) -> tuple[float, float] | None:
    """Return a 95% interval for the weighted mean of units' scores, or None if they are too few.

    The lower end supposes one more unit that is all wrong, and the upper end one that is all
    right, so the interval stays open at 100%. Each end is a quantile of the beta distribution
    with the mean and variance of the Bayesian bootstrap. For equal units that are each all right
    or all wrong, this is exactly the Clopper–Pearson interval.

    >>> [round(end, 3) for end in mean_interval(np.ones(10), np.ones(10))]
    [0.692, 1.0]
    """
    from scipy.special import betaincinv

    if len(scores) < MIN_UNITS:
        return None
    shares = np.append(weights, weights @ weights / weights.sum())
    shares /= shares.sum()

    def end(supposed: float, quantile: float) -> float:
        values = np.append(scores, supposed)
        if (values == supposed).all():
            return supposed
        mean = shares @ values
        variance = shares**2 @ (values - mean) ** 2 * len(values) / (len(values) + 1)
        size = max(1, mean * (1 - mean) / (variance + added_variance) - 1)
        return float(betaincinv(mean * size, (1 - mean) * size, quantile))

    return end(0.0, (1 - CONFIDENCE) / 2), end(1.0, (1 + CONFIDENCE) / 2)


def _memberships(result: Result) -> Iterator[tuple[RecordingInfo, str, object]]:
    """Yield each tested recording, with the kind and the name of its unit."""
    for number, fold in enumerate(result.folds):
        training = (result.recordings[span.recording] for span in fold.train)
        trained = {(recording.label, recording.condition) for recording in training}
        for recording in (result.recordings[span.recording] for span in fold.test):
            if recording.specimen:
                yield recording, SPECIMENS, recording.specimen
            elif recording.condition and (recording.label, recording.condition) not in trained:
                yield recording, PAIRS, (recording.label, recording.condition)
            elif result.split in ("specimen", "condition"):
                # Runs of format 1 saved no specimen or condition for data in memory.
                kind = SPECIMENS if result.split == "specimen" else PAIRS
                yield recording, kind, (number, recording.label)
            else:
                yield recording, RECORDINGS, recording.digest


def _retests(result: Result) -> bool:
    """Whether a fold tests a specimen that it trained on."""
    specimens = [recording.specimen for recording in result.recordings]
    return any(
        {specimens[span.recording] for span in fold.train}
        & {specimens[span.recording] for span in fold.test} - {None}
        for fold in result.folds
    )
