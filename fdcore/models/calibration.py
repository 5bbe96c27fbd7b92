"""Turns any classifier's scores into probabilities, with one fitted temperature."""

import numpy as np
import scipy

from fdcore.core.checks import Floats, Ints

LOG_TEMPERATURE_RANGE = (-6.0, 6.0)


def probabilities(scores: Floats, temperature: float) -> Floats:
    return scipy.special.softmax(scores / temperature, axis=1)


def fit_temperature(scores: Floats, labels: Ints) -> float:
    """Return the temperature with the least log loss on scores of held-out rows.

    The targets are softened by the rule of succession, as in Platt scaling, so that a
    faultless validation does not yield probabilities of exactly 1.
    """
    n_rows, n_classes = scores.shape
    doubt = 1 / (n_rows + 2)
    targets = np.full(scores.shape, doubt / (n_classes - 1))
    targets[np.arange(n_rows), labels] = 1 - doubt

    def log_loss(log_temperature: float) -> float:
        return -(
            targets * scipy.special.log_softmax(scores / np.exp(log_temperature), axis=1)
        ).sum()

    best = scipy.optimize.minimize_scalar(log_loss, bounds=LOG_TEMPERATURE_RANGE, method="bounded")
    return float(np.exp(best.x))
