"""When a model answers, and when it says that it cannot tell. The rigs are simulated."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import fft, signal

import fdcore
from fdcore.export.report import report_html
from fdcore.machinery.machine import Tachometer
from tests.pipeline.samples import RATE, quick, tone, tones

MACHINE = {"sample_rate": 12_000, "rpm": 1800, "bearing": "6205"}
NOISE = np.random.default_rng(0).normal(size=36_000)


def rig(seed=0, rpm=1800):
    data = fdcore.simulate("bearing", rpm=rpm, specimens=1, seconds=3, severity=2, seed=seed)
    return data.where(label=["normal", "inner", "outer"])


def samples(label, **options):
    return rig(**options).where(label=label).entries[0].load().signals[0]


def on_another_machine(x):
    """Other resonances, and the same impacts."""
    return signal.lfilter(*signal.iirpeak(1200, 3, fs=12_000), x) + 0.05 * x


def renamed(data, **names):
    entries = tuple(e.with_facts(label=names.get(e.label, e.label)) for e in data)
    return replace(data, entries=entries)


@pytest.fixture(scope="module")
def model():
    return fdcore.train(rig())


@pytest.fixture(scope="module")
def two_speeds():
    return fdcore.train(rig(rpm=[1500, 1800]))


@pytest.mark.parametrize("rpm", [1500, 2000])
def test_a_new_speed_is_answered(model, rpm):
    found = model.diagnose_all(rig(rpm=rpm)).found
    assert [one.label for one in found] == ["normal", "inner", "outer"]


@pytest.mark.parametrize("known", [MACHINE, {"sample_rate": 12_000}])
@pytest.mark.parametrize(
    "x",
    [
        NOISE,
        fft.irfft(fft.rfft(NOISE) / np.arange(1, 18_002) ** 0.5) * 50,
        np.sin(np.arange(36_000)),
    ],
    ids=["white", "pink", "sine"],
)
def test_noise_and_tones_get_no_class_and_no_probability(model, x, known):
    found = model.diagnose(x, **known)
    assert found.label is None
    assert found.best_guess in model.classes
    assert list(found.summary())[:3] == ["Verdict", "Why", "What would help"]
    assert found.summary()["Verdict"] == found.to_dict()["verdict"] == "Cannot tell"
    assert "Probability" not in found.summary()
    assert {value for name, value in found.to_dict().items() if "probability" in name} == {None}
    assert found.table().filter(like="probability").isna().all(axis=None)


def test_on_another_machine_only_the_lines_give_a_class(model):
    arrays = [on_another_machine(samples(label)) for label in model.classes]
    batch = model.diagnose_all(arrays, **MACHINE)
    assert [one.label for one in batch.found] == [None, "inner", "outer"]
    assert batch.table()["probability"].isna().all()
    first, second = batch.headlines()
    assert first.startswith("A fault was found in 2 of 3 recordings")
    assert second.startswith("Cannot tell for 1 of 3 recordings. Train on")
    assert "Probability" not in report_html(batch).partition("<body>")[2]
    assert list(batch.plot().data[-1].text) == ["Cannot tell", "inner", "outer"]


def test_evidence_borrows_speed_and_bearing_only_on_the_same_machine(model):
    same = model.diagnose(samples("outer", seed=1), sample_rate=12_000)
    assert same.summary()["Bearing"] == "6205, as in the training data"
    assert same.summary()["Speed"].startswith("1,800 rpm, as in the training data")
    for known in ({}, {"rpm": 1800}):
        other = model.diagnose(on_another_machine(samples("outer")), sample_rate=12_000, **known)
        assert other.evidence.metadata.bearing is None
        assert other.evidence.fault == ("outer" if known else None)


def test_lines_at_an_assumed_speed_never_name_a_class(model):
    # At two thirds of the speed, the inner race's line falls on the outer race's.
    found = model.diagnose(samples("inner", rpm=1192), sample_rate=12_000)
    assert found.label in ("inner", None)
    assert found.evidence.fault != "outer"


@pytest.mark.parametrize(("bearing", "label"), [("6203", None), ("9/7.94/39.04", "normal")])
def test_another_type_of_bearing_means_another_machine(model, bearing, label):
    own = fdcore.Metadata(rpm=1800, bearing=bearing)
    assert (
        model.diagnose(fdcore.Recording(samples("normal"), ["x"], 12_000, "", own)).label == label
    )


@pytest.mark.parametrize("healthy", ["H", ["H", "inner"]])
def test_healthy_is_never_the_answer_against_clear_lines(healthy):
    misled = fdcore.train(
        renamed(rig().where(label=["inner", "outer"]), outer="H"), healthy=healthy
    )
    found = misled.diagnose(samples("outer"), **MACHINE)
    assert (found.label, found.best_guess, found.verdict.status) == (None, "H", "abnormal")
    assert found.verdict.text == "Abnormal (outer race fault, closest to H)"
    check = replace(found.bearing_check, fault=None, suspected="outer")  # As at a doubtful speed.
    assert replace(found, evidence=replace(found.evidence, channels={"x": check})).label is None


def test_new_weak_lines_rule_out_health(model):
    weak = fdcore.simulate("bearing", rpm=1800, specimens=1, severity=0.4, seed=1)
    found = model.diagnose(weak.where(label="outer")[0])
    assert (found.best_guess, found.evidence.suspected) == ("normal", "outer")
    assert found.label is None


def test_features_in_hertz_vouch_for_no_health_at_a_new_speed():
    recipe = fdcore.load_recipe("robust").replace(features=["time", "spectral_shape"])
    trained = fdcore.train(rig(), recipe)
    assert trained.diagnose(samples("normal"), **MACHINE).label == "normal"
    found = trained.diagnose(samples("normal"), **MACHINE | {"rpm": 1500})
    assert (found.best_guess, found.label) == ("normal", None)


@pytest.mark.parametrize("unit", ["m/s2", "g"])  # In g, even the healthy rig runs roughly.
def test_a_louder_machine_is_not_healthy_where_the_unit_is_known(model, unit):
    known = fdcore.train(replace(rig(), entries=tuple(e.with_facts(unit=unit) for e in rig())))
    assert known.diagnose(samples("normal"), **MACHINE, unit=unit).label == "normal"
    assert known.diagnose(3 * samples("normal"), **MACHINE, unit=unit).label is None
    assert model.diagnose(3 * samples("normal"), **MACHINE).label == "normal"


def test_a_velocity_past_the_limit_is_not_healthy_even_if_the_model_ignores_the_level(model):
    x = samples("normal")
    found = model.diagnose(x + 0.05 * np.sin(np.arange(x.size) / 90), **MACHINE, unit="g")
    assert (found.best_guess, found.label, found.verdict.status) == ("normal", None, "abnormal")


@pytest.mark.parametrize(("gain", "label"), [(0, "normal"), (0.5, None)])
def test_a_risen_shaft_line_is_not_healthy(model, gain, label):
    x = samples("normal")
    rpm = fdcore.check_bearing(x, **MACHINE).rpm
    unbalance = gain * np.sin(2 * np.pi * rpm / 60 * np.arange(x.size) / 12_000)
    assert model.diagnose(x + unbalance, **MACHINE).label == label


@pytest.mark.parametrize(
    ("faults", "label"),
    [
        ({"outer": "outer"}, "outer"),
        ({"inner": "outer"}, "inner"),
        ({"inner": "inner", "outer": ["ball", "outer"]}, "outer"),
        ({"inner": "outer", "outer": "outer"}, None),
        ({}, None),
    ],
)
def test_lines_give_a_class_only_if_one_stands_for_them(model, faults, label):
    stated = model.with_meanings(healthy="normal", faults=faults)
    found = stated.diagnose(on_another_machine(samples("outer")), **MACHINE)
    assert found.label == label
    assert label or found.verdict.text == "Abnormal (outer race fault)"


def test_a_stopped_machine_is_called_stopped_and_a_low_gain_is_not(model):
    found = model.diagnose(1e-4 * NOISE, **MACHINE, unit=model.card.plan.units[0])
    assert (found.label, found.stopped, found.verdict.text) == (None, True, "Machine stopped")
    assert model.diagnose(1e-4 * samples("normal"), **MACHINE).label == "normal"
    ringing = 1e-4 * on_another_machine(NOISE)
    assert not model.diagnose(ringing, **MACHINE, unit=model.card.plan.units[0]).stopped


@pytest.mark.parametrize("tachometer", [None, Tachometer(np.zeros(NOISE.size))])
def test_a_stopped_machine_needs_no_speed_and_no_pulses(two_speeds, tachometer):
    facts = fdcore.Metadata.of("options", unit=two_speeds.card.plan.units[0])
    quiet, last_bits, running = (
        fdcore.Recording(x, ["x"], 12_000, metadata=facts, tachometer=tachometer)
        for x in (1e-4 * NOISE, NOISE.round().clip(-2, 2), samples("normal"))
    )
    batch = two_speeds.diagnose_all([quiet, last_bits, running])
    assert list(batch.table()["verdict"][:2]) == ["Machine stopped"] * 2
    assert len(batch.failures) == 1
    assert "The machine was stopped in 2 of 3" in report_html(batch)
    found = batch.found[0]
    assert (found.label, found.best_guess, found.stopped) == (None, "", True)
    assert "Machine stopped" in found._repr_html_()
    assert found.table().empty
    assert found.plot().layout.title.text == "Machine stopped"


def test_a_recording_of_two_states_is_not_forced_into_one():
    mixed = np.r_[tone("low", 5), tone("high", 5)]
    assert fdcore.train(tones(), quick()).diagnose(mixed, sample_rate=RATE).label is None


@pytest.mark.parametrize(
    ("trained_in", "gain", "unit", "label"),
    [
        ("g", 9.81, "m/s2", "low"),
        ("g", 1, None, None),
        (None, 1, "g", "low"),
        (None, 9.81, "m/s2", None),
        (None, 9.81, None, None),
    ],
)
def test_only_a_recipe_that_depends_on_level_needs_matching_units(trained_in, gain, unit, label):
    data, new = tones(unit=trained_in), gain * tone("low", 4)
    found = fdcore.train(data, quick()).diagnose(new, sample_rate=RATE, unit=unit)
    assert found.label == label
    assert label or "depends on the level" in found.verdict.reason
    assert fdcore.train(data).diagnose(new, sample_rate=RATE, unit=unit).label == "low"
