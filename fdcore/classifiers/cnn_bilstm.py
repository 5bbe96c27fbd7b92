"""The CNN-BiLSTM as a scikit-learn classifier."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike

from fdcore.classifiers.neural import Epochs, Examples, LearningRate, NeuralClassifier, WeightDecay
from fdcore.core.checks import Floats, Ints, check_count
from fdcore.core.errors import InputError
from fdcore.core.settings import setting

# Narrower inputs are padded with zeros, to leave two values after the filter and the pooling.
MIN_FILTERED_LENGTH = 4


@dataclass(eq=False, repr=False, kw_only=True)
class CnnBiLstm(NeuralClassifier):
    """Convolution, batch normalization, ReLU, max-pooling, a BiLSTM, dropout and softmax.

    By default a row is a feature vector, and the BiLSTM sees it as a single time step, as in
    the OLGTO paper. Given `n_channels`, a row is that many sequences laid end to end, such as
    the modes of a window; they are pooled to at most `max_steps` steps for the BiLSTM to read.
    It needs the torch extra.

    With a single step, the recurrence does nothing. Short vectors are padded with zeros, and each
    sequence has a scale of its own.
    """

    architecture = "CnnBiLstm"
    feature_range = (-1, 1)

    n_filters: Annotated[int, setting("Filters", "Of the convolution.", ge=1, le=1024)] = 8
    filter_length: Annotated[int, setting("Filter length", "In values.", ge=1, le=1024)] = 6
    n_hidden: Annotated[int, setting("Hidden units", "In each direction.", ge=1, le=1024)] = 30
    dropout: Annotated[
        float, setting("Dropout", "The share left out in training.", ge=0, le=0.9)
    ] = 0.2
    epochs: Epochs = 100
    batch_size: Annotated[int, setting("Batch size", "Windows in each step.", ge=1)] = 128
    learning_rate: LearningRate = 0.01
    l2: WeightDecay = 0.001
    max_steps: Annotated[int, setting("Most sequence steps", "Longer ones are pooled.", ge=1)] = 16
    n_channels: int | None = None
    random_state: int | None = 0

    def _fit_scaling(self, rows: Floats) -> None:
        super()._fit_scaling(rows)
        if self.n_channels is None:
            return
        if rows.shape[1] % check_count("n_channels", self.n_channels):
            raise InputError(
                f"{rows.shape[1]} columns cannot be {self.n_channels} sequences of equal length. "
                "Correct n_channels, or leave it out for feature vectors."
            )
        # One scale for a whole channel keeps the shape of its waveform.
        peaks = np.maximum(rows.max(axis=0), -self.lowest_).reshape(self.n_channels, -1)
        column_peaks = peaks.max(axis=1).repeat(peaks.shape[1])
        self.lowest_, self.range_ = -column_peaks, 2 * column_peaks

    def _examples(self, X: ArrayLike) -> Examples:
        sequences = self._sequences(self._scale(self._checked_rows(X, dtype=np.float64)))

        def draw(batch: Ints, rng: np.random.Generator) -> tuple[Floats, Floats]:
            kept = rng.random((len(batch), 2 * self.layout_["units"])) >= self.dropout
            return sequences[batch], kept / (1 - self.dropout)

        return Examples(draw, len(sequences))

    def _scores(self, rows: Floats) -> Floats:
        # Double precision, so that a row's answer does not depend on the rows beside it.
        return self._blueprint().probabilities(self.weights_, self._sequences(rows))

    def _fit(self, rows: Floats, codes: Ints) -> None:
        """Settle the network's sizes. `NeuralClassifier.fit` goes on to train it."""
        channels = int(self.n_channels or 1)
        filter_length = int(self.filter_length)
        filtered = max(rows.shape[1] // channels - filter_length + 1, MIN_FILTERED_LENGTH)
        pool = 2
        if self.n_channels is not None:
            pool = max(pool, -(-filtered // int(self.max_steps)))
        self.layout_ = {
            "channels": channels,
            "filters": int(self.n_filters),
            "filter_length": filter_length,
            "pool": pool,
            "pooled": filtered // pool,
            "steps": 1 if self.n_channels is None else filtered // pool,
            "units": int(self.n_hidden),
            "classes": len(self.classes_),
        }

    def _sequences(self, rows: Floats) -> Floats:
        sequences = rows.reshape(len(rows), self.layout_["channels"], -1)
        missing = self.layout_["filter_length"] + MIN_FILTERED_LENGTH - 1 - sequences.shape[2]
        return np.pad(sequences, ((0, 0), (0, 0), (0, missing))) if missing > 0 else sequences
