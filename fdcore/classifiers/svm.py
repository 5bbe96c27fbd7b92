"""Support vector machines with an RBF kernel, with fixed or tuned C and gamma.

With classes of equal size, this is scikit-learn's `SVC(break_ties=True)`, except in one case. With
a very small C or gamma, every training row lies inside the margin, and a whole range of biases fits
equally well. We take the middle of that range. With unequal classes, `SVC` can take an end of it,
and then gives every row the same class.

The OLGTO paper's σ is gamma, which is its place in eq. 29. That paper searches linearly, which puts
99.9% of the range above 1, and does not say which data score a setting. The IDBO paper gives no
settings, so its recipe takes the usual ones of `SVM`.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np

from fdcore.classifiers.base import ScoringClassifier, seed_of
from fdcore.classifiers.folds import Folds
from fdcore.classifiers.pairs import (
    PairMachine,
    class_weights,
    fit_pair,
    kernel_sums,
    pair_sides,
    vote,
)
from fdcore.classifiers.svm_objective import MAX_TUNING_ROWS, TUNING_ROWS, SvmObjective
from fdcore.core.checks import Floats, Ints
from fdcore.core.errors import InputError
from fdcore.core.progress import collect
from fdcore.core.settings import Choices, setting
from fdcore.core.workers import thread_map
from fdcore.optimizers.search import minimize
from fdcore.optimizers.table import OPTIMIZERS

# A tenth of a decade: finer steps change an SVM by less than cross-validation can see.
LOG_STEP = 0.1
# Time grows with (classes × rows in a pair)², so more classes leave fewer rows for each pair.
PAIR_ROWS_TIMES_CLASSES = 60_000
PAIR_ROW_LIMITS = (1000, 12_000)


class _Machine(ScoringClassifier):
    """Fits each pair of classes apart, where `SVC` would fit them all in one call.

    So pairs run side by side, the work can be cancelled, and no pair's time is unbounded.
    """

    def _fit_pairs(self, rows: Floats, codes: Ints, penalty: float, gamma: float) -> None:
        penalties = penalty * class_weights(np.bincount(codes))[codes]
        pairs = pair_sides(len(self.classes_))
        max_rows = int(np.clip(PAIR_ROWS_TIMES_CLASSES // len(self.classes_), *PAIR_ROW_LIMITS))

        def fit(sides: Floats) -> PairMachine:
            members = np.flatnonzero(sides[codes])
            signs = sides[codes[members]]
            machine = fit_pair(
                rows[members], signs, penalties[members], gamma=gamma, max_rows=max_rows
            )
            return machine._replace(support=members[machine.support])

        machines = collect("Training the SVM", thread_map(fit, pairs), len(pairs))
        support = np.unique(np.concatenate([machine.support for machine in machines]))
        self.gamma_ = gamma
        self.support_vectors_ = rows[support]
        self.intercept_ = np.array([machine.bias for machine in machines])
        # A support vector has a weight against each other class.
        self.support_codes_ = codes[support]
        self.dual_coef_ = np.zeros((len(self.classes_), len(support)))
        for sides, machine in zip(pairs, machines, strict=True):
            rivals = np.flatnonzero(sides).sum() - codes[machine.support]
            self.dual_coef_[rivals, np.searchsorted(support, machine.support)] = machine.weights

    def _scores(self, rows: Floats) -> Floats:
        n_classes = len(self.classes_)
        # What each class's support vectors say against each rival, as (class, rival, row).
        sums = np.empty((n_classes, n_classes, len(rows)))
        for code in range(n_classes):
            members = self.support_codes_ == code
            support, weights = self.support_vectors_[members], self.dual_coef_[:, members]
            sums[code] = kernel_sums(support, weights, rows, self.gamma_)
        first, second = np.triu_indices(n_classes, 1)
        return vote(sums[first, second] + sums[second, first] + self.intercept_[:, None], n_classes)


@dataclass(eq=False, repr=False, kw_only=True)
class SVM(_Machine):
    """One-versus-one SVM with the kernel exp(−gamma·|x − y|²), on columns scaled to [0, 1].

    Without a `gamma`, it is 1 / (columns × variance of the scaled rows). Each class's C is
    weighted so that a rare class counts as much as a common one.

    >>> SVM().fit([[0], [1], [8], [9]], ["ok", "ok", "worn", "worn"]).predict([[7]]).tolist()
    ['worn']
    """

    C: Annotated[float, setting("C", "The cost of an error in training.", gt=0)] = 1.0
    gamma: Annotated[
        float | None, setting("γ", "The larger, the nearer the kernel looks.", gt=0)
    ] = None

    def _fit(self, rows: Floats, codes: Ints) -> None:
        gamma = 1 / (rows.shape[1] * (rows.var() or 1)) if self.gamma is None else self.gamma
        self._fit_pairs(rows, codes, self.C, float(gamma))


@dataclass(eq=False, repr=False, kw_only=True)
class TunedSVM(_Machine):
    """An `SVM` whose C and gamma minimise `SvmObjective` on the training rows.

    The defaults are the OLGTO paper's, except that it searches on a linear `scale`. A number
    for `cv` means contiguous blocks within each class. Beyond `tuning_rows`, the search sees
    a sample. After fitting, `best_params_` holds the choice and `search_` the search.
    """

    optimizer: Annotated[
        Any, setting("Tuning optimizer", "The search method."), Choices(OPTIMIZERS)
    ] = "olgto"
    population: Annotated[int, setting("Tuning population", "Members of the swarm.", ge=1)] = 10
    iterations: Annotated[int, setting("Tuning iterations", "Moves of the swarm.", ge=0)] = 30
    c_min: Annotated[float, setting("Lowest C", "Of the search.", gt=0)] = 1e-3
    c_max: Annotated[float, setting("Highest C", "Of the search.", gt=0)] = 1e3
    gamma_min: Annotated[float, setting("Lowest γ", "Of the search.", gt=0)] = 1e-8
    gamma_max: Annotated[float, setting("Highest γ", "Of the search.", gt=0)] = 1e3
    scale: Annotated[
        Literal["log", "linear"], setting("Tuning scale", "How C and γ are spread.")
    ] = "log"
    tuning_rows: Annotated[
        int, setting("Most windows for tuning", "More are sampled.", ge=10, le=MAX_TUNING_ROWS)
    ] = TUNING_ROWS
    cv: int | Folds = 3
    random_state: int | None = 0

    def _fit(self, rows: Floats, codes: Ints) -> None:
        seed = seed_of(self.random_state)
        self.search_ = minimize(
            SvmObjective(rows, codes, cv=self.cv, tuning_rows=self.tuning_rows, seed=seed),
            [self._range("c"), self._range("gamma")],
            method=self.optimizer,
            population=self.population,
            iterations=self.iterations,
            seed=seed,
            log=(0, 1) if self.scale == "log" else (),
            log_step=LOG_STEP,
            parallel=True,
            name="Tuning the SVM",
        )
        penalty, gamma = self.search_.x.tolist()
        self.best_params_ = {"C": penalty, "gamma": gamma}
        self._fit_pairs(rows, codes, penalty, gamma)

    def _range(self, name: str) -> tuple[float, float]:
        low, high = getattr(self, f"{name}_min"), getattr(self, f"{name}_max")
        if low > high:
            raise InputError(f"{name}_min must not be above {name}_max; got {low:g} and {high:g}.")
        return low, high
