"""The extreme learning machine.

The OLGTO paper runs it in "regression mode". Label numbers have no order to regress on, so the
targets here are one-hot.
"""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from fdcore.classifiers.base import ScoringClassifier, seed_of
from fdcore.core.checks import Floats, Ints
from fdcore.core.progress import track
from fdcore.core.settings import setting

MAX_UNITS = 4000
BLOCK_ROWS = 8192


@dataclass(eq=False, repr=False, kw_only=True)
class ELM(ScoringClassifier):
    """Extreme learning machine (Huang, Zhu and Siew, 2006), on columns scaled to [−1, 1].

    The hidden layer sin(xW + b) is random and fixed, with W in (−1, 1) and b in (0, 1).
    The output layer is the pseudoinverse's least-squares fit to one-hot targets.
    """

    feature_range = (-1, 1)

    n_hidden: Annotated[
        int, setting("Hidden units", "They are random and fixed.", ge=1, le=MAX_UNITS)
    ] = 100
    random_state: int | None = 0

    def _fit(self, rows: Floats, codes: Ints) -> None:
        units = self.n_hidden
        rng = np.random.default_rng(seed_of(self.random_state))
        self.hidden_weights_ = rng.uniform(-1, 1, (rows.shape[1], units))
        self.hidden_biases_ = rng.random(units)
        one_hot = np.eye(len(self.classes_))
        # A running QR factor has the same least-squares answer as all the rows, in flat memory.
        factor: Any = np.empty((0, units + len(one_hot)))
        with track("Training the ELM", len(rows)) as task:
            for start in range(0, len(rows), BLOCK_ROWS):
                block = slice(start, start + BLOCK_ROWS)
                equations = np.hstack([self._hidden(rows[block]), one_hot[codes[block]]])
                factor = np.linalg.qr(np.vstack([factor, equations]), mode="r")
                task.advance(len(equations))
        self.output_weights_ = np.linalg.lstsq(factor[:, :units], factor[:, units:])[0]

    def _hidden(self, rows: Floats) -> Floats:
        return np.sin(rows @ self.hidden_weights_ + self.hidden_biases_)

    def _scores(self, rows: Floats) -> Floats:
        return self._hidden(rows) @ self.output_weights_
