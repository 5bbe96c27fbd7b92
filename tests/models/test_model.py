import io
import itertools
import json
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy import special
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import fdcore
from fdcore.data.readers import npy
from fdcore.data.readers.contents import Contents
from fdcore.models.training import fit_temperature
from fdcore.pipeline import windows
from tests.pipeline.samples import RATE, TONES, quick, tone, tones


@pytest.fixture(scope="module")
def model():
    return fdcore.train(tones(rpm=1500), quick())


def test_a_window_gets_the_same_label_alone_and_in_a_batch_through_tsne():
    trained = fdcore.train(tones(), quick({"windows.overlap": 0}, reduction="tsne"))
    values = trained.card.extractor.extract(tones(seed=5)[1].load(), None, 1).features.values
    together = trained.classifier.predict(trained.reducer.transform(values))
    alone = [trained.classifier.predict(trained.reducer.transform(row[None]))[0] for row in values]
    assert alone == list(together)


def test_a_faster_recording_is_resampled(model):
    found = model.diagnose(tone("high", 3, n_samples=30_000, rate=10_000), sample_rate=10_000)
    assert found.label == "high"
    assert "resampled from 10000 Hz" in found.notes[0]


@pytest.mark.parametrize(
    ("samples", "rate", "message"),
    [
        (tone("low"), 2000, "too slowly"),
        (tone("low")[:200], RATE, "too short"),
        (tone("low"), None, "no sample rate"),
        (np.ones(999), RATE, "flat"),
        (np.r_[tone("low"), np.zeros(400)], RATE, "flat in row 0 from 2 s to 2.1 s"),
        (tone("low")[:, None], RATE, "time on the last axis"),
        (np.stack([tone("low")] * 2), RATE, "Choose with the channel"),
    ],
)
def test_an_unfit_recording_is_refused_with_the_reason(model, samples, rate, message):
    with pytest.raises(fdcore.InputError, match=message):
        model.diagnose(samples, sample_rate=rate)


def test_unfamiliar_input_is_flagged_with_how_it_differs(model):
    def differences(samples, rpm=1500):
        return set(model.diagnose(samples, sample_rate=RATE, rpm=rpm).differences)

    familiar = tone("low", 11)
    assert differences(familiar) == set()
    assert differences(9.81 * familiar) == {"level"}
    assert differences(familiar, rpm=2000) == {"speed"}
    assert differences(np.convolve(familiar, [0.25, 0.5, 0.25], "same")) == {"spectrum"}
    assert differences(tone("low", 11, noise=5) / 6) == {"noise"}


def test_the_temperature_of_known_odds_is_recovered():
    random = np.random.default_rng(0)
    log_odds = 2 * random.standard_normal((20_000, 4))
    labels = (special.softmax(log_odds, axis=1).cumsum(axis=1) < random.random((20_000, 1))).sum(1)
    assert fit_temperature(5 * log_odds, labels) == pytest.approx(5, rel=0.03)


def test_a_model_of_pure_noise_is_not_confident():
    noise = np.random.default_rng(0).standard_normal((5, 16_000))
    data = fdcore.Dataset.from_arrays(noise[:4], list("aabb"), sample_rate=RATE)
    found = fdcore.train(data, quick(classifier="knn")).diagnose(noise[4], sample_rate=RATE)
    assert found.window_probabilities.max() < 0.65


def test_the_label_is_checked_against_the_envelope_spectrum():
    data = fdcore.simulate("bearing", rpm=1800, severity=3, seconds=2)
    outer = data.where(label="outer").entries[0].load()
    honest = fdcore.train(data, "robust").diagnose(outer)
    assert (honest.label, honest.bearing_check.fault) == ("outer", "outer")
    assert honest.disagreement is None
    misled = fdcore.train(data, "robust", healthy=[], faults={"normal": "inner"})
    found = misled.diagnose(data.where(label="normal")[0])
    assert "says normal, but the fault lines do not confirm it" in found.disagreement


