"""Which segments of which recordings train, and which test."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from fdcore.classifiers.folds import class_positions
from fdcore.core.display import listed
from fdcore.core.errors import InputError, about
from fdcore.core.settings import Choices, Settings, setting
from fdcore.data.channels import check_lined_up, matching_names
from fdcore.data.copies import Copies, find_copies
from fdcore.data.dataset import Dataset, Entry
from fdcore.pipeline.segments import Segment, in_order, whole

GROUPINGS = ("specimen", "condition", "recording")  # Strictest first.
ONE_AT_A_TIME = {"each-specimen": "specimen", "each-condition": "condition"}
METHOD_TITLES = {
    "auto": "Strictest possible",
    "specimen": "Specimens",
    "condition": "Conditions",
    "recording": "Recordings",
    "time": "The end of each recording",
    "each-specimen": "One specimen at a time",
    "each-condition": "One condition at a time",
}


class SplitSettings(Settings):
    method: Annotated[
        str,
        setting("Hold out", "What is tested on. Auto takes the strictest that the data allow."),
        Choices(METHOD_TITLES),
    ] = "auto"
    folds: Annotated[
        int, setting("Most folds", "The most folds of a grouped split.", ge=2, le=20)
    ] = 3
    train_fraction: Annotated[
        float,
        setting(
            "Part that trains, by time",
            "The part of each recording that trains, split by time.",
            ge=0.05,
            le=0.95,
        ),
    ] = 0.7
    training_share: Annotated[
        float,
        setting(
            "Share of training windows",
            "The share of each class's training windows that is used, drawn by the seed.",
            gt=0,
            le=1,
        ),
    ] = 1.0
    labels_per_class: Annotated[
        int | None,
        setting(
            "Labelled windows a class",
            "So many training windows of each class are drawn by the seed, in place of a share.",
            ge=1,
        ),
    ] = None
    redraw: Annotated[
        bool,
        setting(
            "Draw folds and windows",
            "The seed draws the folds, and where each recording's first window starts.",
        ),
    ] = False
    unlabelled_share: Annotated[
        float | None,
        setting(
            "Part kept for adaptation",
            "This part at the start of each test recording is not scored. By default it is 0.3.",
            ge=0.05,
            le=0.95,
        ),
    ] = None
    # A class that never trains. Its test windows show whether the classifier doubts them.
    unknown: str | None = None


@dataclass(frozen=True)
class Fold:
    """An adaptation may see the `unlabelled` segments, which are never scored."""

    train: tuple[Segment, ...]
    test: tuple[Segment, ...]
    unlabelled: tuple[Segment, ...] = ()


@dataclass(frozen=True)
class Split:
    method: str
    folds: tuple[Fold, ...]


def split_dataset(
    data: Dataset, settings: SplitSettings, test: Dataset | None = None, seed: int = 0
) -> Split:
    """Split before any filtering or windowing, so that no sample reaches both sides."""
    data.check_classes()
    segments = whole(data.entries)
    if test is not None:
        unknown = [label for label in test.classes if label not in data.classes]
        if unknown:
            raise InputError(
                f"The test set has classes that never train: {listed(unknown)}. "
                f"The training data have {listed(data.classes)}."
            )
        tested = [_with_channels(entry, data.entries[0].channel_names) for entry in test]
        held_out = whole(tested, first_index=len(segments))
        entries = [*data, *tested]
        return Split("test set", (_checked(Fold(segments, held_out), find_copies(entries)),))
    copies = find_copies(data.entries)
    method = ONE_AT_A_TIME.get(settings.method, settings.method)
    for grouping in {"auto": GROUPINGS, "time": ()}.get(method, (method,)):
        # Only a split by recording goes by how the files are listed, to keep neighbours together.
        listing = segments if grouping == "recording" else in_order(segments)
        entries = [segment.entry for segment in listing]
        most = None if settings.method in ONE_AT_A_TIME else settings.folds
        if places := assign_folds(entries, grouping, most):
            if settings.redraw:
                places = assign_folds(entries, grouping, most, seed) or places
            place_of = dict(zip(listing, places, strict=True))
            folds = [_hold_out(segments, place_of, fold) for fold in sorted(set(places))]
            if grouping == "recording":
                folds = [_without_overlap(fold, copies) for fold in folds]
            return Split(grouping, tuple(_checked(fold, copies) for fold in folds))
    if method in GROUPINGS:
        raise InputError(
            f"A split by {method} needs the {method} of every recording, and "
            f"at least two {method}s of every class. Use the split 'auto'."
        )
    shifted = _shifted(copies, data.entries)
    return Split("time", (_checked(_split_by_time(segments, settings.train_fraction), shifted),))


def set_aside(fold: Fold, share: float) -> Fold:
    """Cut the start off each test segment, as the fold's unlabelled side."""
    entries = [segment.entry for segment in fold.test]
    for first, second in _shifted(find_copies(entries), entries):
        raise InputError(
            f"{entries[first].name} and {entries[second].name} overlap, so an adaptation could "
            "see samples that are scored. Remove one of them."
        )
    parts = _split_by_time(fold.test, share)
    return Fold(fold.train, parts.test, parts.train)


