"""Choosing channels, and matching those of different recordings."""

import re
from collections.abc import Sequence

import numpy as np

from fdcore.core.display import listed
from fdcore.core.errors import InputError

ChannelChoice = int | str | Sequence[int | str] | None


def pick_channels(names: Sequence[str], channel: ChannelChoice) -> list[int]:
    """Return the positions of the chosen channels.

    A word of a name will do where only one channel has it: "DE" finds "X105_DE_time".
    """
    if channel is None:
        return list(range(len(names)))
    if isinstance(channel, str):
        wanted: list[object] = [channel] if channel in names else list(channel.split("|"))
    else:
        wanted = list(channel) if isinstance(channel, Sequence | np.ndarray) else [channel]
    picked = [_position(names, choice) for choice in wanted]
    if not picked or len(set(picked)) < len(picked):
        raise InputError(f"channel must name at least one channel, each once; got {channel!r}.")
    return picked


def matching_names(wanted: Sequence[str], names: Sequence[str]) -> tuple[str, ...] | None:
    """Return the names that match `wanted` in any letter case, in its order, if all are there."""
    spellings = {name.casefold(): name for name in names}
    matches = tuple(n if n in names else spellings.get(n.casefold(), "") for n in wanted)
    return matches if all(matches) and len(set(matches)) == len(matches) else None


def check_lined_up(wanted: Sequence[str], names: Sequence[str]) -> None:
    """Refuse to pair channels by position where their names say otherwise."""
    places = {name.casefold(): place for place, name in enumerate(wanted)}
    pairs = enumerate(zip(wanted, names, strict=True))
    if any(one != name and places.get(name.casefold(), i) != i for i, (one, name) in pairs):
        raise InputError(
            f"Its channels {listed(names)} do not line up with {listed(wanted)}. "
            "Choose them, in that order, with channel."
        )


def _position(names: Sequence[str], wanted: object) -> int:
    text = str(wanted).strip()
    if isinstance(wanted, str) and text in names:
        return names.index(text)
    # Spreadsheets and pandas write a column of indices with blanks as 0.0, 1.0.
    if index := re.fullmatch(r"(\d{1,9})(?:[.,]0+)?", text):
        wanted = int(index[1])
        if wanted < len(names):
            return wanted
    elif isinstance(wanted, str) and text:
        for pattern in (rf"^{re.escape(text)}$", rf"(?<![^\W_]){re.escape(text)}(?![^\W_])"):
            matches = [name for name in names if re.search(pattern, name, re.I)]
            if len(matches) == 1:
                return names.index(matches[0])
            if matches:
                raise InputError(f"Channel {text!r} could be {listed(matches)}. Name just one.")
    raise InputError(
        f"There is no channel {wanted!r}. Give an index from 0 to {len(names) - 1}, "
        f"or one of: {listed(names)}."
    )
