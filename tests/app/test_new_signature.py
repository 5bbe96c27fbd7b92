"""A fault that is added to the table of signatures, and nowhere else, shows everywhere."""

from io import BytesIO

import numpy as np
import pytest

import fdcore
from fdcore.export.report import report_html
from fdcore.machinery.signatures import SIGNATURES, Comb, Signature
from tests.machinery.impacts import impacts, noise

ORDER, MACHINE = 1.63, {"rpm": 1740, "bearing": "6205"}
BELT = Signature("belt joint", "Inspect the belt.", lambda machine: [Comb(ORDER)])


@pytest.fixture(autouse=True)
def belt(monkeypatch):
    monkeypatch.setitem(SIGNATURES, "belt", BELT)


def recording(seed, gain):
    x = gain * impacts(ORDER * 29, slip=0.005, seed=seed)
    facts = fdcore.Metadata.of("options", time=f"2024-01-{seed + 1:02}", **MACHINE)
    return fdcore.Recording(x + noise(x, seed), ["x"], 12_000, f"day {seed + 1}", facts)


def test_check_and_its_report_name_it():
    checks = fdcore.check([recording(0, 1), recording(1, 0)])
    assert [evidence.fault for evidence in checks.found] == ["belt", None]
    assert checks.found[0].verdict.advice == "Inspect the belt."
    assert "belt joint fault" in report_html(checks)
    assert "belt joint" in {bar.name for bar in checks.plot().data}


def test_a_model_names_it_or_calls_it_abnormal():
    rig = fdcore.simulate("bearing", rpm=1740, specimens=1).where(label=["normal", "ball"])
    model = fdcore.train(rig)
    assert model.diagnose(recording(0, 1)).verdict.text.startswith("Abnormal (belt joint fault")
    stated = model.with_meanings(healthy="normal", faults={"ball": "belt"})
    assert fdcore.load_model(BytesIO(stated.to_bytes())).diagnose(recording(0, 1)).label == "ball"


def test_a_trend_and_its_report_name_it():
    trend = fdcore.trend([recording(day, 1) for day in range(6)])
    (row,) = trend.fleet().to_dict("records")
    assert row["state"] == "alarm"
    assert "belt" in row["fault"]
    assert "belt joint" in report_html(trend)


def test_the_page_names_it(app, tmp_path):
    np.save(tmp_path / "fan.npy", recording(0, 1).signals[0])
    (tmp_path / "list.csv").write_text("path,sample_rate,rpm\nfan.npy,12000,1740\n")
    tab = app.go("Diagnose", model_origin="None", **{"new-path": str(tmp_path)})
    assert "belt joint fault" in tab.finished().text
