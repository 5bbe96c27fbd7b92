import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, recall_score
from sklearn.neighbors import KNeighborsClassifier

import fdcore
from fdcore.pipeline.evaluation import _guess_by_level
from fdcore.pipeline.extractor import AddedNoise
from fdcore.pipeline.study import Study
from tests.pipeline.samples import RATE, SMALL_SEARCH, TONES, computed, quick, tone, tones


def test_distinct_tones_are_told_apart_but_not_by_their_level():
    result = fdcore.evaluate(tones(2), quick())
    assert result.accuracy > 0.98
    assert result.controls["no decomposition"] > 0.98
    assert result.controls["signal level alone"] < 0.55
    assert (result.split, result.n_test_recordings) == ("recording", 6)


def test_scores_agree_with_scikit_learn():
    result = fdcore.evaluate(tones(2), quick({"noise.test_snr_db": -6}))
    windows, classes = result.windows(), list(result.classes)
    true, predicted = windows["true"], windows["predicted"]
    assert 0 < result.accuracy == (true == predicted).mean() < 1
    assert (result.confusion == confusion_matrix(true, predicted, labels=classes)).all()
    recall = recall_score(true, predicted, labels=classes, average=None)
    assert list(result.recall.values()) == pytest.approx(recall)


@pytest.mark.parametrize("same_samples", [True, False])
def test_ten_classes_of_white_noise_score_near_chance(same_samples):
    noise = np.random.default_rng(0).standard_normal((10, 20_000))
    data = fdcore.Dataset.from_arrays(
        noise[[0] * 10] if same_samples else noise, range(10), sample_rate=12_000
    )
    recipe = fdcore.load_recipe("olgto-vmd-svm").replace(
        {"windows.length": 512, "classifier.settings.iterations": 3}, search=SMALL_SEARCH
    )
    assert fdcore.evaluate(data, recipe, controls=False).accuracy < 0.2


def test_nothing_fitted_depends_on_the_test_side():
    recipe = quick(
        {"classifier.name": "tuned-svm", "classifier.settings.iterations": 2},
        search=SMALL_SEARCH,
        reduction="pca",
    )
    signals = np.array([tone(label) for label in TONES])
    spoilt = signals.copy()
    spoilt[:, 5600:] = 100 * np.random.default_rng(1).standard_normal((3, 2400))
    spoilt[0] = signals[0]
    first, second = (
        fdcore.evaluate(fdcore.Dataset.from_arrays(x, TONES, sample_rate=RATE), recipe)
        for x in (signals, spoilt)
    )
    assert first.folds[0].chosen.keys() == {"n_modes", "alpha", "C", "gamma"}
    assert first.folds[0].chosen == second.folds[0].chosen
    assert first.folds[0].curves == second.folds[0].curves
    assert (first.confusion[0] == second.confusion[0]).all()


def test_a_change_reruns_only_the_stages_after_it(empty_cache):
    data, recipe = tones(), quick(search=SMALL_SEARCH, reduction="pca")

    def rerun(**changes):
        return computed(fdcore.evaluate(data, recipe.replace(**changes)))

    assert rerun() == {"search", "features", "reduction", "classifier", "controls"}
    assert rerun() == set()
    assert rerun(name="another name") == set()
    assert rerun(classifier="knn") == {"classifier", "controls"}
    assert rerun(features=["time"]) == {"features", "reduction", "classifier", "controls"}


@pytest.mark.parametrize("reduction", ["none", "pca"])
def test_the_sensor_s_units_change_nothing(reduction):
    signals = np.array([tone(label, noise=4) for label in TONES])
    results = [
        fdcore.evaluate(
            fdcore.Dataset.from_arrays(scale * signals, TONES, sample_rate=RATE),
            quick(reduction=reduction),
        )
        for scale in (1, 1e-9, 32_768)
    ]
    assert results[0].accuracy < 1
    assert len({result.folds[0].predicted for result in results}) == 1


def test_one_changed_sample_is_another_cache_entry(empty_cache):
    signals = np.random.default_rng(0).standard_normal((2, 600_000))
    recipe = quick(decomposition="none", features=["level"], windows={"length": 60_000})
    fdcore.evaluate(fdcore.Dataset.from_arrays(signals, ["a", "b"], sample_rate=RATE), recipe)
    signals[1, 123_457] += 1e-9
    data = fdcore.Dataset.from_arrays(signals, ["a", "b"], sample_rate=RATE)
    features = fdcore.evaluate(data, recipe).stages[0]
    assert (features.name, features.computed, features.cached) == ("features", 2, 2)


