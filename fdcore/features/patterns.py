"""The entropies that count patterns: orderings of samples, and their dispersion classes."""

import functools
import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from fdcore.core.checks import Floats
from fdcore.core.jit import exact_kernel, kernel
from fdcore.features.entropy_estimator import EntropyEstimator
from fdcore.features.scaling import centred, ratio


@dataclass(frozen=True)
class _Patterns(EntropyEstimator):
    order: int
    delay: int
    normalize: bool = True

    @property
    def min_samples(self) -> int:
        return (self.order - 1) * self.delay + 1

    def pooled(self, series: Floats, radii: Floats) -> Floats:
        n_rows, n_pools, n_series, length = series.shape
        rows = series.reshape(-1, length)
        codes = np.zeros((len(rows), length - self.min_samples + 1), np.int32)
        possible, units_a_bit = self._encode(rows, codes)
        bits = np.empty(n_rows * n_pools)
        _bits(codes.reshape(len(bits), n_series * codes.shape[1]), np.empty(possible), bits)
        entropy = bits / math.log2(possible) if self.normalize else bits * units_a_bit
        return entropy.reshape(n_rows, n_pools)

    def _encode(self, rows: Floats, codes: np.ndarray) -> tuple[int, float]:
        """Number each pattern. Return how many there can be, and a bit in the customary unit."""
        raise NotImplementedError


class Orderings(_Patterns):
    def _encode(self, rows: Floats, codes: np.ndarray) -> tuple[int, float]:
        _ordering_codes(rows, self.order, self.delay, codes)
        return math.factorial(self.order), 1.0


@dataclass(frozen=True)
class Dispersions(_Patterns):
    classes: int = 6
    fixed_classes: bool = False

    def prepared(self, rows: Floats) -> tuple[Floats, Floats]:
        unit, radii = super().prepared(rows)
        if self.fixed_classes:
            unit = centred(unit)
            unit = ratio(unit, unit.std(axis=-1, keepdims=True))
        return unit, radii

    def _encode(self, rows: Floats, codes: np.ndarray) -> tuple[int, float]:
        levels = np.zeros(rows.shape, np.int32)
        _classify(rows, _class_edges(self.classes), self.fixed_classes, levels)
        _digit_codes(levels, self.order, self.delay, self.classes, codes)
        return self.classes**self.order, math.log(2)


@functools.cache
def _class_edges(classes: int) -> Floats:
    return np.array([NormalDist().inv_cdf(edge / classes) for edge in range(1, classes)])


@exact_kernel
def _ordering_codes(rows: Floats, order: int, delay: int, codes: np.ndarray) -> None:
    """Lehmer's code numbers an ordering by how many later samples lie below each sample."""
    for row in range(len(rows)):
        row_codes, weight = codes[row], 1
        for place in range(order - 2, -1, -1):
            earlier = rows[row, place * delay :]
            for other in range(place + 1, order):
                later = rows[row, other * delay :]
                for i in range(len(row_codes)):
                    row_codes[i] += weight if later[i] < earlier[i] else 0
            weight *= order - place


@kernel
def _classify(rows: Floats, edges: Floats, is_standardized: bool, levels: np.ndarray) -> None:
    """Count the edges, in standard deviations from its row's mean, that each sample reaches."""
    for row in range(len(rows)):
        x, level = rows[row], levels[row]
        mean, deviation = 0.0, 1.0
        if not is_standardized:
            total = squares = 0.0
            for i in range(len(x)):
                total += x[i]
            mean = total / len(x)
            for i in range(len(x)):
                squares += (x[i] - mean) * (x[i] - mean)
            deviation = math.sqrt(squares / len(x))
        for edge in edges:
            for i in range(len(x)):
                level[i] += x[i] >= mean + edge * deviation


@kernel
def _digit_codes(levels: np.ndarray, order: int, delay: int, base: int, codes: np.ndarray) -> None:
    """Read each pattern's classes as the digits of a number."""
    for row in range(len(levels)):
        row_codes = codes[row]
        for place in range(order):
            digits = levels[row, place * delay :]
            for i in range(len(row_codes)):
                row_codes[i] = row_codes[i] * base + digits[i]


@exact_kernel
def _bits(codes: np.ndarray, counts: Floats, bits: Floats) -> None:
    """Write the Shannon entropy of each row's codes."""
    n_patterns = codes.shape[1]
    for row in range(len(codes)):
        for code in range(len(counts)):
            counts[code] = 0.0
        for i in range(n_patterns):
            counts[codes[row, i]] += 1.0
        bits[row] = 0.0
        for count in counts:
            if count > 0:
                bits[row] += count / n_patterns * math.log2(n_patterns / count)
