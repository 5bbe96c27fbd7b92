"""Which saved runs a visitor owns or has opened, and whose links bring their recordings.

Each visitor has a folder with a file for each run, so tabs that save at once lose nothing.
"""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from fdcore.core.folders import home_folder, write_file


class Access(BaseModel):
    format: Literal[1] = 1
    owns: bool = False
    shares_recordings: bool = False


def listed_runs(visitor: str) -> list[str]:
    return [path.stem for path in (_folder() / visitor).glob("*.json")]


def read_access(visitor: str, run_id: str) -> Access:
    """A record that is missing, damaged or of a later format grants nothing."""
    with suppress(OSError, ValidationError):
        return Access.model_validate_json(_path(visitor, run_id).read_bytes())
    return Access()


def write_access(visitor: str, run_id: str, access: Access) -> None:
    write_file(_path(visitor, run_id), access.model_dump_json(), private=True)


def remove_access(visitor: str, run_id: str) -> None:
    _path(visitor, run_id).unlink(missing_ok=True)


def are_recordings_shared(run_id: str) -> bool:
    visitors = (path.parent.name for path in _folder().glob(f"*/{run_id}.json"))
    return any(read_access(visitor, run_id).shares_recordings for visitor in visitors)


def _folder() -> Path:
    return home_folder() / "visitors"


def _path(visitor: str, run_id: str) -> Path:
    return _folder() / visitor / f"{run_id}.json"
