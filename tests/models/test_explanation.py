"""The explanation finds what a model was given to learn, in simulated recordings."""

import numpy as np
import pytest
from scipy.signal import lfilter, resample_poly

import fdcore

RATE = 12_000
TIME = np.arange(2 * RATE) / RATE
FACTS = {"sample_rate": RATE, "rpm": 1800, "bearing": "6205"}
RECIPES = {
    "robust": {},
    "olgto-vmd-svm": {"search.iterations": 2, "search.population": 4},
    "wdcnn": {"classifier.settings": {"epochs": 6, "batch_size": 32}},
}


def sound(seed):
    random = np.random.default_rng(seed)
    hiss, rumble = random.normal(size=(2, len(TIME)))
    shaft = 0.3 * np.sin(2 * np.pi * 30 * TIME + random.uniform(0, 6))
    return 0.3 * hiss + lfilter([0.1], [1, -0.9], rumble) + shaft


def ringing(resonance):
    def record(seed):
        blows = np.zeros(len(TIME))
        blows[(np.arange(np.random.default_rng(seed).random(), 214) * RATE / 107.5).astype(int)] = 3
        angle = 2 * np.pi * resonance * TIME[:300]
        return sound(seed) + lfilter(np.exp(-0.04 * angle) * np.sin(angle), 1, blows)

    return record


def humming(seed):
    return sound(seed) + 0.5 * np.sin(2 * np.pi * 50 * TIME + seed)


def once_sampled_at_6_khz(seed):
    return resample_poly(resample_poly(sound(seed), 1, 2), 2, 1)


def trained(record, name="robust"):
    if name == "wdcnn":
        pytest.importorskip("torch")
    signals = [*map(sound, range(3)), *map(record, range(3, 6))]
    data = fdcore.Dataset.from_arrays(signals, ["healthy"] * 3 + ["faulty"] * 3, **FACTS)
    return fdcore.train(data, fdcore.load_recipe(name).replace(RECIPES[name]))


def top_band(explanation):
    assert explanation.label == "faulty"
    return explanation.table().nlargest(1, "importance").iloc[0]


@pytest.mark.parametrize("name", RECIPES)
def test_the_top_band_holds_the_faults_resonance(name):
    record = ringing(2700)
    low, high, importance = top_band(trained(record, name).explain(record(9), **FACTS))
    assert low < 2700 < high < 1.4 * low
    assert importance > 0.2


def test_it_exposes_a_model_that_has_learnt_the_mains():
    low, high, _ = top_band(trained(humming).explain(humming(9), **FACTS))
    assert low < 50 < high < 60


def test_it_exposes_a_model_that_has_learnt_a_sample_rate():
    explanation = trained(once_sampled_at_6_khz).explain(once_sampled_at_6_khz(9), **FACTS)
    assert top_band(explanation)["high Hz"] > 3200


def test_a_long_recording_is_explained_where_the_fault_is_and_drawn_with_its_lines():
    record = ringing(1500)
    signal = np.concatenate([sound(7), *map(record, range(8, 12))])
    explanation = trained(record).explain(signal, n_bands=10, **FACTS)
    table = explanation.table()
    assert explanation.probability > 0.9
    assert explanation.recording.n_samples < len(signal) / 3
    assert 10 < len(table) <= 13
    assert table["low Hz"].tolist()[1:] == table["high Hz"].tolist()[:-1]
    assert {"outer race", "Importance for faulty"} <= {
        line.name for line in explanation.plot().data
    }
