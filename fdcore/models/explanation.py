"""Which frequency bands a model's answer rests on, found by removing each in turn."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import scipy

from fdcore.core.checks import Floats
from fdcore.core.display import Displayable
from fdcore.core.progress import collect
from fdcore.core.workers import thread_map
from fdcore.data.recording import Recording
from fdcore.pipeline.windows import WindowPlan
from fdcore.signal.resampling import BAND_LIMIT

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

N_BANDS = 20
# The stretch that is explained has so many windows, or else lasts so long.
MOST_WINDOWS, LEAST_SECONDS = 8, 1.0
# An edge may move by this share of a band, to where the spectrum is lowest.
EDGE_PLAY = 0.35
# A hum gets a band of its own, since a model is lost without the shaft's line next to it.
MAINS_EDGES = (46, 55, 64)
# A part of the spectrum counts as empty below this share of the loud parts' power.
EMPTY_BELOW = 1e-3
# Below this fall of the probability, no band is said to matter.
LEAST_IMPORTANCE = 0.02


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Displayable):
    """`importance` is by how much the `probability` of `label` falls without each band.

    `edges` bound the bands, in Hz, and `recording` is the stretch that was examined.
    """

    recording: Recording
    label: str
    probability: float
    edges: Floats
    importance: Floats

    def summary(self) -> dict[str, str]:
        top = self.importance.argmax()
        band = f"{self.edges[top]:,.0f} to {self.edges[top + 1]:,.0f} Hz"
        without = self.probability - self.importance[top]
        rests_on = f"{band}, without which the probability is {without:.0%}"
        return {
            "Recording": self.recording.name,
            "Most votes": f"{self.label}, with a probability of {self.probability:.0%}",
            "Rests on": rests_on if self.importance[top] >= LEAST_IMPORTANCE else "no single band",
        }

    def table(self) -> pd.DataFrame:
        """Return a row a band, from low to high. A negative importance speaks against the label."""
        import pandas as pd

        bands = {"low Hz": self.edges[:-1], "high Hz": self.edges[1:]}
        return pd.DataFrame(bands | {"importance": self.importance})

    def plot(self) -> Figure:
        """Draw the bands' importance behind the spectrum, with the machine's fault lines."""
        from fdcore.plots.diagnoses import plot_explanation

        return plot_explanation(self)


def clearest_stretch(recording: Recording, plan: WindowPlan, probabilities: Floats) -> Recording:
    """Cut out the run of windows that is surest of a class, given each window's probability."""
    assert recording.sample_rate is not None
    wanted = max(MOST_WINDOWS, round(LEAST_SECONDS * plan.sample_rate / plan.hop))
    if len(probabilities) <= wanted:
        return recording
    first = np.convolve(probabilities, np.ones(wanted), "valid").argmax()
    ends = np.array([first * plan.hop, (first + wanted - 1) * plan.hop + plan.length + 1])
    return recording.cut(*np.ceil(ends * recording.sample_rate / plan.sample_rate).astype(int))


def explain(
    recording: Recording,
    plan: WindowPlan,
    label: str,
    probability_of: Callable[[Floats], float],
    n_bands: int,
) -> Explanation:
    """Put white noise, as strong as the spectrum's median, in place of each band in turn.

    Silence would be unlike anything that the model has seen, and so would upset it in any band.
    Noise also fills a band that is empty, and so exposes a model that relies on that.

    Args:
        recording: What is explained.
        plan: The model's working rate and windows.
        label: The class whose probability is followed.
        probability_of: Gives that probability for signals as `plan` prepares them.
        n_bands: How many bands besides those of the mains. Their widths grow evenly from 0 Hz up.
    """
    signals = plan.prepare(recording)
    n_samples = signals.shape[-1]
    spectra = scipy.fft.rfft(signals)
    power = np.abs(spectra[:, : round(BAND_LIMIT * n_samples)]) ** 2
    levels = np.array([[_usual_power(channel)] for channel in power])
    white = scipy.fft.rfft(np.random.default_rng(0).normal(size=signals.shape), norm="ortho")
    noise = white * np.sqrt(levels)
    edges = _edges(
        (power / np.where(levels > 0, levels, np.inf)).sum(axis=0),
        n_bands,
        plan.sample_rate / n_samples,
    )

    def without(band: tuple[int, int]) -> float:
        changed = spectra.copy()
        changed[:, slice(*band)] = noise[:, slice(*band)]
        return probability_of(scipy.fft.irfft(changed, n_samples))

    whole = probability_of(signals)
    left = collect("Removing each band", thread_map(without, pairwise(edges)), len(edges) - 1)
    hertz = edges * plan.sample_rate / n_samples
    return Explanation(recording, label, whole, hertz, whole - np.array(left))


def _usual_power(power: Floats) -> float:
    """Return the spectrum's median level, outside any part that a filter has emptied."""
    # The power of noise has an exponential distribution, whose median is ln 2 of its mean.
    levels = np.array([np.median(part) for part in np.array_split(power, 20)]) / np.log(2)
    return float(np.median(levels[levels >= EMPTY_BELOW * np.quantile(levels, 0.9)]))


def _edges(power: Floats, n_bands: int, step_hz: float) -> Floats:
    """Return the bins where bands meet. They lie in valleys, so that no peak is cut in two."""
    from scipy.ndimage import uniform_filter1d

    edges = [0]
    for number in range(1, n_bands):
        places = number + np.array([-EDGE_PLAY, EDGE_PLAY])
        low, high = np.round(len(power) * (places / n_bands) ** 2).astype(int)
        width = 1 + high - low
        smooth = uniform_filter1d(uniform_filter1d(power, width), width)
        edges.append(low + smooth[low : high + 1].argmin())
    mains = np.round(np.array(MAINS_EDGES) / step_hz).astype(int)
    others = [edge for edge in edges if not mains[0] < edge < mains[-1]]
    return np.unique(np.minimum([*others, *mains, len(power)], len(power)))
