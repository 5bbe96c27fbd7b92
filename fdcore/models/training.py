"""Fits a recipe on all of a data set, for use on new recordings."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from operator import attrgetter
from pathlib import Path

import numpy as np
import scipy

from fdcore.classifiers.scores import class_scores
from fdcore.condition.evidence import measure_evidence
from fdcore.condition.standstill import USUAL_SHAFT
from fdcore.core.cache import cached, digest
from fdcore.core.checks import Floats, Ints
from fdcore.core.errors import InputError
from fdcore.core.progress import tracked
from fdcore.core.workers import thread_map
from fdcore.data.dataset import Dataset, Entry
from fdcore.data.loading import load_dataset
from fdcore.machinery.lines import SEGMENT_TURNS
from fdcore.machinery.signatures import SIGNATURES
from fdcore.models.meanings import Meanings, Names
from fdcore.models.model import Model
from fdcore.models.model_card import ModelCard
from fdcore.models.profiles import Profile, profile, shaft_lines
from fdcore.models.support import summarise
from fdcore.pipeline.chain import Pipeline
from fdcore.pipeline.inner_folds import inner_folds
from fdcore.pipeline.recipe import Recipe, load_recipe
from fdcore.pipeline.result import DataInfo
from fdcore.pipeline.segments import whole
from fdcore.pipeline.speeds import recording_rpm
from fdcore.pipeline.splits import Fold
from fdcore.pipeline.tuning import DecompositionSearch
from fdcore.pipeline.window_table import WindowTable
from fdcore.pipeline.windows import LENGTH, WindowPlan, plan_windows

LOG_TEMPERATURE_RANGE = (-6.0, 6.0)


def train(
    data: Dataset | str | Path,
    recipe: Recipe | str | Path = "robust",
    *,
    healthy: Names | None = None,
    faults: Mapping[str, Names] | None = None,
    seed: int | None = None,
) -> Model:
    """Fit every stage of the `recipe` on all of the `data`. Use `evaluate` to learn how good it is.

    Where `healthy` or `faults` is None, it is taken from names that leave no doubt, such as
    "normal" or "inner race", and `model.summary()` shows the result.

    Args:
        data: A data set, or what `load_dataset` takes.
        recipe: A recipe, or its name or file. Its split settings play no part.
        healthy: The class of a sound machine, or a list of such.
        faults: Which fault a class stands for, as in `{"IR": "inner"}`, so that the fault's lines
            can name it or rule it out.
        seed: Replaces the recipe's.
    """
    recipe = load_recipe(recipe).replace({} if seed is None else {"seed": seed})
    data = load_dataset(data)
    data.check_classes()
    meanings = Meanings.of(data.classes, healthy, faults)
    segments = whole(data.entries)
    plan = plan_windows(recipe.windows, [Fold(segments, ())])
    pipeline = Pipeline(recipe, plan, data.classes)
    extractor, search = pipeline.settle(segments)
    table = pipeline.training_table(segments, extractor)
    fitted = pipeline.fit(table)
    temperature = _calibrate(pipeline, table)
    profiles = tuple(thread_map(partial(_profile, plan), data, size=attrgetter("n_bytes")))
    scatter = np.empty(0)
    if extractor.families:
        means, scatter = summarise(table, recipe.noise.training_copies)
        by_segment = dict(zip(table.segments, means.tolist(), strict=True))
        profiles = tuple(
            replace(known, features=tuple(by_segment[segment]))
            for known, segment in zip(profiles, segments, strict=True)
        )
    cells = {name: {entry.metadata.text(name) for entry in data} for name in ("bearing", "teeth")}
    card = ModelCard(
        recipe=recipe,
        stage_versions=recipe.stage_versions,
        data=DataInfo.of(data),
        classes=data.classes,
        fitted_classes=pipeline.classes,
        plan=plan.with_units_stated_by(data.entries),
        searched=DecompositionSearch.of(recipe).settings_at(search.x) if search else {},
        channel_names=data[0].channel_names,
        feature_names=table.names,
        geometry={name: min(seen) for name, seen in cells.items() if len(seen) == 1 and all(seen)},
        temperature=temperature,
        profiles=profiles,
        feature_scatter=tuple(scatter.tolist()),
        meanings=meanings,
    )
    return Model(card, fitted.reducer, fitted.classifier)


def _calibrate(pipeline: Pipeline, table: WindowTable) -> float:
    folds = inner_folds(table)
    if not folds:
        raise InputError(
            "Some class has too few windows to check the model's probabilities. Shorten ",
            LENGTH, ", or add recordings.",
        )  # fmt: skip
    scores = []
    with pipeline.log.stage("calibration"):
        for fitting, held in tracked("Calibrating", folds):
            fitted = pipeline.fit(table.take(fitting))
            values = fitted.reduce(table.values[held], pipeline.log)
            scores.append(class_scores(fitted.classifier, values))
    labels = np.concatenate([table.labels[held] for _, held in folds])
    return fit_temperature(np.concatenate(scores), labels)


def fit_temperature(scores: Floats, labels: Ints) -> float:
    """Return the temperature with the least log loss on scores of held-out rows.

    The targets are softened by the rule of succession, as in Platt scaling, so that a
    faultless validation does not yield probabilities of exactly 1.
    """
    n_rows, n_classes = scores.shape
    doubt = 1 / (n_rows + 2)
    targets = np.full(scores.shape, doubt / (n_classes - 1))
    targets[np.arange(n_rows), labels] = 1 - doubt

    def log_loss(log_temperature: float) -> float:
        logs = scipy.special.log_softmax(scores / np.exp(log_temperature), axis=1)
        return -(targets * logs).sum()

    best = scipy.optimize.minimize_scalar(log_loss, bounds=LOG_TEMPERATURE_RANGE, method="bounded")
    return float(np.exp(best.x))


def _profile(plan: WindowPlan, entry: Entry) -> Profile:
    def compute() -> Profile:
        recording = entry.load()
        rpm = recording_rpm(recording)
        summary = replace(profile(plan.prepare(recording), plan), rpm=rpm)
        seconds = SEGMENT_TURNS * 60 / (rpm or 60 * USUAL_SHAFT)
        # Clear lines show within a few dozen turns, and more would double the time of training.
        beginning = recording.cut(0, round(seconds * entry.sample_rate))
        evidence = measure_evidence(beginning)
        sign = evidence.sign or ("" if rpm else None)
        return replace(summary, fault=sign, shaft_lines=shaft_lines(evidence, beginning))

    key = digest("profile", entry.digest, entry.machine, entry.units, plan, list(SIGNATURES))
    return replace(cached(key, compute), label=entry.label, condition=entry.condition)
