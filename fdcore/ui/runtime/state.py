"""This tab's state: the data set and the recipe that all pages share, and each page's own."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

import streamlit as st

import fdcore
from fdcore.ui.runtime.streamlit_internals import is_connected, session_id
from fdcore.ui.runtime.visitors import current_visitor
from fdcore.ui.runtime.workspace import Workspace, Workspaces

if TYPE_CHECKING:
    from fdcore.data.dataset import Dataset
    from fdcore.data.source import Source
    from fdcore.pipeline.recipe import Recipe
    from fdcore.pipeline.study import Study

FIRST_DATA = "simulated-bearing"
FIRST_RECIPE = "olgto-vmd-svm"
OWN_DATA_RECIPE = "robust"
MAX_RECENT_DATA = 8
TOKEN_PARAMETER = "tab"

T = TypeVar("T")
_workspaces = Workspaces(is_connected)


def workspace() -> Workspace:
    # Streamlit may end a run at any use of its session state, which would leave a change half made.
    return _workspaces.get(session_id()) or _workspaces.open(
        current_visitor(), st.query_params.get(TOKEN_PARAMETER), session_id()
    )


def of(kind: type[T]) -> T:
    """This tab's instance of the dataclass in which a page declares its state."""
    instance: T = workspace().pages.setdefault(kind, kind())
    return instance


@functools.lru_cache(maxsize=6)
def simulated(source: str | Source) -> Dataset:
    """Simulate a rig once for all visitors."""
    return fdcore.load_dataset(source)


def dataset() -> Dataset:
    return workspace().data or simulated(FIRST_DATA)


def test_set() -> Dataset | None:
    """A test set that came with some data is no test of any others."""
    test, split = workspace().test, workspace().split
    is_of_others = test and split and test.digest == split[1] and dataset().digest != split[0]
    return None if is_of_others else test


def set_dataset(data: Dataset, *, as_test: bool = False) -> None:
    kept = workspace()
    others = [other for other in kept.recent_data if other.digest != data.digest]
    data = with_unique_name(data, others)
    kept.recent_data = (*others, data)[-MAX_RECENT_DATA:]
    if as_test:
        kept.test, kept.split = data, None
        change_recipe({"split.method": "auto"})
        return
    kept.data, kept.lost = data, False


def with_unique_name(data: Dataset, others: list[Dataset]) -> Dataset:
    """Number a name that is taken, or choosing it could give other recordings than are meant."""
    taken = {other.name for other in others}
    if data.simulated or data.name not in taken:  # A rig's title holds its settings.
        return data
    names = (f"{data.name} ({number})" for number in itertools.count(2))
    return replace(data, name=next(name for name in names if name not in taken))


def set_own_dataset(data: Dataset, test: Dataset | None = None) -> None:
    """Use a person's own recordings, with the recipe for those unless they have picked one.

    A `test` set that came with them holds for them alone.
    """
    kept = workspace()
    set_dataset(data)
    if kept.picked_recipe is None:
        set_recipe(built_in_recipe(OWN_DATA_RECIPE))
    if test:
        set_dataset(test, as_test=True)
        kept.split = data.digest, test.digest
    elif kept.split and kept.split[0] == data.digest:  # They now come without their test set.
        kept.test = kept.split = None


def recipe() -> Recipe:
    return workspace().recipe or built_in_recipe(FIRST_RECIPE)


def set_recipe(chosen: Recipe) -> None:
    """Start from another recipe. One with unsaved changes stays on offer."""
    kept = workspace()
    if recipe().differences(kept.picked_recipe or built_in_recipe(FIRST_RECIPE)):
        kept.changed_recipe = recipe()
    kept.recipe = kept.picked_recipe = chosen


def change_recipe(changes: Mapping[str, Any]) -> None:
    """Change settings by dotted name. An `InputError` leaves the recipe as it was."""
    workspace().recipe = recipe().replace(changes)


def study() -> Study:
    """The current recipe laid over the current data."""
    from fdcore.pipeline.study import Study

    return Study(dataset(), recipe(), test_set())


def data_digests() -> tuple[str, str | None]:
    """Identifies the samples and labels of the data and of the test set."""
    test = test_set()
    return dataset().digest, None if test is None else test.digest


def data_key() -> tuple[object, ...]:
    """For a job's key. It changes with all that can show of the data, so with names too."""
    both = filter(None, (dataset(), test_set()))
    return data_digests(), [
        (data.name, [(entry.name, entry.channel_names, entry.units) for entry in data])
        for data in both
    ]


def recipe_key(*ignored: str) -> tuple[object, ...]:
    """A job's key: the data, and the recipe but for the settings whose names start so."""
    settings = recipe().settings().items()
    return data_key(), {n: v for n, v in settings if not n.startswith(("name", *ignored))}


@functools.cache
def built_in_recipe(name: str) -> Recipe:
    return fdcore.load_recipe(name)
