"""Everything that one browser tab is working on, kept on the server so that a reload finds it."""

from __future__ import annotations

import secrets
import threading
from collections import Counter, OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from fdcore.core.errors import FdcoreError

if TYPE_CHECKING:
    from fdcore.data.dataset import Dataset
    from fdcore.pipeline.recipe import Recipe
    from fdcore.ui.runtime.job_queue import Job

MAX_CLOSED_WORKSPACES = 200

T = TypeVar("T")


@dataclass(frozen=True)
class JobResult(Generic[T]):
    """The value of a finished job, and the key that it was started for."""

    value: T
    key: Any = None
    stale: bool = False


@dataclass(eq=False)
class Field:
    """A widget on screen, with the titles of its options.

    While there is an `error`, the widget shows a refused value and the page uses another.
    """

    shown: Any
    in_use: Any
    titles: list[str]
    error: FdcoreError | None = None
    token: str = field(default_factory=lambda: secrets.token_hex(4))


@dataclass
class Screen:
    """This connection's widgets, by their keys. A reload starts it afresh.

    A drop zone or a chart is emptied by giving it a new version. `drawn` names the widgets and
    jobs that the present run of the page has drawn so far.
    """

    fields: dict[str, Field] = field(default_factory=dict)
    versions: Counter[str] = field(default_factory=Counter)
    drawn: set[str] = field(default_factory=set)


@dataclass(eq=False)
class Workspace:
    """`inputs` holds the values of the pages' own widgets, and `pages` their other state.

    Never change a widget's value or a field of that state in place: copies share them.
    `lost` says that the tab's address named a workspace that is not here.
    """

    visitor: str
    token: str = field(default_factory=lambda: secrets.token_hex(4))
    page: str = ""
    app_url: str = ""
    lost: bool = False
    data: Dataset | None = None
    test: Dataset | None = None
    split: tuple[str, str] | None = None  # The digests of data and a test set that came together.
    recent_data: tuple[Dataset, ...] = ()
    recipe: Recipe | None = None
    picked_recipe: Recipe | None = None
    changed_recipe: Recipe | None = None
    inputs: dict[str, Any] = field(default_factory=dict)
    pages: dict[type, Any] = field(default_factory=dict)
    results: dict[str, JobResult[Any]] = field(default_factory=dict)
    jobs: dict[str, Job] = field(default_factory=dict)
    screen: Screen = field(default_factory=Screen)

    def copy(self) -> Workspace:
        return replace(
            self,
            token=secrets.token_hex(4),
            inputs=dict(self.inputs),
            pages={kind: replace(page_state) for kind, page_state in self.pages.items()},
            results=dict(self.results),
            jobs={},
            screen=Screen(),
        )


class Workspaces:
    """A workspace for each of Streamlit's sessions, which a reload ends.

    A token tells one visitor's tabs apart, and means nothing in another visitor's browser.
    Opening it gives a copy under a new token, so two tabs start alike and go their own ways.
    """

    def __init__(self, is_connected: Callable[[str], bool]) -> None:
        self._is_connected = is_connected
        self._kept: OrderedDict[str, Workspace] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, session: str) -> Workspace | None:
        with self._lock:
            if session in self._kept:
                self._kept.move_to_end(session)
            return self._kept.get(session)

    def open(self, visitor: str, token: str | None, session: str) -> Workspace:
        with self._lock:
            opened = Workspace(visitor, lost=token is not None)
            for earlier, source in self._kept.items():
                if (source.visitor, source.token) == (visitor, token):
                    opened = source.copy()
                    if not self._is_connected(earlier):  # A reload takes over the jobs.
                        opened.jobs, source.jobs = source.jobs, {}
            closed = [other for other in self._kept if not self._is_connected(other)]
            for oldest in closed[:-MAX_CLOSED_WORKSPACES]:
                for job in self._kept.pop(oldest).jobs.values():
                    job.cancel()
            self._kept[session] = opened
            return opened
