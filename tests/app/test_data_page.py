import json
import re
import subprocess
import sys
import zipfile
from functools import partial
from io import BytesIO

import numpy as np
from playwright.sync_api import expect

import fdcore
from fdcore.plots.style import shortened
from tests.app import steps
from tests.app.samples import RATE, class_files, tone_file, write_files
from tests.data.test_ready_cut import windows

MARKUP = ("![x](x.png) **b**", "=1+1 <b>$x$</b> :red[y] www.example.invalid")


def type_label(tab, row, text, x=200):
    grid = tab.keyed("upload-table").locator(".dvn-scroller")
    cell = tab.keyed("upload-table").locator(f"#glide-cell-2-{row}")
    tab.repeat(
        lambda: grid.click(position={"x": x, "y": 50 + 33 * row}),
        partial(expect(cell).to_have_attribute, "aria-selected", "true"),
    )
    tab.page.keyboard.press("Enter")
    editor = tab.page.locator(".gdg-input")
    editor.fill(text)
    return editor, cell


def edit_label(tab, row, text):
    editor, cell = type_label(tab, row, text)
    editor.press("Enter")
    expect(cell).to_have_text(text)
    tab.idle()


def test_a_zip_of_class_folders_reaches_a_score(tab, tmp_path):
    files = class_files(level=0.12)
    steps.upload_zip(tab.open("data"), files | {"worn/broken.mat": b"MATLAB 5.0 cut off"})
    tab.shows("broken.mat")
    tab.page.reload()
    tab.ready().fill("Sample rate (Hz)", "4.000").shows("could be two numbers").idle()
    steps.use_upload(tab)
    steps.expect_choice(tab, "recipe", "robust")
    tab.click("Score it")
    data = fdcore.load_dataset(write_files(tmp_path, files), sample_rate=RATE)
    result = fdcore.evaluate(data, "robust")
    steps.expect_score(tab, result)
    assert steps.predictions(tab) == result.windows()["predicted"].tolist()

    _, packed = tab.download(tab.keyed("result-notebook").get_by_role("button"))
    zipfile.ZipFile(BytesIO(packed)).extractall(tmp_path)
    assert fdcore.load_dataset(tmp_path / "data-manifest.csv").digest == data.digest


def test_loose_files_are_labelled_in_the_table_and_edits_outlast_a_bad_file(tab):
    clipped = np.clip(np.random.default_rng(0).normal(size=RATE), -1, 1)
    files = {"good_1.csv": tone_file(200, 1), "worn_1.txt": "\n".join(map(str, clipped)).encode()}
    tab.open("data").upload(tab.keyed("drop-files"), files)
    tab.shows("2 recordings need a label").idle()
    edit_label(tab, 0, "as new")
    tab.shows("1 recording needs a label").idle()
    refusal = expect(tab.main.get_by_text("It needs a label"))
    tab.repeat(lambda: tab.click("Use these recordings"), refusal.to_be_visible)
    tab.finished().click("Start over").shows("Bring the table back")
    refusal.to_have_count(0)
    tab.idle().click("Bring the table back").shows("1 recording needs a label").idle()
    tab.upload(tab.keyed("drop-files"), {"cut.zip": b"PK\x03\x04", "worn_2.csv": tone_file(900, 2)})
    tab.shows("cut.zip").finished().select("upload-labels", "File names")
    expect(tab.main.get_by_text("a label:")).to_have_count(0)
    steps.use_upload(tab, "Uploaded files")
    manifest = steps.downloaded_table(tab, "manifest")
    is_left_out = manifest.iloc[:, 0].astype(str).str.startswith("#")
    assert ["cut.zip" in row for row in map(str, manifest[is_left_out].to_numpy())] == [True]
    assert manifest["label"][~is_left_out].tolist() == ["as new", "worn", "worn"]
    assert manifest["sample_rate"][~is_left_out].astype(float).tolist() == [RATE] * 3
    tab.shows("1 of 3 recordings are flagged: clipped")


def test_an_edit_reaches_the_manifest_at_once_and_the_score_waits_for_it(tab):
    files = {
        f"{side}/{name}": data
        for side, seed in (("train", 1), ("test", 2))
        for name, data in class_files(seed=seed).items()
    }
    steps.upload_zip(tab.open("data"), files)
    steps.use_upload(tab.shows("will be the test set"))
    tab.shows("Test set:").finished()
    type_label(tab, 4, "typed", x=270)
    assert "typed" in steps.downloaded_table(tab, "manifest")["label"].tolist()
    tab.shows("The table has changed")
    expect(tab.main.get_by_text("Score it")).to_have_count(0)


