"""Overruling the reader, and taking labels from names."""

import json
import tracemalloc

import numpy as np
import pytest
from typer.testing import CliRunner

from fdcore import InputError, load_dataset, read_recording
from fdcore.cli import commands
from fdcore.data.patterns import matching
from fdcore.data.readers import body
from tests.data.files import CLASSES, csv_bytes, load, noise, one_file, write

RAMP = "".join(f"{n * 4},{n % 3 - 1}.5,{900 + n % 2}\n" for n in range(20))


@pytest.mark.parametrize(
    ("text", "options", "names", "first"),
    [
        ("2048,2051\n2040,2060\n", {"decimal": ","}, "channel 0", [2048.2051]),
        ("2048,2051\n2040,2060\n", {"decimal": "point"}, "channel 0|channel 1", [2048, 2051]),
        ("x\ty\n1,234\t987\n2,345\t1,001\n", {"decimal": "."}, "x|y", [1234, 987]),
        ("a:b\n1.5:2\n0.5:3\n", {"delimiter": ":"}, "a|b", [1.5, 2]),
        ("a b\tc\n1.5\t2\n0.5\t3\n", {"delimiter": "\t"}, "a b|c", [1.5, 2]),
        ("101,102\n0.5,1.5\n2.5,1\n", {"header_row": 1}, "101|102", [0.5, 1.5]),
        ("rig\nx,y\nleft,right\n0.5,1.5\n2.5,1\n", {"header_row": 2}, "x|y", [0.5, 1.5]),
        ("0,1,2\n4,1,7\n2,5,3\n", {"header_row": 0, "channel": 2}, "channel 2", [2]),
        ("ось\n0.5\n1\n".encode("koi8-r"), {"encoding": "KOI8-R"}, "ось", [0.5]),
        ("k,x,n\n" + RAMP, {"channel": "k|x"}, "k|x", [0, -1.5]),
        ("k,x,n\n" + RAMP, {"speed_column": "n"}, "x", [-1.5]),
        ("k,x,rpm\n" + RAMP, {"speed_column": "none", "channel": "rpm"}, "rpm", [900]),
        ("x,y\n0.5,1\n1.5,1\n", {"label_column": 1}, "x", [0.5]),
    ],
)
def test_options_overrule_the_reader(tmp_path, text, options, names, first):
    recording = read_recording(one_file(tmp_path, text), **options)
    assert ("|".join(recording.channel_names), recording.signals[:, 0].tolist()) == (names, first)


def test_the_time_column_and_its_unit_can_be_chosen_or_disowned(tmp_path):
    rows = (f"{n + 50 * (n > 40)},{n * 4},{x}" for n, x in enumerate(noise()))
    path = one_file(tmp_path, "\n".join(["time (ms),tick,x", *rows]))
    with pytest.raises(InputError, match="row 43"):
        read_recording(path)
    for options, rate in [
        ({"time_column": "none"}, None),
        ({"time_column": "tick", "time_unit": "µs"}, 250_000),
    ]:
        recording = read_recording(path, **options)
        assert (recording.channel_names, recording.sample_rate) == (("x",), rate)
    words = ["inspect", str(path), "--time-column=1", "--time-unit=ms", "--stop=0.4", "--json"]
    (channel,) = json.loads(CliRunner().invoke(commands, words).stdout)["channels"]
    assert (channel["n_samples"], channel["sample_rate"]) == (100, 250)


@pytest.mark.parametrize(
    "options",
    [
        {"delimiter": "ab"},
        {"decimal": ";"},
        {"encoding": "rot13"},
        {"header_row": -1},
        {"header_row": 999},
        {"start": -1},
        {"time_unit": "g"},
        {"time_column": "absent"},
    ],
)
def test_a_bad_option_is_named(tmp_path, options):
    with pytest.raises(InputError, match=next(iter(options))):
        read_recording(one_file(tmp_path, csv_bytes()), **options)


