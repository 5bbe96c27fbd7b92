"""Local mean decomposition.

It departs from the paper and from PySDKit in three ways. Sifting stops before it would raise the
peak of what is left. The number of smoothing passes follows from the gaps between extrema, because
rounding errors can decide the paper's rule. A flat top counts as an extremum, since flat tops are
common in recordings with few digits.
"""

from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike

from fdcore.core.checks import Floats, Ints
from fdcore.core.jit import kernel
from fdcore.core.progress import check_cancelled
from fdcore.core.settings import check_arguments, setting
from fdcore.decomposition.batches import Modes, decompose_rows
from fdcore.decomposition.result import Decomposition
from fdcore.decomposition.settings import ModeCount
from fdcore.decomposition.sifting import MAX_SAMPLES, MaxSifts

# In a signal of range 1, a smaller envelope is rounding error.
LEAST_ENVELOPE = 1e-12

EnvelopeTolerance = Annotated[
    float,
    setting("Envelope tolerance", "Sifting stops once the envelope is this flat.", ge=0, le=0.1),
]


def lmd(
    x: ArrayLike,
    n_modes: ModeCount = 6,
    *,
    envelope_tolerance: EnvelopeTolerance = 0.01,
    max_sifts: MaxSifts = 200,
    sample_rate: float | None = None,
) -> Decomposition:
    """Split signals into product functions: envelopes times frequency-modulated carriers.

    Between two neighbouring extrema, the local mean m is their mean and the envelope a is half
    their distance. Both are smoothed, and a sift replaces the carrier s by (s - m) / a. Once
    a is close to 1, the product function is s times all the envelopes, and sifting starts
    again on the rest. It also stops before the rest's peak would grow, since on impacts it can
    diverge. The slowest mode is what remains, so the modes add up to the signal.

    Smith (2005), J. R. Soc. Interface 2(5), 443–454, doi:10.1098/rsif.2005.0058.

    Args:
        x: Signals, `(..., samples)`, in any unit, of 4 to 2,000,000 samples.
        n_modes: From 1 to 64. The modes are `(..., n_modes, samples)`, lowest centre first.
        envelope_tolerance: Sifting stops when the mean of |a - 1|, or of the change in s, is
            at most this. From 0 to 0.1.
        max_sifts: The most sifts for one mode, from 1 to 999.
        sample_rate: In Hz. Without it, frequencies are in cycles a sample.

    Example:
        >>> t = np.arange(1000) / 1000
        >>> x = (2 + np.sin(2 * np.pi * 3 * t)) * np.cos(2 * np.pi * 60 * t) + np.cos(8 * np.pi * t)
        >>> lmd(x, 2, sample_rate=1000).center_frequencies.round()
        array([ 4., 60.])
    """
    check_arguments(lmd, locals())
    limits = float(envelope_tolerance), int(max_sifts)

    def split(rows: Floats, n_modes: int) -> Modes:
        modes = np.zeros((len(rows), n_modes, rows.shape[1]))
        for rest, row_modes in zip(rows, modes, strict=True):
            for product in row_modes[:0:-1]:
                check_cancelled()
                if not _take_product(rest, product, *limits):
                    break
        modes[:, 0] = rows
        return Modes(modes)

    return decompose_rows(
        split, x, n_modes, method="LMD", sample_rate=sample_rate,
        max_samples=MAX_SAMPLES, order="by center",
    )  # fmt: skip


