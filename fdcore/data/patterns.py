"""Labels and other facts from the names of files and folders."""

import re
import unicodedata
from collections.abc import Iterable

from fdcore.core.checks import check_choice
from fdcore.core.errors import InputError, SettingName
from fdcore.data.manifest_columns import QUANTITY_COLUMNS
from fdcore.data.metadata import COLUMNS

PATTERN_HELP = (
    "Take labels and other facts from names, as in {label}_{rpm}.mat or {condition}/{label}/*. "
    "A * stands for any text, and a ? for one character."
)
MAX_PARTS = 12
_PART = re.compile(r"\{([^{}:]*)(?::([^{}]+))?\}|\*+|.", re.S)


def matching(pattern: str, names: Iterable[str]) -> list[dict[str, str] | None]:
    """Return the facts in each name that ends as the pattern says.

    >>> matching("{label}_{rpm}.mat", ["rig/IR5_900.mat", "notes.txt"])
    [{'label': 'IR5', 'rpm': '900'}, None]
    """
    matches = map(_compiled(pattern).search, names)
    return [match.groupdict() if match else None for match in matches]


def _compiled(pattern: str) -> re.Pattern[str]:
    if not isinstance(pattern, str) or "{" not in pattern:
        raise InputError(
            "The ", SettingName("pattern"), " needs {label} or another column, as in {label}_*.mat."
        )
    if pattern.count("*") + pattern.count("{") > MAX_PARTS:
        raise InputError(f"A pattern may have at most {MAX_PARTS} fields and stars.")
    seen: set[str] = set()

    def translated(part: re.Match[str]) -> str:
        name, shape = part.groups()
        if name is None:
            return "[^/]*" if "*" in part[0] else "[^/]" if part[0] == "?" else re.escape(part[0])
        check_choice("A field of the pattern", name, COLUMNS)
        if name in seen:
            return f"(?P={name})"
        seen.add(name)
        usual = r"\d+(?:\.\d+)?" if name in QUANTITY_COLUMNS else "[^/]+?"
        return f"(?P<{name}>{_PART.sub(translated, shape) if shape else usual})"

    written = unicodedata.normalize("NFC", pattern).replace("\\", "/")
    return re.compile(rf"(?:^|/){_PART.sub(translated, written)}$", re.I)
