"""A bearing's fault without its geometry: deep lines in the envelope that are not the shaft's."""

import numpy as np
from numpy.typing import ArrayLike

from fdcore.condition import policy
from fdcore.condition.lookalikes import electrical_reading
from fdcore.condition.meter import HarmonicFamily, Spectra, measure, seen_heights
from fdcore.core.checks import Floats
from fdcore.machinery.signatures import Comb

LOWEST_ORDER, HIGHEST_ORDER = policy.BEARING_ORDERS
LINES_TRIED = 5


def unexplained_family(spectra: Spectra) -> HarmonicFamily | None:
    """Return the best family among the deepest lines that no shaft or supply explains."""
    envelope, _, speed = spectra
    depths, orders = envelope.deepest(), envelope.frequencies / speed.hertz
    depths[(orders < LOWEST_ORDER) | (orders > HIGHEST_ORDER)] = 0
    families: list[HarmonicFamily] = []
    while depths.any() and len(families) < LINES_TRIED:
        order = orders[depths.argmax()]
        depths[np.abs(orders / order - 1) < policy.SLIP] = 0
        family = measure(envelope, "bearing", Comb(order), speed)
        # Sidebands add to the evidence only where a whole comb could be an inner race's.
        if order > policy.LOWEST_INNER and family.harmonics == len(family.heights):
            family = measure(envelope, "bearing", Comb(order, sidebands=1), speed)
        families.append(family)
    electrical: list[float] = []
    for family in sorted(families, key=lambda family: (family.strength != "clear", -family.depth)):
        # A drive's line has harmonics and sub-harmonics of its own.
        ratios = np.maximum(electrical, family.frequency) / np.minimum(electrical, family.frequency)
        is_related = np.any(np.abs(ratios / np.rint(ratios) - 1) < policy.SLIP)
        if family.strength in ("moderate", "clear") and not is_related:
            if not electrical_reading(family, spectra):
                return family
            electrical.append(family.frequency)
    return None


def likely_part(family: HarmonicFamily, spectra: Spectra) -> str:
    """Return inner or outer where the order and the sidebands settle it, and else bearing.

    A flaw on the inner race passes through the load once a turn, and one on a ball once in a turn
    of the cage, which gives sidebands. An outer race's flaw has none, unless the shaft is loose
    or unbalanced.
    """
    envelope, signal, speed = spectra
    order = family.frequency / speed.hertz

    def shares(offsets: ArrayLike) -> Floats:
        """Return the lines so many orders away against the line, in the bands that show it."""
        places = family.frequency + np.r_[0, offsets] * speed.hertz
        heights, significances = envelope.at(places, known_too=True)
        pooled = (heights[:, 0] * significances[:, 0]) @ heights
        return pooled[1:] / pooled[0]

    # Sidebands at any other spacing are a ball's, or an inner race's at another speed.
    spacings = np.arange(policy.CAGE_ORDERS[0], policy.WORST_SPEED, 0.005)
    pairs, by_shaft = np.minimum(shares(-spacings), shares(spacings)), shares([-1, 1])
    by_cage = pairs[spacings < policy.CAGE_ORDERS[1]].max()
    by_other = pairs[np.abs(spacings - 1) > 0.1].max()
    # The line may itself be a sideband or a second harmonic.
    others = shares([1, 2, -order / 2]).max()
    if by_cage > max(policy.STRONG_SIDEBANDS, by_shaft.min()) or others > policy.EVEN_ROW:
        return "bearing"
    if order > policy.LOWEST_INNER and by_shaft.min() > policy.STRONG_SIDEBANDS:
        return "inner"
    # An outer race is known only by its rate and by what it lacks, so the speed must be sure.
    may_be_half = seen_heights(signal, speed.hertz * np.array([0.5, 1.5])).all()
    if speed.source == "given" or may_be_half or order < policy.LOWEST_OUTER:
        return "bearing"
    if order < policy.LOWEST_INNER:
        return "outer" if by_other < max(2 * policy.NO_SIDEBANDS, *by_shaft) else "bearing"
    return "outer" if max(by_shaft.max(), by_other) < policy.NO_SIDEBANDS else "bearing"
