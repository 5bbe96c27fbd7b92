"""A vote that the features do not bear out is no answer. The rigs are simulated."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import fdcore
from fdcore.condition.reference import likeness
from tests.models.test_verdicts import renamed


def without(rig, fault, **names):
    data = fdcore.simulate(rig)
    return fdcore.train(renamed(data.where(label=set(data.classes) - {fault}), **names))


def fresh(rig, label, **options):
    return fdcore.simulate(rig, seed=1, specimens=1, **options).where(label=label)


def test_likeness_is_the_mean_cosine_of_the_families():
    first, second = np.random.default_rng(0).normal(size=(2, 4, 9))
    parts = [1 - cdist(first[:, part], second[:, part], "cosine") for part in np.s_[:2, 2:]]
    assert likeness(first, second, list("aabbbbbbb")) == pytest.approx(np.mean(parts, axis=0))


@pytest.mark.parametrize(
    ("rig", "fault"),
    [("gearbox", "wear"), ("gearbox", "crack"), ("motor", "misalignment"), ("motor", "broken bar")],
)
def test_a_fault_left_out_of_training_is_not_called_healthy(rig, fault):
    model = fdcore.load_model(BytesIO(without(rig, fault).to_bytes()))
    found = model.diagnose_all(fresh(rig, fault)).found
    assert [(each.best_guess, each.label) for each in found] == [("healthy", None)] * 3
    assert any("never seen" in each.verdict.reason for each in found)
    assert {each.label for each in model.diagnose_all(fresh(rig, "healthy")).found} == {"healthy"}


@pytest.mark.parametrize("name", ["正常", "H", "new"])
def test_a_worn_gear_is_not_healthy_whatever_that_class_is_named(name):
    model = without("gearbox", "wear", healthy=name)
    assert {each.label for each in model.diagnose_all(fresh("gearbox", "wear")).found} == {None}
    sound = model.diagnose_all(fresh("gearbox", "healthy")).found
    assert {(each.label, each.verdict.status) for each in sound} == {(name, "classified")}


def test_an_unknown_fault_is_abnormal_and_shows_the_closest_class():
    batch = without("motor", "misalignment").diagnose_all(fresh("motor", "misalignment"))
    abnormal = [each for each in batch.found if each.verdict.status == "abnormal"]
    assert len(abnormal) >= 2
    for each in abnormal:
        assert (each.label, each.vote_holds) == (None, False)
        assert each.verdict.text == f"Abnormal (closest to {each.best_guess})"
    assert any(line.startswith("The machine is not healthy in") for line in batch.headlines())


def test_two_healthy_classes_vouch_for_each_other():
    data = fdcore.simulate("motor").where(label=["healthy", "misalignment"])
    entries = [
        entry.with_facts(label=f"healthy {index % 2}") if entry.label == "healthy" else entry
        for index, entry in enumerate(data)
    ]
    model = fdcore.train(fdcore.Dataset(tuple(entries), ""))
    found = model.diagnose_all(fresh("motor", "healthy")).found
    assert {each.verdict.status for each in found} == {"healthy"}


def test_a_class_of_unlike_parts_knows_each_of_them():
    data = fdcore.simulate("motor", rpm=1500, specimens=1)
    merged = dict.fromkeys(set(data.classes) - {"healthy"}, "faulty")
    model = fdcore.train(renamed(data, **merged))
    assert {each.label for each in model.diagnose_all(data.where(label=set(merged))).found} == {
        "faulty"
    }


def test_at_a_new_speed_a_motor_is_answered_rightly_or_not_at_all():
    data, new = fdcore.simulate("motor"), fdcore.simulate("motor", seed=1, specimens=1)
    model = fdcore.train(data.where(condition=data[0].condition))
    others = [entry for entry in new if entry.condition != data[0].condition]
    answers = [(model.diagnose(entry.load()), entry.label) for entry in others]
    assert all(found.label in (None, truth) for found, truth in answers)
    assert all(found.verdict.status != "abnormal" for found, truth in answers if truth == "healthy")
    assert sum(found.label == truth for found, truth in answers) >= len(answers) / 2


def test_a_fault_that_begins_during_a_recording_is_not_outvoted_by_health():
    data = fdcore.simulate("motor", rpm=1500, specimens=1, seconds=6)
    model = fdcore.train(data)
    sound, worn = (data.where(label=name)[0].load() for name in ("healthy", "broken bar"))
    cut = 3 * sound.n_samples // 4
    mixed = replace(sound, signals=np.hstack([sound.signals[:, :cut], worn.signals[:, cut:]]))
    assert model.diagnose(sound).label == "healthy"
    assert (model.diagnose(mixed).best_guess, model.diagnose(mixed).label) == ("healthy", None)


def test_real_unbalance_between_the_trained_speeds_is_not_healthy(real_data):
    rig = fdcore.load_dataset(real_data / "rotor.csv")
    known = rig.where(label=["healthy", "inner", "outer"], condition=["1200rpm", "2400rpm"])
    found = (
        fdcore.train(known).diagnose_all(rig.where(label="unbalance", condition="1800rpm")).found
    )
    assert "healthy" not in {each.label for each in found[1:]}  # The first is very slight.


def test_a_real_motor_at_an_untrained_load_is_not_called_abnormal(real_data):
    rig = fdcore.load_dataset(real_data / "motor.csv")
    model = fdcore.train(rig.where(condition="unloaded"))
    found = model.diagnose(rig.where(label="healthy", condition="loaded")[0])
    assert found.verdict.status in ("healthy", "unknown")


def test_features_in_hertz_name_no_fault_far_from_the_trained_speeds():
    recipe = fdcore.load_recipe("robust").replace(features=["time", "spectral_shape"])
    (entry,) = fresh("motor", "healthy", rpm=3600)
    assert fdcore.train("simulated-motor", recipe).diagnose(entry).verdict.status == "unknown"


def test_a_real_healthy_bearing_under_heavy_noise_is_not_called_abnormal(real_data):
    rig = fdcore.load_dataset(real_data / "cwru-loads.csv").where(condition="1hp")
    model, clean = fdcore.train(rig), rig.where(label="normal")[0].load()
    hiss = clean.signals.std() * np.random.default_rng(0).normal(size=clean.n_samples)
    noisy = [replace(clean, signals=clean.signals + gain * hiss) for gain in (1, 3)]
    assert {each.verdict.status for each in model.diagnose_all(noisy).found} == {"unknown"}
