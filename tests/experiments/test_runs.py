import json

import pytest

import fdcore
from fdcore.experiments.runs import RUNS
from tests.pipeline.samples import SMALL_SEARCH, quick, tones


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("FDCORE_HOME", str(tmp_path))
    return tmp_path


def test_a_run_opens_whole():
    result = fdcore.evaluate(tones(2), quick({"classifier.settings.C": 3}, search=SMALL_SEARCH))
    run = fdcore.save_run(result, "first <b>try</b>")
    opened = fdcore.load_run(run.id)
    assert opened == run
    assert (opened.result.confusion == result.confusion).all()
    assert fdcore.list_runs() == [run]
    RUNS.delete(run.id)
    assert fdcore.list_runs() == []


def test_a_bad_run_says_why_and_hides_no_other(home):
    result = fdcore.evaluate(tones(), quick())
    good, cut, newer = (fdcore.save_run(result) for _ in range(3))
    text = (home / "runs" / f"{good.id}.json").read_text()
    (home / "runs" / f"{cut.id}.json").write_text(text[:100])
    (home / "runs" / f"{newer.id}.json").write_text(json.dumps(json.loads(text) | {"format": 99}))
    assert fdcore.list_runs() == [good]
    for run_id, message in {cut.id: "damaged", newer.id: "upgrade", "../x": "32 hex"}.items():
        with pytest.raises(fdcore.InputError, match=message):
            fdcore.load_run(run_id)
