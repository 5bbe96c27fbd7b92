"""What holds for every entry of every table. A new entry is checked here with no further work."""

import io
import json
from pathlib import Path

import numpy as np
import pytest

import fdcore
from fdcore.classifiers.adaptation import ADAPTATIONS
from fdcore.decomposition.table import DECOMPOSITIONS
from fdcore.features.family import Context
from fdcore.features.table import FEATURES
from tests.pipeline.samples import RATE, SMALL_SEARCH, quick, tone
from tests.stages.pinning import CONTEXT, TABLES, WINDOWS, numbers

# These leave noise out of their modes. Those of all other methods add up to the signal.
MOST_LEFT_OVER = {"vmd": 0.5, "mvmd": 0.5, "svmd": 0.6, "eemd": 0.05}
PINNED = json.loads(Path(__file__).with_name("numbers.json").read_text())
BRIEF = {"iterations": 2, "epochs": 25, "batch_size": 16, "trials": 4}


def every(*tables):
    pairs = [
        pytest.param(table, name, id=f"{table.kind}.{name}") for table in tables for name in table
    ]
    return pytest.mark.parametrize(("table", "name"), pairs)


def recipe_with(table, name):
    brief = {key: value for key, value in BRIEF.items() if key in table[name].defaults}
    changes = {
        "decomposition": {"decomposition": {"method": name, **brief}},
        "features": {"features": list(dict.fromkeys([name, "frequency"]))},
        "fitness": {"search": SMALL_SEARCH | {"fitness": name}},
        "optimizer": {"search": SMALL_SEARCH | {"optimizer": name, "population": 5}},
        "reduction": {"reduction": name},
        "classifier": {"classifier": {"name": name, "settings": brief}},
    }
    return quick({"windows.overlap": 0}, **changes[table.kind])


@pytest.fixture(scope="module")
def data():
    signals = [tone(label, n_samples=6000) for label in ("low", "high")]
    machine = {"rpm": 1500, "bearing": "6205", "teeth": "20:41"}
    return fdcore.Dataset.from_arrays(signals, ["low", "high"], sample_rate=RATE, **machine)


@every(*TABLES, ADAPTATIONS)
def test_it_declares_its_settings(table, name):
    entry = table[name]
    assert entry.title
    assert entry.checked(entry.defaults) == entry.defaults
    for setting, declared in entry.settings.model_fields.items():
        assert declared.title, setting
        assert declared.description.endswith("."), setting
        with pytest.raises(ValueError, match=setting):
            entry.checked({setting: "nonsense"})


@every(*TABLES)
def test_a_model_with_it_is_saved_and_answers_as_before(table, name, data):
    recipe = recipe_with(table, name)
    assert fdcore.Recipe.from_toml(recipe.to_toml()) == recipe
    trained = fdcore.train(data, recipe)
    loaded = fdcore.load_model(io.BytesIO(trained.to_bytes()))
    assert vars(loaded.card) == vars(trained.card)
    assert loaded.card.stage_versions[f"{table.kind}.{name}"] == table[name].version
    before, after = (m.diagnose(tone("high", 7), sample_rate=RATE) for m in (trained, loaded))
    np.testing.assert_array_equal(after.window_probabilities, before.window_probabilities)
    assert after.votes["high"] > 0.5


@every(*TABLES)
def test_its_numbers_change_only_with_its_version(table, name):
    """If this fails, raise the entry's version, then run `python -m tests.stages.pinning`."""
    pinned = PINNED[f"{table.kind}.{name}.{table[name].version}"]
    # Networks train in single precision, whose rounding differs between processors.
    tolerance = 2e-3 if "batch_size" in table[name].defaults else 1e-5
    np.testing.assert_allclose(numbers(table, name), pinned, rtol=tolerance, atol=1e-8)


@pytest.mark.parametrize("name", DECOMPOSITIONS)
def test_a_decomposition_adds_up_and_ignores_scale_and_batch(name):
    together = fdcore.decompose(WINDOWS[:, None], name, n_modes=3)
    assert together.modes.shape == (len(WINDOWS), 1, 3, WINDOWS.shape[-1])
    left_over = (WINDOWS - together.modes.sum(axis=-2)[:, 0]).std() / WINDOWS.std()
    assert left_over < MOST_LEFT_OVER.get(name, 1e-10)
    alone = fdcore.decompose(1024 * WINDOWS[-1:], name, n_modes=3)
    np.testing.assert_allclose(alone.modes / 1024, together.modes[-1], atol=1e-9)


@pytest.mark.parametrize("name", FEATURES)
def test_a_family_is_finite_and_ignores_its_batch(name):
    windows = np.vstack([WINDOWS[:-1], np.zeros_like(WINDOWS[0])])
    together = FEATURES[name].run(windows, CONTEXT)
    assert together.values.shape == (len(windows), len(together.names))
    assert np.isfinite(together.values).all()
    first = Context(RATE, CONTEXT.shaft_hz[:1], CONTEXT.bearing, CONTEXT.gears)
    alone = FEATURES[name].run(windows[:1], first)
    np.testing.assert_allclose(alone.values[0], together.values[0], rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("name", FEATURES)
def test_a_family_declares_what_it_needs(name):
    family = FEATURES[name]
    known = {"speed": "shaft_hz", "bearing": "bearing", "teeth": "gears"}
    full = family.run(WINDOWS, CONTEXT)
    for need, field in known.items():
        without = family.run(WINDOWS, Context(**vars(CONTEXT) | {field: None}))
        assert (not without.names) == (need in family.needs)
        assert (without.names == full.names) == (need not in family.needs + family.prefers)
