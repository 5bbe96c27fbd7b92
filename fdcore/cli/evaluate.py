"""The commands that run a recipe on a data set: evaluate and train."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import fdcore
from fdcore.cli.shared import (
    Json,
    Scheduler,
    check_output,
    print_facts,
    print_json,
    print_table,
    working,
)

if TYPE_CHECKING:
    from fdcore.data.dataset import Dataset
    from fdcore.pipeline.recipe import Recipe
    from fdcore.pipeline.result import Result

Data = Annotated[
    str, typer.Argument(help="A manifest, a folder or zip of class folders, or a built-in name.")
]
RecipeName = Annotated[
    str, typer.Option(help="robust, olgto-vmd-svm, idbo-vmd-tsne, wdcnn, or a recipe file.")
]
Changes = Annotated[
    list[str] | None,
    typer.Option("--set", help="Change a setting, as in windows.length=1024. Repeatable."),
]
SPLITS = "auto, specimen, condition, recording, time, each-specimen or each-condition."
Seed = Annotated[int | None, typer.Option(help="Overrides the recipe's seed.")]


def evaluate(
    data: Data,
    recipe: RecipeName = "robust",
    changes: Changes = None,
    split: Annotated[str | None, typer.Option(help=SPLITS)] = None,
    test: Annotated[str | None, typer.Option(help="A separate data set to test on.")] = None,
    seed: Seed = None,
    controls: Annotated[bool, typer.Option(help="Also score the two controls.")] = True,
    save: Annotated[str | None, typer.Option(help="Keep the run under this name.")] = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Score a recipe on data that it has not trained on."""
    chosen = changed_recipe(recipe, changes)
    with working(scheduler):
        dataset = load_data(data, options)
        held_out = load_data(test, options) if test else None
        result = fdcore.evaluate(
            dataset, chosen, split=split, test=held_out, seed=seed, controls=controls
        )
    run_id = None if save is None else fdcore.save_run(result, save).id
    if as_json:
        print_json(result.to_dict() | {"run": run_id})
        return
    print_facts(result.summary() | ({"Saved as": run_id} if run_id else {}))
    _print_details(result)


def train(
    data: Data,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model file to write.")],
    recipe: RecipeName = "robust",
    healthy: Annotated[
        list[str] | None, typer.Option(help="The class of a sound machine. Repeat it for several.")
    ] = None,
    fault: Annotated[
        list[str] | None,
        typer.Option(help="The fault that a class stands for, as in IR=inner. Repeat it for more."),
    ] = None,
    changes: Changes = None,
    seed: Seed = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Fit a recipe on all of a data set, and save the model."""
    check_output(output, "model", ".fdmodel")
    chosen = changed_recipe(recipe, changes)
    faults: dict[str, list[str]] = {}
    for statement in fault or []:
        name, equals, part = statement.rpartition("=")
        if not equals:
            raise fdcore.InputError(
                f"--fault takes class=fault, as in IR=inner; got {statement!r}."
            )
        faults.setdefault(name.strip(), []).append(part.strip())
    with working(scheduler):
        dataset = load_data(data, options)
        model = fdcore.train(dataset, chosen, healthy=healthy, faults=faults or None, seed=seed)
    model.save(output)
    if as_json:
        facts = {"model": str(output), "classes": model.classes, "sample_rate": model.sample_rate}
        print_json(facts | vars(model.card.meanings))
    else:
        print_facts(model.summary() | {"Saved as": str(output)})


def load_data(source: str, options: dict[str, Any]) -> Dataset:
    dataset = fdcore.load_dataset(source, **options)
    for note in dataset.notes:
        print(f"{dataset.name}: {note}", file=sys.stderr)
    return dataset


def changed_recipe(source: str, changes: list[str] | None) -> Recipe:
    from fdcore.pipeline.recipe import typed

    settings = {}
    for change in changes or []:
        name, equals, text = change.partition("=")
        if not equals:
            raise fdcore.InputError(f"--set takes name=value; got {change!r}.")
        settings[name.strip()] = typed(text)
    return fdcore.load_recipe(source).replace(settings)


def _print_details(result: Result) -> None:
    numbers = [str(number) for number in range(1, len(result.classes) + 1)]
    print_table(
        ["true class", "recall", *(f"as {number}" for number in numbers)],
        (
            [f"{number} {label}", f"{result.recall[label]:.1%}" if row.any() else "", *row]
            for number, label, row in zip(numbers, result.classes, result.confusion, strict=True)
        ),
    )
    if names := list(result.folds[0].chosen):
        print_table(
            ["fold", *names],
            (
                [number, *(f"{value:.4g}" for value in fold.chosen.values())]
                for number, fold in enumerate(result.folds, 1)
            ),
        )
    print_table(
        ["stage", "seconds", "computed", "from the cache"],
        ([s.name, f"{s.seconds:.2f}", s.computed, s.cached] for s in result.stages),
    )
