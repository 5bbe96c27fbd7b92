"""Watching a machine: real runs to failure, false alarms, the time left, and speed.

The plain detector raises an alarm when a channel's RMS exceeds the baseline's median by four
robust standard deviations three times running. False alarms are counted on simulated healthy
rigs whose load varies and is not stated, at one speed and at many. The time left is forecast at
every recording after the first alarm, from the recordings up to it, for each limit that the run
goes on to reach. Speed is processor time with an empty cache, reading included, on text files
of four channels.
"""

import os
import tempfile
import tracemalloc
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from scipy.special import boxcox

import fdcore
from benchmarks.harness import Figure, cpu_seconds, real_data
from fdcore.monitoring.findings import Findings
from fdcore.monitoring.growth import fit_growth, later_half, robust_line
from fdcore.plots.trends import plot_trend

IMS = {"sample_rate": 20_000, "unit": "g", "rpm": 2000, "bearing": "ZA-2115", "baseline": 24}
FEMTO = {"sample_rate": 25_600, "unit": "g"}
RUNS = {"ims-test2": IMS} | {f"femto-bearing{name}": FEMTO for name in ("1_1", "2_1", "3_1")}
LOADS, SEEDS, HEALTHY_RECORDINGS = (0.1, 0.2, 0.35, 0.5), range(100, 105), 270
# As multiples of the baseline's RMS.
LIMITS = (1.5, 2, 3, 4, 6)
# Each makes a power of the level a line in time: steady, exponential and runaway growth.
LAWS = (1, 0, -1)
# No forecast reaches further than this many of the spans that it was fitted on.
FURTHEST = 3
FILES, ROWS, SHORT_ROWS = 1000, 20_480, 2560
MACHINES = 30


def measure() -> Iterator[Figure]:
    yield from real_runs()
    yield from map(false_alarms, (1800, 900))
    yield from speed()
    yield drawing()


def real_runs() -> Iterator[Figure]:
    forecasts = []
    for name, settings in RUNS.items():
        found = fdcore.trend(real_data() / "run-to-failure" / f"{name}.zip", **settings).asset()
        names, alarm = found.history.names, found.alarms[0]
        ours, plain = names.index(alarm.recording) + 1, plain_alarm(found) + 1
        yield Figure(
            f"Recordings by which the first alarm on {name} leads the plain detector's",
            plain - ours,
            unit="",
            detail=f"{ours} against {plain} of {len(names)}; {len(found.alarms)} in all; {alarm}",
        )
        forecasts += back_test(found)
    yield coverage("real runs", forecasts)


def plain_alarm(found: Findings) -> int:
    rms = found.history.values[:, :, 0]
    count = np.flatnonzero(found.scores.joined.any(axis=1))[-1] + 1
    usual = np.median(rms[:count], axis=0)
    high = rms > usual + 4 * 1.4826 * np.median(np.abs(rms[:count] - usual), axis=0)
    high[:count] = False
    return int((high[2:] & high[1:-1] & high[:-2]).any(axis=1).argmax()) + 2


def back_test(found: Findings) -> list[tuple[float, float, float]]:
    """Return the true, earliest and latest time left of each forecast that is given."""
    history, alarm = found.history, found.alarms[0]
    channel = history.channels.index(alarm.channel)
    times, rms = history.elapsed()[0], found.levels["rms"][:, channel]
    began, raised = map(history.names.index, (alarm.began_recording, alarm.recording))
    usual, forecasts = np.median(rms[found.scores.joined[:, channel]]), []
    for limit in usual * np.array(LIMITS):
        reached = int((rms >= limit).argmax())
        for now in range(raised, reached):
            used = [one for one in range(began, now + 1) if not found.scores.stopped[one]]
            if interval := time_left(times[used], rms[used], limit):
                forecasts.append((times[reached] - times[now], *interval))
    return forecasts


def time_left(times: np.ndarray, levels: np.ndarray, limit: float) -> tuple[float, float] | None:
    """The forecast that fdcore withholds: a 90% interval of the slope, under each law of growth."""
    if not (growth := fit_growth(times, levels)):
        return None
    times, levels = later_half(times, levels)
    if not 0 < growth.doubling * np.log2(limit / growth.level) <= FURTHEST * np.ptp(times):
        return None
    lines = [robust_line(times, boxcox(levels / limit, law)) for law in LAWS]
    reached = [max(0, -now / one) if one > 0 else np.inf for now, slopes in lines for one in slopes]
    return min(reached), max(reached)


