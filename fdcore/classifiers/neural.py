"""What the estimators on torch share, without loading torch."""

from __future__ import annotations

import copy
import os
from collections.abc import Callable, Sequence
from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fdcore.classifiers.base import ProbabilityClassifier
from fdcore.core.checks import Ints, check_choice
from fdcore.core.errors import import_extra
from fdcore.core.settings import setting

if TYPE_CHECKING:
    from fdcore.classifiers.network import Blueprint

Epochs = Annotated[int, setting("Epochs", "Passes over the training windows.", ge=1)]
LearningRate = Annotated[float, setting("Learning rate", "Adam's first step size.", gt=0)]
WeightDecay = Annotated[float, setting("Weight decay (L2)", "It shrinks the weights.", ge=0, le=1)]


class Examples(NamedTuple):
    """An epoch has `n_examples`, and `draw` gives the inputs of those with certain numbers."""

    draw: Callable[[Ints, np.random.Generator], Sequence[NDArray[Any]]]
    n_examples: int

    def batches(self, size: int, rng: np.random.Generator) -> list[Ints]:
        return np.array_split(rng.permutation(self.n_examples), -(-self.n_examples // size))


class Target(NamedTuple):
    """Unlabelled examples, and the name in `LOSSES` and the weight of the loss that aligns them."""

    examples: Examples
    loss: str
    weight: float


class NeuralClassifier(ProbabilityClassifier):
    """`layout_` holds the network's sizes, `weights_` its weights as NumPy arrays, and
    `loss_curve_` each epoch's cross-entropy.
    """

    architecture: ClassVar[str]
    layout_: dict[str, int]
    batch_size: int
    random_state: int | None

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        unlabelled: ArrayLike | None = None,
        alignment: str = "mmd",
        weight: float = 1.0,
    ) -> Self:
        """Train the network.

        Args:
            X: The training inputs.
            y: A label for each.
            unlabelled: Inputs from another operating condition, whose features in the network
                are to become like those of X.
            alignment: The loss that does so, "mmd" or "dann".
            weight: Of that loss, beside the cross-entropy's 1.
        """
        network = self.import_torch()
        self._prepare(X, y)
        target = None
        if unlabelled is not None:
            check_choice("alignment", alignment, network.LOSSES)
            target = Target(self._examples(unlabelled), alignment, weight)
        codes = np.searchsorted(self.classes_, np.asarray(y).ravel())
        examples = self._examples(X)
        self.weights_, self.loss_curve_ = self._blueprint().train(examples, codes, target, self)
        return self

    def renormalized(self, unlabelled: ArrayLike) -> Self:
        """Return a copy whose batch normalization has the statistics of these inputs (AdaBN)."""
        adapted, examples = copy.copy(self), self._examples(unlabelled)
        adapted.weights_ = self._blueprint().renormalized(self.weights_, examples, self.batch_size)
        return adapted

    @classmethod
    def import_torch(cls) -> ModuleType:
        """Return the module that trains networks."""
        # By default torch's idle threads spin, which on a busy machine starves the working ones.
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
        import_extra("torch", extra="torch", feature=f"The {cls.__name__} network")
        from fdcore.classifiers import network

        return network

    def _blueprint(self) -> Blueprint:
        network = self.import_torch()
        from fdcore.classifiers import architectures

        return network.Blueprint(partial(getattr(architectures, self.architecture), **self.layout_))

    def _prepare(self, X: ArrayLike, y: ArrayLike) -> None:
        """Check the training data, and learn their classes, scaling and `layout_`."""
        super().fit(X, y)

    def _examples(self, X: ArrayLike) -> Examples:
        """Return the examples of an epoch over X. Example i is of row i, counting round."""
        raise NotImplementedError
