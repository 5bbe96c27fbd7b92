"""What a catalog's folders and manifests suggest for training: labels, conditions and sides."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from fdcore.core.display import listed
from fdcore.core.errors import InputError, SettingName
from fdcore.data.batch import Member
from fdcore.data.catalog import Catalog
from fdcore.data.files import File
from fdcore.data.listing import lists_tests
from fdcore.data.metadata import Metadata

# A file's folders from the top down, and then its own name.
Parts = tuple[str, ...]

_TRAIN, _TEST = {"train", "training"}, {"test", "testing"}
_VALIDATION = {"val", "valid", "validation"}
SPLIT_NAMES = _TRAIN | _TEST | _VALIDATION
_MAX_CLASS_DEPTH = 5
_STATE = re.compile(
    r"(?<![a-z])(healthy?|normal|good|baseline|ok|damaged|bad|ball|roller|inner|outer|cage|ir|or"
    r"|worn|wear|crack(ed)?|broken|chipped|pitting|[iu][mn]balance|misalign(ed|ment)|loose(ness)?"
    r"|(inner|outer)race|正常|内圈|外圈|滚动体)(?![a-z])(?![ _-](load|speed)$)|(?<!de)fault",
    re.I,
)


def with_guesses(catalog: Catalog) -> Catalog:
    """Give the members a side and, where they lack one, a label from their folders.

    Unless the uppermost folders are plainly the classes, the catalog gets a question too.
    """
    members = {row.file: row for row in catalog.members if row.file and not row.passed_over}
    paths = _below_top(list(members))
    splits = {
        file: path[0] for file, path in paths.items() if path[1:] and path[0].lower() in SPLIT_NAMES
    }
    sides, notes, questions = _sides(paths, splits), list(catalog.notes), list(catalog.questions)
    if sides:
        paths = {file: paths[file][1:] if file in splits else paths[file] for file in sides}
    chosen = {file: member for file, member in members.items() if not member.left_out}
    labelled_by = {
        file: member.listed_in
        for file, member in chosen.items()
        if member.listed_in and member.given.origins.get("label") == "manifest"
    }
    if len(set(map(lists_tests, labelled_by.values()))) > 1:
        sides |= {file: "test" if lists_tests(by) else "train" for file, by in labelled_by.items()}
    elif _is_pooled(labelled_by, sides):
        notes.append("Its training and test folders are pooled, since one list holds them both.")
        sides = {}
    elif len({sides[file] for file in sides.keys() & chosen.keys()}) > 1:
        questions.append(_not_classes(set(splits.values())))
    # An empty cell among a manifest's labels is a gap to fill, and no place for a guess.
    labelling = set(labelled_by.values())
    paths = {file: path for file, path in paths.items() if len(path) > 1}
    lacking = {
        file
        for file in paths
        if members[file].given.label is None and members[file].listed_in not in labelling
    }
    depth = _class_depth(paths.values())
    if (question := _question(list(paths.values()), depth)) and lacking & chosen.keys():
        questions.append(question)

    def guessed(member: Member) -> Member:
        path = paths[member.file] if member.file in lacking and (depth or not question) else ()
        if len(path) > depth + 1:
            guess = Metadata.of("name", label=path[depth], condition="/".join(path[:depth]) or None)
            member = replace(member, given=guess.overlaid(member.given))
        return replace(member, side=sides.get(member.file)) if member.file else member

    return Catalog(tuple(map(guessed, catalog.members)), tuple(notes), tuple(questions))


def _below_top(files: Sequence[File]) -> dict[File, Parts]:
    """Step through the folders that hold everything, but for stray files beside them."""
    paths = {file: tuple(file.name.split("/")) for file in files}
    if len({file.wrapper for file in files if file.wrapper or file.folder}) > 1:
        for file, path in paths.items():  # As with worn.zip beside good.zip, or test and train.
            wrapper = posixpath.basename(file.wrapper)
            if wrapper and (len(path) == 1 or wrapper.lower() in SPLIT_NAMES):
                paths[file] = (wrapper, *path)
    while len(_names_at(paths.values(), 0)) == 1 and _names_at(paths.values(), 1):
        paths = {file: path[1:] or path for file, path in paths.items()}
    return paths


def _sides(paths: dict[File, Parts], splits: dict[File, str]) -> dict[File, str]:
    """A validation folder is the test set if there is no other, and otherwise it trains.

    A class folder that lies beside the split's folders, as worn does beside test/worn, trains.
    """
    classes = _names_at([paths[file] for file in splits], 1)
    beside = {file: "train" for file, path in paths.items() if path[1:] and path[0] in classes}
    folders = {file: name.lower() for file, name in (beside | splits).items()}
    if len(names := set(folders.values())) < 2:
        return {}
    tested = names & _TEST or _VALIDATION
    return {file: "test" if name in tested else "train" for file, name in folders.items()}


def _is_pooled(labelled_by: dict[File, File], sides: dict[File, str]) -> bool:
    """Whether one manifest labels files of both sides."""
    pairs = {(labelled_by[file], side) for file, side in sides.items() if file in labelled_by}
    return len(pairs) > len({manifest for manifest, _ in pairs})


def _question(paths: list[Parts], depth: int) -> InputError | None:
    """Doubt a layout such as 2hp/ball, whose uppermost folders may be loads or days."""
    if depth:
        return _further_down(next(path[:-1] for path in paths if len(path) > depth + 1))
    uppermost = _names_at(paths, 0)
    if any(map(_STATE.search, uppermost)):
        return None
    named: dict[str, list[Parts]] = defaultdict(list)
    for path in paths:
        if state := _STATE.search(posixpath.splitext(path[-1])[0]):
            named[state[0].lower()].append(path)
    everywhere = [group[0] for group in named.values() if _names_at(group, 0) == uppermost]
    if len(everywhere) > 1:
        return _further_down(everywhere[1])
    subfolders = {path[:2] for path in paths if len(path) > 2}
    lower = sorted({name for _, name in subfolders})
    if not 1 < len(lower) < len(subfolders):  # Do the same subfolders recur?
        return None
    return InputError(
        f"Its classes could be the folders {listed(sorted(uppermost))} or their subfolders "
        f"{listed(lower)}. Say which with a ", SettingName("pattern"),
        ": {label}/*/* or {condition}/{label}/*.",
    )  # fmt: skip


def _class_depth(paths: Collection[Parts]) -> int:
    """Return the uppermost level with a folder that is named for a state, or 0 if none has."""
    for depth in range(_MAX_CLASS_DEPTH):
        names = _names_at(paths, depth)
        if any(map(_STATE.search, names)) and (len(names) > 1 or not depth):
            return depth
    return 0


def _names_at(paths: Collection[Parts], depth: int) -> set[str]:
    return {path[depth] for path in paths if len(path) > depth + 1}


def _further_down(example: Parts) -> InputError:
    return InputError(
        f"Its classes seem to lie further down, as in {'/'.join(example)}, so "
        f"{example[0]} is no class. Say where they are with a ", SettingName("pattern"),
        " such as {condition}/{label}/*, or list the recordings in a manifest.",
    )  # fmt: skip


def _not_classes(folders: set[str]) -> InputError:
    return InputError(
        f"Its subfolders {listed(sorted(folders))} are not classes. Load one as the data set "
        "and another as the test set, by its path or by a ", SettingName("pattern"),
        " such as train/{label}/*.",
    )  # fmt: skip
