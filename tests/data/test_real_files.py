"""Files as their publishers saved them."""

import numpy as np
import pandas as pd
import pytest
import scipy.io

from fdcore import InputError, load_dataset, read_recording
from fdcore.data.quality import quality_flags
from fdcore.data.readers import inspect_file


@pytest.mark.parametrize(
    ("name", "n_channels", "n_samples", "rate", "rpm"),
    [
        ("174.mat", 2, 63_788, None, 1796),
        ("3001.mat", 1, 120_801, None, None),
        ("InnerRaceFault_vload_1.mat", 1, 146_484, 48_828, 1500),
        ("OuterRaceFault_vload_1.mat", 1, 146_484, 48_828, 1500),
        ("N_1200_1.mat", 1, 262_144, 20_000, None),
        ("2004.02.12.10.32.39", 4, 20_480, None, None),
        ("2004.02.19.06.22.39", 4, 20_480, None, None),
        ("acc_00001.csv", 2, 2560, 25_600, None),
        ("test_dataset_30changed.csv", 8, 38_400, None, None),
        ("cooling tower pump.tdms", 3, 10_000, 5000, 3600),
        ("Sample_UFF58b_bin.uff", 1, 79_292, 65_536, None),
        ("附件2.xls", 48, 1000, None, None),
        ("train0701.xlsx", 2, 1024, None, None),
    ],
)
def test_sample_files(real_data, name, n_channels, n_samples, rate, rpm):
    recording = read_recording(real_data / "formats" / name)
    assert recording.signals.shape == (n_channels, n_samples)
    assert (recording.sample_rate, recording.machine.rpm) == (rate, rpm)


def test_a_frequency_response_is_refused(real_data):
    with pytest.raises(InputError, match="frequency response, not a time record"):
        inspect_file(real_data / "formats" / "non_ascii_header.uff")


def test_samples_equal_those_of_plain_library_calls(real_data):
    clocked, original = real_data / "formats/acc_00001.csv", real_data / "cwru/original/105.mat"
    expected = np.loadtxt(clocked, delimiter=",")[:, 4:].T
    np.testing.assert_array_equal(read_recording(clocked).signals, expected)
    expected = scipy.io.loadmat(original)["X105_DE_time"].T
    np.testing.assert_array_equal(read_recording(original, channel="DE").signals, expected)


@pytest.mark.parametrize(
    "name", ["cwru-0hp", "cwru-loads", "cwru-bearings", "cwru-fan-end", "motor", "gearbox"]
)
def test_manifests_load(real_data, name):
    rows = pd.read_csv(real_data / f"{name}.csv")
    dataset = load_dataset(real_data / f"{name}.csv")
    assert [(one.label, one.sample_rate, one.machine.rpm) for one in dataset] == list(
        zip(rows.label, rows.sample_rate, rows.rpm, strict=True)
    )
    recording = dataset.entries[-1].load()
    assert recording.signals.shape == (1, dataset.entries[-1].n_samples)
    assert (recording.tachometer is not None) == (name == "gearbox")


def test_sound_recordings_raise_no_flag(real_data):
    assert quality_flags(load_dataset(real_data / "cwru-0hp.csv")) == []
