"""Finding recordings that share samples, even where a copy was trimmed, rescaled or rounded.

Each steepest step of a signal is a landmark, and the ups and downs after it are its key. No
gain or offset changes those, so copies share keys, which also tell how far one is shifted.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from fdcore.core.cache import cached, digest
from fdcore.core.checks import Floats
from fdcore.core.progress import check_cancelled, collect
from fdcore.core.workers import thread_map
from fdcore.data.dataset import Entry

LANDMARK_SPACING = 128
KEY_BITS = 64
# Noise makes most of a measurement's keys unique. A formula without it keeps repeating itself,
# and so nearly matches its other runs at some shift.
MIN_UNIQUE_SHARE = 0.6
MIN_SHARED_KEYS = 2
MAX_CANDIDATES = 4
MIN_CORRELATION = 0.995
BLOCK_SAMPLES = 2**20

# By the positions of a later and an earlier recording: at which of its samples the later starts.
Copies = dict[tuple[int, int], int]


@dataclass(frozen=True)
class _Marks:
    """`whole` digests all the samples, for signals too short or too regular to have keys."""

    whole: str
    keys: np.ndarray
    places: np.ndarray


def find_copies(entries: Sequence[Entry]) -> Copies:
    """Find each recording that shares samples with an earlier one in most of its channels."""
    return cached(digest("copies", [entry.digest for entry in entries]), lambda: _pairs(entries))


def _pairs(entries: Sequence[Entry]) -> Copies:
    marking = thread_map(_entry_marks, entries, size=attrgetter("n_bytes"))
    marks = collect("Looking for copies", marking, len(entries))
    pairs: Copies = {}
    for later, earlier, shift in _candidates(marks):
        check_cancelled()
        if (later, earlier) not in pairs and _match(entries[later], entries[earlier], shift):
            pairs[later, earlier] = shift
    return dict(sorted(pairs.items()))


def _entry_marks(entry: Entry) -> _Marks:
    def marks() -> _Marks:
        signals = entry.load().signals
        keys, places = map(np.concatenate, zip(*map(_landmarks, signals), strict=True))
        # Single precision finds a copy that was saved again in another format.
        with np.errstate(over="ignore"):
            return _Marks(digest(signals.astype(np.float32)), keys, places)

    # The cache is quicker than parsing a file, but slower than marking an array.
    return cached(digest("landmarks", entry.digest), marks) if entry.file_digest else marks()


def _landmarks(signal: Floats) -> tuple[np.ndarray, np.ndarray]:
    """Return the keys that occur once in a signal and their places; none if it is too regular."""
    blocks = [_block_landmarks(signal, first) for first in range(0, len(signal), BLOCK_SAMPLES)]
    every_key, places = map(np.concatenate, zip(*blocks, strict=True))
    keys, firsts, counts = np.unique(every_key, return_index=True, return_counts=True)
    once = counts == 1
    once &= once.sum() >= MIN_UNIQUE_SHARE * len(places)
    return keys[once], places[firsts[once]]


def _block_landmarks(signal: Floats, first: int) -> tuple[np.ndarray, np.ndarray]:
    from scipy.ndimage import maximum_filter1d

    steps = np.diff(signal[first : first + BLOCK_SAMPLES])
    sizes, signs = np.abs(steps), np.sign(steps)
    is_landmark = (sizes == maximum_filter1d(sizes, LANDMARK_SPACING)) & (sizes > 0)
    places = np.flatnonzero(is_landmark[:-KEY_BITS])
    # A signal of few levels ties everywhere; the first of each crowd will do.
    places = places[np.diff(places, prepend=-KEY_BITS) >= KEY_BITS // 2]
    # Going by the landmark's own direction also finds a copy whose sign was turned.
    ups = signs[places[:, None] + np.arange(1, KEY_BITS + 1)] == signs[places, None]
    return np.packbits(ups, axis=1).view(np.uint64).ravel(), first + places


def _candidates(marks: list[_Marks]) -> Iterator[tuple[int, int, int]]:
    """Pair each recording with the earlier ones that most of its keys point to at one shift."""
    first: dict[str, int] = {}
    for later, mark in enumerate(marks):
        if (earlier := first.setdefault(mark.whole, later)) != later:
            yield later, earlier, 0
    keys = np.concatenate([mark.keys for mark in marks])
    places = np.concatenate([mark.places for mark in marks])
    owners = np.repeat(np.arange(len(marks)), [len(mark.keys) for mark in marks])
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    origins = firsts[inverse]
    shared = np.column_stack([owners, owners[origins], places[origins] - places])
    votes: dict[int, Counter[tuple[int, int]]] = defaultdict(Counter)
    for later, earlier, shift in shared[owners != owners[origins]].tolist():
        votes[later][earlier, shift] += 1
    for later, its_votes in votes.items():
        for (earlier, shift), count in its_votes.most_common(MAX_CANDIDATES):
            if count >= MIN_SHARED_KEYS:
                yield later, earlier, shift


def _match(later: Entry, earlier: Entry, shift: int) -> bool:
    """Whether most channels agree where they overlap, if `later` starts `shift` samples in.

    One channel of several may be a reference or a pulse train that every recording has.
    """
    starts = max(-shift, 0), max(shift, 0)
    length = min(later.n_samples - starts[0], earlier.n_samples - starts[1])
    # Of a long overlap, blocks from its start, middle and end stand for the whole.
    blocks = np.linspace(0, max(0, length - BLOCK_SAMPLES), 3).astype(int)
    taken = (np.unique(blocks)[:, None] + np.arange(min(length, BLOCK_SAMPLES))).ravel()
    one, other = (
        _shapes(entry.load().signals[:, start + taken])
        for entry, start in zip((later, earlier), starts, strict=True)
    )
    # Two runs may share their hum, and two simulations their noise. Only a copy shares both:
    # the hum rules the samples, and the noise the steps between them.
    alike = np.minimum(_cosines(one, other), _cosines(np.diff(one), np.diff(other)))
    return 2 * int((alike > MIN_CORRELATION).any(axis=1).sum()) > len(one)


def _shapes(signals: Floats) -> Floats:
    """Return the channels that vary, without their gain and offset."""
    varying = signals[np.ptp(signals, axis=1) > 0]
    return (varying - varying.mean(axis=1, keepdims=True)) / np.ptp(varying, axis=1, keepdims=True)


def _cosines(one: Floats, other: Floats) -> Floats:
    sizes = np.outer(np.linalg.norm(one, axis=1), np.linalg.norm(other, axis=1))
    return np.abs(one @ other.T) / sizes
