"""A few of each stage's numbers, pinned to its version: `python -m tests.stages.pinning`.

Saved models rest on these. The command adds those of new versions, and changes no others.
"""

import json
from pathlib import Path

import numpy as np

import fdcore
from fdcore.classifiers.reducers import REDUCERS
from fdcore.classifiers.table import CLASSIFIERS
from fdcore.decomposition.table import DECOMPOSITIONS
from fdcore.features.family import Context
from fdcore.features.fitness import FITNESS
from fdcore.features.table import FEATURES
from fdcore.machinery.bearings import as_bearing
from fdcore.machinery.gears import as_gears
from fdcore.optimizers.table import OPTIMIZERS
from tests.pipeline.samples import RATE, TONES, tone

TABLES = (DECOMPOSITIONS, FEATURES, FITNESS, OPTIMIZERS, REDUCERS, CLASSIFIERS)
WINDOWS = np.array([tone(label, n_samples=1024) for label in TONES])
CONTEXT = Context(RATE, np.full(len(WINDOWS), 25.0), as_bearing("6205"), as_gears("20:41"))


def numbers(table, name):
    if table is DECOMPOSITIONS:
        values = fdcore.decompose(WINDOWS[:, None], name, n_modes=3).modes
    elif table is FEATURES:
        values = FEATURES[name].run(WINDOWS, CONTEXT).values
    elif table is OPTIMIZERS:
        bounds, budget = [(-5, 5)] * 3, {"population": 8, "iterations": 4}
        search = fdcore.minimize(lambda x: ((x - 1) ** 2).sum(), bounds, method=name, **budget)
        values = np.append(search.x, search.history)
    elif table is REDUCERS or table is CLASSIFIERS:
        values = _answers(table[name])
    else:
        machine = {"sample_rate": RATE, "rpm": 1500, "bearing": "6205"}
        values = fdcore.mode_fitness(name, WINDOWS[None], WINDOWS.sum(axis=0)[None], **machine)
    weights = np.random.default_rng(0).random((2, values.size))
    return (weights @ np.arcsinh(values.ravel())).tolist()


def _answers(entry):
    """What an estimator makes of new rows, after a brief fit."""
    settings = {name: 2 for name in ("epochs", "iterations") if name in entry.defaults}
    estimator, labels = entry.build(settings, sample_rate=RATE), np.arange(36) % 3
    shape = (36, 1, 256) if entry.takes_windows else (36, 8)
    rows = (np.random.default_rng(0).normal(size=shape).T + labels).T
    estimator.fit(rows[:30], labels[:30])
    methods = ("transform", "predict_proba", "decision_function")
    method = next(name for name in methods if hasattr(estimator, name))
    return getattr(estimator, method)(rows[30:])


if __name__ == "__main__":
    path = Path(__file__).with_name("numbers.json")
    today = {
        f"{table.kind}.{name}.{entry.version}": numbers(table, name)
        for table in TABLES
        for name, entry in table.items()
    }
    pinned = today | (json.loads(path.read_text()) if path.exists() else {})
    lines = (f' "{key}": {json.dumps(pinned[key])}' for key in sorted(pinned))
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")
