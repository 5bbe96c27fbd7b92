import gc
import os
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from fdcore import Dataset, InputError, inspect_file, load_dataset
from fdcore.data import entries
from tests.data.files import CLEAN, csv_bytes, load, noise, write


def test_channels_are_matched_by_name_and_must_agree_in_number(tmp_path):
    table = pd.DataFrame({"x": noise(0), "y": noise(1)})
    write(tmp_path, {"a/1.csv": table.to_csv(), "b/1.csv": table[["y", "x"]].to_csv()})
    first, second = load_dataset(tmp_path, sample_rate=1000)
    np.testing.assert_array_equal(first.load().signals, second.load().signals)
    write(tmp_path, {"c/1.csv": table[["x"]].to_csv()})
    with pytest.raises(InputError, match=r"a/1.csv has x, y and c/1.csv has x"):
        load_dataset(tmp_path, sample_rate=1000)
    assert len(load_dataset(tmp_path, sample_rate=1000, channel="x")) == 3


def test_loading_again_parses_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(entries, "QUICK_BYTES", 0)
    first = load(tmp_path, CLEAN)
    first[0].load()
    monkeypatch.setattr(entries, "parse", lambda *_: pytest.fail("It was parsed again."))
    again = load(tmp_path, CLEAN)
    assert again.digest == first.digest
    np.testing.assert_array_equal(again.entries[0].load().signals, [noise(0)])


def test_a_changed_file_is_noticed_though_its_size_and_date_are_not(tmp_path):
    before, path = load(tmp_path, CLEAN), tmp_path / "good/2.csv"
    before.entries[0].load()
    stat = path.stat()
    path.write_bytes(path.read_bytes().replace(b"0.1", b"0.2", 1))
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    with pytest.raises(InputError, match="has changed"):
        before.entries[0].load()
    after = load_dataset(tmp_path / "m.csv")
    assert after.entries[0].digest != before.entries[0].digest
    assert after.entries[1].digest == before.entries[1].digest


def test_a_data_set_does_not_hold_its_samples(tmp_path):
    load(tmp_path / "first use", CLEAN)
    (tmp_path / "rig/a").mkdir(parents=True)
    for seed in range(20):
        np.save(tmp_path / f"rig/a/{seed}.npy", noise(seed, 100_000))
    load_dataset(tmp_path / "rig", sample_rate=1000)
    tracemalloc.start()
    dataset = load_dataset(tmp_path / "rig", sample_rate=1000)
    total = sum(entry.load().n_samples for entry in dataset)
    gc.collect()
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 8 * total / 10


def test_arrays_are_copied_labelled_and_filtered():
    signals = noise(shape=(4, 100))
    dataset = Dataset.from_arrays(
        signals, np.array([1, 2, 1, 2]), sample_rate=1000, condition=[0, 0, 1, 1], bearing="6205"
    )
    signals[:] = 0
    np.testing.assert_array_equal(dataset.entries[0].load().signals, [noise(shape=100)])
    assert dataset.classes == ("1", "2")
    assert [entry.name for entry in dataset.where(condition=1, label=["2"])] == ["signal 3"]
    assert pickle.loads(pickle.dumps(dataset)).digest == dataset.digest
    with pytest.raises(InputError, match="There are: 0, 1"):
        dataset.where(condition=2)
    with pytest.raises(InputError, match="4 signals but 3 labels"):
        Dataset.from_arrays(signals, [1, 2, 3], sample_rate=1000)


def test_an_entry_digest_covers_samples_and_rate_alone(tmp_path):
    def entry(signal, label, rate):
        return Dataset.from_arrays([signal], [label], sample_rate=rate).entries[0].digest

    from_file = load(tmp_path, CLEAN).entries[0].digest
    assert from_file == entry(noise(0), "other", 12_000)
    assert from_file not in (entry(noise(0), "NA", 6000), entry(noise(1), "NA", 12_000))


def test_ready_cut_windows_are_not_taken_for_sensors(tmp_path):
    (tmp_path / "good").mkdir()
    np.save(tmp_path / "good" / "all.npy", np.random.default_rng(0).normal(size=(50, 1024)))
    with pytest.raises(InputError, match="50 by 1,024 numbers look like ready-cut windows"):
        load_dataset(tmp_path, sample_rate=1000)
    assert len(load_dataset(tmp_path, sample_rate=1000, channel=range(50))[0].channel_names) == 50


