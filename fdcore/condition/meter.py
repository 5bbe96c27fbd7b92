"""The one meter: how well a spectrum shows the lines of a fault's signature."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy
from numpy.typing import NDArray

from fdcore.condition import policy
from fdcore.core.checks import Floats
from fdcore.machinery.lines import LineSpectra
from fdcore.machinery.signatures import Comb, Signature
from fdcore.machinery.steady import Speed

Strength = Literal["absent", "faint", "moderate", "clear"]
SIDEBAND_HARMONICS = 2


@dataclass(frozen=True)
class HarmonicFamily:
    """The best fit of one comb among all bands."""

    comb: Comb
    strength: Strength
    frequency: float
    """Where the first harmonic was found, in Hz."""
    chance: float
    """The probability that noise gives as good a fit anywhere in the search."""
    depth: float
    """The root sum of squares of the harmonics that stand out, as a share of the band's level."""
    amplitude: float
    """The same of all harmonics, seen or not, in the spectrum's own unit."""
    harmonics: int
    sidebands: int
    """How many harmonics and sidebands stand out on their own."""
    margin: float
    """The depth as a multiple of the least that is clear with so many lines."""
    row: int
    """The band of `LineSpectra` that shows it."""
    heights: tuple[float, ...] = ()
    """Each of the signature's lines, seen or not, in the spectrum's own unit."""
    seen: tuple[bool, ...] = ()
    """Which of those stand out as peaks of their own."""


def measure(lines: LineSpectra, signature: Signature, comb: Comb, speed: Speed) -> HarmonicFamily:
    """Slide a comb of harmonics and sidebands around its expected place, in every band."""
    expected, count = comb.order * speed.hertz, len(signature.teeth)
    tolerance = (policy.SLIP if signature.slips else 0) + speed.error
    reach = int(max(tolerance * expected, lines.resolution / 2) * count / lines.step)
    candidates = expected + np.arange(-reach, reach + 1) * lines.step / count
    teeth = np.outer(candidates, signature.teeth)
    if comb.sidebands:
        centres, spacing = teeth[:, :SIDEBAND_HARMONICS], comb.sidebands * speed.hertz
        teeth = np.hstack([teeth, centres - spacing, centres + spacing])
    heights, significances = lines.at(teeth, known_too=not signature.slips)
    stands_out = significances > -np.log(policy.LINE_CHANCE)

    # Under noise each significance is exponential, so their sum is gamma distributed.
    total = significances.sum(axis=-1)
    chance = np.minimum(total.size * scipy.special.gammaincc(teeth.shape[1], total), 1)
    present = chance < policy.FALSE_ALARM
    counted = heights[..., :count] * stands_out[..., :count]
    if signature.shows_in == "envelope":
        present &= stands_out[..., 0] & _leads_its_neighbours(lines, candidates)
    if signature.slips:
        # No harmonic of a train of impacts tops the first; what does has another cause.
        counted = np.minimum(counted, counted[..., :1])
    depth = np.linalg.norm(counted, axis=-1) * _band_weights(lines, signature)[:, None]
    harmonics = stands_out[..., :count].sum(axis=-1)
    sidebands = stands_out[..., count:].sum(axis=-1)

    margin = present * depth / policy.CLEAR_DEPTH * (harmonics + sidebands) / count
    moderate = present & (harmonics >= signature.fewest_harmonics) & (depth >= policy.SUSPECT_DEPTH)
    grade = present * (1 + moderate * (1 + (margin >= 1)))
    merit = grade + margin if present.any() else total
    best = np.unravel_index(merit.argmax(), merit.shape)
    amplitudes, _ = lines.at(teeth[best[1], :count], known_too=True)
    # What rises further within a bin is the skirt of a neighbour.
    beside, _ = lines.at(
        teeth[best[1], :count] + [[-lines.resolution], [lines.resolution]], known_too=True
    )
    is_peak = amplitudes[best[0]] >= beside[best[0]].max(axis=0)
    strengths: tuple[Strength, ...] = ("absent", "faint", "moderate", "clear")
    return HarmonicFamily(
        comb,
        strengths[grade[best]],
        frequency=float(candidates[best[1]]),
        chance=float(chance[best]),
        depth=float(depth[best] * present[best]),
        amplitude=float(np.linalg.norm(amplitudes[best[0]])),
        harmonics=int(harmonics[best]),
        sidebands=int(sidebands[best]),
        margin=float(margin[best]),
        row=int(best[0]),
        heights=tuple(heights[best][:count].tolist()),
        seen=tuple((stands_out[best][:count] & present[best] & is_peak).tolist()),
    )


def seen_heights(lines: LineSpectra, frequencies: Floats, *, known_too: bool = True) -> Floats:
    """Return the height of each line that stands out in some band, and 0 for the others."""
    heights, significances = lines.at(frequencies, known_too=known_too)
    least = -np.log(policy.FALSE_ALARM / len(lines.bands))
    return np.max(heights * (significances > least), axis=0)


def _band_weights(lines: LineSpectra, signature: Signature) -> Floats:
    if signature.shows_in == "spectrum":
        return 1 / np.maximum(np.linalg.norm(lines.depth, axis=1), np.finfo(float).tiny)
    return np.where(lines.whitened, 1, policy.UNWHITENED_SHARE)


def _leads_its_neighbours(lines: LineSpectra, candidates: Floats) -> NDArray[np.bool_]:
    """Rule out lines that are a harmonic of something slower, or a sideband of something stronger.

    Belts, inverters and other shafts leave rows of lines, and one may fall on a fault frequency.
    """
    depths, significances = lines.at(candidates, known_too=True)
    ranks = np.arange(3, 17)[:, None]
    beside, _ = lines.at(candidates[:, None, None] * (1 + [-2, -1, 1, 2] / ranks), known_too=True)
    rows = beside.mean(axis=-1)
    # Among many bands a row is uneven in one by chance, so the bands that show the line also vote.
    pooled = np.einsum("bc,bcr->cr", significances, rows).max(axis=-1)
    centre = candidates.mean()
    nearby, _ = lines.at(np.arange(0.5 * centre, 1.5 * centre, lines.step))
    return (
        (rows.max(axis=-1) < policy.EVEN_ROW * depths)
        & (pooled < policy.EVEN_ROW * np.sum(significances * depths, axis=0))
        & (nearby.max(axis=-1, keepdims=True) < policy.OVERSHADOWED * depths)
    )
