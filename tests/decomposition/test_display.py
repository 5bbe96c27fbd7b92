"""A decomposition's table and pictures."""

import numpy as np
import plotly.graph_objects as go
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import kurtosis

from fdcore import InputError, vmd
from fdcore.plots.decomposition import plot_center_history, plot_mode_envelopes, plot_modes
from tests.decomposition.naive import noisy_tones, tones


def points(line):
    return (line.x0 + line.dx * np.arange(len(line.y)) if line.x is None else line.x), line.y


def highest(line):
    x, y = points(line)
    return x[y.argmax()], y.max()


@pytest.mark.parametrize("scale", [1, 1e200])
def test_table_describes_each_mode(scale):
    found = vmd(scale * tones(), 3, sample_rate=1000)
    table, energies = found.table(), np.array([1, 1 / 16, 1 / 256])
    assert_allclose(table["Centre frequency (Hz)"], [2, 24, 288], atol=0.1)
    assert_allclose(table["Energy share (%)"], 100 * energies / energies.sum(), rtol=0.02)
    assert_allclose(table["Kurtosis"], kurtosis(found.modes / scale, axis=1, fisher=False))


def test_a_batch_has_a_table_but_only_one_signal_has_a_picture():
    batch = vmd([tones(), np.zeros(1000)], 3)
    assert batch.table().loc[0].equals(batch[0].table())
    assert "2 of 2" in batch._repr_html_()
    assert batch[:1].plot() == batch[0].plot()
    with pytest.raises(InputError, match="holds 2 signals"):
        batch.plot()


def test_modes_are_drawn_beside_their_spectra():
    found = vmd(tones(), 3, sample_rate=1000)
    lines = plot_modes(found).data
    names = ["Signal", "Mode 1<br>2.0 Hz", "Mode 2<br>24 Hz", "Mode 3<br>288 Hz", "Residual"]
    assert [line.name for line in lines[::2]] == names
    assert_allclose(lines[4].y, found.modes[1], atol=1e-6)
    assert highest(lines[5]) == pytest.approx((24, 1 / 4), rel=0.01)


def test_a_time_range_regains_every_sample():
    found = vmd(noisy_tones(50_000), 2, sample_rate=1000)
    assert len(plot_modes(found).data[0].y) <= 4000
    times, values = points(plot_modes(found, time_range=(10, 12)).data[0])
    assert (times[0], times[-1]) == pytest.approx((10, 12))
    assert_array_equal(values, found.signal[10_000:12_001].astype(np.float32))
    with pytest.raises(InputError, match="from 0 to 50"):
        plot_modes(found, time_range=(60, 70))


def test_envelope_spectra_show_a_modulation():
    angle = 2 * np.pi * np.arange(2000) / 2000
    x = np.cos(30 * angle) + (1 + 0.5 * np.cos(7 * angle)) * np.cos(600 * angle)
    figure = plot_mode_envelopes(vmd(x, 2, 100, sample_rate=2000), marks={"<b>": 7, "far": 900})
    assert highest(figure.data[1]) == pytest.approx((7, 0.5), rel=0.02)
    assert [shape.x0 for shape in figure.layout.shapes] == [7]
    assert figure.layout.annotations[0].text == "&lt;b&gt;"


def test_history_runs_from_the_first_centres_to_the_last():
    figure = plot_center_history(vmd(tones(), 2, sample_rate=1000, dc_mode=True, history=True))
    assert figure.data[1].y[[0, -1]] == pytest.approx([250, 288], abs=0.1)
    with pytest.raises(InputError, match="history=True"):
        plot_center_history(vmd(tones(), 2))


@pytest.mark.parametrize("plot", [plot_modes, plot_mode_envelopes])
def test_unvalidated_figures_are_valid_and_can_be_restyled(plot):
    figure = plot(vmd(tones(), 2)).update_layout(template="plotly_dark")
    assert go.Figure(figure.to_dict()).layout.template.layout.paper_bgcolor == "rgb(17,17,17)"
    assert isinstance(figure.to_dict()["layout"]["template"], dict)
