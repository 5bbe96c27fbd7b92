"""The one loop behind sweeps and comparisons. The cache shares their stages, and resumes them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Annotated, Any

from pydantic import Field

from fdcore.core.errors import Cancelled, ResourceError, explained
from fdcore.core.progress import tracked
from fdcore.core.stages import sharing_own_parts
from fdcore.data.dataset import Dataset
from fdcore.pipeline.evaluation import evaluate
from fdcore.pipeline.recipe import Recipe
from fdcore.pipeline.result import Result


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
    outcomes, first_error = [], None
    with sharing_own_parts():
        for trial in tracked(title, trials):
            try:
                recipe = trial.recipe.replace(trial.changes)
                result = evaluate(trial.data, recipe, test=trial.test, controls=controls)
                outcomes.append(Outcome(result, sum(s.work_seconds for s in result.stages)))
            except (Cancelled, ResourceError):  # These would hit every later trial too.
                raise
            except Exception as error:  # A user's own part can raise anything.
                first_error = first_error or error
                shown = explained(error)
                outcomes.append(Outcome(None, problem=shown.worded(_without_folder), error=shown))
    if first_error and not any(outcome.result for outcome in outcomes):
        raise first_error
    return outcomes


def _without_folder(part: object) -> str:
    return part.name if isinstance(part, PurePath) else str(part)
