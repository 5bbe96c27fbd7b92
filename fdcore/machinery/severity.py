"""The zones of ISO 20816-3, which judge a machine of over 15 kW by its velocity RMS."""

import re
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from fdcore.core.checks import Floats
from fdcore.core.errors import InputError, SettingName
from fdcore.signal.integration import integrated_rms

GROUPS = {1: "Group 1 (over 300 kW)", 2: "Group 2 (15 to 300 kW)"}
MOUNTINGS = ("rigid", "flexible")
# In mm/s: where zones A, B and C end.
_BOUNDARIES = {
    (1, "rigid"): (2.3, 4.5, 7.1),
    (1, "flexible"): (3.5, 7.1, 11.0),
    (2, "rigid"): (1.4, 2.8, 4.5),
    (2, "flexible"): (2.3, 4.5, 7.1),
}
ZONES = {
    "A": "as a new machine",
    "B": "fit to run without restriction",
    "C": "not fit to run for long",
    "D": "severe enough to cause damage",
}
# The standard covers these speeds, and measures from a lower frequency below the slow one.
LOWEST_RPM, SLOW_RPM, HIGHEST_RPM = 120, 600, 30_000
INTEGRATIONS = {"acceleration": 1, "velocity": 0, "displacement": -1}


def velocity_band(rpm: float | None) -> tuple[float, float]:
    """Return the Hz between which the standard measures."""
    return 2.0 if rpm and rpm < SLOW_RPM else 10.0, 1000.0


@dataclass(frozen=True, slots=True)
class Severity:
    """A channel's velocity RMS in mm/s, and the `band` in Hz that it was really measured in."""

    velocity: float
    band: tuple[float, float]
    at_most: float
    """The most that the standard's own band can hold: infinite if part of it was not measured."""
    in_scope: bool
    """False for a speed outside the standard's, and for a displacement, as from a shaft probe."""


@dataclass(frozen=True)
class Zone:
    """A zone, or a lower bound on it."""

    letter: str
    or_worse: bool = False

    def __str__(self) -> str:
        return f"{self.letter} or worse" if self.or_worse else self.letter


def measure_severity(
    power: Floats, step: float, *, quantity: str, size: float, rpm: float | None
) -> Severity | None:
    """Return a channel's severity, or None if its `quantity` is not a motion.

    `power` holds the squared amplitudes of `welch`, `step` Hz apart, in a unit whose `size` is
    given in SI units. If `rpm` is unknown, the machine may be a slow one.
    """
    if quantity not in INTEGRATIONS:
        return None

    def rms(band: tuple[float, float]) -> float:
        return 1000 * size * float(integrated_rms(power, step, band, INTEGRATIONS[quantity]))

    band, widest = velocity_band(rpm), velocity_band(rpm or LOWEST_RPM)
    velocity, top = rms(band), step * (power.size - 1)
    at_most = velocity if widest == band else rms(widest)
    if step > widest[0] or top + step < widest[1]:
        at_most = np.inf
    in_scope = quantity != "displacement" and LOWEST_RPM <= (rpm or SLOW_RPM) <= HIGHEST_RPM
    return Severity(velocity, (max(band[0], step), min(band[1], top)), at_most, in_scope)


@dataclass(frozen=True)
class MachineClass:
    """A machine's group and mounting.

    >>> MachineClass(2, "rigid").zone(3.0)
    'C'
    """

    group: int
    mounting: str

    def __post_init__(self) -> None:
        if self.group not in tuple(GROUPS) or self.mounting not in MOUNTINGS:
            raise InputError(
                "ISO zones need both a ", SettingName("group"), " (1 for over 300 kW, 2 for 15 to "
                "300 kW) and a ", SettingName("mounting"), " (rigid or flexible); "
                f"got {self.group!r} and {self.mounting!r}.",
            )  # fmt: skip

    @classmethod
    def of(cls, text: object) -> "MachineClass":
        """Read a cell such as "2 rigid"."""
        group, mounting, *_ = *re.findall(r"\d+|[a-z]+", str(text).lower()), "", ""
        return cls(int(group) if group.isdecimal() else 0, mounting)

    def __str__(self) -> str:
        return f"{self.group} {self.mounting}"

    @property
    def boundaries(self) -> tuple[float, float, float]:
        return _BOUNDARIES[self.group, self.mounting]

    def zone(self, velocity: float) -> str:
        """Return the zone of a velocity RMS in mm/s."""
        return list(ZONES)[bisect_left(self.boundaries, velocity)]

    def grade(self, severity: Severity | None) -> Zone | None:
        """Return the zone, a lower bound on it, or None. "A or worse" says nothing, so is None."""
        if severity is None or not severity.in_scope:
            return None
        least = self.zone(severity.velocity)
        if least == self.zone(severity.at_most):
            return Zone(least)
        return None if least == "A" else Zone(least, or_worse=True)
