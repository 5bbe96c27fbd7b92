"""The one meter: how well a spectrum shows the lines of a fault's signature."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from fdcore.condition import policy
from fdcore.condition.verdict import Reason
from fdcore.core.checks import Floats
from fdcore.machinery.lines import LineSpectra
from fdcore.machinery.signatures import SIGNATURES, Comb
from fdcore.machinery.steady import Speed

STRENGTHS = ("absent", "faint", "moderate", "clear")
SIDEBAND_HARMONICS = 2


class Spectra(NamedTuple):
    """The lines of one channel's envelope and of its signal, at the speed that was found."""

    envelope: LineSpectra
    signal: LineSpectra
    speed: Speed


@dataclass(frozen=True)
class HarmonicFamily:
    """The best fit of one comb among all bands."""

    fault: str
    comb: Comb
    strength: str
    """One of `STRENGTHS`."""
    frequency: float
    """Where the first harmonic was found, in Hz."""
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
    heights: tuple[float, ...]
    """Each of the signature's lines, seen or not, in the spectrum's own unit."""
    seen: tuple[bool, ...]
    """Which of those stand out as peaks of their own."""

    @property
    def title(self) -> str:
        return SIGNATURES[self.fault].title_at(self.comb)

    def reason(self, kind: str, **facts: Any) -> Reason:
        """Return a finding about these lines, whose sentence may quote any of their fields."""
        return Reason(kind, part=self.title, **vars(self), **facts)


def measure(lines: LineSpectra, fault: str, comb: Comb, speed: Speed) -> HarmonicFamily:
    """Slide a comb of harmonics and sidebands around its expected place, in every band."""
    signature = SIGNATURES[fault]
    expected, count = comb.order * speed.hertz, len(signature.multiples)
    tolerance = (policy.SLIP if signature.slips else 0) + speed.error
    reach = int(max(tolerance * expected, lines.resolution / 2) * count / lines.step)
    candidates = expected + np.arange(-reach, reach + 1) * lines.step / count
    teeth = np.outer(candidates, signature.multiples)
    if comb.sidebands:
        centres, spacing = teeth[:, :SIDEBAND_HARMONICS], comb.sidebands * speed.hertz
        teeth = np.hstack([teeth, centres - spacing, centres + spacing])
    heights, significances = lines.at(teeth, known_too=not signature.slips)
    stands_out = significances > -np.log(policy.LINE_CHANCE)

    # Under noise each significance is exponential, so their sum is gamma distributed.
    total = significances.sum(axis=-1)
    present = total.size * scipy.special.gammaincc(teeth.shape[1], total) < policy.FALSE_ALARM
    counted = heights[..., :count] * stands_out[..., :count]
    if signature.shows_in == "envelope":
        present &= stands_out[..., 0] & _leads_its_neighbours(lines, candidates)
        weights = np.where(lines.whitened, 1, policy.UNWHITENED_SHARE)
    else:
        weights = 1 / np.maximum(np.linalg.norm(lines.depth, axis=1), np.finfo(float).tiny)
    if signature.slips:
        # No harmonic of a train of impacts tops the first; what does has another cause.
        counted = np.minimum(counted, counted[..., :1])
    depth = np.linalg.norm(counted, axis=-1) * weights[:, None]
    harmonics = stands_out[..., :count].sum(axis=-1)
    sidebands = stands_out[..., count:].sum(axis=-1)

    margin = present * depth / policy.CLEAR_DEPTH * (harmonics + sidebands) / count
    moderate = present & (harmonics >= signature.fewest_harmonics) & (depth >= policy.SUSPECT_DEPTH)
    grade = present * (1 + moderate * (1 + (margin >= 1)))
    merit = grade + margin if present.any() else total
    row, column = best = np.unravel_index(merit.argmax(), merit.shape)
    # What rises further within a bin is the skirt of a neighbour.
    places = teeth[column, :count] + lines.resolution * np.array([[-1], [0], [1]])
    below, amplitudes, above = lines.at(places, known_too=True)[0][row]
    is_peak = amplitudes >= np.maximum(below, above)
    return HarmonicFamily(
        fault,
        comb,
        STRENGTHS[grade[best]],
        frequency=float(candidates[column]),
        depth=float(depth[best] * present[best]),
        amplitude=float(np.linalg.norm(amplitudes)),
        harmonics=int(harmonics[best]),
        sidebands=int(sidebands[best]),
        margin=float(margin[best]),
        row=int(row),
        heights=tuple(heights[best][:count].tolist()),
        seen=tuple((stands_out[best][:count] & present[best] & is_peak).tolist()),
    )


def seen_heights(lines: LineSpectra, frequencies: Floats, *, known_too: bool = True) -> Floats:
    """Return the height of each line that stands out in some band, and 0 for the others."""
    heights, significances = lines.at(frequencies, known_too=known_too)
    least = -np.log(policy.FALSE_ALARM / len(lines.bands))
    return np.max(heights * (significances > least), axis=0)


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
