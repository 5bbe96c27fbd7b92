"""What `compare` found. It holds plain values, so it saves as JSON."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, product
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from fdcore.core.display import Displayable, listed, records
from fdcore.core.multiple_tests import SIGNIFICANCE, holm
from fdcore.experiments import protocol, typesetting
from fdcore.experiments.design import TEST_SET, TRANSFER, Design, Task
from fdcore.experiments.engine import Outcome
from fdcore.experiments.statistics import Tally, paired_p_value
from fdcore.pipeline.recipe import Recipe
from fdcore.pipeline.result import DataInfo, RecordingInfo, Result
from fdcore.pipeline.scores import MIN_UNITS, Units
from fdcore.pipeline.splits import ONE_AT_A_TIME

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True)
class Cell:
    """One call of `evaluate`. Repeats count from 1, and `result.recipe` is what it ran with."""

    method: str
    task: Task
    repeat: int
    outcome: Outcome

    @property
    def result(self) -> Result | None:
        return self.outcome.result

    @property
    def measures(self) -> dict[str, float]:
        return self.result.scores | {"seconds": self.outcome.seconds} if self.result else {}


@dataclass(frozen=True, eq=False)
class Score:
    """A method on a task. `values` holds each measure's value in each repeat."""

    values: dict[str, np.ndarray]
    tally: Tally
    units: Units

    def mean(self, measure: str) -> float:
        return float(self.values[measure].mean())

    def spread(self, measure: str) -> float:
        """The standard deviation over the repeats, or NaN for one repeat."""
        values = self.values[measure]
        return float(values.std(ddof=1)) if len(values) > 1 else np.nan

    def span(self, measure: str) -> tuple[float, float, float]:
        """The mean with a spread to each side, or for one repeat with the accuracy's interval."""
        mean, spread = self.mean(measure), self.spread(measure)
        interval = np.isnan(spread) and measure == "accuracy" and self.tally.interval
        return mean, *(interval or (mean - spread, mean + spread))


