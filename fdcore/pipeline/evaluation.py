"""Scores a recipe on data that nothing fitted has seen."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import scipy

from fdcore.core.cache import cached, digest, is_cached
from fdcore.core.checks import Floats, Ints
from fdcore.core.display import listed
from fdcore.core.errors import InputError
from fdcore.core.progress import collect, show_early, tracked
from fdcore.core.stages import cache_key
from fdcore.data.dataset import Dataset, unit_notes
from fdcore.data.loading import load_dataset
from fdcore.data.quality import quality_notes
from fdcore.features.decomposer import Decomposer
from fdcore.optimizers.result import SearchResult
from fdcore.pipeline.extractor import Extractor
from fdcore.pipeline.preview import WINDOWS_PER_CLASS, windows_per_class
from fdcore.pipeline.recipe import Recipe, load_recipe
from fdcore.pipeline.result import DataInfo, FoldResult, RecordingInfo, Result, Span
from fdcore.pipeline.segments import Segment
from fdcore.pipeline.study import Study
from fdcore.pipeline.tuning import DecompositionSearch
from fdcore.pipeline.window_table import WindowTable
from fdcore.signal.resampling import BAND_LIMIT, same_rate

LEVEL_CONTROL = "signal level alone"
UNDECOMPOSED_CONTROL = "no decomposition"
LEVEL_NEIGHBOURS = 5
# With fewer windows, a preview would come little sooner than the full score.
LONG_RUN_WINDOWS_PER_CLASS = 5 * WINDOWS_PER_CLASS


def evaluate(
    data: Dataset | str | Path,
    recipe: Recipe | str | Path = "robust",
    *,
    split: str | None = None,
    test: Dataset | str | Path | None = None,
    seed: int | None = None,
    controls: bool = True,
    preview: bool = False,
) -> Result:
    """Train on part of the data, or on all of it if `test` is given, and score the rest.

    Args:
        data: A data set, or what `load_dataset` takes.
        recipe: A recipe, the name of a built-in one, or a TOML file.
        split: What is held out, such as "condition", in place of the recipe's choice.
        test: A separate data set to test on.
        seed: Takes the place of the recipe's seed.
        controls: Whether to score two simpler methods on the same windows: the signal level
            alone, and the same features without decomposition.
        preview: Whether to train and test on a seeded sample of the windows. That gives a rough
            score in a time that hardly grows with the data, and it cannot be saved or exported.
    """
    if split not in (None, "auto") and test is not None:
        raise InputError("Give either a split or a test set, not both.")
    overrides = {"split.method": split, "seed": seed}
    recipe = load_recipe(recipe).replace({k: v for k, v in overrides.items() if v is not None})
    data, test = load_dataset(data), None if test is None else load_dataset(test)
    is_fresh = False

    def run() -> Result:
        nonlocal is_fresh
        is_fresh, result = True, _evaluate(Study(data, recipe, test, preview=preview), controls)
        result.summary()  # Computes the scores now, so that they are cached too.
        return result

    # The whole result is cached too, so that a repeat need not load each stage's pieces.
    result = cached(_result_key(data, recipe, test, controls, preview), run)
    for stage in () if is_fresh else result.stages:
        stage.count_as_cached()
    return result


def evaluate_after_preview(data: Dataset, recipe: Recipe, test: Dataset | None) -> Result:
    """Evaluate in full. If that will take long, first hand the `Monitor` a preview to show."""
    if not is_cached(_result_key(data, recipe, test, controls=True, preview=False)):
        study = Study(data, recipe, test)
        if windows_per_class(study.split.folds[0], study.plan) > LONG_RUN_WINDOWS_PER_CLASS:
            with suppress(InputError):  # The sample may be too small for this recipe.
                show_early(evaluate(data, recipe, test=test, controls=False, preview=True))
    return evaluate(data, recipe, test=test)


def _result_key(
    data: Dataset, recipe: Recipe, test: Dataset | None, controls: bool, preview: bool
) -> str | None:
    inputs = (_facts(data), test and _facts(test), controls, preview)
    return cache_key("result", *inputs, recipe, recipe.names_decomposition, parts=recipe.parts)


def _facts(data: Dataset) -> str:
    entries = [(entry, entry.digest, entry.file_digest, entry.window_length) for entry in data]
    return digest(DataInfo.of(data), entries)


def _evaluate(study: Study, controls: bool) -> Result:
    study.pipeline.import_libraries()
    n_folds = len(study.split.folds)
    folds = collect("Evaluating", (_run_fold(study, fold) for fold in range(n_folds)), n_folds)
    result = Result(
        recipe=study.recipe,
        data=DataInfo.of(study.data),
        test_data=None if study.test is None else DataInfo.of(study.test),
        classes=study.data.classes,
        recordings=tuple(map(RecordingInfo.of, study.entries)),
        split=study.split.method,
        plan=study.plan,
        folds=tuple(outcome for outcome, _ in folds),
        controls={},
        stages=tuple(study.pipeline.log.stages.values()),
        notes=_notes(study),
        stage_versions=study.recipe.stage_versions,
        preview=study.preview,
    )
    if not controls:
        return result
    show_early(result)
    hits: Counter[str] = Counter()
    with study.pipeline.log.stage("controls"):
        for _, control_hits in tracked("Scoring the controls", folds, n_folds):
            hits.update(control_hits())
    n_tested = sum(len(fold.predicted) for fold in result.folds)
    shares = {name: count / n_tested for name, count in hits.items()}
    return replace(result, controls=shares, stages=tuple(study.pipeline.log.stages.values()))


def _run_fold(study: Study, number: int) -> tuple[FoldResult, Callable[[], dict[str, int]]]:
    """Score a fold. The function then counts the test windows that each control gets right."""
    pipeline, fold = study.pipeline, study.split.folds[number]
    training, log, unknown = study.training_side(number), pipeline.log, study.recipe.split.unknown

    def classify(extractor: Extractor) -> tuple[WindowTable, WindowTable, Any, Floats, Ints]:
        train = pipeline.training_table(training, extractor)
        test = pipeline.test_table(fold.test, extractor)
        if test.names != train.names:
            raise InputError("The training and test recordings need the same number of gear pairs.")
        predicted, confidence = np.empty_like(test.labels), np.zeros(len(test.labels))
        for fitted, rows in pipeline.fit_by_condition(train, test, fold.unlabelled, extractor):
            predicted[rows] = fitted.predict(test.values[rows], log)
            if unknown is not None:
                confidence[rows] = fitted.confidence(test.values[rows], log)
        return train, test, fitted.classifier, confidence, predicted

    extractor, search = pipeline.settle(training)
    train, test, classifier, confidence, predicted = classify(extractor)
    levels, truth = (train.levels, train.labels, test.levels), test.labels

    def control_hits() -> dict[str, int]:
        by_level = log.piece("controls", digest("level", levels), lambda: _guess_by_level(*levels))
        guesses = {LEVEL_CONTROL: by_level}
        if extractor.decomposer.is_on:
            plain = replace(extractor, decomposer=Decomposer())
            guesses[UNDECOMPOSED_CONTROL] = classify(plain)[-1]
        return {name: int((guess == truth).sum()) for name, guess in guesses.items()}

    # Windows of an unknown class have no right answer, so only their confidence is kept.
    spans, known = _spans(test.segments), test.labels >= 0
    test = test.take(np.flatnonzero(known))
    offsets = np.array([span.start for span in spans])[test.origins]
    chosen, curves = _choices(study.recipe, search, classifier)
    indices = [study.data.classes.index(name) for name in pipeline.classes]
    outcome = FoldResult(
        train=_spans(fold.train),
        test=_spans([segment for segment in fold.test if segment.entry.label != unknown]),
        n_training_windows=len(train.labels),
        n_features=train.values[0].size,
        chosen=chosen,
        curves=curves,
        recordings=tuple(spans[origin].recording for origin in test.origins.tolist()),
        starts=tuple((offsets + test.starts / study.plan.sample_rate).tolist()),
        predicted=tuple(np.take(indices, predicted[known]).tolist()),
        confidence=() if unknown is None else tuple(confidence[known].tolist()),
        unknown_confidence=tuple(confidence[~known].tolist()),
    )
    return outcome, control_hits


def _guess_by_level(train: Floats, labels: Ints, test: Floats) -> Ints:
    """Return the commonest label of the nearest training rows, and the lowest of any that tie."""
    counts = np.bincount(labels)
    ranks = np.arange(min(LEVEL_NEIGHBOURS, counts.min())) + 1
    nearest = labels[scipy.spatial.KDTree(train).query(test, ranks)[1]]
    return (nearest[..., None] == np.arange(len(counts))).sum(axis=1).argmax(axis=1)


def _choices(
    recipe: Recipe, search: SearchResult | None, classifier: Any
) -> tuple[dict[str, float], dict[str, tuple[float, ...]]]:
    """Return the settings that were chosen on training data, and the curves that led there."""
    chosen, curves = {}, {}
    if search is not None:
        tuning = DecompositionSearch.of(recipe)
        chosen = tuning.settings_at(search.x)
        curves[f"Fitness of {tuning.name}"] = search.history
    if isinstance(getattr(classifier, "search_", None), SearchResult):
        chosen |= classifier.best_params_
        curves["Validation loss of C and γ"] = classifier.search_.history
    if hasattr(classifier, "loss_curve_"):
        curves["Training loss"] = classifier.loss_curve_
    return (
        {name: float(value) for name, value in chosen.items()},
        {name: tuple(map(float, curve)) for name, curve in curves.items()},
    )


def _spans(segments: Sequence[Segment]) -> tuple[Span, ...]:
    return tuple(
        Span(s.index, s.start / s.entry.sample_rate, s.stop / s.entry.sample_rate) for s in segments
    )


def _notes(study: Study) -> tuple[str, ...]:
    notes = []
    if study.preview:
        notes.append(
            "This is a preview, trained and tested on a sample of the windows. "
            "The full score can differ, and is often higher."
        )
    if study.data.simulated or (study.test is not None and study.test.simulated):
        notes.append("The data are simulated.")
    if any(entry.window_length for entry in study.entries):
        notes.append(
            "The data are ready-cut windows, and nothing is known of their order or overlap. Rows "
            "that share samples were joined, but others may be neighbours in one recording, so "
            "expect less on a new recording."
        )
    rate = study.plan.sample_rate
    others = sorted({e.sample_rate for e in study.entries if not same_rate(e.sample_rate, rate)})
    if others:
        notes.append(
            f"Recordings at {', '.join(f'{other:g}' for other in others)} Hz were resampled to "
            f"{rate:g} Hz, and all were limited to {BAND_LIMIT * rate:g} Hz."
        )
    if not study.preview:  # A preview does not read every recording.
        notes += quality_notes(study.entries)
    notes += (unknown := unit_notes(study.entries))
    if len({entry.units for entry in study.entries if all(entry.units)}) > 1:
        which = "The others" if unknown else "All recordings"
        notes.append(f"{which} were converted to {listed(study.plan.units)}.")
    lacking = [e.name for e in study.entries if not e.has_speed]
    if 0 < len(lacking) < len(study.entries):
        notes.append(f"No speed was used, since none is known for {listed(lacking)}.")
    n_used = min(len(fold.train) + len(fold.test) for fold in study.split.folds)
    if n_used < len(study.entries) and not study.preview and study.recipe.split.unknown is None:
        notes.append("Recordings that share samples with a fold's test side did not train in it.")
    if share := study.recipe.unlabelled_share:
        notes.append(f"The first {share:.0%} of each test recording was not scored.")
    if study.recipe.adapter:
        notes.append(
            "The adaptation saw that part without its labels. It assumes the same mix of classes "
            "as in training, and does harm where one class dominates."
        )
    if study.skips_tuning:
        notes.append("With one labelled window a class, the classifier was not tuned.")
    if study.split.method == "time":
        notes.append(
            "Training and test windows come from the same recordings, "
            "so expect less on a new recording."
        )
        counts = Counter(entry.label for entry in study.data)
        lone = [label for label, count in counts.items() if count == 1]
        if 0 < len(lone) < len(counts):
            notes.append(f"A second recording of {listed(lone)} would allow a stricter split.")
    return tuple(notes)