def test_a_model_s_window_need_not_fit_a_split():
    trained = fdcore.train(tones(), quick({"windows.length": 2500}, decomposition="none"))
    assert trained.diagnose(tone("high", 7), sample_rate=RATE).label == "high"


def test_a_step_of_a_user_s_pipeline_gets_the_seed():
    recipe = quick(classifier=make_pipeline(RandomForestClassifier(2)), seed=5)
    assert fdcore.train(tones(), recipe).classifier[0].random_state == 5


def test_margins_of_pairs_are_not_taken_for_scores_of_classes():
    trained = fdcore.train(tones(), quick(classifier=SVC(decision_function_shape="ovo")))
    assert trained.diagnose(tone("high", 7), sample_rate=RATE).probabilities["high"] > 0.9


def test_a_folder_s_manifest_is_obeyed_and_hides_no_file(model, tmp_path):
    np.save(tmp_path / "listed.npy", tone("low", 4, 16_000, 2 * RATE))
    np.save(tmp_path / "unlisted.npy", tone("high", 4))
    (tmp_path / "manifest.csv").write_text(f"path,label,sample_rate\nlisted.npy,,{2 * RATE}\n")
    fdcore.write_csv(model.diagnose_all(tmp_path, sample_rate=RATE), tmp_path / "findings.csv")
    table = model.diagnose_all(tmp_path, sample_rate=RATE).table()
    assert table.set_index("recording")["label"].to_dict() == {
        "listed.npy": "low",
        "unlisted.npy": "high",
    }


def test_a_batch_takes_arrays_and_refuses_a_bad_keyword_once(model):
    arrays = [tone("low", 4), tone("high", 4)]
    table = model.diagnose_all(arrays, sample_rate=RATE).table()
    assert list(table["label"]) == ["low", "high"]
    with pytest.raises(fdcore.InputError, match="not in the catalogue"):
        model.diagnose_all(arrays, sample_rate=RATE, bearing="the usual")


def test_a_bad_file_in_a_batch_gets_its_own_row(model, tmp_path):
    np.save(tmp_path / "a.npy", tone("low", 4))
    (tmp_path / "b.mat").write_bytes(b"not a MATLAB file")
    np.save(tmp_path / "c.npy", tone("high", 4))
    (tmp_path / "manifest.csv").write_text("path,label\na.npy,low\n")
    table = model.diagnose_all(tmp_path, sample_rate=RATE).table()
    assert list(table["label"]) == ["low", "", "high"]
    assert [bool(error) for error in table["error"]] == [False, True, False]


def test_a_data_set_and_files_of_one_name_keep_their_rows_apart(model, tmp_path):
    assert [found.label for found in model.diagnose_all(tones(seed=4)).found] == list(TONES)
    for label in ("low", "high"):
        (tmp_path / label).mkdir()
        np.save(tmp_path / label / "run.npy", tone(label, 4))
    batch = model.diagnose_all([tmp_path / "low", tmp_path / "high"], sample_rate=RATE)
    assert [Path(found.name).parent.name for found in batch.found] == ["low", "high"]


def test_a_failed_save_keeps_the_old_file(model, tmp_path, monkeypatch):
    path = tmp_path / "m.fdmodel"
    path.write_bytes(b"the old model")

    def disk_full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", disk_full)
    with pytest.raises(fdcore.InputError, match="No space left"):
        model.save(path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"the old model"]


def test_foreign_damaged_and_newer_models_are_refused(model, tmp_path):
    path = tmp_path / "m.fdmodel"
    model.save(path)
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    document = json.loads(members["model.json"])
    pickled = io.BytesIO()
    np.save(pickled, np.array([print]))
    for changed, message in (
        ({"arrays/0.npy": pickled.getvalue()}, "damaged"),
        ({"arrays/0.npy": b"junk"}, "damaged"),
        ({"model.json": json.dumps(document | {"format": 99})}, "upgrade"),
        (
            {"model.json": json.dumps(document | {"stage_versions": {"features.time": 7}})},
            "version 7 of features.time",
        ),
    ):
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in (members | changed).items():
                archive.writestr(name, content)
        with pytest.raises(fdcore.InputError, match=message):
            fdcore.load_model(path)


