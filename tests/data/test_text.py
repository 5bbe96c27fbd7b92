"""Text files as people save them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from fdcore import InputError, read_recording
from fdcore.data.readers import inspect_file
from tests.data.files import noise, one_file

RATE = 12_800


@settings(max_examples=150)
@given(
    seed=st.integers(0, 999),
    n_channels=st.integers(1, 3),
    marks=st.sampled_from([",.", ";,", ";.", "\t.", "\t,", " .", " ,", "|."]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    axis=st.sampled_from([None, "s", "ms", "index"]),
    extras=st.sets(st.sampled_from(["header", "title", "blank", "trailing", "upper", "across"])),
)
def test_every_spelling_gives_the_same_numbers(
    tmp_path_factory, seed, n_channels, marks, encoding, newline, axis, extras
):
    # In a few long rows, spaces and commas could each be the delimiter, and such files are refused.
    assume(not (marks == " ," and "across" in extras))
    separator, decimal = marks
    signals, count = noise(seed, (n_channels, 60)), np.arange(60)
    columns = [[f"acc{i}", "m/s²", *one.tolist()] for i, one in enumerate(signals)]
    if axis:
        values = {"s": count / RATE, "ms": 1000 * count / RATE, "index": count + 1}[axis]
        columns.insert(0, ["No" if axis == "index" else "Time", axis[-2:], *values.tolist()])
        columns[0][1] = "-" if axis == "index" else axis
    if "header" not in extras and axis != "ms":
        columns = [column[2:] for column in columns]
    rows = columns if "across" in extras else zip(*columns, strict=True)
    lines = [separator.join(str(cell).replace(".", decimal) for cell in row) for row in rows]
    lines = [line + separator * ("trailing" in extras) for line in lines]
    if "title" in extras:
        lines = ['Pump 3, the "north hall; test', "Operator: A", *lines]
    text = (newline * (1 + ("blank" in extras))).join(lines) + newline
    data = (text.upper() if "upper" in extras else text).encode(encoding)
    recording = read_recording(one_file(tmp_path_factory.mktemp("text"), data))
    np.testing.assert_array_equal(recording.signals, signals)
    assert recording.sample_rate == (RATE if axis in ("s", "ms") else None)


def timed(times, header="time,acc"):
    return "\n".join(
        [header, *(f"{time},{x:.4f}" for time, x in zip(times, noise(0, len(times)), strict=True))]
    )


@pytest.mark.parametrize("rate", [12_000, 25_600, 48_000, 51_200])
@pytest.mark.parametrize("spelling", [".4f", ".5f", ".6f", "g", ".5e"])
def test_rounded_times_give_the_true_rate(tmp_path, rate, spelling):
    times = [format(time, spelling) for time in 9.7 + np.arange(rate // 2) / rate]
    assert read_recording(one_file(tmp_path, timed(times))).sample_rate == rate


@pytest.mark.parametrize(
    "spelling", ["%Y-%m-%d %H:%M:%S.%f", "%d/%m/%Y %H:%M:%S.%f", "%H:%M:%S.%f", "%FT%T.%fZ"]
)
def test_timestamps_give_the_rate_across_midnight(tmp_path, spelling):
    stamps = pd.date_range("2024-02-01 23:59:59.9", periods=400, freq="500us").strftime(spelling)
    recording = read_recording(one_file(tmp_path, timed(stamps, "when,acc")))
    assert (recording.channel_names, recording.sample_rate) == (("acc",), 2000)


@pytest.mark.parametrize(
    ("header", "times", "rate"),
    [
        ("time_us,acc", np.arange(50) * 125, 8000),
        ("t [ms],acc", np.arange(50), 1000),
        ("timestamp_ns,acc", 1_700_000_000 * 10**9 + np.arange(50) * 125_000, 8000),
        ("timestamp,acc", 1.7e9 + np.arange(500) / 1000, 1000),
        ("time,acc", np.arange(50) / 10, None),
        ("time,acc", np.arange(50), None),
        ("Sample,acc", np.arange(50), None),
        ("time,acc", np.arange(300) // 100, None),
    ],
)
def test_a_rate_comes_only_from_a_time_whose_unit_is_clear(tmp_path, header, times, rate):
    recording = read_recording(one_file(tmp_path, timed(times, header)))
    assert (recording.channel_names, recording.sample_rate) == (("acc",), rate)


@pytest.mark.parametrize(
    ("title", "rate", "rpm"),
    [
        ("Sample rate: 25.6 kHz", 25_600, None),
        ("# fs=12000, rpm=1797", 12_000, 1797),
        ("Sampling Frequency (Hz),20000\nSpeed [rpm],1500", 20_000, 1500),
        ("Delta_X,0.000125", 8000, None),
        ("Sample interval: 0.5 ms", 2000, None),
        ("Sample rate: 12,000 Hz", None, None),
        ("Sample rate: 25,6 kHz", None, None),
        ("Delta_X,0.000039", None, None),
        ("Frequency limit,2000", None, None),
    ],
)
@pytest.mark.parametrize("header", ["", "x,y\n"])
def test_title_rows_state_rate_and_speed(tmp_path, title, header, rate, rpm):
    signals = noise(shape=(50, 2))
    text = f"{title}\n{header}" + "\n".join(f"{x},{y}" for x, y in signals)
    recording = read_recording(one_file(tmp_path, text))
    np.testing.assert_array_equal(recording.signals, signals.T)
    assert (recording.sample_rate, recording.machine.rpm) == (rate, rpm)


@pytest.mark.parametrize("row", [4, 5, 300, 700, 803])
@pytest.mark.parametrize("flaw", ["0.5,", ",0.5", "0.5,NaN", "0.5,over", "inf,0.5", "0.5,1,2", ","])
def test_a_flaw_is_reported_with_its_row(tmp_path, row, flaw):
    lines = ["Rig 2", "", "x,y", *(f"{x:.4f},{y:.4f}" for x, y in noise(shape=(800, 2)))]
    lines[row - 1] = flaw
    path = one_file(tmp_path, "\n".join(lines))
    if flaw == "," and row in (4, 803):  # An empty row at either end leaves no gap.
        assert read_recording(path).n_samples == 799
    else:
        with pytest.raises(InputError, match=rf"signal.csv.*row {row}\b"):
            read_recording(path)


@pytest.mark.parametrize("scale", [1 / 1000, 1 / 12_000, 1])
@pytest.mark.parametrize("kept", [np.r_[:100, 101:300], np.r_[:100, 99:300], np.r_[:100, :200]])
def test_lost_repeated_and_restarted_rows_are_reported(tmp_path, scale, kept):
    path = one_file(tmp_path, timed([f"{time:.6f}" for time in kept * scale], ""))
    with pytest.raises(InputError, match="row 102"):
        read_recording(path)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_an_empty_row_is_passed_over_unless_the_time_shows_a_loss(tmp_path, suffix):
    table = pd.DataFrame({"time": np.arange(50) / 1000, "acc": noise(0, 50).round(4)})
    path = tmp_path / f"x{suffix}"

    def read(rows):
        saved = table.reindex(rows)
        (saved.to_csv if suffix == ".csv" else saved.to_excel)(path, index=False)
        return read_recording(path)

    np.testing.assert_array_equal(read(np.r_[:20, -1, 20:50]).signals, [table.acc])
    with pytest.raises(InputError, match="time jumps in row 23"):
        read(np.r_[:20, -1, 21:50])


def test_a_time_column_beats_a_rounded_step_but_not_a_stated_rate(tmp_path):
    body = timed(np.arange(500) / 51_200, "X_Value,acc")
    assert read_recording(one_file(tmp_path, f"Delta_X,0.000020\n{body}")).sample_rate == 51_200
    with pytest.raises(InputError, match="50,000 Hz and 51,200 Hz"):
        read_recording(one_file(tmp_path, f"Sample rate,50000\n{body}"))


@pytest.mark.parametrize(
    ("top", "row", "names"),
    [
        ("Samples\t50\t50\nDelta_X\t0.001\t0.001\nX_Value\ta\tb\tComment", "\t{1}\t{2}", "a|b"),
        ("Time [ms]   Acc X [g]   Acc Y [g]", "{0} {1} {2}", "Acc X [g]|Acc Y [g]"),
        ("# time_ms a b", "{0} {1} {2}", "a|b"),
    ],
)
def test_names_stay_with_their_columns(tmp_path, top, row, names):
    signals = noise(shape=(2, 50))
    lines = [top, *(row.format(index, *pair) for index, pair in enumerate(signals.T))]
    recording = read_recording(one_file(tmp_path, "\n".join(lines)), channel=names)
    np.testing.assert_array_equal(recording.signals, signals)
    assert recording.sample_rate == 1000


def test_sheet_stamps_may_start_at_midnight(tmp_path):
    stamps = pd.date_range("2024-01-01", periods=50, freq="2ms")
    pd.DataFrame({"acc": noise(0, 50)}, index=stamps).to_excel(tmp_path / "x.xlsx")
    assert read_recording(tmp_path / "x.xlsx").sample_rate == 500


def test_slow_signals_are_not_taken_for_time(tmp_path):
    count = np.arange(9000)
    signals = np.array([np.sin(count / 2000), noise(0, 9000), 20 + count // 100 / 10])
    np.savetxt(tmp_path / "x.txt", signals.T)
    np.testing.assert_array_equal(read_recording(tmp_path / "x.txt").signals, signals)


@pytest.mark.parametrize("line", ["0.5, ", '0.5, "over"'])
def test_a_flaw_is_found_among_padded_cells(tmp_path, line):
    with pytest.raises(InputError, match=r"y .* row 3"):
        read_recording(one_file(tmp_path, f"x, y\n0.25, 1.5\n{line}\n" + "0.75, 2.5\n0.5, 1\n" * 9))


def test_a_flaw_in_one_channel_leaves_the_others_usable(tmp_path):
    path = one_file(tmp_path, "x,y\n" + "0.5,1.5\n0.25,2.5\n" * 10 + "0.75,oops\n")
    assert read_recording(path, channel="x").n_samples == 21
    assert "'oops'" in inspect_file(path).channels[1].problem


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,5\n-0,25\n2,75\n", [[1.5, -0.25, 2.75]]),
        ("acc\n1,5\n3,25\n2,75\n", [[1.5, 3.25, 2.75]]),
        ("0,5 1,5 on\n2,25 3,5 on\n", [[0.5, 2.25], [1.5, 3.5]]),
        ("x,y\n1,5\n3,25\n2,75\n", [[1, 3, 2], [5, 25, 75]]),
        ("1,-5\n3,25\n2,-75\n", [[1, 3, 2], [-5, 25, -75]]),
        ('x,y\n"1,5","2,5"\n"0,5","-1,25"\n', [[1.5, 0.5], [2.5, -1.25]]),
        ("x;y\n1.234,5;−2,5\n7,25;1\n", [[1234.5, 7.25], [-2.5, 1]]),
        ("0,1,2\n0.5,0.25,1.5\n2.5,1.25,3.5\n", [[0.5, 2.5], [0.25, 1.25], [1.5, 3.5]]),
        (",0\n0,0.5\n1,0.25\n2,0.75\n", [[0.5, 0.25, 0.75]]),
        ("time,1,2\n0,0.5,1.5\n1,0.25,2.5\n", [[0.5, 0.25], [1.5, 2.5]]),
        ("acc,label\n0.5,inner race\n0.25,inner race\n", [[0.5, 0.25]]),
        ("acc,time\n0.5,07:05:00.1\n0.25,07:05:00.2\n", [[0.5, 0.25]]),
        ("acc,T\n0.5,20.5\n0.25,20.25\n1,20.75\n", [[0.5, 0.25, 1], [20.5, 20.25, 20.75]]),
    ],
)
def test_known_answers(tmp_path, text, expected):
    assert read_recording(one_file(tmp_path, text)).signals.tolist() == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2048,2051\n2040,2060\n2055,2047\n", "two whole numbers or one with a decimal comma"),
        ("x\ty\n1,234\t987\n2,345\t1,001\n", "thousands or decimals"),
        ("0,5,-0,25\n-0,75,1,5\n", "both its columns and its decimals"),
        ("1.5 2.5 3.5\n" * 20 + "1.5 3.5\n1.5 2.5 3.5\n", "row 21"),
        ("1.5 2.5\n0.5 1.5\n" * 10 + "1.5 NaN\n2.5\n1.5 2.5\n", "row 21"),
        ("x,y,z\n,0.5,1.5\n,0.25,2.5\n", "x has no value in row 2"),
        (timed(range(50), "Frequency (Hz),amplitude"), "a spectrum"),
        ("acc\nabout 0.1257\n0.5\n-0.25\n", "'about 0.1257'.* row 2"),
        ("time\n0\n0.1\n0.2\n", "no signal"),
        ("Dear reader,\nthere are no numbers here.\n", "no columns of numbers"),
        ("", "empty"),
    ],
)
def test_the_cause_of_a_refusal_is_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_recording(one_file(tmp_path, text), channel=0)
