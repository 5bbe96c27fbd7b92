"""t-SNE that is fitted on training rows and can place new ones."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.spatial.distance import cdist
from sklearn import config_context
from threadpoolctl import threadpool_limits

from fdcore.classifiers.reducer import Dimensions, MostRows, Reducer, sample_rows
from fdcore.core.checks import Floats
from fdcore.core.progress import track
from fdcore.core.settings import setting
from fdcore.core.workers import thread_map

STEPS, STEPS_A_REPORT = 750, 25
# Above this many rows, half the steps and a coarse grid keep neighbours as well, far sooner.
MANY_ROWS = 1500
# The perplexity with which openTSNE places new points, and its three neighbours for each unit.
PLACING_PERPLEXITY, PLACING_NEIGHBOURS = 5, 15
PLACING_STEPS = 20
ROWS_AT_ONCE = 256
START_DECIMALS = 8  # The starting points have a spread of 1e-4.


@dataclass(eq=False, repr=False)
class TSNEReducer(Reducer):
    """Map the rows so that neighbours stay neighbours, in up to three dimensions.

    van der Maaten and Hinton (2008), JMLR 9, 2579, computed by openTSNE. At most `max_rows`
    distinct rows, drawn at random, shape the map: `rows_` holds them, scaled, and `embedding_`
    their points, which never move. Any other row goes where it minimises Σ p ln(1 + d²), the
    attracting part of t-SNE's cost, with affinities p to its nearest rows at perplexity 5.
    So it always lands among the training points, however unlike them it is.

    >>> rows = np.random.default_rng(0).normal(size=(30, 5))
    >>> TSNEReducer().fit(rows[:20]).transform(rows[20:]).shape
    (10, 2)
    """

    n_components: Annotated[Dimensions, Field(le=3)] = 2
    _: KW_ONLY
    perplexity: Annotated[
        float, setting("Perplexity", "About how many neighbours count.", gt=0)
    ] = 30.0
    max_rows: MostRows = 12_000
    random_state: int | None = 0

    def _fit(self, rows: Floats, seed: int) -> None:
        self.rows_ = sample_rows(np.unique(rows, axis=0), self.max_rows, seed)
        # Each row needs three times as many neighbours as the perplexity.
        self.perplexity_ = max(1.0, min(self.perplexity, (len(self.rows_) - 1) / 3))
        self.embedding_ = _embed(self.rows_, self.n_components_, self.perplexity_, seed)

    def _transform(self, rows: Floats) -> Floats:
        fitted = {row.tobytes(): index for index, row in enumerate(self.rows_)}
        indices = np.array([fitted.get(row.tobytes(), -1) for row in rows])
        points, new = self.embedding_[indices], np.flatnonzero(indices < 0)
        blocks = [new[start : start + ROWS_AT_ONCE] for start in range(0, len(new), ROWS_AT_ONCE)]
        placed = thread_map(lambda block: self._place(rows[block]), blocks)
        for block, block_points in zip(blocks, placed, strict=True):
            points[block] = block_points
        return points

    def _place(self, rows: Floats) -> Floats:
        # Unlike a matrix product, cdist rounds a row the same way in any batch.
        squares = cdist(rows, self.rows_, "sqeuclidean")
        count = min(PLACING_NEIGHBOURS, len(self.rows_))
        nearest = np.argpartition(squares, count - 1)[:, :count]
        squares = np.take_along_axis(squares, nearest, axis=1)
        affinities = _affinities(squares, min(PLACING_PERPLEXITY, self.perplexity_))
        return _settle(self.embedding_[nearest], affinities)


def _embed(rows: Floats, n_components: int, perplexity: float, seed: int) -> Floats:
    if len(rows) <= max(3, n_components):  # Too few to have neighbourhoods.
        return np.arange(len(rows))[:, None] * np.ones(n_components)
    from openTSNE import TSNE, initialization

    is_large = len(rows) > MANY_ROWS
    steps = STEPS // 2 if is_large else STEPS
    with (
        track("Fitting t-SNE", steps) as task,
        config_context(transform_output="default"),  # openTSNE fails on data frames.
        # With more threads, ties between neighbours are broken at random.
        threadpool_limits(1, "openmp"),
    ):
        # The last digits of a PCA depend on the number of BLAS threads, and t-SNE magnifies them.
        start = initialization.pca(rows, n_components, random_state=seed).round(START_DECIMALS)
        embedding = TSNE(
            n_components,
            perplexity=perplexity,
            early_exaggeration_iter=steps // 3,
            n_iter=steps - steps // 3,
            initialization=start,
            neighbors="exact",
            negative_gradient_method="fft" if is_large and n_components < 3 else "bh",
            ints_in_interval=1.5,
            min_num_intervals=25,
            callbacks=lambda *_: task.advance(STEPS_A_REPORT),
            callbacks_every_iters=STEPS_A_REPORT,
            random_state=seed,
        ).fit(rows)
    return np.array(embedding)


def _affinities(squares: Floats, perplexity: float) -> Floats:
    """Weigh each row's neighbours by a Gaussian whose width gives this perplexity."""
    excess = squares - squares.min(axis=1, keepdims=True)
    excess /= np.maximum(excess.max(axis=1, keepdims=True), np.finfo(np.float64).tiny)
    log_sharpness = np.zeros((len(squares), 1))
    for step in 16 * 0.5 ** np.arange(20):
        exponents = excess * np.exp(log_sharpness)
        weights = np.exp(-exponents)
        total = weights.sum(axis=1, keepdims=True)
        entropy = np.log(total) + (weights * exponents).sum(axis=1, keepdims=True) / total
        log_sharpness += np.where(entropy > np.log(perplexity), step, -step)
    return weights / total


def _settle(neighbours: Floats, affinities: Floats) -> Floats:
    """Minimise Σ p ln(1 + d²) by reweighted means, from the neighbour where it is least."""
    gaps = ((neighbours[:, :, None] - neighbours[:, None]) ** 2).sum(axis=-1)
    costs = (affinities[:, None] * np.log1p(gaps)).sum(axis=-1)
    points = neighbours[np.arange(len(neighbours)), costs.argmin(axis=1)]
    for _ in range(PLACING_STEPS):
        pulls = affinities / (1 + ((neighbours - points[:, None]) ** 2).sum(axis=-1))
        points = (pulls[..., None] * neighbours).sum(axis=1) / pulls.sum(axis=1, keepdims=True)
    return points
