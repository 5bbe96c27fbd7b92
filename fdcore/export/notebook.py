"""A run or a comparison as a notebook that repeats it through the public API."""

import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import pandas as pd

from fdcore.core.folders import home_folder
from fdcore.data.manifest import manifest_text
from fdcore.data.simulation import PREFIX
from fdcore.experiments.comparison import Comparison
from fdcore.pipeline.recipe import BUILT_IN_RECIPES, Recipe, load_recipe
from fdcore.pipeline.result import DataInfo, RecordingInfo, Result
from fdcore.plots.comparisons import plot_kinds

MAX_FILES_LISTED = 60
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


@dataclass(frozen=True)
class _Input:
    """A data set of the run, and the name that the notebook gives it."""

    variable: str
    info: DataInfo
    recordings: Sequence[RecordingInfo]

    @property
    def manifest_name(self) -> str | None:
        """The manifest to include, unless the data load by a name or by the user's own path."""
        source = self.info.source
        is_upload = source and Path(source.location).is_relative_to(home_folder().absolute())
        return f"{self.variable}-manifest.csv" if source is None or is_upload else None

    @property
    def loading_code(self) -> str:
        source = self.info.source
        if self.manifest_name or source is None:
            return f"fdcore.load_dataset({self.manifest_name!r})"
        options = f", **{source.options!r}" if source.options else ""
        if self.info.simulated:
            return f"fdcore.simulate({source.location.removeprefix(PREFIX)!r}{options})"
        return f"fdcore.load_dataset({source.location!r}{options})"


def download_name(result: Result | Comparison) -> str:
    stem = "fdcore-run" if isinstance(result, Result) else "fdcore-comparison"
    return stem + (".zip" if any(data.manifest_name for data in _inputs(result)) else ".ipynb")


def notebook_download(result: Result | Comparison) -> tuple[str, bytes]:
    """Return a file name and its bytes: the notebook, zipped with any manifest that it needs."""
    result.check_portable()
    inputs = _inputs(result)
    name, text = download_name(result), _notebook_text(result, inputs)
    manifests = {i.manifest_name: _manifest(i.recordings) for i in inputs if i.manifest_name}
    if not manifests:
        return name, text.encode()
    packed = BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name.replace(".zip", ".ipynb"), text)
        if isinstance(result, Result):
            archive.writestr("recipe.toml", result.recipe.to_toml())
        for member, manifest in manifests.items():
            archive.writestr(member, manifest.encode("utf-8-sig"))
    return name, packed.getvalue()


def _inputs(result: Result | Comparison) -> list[_Input]:
    count = result.data.n_recordings
    inputs = [_Input("data", result.data, result.recordings[:count])]
    if result.test_data is not None:
        inputs.append(_Input("test", result.test_data, result.recordings[count:]))
    return inputs


def _notebook_text(result: Result | Comparison, inputs: Sequence[_Input]) -> str:
    # Beside JupyterLab this import takes seconds, which would delay the app's first score.
    from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, writes

    # Users' text goes in only as string literals, so that it is never markup or code.
    kind = "simulated data" if result.data.simulated else "recorded data"
    loads = "\n".join(f"{data.variable} = {data.loading_code}" for data in inputs)
    if isinstance(result, Result):
        title, what = "An fdcore run", f"a run on {kind} that scored {result.accuracy:.1%}"
        imports, steps = "\nfrom fdcore.plots import results", _run_steps(result)
    else:
        title, what = "An fdcore comparison", f"a comparison on {kind}"
        imports, steps = "", _comparison_steps(result)
    cells = [
        new_markdown_cell(
            f"# {title}\n\nThis notebook repeats {what}. Run all cells, then change what you like."
        ),
        *(new_markdown_cell(_files_needed(i)) for i in inputs if i.manifest_name),
        new_code_cell(f"import fdcore{imports}\n\n{loads}\ndata"),
        *((new_markdown_cell if step.startswith("## ") else new_code_cell)(step) for step in steps),
    ]
    return writes(new_notebook(cells=cells, metadata={"kernelspec": KERNEL}))


def _run_steps(result: Result) -> list[str]:
    test = ", test=test" if result.test_data else ""
    return [
        "## The recipe\n\n`recipe.settings()` lists every setting.",
        f"recipe = {_recipe_code(result.recipe)}",
        "## The score",
        f"result = fdcore.evaluate(data, recipe{test})\nresult",
        "result.plot()",
        "results.plot_controls(result)",
        "results.plot_split(result)",
        *(f"results.plot_curves(result, {name!r})" for name in result.folds[0].curves),
        "## Back to the app\n\n"
        '`fdcore.save_run(result, "a name")` puts a result on the Compare page.',
    ]


def _comparison_steps(comparison: Comparison) -> list[str]:
    recipes = comparison.methods.items()
    methods = (f"\nmethods[{name!r}] = {_recipe_code(recipe)}" for name, recipe in recipes)
    given = {name: value for name, value in comparison.design if value not in ((), (None,))}
    options = "".join(f"    {name}={value!r},\n" for name, value in given.items())
    test = "    test=test,\n" if comparison.test_data else ""
    return [
        "## The methods",
        "methods = {}" + "".join(methods),
        "## The scores",
        f"results = fdcore.compare(\n    data,\n    methods,\n{test}{options})\nresults",
        *(f"results.plot({kind!r})" for kind in plot_kinds(comparison)),
        "results.tests()",
        '## For a paper\n\n`fdcore.save_figure(results.plot(), "figure.pdf")` saves a figure.',
        "print(results.to_latex())",
        "print(results.methods_text())",
    ]


def _files_needed(data: _Input) -> str:
    if not all(recording.columns for recording in data.recordings):
        return (
            f"`{data.variable}` was made in Python, and `{data.manifest_name}` only lists its "
            "recordings. Replace the line that loads it with the code that made it."
        )
    names = list(dict.fromkeys(recording.name for recording in data.recordings))
    listed = "\n".join(f"    {name!r}" for name in names[:MAX_FILES_LISTED])
    more = "\n\nThe manifest lists the rest." if len(names) > MAX_FILES_LISTED else ""
    return (
        f"`{data.manifest_name}` needs these {len(names)} files, which are not in the download. "
        f"Put them beside this notebook, in the same subfolders:\n\n{listed}{more}"
    )


def _manifest(recordings: Sequence[RecordingInfo]) -> str:
    rows = ({"path": r.name, "label": r.label, **r.columns} for r in recordings)
    return manifest_text(pd.DataFrame(rows))


def _recipe_code(recipe: Recipe) -> str:
    """Write the recipe as its changes to the built-in one that it started from."""
    built_in = recipe.name in BUILT_IN_RECIPES
    base = load_recipe(recipe.name) if built_in else Recipe()
    start = f"fdcore.load_recipe({recipe.name!r})" if built_in else "fdcore.Recipe()"
    changes: dict[str, Any] = {}
    # A change can reset other settings, as a new classifier does, so repeat until none differ.
    while missing := recipe.differences(base.replace(changes)):
        changes |= {name: value for name, (value, _) in missing.items()}
    lines = "".join(f"        {name!r}: {value!r},\n" for name, value in changes.items())
    return start + (f".replace(\n    {{\n{lines}    }}\n)" if changes else "")
