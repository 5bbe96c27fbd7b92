"""What the simulated rigs are made of: a turning shaft, tones, impacts and resonances."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from scipy import fft

from fdcore.core.checks import Floats
from fdcore.machinery.bearings import Bearing
from fdcore.machinery.gears import GearTrain

TURN = 2 * np.pi
DAMPING_RATIO = 0.04


@dataclass(frozen=True, eq=False)
class RigRun:
    """One specimen running at one speed.

    `specimen` draws what is built into the part, the same at every speed. `chance` draws what
    differs from one recording to the next.
    """

    sample_rate: float
    turns: Floats
    """The input shaft's angle at each sample."""
    specimen: np.random.Generator
    chance: np.random.Generator
    pace: Floats | float = 1.0
    """The speed at each sample of a run-up, as a share of the mean."""
    sensor_angle: float = 0.0
    """Where the sensor sits around the shaft, in turns."""

    @property
    def speed(self) -> float:
        """The input shaft's mean speed in Hz."""
        return float(self.turns[-1] - self.turns[0]) * self.sample_rate / (self.turns.size - 1)

    def varied(self, value: float, spread: float) -> float:
        """Return this specimen's value of a quantity that varies by a fraction between parts."""
        return value * self.specimen.uniform(1 - spread, 1 + spread)

    def tones(self, heights: Mapping[float, float], *, lag: Floats | float = 0.0) -> Floats:
        """Sum lines given as {order: height}, with `lag` turns taken off the shaft's angle."""
        total = np.zeros(self.turns.size)
        for order, height in heights.items():
            phase, height = self.specimen.uniform(), self.varied(height, 0.08)
            # The recorder's anti-alias filter, and an unbalance's force.
            passed = order * self.speed * self.pace < 0.45 * self.sample_rate
            size = height * passed * (self.pace**2 if order == 1 else 1)
            total += size * np.cos(TURN * (order * (self.turns - lag - self.sensor_angle) + phase))
        return total

    def events(self, order: float, *, phase: float, slip: float = 0.0) -> Floats:
        """Return the shaft angles of something that happens `order` times a turn.

        Each interval is off by a random fraction `slip`, and the errors add up.
        """
        count = int(1.1 * self.turns[-1] * order) + 2
        return (phase + np.cumsum(1 + slip * self.chance.standard_normal(count)) - 2) / order

    def blows(self, angles: Floats, forces: Floats | float) -> Floats:
        """Return a force that is zero but for one sample at each of the shaft angles."""
        samples = np.searchsorted(self.turns, angles)
        inside = (samples > 0) & (samples < self.turns.size)
        weights = np.broadcast_to(forces, angles.shape)[inside]
        return np.bincount(samples[inside], weights, self.turns.size).astype(np.float64)

    def ring(self, force: Floats, resonances: Mapping[float, float]) -> Floats:
        """Return the response of resonances, given as {Hz: height of the ring after a blow}."""
        slowest_decay = DAMPING_RATIO * TURN * min(resonances)
        seconds = np.arange(int(8 * self.sample_rate / slowest_decay)) / self.sample_rate
        response = np.zeros(seconds.size)
        for frequency, height in resonances.items():
            angle = TURN * self.varied(frequency, 0.015) * seconds
            response += height * np.exp(-DAMPING_RATIO * angle) * np.sin(angle)
        length = fft.next_fast_len(force.size + response.size, real=True)
        return fft.irfft(fft.rfft(force, length) * fft.rfft(response, length), length)[: force.size]

    def hiss(self) -> Floats:
        """Return white Gaussian noise of unit variance."""
        return self.chance.standard_normal(self.turns.size)


@dataclass(frozen=True)
class Rig:
    """A simulated machine: its states, its defaults, and the physics behind its vibration."""

    title: str
    states: tuple[str, ...]
    vibration: Callable[[RigRun, str, float], Floats]
    """Acceleration in m/s² without the background, given the run, the state and its severity."""
    background: Callable[[RigRun], Floats]
    sample_rate: float
    rpm: tuple[float, ...]
    seconds: float
    bearing: Bearing | None = None
    gears: GearTrain | None = None
    has_tachometer: bool = False

    @property
    def all_states(self) -> tuple[str, ...]:
        """With looseness, which any rig can have, but which is recorded only when asked for."""
        return (*self.states, "looseness")

    def motion(self, run: RigRun, state: str, severity: float) -> Floats:
        """Return the `vibration` in any of `all_states`."""
        if state != "looseness":
            return self.vibration(run, state, severity)
        # A loose foot lifts and lands once a turn, and every other landing is the harder.
        size = run.varied(severity, 0.15) * (run.speed / 25) ** 2
        rattle = {order / 2: size * (0.2 if order % 2 else 0.9) for order in range(1, 17)}
        return self.vibration(run, self.states[0], severity) + run.tones(rattle)


def simulate_turns(
    rpm: float, *, sample_rate: float, n_samples: int, chance: np.random.Generator
) -> Floats:
    """Return the angle of a shaft that runs up to 0.3% off its nominal speed and hunts slowly."""
    seconds = np.arange(n_samples) / sample_rate
    speed = rpm / 60 * chance.uniform(0.997, 1.003)
    hunting = 1 + 0.0005 * np.sin(TURN * (chance.uniform(0.3, 0.7) * seconds + chance.uniform()))
    return chance.uniform() + np.cumsum(speed * hunting) / sample_rate