def test_a_manifest_gives_options_unless_the_column_is_plainly_its_own(tmp_path):
    top = "path,label,sample_rate,start,time_column,encoding\n"
    data = load(tmp_path, top + "good/2.csv,a,1000,0.1,none,\nworn/1.txt,b,1000,0,,utf-8")
    assert [entry.n_samples for entry in data] == [200, 300]
    assert data.notes == ("Trimmed by start and stop: good/2.csv.",)
    data = load(tmp_path, top + "good/2.csv,a,1000,2024-05-01 10:00,,one-hot")
    assert (data[0].n_samples, data.notes) == (
        300,
        ("These columns were not used: start, encoding.",),
    )


def test_options_and_the_pattern_come_back_with_the_source(tmp_path):
    options = {"sample_rate": 1000, "stop": 0.2, "header_row": 1, "delimiter": "\t"}
    data = load_dataset(write(tmp_path, CLASSES), pattern="{label}/{rpm}.csv", **options)
    assert [(one.label, one.machine.rpm, one.n_samples) for one in data] == [
        ("good", 2, 200),
        ("good", 10, 200),
    ]
    assert data.notes[0] == "The pattern leaves out worn/1.txt."
    assert load_dataset(data.source).digest == data.digest


@pytest.mark.parametrize(
    ("pattern", "path", "facts"),
    [
        ("{label}_*.mat", "3 - Faults/OuterRaceFault_vload_1.mat", "OuterRaceFault"),
        (
            "{specimen}/{condition}_{label:K?}??_*.mat",
            "KA04/N15_M07_F10_KA04_12.mat",
            "KA04 N15_M07_F10 KA",
        ),
        ("{label}_{condition}.csv", "bearingset/ball_20_0.csv", "ball 20_0"),
        ("{label}{rpm}_*.csv", "n600_3_2.csv", "n 600"),
        ("{label}\\*", "rig/worn (old)/1.CSV", "worn (old)"),
    ],
)
def test_patterns_of_public_data_sets(pattern, path, facts):
    assert " ".join(matching(pattern, [path])[0].values()) == facts


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [("*.csv", "needs {label}"), ("{label}_{speed}", "speed"), ("{label}.mat", "fits no file")],
)
def test_a_bad_pattern_is_explained(tmp_path, pattern, cause):
    with pytest.raises(InputError, match=cause):
        load_dataset(write(tmp_path, CLASSES), pattern=pattern)


def test_a_creeping_column_is_no_vibration_under_any_name(tmp_path):
    rows = (f"{x},{40 + np.sin(n / 80):.2f}" for n, x in enumerate(noise()))
    with pytest.raises(InputError, match="Öl is no vibration"):
        load_dataset(write(tmp_path, {"a/1.csv": "\n".join(["x,Öl", *rows])}), sample_rate=1000)


@pytest.mark.parametrize(
    ("row", "encoding"),
    [("{x:.4f}", "utf-8"), ("{t:.5f},{x:.4f}", "cp1252"), ("{t:.6f},{x:.6f},{x:.5f}", "utf-16")],
)
def test_a_long_text_file_needs_at_most_four_times_its_size(tmp_path, monkeypatch, row, encoding):
    monkeypatch.setattr(body, "PIECE_BYTES", 50_000)
    rows = (row.format(t=n / 25_600, x=x) for n, x in enumerate(noise(0, 200_000).tolist()))
    path = one_file(tmp_path, "\n".join(["Prüfstand für Wälzlager", *rows]).encode(encoding))
    read_recording(path)
    tracemalloc.start()
    read_recording(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 4 * path.stat().st_size


def test_a_file_of_several_classes_is_listed_once_for_each(tmp_path):
    rows = (f"{x},{'good' if n < 100 else 'worn'}" for n, x in enumerate(noise()))
    manifest = "path,label,start,stop\nx.csv,good,,0.1\nx.csv,worn,0.1,"
    write(tmp_path, {"x.csv": "\n".join(["x,label", *rows]), "m.csv": manifest})
    assert [one.n_samples for one in load_dataset(tmp_path, sample_rate=1000)] == [100, 200]
