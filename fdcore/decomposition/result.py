"""The result of splitting signals into modes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fdcore.core.checks import Floats, Ints
from fdcore.core.display import Displayable
from fdcore.core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Decomposition(Displayable):
    """The modes of one signal, or of a batch of signals. `batch[i]` gives one of them.

    Attributes:
        signal: What was decomposed, `(..., samples)`. For MVMD, each channel is a signal.
        modes: `(..., n_modes, samples)`.
        center_frequencies: `(..., n_modes)`, in Hz, or in cycles a sample without a rate.
        converged: `(...)`; false where VMD, SVMD or MVMD stopped at its sweep limit.
        sweeps: `(...)`; how often those methods updated their modes. Zero for the others.
        sample_rate: In Hz, if it was given.
        method: The method's title.
        center_history: `(..., sweeps + 1, n_modes)`, if asked for. In a batch, a signal that
            stopped early repeats its last centres.
    """

    signal: Floats
    modes: Floats
    center_frequencies: Floats
    converged: NDArray[np.bool_]
    sweeps: Ints
    sample_rate: float | None = None
    method: str = "VMD"
    center_history: Floats | None = None

    @property
    def n_modes(self) -> int:
        return int(self.modes.shape[-2])

    @property
    def frequency_unit(self) -> str:
        return "Hz" if self.sample_rate else "cycles/sample"

    @cached_property
    def residual(self) -> Floats:
        """What the modes leave of the signal, `(..., samples)`."""
        return self.signal - self.modes.sum(axis=-2)

    @property
    def duplicates(self) -> NDArray[np.bool_]:
        """Which modes share their centre with another, a sign of too many; `(..., n_modes)`.

        Two centres count as one when they are closer than the width of a pure tone's peak.
        """
        resolution = 2 * (self.sample_rate or 1.0) / self.signal.shape[-1]
        centers = self.center_frequencies
        is_near = np.abs(centers[..., :, None] - centers[..., None, :]) < resolution
        return np.asarray(is_near.sum(axis=-1) > 1)

    def __getitem__(self, index: Any) -> Decomposition:
        rows = np.arange(self.sweeps.size).reshape(self.sweeps.shape)[index]

        def pick(values: NDArray[Any]) -> NDArray[Any]:
            flat = values.reshape(self.sweeps.size, *values.shape[self.sweeps.ndim :])
            return np.asarray(flat[rows])

        return replace(
            self,
            signal=pick(self.signal),
            modes=pick(self.modes),
            center_frequencies=pick(self.center_frequencies),
            converged=pick(self.converged),
            sweeps=pick(self.sweeps),
            center_history=None if self.center_history is None else pick(self.center_history),
        )

    def single(self) -> Decomposition:
        """Return the decomposition of the only signal, and refuse a larger batch."""
        if self.sweeps.size != 1:
            raise InputError(
                f"This decomposition holds {self.sweeps.size} signals. "
                "Pick one, as in decomposition[0]."
            )
        return self[(0,) * self.sweeps.ndim] if self.sweeps.ndim else self

    def summary(self) -> dict[str, str]:
        count = self.sweeps.size
        facts = {"Method": self.method, "Modes": str(self.n_modes)}
        facts["Samples"] = " × ".join(f"{size:,}" for size in self.signal.shape)
        if count == 1:
            centers = ", ".join(f"{center:.4g}" for center in self.center_frequencies.ravel())
            facts["Centres"] = f"{centers} {self.frequency_unit}"
        if count == 1 and self.sweeps.any():
            ending = "converged" if self.converged.all() else "stopped before converging"
            facts["Sweeps"] = f"{self.sweeps.item():,}, {ending}"
        elif self.sweeps.any():
            facts["Converged"] = f"{self.converged.sum():,} of {count:,}"
        if repeated := int(self.duplicates.any(axis=-1).sum()):
            place = f" in {repeated:,} of {count:,} signals" if count > 1 else ""
            facts["Note"] = f"Some modes share a centre{place}; try fewer modes"
        return facts

    def table(self) -> pd.DataFrame:
        """Return a row a mode. Energy is a share of the signal's; Gaussian noise has kurtosis 3."""
        import pandas as pd

        with np.errstate(invalid="ignore", divide="ignore"):
            peak = np.abs(self.signal).max(axis=-1, keepdims=True)
            modes = self.modes / peak[..., None]
            shares = (modes**2).sum(axis=-1) / ((self.signal / peak) ** 2).sum(axis=-1)[..., None]
            squares = (modes - modes.mean(axis=-1, keepdims=True)) ** 2
            kurtosis = (squares**2).mean(axis=-1) / squares.mean(axis=-1) ** 2
        numbers = pd.RangeIndex(1, self.n_modes + 1, name="Mode")
        signals = pd.RangeIndex(self.sweeps.size, name="Signal")
        return pd.DataFrame(
            {
                f"Centre frequency ({self.frequency_unit})": self.center_frequencies.ravel(),
                "Energy share (%)": 100 * shares.ravel(),
                "Kurtosis": kurtosis.ravel(),
                "Duplicate": self.duplicates.ravel(),
            },
            index=pd.MultiIndex.from_product([signals, numbers]) if self.sweeps.ndim else numbers,
        )

    def plot(self) -> Figure:
        from fdcore.plots.decomposition import plot_modes

        return plot_modes(self)
