import numpy as np
import pytest

import fdcore
from fdcore.core.errors import InputError
from fdcore.core.workers import threads
from fdcore.features.extract import extract
from fdcore.features.family import Columns, Context, Family
from fdcore.features.table import FEATURES
from fdcore.pipeline.recipe import load_recipe

PARTS = np.random.default_rng(0).normal(size=(5, 2, 257))
CONTEXT = Context(1000)
IDBO_FAMILIES = load_recipe("idbo-vmd-tsne").features
RATE_FREE_FAMILIES = [name for name, family in FEATURES.items() if "rate" not in family.needs]
PLAIN_FAMILIES = [*IDBO_FAMILIES, "level", "peak_factors", "dispersion_entropy", "energy_share"]
POWER_OF_UNIT = {"variance": 2} | dict.fromkeys(
    ["mean", "peak to peak", "RMS", "mean absolute", "root amplitude", "mean magnitude"], 1
)


def table_of(parts, families=PLAIN_FAMILIES, context=CONTEXT):
    return extract(parts, families, context, part_names=list("abcd")[: np.shape(parts)[1]])


def test_columns_run_part_by_part():
    table = table_of(PARTS, ["time", "level"])
    assert table.names[9:12] == ("a: log RMS", "b: mean", "b: variance")
    assert table.families == (("time",) * 9 + ("level",)) * 2
    np.testing.assert_allclose(table.values[:, 11], PARTS[:, 1].var(axis=-1))


def test_four_modes_give_the_eighty_idbo_features():
    assert len(set(table_of(np.hstack([PARTS, PARTS]), IDBO_FAMILIES).names)) == 80


def test_samples_of_an_unnamed_part():
    table = extract(PARTS[:, :1], ["samples"], CONTEXT, part_names=[""])
    assert table.names[:2] == ("sample 0", "sample 1")
    np.testing.assert_equal(table.values, PARTS[:, 0])
    assert not np.shares_memory(table.values, PARTS)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", [0, 5e-324, 1e-200, 1e-30, 1e30, 1e200, 3e307])
def test_every_value_is_finite(scale):
    shapes = [PARTS[0, 0], np.ones(257), np.eye(257)[9], np.resize([1, -1], 257)]
    assert np.isfinite(table_of(scale * np.array([shapes])).values).all()


@pytest.mark.parametrize("scale", [1e-100, 3.7, 1e100])
def test_features_follow_their_units(scale):
    plain, scaled = table_of(PARTS, IDBO_FAMILIES), table_of(PARTS * scale, IDBO_FAMILIES)
    powers = np.array([POWER_OF_UNIT.get(name[3:], 0) for name in plain.names])
    np.testing.assert_allclose(scaled.values, plain.values * scale**powers, rtol=1e-9)


def test_rate_free_families_ignore_the_rate():
    families = sorted(RATE_FREE_FAMILIES)
    np.testing.assert_equal(table_of(PARTS, families, Context(1)), table_of(PARTS, families))


def test_a_batch_equals_its_rows_and_is_not_changed(monkeypatch):
    monkeypatch.setattr("fdcore.features.extract.BLOCK_SAMPLES", 800)
    parts = PARTS.copy()
    parts.flags.writeable = False
    with threads(2):
        batch = table_of(parts).values
    np.testing.assert_equal(batch, [table_of(window[None]).values[0] for window in parts])
    np.testing.assert_equal(parts, PARTS)


def test_each_part_gets_its_windows_speed(monkeypatch):
    speed = Family("Speed", lambda _, context: Columns(("speed",), context.shaft_hz[:, None]))
    monkeypatch.setitem(FEATURES, "speed", speed)
    monkeypatch.setattr("fdcore.features.extract.BLOCK_SAMPLES", 800)
    table = table_of(PARTS, ["speed"], Context(1000, np.arange(5.0)))
    assert table.values.tolist() == [[i, i] for i in range(5)]


@pytest.mark.parametrize("n_modes", [None, 3, 1])
def test_energy_is_shared_among_the_modes_of_each_channel(monkeypatch, n_modes):
    monkeypatch.setattr("fdcore.features.extract.BLOCK_SAMPLES", 1100)
    parts = np.hstack([PARTS, 2 * PARTS, 5 * PARTS])
    table = extract(parts, ["energy_share"], CONTEXT, part_names=list("abcdef"), n_modes=n_modes)
    energies = (parts**2).sum(axis=-1).reshape(-1, n_modes or 6)
    np.testing.assert_allclose(table.values.ravel(), (energies.T / energies.sum(axis=1)).T.ravel())


def test_own_functions():
    def extremes(window):
        window.sort()
        return {"low": window[0], "high": window[-1]}

    parts = PARTS[:, :1].copy()
    table = table_of(parts, [extremes, lambda x: x[0], lambda x: x[1], lambda x: x[2:4]])
    names = [name.removeprefix("a: ") for name in table.names]
    assert names == ["low", "high", "lambda", "lambda (2)", "lambda 1", "lambda 2"]
    x = PARTS[:, 0]
    np.testing.assert_equal(table.values, np.c_[x.min(axis=1), x.max(axis=1), x[:, :4]])
    np.testing.assert_equal(parts[:, 0], x)


@pytest.mark.parametrize(
    ("families", "message"),
    [
        ("time", "must be a list"),
        ([], "must be a list"),
        (["tmie"], "one of time, shape"),
        ([lambda x: np.nan], "NaN"),
        ([lambda x: None], "got NoneType"),
        ([np.fft.rfft], "real number"),
        ([lambda x: x[x > 0]], "same features"),
    ],
)
def test_bad_families(families, message):
    with pytest.raises(InputError, match=message):
        table_of(PARTS, families)


def test_bad_shapes():
    with pytest.raises(InputError, match="2 parts cannot be channels of 3 modes"):
        extract(PARTS, ["time"], CONTEXT, part_names=["a", "b"], n_modes=3)


def test_a_recipe_shares_energy_within_each_channel():
    signals = np.random.default_rng(0).normal(size=(2, 2, 2000))
    data = fdcore.Dataset.from_arrays(list(signals), ["a", "b"], sample_rate=1000)
    recipe = fdcore.Recipe(features="energy_share", decomposition={"n_modes": 3})
    shares = fdcore.explore_features(fdcore.Study(data, recipe)).windows.values
    np.testing.assert_allclose(shares.reshape(-1, 2, 3).sum(axis=-1), 1)
