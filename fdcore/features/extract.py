"""From windows, or their modes, to a table of features."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fdcore.core.checks import Floats, as_signal, check_count
from fdcore.core.errors import InputError
from fdcore.core.progress import collect
from fdcore.core.stages import is_own
from fdcore.core.workers import thread_count, thread_map, threads
from fdcore.features.custom import FeatureFunction
from fdcore.features.family import Columns, Context
from fdcore.features.table import FEATURES

# Blocks of about this many samples stay in the processor's cache.
BLOCK_SAMPLES = 1 << 16


class FeatureTable(NamedTuple):
    """`values` is (windows, len(names)); `families` names the family of each column."""

    names: tuple[str, ...]
    values: Floats
    families: tuple[str, ...]


def extract(
    parts: ArrayLike,
    families: Sequence[Any],
    context: Context,
    *,
    part_names: Sequence[str],
    settings: Mapping[str, Mapping[str, Any]] | None = None,
    n_modes: int | None = None,
) -> FeatureTable:
    """Describe each part (a channel or a mode) of each window.

    `parts` is (windows, parts, samples). A family is a name in `FEATURES`, or a function from
    one 1-D window to a number, a sequence or a dict. Columns run part by part and are named
    "<part>: <feature>", or "<feature>" for a part named "". A name that recurs is numbered.
    `settings` holds those of any family, under its name. Each channel has `n_modes` parts in a
    row; by default all parts are modes of one channel.

    >>> extract(np.ones((5, 1, 64)), ["level"], Context(1000), part_names=["x"]).names
    ('x: log RMS',)
    """
    parts = as_signal(parts, name="parts")
    check_families(families)
    n_windows, n_parts, n_samples = parts.shape
    n_modes = n_parts if n_modes is None else check_count("n_modes", n_modes)
    if n_parts % n_modes:
        raise InputError(f"{n_parts} parts cannot be channels of {n_modes} modes each.")
    context = replace(context, n_modes=n_modes)
    if context.shaft_hz is not None:
        context = replace(context, shaft_hz=np.repeat(context.shaft_hz, n_parts))

    rows = parts.reshape(-1, n_samples)
    runs = [
        partial(FEATURES.find(family).run, **(settings or {}).get(family, {}))
        for family in families
    ]
    # A user's function need not be thread-safe.
    has_own = any(is_own(FEATURES.part(family)) for family in families)
    with threads(1 if has_own else thread_count()):
        by_family = _in_blocks(runs, rows, context)
    keys = [
        family if isinstance(family, str) else FEATURES.find(family).title for family in families
    ]
    owners = tuple(key for key, columns in zip(keys, by_family, strict=True) for _ in columns.names)
    names = column_names(part_names, [name for columns in by_family for name in columns.names])
    values = np.hstack([columns.values for columns in by_family]).reshape(n_windows, len(names))
    return FeatureTable(names, values, owners * n_parts)


def check_families(families: Sequence[str | FeatureFunction]) -> None:
    if isinstance(families, str) or callable(families) or len(families) == 0:
        raise InputError(f'families must be a list such as ["time"]; got {families!r}.')
    for family in families:
        FEATURES.find(family)


def column_names(part_names: Sequence[str], feature_names: Sequence[str]) -> tuple[str, ...]:
    return tuple(
        f"{part}: {name}" if part else name
        for part in _distinct(part_names)
        for name in _distinct(feature_names)
    )


def _distinct(names: Sequence[str]) -> Iterator[str]:
    seen: Counter[str] = Counter()
    for name in names:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name} ({seen[name]})"


def _in_blocks(
    runs: Sequence[Callable[[Floats, Context], Columns]], rows: Floats, context: Context
) -> list[Columns]:
    size = max(1, BLOCK_SAMPLES // (rows.shape[1] * context.n_modes)) * context.n_modes

    def compute(start: int) -> list[Columns]:
        block = slice(start, start + size)
        speeds = None if context.shaft_hz is None else context.shaft_hz[block]
        block_context = replace(context, shaft_hz=speeds, shared={})
        return [run(rows[block], block_context) for run in runs]

    if len(rows) <= size:
        return compute(0)
    starts = range(0, len(rows), size)
    blocks = collect("Extracting features", thread_map(compute, starts), len(starts))
    if len({tuple(columns.names for columns in block) for block in blocks}) > 1:
        raise InputError("A family must return the same features for every window.")
    return [
        Columns(family[0].names, np.vstack([block.values for block in family]))
        for family in zip(*blocks, strict=True)
    ]
