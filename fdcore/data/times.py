"""When recordings were made. This is the one place that turns text into a date or a time."""

import calendar
import functools
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from fdcore.core.errors import InputError, SettingName

# A date; the time since the first day's midnight; or a number, such as running hours.
Time = datetime | timedelta | float

DAY = timedelta(days=1)
_MONTHS = [name.lower() for name in calendar.month_abbr[1:]]
MONTH_NAME = "|".join(name.lower() for name in calendar.month_name[1:]) + "|" + "|".join(_MONTHS)
_YEAR, _GAP = r"(?P<year>(?:19|20)\d\d)", r"[-_./ 年月]"
_MONTH, _DAY = rf"(?P<month>\d\d?|{MONTH_NAME})", r"(?P<day>\d\d?)"
# After a space, an offset must not look like a sample.
OFFSET = (
    r"(?:(?: ?(?:utc|gmt)[-+]\d\d?|[-+](?:0\d|1[0-4]))(?:[-_:.]?(?:00|30|45))?"
    r"| (?:[-+]0\d|\+1[0-4]):?(?:00|30|45)| -1[0-2]:00)(?!\d)"
)
_CLOCK = (
    r"(?:(?P<before>[-_./ T,日]{0,3})(?P<hour>[01]\d|2[0-3]|\d(?=[:.h]))"
    r"(?:(?P<mark>[-_.:h]?)(?P<minute>[0-5]\d)"
    r"(?:(?:(?P=mark)|[_.:m]|(?<!T\d{4})(?<!:\d\d)-|)(?P<second>[0-5]\d)"
    r"(?:[.,]\d+|\d{3,9})?)?|h)"
    rf"(?: ?(?P<half>[ap])m(?![a-z]))?(?P<offset>{OFFSET})?(?!rpm|k?hz))?(?!\d)"
)
_DATES = [
    re.compile(rf"(?<!\d){date}{_CLOCK}", re.I)
    for date in (
        rf"{_YEAR}{_GAP}{_MONTH}{_GAP}{_DAY}",
        rf"{_YEAR}(?P<month>0[1-9]|1[0-2])(?P<day>[0-3]\d)",
        rf"(?P<first>\d\d?){_GAP}(?P<other>\d\d?){_GAP}{_YEAR}(?!(?<=[_/]\d{{4}})-\d\d[-.])",
        rf"{_DAY}(?P<gap>{_GAP}?)(?P<month>{MONTH_NAME})(?P=gap){_YEAR}",
        rf"(?P<month>{MONTH_NAME}){_GAP}?{_DAY},?{_GAP}{_YEAR}",
        r"^(?P<first>\d\d?)[./](?P<other>\d\d?)[./](?P<year>\d\d)(?= |$)",
        r"(?P<first>[0-3]\d)(?P<other>[0-3]\d)(?P<year>20\d\d)",
    )
]
_MONTH_DATES = [
    re.compile(rf"(?<!\d){date}(?!\d|rpm|k?hz)", re.I)
    for date in (
        rf"(?<![a-z])(?P<month>{MONTH_NAME})[-_. ]?{_YEAR}",
        rf"{_YEAR}[-_. 年]?(?P<month>\d\d|(?:{MONTH_NAME})(?![a-z]))",
        rf"(?P<month>\d\d)[-.]{_YEAR}",
    )
]
_UNIX = re.compile(r"(?<!\d)(1[2-9]\d{8})(?:\d{3})?(?!\d)")
_TIME_OF_DAY = re.compile(r"(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?")
_NUMBER = re.compile(r"(\d{1,15}(?:[.,]\d+)?)( ?h)?")
# Excel counts days from here. The years 2000 to 2049 are taken for its dates.
_EXCEL_EPOCH, _EXCEL_DAYS = datetime(1899, 12, 30), range(36_526, 54_789)


def read_time(text: str, day_first: bool | None = None) -> Time | None:
    """Read a cell or an option. A time with an offset becomes UTC.

    >>> read_time("3/4/2024 1:30 PM", day_first=True)
    datetime.datetime(2024, 4, 3, 13, 30)
    """
    return read_times([text], [""], day_first)[0]


def read_times(
    written: Sequence[str | None], names: Sequence[str], day_first: bool | None
) -> list[Time | None]:
    """Return the time of each recording of a series, from what is written of it or its name.

    What is written goes first, unless the name adds the date or the time of day.
    """
    cells = [(text or "").strip() for text in written]
    if len(cells) > 1 and len(set(cells)) == 1:  # As from a clock that starts at 0 each time.
        cells = [""] * len(cells)
    if day_first is None:
        day_first = is_day_first([*cells, *names]) is not False
    stated = _with_excel_dates([_in_cell(cell, day_first) for cell in cells], cells)
    times: list[Time | None] = []
    for time, name, month in zip(stated, names, _months_in(names), strict=True):
        named = _date_in(name, day_first)
        if named and isinstance(time, timedelta):
            times.append(named + time if named.time() == datetime.min.time() else named)
        elif named and time == datetime.combine(named, datetime.min.time()):
            times.append(named)
        else:
            times.append(named or month if time is None else time)
    return times


