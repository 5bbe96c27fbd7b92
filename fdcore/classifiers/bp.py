"""The back-propagation network, trained by Levenberg–Marquardt.

The OLGTO paper also gives a learning rate and a momentum, but that method has neither.
"""

import itertools
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from fdcore.classifiers.base import ScoringClassifier, seed_of
from fdcore.classifiers.folds import class_positions
from fdcore.classifiers.marquardt import Layers, descend
from fdcore.core.checks import Floats, Ints
from fdcore.core.errors import InputError
from fdcore.core.progress import track
from fdcore.core.settings import setting

# Training holds a few square matrices of this side: about 1 GB at the limit.
MAX_WEIGHTS = 5000


@dataclass(eq=False, repr=False, kw_only=True)
class BPNetwork(ScoringClassifier):
    """One tanh layer and linear one-hot outputs, on columns scaled to [−1, 1].

    Levenberg–Marquardt (Hagan and Menhaj, 1994) lowers the mean squared error until it is
    under `goal`, or the error on `validation_share` of each class has not improved for
    `patience` epochs. The weights that validated best are kept. `loss_curve_` and
    `validation_curve_` hold the errors at the start and after each epoch.
    """

    feature_range = (-1, 1)

    n_hidden: Annotated[int, setting("Hidden units", "Of the one tanh layer.", ge=1)] = 15
    epochs: Annotated[int, setting("Epochs", "The most that are run.", ge=1)] = 1000
    goal: Annotated[float, setting("Loss to stop at", "A mean squared error.", gt=0)] = 1e-5
    validation_share: Annotated[
        float, setting("Validation share", "Of each class.", ge=0, le=0.5)
    ] = 0.15
    patience: Annotated[int, setting("Patience", "Epochs allowed without a gain.", ge=1)] = 6
    random_state: int | None = 0

    def _fit(self, rows: Floats, codes: Ints) -> None:
        rng = np.random.default_rng(seed_of(self.random_state))
        layers = self._first_layers(rows.shape[1], rng)
        shuffled = rng.permutation(len(rows))
        held = class_positions(codes[shuffled]) < self.validation_share
        targets = np.eye(len(self.classes_))[codes]
        training = rows[shuffled[~held]], targets[shuffled[~held]]
        validation = (rows[shuffled[held]], targets[shuffled[held]]) if held.any() else training

        best, best_epoch = layers, 0
        losses, checks = [layers.error(*training)], [layers.error(*validation)]
        with track("Training the BP network", self.epochs) as task:
            for trained, loss in itertools.islice(descend(layers, *training), self.epochs):
                losses.append(loss)
                checks.append(trained.error(*validation))
                if checks[-1] < checks[best_epoch]:
                    best, best_epoch = trained, len(checks) - 1
                task.advance(value=loss)
                if loss < self.goal or len(checks) - best_epoch > self.patience:
                    break
        self.hidden_weights_, self.output_weights_ = best
        self.loss_curve_, self.validation_curve_ = np.array(losses), np.array(checks)

    def _first_layers(self, n_columns: int, rng: np.random.Generator) -> Layers:
        units = self.n_hidden
        shapes = (units, n_columns + 1), (len(self.classes_), units + 1)
        n_weights = sum(height * width for height, width in shapes)
        if n_weights > MAX_WEIGHTS:
            raise InputError(
                f"{n_columns} features and {units} hidden units make {n_weights:,} weights, and "
                f"Levenberg–Marquardt can train at most {MAX_WEIGHTS:,}. "
                "Use fewer features or units, a reducer, or another classifier."
            )
        return Layers(*(rng.uniform(-1, 1, shape) * np.sqrt(6 / sum(shape)) for shape in shapes))

    def _scores(self, rows: Floats) -> Floats:
        return Layers(self.hidden_weights_, self.output_weights_).respond(rows)
