"""From a loaded entry back to its manifest row."""

from fdcore.data.dataset import Entry, as_text
from fdcore.data.entries import FileReader
from fdcore.data.recording import ChannelChoice


def manifest_columns(entry: Entry) -> dict[str, str]:
    """Return the cells besides path and label that load the entry again; none without a file."""
    reader, machine = entry.read, entry.machine
    if not isinstance(reader, FileReader):
        return {}
    cells = {
        "sample_rate": entry.sample_rate,
        "channel": _joined(reader.channel),
        "rpm": machine.rpm,
        "condition": entry.condition,
        "specimen": entry.specimen,
        "bearing": machine.bearing and machine.bearing.text,
        "teeth": machine.gears and machine.gears.text,
        "tacho_channel": _joined(reader.tacho_channel),
        "pulses_per_turn": reader.pulses_per_turn,
    }
    return {column: text for column, cell in cells.items() if (text := as_text(cell))}


def _joined(choice: ChannelChoice) -> object:
    return "|".join(map(str, choice)) if isinstance(choice, list | tuple) else choice
