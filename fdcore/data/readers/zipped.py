"""A zip that holds one recording. Several files in it are that recording's channels."""

import io
import posixpath
import zipfile

from fdcore.core.errors import InputError, about
from fdcore.data import limits
from fdcore.data.archives import member_names
from fdcore.data.files import clean_name, is_document, is_litter, natural_order
from fdcore.data.metadata import Metadata
from fdcore.data.readers.contents import Contents, joined
from fdcore.data.readers.formats import ZIP, format_of, parse


def read(data: bytes, given: Metadata) -> Contents:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" in archive.namelist():
            return parse(data, "workbook.xlsx", given)
        names = map(clean_name, member_names(archive)[0])
        files = {
            name: member
            for name, member in zip(names, archive.infolist(), strict=True)
            if not (member.is_dir() or is_litter(name) or is_document(name))
        }
        limits.check_unpacked_file(sum(member.file_size for member in files.values()))
        if len({posixpath.dirname(name) for name in files}) > 1:
            raise InputError("It holds several folders, so load it as a data set.")
        parts, samples = {}, 0
        for path in sorted(files, key=natural_order):
            name = posixpath.basename(path)
            with about(name):
                inner = archive.read(files[path])
                if format_of(inner, name) is ZIP:
                    raise InputError("A zip inside a zip is not one recording. Unpack it first.")
                parts[name] = parse(inner, name, given)
            samples += sum(len(channel.samples) for channel in parts[name].channels)
            limits.check_samples(samples)
    return joined([*parts.items()])
