"""Ways to fit a model to a new operating condition, given unlabelled windows from there.

All of them suppose that those windows hold about the same mix of classes as the training data.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np

from fdcore.core.checks import Floats
from fdcore.core.settings import setting
from fdcore.core.stages import Stage, Table, own_name

Correction = Callable[[Floats], Floats]
Weight = Annotated[float, setting("Weight of the alignment", "The labels' loss has 1.", gt=0)]


@dataclass(frozen=True)
class Adaptation(Stage):
    """What `run` does follows from what the adaptation `changes`.

    - "features": it takes the training rows and the unlabelled ones, and returns a function that
      makes rows of the new condition like the training rows.
    - "training": it returns the keywords of a network's `fit`.
    - "network": it takes a trained network and the unlabelled rows, and returns another network.
    """

    changes: Literal["features", "training", "network"] = "features"


def center(source: Floats, target: Floats) -> Correction:
    """Move the target's mean onto the source's."""
    return lambda rows: rows - target.mean(axis=0) + source.mean(axis=0)


def coral(
    source: Floats,
    target: Floats,
    *,
    regularization: Annotated[
        float, setting("Regularization", "It is added to each standardised variance.", gt=0)
    ] = 1.0,
) -> Correction:
    """Give the target the source's mean and covariance, after standardising by the source.

    Sun, Feng and Saenko (2016), Proc. AAAI, 2058. They move the source instead, but this way
    round one trained classifier serves every condition.
    """
    scale = np.where(np.ptp(source, axis=0) > 0, source.std(axis=0), 1)
    whiten = _covariance_power(target / scale, -0.5, regularization)
    colour = _covariance_power(source / scale, 0.5, regularization)
    return lambda rows: (
        colour(whiten((rows - target.mean(axis=0)) / scale)) * scale + source.mean(axis=0)
    )


def adabn(network: Any, target: Floats) -> Any:
    return network.renormalized(target)


def mmd(*, weight: Weight = 1.0) -> dict[str, Any]:
    return {"alignment": "mmd", "weight": weight}


def dann(*, weight: Weight = 1.0) -> dict[str, Any]:
    return {"alignment": "dann", "weight": weight}


ADAPTATIONS = Table(
    "adaptation",
    {
        "center": Adaptation("Centring of the features", center),
        "coral": Adaptation("CORAL", coral, citation="Sun et al., 2016, applied in reverse"),
        "adabn": Adaptation("AdaBN", adabn, "network", citation="Li et al., 2018"),
        "mmd": Adaptation("MMD", mmd, "training", citation="Long et al., 2015"),
        "dann": Adaptation("DANN", dann, "training", citation="Ganin et al., 2016"),
    },
    wrap=lambda function: Adaptation(own_name(function), function),
)


def _covariance_power(rows: Floats, power: float, ridge: float) -> Correction:
    """Return multiplication by (covariance + ridge·I)^power, which is never formed."""
    _, singular, axes = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    gains = (singular**2 / len(rows) + ridge) ** power - ridge**power
    return lambda others: ridge**power * others + (others @ axes.T * gains) @ axes