@kernel
def _take_product(rest: Floats, product: Floats, tolerance: float, max_sifts: int) -> bool:
    """Move the fastest product function from `rest` to `product`, if there is one."""
    n = len(rest)
    places, levels = np.empty(n + 1, np.int64), np.empty((3, n))
    carrier, envelope, trial = np.empty(n), np.empty(n), np.empty(n)
    peak = 0.0
    for i in range(n):
        carrier[i], envelope[i] = rest[i], 1.0
        peak = abs(rest[i]) if abs(rest[i]) > peak else peak
    for sift in range(max_sifts):
        count = _find_turns(carrier, places)
        if sift == 0 and count < 5:
            return False
        if count < 4:
            break
        _smooth(levels, *_fill_levels(carrier, places, count, levels))
        flatness = change = 0.0
        has_diverged = False
        for i in range(n):
            centered = carrier[i] - levels[0, i]
            levels[1, i] = size = levels[1, i] if levels[1, i] > LEAST_ENVELOPE else 1.0
            trial[i] = centered / size
            flatness += abs(size - 1.0)
            change += abs(trial[i] - carrier[i])
            has_diverged |= abs(rest[i] - centered * envelope[i]) > peak
        if sift > 0 and (has_diverged or flatness <= tolerance * n or change <= tolerance * n):
            break
        for i in range(n):
            carrier[i] = trial[i]
            envelope[i] *= levels[1, i]
    for i in range(n):
        product[i] = carrier[i] * envelope[i]
        rest[i] -= product[i]
    return True


@kernel
def _find_turns(x: Floats, places: Ints) -> int:
    """List the two ends and the extrema between them. A flat top counts at its last sample."""
    count: Any = np.uint64(1)
    before = x[1] - x[0]
    for i in range(len(x) - 2):
        after = x[i + 2] - x[i + 1]
        places[count] = i + 1
        count += np.uint64(before * after < 0.0)
        before = after if after != 0.0 else before
    places[0], places[count] = 0, len(x) - 1
    return int(np.int64(count)) + 1


@kernel
def _fill_levels(x: Floats, places: Ints, count: int, levels: Floats) -> tuple[int, int]:
    """Write the local mean and envelope as steps, and say how `_smooth` is to smooth them.

    Its window is a third of the longest step, and it runs until no flat stretch is left.
    """
    longest = 0
    for k in range(count - 1):
        start, stop = places[k], places[k + 1]
        mean, size = (x[start] + x[stop]) / 2, abs(x[start] - x[stop]) / 2
        # An extremum is shared by two steps.
        levels[0, start] = (levels[0, start] + mean) / 2 if k else mean
        levels[1, start] = (levels[1, start] + size) / 2 if k else size
        for i in range(start + 1, stop + 1):
            levels[0, np.uint64(i)], levels[1, np.uint64(i)] = mean, size
        longest = stop - start if stop - start > longest else longest
    reach = longest // 6 if longest >= 6 else 1
    # A pass wears `reach` samples off each side of a step, but only one side of an outer step.
    outer = places[1] if places[1] > stop - start else stop - start
    flat = 2 * (outer - 1) if 2 * outer > longest else longest - 2
    n_passes = (flat - 1) // (2 * reach) + 1 if flat > 0 else 1
    return reach, n_passes


@kernel
def _smooth(levels: Floats, reach: int, n_passes: int) -> None:
    """Average the first two rows with triangular weights, `reach` samples to either side.

    A triangle is two boxes in turn, and a box is a running sum, so the width costs nothing.
    Near an end, the weights that fall inside the signal are scaled up to sum to 1.
    """
    n, width = levels.shape[1], reach + 1
    means, sizes, scales = levels[0], levels[1], levels[2]
    for i in range(n):
        left = reach - i if i < reach else 0
        right = reach - (n - 1 - i) if n - 1 - i < reach else 0
        scales[i] = 2.0 / (2 * width * width - left * (left + 1) - right * (right + 1))
    boxes = np.empty((2, n + width))
    for _ in range(n_passes):
        mean = size = 0.0
        for i in range(n + width):
            new, old = np.uint64(i), np.uint64(i - width)
            mean += (means[new] if i < n else 0.0) - (means[old] if i >= width else 0.0)
            size += (sizes[new] if i < n else 0.0) - (sizes[old] if i >= width else 0.0)
            boxes[0, i], boxes[1, i] = mean, size
        mean = size = 0.0
        for i in range(width):
            mean, size = mean + boxes[0, i], size + boxes[1, i]
        for i in range(n):
            means[i], sizes[i] = mean * scales[i], size * scales[i]
            mean += boxes[0, np.uint64(i + width)] - boxes[0, i]
            size += boxes[1, np.uint64(i + width)] - boxes[1, i]
