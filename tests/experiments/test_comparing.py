import json

import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

import fdcore
from fdcore.core.folders import home_folder
from fdcore.experiments.ablations import ablations_of
from fdcore.experiments.comparing import compare
from fdcore.experiments.saved_comparisons import load_comparison, save_comparison
from tests.experiments.samples import DATA, METHODS, PLAIN, crossed
from tests.pipeline.samples import SMALL_SEARCH, computed, quick, tones


class Constant(BaseEstimator):
    def fit(self, X, y):
        return self

    def predict(self, X):
        return np.zeros(len(X), int)


def test_each_cell_equals_the_evaluation_that_it_stands_for():
    found = crossed()
    assert len(found.cells) == 2 * 2 * 2 * 2 * 2
    for cell in found.cells:
        task = cell.task
        changes = {"noise.test_snr_db": task.snr_db, "split.redraw": cell.repeat > 1}
        changes["split.labels_per_class"] = task.labels_per_class
        single = fdcore.evaluate(
            DATA.where(condition=task.train), METHODS[cell.method].replace(changes),
            test=DATA.where(condition=task.test), seed=cell.repeat - 1, controls=False,
        )  # fmt: skip
        assert cell.result.folds == single.folds


def test_the_table_averages_the_repeats_and_then_the_transfers():
    factors = ["method", "snr_db", "labels_per_class"]
    table, cells = (
        one.fillna(dict.fromkeys(factors[1:], 0))
        for one in (crossed().table(), crossed().cell_table())
    )
    means = table.query("task == 'mean of transfers'").set_index(factors).sort_index()
    repeats = cells.groupby([*factors, "repeat"])["accuracy"].mean().groupby(factors)
    assert means["accuracy"].tolist() == pytest.approx(repeats.mean().tolist())
    assert means["spread"].tolist() == pytest.approx(repeats.std().tolist())
    assert means["spread"].max() > 0
    assert set(means["units"]) == {"6 specimens"}
    one = table.query("task == 'slow → fast'").set_index(factors).sort_index()
    expected = cells.query("train == 'slow'").groupby(factors)["macro F1"].mean()
    assert one["macro F1"].tolist() == pytest.approx(expected.tolist())
    assert "not other recordings" in crossed().summary()["Notes"]


def test_one_repeat_is_the_plain_evaluation_with_its_interval():
    noisy = PLAIN.replace({"noise.test_snr_db": -5}, seed=7)
    (row,) = compare(DATA, noisy).table().to_dict("records")
    single = fdcore.evaluate(DATA, noisy, controls=False)
    assert (row["task"], row["accuracy"]) == ("split by specimen", single.accuracy)
    assert (row["low"], row["high"]) == pytest.approx(single.interval)


def test_methods_get_the_same_draws_whatever_their_own_seeds():
    found = compare(DATA, {"a": PLAIN, "b": PLAIN.replace(seed=5)}, snr_db=-5, repeats=3)
    folds = [cell.result.folds for cell in found.cells]
    assert folds[0::2] == folds[1::2]
    assert len({own[0].starts for own in folds}) == 3
    assert found.tests()["p"].tolist() == [1]


def test_methods_that_share_a_stage_compute_it_once_and_both_pay_for_it(empty_cache):
    recipe = quick(search=SMALL_SEARCH)
    first, second = compare(tones(), {"a": recipe, "b": recipe.replace(classifier="knn")}).cells
    assert computed(first.result) == {"search", "features", "classifier"}
    assert computed(second.result) == {"classifier"}
    searches = [cell.result.stages[0].work_seconds for cell in (first, second)]
    assert 0 < searches[0] == searches[1] < second.outcome.seconds


def test_own_parts_are_computed_once_in_a_comparison_and_again_in_the_next():
    class Column:
        calls = 0

        def __init__(self, function):
            self.function = function

        def __call__(self, window):
            self.calls += 1
            return self.function(window)

        def __repr__(self):
            return "the same for all"

    rough, blind = Column(lambda window: np.diff(window).std()), Column(lambda _: 0.0)
    own = PLAIN.replace(features=[rough])
    methods = {"a": own, "b": own.replace(classifier="knn"), "c": own.replace(features=[blind])}
    with fdcore.threads(1):
        found = compare(DATA, methods)
        assert rough.calls == blind.calls == found.results[0].confusion.sum()
        assert found.results[1].accuracy > 0.9 > found.results[2].accuracy
        compare(DATA, own)
    assert rough.calls == 2 * blind.calls


def test_a_cancelled_comparison_resumes_from_the_cache(empty_cache):
    with fdcore.Monitor() as monitor:

        def cancelling(window):
            monitor.cancel()
            return 0.0

        with pytest.raises(fdcore.Cancelled):
            compare(DATA, {"plain": PLAIN, "own": PLAIN.replace(features=[cancelling])})
    assert computed(compare(DATA, PLAIN).cells[0].result) == set()


def test_a_failed_cell_is_marked_and_the_rest_go_on():
    def broken(window):
        raise RuntimeError("no luck")

    methods = {"plain": PLAIN, "broken": PLAIN.replace(features=[broken])}
    found = compare(DATA, methods, labels_per_class=[2, 9999])
    table = found.table()
    assert table["accuracy"].notna().tolist() == [True, False, False, False]
    assert "no luck" in table["problem"][1]
    assert "not 9999" in table["problem"][2]
    assert found.to_markdown().count("failed") == 3
    assert found.summary()["Failed"] == "3 of 4 evaluations"
    assert found.plot().data
    assert found.plot("scores").data


