import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fdcore import InputError, load_dataset
from fdcore.data.files import File
from fdcore.data.manifest import is_manifest, manifest_text, read_manifest
from tests.data.files import CLASSES, CLEAN, csv_bytes, load, one_file, zip_bytes


def test_a_manifest_inside_a_zip_is_obeyed_and_the_source_loads_again(tmp_path):
    dataset = load_dataset(one_file(tmp_path, zip_bytes(CLASSES | {"list.csv": CLEAN}), "r.zip"))
    assert dataset.classes == ("NA", "défaut")
    assert load_dataset(dataset.source).digest == dataset.digest


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(",", ";").replace("1797.5", "1797,5").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", ",,\r\n\r\n").encode("utf-8-sig"),
        "My rig, May\n\n" + CLEAN.replace(",", ", ") + ",,,\n",
        CLEAN.replace("path,label,sample_rate,rpm", "File,CLASS,Sample Rate (Hz),RPM"),
        CLEAN.replace("rpm\n", "rpm\n,,Hz,rpm\n"),
        CLEAN.replace("good/2.csv", "GOOD\\2.CSV").replace("12000", "12 kHz"),
    ],
)
def test_manifests_as_people_save_them(tmp_path, saved):
    assert load(tmp_path, saved).digest == load(tmp_path, CLEAN).digest


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("rpm", "speciman", "Rename it to specimen"),
        ("rpm", "rmp", "Rename it to rpm"),
        ("rpm", "load", "Rename it to condition"),
        ("rpm", "split", "would not be obeyed"),
        ("rpm", "Label", "Two columns"),
        ("label", "lable", "Rename it to label"),
        ("12000", '"12,000"', "Row 2, .*could be 12000 or 12"),
        ("900", "fast", "Row 3: The rpm must be a number"),
        ("1797.5", "1797,5", "Row 2: It has more cells"),
        ("NA", "", "good/2.csv: It needs a label"),
        ("worn/1", "worn/7", "worn/7.txt: There is no such file"),
    ],
)
def test_manifest_mistakes_are_named(tmp_path, old, new, cause):
    with pytest.raises(InputError, match=cause):
        load(tmp_path, CLEAN.replace(old, new))


def test_a_mistake_names_the_manifest_once(tmp_path):
    with pytest.raises(InputError, match=r"^[^:]+\.csv: Row 3: "):
        load(tmp_path, CLEAN.replace("900", "fast"))


def test_options_fill_blanks_and_come_back_with_the_source(tmp_path):
    dataset = load(
        tmp_path, CLEAN.replace("900", "NA"), rpm=12.345, channel=[0], teeth="32:96|48:80"
    )
    assert [entry.machine.rpm for entry in dataset] == [1797.5, 12.345]
    assert load_dataset(dataset.source).digest == dataset.digest
    with pytest.raises(InputError, match="gives every recording its sample_rate"):
        load(tmp_path, CLEAN, sample_rate=48_000)


def test_an_unrelated_column_is_noted(tmp_path):
    assert "operator" in load(tmp_path, CLEAN.replace("rpm", "operator")).notes[0]


def test_letter_case_does_not_split_a_class(tmp_path):
    assert load(tmp_path, CLEAN.replace("défaut", "na")).classes == ("NA",)


@pytest.mark.parametrize("path", ["../secret.csv", "..\\secret.csv", "{}", "link.csv", "LINK.csv"])
def test_nothing_outside_the_root_is_read(tmp_path, path):
    secret, root = one_file(tmp_path, csv_bytes(rate=1000), "secret.csv"), tmp_path / "upload"
    table = pd.DataFrame({"path": [path.format(secret)], "label": ["a"]})
    manifest = one_file(root, table.to_csv(index=False), "m.csv")
    (root / "link.csv").symlink_to(secret)
    assert len(load_dataset(manifest)) == 1
    with pytest.raises(InputError, match="outside"):
        load_dataset(manifest, inside=root)


def test_a_zipped_manifest_is_confined_to_its_zip(tmp_path):
    secret = one_file(tmp_path, csv_bytes(rate=1000))
    with pytest.raises(InputError, match="outside"):
        load_dataset(
            one_file(tmp_path, zip_bytes(CLASSES | {"m.csv": f"path,label\n{secret},a"}), "r.zip")
        )


TEXTS = st.text(st.sampled_from("=+-@'\",;\t\n#a1é内 "), min_size=1).map(str.strip).filter(bool)


@given(st.lists(TEXTS, min_size=1, max_size=4), st.sampled_from([12.345, 66666.67, 12000.0]))
def test_written_text_is_no_formula_and_reads_back(tmp_path_factory, texts, rate):
    path = tmp_path_factory.mktemp("manifest") / "m.csv"
    table = pd.DataFrame({"path": texts, "label": texts, "sample_rate": rate})
    path.write_bytes(manifest_text(table).encode("utf-8-sig"))
    assert not pd.read_csv(path, dtype=str).label.str.startswith(tuple("=+-@")).any()
    manifest = read_manifest(File("m.csv", path))
    rows = [(row.name, row.given.label, row.given.sample_rate) for row in manifest.rows]
    assert rows == [(text, text, rate) for text in texts]


def test_a_newer_manifest_is_refused(tmp_path):
    with pytest.raises(InputError, match="format 2"):
        load(tmp_path, "path,label,manifest_version\ngood/2.csv,a,2")


def test_a_speed_that_only_some_recordings_have_is_noted(tmp_path):
    (note,) = load(tmp_path, CLEAN.replace(",900", ",")).notes
    assert note.startswith("The speed of worn/1.txt must be given too")


def test_a_whole_number_is_one_class_with_or_without_its_point(tmp_path):
    manifest = "path,label\ngood/2.csv,1\ngood/10.csv,1.0\nworn/1.txt,10\n"
    assert load(tmp_path, manifest, sample_rate=1000).classes == ("1", "10")


def test_a_bearing_number_may_be_written_as_a_decimal(tmp_path):
    dataset = load(tmp_path, "path,label,bearing\ngood/2.csv,a,6205.0\n", sample_rate=1000)
    assert dataset[0].machine.bearing.text == "6205"


def test_a_workbook_is_no_manifest(tmp_path):
    pd.DataFrame({"path": ["1.csv"], "label": ["a"]}).to_excel(tmp_path / "m.xlsx")
    with pytest.raises(InputError, match="a CSV file with the columns path and label"):
        load_dataset(tmp_path / "m.xlsx")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("path;\na.csv;\nb.mat;\n", True),
        ("File,Operator\na.csv,Ann\n", True),
        ("path,rpm\n2003.10.22.12.06.24,2000\n", True),
        ("File,run 1\nTime,x\n0.1,2\n0.2,3\n", False),
        ("File;Channel;Sample rate\nrun.dat;1;25600\n0,1\n-0,2\n0,3\n", False),
        ("File\nrun.dat\n0.1\t2\n0.2\t3\n", False),
    ],
)
def test_a_list_of_files_is_told_from_a_recording_s_titles(text, expected):
    assert is_manifest(text.encode()) == expected
