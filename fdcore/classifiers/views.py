"""One discriminant for each family of features, with their verdicts averaged.

Features of MiniRocket's kind are no view of `robust`, because they raised its motor task by only
two points, and lowered the helical gearbox by one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy
from numpy.typing import NDArray

from fdcore.classifiers.base import ProbabilityClassifier, squared_distances
from fdcore.classifiers.table import ViewSettings
from fdcore.core.checks import Floats, Ints
from fdcore.core.errors import InputError
from fdcore.features.strongest_line import LINE_NAMES, STRONGEST_LINE

NEIGHBOURS = 3
# The most training rows that are kept of a class, which bounds the size of a model.
MOST_EXAMPLES = 256
SHARPNESS = 3.0
# The lowest variance within classes, for standardised columns that have none.
LEAST_SPREAD = 1e-4
# Columns are averaged into bands this wide. Load and speed move a spectrum's peaks, but hardly
# these bands.
COLUMNS_A_BAND, FEWEST_BANDS = 8, 8
# Two rows are unlike if their bands differ by this share of their contrast, within these limits.
UNLIKE_SHARE, UNLIKE_DB = 0.6, (1.0, 3.5)
# Added to the probability from the bearing lines, so that they alone never rule a class out.
LINE_DOUBT = 0.02


@dataclass(eq=False, repr=False, kw_only=True)
class AveragedViews(ViewSettings, ProbabilityClassifier):
    """Judges each family of features (a view) on its own, and averages the log distances.

    A view is projected on its K − 1 linear discriminants, with the covariance within classes
    shrunk towards a multiple of the identity by `shrinkage`. With dₖ² the mean squared distance
    there to the nearest training rows of class k, the view scores −log(K − 1 + dₖ²). The smallest
    class gives three rows and the others the same share of theirs, so that size is no advantage.

    The logarithm is what makes it robust. A view that a new load or speed has carried far from
    every class scores them all nearly alike, and so leaves the decision to the other views.
    The first view counts `first_view_weight` times. `feature_groups` names each column's view;
    without it there is one.

    The family `strongest_line` is no view, but what the views give way to on a new machine.
    With u the first view's unfamiliarity, which is 0 for a training row and above 1 for a row
    unlike them all, the views count t = 1 / (1 + u⁴) times. The log of the chance that a training
    row of the class has the same strongest line counts 1 − t/2 times.

    >>> AveragedViews().fit([[0], [1], [8], [9]], list("aabb")).predict([[7]]).tolist()
    ['b']
    """

    feature_groups: Sequence[str] | None = None

    def _scale(self, rows: Floats) -> Floats:
        """Leave the rows as they are, since levels and shares are judged in their own units."""
        return rows

    def _fit(self, rows: Floats, codes: Ints) -> None:
        n_columns = rows.shape[1]
        groups = np.asarray(
            [""] * n_columns if self.feature_groups is None else self.feature_groups
        )
        if groups.shape != (n_columns,):
            raise InputError(f"feature_groups must name a view for each of {n_columns} columns.")
        names = list(dict.fromkeys(groups.tolist()))
        # If the lines are the only family, they count as an ordinary view.
        views = [name for name in names if name != STRONGEST_LINE] or names
        self.columns_ = [np.flatnonzero(groups == name) for name in views]
        self.line_columns_ = np.flatnonzero(~np.isin(groups, views))
        weights = np.ones(len(self.columns_))
        weights[0] = self.first_view_weight
        self.weights_ = weights / weights.sum()
        members = [np.flatnonzero(codes == code) for code in range(len(self.classes_))]
        examples = [_spread_out(indices) for indices in members]
        if self.line_columns_.size:
            kept, lines = rows[np.concatenate(examples)], self._lines(rows)
            self.bands_ = _bands(kept[:, self.columns_[0]]).astype(np.float32)
            self.line_shares_ = np.array([lines[indices].mean(axis=0) for indices in members])
        scaled = super()._scale(rows)
        self.axes_, self.examples_ = [], []
        for columns in self.columns_:
            view = scaled[:, columns]
            axes = _discriminant_axes(view, codes, self.shrinkage)
            self.axes_.append(axes)
            self.examples_.append([view[indices] @ axes for indices in examples])

    def _scores(self, rows: Floats) -> Floats:
        scores = SHARPNESS * self._view_scores(super()._scale(rows))
        if self.line_columns_.size:
            unfamiliarity = _unfamiliarity(rows[:, self.columns_[0]], self.bands_)
            trust = 1 / (1 + unfamiliarity[:, None] ** 4)
            chance = self._lines(rows) @ self.line_shares_.T
            scores = trust * scores + (1 - trust / 2) * np.log(chance + LINE_DOUBT)
        return scipy.special.softmax(scores, axis=1)

    def _view_scores(self, rows: Floats) -> Floats:
        n_axes = len(self.classes_) - 1
        scores = np.zeros((len(rows), len(self.classes_)))
        views = zip(self.columns_, self.axes_, self.examples_, self.weights_, strict=True)
        for columns, axes, examples, weight in views:
            points = rows[:, columns] @ axes
            share = min(1, NEIGHBOURS / min(map(len, examples)))
            for code, members in enumerate(examples):
                count = round(share * len(members))
                nearest = np.partition(squared_distances(points, members), count - 1)[:, :count]
                scores[:, code] -= weight * np.log(n_axes + nearest.mean(axis=1))
        return scores

    def _lines(self, rows: Floats) -> Floats:
        """Return each row's shares of the lines, from the channel or mode with the clearest one."""
        parts = rows[:, self.line_columns_].reshape(len(rows), -1, len(LINE_NAMES))
        return parts[np.arange(len(rows)), parts[..., -1].argmin(axis=1)]


