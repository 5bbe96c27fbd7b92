"""A comparison in words: how it was run, and what its numbers do and do not cover."""

from __future__ import annotations

from collections.abc import Iterator
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np

from fdcore.core.display import joined
from fdcore.core.multiple_tests import SIGNIFICANCE
from fdcore.experiments.ablations import ablations_of
from fdcore.experiments.design import TEST_SET, TRANSFER
from fdcore.pipeline.fields import settings_in_effect, stage_settings
from fdcore.pipeline.recipe import Recipe
from fdcore.pipeline.scores import MIN_UNITS
from fdcore.pipeline.splits import ONE_AT_A_TIME

if TYPE_CHECKING:
    from fdcore.experiments.comparison import Comparison


def verdict(comparison: Comparison) -> str:
    if not comparison.p_values:
        return ""
    corrected = np.array([p for _, p in comparison.p_values.values()])
    if not (n_tests := np.isfinite(corrected).sum()):
        return f"None, since a test needs {MIN_UNITS} independent units, such as specimens."
    sentence = (
        f"{(corrected < SIGNIFICANCE).sum()} of {n_tests} paired tests tell two methods apart at "
        f"p < {SIGNIFICANCE}, after Holm's correction."
    )
    tested = [key for key, (p, _) in comparison.p_values.items() if np.isfinite(p)]
    counted = (comparison.scores[task][method].units for task, method, _ in tested)
    units = max(counted, key=attrgetter("count"))
    # Of the 2ⁿ patterns of signs, two are as extreme as can be.
    if sum(task == task.pooled for task, *_ in tested) * 2.0 ** (1 - units.count) >= SIGNIFICANCE:
        sentence += f" With {units}, none of so many tests could: compare fewer methods or tasks."
    return sentence


def notes(comparison: Comparison) -> Iterator[str]:
    results = comparison.results
    yield from dict.fromkeys(note for result in results for note in result.notes)
    counted = [score.units for scores in comparison.scores.values() for score in scores.values()]
    if few := [str(units) for units in counted if units.count < MIN_UNITS]:
        yield (
            f"Tasks that test only {joined(few, 'or')} have no interval and no p-value, "
            f"which need {MIN_UNITS}."
        )
    if any(units.specimens_trained for units in counted):
        yield "Where the tested specimens also trained, expect less on a new specimen."
    if len({result.plan.seconds for result in results if result.recipe.split.labels_per_class}) > 1:
        yield "The windows differ in length, so a labelled window is more signal for some."
    if comparison.design.repeats == 1:
        yield "There is one repeat, so the luck of the seed is not covered."
    elif fixed := _with_one_split(comparison):
        yield (
            f"Every repeat had the same recordings on each side ({joined(fixed)}). There the "
            "spread covers the windows, the noise and the seeds, but not other recordings."
        )


def methods_text(comparison: Comparison) -> str:
    versions = joined(f"{name} {number}" for name, number in comparison.versions.items())
    sentences = [*_what_ran(comparison), *_how_it_was_judged(comparison), *notes(comparison)]
    sources = [f"Data: {citation}" for citation in comparison.citations]
    return " ".join([*sentences, f"We used {versions}.", *sources])


def _what_ran(comparison: Comparison) -> Iterator[str]:
    design, methods = comparison.design, comparison.methods
    # An ablation's name says all that there is to add.
    ablated = {title for name, recipe in methods.items() for title in ablations_of(name, recipe)}
    named = joined(
        f"“{name}”" if name in ablated else f"“{name}” ({_described(recipe)})"
        for name, recipe in methods.items()
    )
    sets = filter(None, (comparison.data, comparison.test_data))
    data = ", with the test set ".join(f"{d.name} ({d.n_recordings} recordings)" for d in sets)
    yield f"We evaluated {named} on {data}."
    splits = dict.fromkeys(task.split for task in comparison.tasks)
    yield f"We {joined(_split_text(comparison, split) for split in splits)}."
    lengths = _span([result.plan.length for result in comparison.results])
    rates = _span([result.plan.sample_rate for result in comparison.results])
    windows = f"windows of {lengths} samples at {rates} Hz"
    yield f"Recordings were split before they were cut into {windows}."
    yield from _what_was_seen(methods)
    if design.unknown:
        yield (
            f"One class at a time was left out of training ({joined(design.unknown)}). We report "
            "the AUROC with which a method's highest class score tells that class's test windows "
            "from the others (Hendrycks and Gimpel, 2017). Accuracies and their tests cover the "
            "known classes."
        )
    if levels := [f"{level:g}" for level in design.snr_db if level is not None]:
        yield f"White noise was added to the test side at an SNR of {joined(levels)} dB."
    if counts := [str(count) for count in design.labels_per_class if count]:
        yield f"The labelled windows of each class were limited to {joined(counts)}."
    share = next(iter(methods.values())).split.training_share
    if share < 1 and not design.labels_per_class:
        yield f"Only {100 * share:g}% of each class's training windows were used."
    if design.repeats == 1:
        yield f"All methods had the same split and the seed {design.seed}."
    else:
        yield (
            f"Each evaluation ran {design.repeats} times, with seeds from {design.seed}. Each "
            "repeat made every random draw afresh, and all methods had the same splits."
        )


