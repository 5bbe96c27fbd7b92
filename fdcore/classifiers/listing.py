"""A row of the tables of classifiers and reducers."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Listing:
    """A scikit-learn estimator class, with the name that pages show for it."""

    title: str
    estimator: type[Any]
