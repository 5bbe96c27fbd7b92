"""On noise, and on copies of one record, only a leak can beat chance."""

from dataclasses import replace

import numpy as np
import pytest

import fdcore
from fdcore.papers.leaks import LEAKS, WITH, WITHOUT
from fdcore.papers.leaky_pipeline import classify
from tests.pipeline.samples import RATE, tone, tones

SMALL = {"length": 128, "hop": 64}


def noise(seed, n_samples=8000):
    return np.random.default_rng(seed).normal(size=n_samples)


def study_of(signals, labels, sample_rate=RATE, **options):
    data = fdcore.Dataset.from_arrays(signals, labels, sample_rate=sample_rate)
    return fdcore.leak_study(data, **SMALL | options)


def gain(study, leak):
    return study.score(**{leak: True}).accuracy - study.score().accuracy


def test_copies_of_one_record_stay_at_chance_until_settings_follow_the_label():
    study = fdcore.leak_study(tones(), same_record=True, quick=True, **SMALL)
    assert study.score().accuracy == study.score(tsne=True).accuracy == study.chance == 1 / 3
    assert study.score().leaks == ()
    assert gain(study, "per_class_settings") > 0.25
    assert "every class is a copy of low" in study.summary()["Data"]


def test_copies_that_the_user_made_stay_at_chance():
    assert study_of([noise(0)] * 4, list("abcd"), quick=True).score().accuracy == 0.25


def test_shuffled_neighbours_give_noise_away():
    study = study_of([noise(seed) for seed in range(4)], list("abcd"), length=256, hop=8)
    assert study.score(shuffled_windows=True).accuracy > 2 * study.chance
    assert gain(study, "shuffled_windows") > 0.2


def test_only_the_overlap_switch_lets_the_sides_share_samples():
    pipeline = study_of([noise(0), noise(1)], ["a", "b"]).pipeline
    windows = pipeline.windows

    def shared_and_sizes(on):
        [sides] = pipeline.folds(windows, on)
        train, test = (replace(windows, working_rate=None).cut(rows) for rows in sides)
        return len(np.intersect1d(train, test)), len(train), len(test)

    assert shared_and_sizes(set()) == (0, 158, 80)
    assert shared_and_sizes({"overlapping_windows"}) == (2 * 64, 158, 80)


def test_the_level_of_a_recording_passes_for_its_class():
    gains = 1.4 ** np.array([0, 3, 1, 4, 2, 5])
    signals = [level * tone("low", seed) for seed, level in enumerate(gains)]
    study = study_of(signals, list("aabbcc"), length=512, hop=128)
    assert study.score().split.startswith("by recording")
    assert gain(study, "same_recording") > 0.3


def test_a_sample_rate_passes_for_a_class():
    rates = [RATE, 4 * RATE]
    signals = []
    for rate in rates:
        spectrum = np.fft.rfft(noise(rate, 2 * rate))
        spectrum[np.fft.rfftfreq(2 * rate, 1 / rate) > 0.45 * RATE] = 0
        signals.append((signal := np.fft.irfft(spectrum)) / signal.std())
    study = study_of(signals, ["slow", "fast"], rates)
    assert study.score().accuracy < 0.68
    assert study.score(unequal_rates=True).accuracy > 0.85


def test_only_tuning_on_test_rows_reads_their_labels():
    random = np.random.default_rng(0)
    train, test, labels = random.random((40, 3)), random.random((20, 3)), np.arange(40) % 2
    answers = random.integers(2, size=20)
    honest = classify(train, test, labels, answers, set())
    assert (honest == classify(train, test, labels, 1 - answers, set())).all()
    for truth in (answers, 1 - answers):
        leaky = classify(train, test, labels, truth, {"tuning_on_test"})
        assert (leaky == truth).mean() > (honest == truth).mean()


@pytest.mark.parametrize(
    ("on", "leaks"),
    [(set(), False), ({"tsne"}, False), ({"scaling_on_test"}, True), ({"joint_embedding"}, True)],
)
def test_test_rows_move_training_rows_only_through_a_leak(on, leaks):
    pipeline = study_of([noise(0), noise(1)], ["a", "b"]).pipeline
    train, test = np.random.default_rng(0).random((2, 12, 3))
    first, second = (pipeline.prepare(train, rows, on)[0] for rows in (test, 3 * test))
    assert np.array_equal(first, second) != leaks


def test_without_leaks_test_samples_change_no_choice_and_no_training_window():
    def training_side(signals):
        pipeline = study_of(signals, ["a", "b"], quick=True).pipeline
        [(train, _)] = pipeline.folds(pipeline.windows, set())
        return pipeline.windows.cut(train), pipeline.choices(pipeline.windows, train, set())

    signals = np.array([noise(0), noise(1)])
    windows, choices = training_side(signals)
    signals[:, 40 * 64 :] *= 100
    changed_windows, changed_choices = training_side(signals)
    np.testing.assert_array_equal(windows, changed_windows)
    assert choices == changed_choices == [choices[0]] * 2


def test_the_table_tries_each_leak_that_the_data_allow():
    study = fdcore.leak_study(tones(), quick=True, **SMALL)
    table = study.table().set_axis(list(LEAKS))
    assert list(table.index[table[WITH].isna()]) == ["same_recording", "unequal_rates"]
    assert table.loc["tuning_on_test", WITHOUT] == 100 * study.score().accuracy
    assert table.loc["joint_embedding", WITHOUT] == 100 * study.score(tsne=True).accuracy
    assert [len(bars.x) for bars in study.plot().data] == [6, 6]
    assert study.score(unequal_rates=True).leaks == ()
    assert study.score().table()["test windows"].tolist() == [20, 20, 20]


def test_bad_switches_are_refused():
    study = fdcore.leak_study(tones(), quick=True, **SMALL)
    with pytest.raises(fdcore.InputError, match="per_class_settings"):
        study.score(perclass=True)
    with pytest.raises(fdcore.InputError, match="True or False"):
        study.score(shuffled_windows="no")
    with pytest.raises(fdcore.InputError, match="Raise hop"):
        fdcore.leak_study(tones(), quick=True, length=256, hop=2).score()
