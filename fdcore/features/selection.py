"""Choosing which modes of a decomposition to describe."""

from typing import Literal, get_args

import numpy as np

from fdcore.core.checks import Floats, check_choice, check_count
from fdcore.core.errors import InputError
from fdcore.decomposition.result import Decomposition
from fdcore.features.fitness import mode_fitness
from fdcore.features.statistics import kurtosis

Keep = Literal["all", "kurtosis", "fitness"]


def select_modes(
    decomposition: Decomposition, *, keep: Keep, count: int | None = None, fitness: str = "pe_mi"
) -> Floats:
    """Return each window's `count` modes of highest kurtosis or lowest fitness, or all of them.

    The result is (..., count, samples), from low to high frequency. If one mode is lacking,
    the residual takes its place, last. `keep="all"` ignores `count`.
    """
    modes = decomposition.modes
    n_modes = modes.shape[-2]
    count = kept_count(n_modes, keep=keep, count=count)
    chosen = np.argsort(decomposition.center_frequencies, axis=-1, kind="stable")
    if count < n_modes:
        if keep == "kurtosis":
            scores = -kurtosis(modes)
        else:
            scores = mode_fitness(fitness, modes, decomposition.signal)
        best = np.argsort(np.take_along_axis(scores, chosen, -1), axis=-1, kind="stable")
        chosen = np.take_along_axis(chosen, np.sort(best[..., :count]), -1)
    windows = np.indices(chosen.shape, sparse=True)[:-1]
    kept = modes[(*windows, chosen)]
    if count > n_modes:
        return np.concatenate([kept, decomposition.residual[..., None, :]], axis=-2)
    return kept


def kept_count(n_modes: int, *, keep: Keep, count: int | None) -> int:
    """Return how many modes `select_modes` gives, or say why it cannot."""
    check_choice("keep", keep, get_args(Keep))
    n_modes = check_count("n_modes", n_modes)
    count = n_modes if keep == "all" else check_count("count", count)
    if count > n_modes + 1:
        raise InputError(
            f"{count} modes cannot be kept from {n_modes} and the residual. "
            "Keep fewer, or decompose into more."
        )
    return count
