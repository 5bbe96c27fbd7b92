"""Files in the layouts of oscilloscopes, loggers, LabVIEW and MATLAB."""

import io
import struct

import h5py
import numpy as np
import pytest
import scipy.io

from fdcore import InputError, inspect_file, read_recording
from tests.data.files import noise, one_file

SIGNALS = noise(shape=(2, 120)).round(5)


def logged(folder, top, row, step=1.0):
    """Write a file whose `row` is filled with the time t, the count n and the samples x and y."""
    rows = (row.format(t=f"{n * step:.9g}", n=n, x=x, y=y) for n, (x, y) in enumerate(SIGNALS.T))
    return one_file(folder, "\n".join([top, *rows]))


@pytest.mark.parametrize(
    ("top", "row", "step", "rate"),
    [
        ("X,a,b,Start,Increment,\nSequence,Volt,Volt,-6e-02,4e-05", "{n},{x},{y},", 1, 25_000),
        ("Second,a,b", "{t},{x},{y}", 0.004, 250),
        ("time,seconds_elapsed,a,b", "17{n:03}0000000,{t},{x},{y}", 0.01, 100),
        ("Time,a,b", "{t} sec,{x},{y}", 0.004, 250),
        ("Time [ms] - Plot 0,a,b", "{t},{x},{y}", 0.0005, 2e6),
        ("Время, мс;a;b", "{t};{x};{y}", 0.005, 200_000),
        ("time [10^-3 s],a,b", "{t},{x},{y}", 0.0005, None),
        ("Angle (rev),a,b", "{t},{x},{y}", 1 / 1024, None),
        ("time,a,b", "{t},{x},{y}", 0.005, 200),
        ("t,a,b", "{t},{x},{y}", 2e-7, 5e6),
        ("time,a,b", "{t},{x},{y}", 0.05, None),
        ("time,a,b", "{t},{x},{y}", 1 / 8_640_000, None),
        ("time,a,b", "{t},{x},{y}", 1 / 86_400, None),
        ("srate: 500\na,b", "{x},{y}", 1, 500),
        ("dt = 0.002\na,b", "{x},{y}", 1, 500),
        ("Sample rate: 256 kSa/s\na,b", "{x},{y}", 1, 256_000),
        ("Sample rate: 256 kilohertz\na,b", "{x},{y}", 1, None),
        ("Sample interval: 0.5 msec\na,b", "{x},{y}", 1, 2000),
        ("dt = 0.5\na,b", "{x},{y}", 1, None),
        ("Sample rate: 1024 Hz\ntimestamp,a,b", "{t},{x},{y}", 32, 1024),
        ("dt,a,b", "0.0001,{x},{y}", 1, 10_000),
        ("Time,a,b", "1 Feb 2024 12:00:00.{n:03}000,{x},{y}", 1, 1000),
        ("Time,a,b", "2024-02-01 12:00:00.{n:03}000 UTC,{x},{y}", 1, 1000),
        ("Time\ta\tb", "2024-02-01 12:00:00.{n:03} +0100\t{x}\t{y}", 1, 1000),
        ("Time\ta\tb", "Thu Feb  1 12:00:00.{n:03} 2024\t{x}\t{y}", 1, 1000),
        ("a\tb\tnote", "{x}\t{y}\tmotor 1500 rpm", 1, None),
    ],
)
def test_a_rate_is_right_or_not_taken(tmp_path, top, row, step, rate):
    recording = read_recording(logged(tmp_path, top, row, step))
    np.testing.assert_array_equal(recording.signals, SIGNALS)
    assert (recording.channel_names, recording.sample_rate) == (("a", "b"), rate)


@pytest.mark.parametrize(
    ("settings", "rate"),
    [({"fs": 25.6}, None), ({"fs_hz": 50}, 50), ({"dt": 0.05}, None), ({"Tinterval": 4e-5}, 25e3)],
)
def test_a_variable_needs_a_unit_where_its_size_leaves_doubt(tmp_path, settings, rate):
    np.savez(tmp_path / "x.npz", x=SIGNALS, **settings)
    assert read_recording(tmp_path / "x.npz").sample_rate == rate


def test_two_times_without_units_must_agree(tmp_path):
    count = np.arange(120)
    np.savez(tmp_path / "x.npz", x=SIGNALS, t1=count / 12_000, t2=count / 48_000)
    with pytest.raises(InputError, match="two sampling rates"):
        read_recording(tmp_path / "x.npz")


def test_channels_may_be_headed_by_numbers_above_their_units(tmp_path):
    info = inspect_file(logged(tmp_path, "x-axis,1,3\nsecond,Volt,Volt", "{t},{x},{y}", 0.004))
    assert (info.channel_names, info.sample_rate) == (("1", "3"), 250)


@pytest.mark.parametrize("top", ["a,Speed (1/min)", "a,Measured_RPM", "a,Drehzahl\ng,rpm"])
def test_a_speed_column_is_no_channel(tmp_path, top):
    info = inspect_file(logged(tmp_path, top, "{x},1500"))
    assert (info.channel_names, info.rpm) == (("a",), 1500)


