"""A zip is read where it lies, whatever its names are."""

import io
import struct
import zipfile
import zlib

import numpy as np
import pytest

import fdcore
from fdcore.data import archives
from tests.data.files import csv_bytes, noise, one_file, zip_bytes


def test_names_that_a_disk_would_refuse_or_confuse_lose_nothing(tmp_path):
    names = ["good/10:30.csv", "good/10:45.csv", "good/CON.csv", "worn/Run.csv", "worn/run.csv"]
    files = {name: csv_bytes(seed) for seed, name in enumerate(names)}
    data = fdcore.load_dataset(one_file(tmp_path, zip_bytes(files), "rig.zip"), sample_rate=1000)
    assert [entry.name for entry in data] == names
    for seed, entry in enumerate(data):
        np.testing.assert_array_equal(entry.load().signals, [noise(seed)])


def test_a_zip_can_be_replaced_and_its_data_set_then_says_so(tmp_path):
    path = one_file(
        tmp_path, zip_bytes({"a/1.csv": csv_bytes(0), "b/1.csv": csv_bytes(1)}), "r.zip"
    )
    data = fdcore.load_dataset(path, sample_rate=1000)
    one_file(tmp_path, zip_bytes({"a/1.csv": csv_bytes(2)}), "new.zip").replace(path)
    for entry in data:
        with pytest.raises(fdcore.InputError, match="has changed"):
            entry.load()


def test_a_damaged_file_in_a_zip_costs_a_batch_only_itself(tmp_path):
    packed = bytearray(zip_bytes({"1.csv": csv_bytes(0), "2.csv": csv_bytes(1)}))
    packed[-500] ^= 0xFF
    (failure,) = fdcore.check(one_file(tmp_path, bytes(packed), "r.zip"), sample_rate=1000).failures
    assert (failure.name, "damaged" in failure.error) == ("2.csv", True)


def legacy_zip(folder, encoding, labels):
    names = [label.encode(encoding) for label in labels]
    stand_ins = [letter * len(name) for letter, name in zip("QZ", names, strict=True)]
    data = zip_bytes({f"{stand_in}/1.csv": csv_bytes(rate=1000) for stand_in in stand_ins})
    for stand_in, name in zip(stand_ins, names, strict=True):
        data = data.replace(f"{stand_in}/".encode(), name + b"/")
    return one_file(folder, data, "rig.zip")


@pytest.mark.parametrize(
    ("encoding", "labels"),
    [
        ("cp932", ("正常", "異常")),
        ("cp949", ("고장", "정상")),
        ("big5", ("故障", "正常")),
        ("cp852", ("dobry", "zużyty")),
    ],
)
def test_names_in_a_code_page_are_read_with_a_note(tmp_path, encoding, labels):
    data = fdcore.load_dataset(legacy_zip(tmp_path, encoding, labels))
    assert data.classes == labels
    assert "does not say how its names are encoded" in data.notes[0]


@pytest.mark.parametrize(
    ("encoding", "labels"),
    [("cp1252", ("défaut", "sain")), ("cp874", ("ปกติ", "เสียหาย")), ("cp862", ("תקין", "פגום"))],
)
def test_names_that_read_in_several_ways_make_no_classes(tmp_path, encoding, labels):
    with pytest.raises(fdcore.InputError, match="can be read in several ways"):
        fdcore.load_dataset(legacy_zip(tmp_path, encoding, labels))


def test_a_name_from_the_unicode_path_field_is_kept():
    name, packed = "正常/a.csv", io.BytesIO()
    member, raw = zipfile.ZipInfo("XXXX/a.csv"), name.encode("gbk")
    field = struct.pack("<BL", 1, zlib.crc32(raw)) + name.encode()
    member.extra = struct.pack("<HH", 0x7075, len(field)) + field
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(member, "1")
    with zipfile.ZipFile(io.BytesIO(packed.getvalue().replace(b"XXXX/a.csv", raw))) as archive:
        assert archives.member_names(archive)[0] == [name]
        archive.infolist()[0].filename = name  # As Python does from 3.12.
        assert archives.member_names(archive) == ([name], None)
