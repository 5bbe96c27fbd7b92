"""The reduction and classifier stages."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fdcore.classifiers.reducers import REDUCERS
from fdcore.classifiers.table import CLASSIFIERS
from fdcore.core.cache import digest
from fdcore.core.checks import Floats, Ints
from fdcore.core.errors import FdcoreError, InputError
from fdcore.core.stages import cache_key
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

    def reduce(self, values: Floats, log: StageLog) -> Floats:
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


def fit_estimators(train: WindowTable, recipe: Recipe, log: StageLog) -> Fitted:
    reducer, values, reducer_key = fit_reducer(train, recipe, log)
    supplied: dict[str, Any] = {"random_state": recipe.seed}
    if folds := inner_folds(train):
        supplied["cv"] = folds
    if reducer is None:
        supplied["feature_groups"] = train.families
        if set(train.families) == {"samples"}:
            supplied["n_channels"] = values.shape[1] // train.window_length
    part = recipe.classifier

    def fit() -> Any:
        classifier = CLASSIFIERS.find(part.name).build(part.settings, **supplied)
        return _explained(classifier.fit, values, train.labels)

    parts = CLASSIFIERS.part(part.name), *part.settings.values()
    key = cache_key("classifier", part, [*supplied.items()], values, train.labels, parts=parts)
    with log.stage("classifier"):
        return Fitted(reducer, log.piece(key, fit), reducer_key, key)


def _dense(rows: Any) -> Floats:
    """Return an array, where a user's reducer gives a sparse matrix or a data frame."""
    return np.asarray(rows.toarray() if hasattr(rows, "toarray") else rows)


def _explained(fit: Any, values: Floats, labels: Ints) -> Any:
    """Report scikit-learn's complaints about settings or sizes as bad input."""
    try:
        return fit(values, labels)
    except FdcoreError:
        raise
    except ValueError as error:
        raise InputError(f"{type(fit.__self__).__name__} cannot be fitted: {error}") from error
