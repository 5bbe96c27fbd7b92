"""Saved runs: results kept by name, outside the cache."""

from dataclasses import dataclass
from datetime import datetime

from fdcore.core.display import Summarised
from fdcore.core.formats import Document, Format
from fdcore.experiments.store import Store
from fdcore.pipeline.result import Result, data_from_format_1


@dataclass(frozen=True, repr=False)
class Run(Summarised):
    """A saved result. Its id cannot be guessed, so it can serve as a private link."""

    id: str
    name: str
    saved: datetime
    result: Result

    def summary(self) -> dict[str, str]:
        saved = f"{self.saved.astimezone():%Y-%m-%d %H:%M}"
        return {"Name": self.name, "Saved": saved, "Id": self.id} | self.result.summary()


def _from_format_1(run: Document) -> Document:
    result = run["result"]
    sets = {
        name: data_from_format_1(result[name]) for name in ("data", "test_data") if result[name]
    }
    recordings = [
        recording | {name: recording["columns"].get(name) for name in ("specimen", "condition")}
        for recording in result["recordings"]
    ]
    return run | {"result": result | sets | {"recordings": recordings, "stage_versions": {}}}


FORMAT = Format("run", [_from_format_1])
RUNS = Store(Run, FORMAT)


def save_run(result: Result, name: str = "") -> Run:
    """Keep a result where the app's Compare page and `load_run` find it.

    Of your own parts, only the names and settings are kept.

    Args:
        result: What `evaluate` returned. A preview is refused.
        name: By default, the names of the recipe and the data.
    """
    result.check_final()
    return RUNS.save(result, name or f"{result.recipe.title} on {result.data.name}")


def load_run(run_id: str) -> Run:
    """Open a saved run.

    Args:
        run_id: The `id` of a run that `save_run` or `list_runs` returned.
    """
    return RUNS.load(run_id)


def list_runs() -> list[Run]:
    """Return the runs that open, newest first. `load_run` says why another does not."""
    return RUNS.load_all()
