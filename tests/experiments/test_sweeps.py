import pytest

import fdcore
from fdcore.experiments.sweeps import typed_numbers
from tests.pipeline.samples import SMALL_SEARCH, quick, tones

PLAIN = quick(decomposition="none")


def test_a_sweep_equals_single_evaluations():
    swept = fdcore.sweep(tones(), quick(), {"noise.test_snr_db": [-10, 20], "classifier": ["knn"]})
    table = swept.table()
    single = fdcore.evaluate(tones(), quick({"noise.test_snr_db": -10}, classifier="knn"))
    assert table["accuracy"][0] == single.accuracy < table["accuracy"][1]
    assert list(swept.plot().data[0].x) == [-10, 20]


def test_three_settings_are_crossed():
    values = {"seed": [0, 1], "classifier": ["knn", "svm"], "noise.test_snr_db": [-8, 0]}
    swept = fdcore.sweep(tones(), PLAIN, values)
    assert len(swept.table()) == 8
    assert [line.name for line in swept.plot().data][:2] == ["knn, -8", "knn, 0"]


@pytest.mark.parametrize("value", ["10", 10])
def test_a_lone_value_is_not_taken_for_a_list(value):
    with pytest.raises(fdcore.InputError, match=r"List the values of noise\.test_snr_db"):
        fdcore.sweep(tones(), PLAIN, {"noise.test_snr_db": value})


def test_a_bad_point_costs_only_itself():
    swept = fdcore.sweep(tones(), PLAIN, {"windows.length": [-5, 256, 10**6]})
    table = swept.table()
    assert table["accuracy"].notna().tolist() == [False, True, False]
    assert "less than one window" in table["problem"][2]
    assert swept.plot().data[0].x == (256,)
    with pytest.raises(fdcore.InputError, match="no such setting"):
        fdcore.sweep(tones(), PLAIN, {"windows.lenght": [256, 512]})


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (
            {"decomposition.n_modes": [2], "search.enabled": [False, True]},
            [(2, False), (2, True)],
        ),
        (
            {"decomposition.n_modes": [2], "decomposition.alpha": [9], "search.optimizer": ["gto"]},
            [(2, 9, "not used")],
        ),
        (
            {"classifier.name": ["svm", "knn"], "classifier.settings.C": [3], "search": [False]},
            [("svm", 3, False), ("knn", "not used", False)],
        ),
        (
            {"split.folds": [9], "split.train_fraction": [0.5], "search": [False]},
            [(2, "not used", False)],
        ),
    ],
)
def test_each_point_says_what_it_ran_with(values, expected):
    assert list(fdcore.sweep(tones(2), quick(search=SMALL_SEARCH), values).ran_with) == expected


def test_sweeping_one_searched_setting_goes_on_searching_the_other():
    swept = fdcore.sweep(tones(), quick(search=SMALL_SEARCH), {"decomposition.n_modes": [2, 3]})
    assert [result.recipe.decomposition.n_modes for result in swept.results] == [2, 3]
    assert [list(result.folds[0].chosen) for result in swept.results] == [["alpha"]] * 2


def test_a_test_set_leaves_the_split_without_effect():
    swept = fdcore.sweep(tones(), PLAIN, {"split.method": ["time", "auto"]}, test=tones(seed=9))
    assert swept.table()["no effect"].tolist() == ["split.method"] * 2
    assert swept.plot().data[0].x == ("not used",)


def test_typed_numbers_are_read_unless_a_comma_has_two_roles():
    for text in ("2,4,6", "2, 4, 6", " 2 4  6", "2;4;6;"):
        assert typed_numbers(text, "K", whole=True) == [2, 4, 6]
    assert typed_numbers("−4, No noise", "SNR") == [-4, None]
    for text in ("0,5; 1,5", "1,000, 2,000", "two", ""):
        with pytest.raises(fdcore.InputError, match="a point for decimals"):
            typed_numbers(text, "Noise")
