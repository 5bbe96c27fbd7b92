"""Where newly dropped files belong among those of an upload."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fdcore.data.files import File, is_document, natural_order
from fdcore.data.folders import SPLIT_NAMES
from fdcore.data.times import without_dates


def merged(known: Sequence[File], new: Sequence[File]) -> list[File]:
    """Add the files of one zip or folder, or loose ones. Equal files count once.

    The known files keep their positions, since the user's edits refer to those.
    """
    files, drop = list(known), 1 + max((file.drop or 0 for file in known), default=0)
    positions: dict[Path, list[int]] = defaultdict(list)
    for position, file in enumerate(known):
        positions[file.path].append(position)
    new = sorted(_placed(known, new, positions), key=lambda file: natural_order(file.name))
    for file in dict.fromkeys(replace(file, drop=drop) for file in new):
        twins = [old for old in positions[file.path] if _is_same(files[old], file)]
        if not twins:
            files.append(file)
        elif _tells_more(file, files[twins[0]]):
            files[twins[0]] = file
    return files


def _tells_more(new: File, old: File) -> bool:
    """A file may return with its folder, and a manifest that is dropped again is meant again."""
    if new.full_name == old.full_name:
        return new.full_name == new.base_name
    return _ends_with(new.full_name, old.full_name)


def _is_same(one: File, other: File) -> bool:
    """Whether two files of equal content are one, and not copies that the user should see."""
    shorter, longer = sorted((one.full_name, other.full_name), key=len)
    is_dated = without_dates(one.base_name) != one.base_name
    # A dated file may return in next month's zip, or without its folder.
    is_in_place = one.folder == other.folder or not (one.folder and other.folder)
    is_repeat = is_dated and one.base_name == other.base_name and is_in_place
    return is_repeat or _ends_with(longer, shorter)


def _placed(
    known: Sequence[File], new: Sequence[File], positions: dict[Path, list[int]]
) -> Sequence[File]:
    """Move a folder onto the one folder of its name, or onto the files that it mostly repeats."""
    top, *below = new[0].full_name.split("/")
    if not below:
        return new
    homes = {
        (old.wrapper, f"/{old.name}".partition(f"/{top}/")[0])
        for old in known
        if f"/{top}/" in f"/{old.name}"
    }
    if len(homes) == 1 and all(file.full_name.startswith(f"{top}/") for file in new):
        wrapper, above = homes.pop()
        return [replace(f, wrapper=wrapper, name=f"{above}/{f.full_name}"[1:]) for f in new]
    recordings = [file for file in new if not is_document(file.name)]
    repeats = Counter(
        (old.wrapper, old.name.removesuffix(file.name))
        for file in recordings
        for old in map(known.__getitem__, positions[file.path])
        if _ends_with(old.name, file.name)
    )
    if len(repeats) != 1 or top.lower() in SPLIT_NAMES:
        return new
    (((wrapper, above), n_repeated),) = repeats.items()
    names = {old.name for old in known if old.wrapper == wrapper}
    if 2 * n_repeated > len(recordings) or all(above + f.name in names for f in recordings):
        return [replace(file, wrapper=wrapper, name=above + file.name) for file in new]
    return new


def _ends_with(path: str, end: str) -> bool:
    return f"/{path}".endswith(f"/{end}")
