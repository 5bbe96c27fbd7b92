"""What the four entropies share: one scale, or many by coarse-graining."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from fdcore.core.checks import Floats, as_signal
from fdcore.core.errors import InputError
from fdcore.core.progress import check_cancelled
from fdcore.features.scaling import unit_scaled

Form = Literal["plain", "composite", "refined"]


class EntropyEstimator:
    """An entropy with its settings. It counts something in a series, and can pool the counts."""

    @property
    def min_samples(self) -> int:
        raise NotImplementedError

    def pooled(self, series: Floats, radii: Floats) -> Floats:
        """Turn (rows, pools, series, samples) into the entropy of each pool, (rows, pools)."""
        raise NotImplementedError

    def prepared(self, rows: Floats) -> tuple[Floats, Floats]:
        """Return the rows scaled near 1, and on that scale each one's tolerance, if it has one."""
        return unit_scaled(rows)[0], np.empty(0)

    def of(self, x: ArrayLike) -> Floats:
        signal = as_signal(x, min_samples=self.min_samples)
        rows, radii = self.prepared(signal.reshape(-1, signal.shape[-1]))
        return self.pooled(rows[:, None, None], radii).reshape(signal.shape[:-1])[()]

    def by_scale(self, x: ArrayLike, scales: int, form: Form) -> Floats:
        """Return (..., scales)."""
        signal = as_signal(x, min_samples=2)
        n_samples = signal.shape[-1]
        # One pattern alone has no entropy, and a later start leaves fewer samples.
        needed = (self.min_samples + 1) * scales + (0 if form == "plain" else scales - 1)
        if n_samples < needed:
            raise InputError(
                f"An entropy at {scales} scales needs at least {needed} samples; got {n_samples}. "
                "Lower scales, or use longer windows."
            )
        rows, radii = self.prepared(signal.reshape(-1, n_samples))
        entropies = np.zeros((len(rows), scales))
        sums = np.zeros_like(rows)
        for scale in range(1, scales + 1):
            check_cancelled()
            shifts = 1 if form == "plain" else scale
            length = (n_samples - shifts + 1) // scale
            # Unlike differences of a cumulative sum, these keep a constant exactly constant.
            sums[:, : n_samples - scale + 1] += rows[:, scale - 1 :]
            blocks = sums[:, : length * scale].reshape(len(rows), length, scale)
            series = np.divide(blocks[..., :shifts].swapaxes(1, 2), scale, order="C")
            pools = series[:, :, None] if form == "composite" else series[:, None]
            entropies[:, scale - 1] = self.pooled(pools, radii).sum(axis=1) / pools.shape[1]
        return entropies.reshape(*signal.shape[:-1], scales)
