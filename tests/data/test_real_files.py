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


def test_a_pattern_reads_hit_and_mfpt_as_their_manifests_do(real_data):
    hit = load_dataset(real_data / "hit", pattern="{label}_{rpm}.mat", sample_rate=51_200)
    rows = pd.read_csv(real_data / "hit.csv")
    assert {one.name: one.machine.rpm for one in hit} == dict(
        zip(rows.path.str[4:], rows.rpm, strict=True)
    )
    mfpt = load_dataset(real_data / "mfpt", pattern="{label}_*.mat")
    assert mfpt.classes == ("InnerRaceFault", "OuterRaceFault")


@pytest.mark.parametrize(
    ("name", "channel", "shape", "rate"),
    [
        ("scope_rounded_time.csv", None, (2, 2000), 40_000),
        ("summary_row.csv", None, (2, 900), 10),
        ("gbk_speed_label.csv", None, (1, 600), None),
        ("phone_late_start.csv", None, (3, 2999), 100),
        ("logger_late_stamps.csv", None, (3, 3000), 83.33),
        ("phone_export.zip", None, (3, 1500), 100.2),
        ("logger_tagged_header.csv", "Ax|Ay|Az", (3, 600), 64),
        ("logger_comment_footer.csv", "Ax|Ay|Az", (3, 600), 64),
        ("seu_tabs.csv", [f"Channel{n}" for n in range(1, 9)], (8, 600), None),
        ("rounded_step.lvm", None, (2, 600), 1024),
        ("empty_channel.lvm", None, (2, 600), 1000),
        ("two_rates.lvm", "slow", (1, 2000), 2000),
        ("unequal_lengths.lvm", "vib", (1, 2000), 25_600),
        ("unequal_lengths.lvm", "volt", (1, 156), 25_600),
        ("packed.h5", None, (1, 4096), 12_800),
        ("extra_cells_in_row_1.csv", None, (3, 3000), 10_000),
        ("block_clock.csv", None, (2, 6000), 10_000),
        ("plain.h5", None, (3, 600), None),
        ("paderborn_like.mat", "vibration_1", (1, 6401), 64_000),
        ("testlab_struct.mat", None, (4, 600), 25_600),
        ("dewesoft_two_rates.mat", "Data1_AI_2", (1, 150), 5000),
        ("interrupted.tdms", None, (1, 1900), 10_000),
    ],
)
def test_layouts_of_instruments(cases, name, channel, shape, rate):
    recording = read_recording(cases / name, channel=channel)
    assert (recording.signals.shape, recording.sample_rate) == (shape, rate)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("summary_row_hides_gap.csv", "row 452"),
        ("channel_comma_wave_semicolons.csv", "two kinds of separator"),
        ("windows_id_label_header.csv", "ready-cut windows"),
        ("rounded_step.lvm", "states 1,024 Hz"),
    ],
)
def test_layouts_that_are_refused(cases, name, cause):
    with pytest.raises(InputError, match=cause):
        read_recording(cases / name, sample_rate=12_000)


def test_a_contest_s_windows_are_a_data_set(cases):
    data = load_dataset(cases / "windows_id_label_header.csv", sample_rate=12_000)
    assert (len(data), data.classes, data[0].n_samples) == (30, ("0", "1", "2"), 256)


@pytest.fixture
def cases(real_data):
    """Synthetic numbers in the layouts of instruments, kept beside the real recordings."""
    if not (folder := real_data.parent / "cases").is_dir():
        pytest.skip("There is no folder of cases beside FDCORE_TEST_DATA")
    return folder