def coverage(title: str, forecasts: list[tuple[float, float, float]]) -> Figure:
    true, earliest, latest = np.array(forecasts).T
    return Figure(
        f"Intervals of the time left that held the true time, on {title}",
        100 * np.mean((earliest <= true) & (true <= latest)),
        unit="%",
        at_least=70,
        detail=f"{len(true)} forecasts; the limit came sooner in {np.mean(true < earliest):.0%}; "
        f"the latest time is typically {np.median(latest / np.maximum(earliest, 1e-9)):.1f} times "
        "the earliest",
    )


def false_alarms(slowest: int) -> Figure:
    alarms = judged = high = 0
    for load in LOADS:
        for seed in SEEDS:
            settings = f"fault=normal&recordings={HEALTHY_RECORDINGS}&load={load}&seed={seed}"
            settings += f"&slowest={slowest}"
            found = fdcore.trend(f"simulated-run?{settings}").asset()
            alarms += len(found.alarms)
            judged += np.isfinite(found.scores.joint[:, 0]).sum()
            high += np.any(found.scores.joint >= 1, axis=1).sum()
    return Figure(
        f"False alarms in 1,000 recordings of simulated healthy rigs at {slowest} to 1800 rpm",
        1000 * alarms / judged,
        unit="",
        at_most=1,
        detail=f"{alarms} in {judged:,}; {high / judged:.1%} of the recordings were high",
    )


def write_files(folder: Path, count: int, rows: int) -> list[Path]:
    """Each file draws its own rows from one pool, which is quicker than writing new numbers."""
    folder.mkdir()
    chance = np.random.default_rng(0)
    noise = pd.DataFrame(chance.normal(scale=0.1, size=(8 * rows, 4)))
    pool = np.array(noise.to_csv(index=False, header=False, float_format="%.3f").split(), object)
    paths = [folder / f"{index}.csv" for index in range(count)]
    for path in paths:
        path.write_text("\n".join(chance.choice(pool, rows)))
    return paths


def as_plant(paths: list[Path], folder: Path) -> Path:
    for index, path in enumerate(paths):
        day, machine = divmod(index, MACHINES)
        link = folder / f"machine {machine}" / f"{np.datetime64('2024-01-01') + day}.csv"
        link.parent.mkdir(parents=True, exist_ok=True)
        link.hardlink_to(path)
    return folder


def watch(folder: Path) -> float:
    return cpu_seconds(lambda: fdcore.trend(folder, **IMS))


def speed() -> Iterator[Figure]:
    for rows in (ROWS, SHORT_ROWS):
        with tempfile.TemporaryDirectory() as scratch:
            many, few = Path(scratch, "many"), Path(scratch, "few")
            paths = write_files(many, FILES, rows)
            write_files(few, FILES // 10, rows)

            def cache(name: str, scratch: str = scratch) -> mock._patch_dict:
                return mock.patch.dict(os.environ, FDCORE_CACHE=f"{scratch}/caches/{name}")

            with cache("warm"):
                watch(few)
            with cache("few"):
                tenth = watch(few)
            with cache("many"):
                ours, again = watch(many), watch(many)
            bare = sum(cpu_seconds(lambda one=one: pd.read_csv(one, header=None)) for one in paths)
            yield Figure(
                f"Time for {FILES:,} files of {rows:,} rows, against pandas.read_csv",
                ours / bare,
                at_most=6,
                detail=f"{ours:.2f} s against {bare:.2f} s; {again:.2f} s when run again",
            )
            if rows == ROWS:
                with cache("plant"):
                    plant = watch(as_plant(paths, Path(scratch, "plant files")))
                detail = f"{plant:.2f} s against {bare:.2f} s"
                yield Figure(
                    f"The same, from {MACHINES} machines", plant / bare, at_most=6, detail=detail
                )
                detail = f"{ours:.2f} s against {tenth:.2f} s"
                yield Figure(
                    "Time for ten times the files", ours / tenth, at_most=12, detail=detail
                )
                with cache("memory"):
                    least, most = peak_bytes(few), peak_bytes(many)
                detail = f"{most / 1e6:.0f} MB against {least / 1e6:.0f} MB"
                yield Figure("Memory for ten times the files", most / least, detail=detail)


def drawing() -> Figure:
    findings = fdcore.trend("simulated-run").asset()
    alarm, seconds = findings.alarms[0], []
    findings.alarms = [alarm] * 100
    plot_trend(findings)
    for count in (100, 1000):
        findings.alarms = [alarm] * count
        seconds.append(cpu_seconds(lambda: plot_trend(findings)))
    detail = f"{seconds[1]:.3f} s against {seconds[0]:.3f} s"
    title = "Time to draw ten times the alarms"
    return Figure(title, seconds[1] / seconds[0], at_most=10, detail=detail)


def peak_bytes(folder: Path) -> int:
    tracemalloc.start()
    watch(folder)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak
