import numpy as np
import pytest

import fdcore
from fdcore.export.notebook import notebook_download
from fdcore.pipeline import evaluation
from fdcore.pipeline.preview import WINDOWS_PER_CLASS
from tests.pipeline.samples import RATE, TONES, quick, tone

PLAIN = quick(decomposition="none")


def long_tones(takes, n_samples=60_000):
    rows = [(label, take) for label in TONES for take in range(takes)]
    signals = [tone(label, take, n_samples=n_samples) for label, take in rows]
    return fdcore.Dataset.from_arrays(signals, [label for label, _ in rows], sample_rate=RATE)


@pytest.mark.parametrize("takes", [1, 3])
def test_a_preview_tests_some_of_the_full_runs_windows_in_their_own_folds(takes):
    data = long_tones(takes)
    full, preview = (fdcore.evaluate(data, PLAIN, preview=flag) for flag in (False, True))
    every, sampled = (
        set(result.windows().round(6)[["entry", "start (s)", "fold"]].itertuples(index=False))
        for result in (full, preview)
    )
    assert sampled < every
    assert (preview.split, preview.recipe, preview.accuracy) == (full.split, full.recipe, 1)
    other_seed = fdcore.evaluate(data, PLAIN, preview=True, seed=1)
    assert other_seed.folds[0].starts != preview.folds[0].starts


@pytest.mark.parametrize(("takes", "n_samples"), [(6, 6000), (60, 6000), (6, 60_000)])
def test_the_work_does_not_grow_with_the_data(takes, n_samples):
    study = fdcore.Study(long_tones(takes, n_samples), PLAIN, preview=True)
    segments = {segment for fold in study.split.folds for segment in fold.train + fold.test}
    assert sum(map(study.plan.count, segments)) == WINDOWS_PER_CLASS * len(TONES)
    assert len(segments) == 6 * len(TONES)


def test_a_rare_class_other_rates_and_few_labels_are_all_previewed():
    signals = [tone("low", n_samples=200_000), np.repeat(tone("high", n_samples=15_000), 2)]
    data = fdcore.Dataset.from_arrays(signals, ["low", "high"], sample_rate=[RATE, 2 * RATE])
    preview = fdcore.evaluate(data, PLAIN.replace({"split.labels_per_class": 70}), preview=True)
    assert preview.folds[0].n_training_windows == 140
    assert preview.recall == {"low": 1, "high": 1}


@pytest.mark.parametrize("changes", [{"adaptation": "center"}, {"split.unknown": "high"}])
def test_a_preview_keeps_an_adaptation_and_an_unknown_class(changes):
    data, recipe = long_tones(3), PLAIN.replace(changes)
    assert fdcore.evaluate(data, recipe, preview=True).accuracy == 1
    for fold in fdcore.Study(data, recipe, preview=True).split.folds:
        assert len(fold.unlabelled) == len(fold.test) * ("adaptation" in changes)
        assert all(a.stop <= b.start for a, b in zip(fold.unlabelled, fold.test, strict=False))


def test_a_preview_says_so_everywhere_and_is_not_kept():
    preview = fdcore.evaluate(long_tones(1), PLAIN, preview=True)
    assert preview.summary()["Accuracy"] == "100.0% (preview)"
    assert "preview" in preview.table().to_csv()
    assert "Preview" in preview.plot().layout.title.text
    for keep in (fdcore.save_run, notebook_download):
        with pytest.raises(fdcore.InputError, match="only a preview"):
            keep(preview)


def test_only_a_long_run_that_is_not_cached_starts_with_a_preview(monkeypatch, empty_cache):
    shown = []
    monkeypatch.setattr(evaluation, "show_early", lambda result: shown.append(result.preview))
    for data in (long_tones(1, 6000), long_tones(1), long_tones(1)):
        assert not evaluation.evaluate_after_preview(data, PLAIN, None).preview
    assert shown == [False, True, False]
