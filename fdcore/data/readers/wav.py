"""WAV and FLAC. Whole-number samples are scaled to lie between −1 and 1."""

import io
import struct

import soundfile

from fdcore.core.errors import InputError
from fdcore.data import limits
from fdcore.data.metadata import Metadata
from fdcore.data.readers.header import Header
from fdcore.data.readers.table import Column, Table

# Recorders that stream write a size of about 2 or 4 GB, meaning "unknown".
_UNKNOWN_SIZE = 0x7FFF0000


def read(data: bytes, _given: Metadata) -> Table:
    # The library would return what is left of a cut-off file without a word.
    is_cut = (
        data[:4] == b"RIFF" and len(data) < struct.unpack_from("<I", data, 4)[0] < _UNKNOWN_SIZE
    )
    if is_cut or (data[:4] == b"RF64" and len(data) < struct.unpack_from("<Q", data, 20)[0]):
        raise InputError("It is cut off: its header promises more samples. Copy it again.")
    with soundfile.SoundFile(io.BytesIO(data)) as sound:
        limits.check_samples(sound.frames * sound.channels)
        signals = sound.read(dtype="float64", always_2d=True).T
        columns = [Column("", signal, role="signal") for signal in signals if signal.size]
        return Table(columns, Header(float(sound.samplerate)))