def test_a_worse_method_is_told_apart_only_with_enough_units():
    methods = {"plain": PLAIN, "constant": PLAIN.replace(classifier=Constant())}
    (enough,) = compare(tones(4), methods).tests().to_dict("records")
    assert (enough["verdict"], enough["p"]) == ("plain is better", 2 / 2**8)
    many = compare(tones(2), methods, snr_db=[10, None])
    assert "With 6 recordings, none of so many tests could" in many.summary()["Tests"]
    few = compare(tones(), methods, repeats=3)
    assert few.tests()["verdict"].tolist() == ["too few recordings"]
    assert few.tests()["p"].isna().all()
    assert "only 3 recordings have no interval and no p-value" in few.methods_text()


def test_methods_get_equal_labels_and_the_text_says_how_many():
    half = PLAIN.replace({"split.training_share": 0.5})
    found = compare(tones(), {"all": PLAIN, "half": half}, labels_per_class=[2, None])
    assert [one.folds[0].n_training_windows for one in found.results] == [6, 6, 63, 63]
    assert "Only 50% of each class" in compare(tones(), half).methods_text()
    two = PLAIN.replace({"split.labels_per_class": 2})
    found = compare(tones(), {"short": two, "long": two.replace({"windows.length": 512})})
    assert "limited to 2" in found.methods_text()
    assert "differ in length" in found.summary()["Notes"]


def test_splits_and_a_test_set_stand_side_by_side():
    other = tones(2, seed=50, condition=["slow", "cold"] * 3)
    found = compare(DATA, PLAIN, split=np.array(["each-specimen", "time"]), test=other)
    assert found.table()["task"].tolist() == ["one specimen out", "split by time", "test set"]
    assert [len(result.folds) for result in found.results] == [6, 1, 1]
    across = compare(DATA, PLAIN, test=other, transfer=True).table()["task"].tolist()
    assert across[:4] == ["fast → cold", "fast → slow", "slow → cold", "slow → slow"]


@pytest.mark.parametrize(
    ("recipe", "expected"),
    [
        (fdcore.load_recipe("robust"), []),
        (fdcore.load_recipe("olgto-vmd-svm"), ["search", "decomposition", "tuning"]),
        (fdcore.load_recipe("idbo-vmd-tsne"), ["search", "decomposition", "reduction"]),
        (quick(decomposition="emd", search=True), ["decomposition"]),
        (PLAIN.replace(classifier=GridSearchCV(SVC(), {"C": [1, 2]})), ["tuning"]),
    ],
)
def test_ablations_leave_out_what_would_change_nothing(recipe, expected):
    found = ablations_of("ours", recipe)
    assert list(found) == [f"ours, no {stage}" for stage in expected]
    assert all(name not in ablations_of("ours", ablated) for name, ablated in found.items())


def test_one_word_adds_the_ablations():
    found = compare(tones(), {"ours": quick(reduction="pca")}, ablate=True)
    assert list(found.methods) == ["ours", "ours, no decomposition", "ours, no reduction"]
    assert [result.folds[0].n_features for result in found.results] == [28, 14, 28]
    assert "Dragomiretskiy and Zosso, 2014" in found.methods_text()


@pytest.mark.parametrize(
    ("methods", "options", "message"),
    [
        ({}, {}, "at least one method"),
        ([PLAIN, PLAIN], {}, "Two methods are called"),
        ({"a": PLAIN, "b": PLAIN.replace(split="time")}, {}, "tested alike"),
        ({"a": PLAIN, "b": PLAIN.replace({"split.training_share": 0.1})}, {}, "training_share"),
        ({"a": PLAIN, "b": PLAIN.replace({"split.labels_per_class": 2})}, {}, "labels_per_class"),
        (None, {}, "recipe"),
        (PLAIN, {"transfer": True}, "condition of every recording"),
        (PLAIN, {"split": ["time", "tim"]}, "must be one of"),
        (PLAIN, {"repeats": 0}, "repeats must"),
        (PLAIN, {"labels_per_class": [0]}, "labels_per_class"),
        (PLAIN, {"snr_db": np.arange(60), "repeats": 100}, "6,000 evaluations"),
    ],
)
def test_bad_input_is_refused(methods, options, message):
    with pytest.raises(fdcore.InputError, match=message):
        compare(tones(), methods, **options)


def test_a_saved_comparison_opens_whole_and_carries_its_format():
    found = compare(DATA, METHODS, labels_per_class=[1, 9999])
    saved = save_comparison(found, "mine")
    assert load_comparison(saved.id) == saved
    assert load_comparison(saved.id).comparison.to_latex() == found.to_latex()
    path = home_folder() / "comparisons" / f"{saved.id}.json"
    document = json.loads(path.read_text())
    assert document["format"] == 1
    path.write_text(json.dumps(document | {"format": 99}))
    with pytest.raises(fdcore.InputError, match="upgrade"):
        load_comparison(saved.id)
