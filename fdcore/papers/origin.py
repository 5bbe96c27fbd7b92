"""Whose data an experiment ran on. This decides what is said and compared, not how it runs."""

import re
from pathlib import PurePath

from fdcore.data.dataset import Dataset, Entry
from fdcore.papers.published import BEARING_OPTIMA

PAPERS_OWN = "the paper's own"
STAND_IN = "a public stand-in"
YOURS = "your own"
SIMULATED = "simulated"

# CWRU's variables, and the files of the Ottawa motors and of the PHM Society's gearbox.
_PUBLIC_NAMES = re.compile(
    r"X\d{3}_[DF]E_time|[A-Z]_[A-Z]_\d_[01]|(spur|helical) \d_\d\dhz_(High|Low)_\d"
)


def data_origin(data: Dataset, kind: str | None) -> str:
    """Tell the origin from the names that the publishers gave their files and variables."""
    if data.simulated:
        return SIMULATED
    records = sorted(entry.channel_names[0] for entry in data)
    if kind == "bearing" and records == sorted(BEARING_OPTIMA) and len(data.classes) == len(data):
        return PAPERS_OWN
    return STAND_IN if all(map(_is_public, data)) else YOURS


def _is_public(entry: Entry) -> bool:
    return any(map(_PUBLIC_NAMES.fullmatch, (entry.channel_names[0], PurePath(entry.name).stem)))
