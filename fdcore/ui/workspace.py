"""Everything that one browser tab is working on, kept on the server so that a reload finds it."""

from __future__ import annotations

import copy
import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fdcore.data.dataset import Dataset
    from fdcore.pipeline.recipe import Recipe
    from fdcore.ui.job_queue import Job

MAX_CLOSED_WORKSPACES = 200


@dataclass(frozen=True)
class Outcome:
    """The value of a finished job, and the key that it was started for."""

    value: Any
    key: Any = None
    stale: bool = False


@dataclass(eq=False)
class Workspace:
    """Put only values that are never changed in place in the dicts: copies share them."""

    token: str = field(default_factory=lambda: secrets.token_hex(16))
    session: str = ""
    page: str = ""
    data: Dataset | None = None
    test: Dataset | None = None
    recipe: Recipe | None = None
    values: dict[str, Any] = field(default_factory=dict)
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    jobs: dict[str, Job] = field(default_factory=dict)
    own_runs: set[str] = field(default_factory=set)


class Workspaces:
    """Opening a link always gives a copy under a new token.

    So a second tab, or a class that shares one link, start alike and then go their own
    ways, and whoever holds the old link never sees what they add.
    """

    def __init__(self, is_open: Callable[[str], bool]) -> None:
        self._is_open = is_open
        self._kept: dict[str, Workspace] = {}
        self._lock = threading.Lock()

    def open(self, token: str | None, session: str) -> Workspace:
        with self._lock:
            opened = Workspace(session=session)
            if source := self._kept.get(token or ""):
                opened = replace(
                    source,
                    token=opened.token,
                    session=session,
                    values=copy.copy(source.values),
                    outcomes=copy.copy(source.outcomes),
                    jobs={},
                    own_runs=set(),
                )
                if not self._is_open(source.session):  # A reload takes over what is owned.
                    opened.jobs, source.jobs = source.jobs, {}
                    opened.own_runs, source.own_runs = source.own_runs, set()
            self._forget_oldest()
            self._kept[opened.token] = opened
            return opened

    def touch(self, workspace: Workspace) -> None:
        """Make a workspace the last to be forgotten."""
        with self._lock:
            self._kept.pop(workspace.token, None)
            self._kept[workspace.token] = workspace

    def _forget_oldest(self) -> None:
        closed = [one for one in self._kept.values() if not self._is_open(one.session)]
        for workspace in closed[:-MAX_CLOSED_WORKSPACES]:
            for job in self._kept.pop(workspace.token).jobs.values():
                job.cancel()
