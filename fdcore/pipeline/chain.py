"""The chain of stages that a recipe describes. It is fitted on segments, and knows no split."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from fdcore.classifiers.adaptation import Correction
from fdcore.classifiers.scores import class_scores
from fdcore.core.cache import digest
from fdcore.core.checks import Floats, Ints
from fdcore.core.errors import FdcoreError, InputError, SettingName
from fdcore.core.stages import cache_key
from fdcore.data.files import natural_key
from fdcore.features.fitness import FITNESS, fault_hz_of
from fdcore.features.strongest_line import STRONGEST_LINE
from fdcore.optimizers.result import SearchResult
from fdcore.pipeline.extractor import AddedNoise, Extractor
from fdcore.pipeline.inner_folds import inner_folds
from fdcore.pipeline.recipe import Recipe
from fdcore.pipeline.segments import Segment, in_order
from fdcore.pipeline.speeds import window_speeds
from fdcore.pipeline.stage_log import StageLog
from fdcore.pipeline.tuning import DecompositionSearch
from fdcore.pipeline.window_table import WindowTable, extract_table
from fdcore.pipeline.windows import WindowPlan, draw_windows


@dataclass(frozen=True, eq=False)
class Fitted:
    """The parts fitted on training windows, each with the cache key that identifies it."""

    reducer: Any = None
    reducer_key: str | None = None
    classifier: Any = None
    classifier_key: str | None = None
    correction: Correction | None = None

    def reduce(self, values: Floats, log: StageLog) -> Floats:
        """Return rows of features as the classifier reads them."""
        if self.correction:
            values = self.correction(values)
        if self.reducer is None:
            return values
        key = self.reducer_key and digest("placing", self.reducer_key, values)
        return log.piece("reduction", key, lambda: _dense(self.reducer.transform(values)))

    def predict(self, values: Floats, log: StageLog) -> Ints:
        reduced = self.reduce(values, log)
        key = self.classifier_key and digest("predicting", self.classifier_key, reduced)
        return log.piece("classifier", key, lambda: self.classifier.predict(reduced))

    def confidence(self, values: Floats, log: StageLog) -> Floats:
        """Return each row's highest class score: a log probability, or else a margin."""
        return class_scores(self.classifier, self.reduce(values, log)).max(axis=1)


