"""The words that pages use for data sets, settings and their values."""

from typing import Any

import numpy as np

from fdcore.data.dataset import Dataset
from fdcore.data.loading import BUILT_IN
from fdcore.data.metadata import COLUMNS
from fdcore.data.spelling import as_text
from fdcore.pipeline.fields import setting_named
from fdcore.pipeline.result import DataInfo

_SYMBOLS = {"n_modes": "K", "alpha": "α", "gamma": "γ"}


def data_title(data: Dataset | DataInfo) -> str:
    """Name a data set, with the settings of a simulated rig."""
    if data.source is None or data.source.location not in BUILT_IN:
        return data.name
    settings = "; ".join(
        f"{name}={','.join(str(as_text(item)) for item in np.atleast_1d(value).tolist())}"
        for name, value in data.source.options.items()
    )
    return BUILT_IN[data.source.location] + (f" ({settings})" if settings else "")


def setting_label(name: str) -> str:
    """Return the label of a dotted setting or a manifest column, or else the name as words."""
    if name in COLUMNS:
        return COLUMNS[name].title
    if name in _SYMBOLS:
        return _SYMBOLS[name]
    # What a search chose goes by the decomposition's bare names.
    setting = setting_named(name) or setting_named(f"decomposition.{name}")
    words = name.replace("_", " ")
    return setting.label if setting else words[:1].upper() + words[1:]


def optimizer_name(method: str) -> str:
    return {"random": "Random", "grid": "Grid"}.get(method, method.upper())


def listed_values(name: str) -> dict[str, str]:
    """Return the title of each value that a setting lists."""
    setting = setting_named(name)
    return setting.choices if setting else {}


def value_text(name: str, value: Any) -> str:
    if value is None:
        return "no noise" if name == "noise.test_snr_db" else "automatic"
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, tuple | list):
        return (", " if name == "features" else " to ").join(value_text(name, v) for v in value)
    if isinstance(value, str):
        return listed_values(name).get(value, value)
    return f"{value:g}" if isinstance(value, float) else str(value)


def changes_text(differences: dict[str, tuple[Any, Any]]) -> list[str]:
    """Word what `Recipe.differences` found."""
    return [
        f"{setting_label(name)}: {value_text(name, old)} → {value_text(name, new)}"
        for name, (old, new) in differences.items()
        if name != "name"
    ]
