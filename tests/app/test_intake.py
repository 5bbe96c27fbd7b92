"""What the pages show of dropped files, and what they forget with them."""

import numpy as np

import fdcore
from fdcore.ui.runtime import state
from fdcore.ui.views.data.upload import UploadState
from tests.app.samples import RATE, class_files, write_files, zipped
from tests.app.test_upload_table import BROKEN, RIG, SPLIT
from tests.app.uploading import files


def drop(app, dropped, label="Files or a zip"):
    (zone,) = (zone for zone in app.test.file_uploader if zone.label == label)
    zone.set_value([(name, data, "text/plain") for name, data in dict(dropped).items()])
    return app.draw().finished()


def use(app, files):
    drop(app, {"rig.zip": zipped(files)}).set("Sample rate (Hz)", str(RATE))
    return app.click("Use these recordings").finished()


def test_a_test_folder_is_no_test_set_of_other_data(app):
    assert "Test set:" in use(app.go("Data"), SPLIT).text
    split, app.kept.data = app.kept.data, state.simulated(state.FIRST_DATA)
    assert "Test set:" not in app.draw().text
    app.kept.data = split
    assert "Test set:" in app.draw().text
    assert "Test set:" not in use(app.click("Start over"), class_files()).text
    assert app.kept.test is None


def test_a_bad_rate_is_refused_and_refused_files_leave_a_way_out(app):
    drop(app.go("Data"), {"a.csv": BROKEN, "b.zip": b"PK", "c.json": b"{}"})
    assert all(name in app.text for name in ("a.csv: ", "b.zip: ", "c.json: "))
    drop(app.click("Start over"), files("good/1.csv")).set("Sample rate (Hz)", "-5")
    assert "not in use" in app.text
    assert app.kept.pages[UploadState].table.fills == {}
    assert app.tables[0]["path"].tolist() == ["good/1.csv"]


def test_the_page_asks_which_file_a_loose_one_replaces(app):
    drop(drop(app.go("Data"), {"rig.zip": zipped(RIG)}), files("run1.csv", start=9))
    (question,) = (label for label in app.widgets() if label.startswith("Which file does"))
    assert "run1.csv" in app.tables[0]["path"].tolist()
    app.set(question, 0)
    assert app.tables[0].set_index("path")["label"]["healthy/run1.csv"] == "healthy"
    assert "Left out" not in app.text


def test_trend_forgets_the_details_of_another_path_and_lists_every_file(app, tmp_path):
    recordings = {f"{n}.csv": data for n, data in enumerate(class_files().values())}
    first, second = (write_files(tmp_path / name, recordings) for name in "ab")
    path = "Or a file, folder or zip path"
    app.go("Trend").set(path, str(first)).set("Sample rate (Hz)", str(RATE)).finished()
    assert "no sample rate" not in app.text
    app.set("Same machine", "One machine").finished()
    assert "no sample rate" in app.set(path, str(second)).finished().text
    answers = [box.value for box in app.test.selectbox if box.label == "Same machine"]
    assert answers == ["Ask if in doubt"]
    (label,) = (zone.label for zone in app.test.file_uploader)
    drop(app, recordings | {"cut.zip": b"PK", "setup.json": b"{}"}, label)
    app.set("Sample rate (Hz)", str(RATE)).finished()
    assert all(name in app.text for name in ("cut.zip", "setup.json"))
    trend = app.kept.results["trend"].value
    fdcore.write_report(trend, tmp_path / "report.html")
    for download in (
        trend.table().to_csv(),
        (tmp_path / "report.html").read_text(encoding="utf-8"),
    ):
        assert all(name in download for name in ("cut.zip", "setup.json"))


def test_trend_leaves_out_a_single_file_until_it_is_taken_back(app):
    recordings = {f"{n}.csv": data for n, data in enumerate(class_files().values())}
    last = recordings.popitem()
    drop(app.go("Trend"), recordings, "Dated recordings, or a zip")
    app.set("Sample rate (Hz)", str(RATE)).finished().set("Leave out", [1]).finished()
    assert "1.csv: You left it out." in drop(app, [last], "Add later recordings").text
    (machine,) = app.kept.results["trend"].value.ranked
    assert sorted(machine.history.names) == sorted({*recordings, last[0]} - {"1.csv"})
    assert "You left it out" not in app.set("Leave out", []).finished().text


def test_flags_follow_new_names_and_a_test_set_outlasts_other_data(app, tmp_path):
    clipped = np.clip(np.random.default_rng(0).normal(size=RATE), -1, 1)
    for name in ("a/good/old", "b/good/new", "c/bent/x"):
        (tmp_path / name).parent.mkdir(parents=True)
        np.savez(tmp_path / name, x=clipped, fs=RATE)

    def load(folder, **inputs):
        app.go("Data", data_source="From a path", data_path=str(tmp_path / folder), **inputs)
        return app.click("Load").finished()

    assert load("a").tables[0]["Recording"].tolist() == ["good/old.npz"]
    assert load("b").tables[0]["Recording"].tolist() == ["good/new.npz"]
    assert "Test set:" in load("b", as_test=True).text
    text = load("c", as_test=False, data_pattern="{label}.npz").text
    assert "classes that these data lack: good" in text
    assert "Test set:" in text


def test_the_last_of_many_classes_can_be_looked_at(app):
    use(app.go("Data"), dict(files(*(f"class {n:02}/1.csv" for n in range(17)))))
    assert "class 16" not in str(app.figures)
    assert "Classes 13 to 17" in app.widgets()["Classes"].options
    assert "class 16" in str(app.set("Classes", 12).figures)


def test_the_list_of_data_leads_to_the_data_page(app):
    app.go("Data").set("Data", "Your own files, CWRU, other rigs…")
    assert app.widgets()["Data"].value == "Simulated bearing rig"
    app.go("Papers").set("Data", "Your own files, CWRU, other rigs…")
    assert app.kept.page == "Data"
