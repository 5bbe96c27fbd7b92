"""Finding recordings that share samples, even where a copy was trimmed, rescaled or rounded.

Each steepest step of a signal is a landmark, and the ups and downs after it are its key. No
gain or offset changes those, so copies share keys, which also tell how far one is shifted.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fdcore.core.cache import cached, digest
from fdcore.core.checks import Floats
from fdcore.core.progress import track
from fdcore.core.workers import thread_map
from fdcore.data.dataset import Entry

LANDMARK_SPACING = 128
KEY_BITS = 64
MIN_SHARED_KEYS = 2
MAX_CANDIDATES = 4
# Of the steps between samples, since these hold the noise that two runs never share.
MIN_CORRELATION = 0.995

Channel = tuple[int, int]  # A recording's position, and the channel's in it.
# By the positions of a later and an earlier recording: at which of its samples the later starts.
Copies = dict[tuple[int, int], int]


@dataclass(frozen=True)
class _Marks:
    """`whole` digests all the samples, for signals too short or too regular to have keys."""

    whole: str
    keys: np.ndarray
    places: np.ndarray


def find_copies(entries: Sequence[Entry]) -> Copies:
    """Find each recording that shares samples with an earlier one."""
    return cached(digest("copies", [entry.digest for entry in entries]), lambda: _pairs(entries))


def _pairs(entries: Sequence[Entry]) -> Copies:
    marks: dict[Channel, _Marks] = {}
    with track("Looking for copies", len(entries)) as task:
        for index, its_marks in enumerate(thread_map(_entry_marks, entries)):
            marks |= {(index, channel): one for channel, one in its_marks.items()}
            task.advance()
    first: dict[str, int] = {}
    pairs = {(index, first.setdefault(one.whole, index)): 0 for (index, _), one in marks.items()}
    for later, earlier, shift in _candidates(marks):
        pair = (later[0], earlier[0])
        if pair not in pairs and _match(entries, later, earlier, shift):
            pairs[pair] = shift
    return {pair: pairs[pair] for pair in sorted(pairs) if pair[0] != pair[1]}


def _entry_marks(entry: Entry) -> dict[int, _Marks]:
    def marks() -> dict[int, _Marks]:
        signals = entry.load().signals
        return {channel: _marks(one) for channel, one in enumerate(signals) if np.ptp(one)}

    return cached(digest("landmarks", entry.digest), marks)


def _marks(signal: Floats) -> _Marks:
    from scipy.ndimage import maximum_filter1d

    steps = np.diff(signal)
    sizes = np.abs(steps)
    is_landmark = (sizes == maximum_filter1d(sizes, LANDMARK_SPACING)) & (sizes > 0)
    places = np.flatnonzero(is_landmark[:-KEY_BITS])
    # A signal of few levels ties everywhere; the first of each crowd will do.
    places = places[np.diff(places, prepend=-KEY_BITS) >= KEY_BITS // 2]
    # Going by the landmark's own direction also finds a copy whose sign was turned.
    ups = steps[places[:, None] + np.arange(1, KEY_BITS + 1)] * steps[places, None] > 0
    keys, firsts, counts = np.unique(
        np.packbits(ups, axis=1).view(np.uint64), return_index=True, return_counts=True
    )
    # Single precision finds a copy that was saved again in another format.
    whole = digest(signal.astype(np.float32))
    return _Marks(whole, keys[counts == 1], places[firsts[counts == 1]])


def _candidates(marks: dict[Channel, _Marks]) -> list[tuple[Channel, Channel, int]]:
    """Pair each channel with the earlier ones that most of its keys point to at one shift."""
    if not marks:
        return []
    channels = list(marks)
    keys = np.concatenate([one.keys for one in marks.values()])
    places = np.concatenate([one.places for one in marks.values()])
    owners = np.repeat(np.arange(len(marks)), [len(one.keys) for one in marks.values()])
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    origins = firsts[inverse]
    shared = np.column_stack([owners, owners[origins], places[origins] - places])
    votes: dict[Channel, Counter[tuple[Channel, int]]] = defaultdict(Counter)
    for later, earlier, shift in shared[owners != owners[origins]].tolist():
        if channels[later][0] != channels[earlier][0]:
            votes[channels[later]][channels[earlier], shift] += 1
    return [
        (later, earlier, shift)
        for later, its_votes in votes.items()
        for (earlier, shift), count in its_votes.most_common(MAX_CANDIDATES)
        if count >= MIN_SHARED_KEYS
    ]


def _match(entries: Sequence[Entry], later: Channel, earlier: Channel, shift: int) -> bool:
    """Whether two channels agree where they overlap, if `later` starts `shift` samples in."""

    def match() -> bool:
        one = entries[later[0]].load().signals[later[1], max(-shift, 0) :]
        other = entries[earlier[0]].load().signals[earlier[1], max(shift, 0) :]
        length = min(len(one), len(other))
        steps = np.diff([one[:length], other[:length]])
        return bool(abs(np.corrcoef(steps)[0, 1]) > MIN_CORRELATION)

    names = [(entries[index].digest, channel) for index, channel in (later, earlier)]
    return cached(digest("copy", names, shift), match)
