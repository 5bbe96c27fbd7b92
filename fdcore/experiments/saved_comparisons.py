"""Comparisons kept by name, outside the cache."""

from dataclasses import dataclass
from datetime import datetime

from fdcore.core.formats import Format
from fdcore.experiments.comparison import Comparison
from fdcore.experiments.store import Store


@dataclass(frozen=True)
class SavedComparison:
    id: str
    name: str
    saved: datetime
    comparison: Comparison


COMPARISONS = Store(SavedComparison, Format("comparison"))


def save_comparison(comparison: Comparison, name: str = "") -> SavedComparison:
    """Keep a comparison where the app's Compare page and `load_comparison` find it.

    Args:
        comparison: What `compare` returned.
        name: By default, the names of the first two methods and the data.
    """
    usual = f"{' against '.join(list(comparison.methods)[:2])} on {comparison.data.name}"
    return COMPARISONS.save(comparison, name or usual)


def load_comparison(comparison_id: str) -> SavedComparison:
    """Open a saved comparison.

    Args:
        comparison_id: The `id` of one that `save_comparison` or `list_comparisons` returned.
    """
    return COMPARISONS.load(comparison_id)


def list_comparisons() -> list[SavedComparison]:
    """Return the comparisons that open, newest first."""
    return COMPARISONS.load_all()