def is_day_first(texts: Sequence[str]) -> bool | None:
    """One date such as 13/04 settles the order for all. None if no date depends on it."""
    doubtful, orders = None, set()
    for text in texts:
        by_day, by_month = _date_in(text, True), _date_in(text, False)
        if by_day and by_month and by_day != by_month:
            doubtful = doubtful or text
        elif by_day != by_month:
            orders.add(by_day is not None)
    if len(orders) > 1 or (doubtful and not orders):
        raise InputError(
            f"The dates{f', as in {doubtful},' if doubtful else ''} could have the day or the "
            "month first. Say which with ", SettingName("day_first"), ".",
        )  # fmt: skip
    return orders.pop() if orders else None


def past_midnight(clocks: Sequence[timedelta]) -> list[timedelta] | None:
    """Count the days in times of day, or return None if they do not run forward.

    A clock that is wrong for a recording or two is held where it was.
    """
    days, backward, times = 0, 0, [clocks[0]]
    for before, clock in pairwise(clocks):
        days += before - clock > DAY / 2
        times.append(max(times[-1], clock + days * DAY))
        backward += times[-1] == times[-2]
    return times if backward <= max(1, len(clocks) / 10) else None


def without_dates(name: str) -> str:
    """Leave a slash where a date spans folders, so that the last part stays the file's."""
    for pattern in (*_DATES, _UNIX, *_MONTH_DATES):
        name = pattern.sub(lambda date: "/" if "/" in date[0] else "", name)
    return name


def time_text(time: Time | None) -> str:
    if isinstance(time, datetime):
        return f"{time:%Y-%m-%d %H:%M}"
    if isinstance(time, timedelta):
        return f"{datetime.min + time:%H:%M:%S}" + (f" on day {time.days + 1}" if time.days else "")
    return "" if time is None else f"{time:g}"


def _in_cell(text: str, day_first: bool) -> Time | None:
    if clock := _TIME_OF_DAY.fullmatch(text):
        return timedelta(hours=int(clock[1]), minutes=int(clock[2]), seconds=float(clock[3] or 0))
    if date := _date_in(text, day_first):
        return date
    if number := _NUMBER.fullmatch(text):
        return float(number[1].replace(",", "."))
    return _months_in([text.replace("/", "-")])[0]


def _with_excel_dates(times: list[Time | None], cells: list[str]) -> list[Time | None]:
    days = [time for time in times if isinstance(time, float)]
    if any(cell.endswith("h") for cell in cells) or any(int(n) not in _EXCEL_DAYS for n in days):
        return times
    return [
        _EXCEL_EPOCH + timedelta(seconds=round(time * 86_400)) if isinstance(time, float) else time
        for time in times
    ]


def _months_in(names: Sequence[str]) -> list[datetime | None]:
    """Read names such as pump_2024-01. One such as run_2000_13 shows that none is a date."""
    months: list[datetime | None] = []
    for name in names:
        matches = (pattern.search(name.rpartition("/")[2]) for pattern in _MONTH_DATES)
        match = next(filter(None, matches), None)
        try:
            months.append(match and datetime(int(match["year"]), _month(match["month"]), 1))
        except ValueError:
            return [None] * len(names)
    return months


@functools.lru_cache(maxsize=4096)
def _find_date(text: str) -> re.Match[str] | None:
    """A file's own date goes before its folder's."""
    matches = (match for pattern in _DATES for match in pattern.finditer(text))
    return min(matches, key=lambda date: (text.count("/", date.end()), date.start()), default=None)


def _date_in(text: str, day_first: bool) -> datetime | None:
    if match := _find_date(text):
        with suppress(ValueError):
            return _dated(match.groupdict(""), day_first)
    unix = _UNIX.search(text)
    return datetime.fromtimestamp(int(unix[1]), UTC).replace(tzinfo=None) if unix else None


def _dated(parts: dict[str, str], day_first: bool) -> datetime:
    if "first" in parts:
        parts["day"], parts["month"] = (parts["first"], parts["other"])[:: 1 if day_first else -1]
    hour, minute, second = (int(parts[name] or 0) for name in ("hour", "minute", "second"))
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"].lower() == "p")
    year = int(parts["year"]) + 2000 * (len(parts["year"]) == 2)
    local = datetime(year, _month(parts["month"]), int(parts["day"]), hour, minute, second)
    # In 0705-01, the end is a counter. ISO's T or a colon makes it an offset.
    is_iso = "t" in parts["before"].lower() or parts["mark"] == ":"
    offset = re.search(r"([-+])(\d\d?)\D?(\d*)", parts["offset"])
    if not offset or (parts["offset"][0] == "-" and not is_iso):
        return local
    return local - int(f"{offset[1]}1") * timedelta(
        hours=int(offset[2]), minutes=int(offset[3] or 0)
    )


def _month(text: str) -> int:
    return int(text) if text.isdigit() else _MONTHS.index(text[:3].lower()) + 1