def assign_folds(
    entries: Sequence[Entry], grouping: str, most: int | None, seed: int | None = None
) -> list[int] | None:
    """Return each entry's fold, or None if some fold would not train on every class.

    Without `most`, each group is a fold. With a `seed`, groups are dealt out in a random order.
    """
    if grouping == "recording":
        groups = _runs(entries, most or len(entries), seed)
    else:
        groups = [getattr(entry, grouping) for entry in entries]
    if None in groups:
        return None
    labels_of: dict[str, set[str]] = defaultdict(set)
    for group, entry in zip(groups, entries, strict=True):
        labels_of[group].add(entry.label)
    groups_of_class = Counter(label for labels in labels_of.values() for label in labels)
    n_folds = min(most, max(groups_of_class.values())) if most else len(labels_of)
    held: list[Counter[str]] = [Counter() for _ in range(n_folds)]
    order = list(labels_of.items())
    if seed is not None:
        np.random.default_rng(seed).shuffle(order)
    fold_of = {}
    for number, (group, labels) in enumerate(order):
        # A group avoids a fold that would then hold all of a class, and seeks the one that has
        # the fewest groups of its classes.
        crowding = [
            (
                any(fold[label] + 1 == groups_of_class[label] for label in labels),
                sum(fold[label] for label in labels),
            )
            for fold in held
        ]
        fold_of[group] = crowding.index(min(crowding)) if most else number
        held[fold_of[group]].update(labels)
    if any(fold[label] == count for fold in held for label, count in groups_of_class.items()):
        return None
    return [fold_of[group] for group in groups]


def _runs(entries: Sequence[Entry], most: int, seed: int | None) -> list[Any]:
    """Join each class's recordings into `most` runs of neighbours.

    Neighbours are often pieces of one measurement, and may even overlap. Dealt out in turn,
    every test recording would have its like on the training side. A `seed` moves the cuts.
    """
    takes = _takes(entries)
    labels = {take: entry.label for take, entry in zip(takes, entries, strict=True)}
    codes = np.unique(list(labels.values()), return_inverse=True)[1]
    positions = class_positions(codes)
    if seed is not None:
        positions = (positions + np.random.default_rng(seed).random(codes.max() + 1)[codes]) % 1
    runs = dict(zip(labels, (positions * most).astype(int).tolist(), strict=True))
    return [(labels[take], runs[take]) for take in takes]


def _takes(entries: Sequence[Entry]) -> list[Any]:
    """Give copies of a recording, and the channels that were recorded with it, one group."""
    from scipy.cluster.hierarchy import DisjointSet

    takes = DisjointSet(entry.digest for entry in entries)
    first: dict[tuple[str | None, ...], str] = {}
    for entry in entries:
        if entry.file_digest:
            # One file may also hold several runs, which its rows then describe differently.
            run = (entry.file_digest, entry.label, entry.condition, entry.specimen)
            takes.merge(first.setdefault(run, entry.digest), entry.digest)
    return [takes[entry.digest] for entry in entries]


def _with_channels(entry: Entry, wanted: Sequence[str]) -> Entry:
    order = matching_names(wanted, entry.channel_names)
    with about(entry.name):
        check_lined_up(wanted, order or entry.channel_names)
    return entry.select(order) if order and order != entry.channel_names else entry


def _hold_out(segments: Sequence[Segment], place_of: dict[Segment, int], fold: int) -> Fold:
    return Fold(
        train=tuple(segment for segment in segments if place_of[segment] != fold),
        test=tuple(segment for segment in segments if place_of[segment] == fold),
    )


def _split_by_time(segments: Sequence[Segment], train_fraction: float) -> Fold:
    cuts = [(s, s.start + round((s.stop - s.start) * train_fraction)) for s in segments]
    return Fold(
        train=tuple(Segment(s.entry, s.index, s.start, cut) for s, cut in cuts),
        test=tuple(Segment(s.entry, s.index, cut, s.stop) for s, cut in cuts),
    )


def _shifted(copies: Copies, entries: Sequence[Entry]) -> Copies:
    """Leave out copies of the same span, which a split by time cuts at the same place."""
    return {
        (first, second): shift
        for (first, second), shift in copies.items()
        if shift or entries[first].n_samples != entries[second].n_samples
    }


def _without_overlap(fold: Fold, copies: Copies) -> Fold:
    """Do not train on what shares samples with the test side, unless a class would be lost."""
    near = {segment.index for segment in fold.test}
    for _ in range(2):  # Two copies of a recording are each paired only with the first.
        near |= {index for pair in copies if not near.isdisjoint(pair) for index in pair}
    kept = tuple(segment for segment in fold.train if segment.index not in near)
    whole_classes = {s.entry.label for s in kept} == {s.entry.label for s in fold.train}
    return Fold(kept, fold.test) if whole_classes else fold


def _checked(fold: Fold, copies: Copies) -> Fold:
    trained, tested = ({s.index: s.entry.name for s in side} for side in (fold.train, fold.test))
    for original, other in (*copies, *(pair[::-1] for pair in copies)):
        if original in trained and other in tested:
            raise InputError(
                f"{trained[original]} would train and {tested[other]} would test, but they hold "
                "the same samples, in whole or in part. Remove one of them."
            )
    return fold
