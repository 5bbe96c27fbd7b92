"""Reading a recording from any supported file."""

from pathlib import Path

from fdcore.data.files import about, find_recordings, read_bytes
from fdcore.data.readers.contents import FileInfo
from fdcore.data.readers.formats import parse
from fdcore.data.recording import ChannelChoice, Recording

__all__ = ["FileInfo", "find_recordings", "inspect_file", "read_recording"]


def read_recording(
    path: str | Path,
    *,
    sample_rate: float | None = None,
    channel: ChannelChoice = None,
    tacho_channel: ChannelChoice = None,
    pulses_per_turn: float | None = None,
) -> Recording:
    """Read a MATLAB, text, Excel, WAV, NumPy, Parquet, TDMS or UFF file, or a zip of one.

    `channel` is a name, an index from 0, a list, or several joined by "|"; it is needed
    where channels differ in length or rate. Time and index columns are not channels.
    The result's `sample_rate` is None if neither the file nor the caller states one.
    """
    path = Path(path).expanduser()
    with about(path.name):
        return parse(read_bytes(path), path.name).recording(
            sample_rate=sample_rate,
            channel=channel,
            tacho_channel=tacho_channel,
            pulses_per_turn=pulses_per_turn,
            name=path.name,
        )


def inspect_file(path: str | Path) -> FileInfo:
    """Tell a file's channels with their lengths, its rate, and what was left out and why."""
    path = Path(path).expanduser()
    with about(path.name):
        return parse(read_bytes(path), path.name).info(path.name)
