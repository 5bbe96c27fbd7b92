"""Short made-up signals whose parts are known, for seeing what a decomposition can separate.

>>> list(TEACHING_SIGNALS["close_tones"].run(gap=10).parts)
['200 Hz tone', '210 Hz tone']
"""

from dataclasses import dataclass, field
from typing import Annotated

import numpy as np

from fdcore.core.checks import Floats
from fdcore.core.settings import setting
from fdcore.core.stages import Stage

SAMPLE_RATE = 4000.0
TIMES = np.arange(2000) / SAMPLE_RATE
SHAFT_HZ = 25.0
BURST_PERIOD = 0.125
RING_SECONDS = 0.003

Noise = Annotated[float, setting("Noise", "The RMS of white noise.", ge=0, le=2)]


@dataclass(frozen=True, eq=False)
class TeachingSignal:
    """Its `signal` is the sum of the named `parts` and seeded noise. `marks` names rates in Hz."""

    parts: dict[str, Floats]
    noise: float
    marks: dict[str, float] = field(default_factory=dict)
    sample_rate: float = SAMPLE_RATE

    @property
    def signal(self) -> Floats:
        noise = self.noise * np.random.default_rng(0).normal(size=TIMES.size)
        return np.sum([*self.parts.values(), noise], axis=0)


def three_tones(
    low: Annotated[int, setting("Low tone (Hz)", "Of amplitude 1.", ge=10, le=140)] = 40,
    middle: Annotated[int, setting("Middle tone (Hz)", "Of amplitude ½.", ge=150, le=690)] = 300,
    high: Annotated[int, setting("High tone (Hz)", "Of amplitude ¼.", ge=700, le=1900)] = 1200,
    noise: Noise = 0.0,
) -> TeachingSignal:
    """Three modes should give a tone each. Try two or four, and then add noise."""
    return TeachingSignal(_tone(low) | _tone(middle, 0.5) | _tone(high, 0.25), noise)


def close_tones(
    gap: Annotated[int, setting("Gap (Hz)", "Between the tones.", ge=2, le=400)] = 40,
    level: Annotated[float, setting("Upper tone", "Its amplitude.", ge=0.1, le=2)] = 1.0,
    noise: Noise = 0.0,
) -> TeachingSignal:
    """Close tones beat. EMD takes them for one mode, and VMD parts them if α is large enough."""
    return TeachingSignal(_tone(200) | _tone(200 + gap, level), noise)


def chirp(
    start: Annotated[int, setting("From (Hz)", "The first frequency.", ge=10, le=1900)] = 200,
    end: Annotated[int, setting("To (Hz)", "The last frequency.", ge=10, le=1900)] = 900,
    noise: Noise = 0.0,
) -> TeachingSignal:
    """A gliding tone has no one centre. EMD follows it, and VMD cuts it into bands."""
    turns = start * TIMES + (end - start) * TIMES**2 * SAMPLE_RATE / (2 * TIMES.size)
    return TeachingSignal({"chirp": np.sin(2 * np.pi * turns)}, noise)


def bursts(
    pitch: Annotated[int, setting("Burst (Hz)", "Its frequency.", ge=100, le=1900)] = 600,
    share: Annotated[float, setting("Time on", "The bursts' share of it.", ge=0.1, le=1)] = 0.3,
    level: Annotated[float, setting("Burst level", "Its amplitude.", ge=0.1, le=2)] = 0.3,
    noise: Noise = 0.0,
) -> TeachingSignal:
    """Between bursts, EMD's fastest mode takes up the slow tone. EEMD was made to cure that."""
    place = np.clip((TIMES % BURST_PERIOD / BURST_PERIOD - 0.5) / share, -0.5, 0.5)
    burst = level * np.cos(np.pi * place) ** 2 * np.sin(2 * np.pi * pitch * TIMES)
    return TeachingSignal(_tone(40) | {"bursts": burst}, noise, {"bursts": 1 / BURST_PERIOD})


def impacts(
    rate: Annotated[int, setting("Impacts a second", "A fault's rate.", ge=10, le=150)] = 36,
    resonance: Annotated[int, setting("Resonance (Hz)", "What rings.", ge=400, le=1800)] = 1200,
    noise: Noise = 0.3,
) -> TeachingSignal:
    """A damaged bearing rings like this. Find the mode whose envelope has the impacts' rate."""
    since = TIMES % (1 / rate)
    ringing = 2 * np.exp(-since / RING_SECONDS) * np.sin(2 * np.pi * resonance * since)
    marks = {"impacts": float(rate), "shaft": SHAFT_HZ}
    return TeachingSignal(_tone(SHAFT_HZ) | {"impacts": ringing}, noise, marks)


def _tone(hertz: float, amplitude: float = 1.0) -> dict[str, Floats]:
    return {f"{hertz:g} Hz tone": amplitude * np.cos(2 * np.pi * hertz * TIMES)}


TEACHING_SIGNALS = {
    "three_tones": Stage("Three tones", three_tones),
    "close_tones": Stage("Two close tones", close_tones),
    "chirp": Stage("A chirp", chirp),
    "bursts": Stage("An intermittent burst", bursts),
    "impacts": Stage("Impacts in noise", impacts),
}
