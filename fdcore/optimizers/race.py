"""The outcome of a race between optimizers, on one function or over a suite."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import scipy

from fdcore.core.checks import Floats, Ints
from fdcore.core.display import Displayable
from fdcore.core.multiple_tests import SIGNIFICANCE, holm

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

# The CEC competitions' rule. Without it, rounding would rank methods that all found the minimum.
SOLVED_BELOW = 1e-8
# Budgets that differ by more than this factor are named in the verdict.
UNEQUAL_FROM = 1.2


@dataclass(frozen=True, eq=False, repr=False)
class Race(Displayable):
    """`curves` is (methods, rounds, steps): the best value after each of `steps`.

    On one function, a round is a trial. Over a suite it is a function, whose curve is the mean
    error of its own race in `races`. `unit` says what the steps count, "iteration" or
    "evaluation". `evaluations` is the number of candidates of each (method, round), and `minimum`
    is the function's, if that is known.
    """

    methods: tuple[str, ...]
    curves: Floats
    steps: Ints
    unit: str
    evaluations: Ints
    minimum: float | None = None
    races: dict[str, Race] = field(default_factory=dict)

    @classmethod
    def over(cls, races: dict[str, Race]) -> Race:
        """Join the races of a suite's functions."""
        longest = max(races.values(), key=lambda race: race.steps[-1])
        curves, evaluations = [], []
        for race in races.values():
            reached = (race.steps.searchsorted(longest.steps, "right") - 1).clip(0)
            curves.append(race.errors.mean(axis=1)[:, reached])
            evaluations.append(race.evaluations.max(axis=1))
        means, spent = np.stack(curves, axis=1), np.stack(evaluations, axis=1)
        return replace(longest, curves=means, evaluations=spent, minimum=None, races=races)

    @property
    def values(self) -> Floats:
        """The final value of each (method, round)."""
        return self.curves[..., -1]

    @cached_property
    def errors(self) -> Floats:
        """The curves' heights above a known minimum, by which all ranks and tests go."""
        if self.minimum is None:
            return self.curves
        heights = self.curves - self.minimum
        return np.where(heights < SOLVED_BELOW, 0, heights)

    @property
    def means(self) -> pd.DataFrame:
        """The final errors, with a column a method and a row a function, or else a trial."""
        import pandas as pd

        rounds = pd.Index(list(self.races), name="function") if self.races else None
        return pd.DataFrame(self.errors[..., -1].T, index=rounds, columns=list(self.methods))

    @property
    def ranks(self) -> pd.DataFrame:
        """The rank of each of `means` within its row; 1 is best, and ties share a rank."""
        return self.means.rank(axis=1)

    @property
    def leader(self) -> str:
        """The first of the methods with the best mean rank."""
        return self._best_ranked()[0]

    @cached_property
    def p_values(self) -> Floats:
        """Two-sided Wilcoxon tests against the leader, whose own entry is NaN.

        The leader is picked after seeing the results, so Holm's correction counts every pair.
        """
        finals = self.errors[..., -1]
        first, second = np.triu_indices(len(finals), 1)
        raw = [self._test(finals[a], finals[b]) for a, b in zip(first, second, strict=True)]
        table = np.full((len(finals), len(finals)), np.nan)
        table[first, second] = table[second, first] = holm(np.array(raw))
        return table[self.methods.index(self.leader)]

    @property
    def friedman_p(self) -> float:
        """Friedman's test that all methods rank alike; NaN for fewer than three methods."""
        ranks = self.ranks.to_numpy()
        if len(self.methods) < 3:
            return np.nan
        return 1.0 if np.ptp(ranks) == 0 else float(scipy.stats.friedmanchisquare(*ranks.T).pvalue)

    @property
    def verdict(self) -> str:
        """Who leads or ties, whether the rounds are enough to say so, and any unequal budget."""
        spent = self.evaluations.mean(axis=1)
        favoured = list(itertools.compress(self.methods, spent > UNEQUAL_FROM * spent.min()))
        if not favoured:
            return self._standing()
        return (
            f"{self._standing()} The budgets are unequal: {self._listed(favoured)} got up to "
            f"{spent.max() / spent.min():.1f} times the evaluations of the rest."
        )

    def summary(self) -> dict[str, str]:
        trials = next(iter(self.races.values()), self).values.shape[1]
        facts = {
            "Verdict": self.verdict,
            "Best mean rank": ", ".join(self._best_ranked()),
            f"Not told apart from it at p < {SIGNIFICANCE}": ", ".join(self._close()) or "none",
            "Budget": f"{self.steps[-1]:,} {self.unit}s",
            "Trials": str(trials),
        }
        if self.races:
            facts["Functions"] = str(len(self.races))
        if self.races and len(self.methods) > 2:
            facts["Friedman's p"] = f"{self.friedman_p:.2g}"
        return facts

    def table(self) -> pd.DataFrame:
        """Return a row a method. Over a suite, its wins, ties and losses are against the leader."""
        import pandas as pd

        mean_rank = {"mean rank": self.ranks.mean()}
        if self.races:
            outcomes = np.array([race._outcomes(self.leader) for race in self.races.values()])
            columns = mean_rank | {
                "first places": (self.means.rank(axis=1, method="min") == 1).sum(),
                "wins": (outcomes > 0).sum(axis=0),
                "ties": (outcomes == 0).sum(axis=0),
                "losses": (outcomes < 0).sum(axis=0),
            }
        else:
            # Dividing by the largest value first keeps the spread of values like 1e-200 above 0.
            size = np.abs(self.values).max(axis=1, keepdims=True).clip(np.finfo(float).tiny)
            columns = {
                "best": self.values.min(axis=1),
                "mean": self.values.mean(axis=1),
                "spread": (self.values / size).std(axis=1, ddof=1) * size[:, 0],
                "median": np.median(self.values, axis=1),
            } | mean_rank
        columns |= {"p against leader": self.p_values, "evaluations": self.evaluations.mean(axis=1)}
        return pd.DataFrame(columns).rename_axis("method")

    def plot(self) -> Figure:
        """Draw each method's mean value, or its mean rank over a suite, as the budget is spent."""
        from fdcore.plots.search import plot_race

        if not self.races:
            return plot_race(self)
        ranked = replace(self, curves=scipy.stats.rankdata(self.curves, axis=0))
        return plot_race(ranked).update_yaxes(title="Mean rank (1 is best)")

    def _test(self, first: Floats, second: Floats) -> float:
        """Trials are independent, so they get the rank-sum test. Functions come in pairs."""
        if np.array_equal(first, second):
            return 1.0
        test = scipy.stats.wilcoxon if self.races else scipy.stats.mannwhitneyu
        return float(test(first, second).pvalue)

    def _outcomes(self, rival: str) -> list[int]:
        """Return 1, 0 or −1 for each method: a rank-sum test finds it better, alike or worse."""
        finals = self.errors[..., -1]
        tests = scipy.stats.mannwhitneyu(finals, finals[[self.methods.index(rival)]], axis=1)
        better = np.sign(finals.shape[1] ** 2 / 2 - tests.statistic)
        return np.where(tests.pvalue < SIGNIFICANCE, better, 0).tolist()

    def _best_ranked(self) -> list[str]:
        mean_ranks = self.ranks.mean()
        return list(mean_ranks.index[mean_ranks == mean_ranks.min()])

    def _close(self) -> list[str]:
        """The methods that cannot be told apart from the leader."""
        return list(itertools.compress(self.methods, self.p_values >= SIGNIFICANCE))

    def _standing(self) -> str:
        def least_p(rounds: int) -> float:
            """What the test gives, after Holm's correction, where one side always wins."""
            low = np.arange(rounds, dtype=float)
            return self._test(low, rounds + 2 * low) * math.comb(len(self.methods), 2)

        best, rounds = self._best_ranked(), self.values.shape[1]
        if len(self.methods) == 1:
            return f"{best[0]} ran alone."
        if len(best) > 1:
            return f"{self._listed(best)} tie for the best rank."
        if not self._close():
            return f"{best[0]} leads."
        needed = next(count for count in itertools.count(2) if least_p(count) < SIGNIFICANCE)
        if rounds < needed:
            return (
                f"{best[0]} has the best rank, but {rounds} "
                f"{'functions' if self.races else 'trials'} are too few to tell "
                f"{len(self.methods)} optimizers apart; it takes {needed}."
            )
        return f"{best[0]} leads, but cannot be told from {self._listed(self._close())}."

    def _listed(self, names: list[str]) -> str:
        comma = "; " if "," in "".join(self.methods) else ", "
        return " and ".join(filter(None, [comma.join(names[:-1]), names[-1]]))
