"""The command that compares recipes, and writes a paper's tables and figures."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import fdcore
from fdcore.cli.evaluate import SPLITS, Changes, Data, Seed, changed_recipe, load_data
from fdcore.cli.shared import (
    Json,
    Scheduler,
    check_output,
    print_facts,
    print_json,
    print_table,
    working,
)
from fdcore.core.errors import InputError, import_extra
from fdcore.core.folders import write_file

if TYPE_CHECKING:
    from fdcore.experiments.comparison import Comparison
    from fdcore.pipeline.recipe import Recipe

FIGURES = (".pdf", ".svg")
# How each kind of text file begins.
STARTS = {".tex": r"\begin{table}", ".md": "| ", ".csv": '"method","task"', ".txt": "We evaluated"}
SUFFIXES = (*STARTS, *FIGURES)


def compare(
    data: Data,
    recipes: Annotated[
        list[str] | None,
        typer.Argument(help="Built-in recipes or recipe files, each perhaps as name=recipe."),
    ] = None,
    changes: Changes = None,
    ablate: Annotated[bool, typer.Option("--ablate", help="Add each recipe's ablations.")] = False,
    split: Annotated[list[str] | None, typer.Option(help=f"{SPLITS} Repeatable.")] = None,
    transfer: Annotated[
        bool, typer.Option("--transfer", help="Train on each condition, and test on each other.")
    ] = False,
    test: Annotated[str | None, typer.Option(help="A separate data set to test on.")] = None,
    snr_db: Annotated[str | None, typer.Option(help="Levels of test noise, as -4,0,10.")] = None,
    labels_per_class: Annotated[
        str | None, typer.Option(help="Counts of labelled windows a class, as 1,5,20.")
    ] = None,
    unknown: Annotated[
        bool, typer.Option("--unknown", help="Leave each fault out of training in turn.")
    ] = False,
    repeats: Annotated[int, typer.Option(help="Each draws its own folds, windows and noise.")] = 1,
    seed: Seed = None,
    measure: Annotated[
        str | None, typer.Option(help="What tables and figures show, such as 'macro F1'.")
    ] = None,
    outputs: Annotated[
        list[Path] | None,
        typer.Option(
            "--output",
            "-o",
            help="A table (.tex, .md, .csv), the methods paragraph (.txt) or the figure "
            "(.pdf, .svg). Repeatable.",
        ),
    ] = None,
    save: Annotated[str | None, typer.Option(help="Keep the comparison under this name.")] = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Compare recipes across splits, conditions, noise levels and counts of labels."""
    from fdcore.core.checks import check_choice
    from fdcore.experiments.sweeps import typed_numbers
    from fdcore.experiments.typesetting import SHARES, lay_out

    measures = [*SHARES, "AUROC"] if unknown else [*SHARES]
    if not any(path.suffix.lower() in FIGURES for path in outputs or []):
        measures.append("seconds")
    check_choice("With these options, --measure", measure or "accuracy", measures)
    for path in outputs or []:
        _check_output(path)
    methods = _methods(recipes or ["robust"], changes)
    levels = typed_numbers(snr_db, "--snr-db") if snr_db else None
    counts = labels_per_class and typed_numbers(labels_per_class, "--labels-per-class", whole=True)
    with working(scheduler):
        comparison = fdcore.compare(
            load_data(data, options), methods, ablate=ablate, split=split, transfer=transfer,
            test=load_data(test, options) if test else None, snr_db=levels,
            labels_per_class=counts or None, unknown=unknown, repeats=repeats, seed=seed,
        )  # fmt: skip
    saved_id = None if save is None else fdcore.save_comparison(comparison, save).id
    for path in outputs or []:
        _write(comparison, path, measure)
    if as_json:
        print_json(comparison.to_dict() | {"comparison": saved_id})
    else:
        print_facts(comparison.summary() | ({"Saved as": saved_id} if saved_id else {}))
        layout = lay_out(comparison, measure)
        header, *rows = layout.texts(str, bold="%s *")
        print_table(header, rows)
        print(layout.caption.replace("is in bold", "has a *"))
        problems = (f"{cell.method}: {cell.outcome.problem}" for cell in comparison.failures)
        for problem in dict.fromkeys(problems):
            print(f"Failed: {problem}")
    if comparison.failures:
        raise typer.Exit(1)


def _methods(recipes: list[str], changes: list[str] | None) -> dict[str, Recipe]:
    methods = {}
    for given in recipes:
        name, named, source = given.partition("=")
        if not named or Path(given).exists():
            name, source = Path(given).stem, given
        if name in methods:
            raise InputError(f"Two methods are called {name!r}. Name each, as in ours={source}.")
        methods[name] = changed_recipe(source, changes)
    return methods


def _check_output(path: Path) -> None:
    check_output(path, "comparison")
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"An output's name ends in one of {', '.join(SUFFIXES)}; got {path.name}.")
    if suffix in FIGURES:
        import_extra("kaleido", extra="figures", feature="Saving a figure as PDF or SVG")
    # Only an earlier output is overwritten, since the file could be a manifest, a recording or the
    # paper.
    if suffix in STARTS and path.is_file():
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            if not STARTS[suffix].startswith(file.read(len(STARTS[suffix]))):
                raise InputError(f"{path} holds no earlier comparison. Give a new name.")


def _write(comparison: Comparison, path: Path, measure: str | None) -> None:
    suffix = path.suffix.lower()
    if suffix in FIGURES:
        fdcore.save_figure(comparison.plot(measure=measure), path)
    elif suffix == ".csv":
        fdcore.write_csv(comparison, path)
    else:
        table = comparison.to_latex if suffix == ".tex" else comparison.to_markdown
        text = comparison.methods_text() + "\n" if suffix == ".txt" else table(measure)
        write_file(path, text)
