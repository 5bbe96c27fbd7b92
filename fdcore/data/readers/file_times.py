"""The time that a file states of itself, as it is written there."""

import re
from itertools import pairwise

from fdcore.core.errors import import_extra
from fdcore.data.files import File
from fdcore.data.readers.formats import format_of
from fdcore.data.times import OFFSET

HEAD_BYTES = 4096
CLOCK_ROWS = 8
_TEXTUAL = ("text", "lvm")
_DATE = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?[- ][a-z]{3}[- ]\d{4}"
_CLOCK = r"\d\d?:\d\d(?::\d\d)?"
_AFTER_CLOCK = rf"(?:\.\d+|,\d+(?={OFFSET}))?(?: ?[ap]m)?(?:{OFFSET})?"
_STAMP = re.compile(rf'^"?((?:{_DATE})[ T,;\t]{_CLOCK}{_AFTER_CLOCK}|\d\d?:\d\d:\d\d)', re.I | re.M)
_UNIX = re.compile(r"^1[2-9]\d{8}(?=(?:\d{3}){0,3}[.,;\t ])", re.M)
# A title such as "Calibration date" is about something else.
_TITLE = r"^\W*(?:(?:start|record|acqui|measure)\w*\W*)?(?:date|time|datum|zeit|at|on|\W)*"
_TITLE_DATE = re.compile(rf"{_TITLE}({_DATE})(?:[ T,;\t]+({_CLOCK}{_AFTER_CLOCK}))?", re.I)
_TITLE_CLOCK = re.compile(rf"{_TITLE}({_CLOCK}{_AFTER_CLOCK})", re.I)
_SPLIT_CLOCK = re.compile(r"(\d\d?)[,;\t](\d\d?)[,;\t](\d\d?)[,;\t]([\d.e+]+)[,;\t]")


def stated_time(file: File) -> str | None:
    """Return a text file's first time stamp or its title rows' date, or a TDMS file's start."""
    head = file.read(HEAD_BYTES)
    kind = format_of(head, file.name).module
    if kind == "tdms":
        nptdms = import_extra("nptdms", extra="tdms", feature="Reading TDMS files")
        with file.open() as stream:
            groups = nptdms.TdmsFile.read_metadata(stream).groups()
        channels = (channel for group in groups for channel in group.channels())
        starts = (channel.properties.get("wf_start_time") for channel in channels)
        return next((str(start) for start in starts if start is not None), None)
    if kind not in _TEXTUAL:
        return None
    # Digits are the same bytes in every encoding, but for the zeros of UTF-16.
    text = head.replace(b"\0", b"").decode("ascii", "ignore")
    lines = text.splitlines()
    titles = [line for line in lines[:40] if re.match(r"\W*[a-z]", line, re.I)]
    date = next(filter(None, map(_TITLE_DATE.match, titles)), None)
    stamp = _STAMP.search(text)
    if stamp and (not date or re.match(_DATE, stamp[1], re.I)):
        return re.sub(r"[,;\t](?=\d\d?:)", " ", stamp[1])
    if date:
        clock = next(filter(None, map(_TITLE_CLOCK.match, titles)), None)
        return f"{date[1]} {date[2] or (clock[1] if clock else '')}".strip()
    unix = _UNIX.search(text)
    return unix[0] if unix else _split_clock(lines[:CLOCK_ROWS])


def _split_clock(lines: list[str]) -> str | None:
    """Read columns of hours, minutes, seconds and microseconds, which rise from row to row."""
    rows = [tuple(map(float, row.groups())) for row in map(_SPLIT_CLOCK.match, lines) if row]
    if len(rows) < CLOCK_ROWS or any(before >= after for before, after in pairwise(rows)):
        return None
    return "{:.0f}:{:02.0f}:{:02.0f}".format(*rows[0])