@dataclass(frozen=True, repr=False)
class Comparison(Displayable):
    """`recordings` are those of the data, and then those of the test set."""

    methods: dict[str, Recipe]
    design: Design
    data: DataInfo
    test_data: DataInfo | None
    recordings: tuple[RecordingInfo, ...]
    citations: tuple[str, ...]
    versions: dict[str, str]
    cells: tuple[Cell, ...]

    def __post_init__(self) -> None:
        """Refuse parts that do not fit together, as in a saved file that has been edited."""
        design, tasks = self.design, {cell.task for cell in self.cells}
        expected = Counter(product(self.methods, tasks, range(1, design.repeats + 1)))
        checks = [
            self.cells and self.versions,
            Counter((cell.method, cell.task, cell.repeat) for cell in self.cells) == expected,
            Counter({task.snr_db for task in tasks}) == Counter(design.snr_db),
            {task.labels_per_class for task in tasks} == set(design.labels_per_class or [None]),
            design.transfer == any(task.split == TRANSFER for task in tasks),
        ]
        if not all(checks):
            raise ValueError("The parts of this comparison do not fit together.")

    @cached_property
    def tasks(self) -> dict[Task, dict[str, list[Cell]]]:
        """Each task's cells by method, repeat after repeat. After transfers comes their mean."""
        tasks: dict[Task, dict[str, list[Cell]]] = {}
        for cell in self.cells:
            for task in dict.fromkeys((cell.task, cell.task.pooled)):
                # Putting the task back moves it to the end, so a mean stays behind its parts.
                tasks[task] = tasks.pop(task, {name: [] for name in self.methods})
                tasks[task][cell.method].append(cell)
        return tasks

    @cached_property
    def scores(self) -> dict[Task, dict[str, Score]]:
        """A method has no score on a task where any of its cells failed, as it would be biased."""
        return {task: self._scores(by_method) for task, by_method in self.tasks.items()}

    @property
    def results(self) -> list[Result]:
        return [cell.result for cell in self.cells if cell.result]

    @property
    def failures(self) -> list[Cell]:
        return [cell for cell in self.cells if not cell.result]

    @cached_property
    def p_values(self) -> dict[tuple[Task, str, str], tuple[float, float]]:
        """Each pair's p-value on each task, before and after Holm's correction.

        Single transfers and unknown classes are corrected apart, so as not to drown their mean.
        """
        p_values = {
            (task, method, other): paired_p_value(scores[method].tally, scores[other].tally)
            for task, scores in self.scores.items()
            for method, other in combinations(scores, 2)
        }
        single = np.array([task != task.pooled for task, *_ in p_values], bool)
        raw, corrected = np.array(list(p_values.values())), np.empty(len(single))
        corrected[single], corrected[~single] = holm(raw[single]), holm(raw[~single])
        return dict(zip(p_values, zip(raw.tolist(), corrected.tolist(), strict=True), strict=True))

    def differ(self, task: Task, method: str, other: str) -> bool:
        """Whether two methods' accuracies on a task are told apart, after the correction."""
        keys = [(task, method, other), (task, other, method)]
        return any(self.p_values[key][1] < SIGNIFICANCE for key in keys if key in self.p_values)

    def ranked(self) -> Comparison:
        """Return the same, with the methods in the order of their mean accuracy, best first."""

        def accuracy(method: str) -> float:
            results = (cell.result for cell in self.cells if cell.method == method)
            return sum(result.accuracy for result in results if result)

        order = sorted(self.methods, key=accuracy, reverse=True)
        return replace(self, methods={name: self.methods[name] for name in order})

    @property
    def measures(self) -> tuple[str, ...]:
        """The scores that tables and figures can show. The first is the one that they do."""
        return ("AUROC", *typesetting.SHARES) if self.design.unknown else typesetting.SHARES

    def split_name(self, task: Task) -> str:
        if task.split == TRANSFER:
            return f"{task.train} → {task.test}" if task.train else "mean of transfers"
        if task.split in ONE_AT_A_TIME:
            return f"one {ONE_AT_A_TIME[task.split]} out"
        if task.split == TEST_SET:
            return TEST_SET
        ran = (c.result.split for c in self.cells if c.result and c.task.split == task.split)
        return f"split by {next(ran, task.split)}"

    def task_name(self, task: Task, *, without: str = "") -> str:
        """Name a task by what sets it apart from the others, leaving out one factor if asked."""
        design, count = self.design, task.labels_per_class
        parts = {"split": self.split_name(task)}
        if len(design.snr_db) > 1:
            level = "no noise" if task.snr_db is None else f"{task.snr_db:g} dB"
            parts["snr_db"] = level.replace("-", "−")
        if len(design.labels_per_class) > 1:
            parts["labels_per_class"] = f"{count} a class" if count else "all labels"
        if design.unknown:
            parts["unknown"] = f"{task.unknown} unknown" if task.unknown else "mean of unknowns"
        if len(parts) > 1 and not design.transfer and len({t.split for t in self.tasks}) == 1:
            del parts["split"]
        return ", ".join(text for factor, text in parts.items() if factor != without)

    def summary(self) -> dict[str, str]:
        n_tasks, n_failed = len({cell.task for cell in self.cells}), len(self.failures)
        facts = {
            "Data": self.data.name
            + (f", tested on {self.test_data.name}" if self.test_data else ""),
            "Methods": listed(list(self.methods)),
            "Tasks": str(n_tasks),
            "Repeats": str(self.design.repeats),
            "Tests": protocol.verdict(self),
            "Failed": f"{n_failed} of {len(self.cells)} evaluations" if n_failed else "",
            "Notes": " ".join(protocol.notes(self)),
        }
        return {name: fact for name, fact in facts.items() if fact}

    def table(self) -> pd.DataFrame:
        """Return a row for each method and task, with means over the repeats.

        `spread` is the accuracy's standard deviation over them, and `low` to `high` its 95%
        interval over the independent `units`.
        """
        rows = []
        for task, by_method in self.tasks.items():
            for method, cells in by_method.items():
                row = self._method_columns(method) | self._columns(task)
                if score := self.scores[task].get(method):
                    low, high = score.tally.interval or (np.nan, np.nan)
                    row |= {"accuracy": score.mean("accuracy"), "spread": score.spread("accuracy")}
                    row |= {"low": low, "high": high, "units": str(score.units)}
                    row |= {measure: score.mean(measure) for measure in score.values}
                problems = (cell.outcome.problem for cell in cells if not cell.result)
                rows.append(row | {"problem": next(problems, "")})
        return _frame(rows, last="problem")

    def cell_table(self) -> pd.DataFrame:
        """Return a row for each of `cells`, which is one method on one task in one repeat."""
        rows = []
        for cell in self.cells:
            row = self._method_columns(cell.method) | self._columns(cell.task)
            row |= {"repeat": cell.repeat, **cell.measures, "problem": cell.outcome.problem}
            rows.append(row)
        return _frame(rows, last="problem")

    def tests(self) -> pd.DataFrame:
        """Return a row for each pair of methods and each task. `difference` is in accuracy."""
        rows = []
        for (task, method, other), (raw, corrected) in self.p_values.items():
            first, second = self.scores[task][method], self.scores[task][other]
            difference = first.mean("accuracy") - second.mean("accuracy")
            verdict = f"{method if difference > 0 else other} is better"
            if not self.differ(task, method, other):
                enough = first.units.count >= MIN_UNITS
                verdict = "cannot tell" if enough else f"too few {first.units.kind}"
            row = {"method": method, "against": other} | self._columns(task)
            row |= {"difference": difference, "units": str(first.units)}
            rows.append(row | {"p": raw, "corrected p": corrected, "verdict": verdict})
        return _frame(rows, last="verdict")

    def plot(self, kind: str | None = None, measure: str | None = None) -> Figure:
        """Draw "scores", "transfer", "noise" or "labels". The default suits the tasks.

        Args:
            kind: One of those four, as far as the tasks allow it.
            measure: One of `measures`. By default it is the first.
        """
        from fdcore.plots.comparisons import plot_comparison

        return plot_comparison(self, kind, measure)

    def to_dict(self) -> dict[str, Any]:
        """Return the three tables and the methods paragraph, as plain values for JSON."""
        tables = {"scores": self.table(), "cells": self.cell_table(), "tests": self.tests()}
        plain = {name: records(table) for name, table in tables.items()}
        return plain | {"methods": self.methods_text()}

    def to_latex(self, measure: str | None = None) -> str:
        """Return a table with its caption, for a document that uses the package booktabs.

        Args:
            measure: One of `measures`, or "seconds". By default it is the first of `measures`.
        """
        return typesetting.lay_out(self, measure).latex()

    def to_markdown(self, measure: str | None = None) -> str:
        """Return the table of `to_latex`, which explains `measure`, as Markdown."""
        return typesetting.lay_out(self, measure).markdown()

    def methods_text(self) -> str:
        """Return a paragraph for a paper: the methods, protocol, statistics and versions."""
        return protocol.methods_text(self)

    def check_portable(self) -> None:
        for recipe in self.methods.values():
            recipe.check_portable()

    def _scores(self, by_method: dict[str, list[Cell]]) -> dict[str, Score]:
        whole = {name: cells for name, cells in by_method.items() if all(c.result for c in cells)}
        if not whole:
            return {}
        units = Units.of([cell.result for cells in whole.values() for cell in cells if cell.result])
        shape = (len(whole), self.design.repeats, -1, units.count)
        right, tested = units.right.reshape(shape), units.tested.reshape(shape)
        scores = {}
        for index, (name, cells) in enumerate(whole.items()):
            table = np.array([list(cell.measures.values()) for cell in cells])
            by_repeat = table.reshape(self.design.repeats, -1, table.shape[1]).mean(axis=1)
            values = dict(zip(cells[0].measures, by_repeat.T, strict=True))
            tally = Tally.of(right[index].swapaxes(0, 1), tested[index].swapaxes(0, 1))
            scores[name] = Score(values, tally, units)
        return scores

    def _method_columns(self, method: str) -> dict[str, Any]:
        if not any(recipe.adapter for recipe in self.methods.values()):
            return {"method": method}
        adapter = self.methods[method].adapter
        return {"method": method, "adaptation": adapter.title if adapter else "none"}

    def _columns(self, task: Task) -> dict[str, Any]:
        columns: dict[str, Any] = {"task": self.split_name(task)}
        if self.design.transfer:
            columns |= {"train": task.train, "test": task.test}
        if self.design.snr_db != (None,):
            columns["snr_db"] = task.snr_db
        if self.design.labels_per_class:
            columns["labels_per_class"] = task.labels_per_class
        if self.design.unknown:
            columns["unknown"] = task.unknown
        return columns


def _frame(rows: list[dict[str, Any]], *, last: str) -> pd.DataFrame:
    columns = dict.fromkeys(name for row in rows for name in row if name != last)
    return pd.DataFrame(rows, columns=[*columns, last])
