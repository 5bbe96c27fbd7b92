"""What the estimators on torch share, without loading torch."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, ClassVar

from fdcore.classifiers.base import ProbabilityClassifier, seed_of
from fdcore.core.checks import Ints
from fdcore.core.errors import import_extra
from fdcore.core.settings import setting

if TYPE_CHECKING:
    from fdcore.classifiers.network import Draw, Network

Epochs = Annotated[int, setting("Epochs", "Passes over the training windows.", ge=1)]
LearningRate = Annotated[float, setting("Learning rate", "Adam's first step size.", gt=0)]
WeightDecay = Annotated[float, setting("Weight decay (L2)", "It shrinks the weights.", ge=0, le=1)]


class NeuralClassifier(ProbabilityClassifier):
    """`layout_` holds the network's sizes, `weights_` its weights as NumPy arrays, and
    `loss_curve_` each epoch's cross-entropy.
    """

    architecture: ClassVar[str]
    layout_: dict[str, int]
    random_state: int | None

    def _network(self) -> Network:
        import_extra("torch", extra="torch", feature=f"The {type(self).__name__} network")
        from fdcore.classifiers.network import Network

        return Network(self.architecture, self.layout_)

    def _train(self, draw: Draw, codes: Ints) -> None:
        names = ("epochs", "batch_size", "learning_rate", "l2")
        self.weights_, self.loss_curve_ = self._network().train(
            draw, codes, seed=seed_of(self.random_state), **{n: getattr(self, n) for n in names}
        )