def _bands(view: Floats) -> Floats:
    """Average the neighbouring columns of a wide view, and remove each row's mean."""
    n_columns = view.shape[1]
    width = COLUMNS_A_BAND if n_columns >= COLUMNS_A_BAND * FEWEST_BANDS else 1
    starts = np.arange(0, n_columns, width)
    # A user's own feature may be too large for single precision, which no level in dB is.
    totals = np.add.reduceat(view.clip(-1e18, 1e18), starts, axis=1)
    bands = totals / np.diff(starts, append=n_columns)
    return bands - bands.mean(axis=1, keepdims=True)


def _unfamiliarity(view: Floats, known_bands: NDArray[np.float32]) -> Floats:
    """Return the least RMS difference from the known bands, over the one that counts as unlike."""
    bands, known = _bands(view), known_bands.astype(np.float64)
    squares = squared_distances(bands, known) / bands.shape[1]
    contrast = np.mean(bands**2, axis=1)[:, None] + np.mean(known**2, axis=1)
    unlike = np.clip(UNLIKE_SHARE**2 * contrast, *np.square(UNLIKE_DB))
    return np.sqrt((squares / unlike).min(axis=1))


def _spread_out(indices: Ints) -> Ints:
    count = min(len(indices), MOST_EXAMPLES)
    return indices[np.arange(count) * len(indices) // count]


def _discriminant_axes(rows: Floats, codes: Ints, shrinkage: float) -> Floats:
    """Return (columns, classes − 1) axes that span the class means, in units of class spread."""
    n_classes = codes.max() + 1
    deviation = rows.std(axis=0)
    varies = deviation > 1e-9
    axes = np.zeros((rows.shape[1], n_classes - 1))
    if not varies.any():
        return axes
    standard = rows[:, varies] / deviation[varies]
    means = np.array([standard[codes == code].mean(axis=0) for code in range(n_classes)])
    residuals = standard - means[codes]
    contrasts = (means - means.mean(axis=0)).T
    ridge = shrinkage * max(np.mean(residuals**2), LEAST_SPREAD)
    directions = _solve_ridge(residuals * np.sqrt((1 - shrinkage) / len(rows)), ridge, contrasts)
    separations, mixes = np.linalg.eigh(contrasts.T @ directions)
    # The contrasts sum to zero, so the lowest eigenvalue is 0. Collinear class means give more
    # zeros.
    real = np.flatnonzero(separations[1:] > 1e-9 * max(separations[-1], 1)) + 1
    scaled = directions @ mixes[:, real] / np.sqrt(separations[real])
    axes[varies, : len(real)] = scaled / deviation[varies, None]
    return axes


def _solve_ridge(factor: Floats, ridge: float, targets: Floats) -> Floats:
    """Solve (FᵀF + ridge·I)·x = targets through the smaller side of F (Woodbury's identity)."""
    n_rows, n_columns = factor.shape
    solve = partial(scipy.linalg.solve, assume_a="pos")
    if n_columns <= n_rows:
        return solve(factor.T @ factor + ridge * np.eye(n_columns), targets)
    inner = solve(factor @ factor.T + ridge * np.eye(n_rows), factor @ targets)
    return (targets - factor.T @ inner) / ridge
