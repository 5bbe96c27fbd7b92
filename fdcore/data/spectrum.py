"""A channel's spectrum as an analyst reads it: acceleration or velocity, in hertz or orders."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from fdcore.core.checks import Floats, check_choice
from fdcore.core.errors import InputError, SettingName
from fdcore.data.recording import Recording
from fdcore.data.units import UNITS, conversion
from fdcore.machinery.orders import order_spectrum
from fdcore.machinery.severity import INTEGRATIONS, LOWEST_RPM, velocity_band
from fdcore.machinery.signatures import marked_orders
from fdcore.machinery.tracking import SpeedTrack
from fdcore.signal.spectra import amplitude_spectrum

SHOWN_UNITS = {"acceleration": "m/s²", "velocity": "mm/s"}
USUAL_ORDERS = 12
LOWEST_HZ, HIGHEST_HZ = velocity_band(LOWEST_RPM)


@dataclass(frozen=True, eq=False)
class ChannelSpectrum:
    """Amplitudes at multiples of `step`, which is in hertz or in orders."""

    step: float
    amplitudes: Floats
    unit: str
    usual_top: float
    """Where the spectrum is usually cut off."""

    def usual_range(self, marks: Mapping[str, float]) -> tuple[float, float]:
        """Return the usual range, widened to show the second harmonic of every mark."""
        top = max(self.usual_top, 2.2 * max(marks.values(), default=0))
        return 0, min(top, self.step * self.amplitudes.size)

    def in_unit_of(self, other: "ChannelSpectrum") -> Self:
        factor = conversion(self.unit, other.unit) if {self.unit, other.unit} <= {*UNITS} else 1
        return replace(self, amplitudes=factor * self.amplitudes, unit=other.unit)


class SpectrumPanel(NamedTuple):
    """One row of a figure. `marks` names places on the spectrum's axis."""

    title: str
    spectrum: ChannelSpectrum
    marks: dict[str, float]
    reference: ChannelSpectrum | None = None


def channel_spectrum(
    recording: Recording, channel: int, samples: slice, *, quantity: str | None, orders: bool
) -> ChannelSpectrum:
    """Return the spectrum of some `samples`, as they are or as one of `SHOWN_UNITS`."""
    signal, rate = recording.signals[channel, samples], recording.sample_rate or 1.0
    unit = recording.units[channel]
    integrations = _conversion(unit, quantity)[0]
    if integrations and recording.sample_rate is None:
        raise InputError(f"The {quantity} needs the ", SettingName("sample_rate"), ".")
    if signal.size < 2:
        signal, orders = np.zeros(2), False
    speed = needed_speed(recording) if orders else None
    if speed and not speed.is_steady:
        turns = speed.turns(recording.n_samples, rate)[samples]
        pace = np.gradient(turns)
        shaft = pace.mean() * rate
        # An order is integrated at its frequency of the moment, which is not its mean one.
        scaled = (signal - signal.mean()) * (pace.mean() / pace) ** integrations
        places, amplitudes = order_spectrum(scaled, turns)
        hertz = places * shaft
    else:
        hertz, amplitudes = amplitude_spectrum(signal, sample_rate=rate)
        places = hertz / (speed.mean / 60) if speed else hertz
    top = USUAL_ORDERS if orders else HIGHEST_HZ if quantity == "velocity" else np.inf
    return ChannelSpectrum(float(places[1]), *converted(amplitudes, hertz, unit, quantity), top)


def converted(
    amplitudes: Floats, hertz: Floats, unit: str, quantity: str | None
) -> tuple[Floats, str]:
    """Return the amplitudes of sines as another quantity, and the unit that they then have."""
    integrations, factor, unit = _conversion(unit, quantity)
    # Integrating would raise a sensor's slow drift above everything else.
    kept = (hertz >= LOWEST_HZ) | (integrations <= 0)
    radians = 2 * np.pi * np.maximum(hertz, LOWEST_HZ)
    return kept * factor * amplitudes / radians**integrations, unit


def _conversion(unit: str, quantity: str | None) -> tuple[int, float, str]:
    """Return how often to integrate, the factor to apply, and the unit that results."""
    if quantity is None:
        return 0, 1.0, unit or "sensor units"
    check_choice("quantity", quantity, SHOWN_UNITS)
    if not unit or UNITS[unit].quantity not in INTEGRATIONS:
        unit = unit or "sensor units"
        return (1, 1.0, f"{unit} × s") if quantity == "velocity" else (0, 1.0, unit)
    shown = SHOWN_UNITS[quantity]
    integrations = INTEGRATIONS[UNITS[unit].quantity] - INTEGRATIONS[quantity]
    return integrations, UNITS[unit].size / UNITS[shown].size, shown


def needed_speed(recording: Recording) -> SpeedTrack:
    if recording.speed is None:
        raise InputError(
            f"{recording.name or 'The recording'} needs a speed for that. Give ",
            SettingName("rpm"), ", as a number or a range.",
        )  # fmt: skip
    return recording.speed


def expected_lines(
    recording: Recording, marks: bool | Mapping[str, float], *, orders: bool
) -> dict[str, float]:
    """Return where to mark the machine's lines, or the given ones in Hz, on a spectrum's axis."""
    if not isinstance(marks, bool):
        shaft = needed_speed(recording).mean / 60 if orders else 1
        return {name: hertz / shaft for name, hertz in marks.items()}
    speed = recording.speed if marks else None
    # In hertz, a run-up has no lines to mark.
    if speed is None or (not orders and speed.is_run_up):
        return {}
    scale = 1 if orders else speed.mean / 60
    return {name: scale * order for name, order in marked_orders(recording.machine).items()}
