"""Dividing training rows for validation, without separating neighbouring windows at random."""

from collections.abc import Sequence
from numbers import Number

import numpy as np

from fdcore.core.checks import Floats, Ints, check_count
from fdcore.core.errors import InputError

Folds = Sequence[tuple[Ints, Ints]]


def class_positions(codes: Ints) -> Floats:
    """Return how far each row lies through the rows of its class, between 0 and 1."""
    positions = np.empty(len(codes))
    for code, count in enumerate(np.bincount(codes)):
        positions[codes == code] = (np.arange(count) + 0.5) / max(count, 1)
    return positions


def as_folds(cv: int | Folds, codes: Ints) -> Folds:
    """Return (train, test) row indices. A number means contiguous blocks within each class."""
    if isinstance(cv, Number):
        count = check_count("cv", cv, least=2, most=100)
        blocks = (class_positions(codes) * count).astype(int)
        return [(np.flatnonzero(blocks != k), np.flatnonzero(blocks == k)) for k in range(count)]
    rows = np.arange(len(codes))
    try:
        folds = [(rows[train], rows[test]) for train, test in cv]  # type: ignore[union-attr]
    except (TypeError, ValueError, IndexError) as error:
        raise InputError(
            f"cv must be a number of folds, or (train, test) indices into the {len(rows)} rows."
        ) from error
    if any(np.intersect1d(train, test).size for train, test in folds):
        raise InputError("A fold of cv tests on rows that it trains on. Keep the two apart.")
    return folds


def even_sample(codes: Ints, size: int, rng: np.random.Generator) -> Ints:
    """Return up to `size` sorted row indices, as equal among the classes as they allow."""
    shuffled = rng.permutation(len(codes))
    turns = class_positions(codes[shuffled]) * np.bincount(codes)[codes[shuffled]]
    return np.sort(shuffled[turns.argsort(kind="stable")[:size]])