@pytest.mark.parametrize(
    ("top", "row", "cause"),
    [
        ("kind,value", "x,{x}\ny,{y}", "several sensors: kind changes in row 3"),
        ("variable,value\ny,0.5", "x,{x}", "several sensors"),
        ("a,label\n0.5,healthy", "{x},ball", "label changes in row 3"),
        ("a,class\n0.5,0", "{x},1", "class changes in row 3"),
        ("a\n9.9E+37", "{x}", r"9.9e\+37.* row 2"),
        ("", "ACC:{x},{y}", "'ACC:0.12573', which is not a usable number"),
        ("Time,a\n12:00:00.999,NaN", "12:00:01.{n:03},{x}", "'NaN'.* row 2"),
        ("X,Y\nHz,g", "{t},{x}", "a spectrum"),
    ],
)
def test_what_is_not_one_time_record_is_refused(tmp_path, top, row, cause):
    with pytest.raises(InputError, match=cause):
        read_recording(logged(tmp_path, top, row))


def test_a_label_may_change_its_letter_case(tmp_path):
    assert read_recording(logged(tmp_path, "a,label\n0.5,Good ", "{x},good")).n_samples == 121


@pytest.mark.parametrize("top", ["", "Czas [s],a"])
def test_times_that_restart_and_counters_that_wrap_are_no_signals(tmp_path, top):
    def read(step):
        rows = (f"{n % 40 * step:g},{x}" for n, x in enumerate(SIGNALS[0]))
        return read_recording(one_file(tmp_path, "\n".join([top, *rows])))

    np.testing.assert_array_equal(read(1).signals, SIGNALS[:1])
    with pytest.raises(InputError, match="jumps in row 42"):
        read(0.0002)


def test_a_named_matrix_keeps_its_time_and_a_limit_is_no_speed(tmp_path):
    scipy.io.savemat(tmp_path / "x.mat", {"ans": [np.arange(120) / 5000, *SIGNALS], "max_rpm": 3e3})
    info = inspect_file(tmp_path / "x.mat")
    assert (len(info.channels), info.sample_rate, info.rpm) == (2, 5000, None)


def lvm(starts, *, with_x=True, moves="X0"):
    """Write segments of 40 samples at 500 Hz, which begin at the given times."""
    lines = ["LabVIEW Measurement\t", "Separator\tTab", "***End_of_Header***\t"]
    for start, segment in zip(starts, np.split(SIGNALS.T, 3), strict=True):
        x0, clock = (start, 0) if moves == "X0" else (0, start)
        tags = {
            "Samples": 40,
            "Time": f"09:51:{clock:09.6f}",
            "X_Dimension": "Time",
            "X0": f"{x0:.16E}",
            "Delta_X": "0.002000",
        }
        lines += ["\t", "Channels\t2\t\t", *(f"{tag}\t{one}\t{one}\t" for tag, one in tags.items())]
        lines += ["***End_of_Header***\t\t\t", "X_Value\ta\tb\tComment"]
        lines += [
            f"{x0 + n / 500:.6f}" * with_x + f"\t{x}\t{y}" for n, (x, y) in enumerate(segment)
        ]
    return "\r\n".join(lines) + "\r\n"


@pytest.mark.parametrize("decimal", ".,")
@pytest.mark.parametrize("with_x", [True, False])
@pytest.mark.parametrize("moves", ["X0", "Time"])
def test_labview_segments_are_joined_unless_time_is_lost(tmp_path, decimal, with_x, moves):
    def read(starts):
        text = lvm(starts, with_x=with_x, moves=moves).replace(".", decimal)
        return read_recording(one_file(tmp_path, text, "run.lvm"))

    recording = read([0, 0.08, 0.16])
    np.testing.assert_array_equal(recording.signals, SIGNALS)
    assert (recording.channel_names, recording.sample_rate) == (("a", "b"), 500)
    with pytest.raises(InputError, match="segment in row 103 does not start where"):
        read([0, 0.08, 0.162])


def test_spaces_may_end_labview_s_lines(tmp_path):
    path = one_file(tmp_path, lvm([0, 0.08, 0.16]).replace("\r", " \r"), "run.lvm")
    np.testing.assert_array_equal(read_recording(path).signals, SIGNALS)


def test_a_flaw_in_a_later_labview_segment_is_named_by_its_own_row(tmp_path):
    text = lvm([0, 0.08, 0.16]).replace(str(SIGNALS[1, -1]), "NaN")
    with pytest.raises(InputError, match=r"b holds 'NaN'.* row 150"):
        read_recording(one_file(tmp_path, text, "run.lvm"))


