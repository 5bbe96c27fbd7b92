"""The reduction and classifier stages."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sklearn.base import clone

from fdcore.classifiers.listing import Listing
from fdcore.classifiers.reducers import REDUCERS
from fdcore.classifiers.table import CLASSIFIERS
from fdcore.core.cache import digest
from fdcore.core.checks import Floats, Ints
from fdcore.core.errors import FdcoreError, InputError
from fdcore.pipeline.extraction import WindowTable
from fdcore.pipeline.inner_folds import inner_folds
from fdcore.pipeline.recipe import Recipe
from fdcore.pipeline.settings import ClassifierSettings, ReductionSettings
from fdcore.pipeline.stage_log import StageLog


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
            return log.piece(key, lambda: self.reducer.transform(values))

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
    if part.name == "none":
        return None, train.values, None

    def fit() -> tuple[Any, Floats]:
        reducer = _build(part, REDUCERS, random_state=recipe.seed)
        return reducer, _explained(reducer.fit_transform, train.values, train.labels)

    listed = train.cacheable and isinstance(part.name, str)
    key = digest("reduction", part, recipe.seed, train.values) if listed else None
    with log.stage("reduction"):
        return (*log.piece(key, fit), key)


def fit_parts(train: WindowTable, recipe: Recipe, split_method: str, log: StageLog) -> Fitted:
    reducer, values, reducer_key = fit_reducer(train, recipe, log)
    supplied: dict[str, Any] = {"random_state": recipe.seed}
    if folds := inner_folds(train, split_method):
        supplied["cv"] = folds
    if reducer is None:
        supplied["feature_groups"] = train.families
        if recipe.features == ("samples",):
            supplied["n_channels"] = values.shape[1] // train.window_length

    def fit() -> Any:
        classifier = _build(recipe.classifier, CLASSIFIERS, **supplied)
        return _explained(classifier.fit, values, train.labels)

    inputs = (recipe.classifier, list(supplied.items()), values, train.labels)
    key = None if recipe.own_parts else digest("classifier", *inputs)
    with log.stage("classifier"):
        return Fitted(reducer, log.piece(key, fit), reducer_key, key)


def _build(
    part: ClassifierSettings | ReductionSettings, table: Mapping[str, Listing], **supplied: Any
) -> Any:
    if isinstance(part.name, str):
        estimator = table[part.name].estimator()
        wanted = supplied.keys() & estimator.get_params().keys()
    else:
        estimator = clone(part.name)
        # A user's estimator keeps what it was given, and its unseeded steps get the seed too.
        unset = {name for name, value in estimator.get_params().items() if value is None}
        supplied |= {n: supplied["random_state"] for n in unset if n.endswith("__random_state")}
        wanted = {n for n in unset & supplied.keys() if n == "cv" or n.endswith("random_state")}
    return estimator.set_params(**{name: supplied[name] for name in wanted} | part.settings)


def _explained(fit: Any, values: Floats, labels: Ints) -> Any:
    """Report scikit-learn's complaints about settings or sizes as bad input."""
    try:
        return fit(values, labels)
    except FdcoreError:
        raise
    except ValueError as error:
        raise InputError(f"{type(fit.__self__).__name__} cannot be fitted: {error}") from error
