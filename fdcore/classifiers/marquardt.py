"""Levenberg–Marquardt steps for a network with one tanh layer and linear outputs.

`hidden` is (units, columns + 1) and `output` is (classes, units + 1); biases come last.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from fdcore.core.checks import Floats
from fdcore.core.progress import check_cancelled

FIRST_DAMPING, MIN_DAMPING, MAX_DAMPING = 1e-3, 1e-20, 1e10
MIN_GRADIENT = 1e-6
BLOCK_ROWS = 2048


class Layers(NamedTuple):
    hidden: Floats
    output: Floats

    def activations(self, rows: Floats) -> Floats:
        return np.tanh(rows @ self.hidden[:, :-1].T + self.hidden[:, -1])

    def respond(self, rows: Floats) -> Floats:
        return self.activations(rows) @ self.output[:, :-1].T + self.output[:, -1]

    def error(self, rows: Floats, targets: Floats) -> float:
        return float(np.mean((targets - self.respond(rows)) ** 2))

    def moved(self, step: Floats) -> "Layers":
        hidden, output = np.split(step, [self.hidden.size])
        return Layers(
            self.hidden + hidden.reshape(self.hidden.shape),
            self.output + output.reshape(self.output.shape),
        )


def descend(layers: Layers, rows: Floats, targets: Floats) -> Iterator[tuple[Layers, float]]:
    """Yield the layers and their mean squared error after each step (JᵀJ + μI)⁻¹Jᵀe.

    The damping μ falls tenfold after a step that lowers the error, and rises tenfold until one
    does. The steps end when the gradient vanishes or no damping helps.
    """
    damping, error = FIRST_DAMPING, layers.error(rows, targets)
    while True:
        curvature, slope = normal_equations(layers, rows, targets)
        if 2 * np.linalg.norm(slope) / targets.size < MIN_GRADIENT:
            return
        while True:
            trial = layers.moved(_damped_step(curvature, slope, damping))
            trial_error = trial.error(rows, targets)
            if trial_error < error:
                break
            damping *= 10
            if damping > MAX_DAMPING:
                return
        layers, error, damping = trial, trial_error, max(damping / 10, MIN_DAMPING)
        yield layers, error


def normal_equations(layers: Layers, rows: Floats, targets: Floats) -> tuple[Floats, Floats]:
    """Return JᵀJ and Jᵀe without forming the Jacobian J, which has a row for every target.

    The outputs' derivatives by a hidden weight differ only by a factor, the output weight.
    So one product over the rows serves all classes.
    """
    (units, width), n_classes = layers.hidden.shape, len(layers.output)
    mixing = layers.output[:, :-1]
    size = layers.hidden.size
    products = np.zeros((size + units + 1, size + units + 1))
    pulls = np.zeros((len(products), n_classes))
    for start in range(0, len(rows), BLOCK_ROWS):
        check_cancelled()
        block, wanted = rows[start : start + BLOCK_ROWS], targets[start : start + BLOCK_ROWS]
        active, ones = layers.activations(block), np.ones((len(block), 1))
        by_hidden = (1 - active**2)[:, :, None] * np.hstack([block, ones])[:, None, :]
        derivatives = np.hstack([by_hidden.reshape(len(block), size), active, ones])
        products += derivatives.T @ derivatives
        pulls += derivatives.T @ (wanted - layers.respond(block))
    factors = np.repeat(mixing.T, width, axis=0)
    within = products[:size, :size] * (factors @ factors.T)
    between = (factors[:, :, None] * products[:size, None, size:]).reshape(size, -1)
    outputs = np.kron(np.eye(n_classes), products[size:, size:])
    slope = np.concatenate([(factors * pulls[:size]).sum(axis=1), pulls[size:].T.ravel()])
    return np.block([[within, between], [between.T, outputs]]), slope


def _damped_step(curvature: Floats, slope: Floats, damping: float) -> Floats:
    check_cancelled()
    damped = curvature.copy()
    damped.flat[:: len(damped) + 1] += damping
    try:
        factor = cho_factor(damped.T, overwrite_a=True, check_finite=False)
    except LinAlgError:  # A step of zero fails, which makes the caller raise the damping.
        return np.zeros_like(slope)
    return cho_solve(factor, slope, check_finite=False)
