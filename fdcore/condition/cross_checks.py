"""What the channels and recordings of one machine show together, and none shows alone."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fdcore.condition import policy
from fdcore.condition.channel import ChannelEvidence
from fdcore.condition.verdict import Reason
from fdcore.machinery.signatures import SIGNATURES
from fdcore.machinery.steady import AGREEMENT, GIVEN_ERROR

# Speeds this far apart move a bearing's line out of reach of the search.
OTHER_SPEED = 2 * (policy.SLIP + GIVEN_ERROR)


def rule_out_fixed_lines(checks: Sequence[ChannelEvidence]) -> list[ChannelEvidence]:
    """Withdraw each fault whose line does not move with the speed.

    `checks` are of one sensor. A line counts as fixed if every check at another speed has it at
    the same frequency and none of them names the same fault, so a batch of unlike faults is safe.
    """
    judged = [check for check in checks if check.is_judged]

    def reviewed(check: ChannelEvidence) -> ChannelEvidence:
        fault = check.fault or check.suspected
        if not fault:
            return check
        others = [other for other in judged if abs(math.log(other.rpm / check.rpm)) > OTHER_SPEED]
        if not others or any(other.fault == fault for other in others):
            return check
        line = check.families[fault].frequency
        kept = min(_depth_at(other, line) for other in others)
        if kept <= policy.KEPT_DEPTH * _depth_at(check, line):
            return check
        part = SIGNATURES[fault].title
        reason = Reason("fixed line", part=part, frequency=line, other_rpm=others[0].rpm)
        return replace(check, fault=None, suspected=None, reasons=(reason,))

    return [reviewed(check) for check in checks]


def locate_faults(checks: Mapping[str, ChannelEvidence]) -> dict[str, ChannelEvidence]:
    """Leave each fault on the channel where its line is strongest, which is the likely place.

    `checks` are of one recording, by the channel's name. Impacts travel along the shaft, so on
    the other channels that show the same line the fault becomes `suspected`.
    """

    def reviewed(check: ChannelEvidence) -> ChannelEvidence:
        fault = check.fault or check.suspected
        if not fault:
            return check
        line = check.families[fault].frequency
        margins = {
            channel: other.families[other.fault].margin
            for channel, other in checks.items()
            if other.fault and abs(other.families[other.fault].frequency / line - 1) < AGREEMENT
        }
        source = max(margins, key=margins.__getitem__, default=None)
        if source is None or checks[source] is check:
            return check
        part = SIGNATURES[fault].title
        reason = Reason("other channel", part=part, frequency=line, channel=source)
        return replace(check, fault=None, suspected=fault, reasons=(reason,))

    return {channel: reviewed(check) for channel, check in checks.items()}


def _depth_at(check: ChannelEvidence, frequency: float) -> float:
    frequencies = check.spectrum.frequencies
    near = np.abs(frequencies - frequency) <= max(AGREEMENT * frequency, frequencies[1])
    return float(check.line_depths[near].max(initial=0))
