"""The families of features that recipes and pages offer."""

import functools
from collections.abc import Callable

import numpy as np

from fdcore.core.checks import Floats
from fdcore.features.entropy import fuzzy_entropy, permutation_entropy, sample_entropy
from fdcore.features.family import Columns, Context, Family
from fdcore.features.physical import PHYSICAL_FEATURES
from fdcore.features.statistics import frequency_features, log_rms, shape_features, time_features

# The twenty features that the IDBO paper takes from each mode.
IDBO_FAMILIES = (
    "time", "shape", "frequency", "permutation_entropy", "sample_entropy", "fuzzy_entropy",
)  # fmt: skip
# The families that give the same numbers at any sample rate.
RATE_FREE_FAMILIES = frozenset({*IDBO_FAMILIES, "level", "samples"} - {"frequency"})


def _columns(features: dict[str, Floats]) -> Columns:
    return Columns(tuple(features), np.column_stack(list(features.values())))


def _single(title: str, name: str, feature: Callable[[Floats], Floats]) -> Family:
    return Family(title, lambda windows, _: _columns({name: feature(windows)}))


def _frequency(windows: Floats, context: Context) -> Columns:
    return _columns(frequency_features(windows, sample_rate=context.sample_rate))


@functools.lru_cache(maxsize=2)
def _sample_names(count: int) -> tuple[str, ...]:
    return tuple(f"sample {i}" for i in range(count))


def _samples(windows: Floats, _: Context) -> Columns:
    return Columns(_sample_names(windows.shape[-1]), windows)


FEATURES: dict[str, Family] = {
    "time": Family("Nine time statistics", lambda windows, _: _columns(time_features(windows))),
    "shape": Family(
        "Skewness and amplitudes", lambda windows, _: _columns(shape_features(windows))
    ),
    "frequency": Family("Five spectrum statistics", _frequency),
    "permutation_entropy": _single(
        "Permutation entropy", "permutation entropy", permutation_entropy
    ),
    "sample_entropy": _single("Sample entropy", "sample entropy", sample_entropy),
    "fuzzy_entropy": _single("Fuzzy entropy", "fuzzy entropy", fuzzy_entropy),
    "level": _single("Signal level", "log RMS", log_rms),
    "samples": Family("The samples themselves", _samples),
    **PHYSICAL_FEATURES,
}
