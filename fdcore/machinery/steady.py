"""A recording at a steady, known speed: what the physical checks start from."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from fdcore.core.checks import Floats
from fdcore.machinery.lines import SEEN, LineSpectra, signal_lines
from fdcore.machinery.machine import FASTEST, SLOWEST, Machine, SpeedRange, Tachometer
from fdcore.machinery.orders import track_orders, turn_lengths
from fdcore.machinery.speed import refine_rpm, shaft_turns, speed_of
from fdcore.machinery.tracking import SpeedTrack, track_speed
from fdcore.signal.framing import LONGEST_WHOLE

FEWEST_TURNS = 8
# How far a given speed is likely to be off, and how far at most.
GIVEN_ERROR, NOMINAL_ERROR = 0.015, 0.03
# A given speed is tested against those up to this factor from it.
WIDE = 1.4
# How closely two measurements of one frequency agree.
AGREEMENT = 0.004
# Order tracking may lengthen a long recording by this factor at most, to bound its memory.
MOST_GROWTH = 1.1


class Speed(NamedTuple):
    """The input shaft's speed, and what it rests on."""

    rpm: float
    source: Literal[
        "given", "shaft line", "harmonics", "mesh lines", "tachometer", "run-up", "doubt"
    ]
    track: SpeedTrack | None = None
    """The speed through time, if it was followed. With "doubt", that is unsure, or contradicts the
    given speed."""

    @property
    def run_up(self) -> SpeedTrack | None:
        return self.track if self.track and self.track.is_run_up else None

    @property
    def hertz(self) -> float:
        return self.rpm / 60

    @property
    def exact(self) -> bool:
        """Whether it is known to a few parts in a thousand."""
        return not self.error

    @property
    def error(self) -> float:
        """The share by which it is likely to be off."""
        errors = {"given": GIVEN_ERROR, "doubt": GIVEN_ERROR, "shaft line": GIVEN_ERROR / 2}
        return errors.get(self.source, 0.0)


@dataclass(frozen=True, eq=False)
class SteadySignal:
    """One channel."""

    signal: Floats
    sample_rate: float
    speed: Speed

    @property
    def turns(self) -> float:
        return self.signal.size / self.sample_rate * self.speed.hertz

    def lines(self, up_to: float) -> LineSpectra:
        """Return the lines of the signal's own spectrum, up to so many Hz."""
        rate, shaft = self.sample_rate, self.speed.hertz
        return signal_lines(self.signal, sample_rate=rate, shaft=shaft, up_to=min(up_to, rate / 2))


def steady(
    signals: Floats, sample_rate: float, rpm: float | SpeedRange, tachometer: Tachometer | None
) -> list[SteadySignal]:
    """Find the speed by the tachometer or else in the vibration, and even it out if it changes.

    The channels of `signals` are on one machine, so they share one speed.
    """
    if tachometer is None:
        speed = _speed_without_tachometer(signals, sample_rate, rpm)
        if speed.track is None or speed.source != "run-up":
            return [SteadySignal(signal, sample_rate, speed) for signal in signals]
        turns = speed.track.turns(signals.shape[-1], sample_rate)
    else:
        turns = shaft_turns(tachometer)
        rpm = 60 * float(turns[-1] - turns[0]) / (turns.size - 1) * sample_rate
        speed = Speed(rpm, "tachometer", speed_of(signals, sample_rate, Machine(), tachometer))
    return [_tracked(signal, sample_rate, turns, speed) for signal in signals]


def _speed_without_tachometer(
    signals: Floats, sample_rate: float, rpm: float | SpeedRange
) -> Speed:
    """Search a range. A given speed that the vibration does not confirm is tested the same way."""
    if isinstance(rpm, SpeedRange):
        track = track_speed(signals, sample_rate=sample_rate, rpm=rpm)
        if track.unsure:
            return Speed(track.mean, "doubt", track)
    else:
        speed = _agreed_speed(signals, sample_rate, rpm)
        if speed.source != "given":
            return speed
        track = track_speed(signals, sample_rate=sample_rate, rpm=(rpm / WIDE, rpm * WIDE))
        if track.unsure:
            return speed
        if track.rpm.max() < SLOWEST * rpm or track.rpm.min() > FASTEST * rpm:
            return Speed(rpm, "doubt", track)
    if not track.is_steady:
        return Speed(track.mean, "run-up", track)
    speed = _agreed_speed(signals, sample_rate, track.mean)
    return Speed(speed.rpm, "harmonics" if speed.exact else "shaft line", track)


def _agreed_speed(signals: Floats, sample_rate: float, rpm: float) -> Speed:
    speeds = sorted(_speed_in_vibration(signal, sample_rate, rpm) for signal in signals)
    measured = [speed for speed in speeds if speed.source != "given"]
    # One channel alone may be misled by a line of its own.
    is_agreed = 2 * len(measured) >= len(speeds)
    return measured[(len(measured) - 1) // 2] if is_agreed else Speed(rpm, "given")


def _tracked(signal: Floats, sample_rate: float, turns: Floats, speed: Speed) -> SteadySignal:
    if turns[-1] - turns[0] < FEWEST_TURNS or signal.min() == signal.max():
        return SteadySignal(signal, sample_rate, speed)
    per_turn = turn_lengths(turns).max()
    if signal.size > LONGEST_WHOLE:
        per_turn = min(per_turn, MOST_GROWTH * sample_rate / speed.hertz)
    tracked = track_orders(signal, turns, samples_per_turn=round(per_turn))
    return SteadySignal(tracked.ravel(), tracked.shape[-1] * speed.hertz, speed)


def _speed_in_vibration(signal: Floats, sample_rate: float, rpm: float) -> Speed:
    """Return the best speed that the signal supports.

    A comb of shaft harmonics can lock on to a fault's lines instead, which would then be ruled
    out as the shaft's. So it needs the given speed, or the shaft's first or second line, to agree.
    """
    refined = refine_rpm(signal, sample_rate=sample_rate, rpm=rpm)
    if refined and abs(refined / rpm - 1) < AGREEMENT:
        return Speed(refined, "harmonics")
    lines = signal_lines(signal, sample_rate=sample_rate, shaft=rpm / 60, up_to=6 * rpm / 60)
    if refined:
        peaks = [(_peak(lines, order * refined / 60) or 0) * 60 / order for order in (1, 2)]
        if any(abs(peak / refined - 1) < AGREEMENT for peak in peaks):
            return Speed(refined, "harmonics")
    first = _peak(lines, rpm / 60)
    return Speed(60 * first, "shaft line") if first else Speed(rpm, "given")


def _peak(lines: LineSpectra, near: float) -> float | None:
    """Return the Hz of the highest line close to `near`, if one stands out."""
    first, last = (round((1 + side * NOMINAL_ERROR) * near / lines.step) for side in (-1, 1))
    if not 0 < first <= last < lines.depth.shape[1] - 1:
        return None
    top = first + int(lines.depth[0, first : last + 1].argmax())
    before, height, after = lines.depth[0, top - 1 : top + 2]
    if lines.significance[0, top] < SEEN or height <= max(before, after):
        return None
    return float(top + (after - before) / (2 * (2 * height - before - after))) * lines.step
