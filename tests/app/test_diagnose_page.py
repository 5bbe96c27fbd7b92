from io import BytesIO

import numpy as np
from playwright.sync_api import expect

import fdcore
from tests.app import steps
from tests.app.samples import QUICK, RATE, class_files, tone_file, write_files


def test_a_model_trained_in_the_app_names_a_new_specimens_fault_and_downloads(tab):
    tab.open("data").select("recipe", "robust").go("Diagnose")
    expect(tab.keyed("verdict")).to_contain_text("inner")
    tab.shows("Fault: inner race").shows("without which the probability is").finished()
    _, saved = tab.download(tab.main.get_by_role("button", name="Save the model"))
    assert fdcore.load_model(BytesIO(saved)).classes == ("normal", "inner", "outer", "ball")


def test_an_opened_model_labels_a_batch_and_names_the_bad_file(tab, tmp_path):
    data = fdcore.load_dataset(write_files(tmp_path, class_files()), sample_rate=RATE)
    model = fdcore.train(data, QUICK).to_bytes()
    tab.open("diagnose").view("Open").upload(tab.keyed("drop-model"), {"m.fdmodel": b"no model"})
    tab.shows("not an fdcore model").upload(tab.keyed("drop-model"), {"m.fdmodel": model})
    files = {"a.csv": tone_file(900, 7), "b.csv": b"1\n2\n3\n", "c.csv": tone_file(200, 8)}
    files |= {"d.json": b"{}", "e.zip": b"PK damaged", "f.csv": tone_file(1400, 9)}
    tab.shows("Opened from m.fdmodel").finished().upload(tab.keyed("drop-new"), files)
    tab.shows("states no sample rate").finished().fill("Sample rate (Hz)", RATE)
    expect(tab.keyed("verdict")).to_contain_text("worn")
    rows = steps.downloaded_table(tab.shows("Give the speed").finished(), "diagnoses")
    rows = rows.set_index("recording").sort_index()
    assert rows["verdict"].tolist() == ["worn", "", "healthy", "", "", "Cannot tell"]
    assert [bool(error) for error in rows["error"]] == [False, True, False, True, True, False]
    tab.shows("3 diagnosed, 2 failed, 1 not used").select("diagnosed", "f.csv")
    expect(tab.keyed("verdict")).to_contain_text("Cannot tell")
    expect(tab.shows("What would help").main.get_by_text("Probability", exact=True)).to_have_count(
        0
    )
    _, report = tab.download(tab.main.get_by_role("button", name="Report"))
    assert all(name.encode() in report for name in files)


def test_an_uploaded_manifest_describes_its_files_and_names_no_others(tab, tmp_path):
    data = fdcore.load_dataset(write_files(tmp_path, class_files()), sample_rate=RATE)
    model = fdcore.train(data, QUICK).to_bytes()
    tab.open("diagnose").view("Open").upload(tab.keyed("drop-model"), {"m.fdmodel": model})
    files = {"a.csv": tone_file(900, 7), "list.csv": f"path,sample_rate\na.csv,{RATE}".encode()}
    tab.shows("About this model").finished().upload(tab.keyed("drop-new"), files)
    tab.shows("Give the speed").finished()
    expect(tab.keyed("verdict")).to_contain_text("worn")
    outside = f"path,sample_rate\n{tmp_path}/worn/1.csv,{RATE}".encode()
    tab.upload(tab.keyed("drop-new"), {"list.csv": outside})
    tab.shows("1 diagnosed, 1 failed").finished().select("diagnosed", "1.csv")
    tab.shows("outside the uploaded files")


def test_the_evidence_needs_no_model(tab):
    rig = fdcore.simulate("bearing", rpm=1800, specimens=1, seconds=2, severity=2)
    entry, file = rig.where(label="outer").entries[0], BytesIO()
    np.save(file, entry.load().signals[0])
    tab.open("diagnose").view("None").shows("The physical evidence alone")
    tab.finished().upload(tab.keyed("drop-new"), {"pump.npy": file.getvalue()})
    tab.shows("states no sample rate").finished().fill("Sample rate (Hz)", entry.sample_rate)
    tab.fill("Speed (rpm)", 1800).fill("Bearing", entry.machine.bearing.text)
    tab.shows("Fault: outer race").shows("1,800 rpm, as given")
    assert steps.downloaded_table(tab.finished(), "checks")["label"].tolist() == ["outer"]
    origins = {
        "Chosen band": "2000 to 4000 Hz",
        "Prewhitened": "0 to 6000 Hz, prewhitened",
        "VMD mode": "mode 4",
    }
    for view, origin in origins.items():
        spectrum = tab.view(view).keyed("envelope-spectrum")
        expect(spectrum).to_contain_text(origin)
        expect(spectrum).to_contain_text("outer race")
    expect(tab.view("Kurtogram").keyed("kurtogram")).to_contain_text("Spectral kurtosis")
    tab.upload(tab.keyed("drop-new"), {"fan.npy": file.getvalue()})
    tab.shows("states no sample rate")
    expect(tab.main.get_by_role("textbox", name="Speed (rpm)")).to_have_value("")


def test_on_a_phone_the_verdict_is_in_view(tab):
    tab.page.set_viewport_size({"width": 390, "height": 844})
    tab.open("diagnose").view("None").finished()
    expect(tab.keyed("verdict")).to_be_in_viewport(ratio=1)
    files = {"a.csv": tone_file(900, 7), "b.csv": tone_file(200, 8)}
    tab.upload(tab.keyed("drop-new"), files)
    tab.shows("states no sample rate").finished().fill("Sample rate (Hz)", RATE).finished()
    tab.main.evaluate("main => main.scrollTo(0, 0)")
    expect(tab.keyed("verdict")).to_be_in_viewport(ratio=1)


def test_the_form_shows_the_guessed_meanings_and_a_change_counts_without_training(app):
    app.go("Diagnose").finished()
    trained = app.kept.jobs.get("train")
    assert app.widgets()["Healthy class"].value == ["normal"]
    assert app.widgets()["outer"].value == ["outer"]
    app.set("Healthy class", ["inner"]).finished()
    assert app.kept.jobs.get("train") is trained
    assert "Healthy class: inner" in app.text
    assert app.test.metric[0].value.startswith("Abnormal")