def test_matlab_objects_beside_an_array_are_reported(tmp_path):
    saved = io.BytesIO()
    scipy.io.savemat(saved, {"x": SIGNALS})
    # MATLAB ends a file that holds objects with a nameless matrix of bytes.
    store = struct.pack("<14I", 14, 48, 6, 8, 9, 0, 5, 8, 0, 0, 1, 0, 2, 0)
    with h5py.File(tmp_path / "new.mat", "w", userblock_size=512) as file:
        file["x"], file["#subsystem#/MCOS"] = SIGNALS, [0]
    for path in (one_file(tmp_path, saved.getvalue() + store, "old.mat"), tmp_path / "new.mat"):
        assert "data = T.Variables" in inspect_file(path).notes[-1]


def test_structs_in_an_array_go_by_their_names(tmp_path):
    structs = np.array([*zip(("force", "vibration_1"), SIGNALS, strict=True)], "O,O")
    structs.dtype.names = ("Name", "Data")
    scipy.io.savemat(tmp_path / "x.mat", {"Y": structs})
    recording = read_recording(tmp_path / "x.mat", channel="vibration_1")
    np.testing.assert_array_equal(recording.signals, SIGNALS[1:])


def test_a_given_rate_is_not_held_against_the_ticks_of_a_clock(tmp_path):
    path = logged(tmp_path, "timestamp,a", "{t},{x}", 32)
    assert read_recording(path, sample_rate=1024).sample_rate == 1024


@pytest.mark.parametrize(
    ("name", "cells", "channels"),
    [
        ("Tout", 40 + SIGNALS[1], ("a", "Tout")),
        ("second", np.arange(120) / 4 % 10, ("a",)),
    ],
)
def test_a_logger_s_other_columns_leave_the_file_readable(tmp_path, name, cells, channels):
    rows = (f"{x},{cell}" for x, cell in zip(SIGNALS[0], cells, strict=True))
    recording = read_recording(one_file(tmp_path, "\n".join([f"a,{name}", *rows])))
    assert recording.channel_names == channels


@pytest.mark.parametrize("with_x", [True, False])
def test_each_labview_channel_has_its_own_rate_and_length(tmp_path, with_x):
    tags = ["Samples\t600\t156", "Time\t1:00:00\t1:00:00", "Y_Unit_Label\tg\tV"]
    tags += ["X_Dimension\tTime\tTime", "X0\t0\t0", "Delta_X\t3.906250E-5\t0.000500"]
    lines = ["LabVIEW Measurement\t", "***End_of_Header***\t", "\t", "Channels\t2\t", *tags]
    lines += ["***End_of_Header***\t\t", "X_Value\tvib\tvolt\tComment"]
    fast, slow = noise(0, 600), noise(1, 156)
    lines += [
        f"{n / 25_600:.6E}" * with_x + f"\t{x}\t{slow[n] if n < 156 else ''}"
        for n, x in enumerate(fast)
    ]
    path = one_file(tmp_path, "\n".join(lines), "run.lvm")
    for name, samples, rate, unit in (("vib", fast, 25_600, "g"), ("volt", slow, 2000, "V")):
        recording = read_recording(path, channel=name)
        np.testing.assert_allclose(recording.signals, [samples])
        assert (recording.sample_rate, recording.units) == (rate, (unit,))
    assert read_recording(path, channel="volt", stop=0.05).n_samples == 100


def test_packed_hdf5_is_scaled_and_its_fill_value_is_a_gap(tmp_path):
    counts = np.round(1000 * noise()).astype(np.int16)
    with h5py.File(tmp_path / "x.h5", "w") as file:
        for name, values in {"acc": counts, "lost": np.r_[counts[1:], -32768]}.items():
            file[name] = values.astype(np.int16)
            file[name].attrs.update(scale_factor=0.001, add_offset=2.0, _FillValue=-32768)
    recording = read_recording(tmp_path / "x.h5", channel="acc")
    np.testing.assert_allclose(recording.signals, [counts / 1000 + 2])
    with pytest.raises(InputError, match=r"lost .* row 300"):
        read_recording(tmp_path / "x.h5", channel="lost")


def test_settings_at_the_end_of_the_first_row_are_left_out(tmp_path):
    rows = [f"{n / 1e4};{x:.6f} " for n, x in enumerate(noise())]
    path = one_file(tmp_path, "\n".join([rows[0] + ";1.25 ;1.25", *rows[1:]]))
    info = inspect_file(path)
    assert ([channel.n_samples for channel in info.channels], info.sample_rate) == ([300], 10_000)
    assert "extra cells" in " ".join(info.notes)
    with pytest.raises(InputError, match="more cells in row 2 "):
        inspect_file(one_file(tmp_path, "\n".join([rows[0], rows[1] + ";1.25", *rows[2:]])))


def test_a_clock_that_is_corrected_between_blocks_gives_the_rate_within_them(tmp_path):
    samples = noise(0, 3000).round(5)
    times = np.arange(3000) / 1e4 + np.repeat([0, 22e-6, 44e-6, 5e-6, 27e-6, 49e-6], 500)
    path = one_file(tmp_path, "\n".join(map("{:.6f}, {}".format, times, samples)))
    recording = read_recording(path)
    assert (recording.signals.tolist(), recording.sample_rate) == ([samples.tolist()], 10_000)