def test_one_thread_and_two_give_the_same_result(tmp_path, monkeypatch):
    recipe = quick({"noise.training_copies": 1, "noise.test_snr_db": -3}, search=SMALL_SEARCH)
    results = []
    for count in (1, 2):
        monkeypatch.setenv("FDCORE_CACHE", str(tmp_path / str(count)))
        with fdcore.threads(count):
            results.append(fdcore.evaluate(tones(), recipe))
    assert results[0].folds == results[1].folds


def test_added_noise_has_the_stated_ratio():
    data = fdcore.Dataset.from_arrays(
        [tone(label, noise=0, n_samples=80_000) for label in TONES], TONES, sample_rate=RATE
    )
    study = Study(data, quick(decomposition="none", features=["time"]))
    extractor, _ = study.pipeline.settle(())
    noise = AddedNoise(snr_db=0.0), AddedNoise(copies=1, copy_snr_db=(0.0, 0.0))
    for described in (extractor.extract(data[0].load(), kind, 1) for kind in noise):
        variance = described.features.values[-300:, described.features.names.index("variance")]
        # The band limit passes about four fifths of white noise.
        assert variance.mean() == pytest.approx(0.5 * 1.79, rel=0.02)


def test_training_share_and_copies_set_the_training_size():
    def size(changes):
        return fdcore.evaluate(tones(), quick(changes)).folds[0].n_training_windows

    assert size({}) == 3 * 42
    assert size({"split.training_share": 0.5}) == 3 * 21
    assert size({"split.training_share": 0.5, "noise.training_copies": 2}) == 3 * 21 * 3


def test_a_test_set_may_lack_classes_but_not_add_them():
    result = fdcore.evaluate(tones(), quick(), test=tones(seed=9).where(label="high"))
    assert result.recall == {"high": 1.0}
    with pytest.raises(fdcore.InputError, match="never train: high"):
        fdcore.evaluate(tones().where(label=["low", "middle"]), quick(), test=tones(seed=9))


def test_a_second_channel_feeds_the_model():
    noise = np.random.default_rng(0).standard_normal((3, 8000))
    signals = [np.stack([hiss, tone(label)]) for hiss, label in zip(noise, TONES, strict=True)]
    data = fdcore.Dataset.from_arrays(signals, TONES, sample_rate=RATE)
    assert fdcore.evaluate(data, quick(search=SMALL_SEARCH)).accuracy > 0.95


def test_own_parts_run_and_bypass_the_cache_at_their_stage(empty_cache):
    def crossings(window):
        return (window[1:] * window[:-1] < 0).mean()

    own_classifier = quick(classifier=LogisticRegression(max_iter=2000))
    own_feature = quick(features=[crossings], search=SMALL_SEARCH)
    for recipe, always in ((own_classifier, "classifier"), (own_feature, "features")):
        assert fdcore.evaluate(tones(), recipe, controls=False).accuracy > 0.9
        assert computed(fdcore.evaluate(tones(), recipe, controls=False)) == {always}


def test_a_cancelled_monitor_stops_the_work(empty_cache):
    with fdcore.Monitor() as monitor:

        def cancelling(window):
            monitor.cancel()
            return 0.0

        with pytest.raises(fdcore.Cancelled):
            fdcore.evaluate(tones(), quick(features=[cancelling]))


def test_the_olgto_recipe_on_the_papers_bearings(real_data):
    result = fdcore.evaluate(real_data / "cwru-0hp.csv", "olgto-vmd-svm", controls=False)
    assert result.accuracy >= 0.97


def test_a_class_s_unit_is_no_cue():
    noise = np.random.default_rng(0).standard_normal((2, 40_000)) * [[1], [1000]]
    data = fdcore.Dataset.from_arrays(noise, ["a", "b"], sample_rate=RATE, unit=["V", "mV"])
    result = fdcore.evaluate(data, quick(decomposition="none"))
    assert result.controls["signal level alone"] < 0.65
    assert "All recordings were converted to V." in result.notes


def test_the_score_can_be_shown_before_the_controls_are_done():
    previews = []

    def spread(window):
        previews.append(monitor.early)
        return window.std()

    with fdcore.Monitor() as monitor:
        result = fdcore.evaluate(tones(2), quick(features=[spread]))
    assert previews[0] is None
    assert (previews[-1].folds, previews[-1].controls) == (result.folds, {})
    assert list(result.controls) == ["signal level alone", "no decomposition"]


@pytest.mark.parametrize(("n_channels", "rarest"), [(1, 40), (3, 40), (2, 2), (1, 1)])
def test_the_level_control_votes_as_scikit_learns_neighbours_do(n_channels, rarest):
    random = np.random.default_rng(rarest)
    labels = np.repeat([0, 1, 2], [60, rarest, 50])
    train, test = random.normal(size=(2, len(labels), n_channels))
    expected = KNeighborsClassifier(min(5, rarest)).fit(train, labels).predict(test)
    np.testing.assert_array_equal(_guess_by_level(train, labels, test), expected)
