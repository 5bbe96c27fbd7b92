"""Every family of features by name. One that is listed here is offered by recipes and pages."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from fdcore.core.checks import Floats
from fdcore.core.stages import Table
from fdcore.features import multiscale
from fdcore.features.bands import band_kurtosis, mesh_levels, order_levels, spectral_shape
from fdcore.features.custom import custom_family
from fdcore.features.entropy import (
    dispersion_entropy,
    fuzzy_entropy,
    permutation_entropy,
    sample_entropy,
)
from fdcore.features.family import Columns, Context, Family
from fdcore.features.modulation import bearing_lines, envelope_levels
from fdcore.features.noise_floor import floor_and_harmonics
from fdcore.features.statistics import (
    energy_shares,
    frequency_features,
    log_rms,
    peak_factors,
    shape_features,
    time_features,
)
from fdcore.features.strongest_line import STRONGEST_LINE, strongest_line

ENTROPY_SOURCES = {
    "permutation": "Bandt and Pompe, 2002",
    "sample": "Richman and Moorman, 2000",
    "fuzzy": "Chen et al., 2007",
    "dispersion": "Rostaghi and Azami, 2016",
}


def _columns(features: dict[str, Floats]) -> Columns:
    return Columns(tuple(features), np.column_stack(list(features.values())))


def _of_samples(
    title: str, function: Callable[..., Any], column: str = "", citation: str = ""
) -> Family:
    """List a function of the samples alone, which gives named columns or one `column`."""

    @functools.wraps(function)  # The family takes the function's settings.
    def run(windows: Floats, _: Context, **settings: Any) -> Columns:
        values = function(windows, **settings)
        return _columns({column: values} if column else values)

    return Family(title, run, citation=citation)


def _of_scales(entropy: str, function: Callable[..., Floats]) -> Family:
    """List a multiscale entropy, which gives a column for each scale."""

    @functools.wraps(function)
    def run(windows: Floats, _: Context, **settings: Any) -> Columns:
        values = function(windows, **settings)
        name = f"{multiscale.FORMS[settings.get('form', 'plain')].lower()} {entropy} entropy"
        return Columns(tuple(f"{name} at scale {i + 1}" for i in range(values.shape[1])), values)

    citation = functools.partial(multiscale.citation, ENTROPY_SOURCES[entropy])
    return Family(f"Multiscale {entropy} entropy", run, citation=citation)


def _of_entropy(entropy: str, function: Callable[..., Floats]) -> Family:
    column = f"{entropy} entropy"
    return _of_samples(column.capitalize(), function, column, ENTROPY_SOURCES[entropy])


def _energy_share(rows: Floats, context: Context) -> Columns:
    shares = energy_shares(rows.reshape(-1, context.n_modes, rows.shape[-1]))
    return Columns(("energy share",), shares.reshape(-1, 1))


def _frequency(windows: Floats, context: Context) -> Columns:
    return _columns(frequency_features(windows, sample_rate=context.sample_rate))


@functools.lru_cache(maxsize=2)
def _sample_names(count: int) -> tuple[str, ...]:
    return tuple(f"sample {i}" for i in range(count))


def _samples(windows: Floats, _: Context) -> Columns:
    return Columns(_sample_names(windows.shape[-1]), windows)


FEATURES = Table(
    "features",
    {
        "time": _of_samples("Nine time statistics", time_features),
        "shape": _of_samples("Skewness and amplitudes", shape_features),
        "peak_factors": _of_samples("Peak and textbook crest factors", peak_factors),
        "frequency": Family("Five spectrum statistics", _frequency, ("rate",)),
        "permutation_entropy": _of_entropy("permutation", permutation_entropy),
        "sample_entropy": _of_entropy("sample", sample_entropy),
        "fuzzy_entropy": _of_entropy("fuzzy", fuzzy_entropy),
        "dispersion_entropy": _of_entropy("dispersion", dispersion_entropy),
        "multiscale_permutation_entropy": _of_scales(
            "permutation", multiscale.multiscale_permutation_entropy
        ),
        "multiscale_sample_entropy": _of_scales("sample", multiscale.multiscale_sample_entropy),
        "multiscale_fuzzy_entropy": _of_scales("fuzzy", multiscale.multiscale_fuzzy_entropy),
        "multiscale_dispersion_entropy": _of_scales(
            "dispersion", multiscale.multiscale_dispersion_entropy
        ),
        "energy_share": Family("Energy shares of the modes", _energy_share),
        "level": _of_samples("Signal level", log_rms, "log RMS"),
        "samples": Family("The samples themselves", _samples),
        "spectral_shape": Family("Spectral shape", spectral_shape, ("rate",)),
        "noise_floor": Family(
            "Noise floor and shaft harmonics", floor_and_harmonics, ("rate", "speed")
        ),
        "order_spectrum": Family("Order spectrum", order_levels, ("rate", "speed")),
        "envelope_spectrum": Family("Envelope spectrum", envelope_levels, ("rate",), ("speed",)),
        "bearing_lines": Family("Bearing fault lines", bearing_lines, ("rate", "speed", "bearing")),
        STRONGEST_LINE: Family(
            "Strongest bearing line", strongest_line, ("rate", "speed", "bearing")
        ),
        "gear_mesh": Family("Gear mesh and sidebands", mesh_levels, ("rate", "speed", "teeth")),
        "band_kurtosis": Family("Band kurtosis", band_kurtosis, ("rate",)),
    },
    wrap=custom_family,
)
