"""The Decompose page without a browser. test_lab.py drags its sliders."""

import base64
import io

import numpy as np
import pytest
from numpy.testing import assert_allclose

import fdcore
from fdcore.data.teaching import TEACHING_SIGNALS
from fdcore.decomposition.table import DECOMPOSITIONS
from fdcore.pipeline.excerpts import match_parts
from fdcore.ui.views.equations import of_methods
from tests.app.samples import QUICK, tone_data

TONES = (300, 1500, 3700)
SIGNAL = sum(np.sin(2 * np.pi * hertz * np.arange(8192) / 8000) for hertz in TONES)


@pytest.fixture
def page(app):
    app.kept.data, app.kept.recipe = tone_data(), QUICK
    return app


def waveforms(figure, step=2):
    """The signal, each mode and the residual, as they are drawn."""
    lines = (trace["y"]["bdata"] for trace in figure["data"][::step])
    return np.array([np.frombuffer(base64.b64decode(line), np.float32) for line in lines])


def strong_lines(signal):
    amplitudes = np.abs(np.fft.rfft(signal * np.hanning(len(signal)))) / len(signal)
    return [hertz for hertz in TONES if amplitudes[round(hertz * len(signal) / 8000)] > 0.1]


@pytest.mark.parametrize("name", DECOMPOSITIONS)
def test_the_recipe_takes_every_setting_of_each_method_and_makes_the_modes_shown(page, name):
    method = DECOMPOSITIONS[name]
    page.go("Decompose").set("Method", name)
    wanted = {}
    for own, default in method.defaults.items():
        widget = page.widgets()[method.title_of(own)]
        if widget.type == "select_slider":
            wanted[own] = type(default)(widget.options[3])
        else:
            others = {"initial_centers": "zero", "wavelet": "db2"}
            wanted[own] = not default if widget.type == "toggle" else others.get(own, default)
        page.set(widget.label, wanted[own])
    signal, *modes, _ = waveforms(page.finished().figures[0])
    page.click(f"Use {method.title} in the recipe")
    assert page.widgets()[f"{method.title} is in the recipe"].disabled
    assert page.kept.recipe.decomposition.method_settings == wanted
    made = page.kept.recipe.decomposer.modes(signal[None].astype(float), 4000)[0]
    assert_allclose(modes, made, atol=1e-3)


@pytest.mark.parametrize("name", DECOMPOSITIONS)
def test_a_methods_explanation_holds_no_code(name):
    text = of_methods([name])
    assert DECOMPOSITIONS[name].title in text
    assert "arange" not in text
    assert "Args" not in text


def test_any_two_methods_stand_side_by_side_in_every_view(page):
    page.go("Decompose").set("Method", "ewt").set("Compare with", "lmd").set("Second: Modes K", 3)
    first, second = (waveforms(figure, 1) for figure in page.figures)
    assert_allclose(first[1:-1], fdcore.decompose(first[0], "ewt").modes, atol=1e-4)
    assert_allclose(second[1:-1], fdcore.decompose(first[0], "lmd", n_modes=3).modes, atol=1e-3)
    for view in ("Spectra", "Envelopes", "Images", "Rebuild", "Table"):
        assert len(page.set("View", view).figures + page.tables) == 2
    assert "LMD keeps no paths" in page.set("View", "Convergence").text


def test_mvmd_splits_all_channels_together(page):
    channels = np.random.default_rng(0).normal(size=(2, 1024))
    page.kept.data = fdcore.Dataset.from_arrays([channels], ["one"], sample_rate=1000)
    page.go("Decompose", decompose_prepared=False, decompose_channel=1).set("Method", "mvmd")
    expected = fdcore.decompose(channels - channels.mean(axis=1, keepdims=True), "mvmd").modes[1]
    assert_allclose(waveforms(page.figures[0])[1:-1], expected, atol=1e-5)


def test_the_band_limit_is_in_view_and_can_be_switched_off(page):
    page.kept.data = fdcore.Dataset.from_arrays([SIGNAL], ["one"], sample_rate=8000)
    assert "limited to 3,200 Hz" in page.go("Decompose").text
    assert strong_lines(waveforms(page.figures[0])[0]) == [300, 1500]
    page.set("Limit to 3,200 Hz", False)
    assert_allclose(waveforms(page.figures[0])[0], SIGNAL[:2048] - SIGNAL[:2048].mean(), atol=1e-6)


def test_a_dropped_file_needs_no_label_and_is_only_centred(page):
    text = io.BytesIO()
    np.savetxt(text, SIGNAL + 5)
    page.go("Decompose", decompose_source="File")
    page.test.file_uploader[0].set_value(("tones.csv", text.getvalue(), "text/csv"))
    assert "sample rate" in page.finished().finished().test.error[0].value.lower()
    page.set("Sample rate (Hz)", "8000").finished()
    assert strong_lines(waveforms(page.figures[0])[0]) == list(TONES)
    assert np.abs(waveforms(page.figures[0]).mean(axis=1)).max() < 0.01
    assert page.kept.data.name == "tones"


def test_each_of_two_methods_has_its_own_button_and_all_rows_share_a_scale(page):
    page.go("Decompose").set("Compare with", "ewt")
    assert np.abs(waveforms(page.figures[1], 1)[-1]).max() < 1e-9
    for figure in page.figures:
        axes = [axis for name, axis in figure["layout"].items() if name.startswith("yaxis")]
        peak = np.abs(waveforms(figure, 1)).max()
        assert_allclose([axis["range"] for axis in axes], [[-1.05 * peak, 1.05 * peak]] * 8, 1e-5)
    assert page.click("Use EWT in the recipe").kept.recipe.decomposition.method == "ewt"


@pytest.mark.parametrize("name", TEACHING_SIGNALS)
def test_a_teaching_signal_follows_its_sliders_and_shows_its_parts(page, name):
    page.go("Decompose", decompose_source="Teaching", decompose_teaching=name)
    page.set("Noise", 0.25).set("View", "Known parts")
    made = TEACHING_SIGNALS[name].run(noise=0.25)
    assert np.std(made.signal - sum(made.parts.values())) == pytest.approx(0.25, rel=0.05)
    expected = match_parts(fdcore.vmd(made.signal), made.parts)
    assert page.tables[0]["Part"].tolist() == list(made.parts)
    assert_allclose(page.tables[0]["Error"], expected["Error"], atol=1e-3)


@pytest.mark.parametrize(
    ("name", "part", "better", "worse"),
    [
        ("three_tones", 1, ("vmd", {"n_modes": 3}), ("vmd", {"n_modes": 2})),
        ("close_tones", 1, ("vmd", {"n_modes": 2, "alpha": 20_000}), ("emd", {})),
        ("chirp", 0, ("emd", {}), ("vmd", {})),
        ("bursts", 0, ("eemd", {}), ("emd", {})),
    ],
)
def test_each_teaching_signal_teaches_what_it_says(name, part, better, worse):
    made = TEACHING_SIGNALS[name].run()
    low, high = (
        match_parts(fdcore.decompose(made.signal, method, **settings), made.parts)["Error"][part]
        for method, settings in (better, worse)
    )
    assert low < 0.25 < high
