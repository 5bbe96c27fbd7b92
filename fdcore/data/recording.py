"""A recording of vibration, with what is known about it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from fdcore.core.checks import Floats, as_signal
from fdcore.core.display import Displayable, listed, rate_text
from fdcore.core.errors import InputError
from fdcore.data.channels import ChannelChoice, pick_channels
from fdcore.data.metadata import BY_CHANNEL, HasMetadata, Metadata
from fdcore.machinery.machine import Tachometer
from fdcore.machinery.speed import speed_of
from fdcore.machinery.tracking import SpeedTrack

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Recording(HasMetadata, Displayable):
    """The samples of one or more channels, and what is known about them.

    Args:
        signals: An array of shape (channels, samples).
        channel_names: A name for each channel, unless `metadata` has them.
        sample_rate: In Hz, unless `metadata` has it.
        name: What messages and tables call the recording.
        metadata: Its other facts, such as the speed and the unit.
        tachometer: The shaft's pulses, sample for sample.
    """

    signals: Floats
    name: str
    metadata: Metadata
    tachometer: Tachometer | None

    def __init__(
        self,
        signals: ArrayLike,
        channel_names: Sequence[str] | None = None,
        sample_rate: float | None = None,
        name: str = "",
        metadata: Metadata | None = None,
        tachometer: Tachometer | None = None,
    ) -> None:
        signals = np.atleast_2d(as_signal(signals, name=name or "signals"))
        names = None if channel_names is None else tuple(map(str, channel_names))
        short = Metadata.of("file", channel=names, sample_rate=sample_rate)
        metadata = replace(metadata, **short.facts).overlaid(short) if metadata else short
        if signals.ndim != 2 or len(signals) != len(metadata.channel or ()) or not len(signals):
            raise InputError(
                "signals must have the shape (channels, samples), with a name for each channel; "
                f"got the shape {signals.shape} and {len(metadata.channel or ())} names."
            )
        for fact in BY_CHANNEL:
            if len(getattr(metadata, fact) or ()) not in (0, 1, len(signals)):
                raise InputError(
                    f"Give one {fact}, or one for each of the {len(signals)} channels."
                )
        if tachometer is not None and np.shape(tachometer.signal) != signals.shape[1:]:
            raise InputError("The tachometer must have as many samples as the signals.")
        vars(self).update(signals=signals, name=name, metadata=metadata, tachometer=tachometer)

    @property
    def sample_rate(self) -> float | None:
        """In Hz, or None where nobody has stated it."""
        return self.metadata.sample_rate

    @property
    def n_samples(self) -> int:
        return self.signals.shape[-1]

    @cached_property
    def speed(self) -> SpeedTrack | None:
        """By the tachometer, or tracked within a range of `rpm`, or refined from a nominal one."""
        if self.sample_rate is None:
            return None
        return speed_of(self.signals, self.sample_rate, self.machine, self.tachometer)

    def select(self, channel: ChannelChoice) -> Recording:
        """Keep a `channel` by name or index from 0, or several in a list or joined by "|"."""
        picked = pick_channels(self.channel_names, channel)
        if picked == list(range(len(self.signals))):
            return self
        metadata = replace(
            self.metadata,
            channel=tuple(self.channel_names[index] for index in picked),
            unit=self.metadata.unit and tuple(self.units[index] for index in picked),
            direction=self.metadata.direction and tuple(self.directions[i] for i in picked),
        )
        return replace(self, signals=self.signals[picked], metadata=metadata)

    def cut(self, start: int, stop: int) -> Recording:
        """Keep the samples from `start` up to `stop`, of the tachometer too."""
        pulses = self.tachometer
        pulses = pulses and replace(pulses, signal=pulses.signal[start:stop])
        return replace(self, signals=self.signals[:, start:stop], tachometer=pulses)

    def described(self, given: Metadata) -> Recording:
        """Lay the `given` facts over its own. A `channel` among them chooses channels."""
        kept = self.select(given.channel)
        merged = replace(kept.metadata.overlaid(given), channel=kept.channel_names)
        return replace(kept, metadata=merged)

    def summary(self) -> dict[str, str]:
        facts = {
            "Name": self.name,
            "Channels": listed(self.channel_names),
            "Unit": self.metadata.text("unit"),
            "Samples": f"{self.n_samples:,}",
            "Sample rate": rate_text(self.sample_rate),
            "Duration": f"{self.n_samples / self.sample_rate:.4g} s" if self.sample_rate else "",
            "Speed": self.metadata.describe("rpm") if self.metadata.rpm else "",
        }
        return {name: fact for name, fact in facts.items() if fact}

    def table(self) -> pd.DataFrame:
        import pandas as pd

        levels = {
            "mean": self.signals.mean(axis=1),
            "standard deviation": self.signals.std(axis=1),
            "minimum": self.signals.min(axis=1),
            "maximum": self.signals.max(axis=1),
        }
        return pd.DataFrame(levels, index=pd.Index(self.channel_names, name="channel"))

    def plot(self) -> Figure:
        from fdcore.plots.signals import plot_waveform

        return plot_waveform(self)


def as_channels(array: ArrayLike, name: str) -> Floats:
    """Return a user's (samples,) or (channels, samples) as (channels, samples)."""
    signals = np.atleast_2d(as_signal(array, name=name))
    if len(signals) > signals.shape[-1]:
        raise InputError(f"{name} has the shape {signals.shape}. Put time on the last axis.")
    return signals
