"""Quality flags and figures."""

import numpy as np
import pytest

import fdcore
from fdcore import Dataset, InputError, Recording
from fdcore.data.copies import find_copies
from fdcore.data.quality import quality_flags
from fdcore.plots.signals import plot_spectrogram, plot_spectrum, plot_waveform
from tests.app.samples import QUICK
from tests.data.files import noise

TIME = np.arange(8000) / 8000
TONE = 3 * np.sin(2 * np.pi * 500 * TIME)


def test_each_flaw_is_flagged_and_sound_signals_are_not():
    signals = {
        "noise": noise(0, 8000),
        "tone": TONE,
        "coarse tone": np.round(50 * np.sin(2 * np.pi * 7.3 * TIME)),
        "coarse noise": np.round(5 * noise(1, 8000)),
        "clipped": noise(2, 8000).clip(max=2.5),
        "dead": np.full(8000, 0.1),
        "dropout": noise(3, 8000) * (abs(TIME - 0.5) > 0.05),
        "copy": noise(0, 8000).astype(np.float32),
        "stub": noise(4, 500),
    }
    dataset = Dataset.from_arrays(signals.values(), signals, sample_rate=8000)
    assert [(dataset.entries[flag.index].label, flag.kind) for flag in quality_flags(dataset)] == [
        ("clipped", "clipped"),
        ("dead", "flat"),
        ("dropout", "flat"),
        ("copy", "duplicated"),
        ("stub", "too short"),
    ]


def test_a_time_range_brings_back_every_sample():
    signal = noise(0, 100_000)
    recording = Recording(signal, ("x",), 1024)
    whole = plot_waveform(recording).data[0]
    assert len(whole.y) <= 4000
    assert whole.y.max() == np.float32(signal.max())
    part = plot_waveform(recording, time_range=(2, 3)).data[0]
    np.testing.assert_array_equal(part.y, signal[2048:3073].astype(np.float32))
    assert part.x0 == 2
    with pytest.raises(InputError, match="time_range"):
        plot_waveform(recording, time_range=(200, 300))


@pytest.mark.parametrize("plot", [plot_waveform, plot_spectrum, plot_spectrogram])
def test_a_row_for_each_class_with_its_label_as_plain_text(plot):
    labels = ["<b>worn</b>", "good", "good"]
    dataset = Dataset.from_arrays([TONE, np.zeros(900), TONE], labels, sample_rate=8000)
    figure = plot(dataset)
    assert [trace.name.split()[0] for trace in figure.data] == ["&lt;b&gt;worn&lt;/b&gt;", "good"]
    assert "<b>worn" not in dataset._repr_html_()


def test_trimmed_and_rescaled_copies_are_found_and_like_runs_are_not():
    hum = 20 * np.sin(2 * np.pi * 50 * TIME)
    first = hum + noise(0, 8000)
    signals = [first, hum + noise(1, 8000), first[1001:4000], np.round(5 - 9.81 * first[3000:], 1)]
    dataset = Dataset.from_arrays(signals, "a", sample_rate=8000)
    assert find_copies(dataset.entries) == {(2, 0): 1001, (3, 0): 3000}
    assert [flag.index for flag in quality_flags(dataset)] == [2, 3]


@pytest.mark.parametrize("reference", [noise(9, 8000), 5.0 * (TIME * 25 % 1 < 0.1)])
def test_a_channel_that_every_recording_has_makes_no_copies(reference):
    signals = [np.array([noise(seed, 8000), reference]) for seed in range(3)]
    dataset = Dataset.from_arrays([*signals, signals[1][:, 500:]], "a", sample_rate=8000)
    assert find_copies(dataset.entries) == {(3, 1): 500}


@pytest.mark.parametrize(("gain", "offset"), [(1, 0), (1, 1e9), (1e200, 0), (1e-200, 0)])
def test_simulations_that_share_only_their_noise_are_no_copies(gain, offset):
    tones = np.sin(2 * np.pi * np.outer([30, 60, 60], TIME))
    dataset = Dataset.from_arrays(offset + gain * (tones + noise(0, 8000)), "a", sample_rate=8000)
    assert (2, 1) in find_copies(dataset.entries)
    assert (1, 0) not in find_copies(dataset.entries)


def test_noiseless_simulations_of_two_severities_are_no_copies():
    time = np.arange(16_000) / 8000
    since = time % (1 / 97.3)
    impacts = np.exp(-800 * since) * np.sin(2 * np.pi * 2500 * since)
    signals = [severity * impacts + np.sin(2 * np.pi * 30 * time) for severity in (1, 1.3)]
    assert not find_copies(Dataset.from_arrays(signals, "a", sample_rate=8000).entries)


def test_a_clipped_class_is_noted_beside_the_score():
    signals = noise(shape=(4, 4096))
    signals[2:] = signals[2:].clip(-0.8, 0.8)
    data = fdcore.Dataset.from_arrays(signals, ["good", "good", "worn", "worn"], sample_rate=4000)
    result = fdcore.evaluate(data, QUICK, controls=False)
    assert "clipped: 2 of 2 of worn. " in result.summary()["Notes"]
    assert any("clipped" in note for note in result.to_dict()["notes"])
