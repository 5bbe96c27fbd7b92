"""The seeded sample of windows on which a preview trains and tests."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fdcore.pipeline.recipe import Recipe
from fdcore.pipeline.segments import Segment, in_order
from fdcore.pipeline.splits import Fold
from fdcore.pipeline.windows import WindowPlan

WINDOWS_PER_CLASS = 60
# A group is the segments of one class that are on the same side in every fold.
FEWEST_WINDOWS_PER_GROUP = 5
# Each recording must be read and filtered, however few of its windows are used.
RECORDINGS_PER_GROUP = 2


def sample_folds(folds: Sequence[Fold], plan: WindowPlan, recipe: Recipe) -> tuple[Fold, ...]:
    """Cut the folds down to short stretches of their segments, which the folds share.

    Classes and sides keep their proportions, so the accuracy estimates that of all windows.
    """
    sides = [set(map(_place, side)) for fold in folds for side in _sides(fold)]
    segments = {_place(s): s for fold in folds for s in in_order(sum(_sides(fold), ()))}
    groups: dict[object, list[Segment]] = defaultdict(list)
    for place, segment in segments.items():
        groups[segment.entry.label, *(place in side for side in sides)].append(segment)
    # The recipe may go on to draw its labelled windows from the sample.
    share = WINDOWS_PER_CLASS / windows_per_class(folds[0], plan) / recipe.split.training_share
    fewest = max(FEWEST_WINDOWS_PER_GROUP, recipe.split.labels_per_class or 0)
    random, stretches = np.random.default_rng(recipe.seed), {}
    for group in groups.values():
        wanted = max(fewest, round(share * sum(map(plan.count, group))))
        for number, index in enumerate(random.permutation(len(group))):
            segment = group[index]
            recordings_left = max(1, min(len(group), RECORDINGS_PER_GROUP) - number)
            count = min(plan.count(segment), math.ceil(wanted / recordings_left))
            if count:
                stretches[_place(segment)] = _stretch(segment, plan, count, random)
                wanted -= count

    def sampled(fold: Fold) -> Fold:
        train, test = (
            tuple(stretches[place] for place in map(_place, side) if place in stretches)
            for side in (fold.train, fold.test)
        )
        # An adaptation sees as many windows of each tested recording as are scored.
        counts = {segment.index: plan.count(segment) for segment in test}
        unlabelled = tuple(
            _stretch(segment, plan, min(counts[segment.index], plan.count(segment)), random)
            for segment in fold.unlabelled
            if segment.index in counts
        )
        return Fold(train, test, unlabelled)

    return tuple(map(sampled, folds))


def windows_per_class(fold: Fold, plan: WindowPlan) -> float:
    """Return how many windows the average class has, on both sides together."""
    segments = fold.train + fold.test
    return sum(map(plan.count, segments)) / len({segment.entry.label for segment in segments})


def _sides(fold: Fold) -> tuple[tuple[Segment, ...], ...]:
    return fold.train, fold.test, fold.unlabelled


def _place(segment: Segment) -> tuple[int, ...]:
    return segment.index, segment.start, segment.stop


def _stretch(
    segment: Segment, plan: WindowPlan, count: int, random: np.random.Generator
) -> Segment:
    """Cut out `count` neighbouring windows of a segment, at a random place."""
    first = int(random.integers(plan.count(segment) - count + 1))
    ratio = segment.entry.sample_rate / plan.sample_rate
    start = segment.start + math.floor(first * plan.hop * ratio)
    stop = start + math.ceil(((count - 1) * plan.hop + plan.length) * ratio)
    return replace(segment, start=start, stop=min(stop, segment.stop))
