"""The decomposition stage: splits windows into modes, and keeps the chosen ones."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self, get_args

import numpy as np

from fdcore.core.checks import Floats, check_choice, check_count
from fdcore.core.errors import InputError
from fdcore.decomposition.result import Decomposition
from fdcore.decomposition.table import DECOMPOSITIONS, decompose
from fdcore.features.family import Need
from fdcore.features.fitness import FITNESS

Keep = Literal["all", "kurtosis", "fitness"]


@dataclass(frozen=True)
class Decomposer:
    """A method with its settings. It keeps all modes, the `n_kept` best, or those at indices.

    Windows are (windows, channels, samples), or any (..., samples) unless the method joins
    channels. `fault_hz` holds each window's fault frequencies, for a fitness that `needs` them.
    """

    method: Any = "none"
    settings: Mapping[str, Any] = field(default_factory=dict)
    keep: Keep | tuple[int, ...] = "all"
    n_kept: int = 4
    fitness: Any = "pe_mi"
    seed: int = 0

    @property
    def is_on(self) -> bool:
        return bool(self.method != "none")

    @property
    def parts(self) -> tuple[Any, ...]:
        """Its stages and their settings, as `cache_key` takes them."""
        stages = DECOMPOSITIONS.part(self.method), FITNESS.part(self.fitness)
        return (*stages, *self.settings.values())

    @property
    def needs(self) -> tuple[Need, ...]:
        return FITNESS.find(self.fitness).needs

    def with_settings(self, **changes: Any) -> Self:
        return replace(self, settings={**self.settings, **changes})

    def decompose(self, windows: Floats, sample_rate: float | None = None) -> Decomposition:
        return decompose(
            windows, self.method, sample_rate=sample_rate, seed=self.seed, **self.settings
        )

    def mode_fitness(
        self, windows: Floats, sample_rate: float | None = None, fault_hz: Floats | None = None
    ) -> Floats:
        """Return the fitness of every mode, (..., modes). Lower is better."""
        modes = self.decompose(windows, sample_rate).modes
        return FITNESS.find(self.fitness).score(modes, windows, sample_rate, fault_hz)

    def modes(
        self, windows: Floats, sample_rate: float | None = None, fault_hz: Floats | None = None
    ) -> Floats:
        """Return the kept modes of (..., samples) as (..., modes, samples)."""
        if not self.is_on:
            return windows[..., None, :]
        decomposition = self.decompose(windows, sample_rate)
        if isinstance(self.keep, tuple):
            return decomposition.modes[..., self.keep, :]
        return (
            decomposition.modes
            if self.keep == "all"
            else self._best(decomposition, sample_rate, fault_hz)
        )

    def part_names(self, channels: list[str], n_modes: int) -> list[str]:
        """Name the modes of each channel in turn, as `modes` gives them."""
        modes = [f"mode {i + 1}" for i in range(n_modes)] if self.is_on else [""]
        return [f"{channel} {mode}".strip() for channel in channels for mode in modes]

    def _best(
        self, decomposition: Decomposition, rate: float | None, fault_hz: Floats | None
    ) -> Floats:
        """Return each window's best modes from low to high. The residual stands in for one."""
        modes = decomposition.modes
        count = kept_count(decomposition.n_modes, self.keep, self.n_kept)
        chosen = np.argsort(decomposition.center_frequencies, axis=-1, kind="stable")
        if count < decomposition.n_modes:
            fitness = FITNESS.find("kurtosis" if self.keep == "kurtosis" else self.fitness)
            scores = fitness.score(modes, decomposition.signal, rate, fault_hz)
            best = np.argsort(np.take_along_axis(scores, chosen, -1), axis=-1, kind="stable")
            chosen = np.take_along_axis(chosen, np.sort(best[..., :count]), -1)
        windows = np.indices(chosen.shape, sparse=True)[:-1]
        kept = modes[(*windows, chosen)]
        if count > decomposition.n_modes:
            return np.concatenate([kept, decomposition.residual[..., None, :]], axis=-2)
        return kept


def kept_count(n_modes: int, keep: object, count: int) -> int:
    """Return how many modes a `Decomposer` keeps, or say why it cannot."""
    check_choice("keep", keep, get_args(Keep))
    n_modes = check_count("n_modes", n_modes)
    count = n_modes if keep == "all" else check_count("count", count)
    if count > n_modes + 1:
        raise InputError(
            f"{count} modes cannot be kept from {n_modes} and the residual. "
            "Keep fewer, or decompose into more."
        )
    return count
