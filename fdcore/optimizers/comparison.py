"""Comparing optimizers over repeated seeds."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from fdcore.core.checks import Floats, Ints, check_count
from fdcore.core.errors import InputError
from fdcore.core.progress import track
from fdcore.core.workers import worker_map
from fdcore.optimizers.cec import CecProblem
from fdcore.optimizers.functions import Problem
from fdcore.optimizers.objective import Objective
from fdcore.optimizers.race import Race
from fdcore.optimizers.search import minimize
from fdcore.optimizers.table import OPTIMIZERS, Optimizer, OptimizerLike

Variant = tuple[OptimizerLike, Mapping[str, Any]]
Methods = Sequence[OptimizerLike] | Mapping[str, OptimizerLike | Variant]
AnyMethod = TypeVar("AnyMethod", bound=OptimizerLike)

DEFAULT_METHODS = ("gto", "olgto", "dbo", "idbo", "random")
CURVE_POINTS = 200


def compare_optimizers(
    f: Objective,
    bounds: ArrayLike,
    *,
    methods: Methods = DEFAULT_METHODS,
    trials: int = 10,
    seed: int = 0,
    max_evaluations: int | None = None,
    name: str = "Comparing optimizers",
    **settings: Any,
) -> Race:
    """Race several optimizers on one function, over the same seeds.

    On a test function, whose minimum is known, results within 1e-8 of it tie.

    Args:
        f: The function to minimise, as `minimize` takes it.
        bounds: A (low, high) pair for each variable.
        methods: Names or your own functions. It may also map labels to those, or to
            (method, options) as `ablations` does.
        trials: How often each method runs, at least twice.
        seed: The trials' seeds are derived from it.
        max_evaluations: Gives all methods this many evaluations, in place of equal iterations.
        name: What the progress bar says.
        **settings: For `minimize`: `population`, `iterations`, `integer`, `log`, `log_step`,
            `vectorized` and `parallel`.

    >>> compare_optimizers(lambda x: x @ x, [(-1, 2)] * 5, methods=["gwo", "random"]).leader
    'gwo'
    """
    variants = _variants(methods)
    sequence = np.random.SeedSequence(check_count("seed", seed, least=0))
    seeds = sequence.generate_state(check_count("trials", trials, least=2, most=10_000)).tolist()
    runs = [(variant, trial_seed) for variant in variants.values() for trial_seed in seeds]
    run = functools.partial(_run, f, bounds, settings | {"max_evaluations": max_evaluations})
    finished, lowest = [], np.inf
    with track(name, len(runs)) as task:
        for history, spent in worker_map(run, runs):
            finished.append((history, spent))
            lowest = min(lowest, history[-1])
            task.advance(value=lowest)

    if max_evaluations is None:
        steps = np.arange(max(len(history) for history, _ in finished))
        # A method that stops early keeps its last value.
        curves = [history.take(steps, mode="clip") for history, _ in finished]
    else:
        first = max(spent[0] for _, spent in finished)
        steps = np.unique(np.linspace(first, max_evaluations, CURVE_POINTS).astype(np.int64))
        curves = [history[spent.searchsorted(steps, "right") - 1] for history, spent in finished]
    return Race(
        methods=tuple(variants),
        curves=np.reshape(curves, (len(variants), trials, -1)),
        steps=steps,
        unit="iteration" if max_evaluations is None else "evaluation",
        evaluations=np.reshape([spent[-1] for _, spent in finished], (len(variants), trials)),
        minimum=f.minimum(len(np.asarray(bounds))) if isinstance(f, Problem | CecProblem) else None,
    )


def ablations(method: AnyMethod) -> dict[str, tuple[AnyMethod, dict[str, bool]]]:
    """Return the method whole, then without each of its improvements in turn.

    Args:
        method: A name in `OPTIMIZERS`, or your own function. Its improvements are the options
            that are True by default.
    """
    optimizer = OPTIMIZERS.find(method)
    variants: dict[str, tuple[AnyMethod, dict[str, bool]]] = {optimizer.name: (method, {})}
    for switch in optimizer.switches:
        variants[f"{optimizer.name} without {switch.replace('_', ' ')}"] = (method, {switch: False})
    return variants


def _variants(methods: Methods) -> dict[str, Variant]:
    """Return each label's optimizer and checked options."""
    if isinstance(methods, str) or callable(methods) or not len(methods):
        raise InputError(f'methods must list optimizers, as in ["gto", "gwo"]; got {methods!r}.')
    if not isinstance(methods, Mapping):
        named: dict[str, Optimizer] = {}
        for optimizer in map(OPTIMIZERS.find, methods):
            if named.setdefault(optimizer.name, optimizer) != optimizer:
                raise InputError(
                    f"Two methods are called {optimizer.name}. Give each a label, "
                    'as in methods={"first": f, "second": g}.'
                )
        methods = named
    variants: dict[str, Variant] = {}
    for label, entry in methods.items():
        method, options = entry if isinstance(entry, tuple | list) else (entry, {})
        optimizer = OPTIMIZERS.find(method)
        variants[label] = (optimizer, optimizer.check_options(options))
    return variants


def _run(
    f: Objective, bounds: ArrayLike, settings: dict[str, Any], run: tuple[Variant, int]
) -> tuple[Floats, Ints]:
    (method, options), seed = run
    result = minimize(f, bounds, method=method, options=options, seed=seed, **settings)
    return result.history, result.evaluations