@dataclass(frozen=True, eq=False)
class Pipeline:
    """`data_classes` are in the data set's order. Each stage runs through the cache and `log`."""

    recipe: Recipe
    plan: WindowPlan
    data_classes: tuple[str, ...]
    log: StageLog = field(default_factory=StageLog)

    @property
    def classes(self) -> tuple[str, ...]:
        """The classes as the estimators number them.

        They are sorted, so that the order of a manifest's rows has no say in a score. A user's
        estimator is promised the data set's order.
        """
        if not isinstance(self.recipe.classifier.name, str):
            return self.data_classes
        return tuple(sorted(self.data_classes, key=lambda name: (natural_key(name), name)))

    def replace(self, changes: dict[str, Any]) -> "Pipeline":
        """Return the pipeline of a recipe that differs after the windows."""
        return replace(self, recipe=self.recipe.replace(changes))

    def settle(self, train: Sequence[Segment]) -> tuple[Extractor, SearchResult | None]:
        """Return the stages up to features, with the search run on `train` if there is one."""
        if not self.recipe.searches:
            return extractor_of(self.recipe, self.plan), None
        search = self.search(train)
        chosen = DecompositionSearch.of(self.recipe).settings_at(search.x)
        return extractor_of(self.recipe, self.plan, chosen), search

    def search(self, train: Sequence[Segment]) -> SearchResult:
        """Search the decomposition's settings on training windows alone."""
        search, recipe = DecompositionSearch.of(self.recipe), self.recipe
        sources = [
            (s.entry.digest, s.entry.units, s.entry.label, s.start, s.stop, s.windows)
            for s in in_order(train)
        ]
        machines = [s.entry.machine for s in in_order(train) if search.decomposer.needs]
        key = cache_key(
            "search", sources, machines, self.plan, search, recipe.seed, parts=search.parts
        )

        def run() -> SearchResult:
            windows, fault_hz = self.search_sample(train)
            return search.run(windows, recipe.seed, self.plan.sample_rate, fault_hz)

        return self.log.piece("search", key, run)

    def search_sample(self, train: Sequence[Segment]) -> tuple[Floats, Floats | None]:
        """Draw as many seeded windows from each class, as (windows, channels, length).

        Their fault frequencies come second, if the fitness needs them and they are known.
        """
        plan, search = self.plan, self.recipe.search
        by_class = plan.windows_by_class(in_order(train))
        count = min(search.windows_per_class, *map(len, by_class.values()))
        drawn = draw_windows(by_class, dict.fromkeys(by_class, count), self.recipe.seed)
        uses_faults = FITNESS.find(search.fitness).needs and plan.knows_speed and plan.knows_bearing
        windows, fault_rows = [], []
        for segment, numbers in drawn.items():
            recording = segment.load(plan.seconds)
            prepared = plan.prepare(recording)
            windows.append(plan.cut(prepared, plan.hop * np.array(numbers)))
            speeds = window_speeds(recording, prepared, plan).hertz if uses_faults else None
            if (fault_hz := fault_hz_of(speeds, recording.machine.bearing)) is not None:
                fault_rows.append(fault_hz[numbers])
        all_known = len(fault_rows) == len(drawn)
        return np.concatenate(windows), np.concatenate(fault_rows) if all_known else None

    def training_table(self, train: Sequence[Segment], extractor: Extractor) -> WindowTable:
        settings = self.recipe.noise
        noise = AddedNoise(
            self.recipe.seed, copies=settings.training_copies, copy_snr_db=settings.training_snr_db
        )
        return extract_table(in_order(train), extractor, noise, self.classes, self.log)

    def test_table(self, test: Sequence[Segment], extractor: Extractor) -> WindowTable:
        noise = AddedNoise(self.recipe.seed, snr_db=self.recipe.noise.test_snr_db)
        return extract_table(test, extractor, noise, self.classes, self.log)

    def fit(self, train: WindowTable, unlabelled: Floats | None = None) -> Fitted:
        """Fit the stages after the features. An adaptation needs the `unlabelled` rows."""
        adaptation, stage = self.recipe.adapter, self.recipe.adaptation
        reducing, values = self.fit_reducer(train)
        fit_classifier = partial(self._fit_classifier, reducing, train, values)
        if adaptation is None:
            return fit_classifier()
        if unlabelled is None:
            raise InputError(
                "An adaptation needs recordings of the new condition, which only an evaluation ",
                "has. Set ", SettingName("adaptation.name"), " to none.",
            )  # fmt: skip
        adapt = partial(self.log.piece, "adaptation")
        if adaptation.changes == "features":
            correction = adapt(None, lambda: self._correction(train, unlabelled))
            return replace(fit_classifier(), correction=correction)
        target = reducing.reduce(unlabelled, self.log)
        if adaptation.changes == "training":
            return fit_classifier(unlabelled=target, **adaptation.run(**stage.settings))
        fitted = fit_classifier()
        key = fitted.classifier_key and digest(fitted.classifier_key, stage, target)
        network = adapt(key, lambda: adaptation.run(fitted.classifier, target, **stage.settings))
        return replace(fitted, classifier=network, classifier_key=key)

    def fit_reducer(self, train: WindowTable) -> tuple[Fitted, Floats]:
        """Fit the reducer alone, if the recipe has one. The training rows it gives come second."""
        stage, seed = self.recipe.reduction, self.recipe.seed
        if stage.entry is None or train.values.ndim > 2:
            return Fitted(), train.values

        def fit() -> tuple[Any, Floats]:
            reducer = stage.entry.build(stage.settings, random_state=seed)
            return reducer, _dense(_explained(reducer.fit_transform, train.values, train.labels))

        key = stage.cache_key(seed, train.values, train.labels)
        reducer, values = self.log.piece("reduction", key, fit)
        return Fitted(reducer, key), values

    def fit_by_condition(
        self,
        train: WindowTable,
        test: WindowTable,
        unlabelled: Sequence[Segment],
        extractor: Extractor,
    ) -> Iterator[tuple[Fitted, Ints]]:
        """Yield a model and the rows of `test` that it answers: one a condition, if it adapts."""
        if not self.recipe.adapter:
            yield self.fit(train), np.arange(len(test.labels))
            return
        conditions = [test.segments[origin].entry.condition for origin in test.origins]
        for condition in dict.fromkeys(conditions):
            segments = [s for s in unlabelled if s.entry.condition == condition]
            target = self.test_table(segments, extractor)
            # Sorting by level hides the order of the recordings, which would give their classes
            # away.
            rows = target.values[np.lexsort(target.levels.T)]
            yield self.fit(train, rows), np.flatnonzero([c == condition for c in conditions])

    def import_libraries(self) -> None:
        """Import what the stages need, so that no stage's time includes it."""
        for name in ("scipy.signal", "scipy.spatial"):
            import_module(name)
        for table, choice in self.recipe.stages():
            estimator: Any = getattr(table.find(choice), "estimator", None)
            if hasattr(estimator, "import_torch"):
                estimator.import_torch()

    def _fit_classifier(
        self, reducing: Fitted, train: WindowTable, values: Floats, **keywords: Any
    ) -> Fitted:
        """Add a classifier that is fitted on the reduced `values`. Its `fit` gets the keywords."""
        stage = self.recipe.classifier
        supplied: dict[str, Any] = {"random_state": self.recipe.seed}
        if folds := inner_folds(train):
            supplied["cv"] = folds
        if reducing.reducer is None:
            supplied["feature_groups"] = train.families
            if set(train.families) == {"samples"}:
                supplied["n_channels"] = values.shape[1] // train.window_length

        def fit() -> Any:
            classifier = stage.entry.build(stage.settings, **supplied)
            return _explained(classifier.fit, values, train.labels, **keywords)

        key = stage.cache_key([*supplied.items(), *keywords.items()], values, train.labels)
        classifier = self.log.piece("classifier", key, fit)
        return replace(reducing, classifier=classifier, classifier_key=key)

    def _correction(self, train: WindowTable, unlabelled: Floats) -> Correction:
        """Adapt all columns but the shares of the bearing lines, which hold at any condition."""
        stage = self.recipe.adaptation
        columns = [family != STRONGEST_LINE for family in train.families] or slice(None)
        source, target = train.values[:, columns], unlabelled[:, columns]
        correct = stage.entry.call(source, target, settings=stage.settings)
        if not callable(correct):
            raise InputError(f"{stage.entry.title} must return a function that corrects rows.")

        def corrected(values: Floats) -> Floats:
            values = values.copy()
            values[:, columns] = correct(values[:, columns])
            return values

        return corrected


def extractor_of(
    recipe: Recipe, plan: WindowPlan, searched: dict[str, float] | None = None
) -> Extractor:
    """Return a recipe's stages up to features, given the settings that its search chose."""
    families = () if recipe.takes_windows else recipe.features
    given = recipe.feature_settings
    settings = {family: given[family] for family in given if family in recipe.features}
    return Extractor(plan, recipe.decomposer.with_settings(**searched or {}), families, settings)


def _dense(rows: Any) -> Floats:
    """Return an array, where a user's reducer gives a sparse matrix or a data frame."""
    return np.asarray(rows.toarray() if hasattr(rows, "toarray") else rows)


def _explained(fit: Any, values: Floats, labels: Ints, **keywords: Any) -> Any:
    """Report scikit-learn's complaints about settings or sizes as bad input."""
    try:
        return fit(values, labels, **keywords)
    except FdcoreError:
        raise
    except ValueError as error:
        raise InputError(f"{type(fit.__self__).__name__} cannot be fitted: {error}") from error