@pytest.mark.parametrize(
    ("header", "clock"),
    [
        ("ts", 1_700_000_000_000 + np.arange(6000)),
        ("ts", 1_700_000_000 + np.arange(6000) // 2500),
        ("seq", np.arange(6000) % 256),
        ("Range FS 10\nindex", np.arange(6000)),
        ("Time (h)", np.arange(6000) / 5000 / 3600),
        ("Max speed: 3000 rpm\nMax. sample rate: 51.2 kHz\nindex", np.arange(6000)),
    ],
)
def test_a_logger_s_counters_and_limits_give_no_channel_rate_or_speed(tmp_path, header, clock):
    (tmp_path / "good").mkdir()
    table = np.column_stack([clock, np.random.default_rng(0).normal(size=6000)])
    np.savetxt(tmp_path / "good" / "1.csv", table, "%.15g", ",", header=f"{header},x", comments="")
    (entry,) = load_dataset(tmp_path, sample_rate=1000)
    assert (entry.channel_names, entry.machine.rpm) == (("x",), None)


def test_a_tachometer_is_not_taken_for_vibration(tmp_path):
    (tmp_path / "good").mkdir()
    pulses = np.arange(len(noise(0))) % 40 < 8
    np.savez(tmp_path / "good" / "1.npz", Tacho=5.0 * pulses, x=noise(0))
    with pytest.raises(InputError, match="Tacho looks like a tachometer"):
        load_dataset(tmp_path, sample_rate=1000)
    for choice in ({"tacho_channel": "tacho"}, {"channel": "x"}):
        assert load_dataset(tmp_path, sample_rate=1000, **choice)[0].channel_names == ("x",)


def test_a_time_column_without_a_unit_leaves_the_rate_to_the_user(tmp_path):
    table = pd.DataFrame({"time": np.arange(300) * 0.05, "x": noise()})
    write(tmp_path, {"good/1.csv": table.to_csv(index=False)})
    with pytest.raises(InputError, match="20 Hz if it is in seconds and 20,000 Hz if in milli"):
        load_dataset(tmp_path)
    for rate in (20, 20_000):
        assert load_dataset(tmp_path, sample_rate=rate)[0].load().sample_rate == rate
    with pytest.raises(InputError, match="given is 12,000 Hz, but its time column"):
        load_dataset(tmp_path, sample_rate=12_000)


def test_times_taken_as_seconds_are_noted_and_give_way_to_a_rate(tmp_path):
    table = pd.DataFrame({"time": np.arange(300) * 0.005, "x": noise()})
    write(tmp_path, {"good/1.csv": table.to_csv(index=False)})
    assert "count as seconds" in inspect_file(tmp_path / "good/1.csv").notes[0]
    assert load_dataset(tmp_path, sample_rate=200_000)[0].load().sample_rate == 200_000


def test_recordings_must_measure_one_quantity(tmp_path):
    def saved(name, header):
        return write(tmp_path, {name: csv_bytes().replace(b"acc", header.encode())})

    saved("a/1.csv", "acc (m/s²)")
    assert len(load_dataset(saved("b/1.csv", "acc\nm/s^2"), sample_rate=1000)) == 2
    mixed = load_dataset(saved("c/1.csv", "acc\n(g)"), sample_rate=1000)
    assert [entry.units for entry in mixed] == [("m/s²",), ("m/s²",), ("g",)]
    with pytest.raises(InputError, match=r"d/1.csv: It holds velocity in mm/s, .* in m/s²"):
        load_dataset(saved("d/1.csv", "acc (mm/s)"), sample_rate=1000)


def test_a_temperature_is_not_taken_for_vibration(tmp_path):
    table = pd.DataFrame({"x": noise(0), "Temp (°C)": 40 + noise(1) / 10})
    with pytest.raises(InputError, match=r"Temp .* is no vibration.*such as 'x'"):
        load_dataset(write(tmp_path, {"good/1.csv": table.to_csv()}), sample_rate=1000)


def test_a_velocity_named_speed_is_vibration(tmp_path):
    table = pd.DataFrame({"x": noise(0), "Speed (mm/s)": noise(1)})
    dataset = load_dataset(write(tmp_path, {"good/1.csv": table.to_csv()}), sample_rate=1000)
    assert dataset[0].channel_names == ("x", "Speed (mm/s)")