def test_a_refused_file_is_trimmed_and_a_column_gets_another_role(tab):
    def logged(times, seed):
        x, y = np.random.default_rng(seed).normal(size=(2, len(times))).round(3)
        return "\n".join(["t (ms),x,y", *map("{},{},{}".format, times, x, y)]).encode()

    files = {"good_1.csv": logged(range(600), 0), "worn_1.csv": logged(np.r_[:300, 900:1200], 1)}
    tab.open("data").upload(tab.keyed("drop-files"), files)
    tab.shows("jumps in row 302").finished().main.get_by_text(
        "Show how a file is read"
    ).last.click()
    expect(tab.idle().keyed("first-rows")).to_contain_text("t (ms)")
    tab.select("upload-file", "worn_1.csv").fill("Trim: stop (s)", 0.3)
    expect(tab.main.get_by_text("jumps in row")).to_have_count(0)
    tab.finished().fill("Pattern of names", "{label}_*")
    grid = tab.keyed("column-roles").locator(".dvn-scroller")
    place = {"x": grid.bounding_box()["width"] / 2, "y": 50 + 33 * 2}
    tab.repeat(
        lambda: grid.dblclick(position=place), tab.page.get_by_role("option", name="not used").click
    )
    expect(tab.keyed("upload-table").locator("#glide-cell-4-1")).to_have_text("x")
    tab.finished().click("Use these recordings").shows("1 channel.").shows("Trimmed by start")

    table = windows(128, count=1)[1].to_csv().encode()
    tab.finished().click("Start over").upload(tab.keyed("drop-files"), {"cut.csv": table})
    tab.shows("as ready-cut windows").finished().fill("Sample rate (Hz)", RATE)
    tab.finished().click("as ready-cut windows").shows("windows of 128 samples")


def test_markup_in_labels_stays_text(tab, tmp_path):
    files = {name.replace("/", "-"): data for name, data in class_files().items()}
    rows = [f'{name},"{MARKUP[name.startswith("worn")]}"' for name in files]
    steps.upload_zip(
        tab.open("data"), files | {"list.csv": "\n".join(["path,label", *rows])}, "*a*"
    )
    steps.use_upload(tab, "*a*")
    expect(tab.main.locator("h3")).to_have_text("*a*")
    tab.go("Pipeline").shows("Lowest recall").finished()
    expect(tab.keyed("confusion").locator(".ytick text")).to_have_text(shortened(MARKUP))
    steps.save_run(tab, MARKUP[1])
    shown = tab.main.inner_text().replace("\u2060", "")
    assert f"Saved as {MARKUP[1]}" in shown
    assert any(f"Lowest recall: {label}" in shown for label in MARKUP)
    expect(tab.main.locator("img, .katex:visible, a[href*=example]")).to_have_count(0)
    assert set(steps.predictions(tab)) == {MARKUP[0], f"'{MARKUP[1]}"}


def test_a_manifest_by_path_scores_as_on_the_command_line(tab, tmp_path):
    for name, seed in {"train": 1, "test": 2}.items():
        files = class_files(seed=seed, level=0.12)
        rows = [f"{name}/{path},{path.split('/')[0]},{RATE}" for path in files]
        write_files(tmp_path / name, files)
        (tmp_path / f"{name}.csv").write_text("\n".join(["path,label,sample_rate", *rows]))
    command = [sys.executable, "-m", "fdcore", "evaluate", "train.csv", "--test=test.csv", "--json"]
    printed = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE)

    field = "A manifest, or a folder or zip with a subfolder a class"
    tab.open("data").view("From a path").fill(field, tmp_path / "missing.csv").click("Load")
    tab.shows("no such file").fill(field, f'"{tmp_path / "train.csv"}"').click("Load")
    steps.expect_choice(tab, "data", "train")
    tab.finished().go("Pipeline").shows("Lowest recall").finished().go("Data")
    tab.finished().main.get_by_text("Load a separate test set").click()
    tab.fill(field, tmp_path / "test.csv").click("Load").shows("Test set:").go("Pipeline")
    expected = json.loads(printed.communicate()[0])
    tab.shows("Split: separate test set")
    expect(tab.keyed("accuracy")).to_contain_text(f"{expected['accuracy']:.1%}")
    expect(tab.keyed("accuracy")).not_to_contain_text("previous run")
    windows = steps.downloaded_table(tab.finished().view("Tables"), "windows")
    confusion = windows.groupby(["true", "predicted"]).size().unstack(fill_value=0)
    assert confusion.to_numpy().tolist() == expected["confusion"]


def test_rigs_downloads_and_pictures(tab):
    tab.open("data").view("CWRU bearings").shows("Case Western Reserve University")
    tab.click("MB and use").shows("follow the steps")
    addresses = tab.main.locator("code").filter(has_text=".mat").last.text_content().split()
    assert len(addresses) == 40
    assert all(re.fullmatch(r"http://127\.0\.0\.1:\d+/\d+\.mat", one) for one in addresses)
    steps.expect_choice(tab, "data", "Simulated bearing rig")
    tab.view("Simulated rig").select("rig", "motor").fill("Specimens", 1).click("Simulate")
    steps.expect_choice(tab, "data", "Simulated induction motor (specimens=1)")

    plot = tab.finished().keyed("waveform").locator(".nsewdrag").first
    plot.hover(position={"x": 200, "y": 20})
    tab.page.mouse.down()
    for x in (215, 230):
        plot.hover(position={"x": x, "y": 20}, force=True)
    tab.page.mouse.up()
    tab.shows("Show all").idle()
    # Unthinned, a line goes by its first time and its step.
    tab.page.wait_for_function(
        "document.querySelector('.st-key-waveform .js-plotly-plot')?.data?.[0].x0 > 0"
    )
    for view in ("Spectrum", "Spectrogram"):
        expect(tab.view(view).keyed(view.lower())).to_contain_text("Frequency (Hz)")
