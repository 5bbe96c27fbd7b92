import shutil
from datetime import datetime

import numpy as np
import pytest

from fdcore import InputError
from fdcore.export.report import report_html
from fdcore.monitoring import history
from fdcore.monitoring.trend import trend
from fdcore.plots.trends import plot_beside_baseline, plot_waterfall
from tests.monitoring.machines import RATE, daily, recording, step, write


def watch(source, **settings):
    return trend(source, sample_rate=RATE, baseline=8, **settings)


def test_a_folder_a_zip_and_a_manifest_agree_and_a_bad_file_costs_only_itself(tmp_path):
    names = daily(16)
    folder = write(tmp_path / "pump", names, step(16, 11, 2))
    (folder / names[3]).write_text("no numbers")
    rows = [f"pump/{name},{name[5:15]}" for name in reversed(names)]
    (tmp_path / "list.csv").write_text("\n".join(["path,time", *rows]))
    archive = shutil.make_archive(tmp_path / "all", "zip", tmp_path, "pump")
    for source in (folder, archive, tmp_path / "list.csv"):
        found = watch(source)
        assert [alarm.time for alarm in found.alarms] == [datetime(2024, 1, 26)]
        assert [failure.name[-19:] for failure in found.failures] == [names[3]]


def test_files_with_no_time_go_in_natural_order(tmp_path):
    found = watch(write(tmp_path, [f"{n}.csv" for n in range(1, 15)], step(14, 9, 2)))
    assert (found.alarms[0].recording, found.alarms[0].time) == ("12.csv", None)
    assert "order of their names" in found.notes[0]


@pytest.mark.parametrize(
    ("pattern", "assets"),
    [
        ("{asset}/{n}.csv", ["fan", "pump"]),
        ("{asset}_{n}.csv", ["fan", "pump"]),
        ("2024-01/2024-01-{n}_{asset}.csv", ["fan", "pump"]),
        ("week{week}/{asset} 2024-01-{n}.csv", ["fan", "pump"]),
        ("{asset}-{month}/2024-01-{n}.csv", ["fan", "pump"]),
    ],
)
def test_assets_are_kept_apart(tmp_path, pattern, assets):
    for asset, height in (("fan", 0), ("pump", 2)):
        cells = [{"n": n, "week": n // 7, "month": ("jan", "feb")[n > 17]} for n in range(11, 23)]
        write(tmp_path, [pattern.format(asset=asset, **one) for one in cells], step(12, 9, height))
    found = watch(tmp_path)
    assert (list(found.assets), [alarm.asset for alarm in found.alarms]) == (assets, ["pump"])


def test_loose_files_continue_the_only_folder(tmp_path):
    names = [f"zipped/{n}.csv" for n in range(10)] + [f"{n}.csv" for n in range(10, 14)]
    assert watch(write(tmp_path, names, step(14, 10, 2))).alarms[0].recording == "12.csv"


def test_only_new_or_changed_files_are_measured_again(tmp_path, monkeypatch, empty_cache):
    watch(write(tmp_path / "pump", daily(10)))
    measured, measure = [], history.measure
    monkeypatch.setattr(history, "measure", lambda new: measured.append(new.name) or measure(new))
    watch(write(tmp_path / "pump", daily(12), step(12, 9, 1)))
    assert sorted(measured) == daily(12)[9:]


def test_what_cannot_be_watched_says_why(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        trend(tmp_path / "nothing")
    with pytest.raises(InputError, match="sample_rate"):
        trend(write(tmp_path, daily(2)))
    with pytest.raises(InputError, match="limit_on must be one of rms"):
        watch(tmp_path, limit=1, limit_on="noise")
    with pytest.raises(InputError, match="got None and 'rigid'"):
        watch(tmp_path, mounting="rigid")


def test_users_text_stays_text_in_figures_and_the_report():
    name = "<b>$x$</b>"
    made = [recording(i, asset=name) for i in range(7)]
    found = trend(
        [type(one)(one.signals, [name], RATE, name + one.name, one.metadata) for one in made],
        baseline=5,
    )
    figures = [found.plot(), plot_waterfall(found.asset()), plot_beside_baseline(found.asset())]
    assert "&lt;b&gt;" in figures[0].data[0].name
    assert all(name not in str(figure.to_dict()) for figure in figures)
    assert name not in report_html(found) + found._repr_html_()
    assert np.argmax(figures[2].data[0].y) * figures[2].data[0].dx == pytest.approx(50, abs=4)
