"""The one loop behind sweeps and comparisons. The cache shares their stages, and resumes them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Annotated, Any

from pydantic import Field

from fdcore.core.errors import Cancelled, InputError, ResourceError, explained
from fdcore.core.progress import tracked
from fdcore.core.stages import sharing_own_parts
from fdcore.data.dataset import Dataset
from fdcore.pipeline.evaluation import evaluate
from fdcore.pipeline.recipe import Recipe
from fdcore.pipeline.result import Result

MAX_EVALUATIONS = 5000


@dataclass(frozen=True)
class Trial:
    """Stands for `evaluate(data, recipe.replace(changes), test=test)`."""

    data: Dataset
    recipe: Recipe
    changes: Mapping[str, Any]
    test: Dataset | None = None


@dataclass(frozen=True)
class Outcome:
    """A trial's result, or its problem. `seconds` is what its stages took, cached or not."""

    result: Result | None
    seconds: float = 0.0
    problem: str = ""
    error: Annotated[Any, Field(exclude=True)] = field(default=None, compare=False, repr=False)


def run_trials(trials: Sequence[Trial], title: str, *, controls: bool = False) -> list[Outcome]:
    """Evaluate each trial. One that fails costs only itself, unless all do."""
    check_size(len(trials))
    outcomes, first_error = [], None
    with sharing_own_parts():
        for trial in tracked(title, trials):
            try:
                outcomes.append(_outcome(trial, controls))
            except (Cancelled, ResourceError):  # These would hit every later trial too.
                raise
            except Exception as error:  # A user's own part can raise anything.
                first_error = first_error or error
                shown = explained(error)
                outcomes.append(Outcome(None, problem=shown.worded(_without_folder), error=shown))
    if first_error and not any(outcome.result for outcome in outcomes):
        raise first_error
    return outcomes


def check_size(n_trials: int) -> None:
    if n_trials > MAX_EVALUATIONS:
        raise InputError(
            f"That is {n_trials:,} evaluations, and the limit is {MAX_EVALUATIONS:,}. "
            "Use fewer methods, tasks or repeats."
        )


def _outcome(trial: Trial, controls: bool) -> Outcome:
    recipe = trial.recipe.replace(trial.changes)
    result = evaluate(trial.data, recipe, test=trial.test, controls=controls)
    return Outcome(result, sum(stage.work_seconds for stage in result.stages))


def _without_folder(part: object) -> str:
    return part.name if isinstance(part, PurePath) else str(part)
