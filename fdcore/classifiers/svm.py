"""Support vector machines with an RBF kernel, with fixed or tuned C and gamma."""

import itertools
from typing import Literal

import numpy as np

from fdcore.classifiers.base import ScoringClassifier, seed_of
from fdcore.classifiers.folds import Folds
from fdcore.classifiers.pairs import class_weights, fit_pair, squared_distances, vote
from fdcore.classifiers.svm_objective import TUNING_ROWS, SvmObjective
from fdcore.core.checks import Floats, Ints, check_choice, check_positive
from fdcore.core.errors import InputError
from fdcore.core.progress import track
from fdcore.core.workers import thread_map
from fdcore.optimizers.search import minimize
from fdcore.optimizers.table import OPTIMIZERS

# A tenth of a decade: finer steps change an SVM by less than cross-validation can see.
LOG_STEP = 0.1
OptimizerName = Literal[tuple(OPTIMIZERS)]  # type: ignore[valid-type]


class _Machine(ScoringClassifier):
    def _fit_pairs(self, rows: Floats, codes: Ints, penalty: float, gamma: float) -> None:
        penalties = penalty * class_weights(np.bincount(codes))[codes]
        pairs = list(itertools.combinations(range(len(self.classes_)), 2))

        def fit(pair: tuple[int, int]) -> tuple[Ints, Floats, float]:
            members = np.flatnonzero(np.isin(codes, pair))
            signs = np.where(codes[members] == pair[0], 1.0, -1.0)
            support, weights, bias = fit_pair(rows[members], signs, penalties[members], gamma)
            return members[support], weights, bias

        machines = []
        with track("Training the SVM", len(pairs)) as task:
            for machine in thread_map(fit, pairs):
                machines.append(machine)
                task.advance()
        support = np.unique(np.concatenate([machine[0] for machine in machines]))
        self.gamma_ = gamma
        self.support_vectors_ = rows[support]
        self.intercept_ = np.array([machine[2] for machine in machines])
        self.dual_coef_ = np.zeros((len(pairs), len(support)))
        for row, (members, weights, _) in zip(self.dual_coef_, machines, strict=True):
            row[np.searchsorted(support, members)] = weights

    def _scores(self, rows: Floats) -> Floats:
        similarity = np.exp(-self.gamma_ * squared_distances(self.support_vectors_, rows))
        return vote(self.dual_coef_ @ similarity + self.intercept_[:, None], len(self.classes_))


class SVM(_Machine):
    """One-versus-one SVM with the kernel exp(−gamma·|x − y|²), on columns scaled to [0, 1].

    Without a `gamma`, it is 1 / (columns × variance of the scaled rows). Each class's C is
    weighted so that a rare class counts as much as a common one.

    >>> SVM().fit([[0], [1], [8], [9]], ["ok", "ok", "worn", "worn"]).predict([[7]]).tolist()
    ['worn']
    """

    def __init__(self, *, C: float = 1.0, gamma: float | None = None) -> None:
        self.C = C
        self.gamma = gamma

    def _fit(self, rows: Floats, codes: Ints) -> None:
        gamma = 1 / (rows.shape[1] * (rows.var() or 1)) if self.gamma is None else self.gamma
        self._fit_pairs(rows, codes, check_positive("C", self.C), check_positive("gamma", gamma))


class TunedSVM(_Machine):
    """An `SVM` whose C and gamma minimise `SvmObjective` on the training rows.

    The defaults are the OLGTO paper's, except that it searches on a linear `scale`. A number
    for `cv` means contiguous blocks within each class. Beyond `tuning_rows`, the search sees
    a sample. After fitting, `best_params_` holds the choice and `search_` the search.
    """

    def __init__(
        self,
        *,
        optimizer: OptimizerName = "olgto",
        population: int = 10,
        iterations: int = 30,
        c_min: float = 1e-3,
        c_max: float = 1e3,
        gamma_min: float = 1e-8,
        gamma_max: float = 1e3,
        scale: Literal["log", "linear"] = "log",
        tuning_rows: int = TUNING_ROWS,
        cv: int | Folds = 3,
        random_state: int | None = 0,
    ) -> None:
        self.optimizer = optimizer
        self.population = population
        self.iterations = iterations
        self.c_min = c_min
        self.c_max = c_max
        self.gamma_min = gamma_min
        self.gamma_max = gamma_max
        self.scale = scale
        self.tuning_rows = tuning_rows
        self.cv = cv
        self.random_state = random_state

    def _fit(self, rows: Floats, codes: Ints) -> None:
        check_choice("optimizer", self.optimizer, OPTIMIZERS)
        check_choice("scale", self.scale, ("log", "linear"))
        seed = seed_of(self.random_state)
        self.search_ = minimize(
            SvmObjective(rows, codes, cv=self.cv, max_rows=self.tuning_rows, seed=seed),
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
        low, high = (
            check_positive(end, getattr(self, end)) for end in (f"{name}_min", f"{name}_max")
        )
        if low > high:
            raise InputError(f"{name}_min must not be above {name}_max; got {low:g} and {high:g}.")
        return low, high
