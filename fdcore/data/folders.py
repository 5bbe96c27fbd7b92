"""What a folder's layout says: its manifest, or a label for each file."""

import os
import re
from pathlib import Path

from fdcore.core.errors import InputError
from fdcore.data.files import check_inside, find_recordings
from fdcore.data.manifest import is_manifest
from fdcore.data.recording import listed

MANIFEST_NAME = "manifest.csv"
SPLIT_NAMES = {"train", "training", "test", "testing", "val", "valid", "validation"}
_HEALTHY = re.compile(r"(?<![a-z])(healthy?|normal|good|baseline|ok)(?![a-z])", re.I)


def top_folder(folder: Path, files: list[Path]) -> Path:
    """Step through the wrappers that zipping a folder adds."""
    shared = Path(os.path.commonpath([file.parent for file in files] or [folder]))
    # A folder that holds every file itself is the one class there is.
    only_class = shared != folder and all(file.parent == shared for file in files)
    return shared.parent if only_class else shared


def find_manifest(folder: Path, *, inside: Path | None = None) -> Path | None:
    """Return the manifest among the folder's uppermost files, if it has one."""
    files = find_recordings(folder)
    depth = min((len(file.parts) for file in files), default=0)
    uppermost = [file for file in files if len(file.parts) == depth]
    for file in uppermost:
        check_inside(file, inside)
    manifests = [file for file in uppermost if is_manifest(file)]
    preferred = [file for file in manifests if file.name.lower() == MANIFEST_NAME] or manifests
    if len(preferred) > 1:
        names = [file.relative_to(folder).as_posix() for file in preferred]
        raise InputError(f"It holds several manifests: {listed(names)}. Choose one of them.")
    return preferred[0] if preferred else None


def class_labels(folder: Path, files: list[Path]) -> dict[Path, str | None]:
    """Label each file with its class folder. A file outside those gets None."""
    top = top_folder(folder, files)
    folders = {file: file.relative_to(top).parts[:-1] for file in files}
    return {file: names[0] if names else None for file, names in folders.items()}


def check_class_level(folder: Path, files: list[Path]) -> None:
    """Refuse a layout such as 2hp/healthy, whose upper folders are loads or days."""
    top = top_folder(folder, files)
    paths = sorted({file.parent.relative_to(top).parts for file in files})
    if any(_HEALTHY.search(parts[0]) for parts in paths if parts):
        return
    lower = [parts for parts in paths if any(map(_HEALTHY.fullmatch, parts[1:]))]
    if lower:
        raise InputError(
            f"Its classes seem to lie further down, as in {'/'.join(lower[0])}, so "
            f"{lower[0][0]} is no class. Put the class folders on top, or list the recordings "
            "in a manifest, with the upper folders as their condition or specimen."
        )
