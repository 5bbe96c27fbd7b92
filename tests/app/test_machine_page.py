"""The Machine page, its lab, and listening."""

import base64
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

import fdcore
from fdcore.data.simulation.explanations import EXPLANATIONS
from fdcore.plots.machines import draw_machine
from fdcore.signal.spectra import amplitude_spectrum
from fdcore.ui.lessons.course import COURSE
from fdcore.ui.runtime.state import FIRST_RECIPE
from fdcore.ui.views.machine.setup import Setup, mystery_setup, record
from tests.app.scripted import ROOT

FAULTS = [(rig, fault) for rig, faults in EXPLANATIONS.items() for fault in list(faults)[1:]]


@pytest.fixture
def page(app):
    app.kept.recipe = fdcore.load_recipe("robust")
    return app


def drawn(trace):
    return np.frombuffer(base64.b64decode(trace["y"]["bdata"]), np.float32)


@pytest.mark.parametrize(("rig", "fault"), FAULTS)
def test_the_formula_gives_a_line_that_the_fault_raises(rig, fault):
    setup = Setup(rig, fault, severity=2, rpm=1560, noise=0.5)
    rate = setup.explanation.rate
    sums = re.sub(r"\\tfrac(\d|{.+?})(\d|{.+?})", r"(\1/\2)", rate.numbers)
    sums = sums.translate(str.maketrans("{}", "()")).replace(") (", ")*(").replace(r"\times", "*")
    assert eval(sums) == pytest.approx(rate.order, rel=1e-3)
    hertz = rate.order * 26 * (3 if fault == "wear" else 1)
    assert f"{rate.order * 26:.1f}" in rate.formula(1560)

    def heights(recording):
        signal, sample_rate = recording.signals[0], recording.sample_rate
        envelope = fdcore.demodulate(
            signal, sample_rate=sample_rate, band=(400, 0.42 * sample_rate)
        )
        spectra = [amplitude_spectrum(signal, sample_rate=sample_rate)]
        spectra.append((envelope.frequencies, envelope.amplitudes))
        return np.array([y[abs(x - hertz) < 0.5 + hertz / 100].max() for x, y in spectra])

    assert (heights(record(setup)) / heights(record(setup.healthy))).max() > 2


@pytest.mark.parametrize(("rig", "fault"), FAULTS)
def test_a_drawing_shows_its_flaw_and_only_then(rig, fault):
    flawed, sound = (
        ElementTree.fromstring(draw_machine(rig, state).svg) for state in (fault, None)
    )

    def is_red(part):
        return not {"flaw", "#D55E00"}.isdisjoint(part.attrib.values())

    assert any(map(is_red, flawed.iter()))
    assert not any(map(is_red, sound.iter()))


def test_the_figures_formula_and_verdicts_follow_the_controls(page):
    page.go("Machine").set("Fault", "outer").set("Speed (rpm)", 2100).finished()
    assert "125.5" in page.test.latex[0].value
    assert re.search(r"Physics: .*outer.*\nModel's vote: outer", page.text, re.IGNORECASE)
    recording = record(Setup("bearing", "outer", 1.0, 2100, 1.0))
    waveform = drawn(page.figures[0]["data"][1])
    np.testing.assert_allclose(waveform, recording.signals[0, : waveform.size], atol=1e-5)
    assert all(
        "healthy" in [line.get("name") for line in figure["data"]] for figure in page.figures
    )
    assert len(page.test.get("audio")) == 2

    page.set("Machine", "motor").set("Fault", "looseness").finished()
    assert "Physics: looseness" in page.text
    page.set("Machine", "bearing").finished()
    assert "outer" not in re.search("Physics: .*", page.set("Severity", 0.0).finished().text)[0]
    page.set("Severity", 1.0).click("Open in Decompose").go("Decompose").finished()
    piece = recording.signals[0, :8192]
    assert drawn(page.figures[0]["data"][0]).max() == pytest.approx(piece.max() - piece.mean())


def test_a_mystery_keeps_its_secret_until_the_guess(page):
    truth = mystery_setup("bearing-1234")
    assert (truth.fault, truth.rpm) == ("ball", 1860)  # A link keeps its meaning.
    page.test.query_params["mystery"] = "bearing-1234"
    page.go("Machine").finished()
    assert not {"Fault", "Severity"} & page.widgets().keys()
    assert "Physics:" not in page.text
    assert not page.test.latex
    picture = page.test.get("image")[0].proto.imgs[0].url
    assert b'D55E00"' not in base64.b64decode(picture.partition(",")[2])
    assert truth.fault not in record(truth).name

    page.click("Healthy").finished()
    assert f"The answer: {truth.explanation.title.lower()}" in page.text
    assert "Physics:" in page.text
    assert "Healthy" not in page.widgets()
    assert (record(replace(truth, hidden=False)).signals == record(truth).signals).all()
    assert "Fault" in page.click("Leave").widgets()


def test_mysteries_cover_every_fault_and_a_broken_link_says_so(page):
    for rig, faults in EXPLANATIONS.items():
        assert {mystery_setup(f"{rig}-{number}").fault for number in range(1, 60)} == faults.keys()
    page.test.query_params["mystery"] = "bearing-"
    assert "names no mystery machine" in page.go("Machine").text


def test_the_labs_answers_hold():
    lab = (ROOT / "docs" / "lab.md").read_text(encoding="utf-8")
    assert set(re.findall(r"lesson=([\w-]+)", lab)) == set(COURSE[:3])
    mysteries = re.findall(r"mystery=(.+?)` \| (.+?) \|.* (\d+) Hz", lab)
    assert len(mysteries) == 3
    for code, title, hertz in mysteries:
        setup = mystery_setup(code)
        assert setup.explanation.title == title
        assert round(setup.explanation.rate.order * setup.rpm / 60) == int(hertz)

    def outer(**changes):
        return record(replace(Setup("bearing", "outer", 1, 1800, 1), **changes))

    def named(**changes):
        healthy = record(replace(Setup("bearing", "outer", 1, 1800, 1), **changes).healthy)
        return fdcore.check(outer(**changes), reference=healthy).table()["label"].dropna().tolist()

    assert named(noise=2) == named(rpm=900) == ["outer"]
    assert named(noise=5) == named(severity=0.2) == []
    model = fdcore.train("simulated-bearing", FIRST_RECIPE)
    assert model.diagnose(outer(rpm=900)).best_guess == "normal"
    assert model.diagnose(outer(severity=0.2)).best_guess == "normal"


@pytest.mark.parametrize("sample_rate", [500, 12_000, 200_000])
def test_any_recording_can_be_heard(app, sample_rate):
    tone = np.sin(2 * np.pi * 100 * np.arange(sample_rate) / sample_rate)
    signals, labels = [tone, np.ones(sample_rate)], ["tone", "flat"]
    app.kept.data = fdcore.Dataset.from_arrays(signals, labels, sample_rate=sample_rate)
    app.go("Data", data_view="Listen").finished()
    assert len(app.test.get("audio")) == 1
    assert "nothing to hear" in app.text