def _what_was_seen(methods: dict[str, Recipe]) -> Iterator[str]:
    """Vouch for fdcore's own stages, and for no others."""
    adapted = [f"“{name}”" for name, recipe in methods.items() if recipe.adapter]
    yield (
        "fdcore gave every search, scaling and fit the training side alone"
        + (f", except for the adaptation of {joined(adapted)}." if adapted else ".")
    )
    if parts := [name for recipe in methods.values() for name in recipe.own_parts]:
        yield (
            f"Our own code ({joined(parts)}) also ran on the test windows, and fdcore cannot "
            "check that it learnt nothing from them or from elsewhere."
        )


def _how_it_was_judged(comparison: Comparison) -> Iterator[str]:
    scores = [score for by_method in comparison.scores.values() for score in by_method.values()]
    if kinds := [score.units.kind for score in scores if score.units.count >= MIN_UNITS]:
        yield (
            f"The independent units were the {joined(kinds, 'or')}, never the windows or repeats. "
            "The 95% intervals extend those of Clopper and Pearson (1934) to units that are "
            "partly right."
        )
    if any(np.isfinite(p) for p, _ in comparison.p_values.values()):
        over, test = "such units", "a paired, two-sided permutation test over the units"
        if comparison.design.repeats > 1:
            over += " and seeds"
            test += " and by the min F′ of Clark (1973), taking the larger p-value"
        covered = "all tasks and pairs of methods"
        if any(task != task.pooled for task in comparison.tasks):
            covered += ", with the tasks that enter a mean as a family of their own"
        yield (
            f"We tested the hypothesis that two methods have the same mean accuracy over {over}, "
            f"by {test}. The correction of Holm (1979) covered {covered}."
        )
    if comparison.failures:
        yield f"{len(comparison.failures)} of {len(comparison.cells)} evaluations failed."


def _span(values: list[float]) -> str:
    return " to ".join(dict.fromkeys(f"{end:g}" for end in (min(values), max(values))))


def _with_one_split(comparison: Comparison) -> list[str]:
    """Name the splits whose folds were the same in every repeat."""
    names = []
    for task, by_method in comparison.tasks.items():
        results = [cell.result for cells in by_method.values() for cell in cells if cell.result]
        splits = {
            frozenset(frozenset(span.recording for span in fold.test) for fold in result.folds)
            for result in results
        }
        if len(splits) == 1 or task.split == TRANSFER:
            names.append("transfers" if task.split == TRANSFER else comparison.split_name(task))
    return names


def _split_text(comparison: Comparison, split: str) -> str:
    if split == TRANSFER:
        others = "condition of the test set" if comparison.test_data else "other one"
        return f"trained on each operating condition and tested on each {others}"
    if split == TEST_SET:
        return "trained on all of the data and tested on the test set"
    if split in ONE_AT_A_TIME:
        return f"held out one {ONE_AT_A_TIME[split]} at a time"
    ran = (c.result.split_text for c in comparison.cells if c.result and c.task.split == split)
    return f"split the data {next(ran, f'by {split}')}"


def _described(recipe: Recipe) -> str:
    by_kind: dict[str, list[str]] = {}
    acting = {name.partition(".")[0] for name in settings_in_effect(recipe)}
    for table, choice in recipe.stages():
        if table.kind in acting or table.kind not in ("features", "reduction"):
            cited = table.find(choice).cited(stage_settings(recipe, table, choice))
            by_kind.setdefault(table.kind, []).append(cited)
    return "; ".join(f"{kind}: {', '.join(titles)}" for kind, titles in by_kind.items())
