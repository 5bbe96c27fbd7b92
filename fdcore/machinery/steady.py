"""One channel at a steady, known speed: what the physical checks start from."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from fdcore.core.checks import Floats, check_positive
from fdcore.core.errors import InputError
from fdcore.machinery.bands import one_channel
from fdcore.machinery.machine import Tachometer
from fdcore.machinery.orders import track_orders
from fdcore.machinery.speed import refine_rpm, shaft_turns

AS_GIVEN, FROM_VIBRATION, FROM_TACHOMETER = "as given", "measured in the vibration", "by tachometer"
FEWEST_TURNS = 8


@dataclass(frozen=True, eq=False)
class Steady:
    signal: Floats
    sample_rate: float
    rpm: float
    rpm_source: str

    @property
    def shaft(self) -> float:
        """The speed in Hz."""
        return self.rpm / 60

    def obstacle(self, least_rate: float) -> str | None:
        """Return why the recording cannot be judged, if it cannot."""
        turns = self.signal.size / self.sample_rate * self.shaft
        if self.signal.min() == self.signal.max():
            return "Cannot tell: the signal is flat. Check the sensor and the channel."
        if turns < FEWEST_TURNS:
            return (
                f"Cannot tell: the recording spans {turns:.1f} shaft turns, and the check needs "
                f"{FEWEST_TURNS}. Record {60 / self.shaft:.1f} s or more for a sensitive one."
            )
        if self.sample_rate < least_rate:
            return (
                f"Cannot tell: at {self.rpm:.0f} rpm the lines need a sample rate of at least "
                f"{least_rate:.0f} Hz, and the recording has {self.sample_rate:.0f} Hz."
            )
        return None


def steady(x: ArrayLike, sample_rate: float, rpm: float, tachometer: Tachometer | None) -> Steady:
    """Even out the speed by the tachometer if there is one, and else refine `rpm` if possible."""
    signal = one_channel(x)
    sample_rate, rpm = check_positive("sample_rate", sample_rate), check_positive("rpm", rpm)
    if tachometer is None:
        refined = refine_rpm(signal, sample_rate=sample_rate, rpm=rpm)
        return Steady(signal, sample_rate, refined or rpm, FROM_VIBRATION if refined else AS_GIVEN)
    turns = shaft_turns(tachometer)
    if turns.size != signal.size:
        raise InputError(
            f"The tachometer has {turns.size} samples and x has {signal.size}. "
            "Give the same stretch of both."
        )
    shaft = float(turns[-1] - turns[0]) / (turns.size - 1) * sample_rate
    if turns[-1] - turns[0] < FEWEST_TURNS or signal.min() == signal.max():
        return Steady(signal, sample_rate, 60 * shaft, FROM_TACHOMETER)
    tracked = track_orders(signal, turns)
    return Steady(tracked.ravel(), tracked.shape[-1] * shaft, 60 * shaft, FROM_TACHOMETER)
