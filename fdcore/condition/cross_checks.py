"""What the channels and recordings of one machine show together, and none shows alone."""

import math
from dataclasses import replace

import numpy as np

from fdcore.condition import policy
from fdcore.condition.channel import ChannelEvidence
from fdcore.machinery.steady import AGREEMENT, GIVEN_ERROR

# Speeds this far apart move a bearing's line out of reach of the search.
OTHER_SPEED = 2 * (policy.SLIP + GIVEN_ERROR)


def rule_out_fixed_line(check: ChannelEvidence, batch: list[ChannelEvidence]) -> ChannelEvidence:
    """Withdraw a fault whose line does not move with the speed.

    The `batch` is of one sensor. A line counts as fixed if every check at another speed has it at
    the same frequency and none of them names the same fault, so a batch of unlike faults is safe.
    """
    family = check.family
    if not family:
        return check
    judged = [other for other in batch if other.is_judged]
    others = [other for other in judged if abs(math.log(other.rpm / check.rpm)) > OTHER_SPEED]
    if not others or any(other.fault == family.fault for other in others):
        return check
    kept = min(_depth_at(other, family.frequency) for other in others)
    if kept <= policy.KEPT_DEPTH * _depth_at(check, family.frequency):
        return check
    reason = family.reason("fixed line", other_rpm=others[0].rpm)
    return replace(check, fault=None, suspected=None, reasons=(reason,))


def locate_faults(checks: dict[str, ChannelEvidence]) -> dict[str, ChannelEvidence]:
    """Leave each fault on the channel where its line is strongest, which is the likely place.

    `checks` are of one recording, by the channel's name. Impacts travel along the shaft, so on
    the other channels that show the same line the fault becomes `suspected`.
    """
    families = {channel: check.family for channel, check in checks.items() if check.family}
    located = dict(checks)
    for channel, family in families.items():
        margins = {
            name: other.margin
            for name, other in families.items()
            if checks[name].fault and abs(other.frequency / family.frequency - 1) < AGREEMENT
        }
        source = max(margins, key=margins.__getitem__, default=channel)
        if source != channel:
            reasons = (family.reason("other channel", channel=source),)
            located[channel] = replace(
                checks[channel], fault=None, suspected=family.fault, reasons=reasons
            )
    return located


def _depth_at(check: ChannelEvidence, frequency: float) -> float:
    frequencies = check.spectrum.frequencies
    near = np.abs(frequencies - frequency) <= max(AGREEMENT * frequency, frequencies[1])
    return float(check.line_depths[near].max(initial=0))
