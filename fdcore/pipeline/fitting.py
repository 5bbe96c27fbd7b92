"""The reduction and classifier stages."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from fdcore.classifiers.adaptation import ADAPTATIONS, Correction
from fdcore.classifiers.reducers import REDUCERS
from fdcore.classifiers.scores import class_scores
from fdcore.classifiers.table import CLASSIFIERS
from fdcore.core.cache import digest
from fdcore.core.checks import Floats, Ints
from fdcore.core.errors import FdcoreError, InputError
from fdcore.core.stages import cache_key
from fdcore.features.strongest_line import STRONGEST_LINE
from fdcore.pipeline.inner_folds import inner_folds
from fdcore.pipeline.recipe import Recipe
from fdcore.pipeline.stage_log import StageLog
from fdcore.pipeline.window_table import WindowTable


@dataclass(frozen=True, eq=False)
class Fitted:
    """The parts fitted on training windows, each with the cache key that identifies it."""

    reducer: Any
    classifier: Any
    reducer_key: str | None = None
    classifier_key: str | None = None
    correction: Correction | None = None

    def reduce(self, values: Floats, log: StageLog) -> Floats:
        if self.correction:
            values = self.correction(values)
        if self.reducer is None:
            return values
        key = self.reducer_key and digest("placing", self.reducer_key, values)
        with log.stage("reduction"):
            return log.piece(key, lambda: _dense(self.reducer.transform(values)))

    def predict(self, values: Floats, log: StageLog) -> Ints:
        reduced = self.reduce(values, log)
        key = self.classifier_key and digest("predicting", self.classifier_key, reduced)
        with log.stage("classifier"):
            return log.piece(key, lambda: self.classifier.predict(reduced))

    def confidence(self, values: Floats, log: StageLog) -> Floats:
        """Return each row's highest class score: a log probability, or else a margin."""
        return class_scores(self.classifier, self.reduce(values, log)).max(axis=1)


def fit_reducer(
    train: WindowTable, recipe: Recipe, log: StageLog
) -> tuple[Any, Floats, str | None]:
    """Return the fitted reducer if the recipe has one, the rows it gives, and its key."""
    part = recipe.reduction
    if part.name == "none" or train.values.ndim > 2:
        return None, train.values, None

    def fit() -> tuple[Any, Floats]:
        reducer = REDUCERS.find(part.name).build(part.settings, random_state=recipe.seed)
        return reducer, _dense(_explained(reducer.fit_transform, train.values, train.labels))

    parts = REDUCERS.part(part.name), *part.settings.values()
    key = cache_key("reduction", part, recipe.seed, train.values, train.labels, parts=parts)
    with log.stage("reduction"):
        return (*log.piece(key, fit), key)


def fit_estimators(
    train: WindowTable, recipe: Recipe, log: StageLog, unlabelled: Floats | None = None
) -> Fitted:
    reducer, values, reducer_key = fit_reducer(train, recipe, log)
    fitted = Fitted(reducer, None, reducer_key)
    adaptation, settings = recipe.adapter, recipe.adaptation.settings
    fit_classifier = partial(_with_classifier, fitted, train, values, recipe, log)
    if adaptation is None or unlabelled is None:
        return fit_classifier()
    if adaptation.changes == "features":
        with log.stage("adaptation"):
            correction = log.piece(None, lambda: _correction(train, unlabelled, recipe))
        return replace(fit_classifier(), correction=correction)
    target = fitted.reduce(unlabelled, log)
    if adaptation.changes == "training":
        return fit_classifier(unlabelled=target, **adaptation.run(**settings))
    fitted = fit_classifier()
    key = fitted.classifier_key and digest(fitted.classifier_key, recipe.adaptation, target)
    with log.stage("adaptation"):
        network = log.piece(key, lambda: adaptation.run(fitted.classifier, target, **settings))
    return replace(fitted, classifier=network, classifier_key=key)


def _correction(train: WindowTable, unlabelled: Floats, recipe: Recipe) -> Correction:
    """Adapt all columns but the shares of the bearing lines, which hold at any condition."""
    columns = [family != STRONGEST_LINE for family in train.families] or slice(None)
    adaptation, rows = ADAPTATIONS.find(recipe.adaptation.name), (train.values, unlabelled)
    correct = adaptation.call(*(r[:, columns] for r in rows), settings=recipe.adaptation.settings)
    if not callable(correct):
        raise InputError(f"{adaptation.title} must return a function that corrects rows.")

    def corrected(values: Floats) -> Floats:
        values = values.copy()
        values[:, columns] = correct(values[:, columns])
        return values

    return corrected


def _with_classifier(
    fitted: Fitted, train: WindowTable, values: Floats, recipe: Recipe, log: StageLog, **more: Any
) -> Fitted:
    """Fit the classifier on the reduced `values`. `more` are keywords of its `fit`."""
    supplied: dict[str, Any] = {"random_state": recipe.seed}
    if folds := inner_folds(train):
        supplied["cv"] = folds
    if fitted.reducer is None:
        supplied["feature_groups"] = train.families
        if set(train.families) == {"samples"}:
            supplied["n_channels"] = values.shape[1] // train.window_length
    part = recipe.classifier

    def fit() -> Any:
        classifier = CLASSIFIERS.find(part.name).build(part.settings, **supplied)
        return _explained(classifier.fit, values, train.labels, **more)

    parts = CLASSIFIERS.part(part.name), *part.settings.values()
    keywords = [*supplied.items(), *more.items()]
    key = cache_key("classifier", part, keywords, values, train.labels, parts=parts)
    with log.stage("classifier"):
        return replace(fitted, classifier=log.piece(key, fit), classifier_key=key)


def _dense(rows: Any) -> Floats:
    """Return an array, where a user's reducer gives a sparse matrix or a data frame."""
    return np.asarray(rows.toarray() if hasattr(rows, "toarray") else rows)


def _explained(fit: Any, values: Floats, labels: Ints, **more: Any) -> Any:
    """Report scikit-learn's complaints about settings or sizes as bad input."""
    try:
        return fit(values, labels, **more)
    except FdcoreError:
        raise
    except ValueError as error:
        raise InputError(f"{type(fit.__self__).__name__} cannot be fitted: {error}") from error