def test_a_forest_with_a_broken_tree_is_refused(tmp_path):
    trained = fdcore.train(tones(), quick(classifier="forest"))
    trained.classifier.children_[0] = 10**9
    trained.save(tmp_path / "m.fdmodel")
    with pytest.raises(fdcore.InputError, match="damaged"):
        fdcore.load_model(tmp_path / "m.fdmodel")


def test_training_ignores_the_split_s_settings():
    recipe = fdcore.load_recipe("robust")
    split = {"split.train_fraction": 0.95, "split.training_share": 0.2, "split.method": "specimen"}
    plain, other = (fdcore.train(tones(), one) for one in (recipe, recipe.replace(split)))
    assert (other.card.plan, other.card.temperature) == (plain.card.plan, plain.card.temperature)


def test_a_model_asks_only_for_what_it_uses():
    data = tones(rpm=1500, teeth=["20:40", "21:40", "22:40"], bearing=["6205", "6203", "6205"])
    new = {"recording": tone("low", 3), "sample_rate": RATE}
    robust = fdcore.train(data, "robust")
    assert robust.diagnose(**new, bearing="6205").window_labels
    with pytest.raises(fdcore.InputError, match="Give the bearing"):
        robust.diagnose(**new)
    with pytest.raises(fdcore.InputError, match="Give the teeth"):
        fdcore.train(data, quick(features="gear_mesh", decomposition="none")).diagnose(**new)


def test_a_file_is_parsed_resampled_and_classified_once(model, tmp_path, monkeypatch):
    calls = Counter()

    def count(owner, name):
        function = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a: calls.update([name]) or function(*a))

    count(npy, "read")
    count(windows, "band_limit")
    count(type(model.classifier), "_scores")
    np.save(tmp_path / "a.npy", tone("low", 4))
    model.diagnose(tmp_path / "a.npy", sample_rate=RATE)
    assert calls == {"read": 1, "band_limit": 1, "_scores": 1}


@pytest.mark.parametrize(
    ("error", "message"), [(MemoryError, "more memory"), (KeyError, "KeyError")]
)
@pytest.mark.parametrize("step", ["read", "classify"])
def test_any_failure_costs_only_its_own_row(model, tmp_path, monkeypatch, step, error, message):
    owner, name = (Contents, "recording") if step == "read" else (windows, "band_limit")
    function, calls = getattr(owner, name), itertools.count()

    def fail_first(*arguments):
        if not next(calls):
            raise error
        return function(*arguments)

    monkeypatch.setattr(owner, name, fail_first)
    for label in ("high", "low"):
        np.save(tmp_path / f"{label}.npy", tone(label, 4))
    with fdcore.threads(1):
        failed, found = model.diagnose_all(tmp_path, sample_rate=RATE).outcomes
    assert message in failed.error
    assert found.label == "low"


def test_a_bad_row_of_a_manifest_costs_only_itself(model, tmp_path):
    for label in ("high", "low"):
        np.save(tmp_path / f"{label}.npy", tone(label, 4))
    (tmp_path / "list.csv").write_text("path,rpm\nhigh.npy,0\nlow.npy,1500\ngone.npy,1500\n")
    table = model.diagnose_all(tmp_path / "list.csv", sample_rate=RATE).table()
    assert list(table["label"]) == ["", "low", ""]
    assert table["error"][0].startswith("list.csv: Row 2: The rpm must be a number above 0")


def test_units_are_kept_from_training_and_converted():
    trained = fdcore.train(tones(unit="g"), quick())
    in_g = trained.diagnose(tone("low", 4), sample_rate=RATE, unit="g")
    in_si = trained.diagnose(9.80665 * tone("low", 4), sample_rate=RATE, unit="m/s2")
    np.testing.assert_allclose(in_si.window_probabilities, in_g.window_probabilities, atol=1e-9)
    with pytest.raises(fdcore.InputError, match=r"velocity in mm/s.*acceleration in g"):
        trained.diagnose(tone("low", 4), sample_rate=RATE, unit="mm/s")
