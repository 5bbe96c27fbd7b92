"""Window accuracy on a new load, speed or bearing and in noise, against MiniRocket.

    python -m benchmarks.accuracy [--further | --noise | --defaults] [method ...]

Every method gets the same splits, working rate, band limit, added noise and windows.
A recipe's time is all of `fdcore.evaluate` on recordings in memory and an empty
cache, resampling included; a stage that two splits share counts for each.
MiniRocket's is fit and predict on ready windows, after compiling.
Both may use every core.
"""

import argparse
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np

from benchmarks.harness import Figure, run_peer
from benchmarks.tasks import Task, default_tasks, further_tasks, noise_tasks, six_tasks
from fdcore.core.workers import thread_count
from fdcore.data.dataset import Dataset
from fdcore.experiments.engine import run_trials
from fdcore.pipeline.recipe import load_recipe
from fdcore.pipeline.study import Study

RECIPES: dict[str, tuple[str, dict[str, Any]]] = {
    "robust": ("robust", {}),
    "robust-no-speed": ("robust", {}),
    "spectral-shape": ("robust", {"features": ["spectral_shape"]}),
    "level": (
        "robust",
        {"features": ["level"], "classifier.name": "knn", "classifier.settings.n_neighbors": 5},
    ),
    "olgto-vmd-svm": ("olgto-vmd-svm", {}),
    "idbo-vmd-tsne": ("idbo-vmd-tsne", {}),
}
METHODS = (*RECIPES, "minirocket")


class Score(NamedTuple):
    percent: float
    seconds: float


Scores = dict[str, dict[str, Score]]  # By method, then by task.


def measure() -> Iterator[Figure]:
    tasks = list(six_tasks())
    yield from _figures({method: _scores(method, tasks) for method in ("robust", "minirocket")})


def main() -> None:
    parser = argparse.ArgumentParser(description="Print accuracy in % for each method and task.")
    parser.add_argument("methods", nargs="*", default=METHODS, help=", ".join(METHODS))
    parser.set_defaults(tasks=six_tasks)
    choice = parser.add_mutually_exclusive_group()
    for flag, listed, text in (
        ("--further", further_tasks, "other sensors and rigs"),
        ("--noise", noise_tasks, "noise, with and without training for it"),
        ("--defaults", default_tasks, "whole manifests with default settings"),
    ):
        choice.add_argument(flag, dest="tasks", action="store_const", const=listed, help=text)
    options = parser.parse_args()
    if unknown := set(options.methods) - set(METHODS):
        parser.error(f"unknown: {', '.join(unknown)}; choose from {', '.join(METHODS)}")
    tasks = list(options.tasks())
    _print_row(["Method", *(task.name for task in tasks), "Mean", "Seconds"])
    _print_row(["---"] * (len(tasks) + 3))
    scores: Scores = {}
    for method in options.methods:
        row = scores[method] = _scores(method, tasks)
        numbers = (*(score.percent for score in row.values()), *_overall(row.values()))
        _print_row([method, *(f"{number:.1f}" for number in numbers)])
    if options.tasks is six_tasks and {"robust", "minirocket"} <= scores.keys():
        print("", *_figures(scores), sep="\n")


def _figures(scores: Scores) -> Iterator[Figure]:
    ours, theirs = (_overall(scores[method].values()) for method in ("robust", "minirocket"))
    yield Figure(
        "robust: mean error over MiniRocket's",
        (100 - ours.percent) / (100 - theirs.percent),
        at_most=0.5,
        detail=f"{ours.percent:.1f}% right against {theirs.percent:.1f}%",
    )
    yield Figure("robust: new loads", scores["robust"]["New load"].percent, "%", at_least=99)
    yield Figure(
        "robust: time to train and predict over MiniRocket's",
        ours.seconds / theirs.seconds,
        at_most=1 / 3,
        detail=f"{ours.seconds:.1f} s against {theirs.seconds:.1f} s",
    )


def _scores(method: str, tasks: Sequence[Task]) -> dict[str, Score]:
    if method == "minirocket":
        return _minirocket_scores(tasks)
    name, changes = RECIPES[method]
    scores = {}
    for task in tasks:
        known = _without_speed(task) if method == "robust-no-speed" else task
        with _empty_cache():
            outcomes = run_trials(known.trials(load_recipe(name).replace(changes)), task.name)
        if problems := [outcome.problem for outcome in outcomes if not outcome.result]:
            raise SystemExit(f"{method} failed on {task.name}: {problems[0]}")
        scores[task.name] = _overall(Score(100 * o.result.accuracy, o.seconds) for o in outcomes)
    return scores


def _minirocket_scores(tasks: Sequence[Task]) -> dict[str, Score]:
    with TemporaryDirectory() as folder:
        files = [
            _save_windows(task, *pair, Path(folder) / f"{row}-{column}.npz")
            for row, task in enumerate(tasks)
            for column, pair in enumerate(task.pairs)
        ]
        found = iter(run_peer("minirocket_peer.py", thread_count(), *files))
    return {task.name: _overall([Score(*next(found)) for _ in task.pairs]) for task in tasks}


def _save_windows(task: Task, train: Dataset, test: Dataset | None, path: Path) -> Path:
    """Save the very windows that the recipes see, with the same noise."""
    with _empty_cache():
        recipe = load_recipe("robust").replace(task.settings, features=["samples"])
        study = Study(train, recipe, test)
        (fold,) = study.split.folds
        extractor, _ = study.pipeline.settle(fold.train)
        known = study.pipeline.training_table(fold.train, extractor)
        new = study.pipeline.test_table(fold.test, extractor)
    np.savez(path, train=known.values, labels=known.labels, test=new.values, truth=new.labels)
    return path


def _without_speed(task: Task) -> Task:
    return replace(task, pairs=[(_unknown(one), two and _unknown(two)) for one, two in task.pairs])


def _unknown(data: Dataset) -> Dataset:
    """Withhold the speed, the tachometer and the geometry."""
    entries = tuple(
        replace(entry.with_facts(rpm=None, bearing=None, teeth=None), has_tachometer=False)
        for entry in data
    )
    return replace(data, entries=entries)


def _overall(scores: Iterable[Score]) -> Score:
    percents, seconds = zip(*scores, strict=True)
    return Score(mean(percents), sum(seconds))


@contextmanager
def _empty_cache() -> Iterator[None]:
    with TemporaryDirectory() as folder, patch.dict(os.environ, FDCORE_CACHE=folder):
        yield


def _print_row(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
