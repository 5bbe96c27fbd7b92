"""Multiscale entropies: each gives (..., scales) for x of (..., samples).

At scale s, the signal is coarse-grained into the means of blocks of s samples. The `form` says
what is done with the s places where the first block could start:

- "plain" uses the first alone. Costa et al. (2002), Phys. Rev. Lett. 89, 068102.
- "composite" averages the entropies of all. Wu et al. (2013), Entropy 15, 1069.
- "refined" pools their counts, and takes one entropy. Wu et al. (2014), Phys. Lett. A 378, 1369.

A signal that is too short for its last scale is refused.

The values equal those of EntropyHub 2.0 to 1e-9, given the same settings. Its fuzzy entropy takes
the tolerance r as `r=(r**2, 2)`. These cases differ:

- For refined fuzzy entropy, EntropyHub takes each block's standard deviation in place of its mean.
  It has no refined permutation or dispersion entropy.
- We scale permutation and dispersion entropy from 0 to 1, unless `normalize=False`.
- Exact ties, as in raw converter counts, can be decided differently.
- Where no two templates match, EntropyHub gives infinity or NaN, and we a finite value.
"""

from collections.abc import Mapping
from typing import Annotated, Any

from numpy.typing import ArrayLike

from fdcore.core.checks import Floats
from fdcore.core.settings import Choices, check_arguments, setting
from fdcore.features.entropy import (
    Classes,
    Delay,
    DispersionOrder,
    PatternOrder,
    TemplateOrder,
    Tolerance,
)
from fdcore.features.entropy_estimator import Form
from fdcore.features.patterns import Dispersions, Orderings
from fdcore.features.templates import Matches, Similarities

FORMS = {"plain": "Multiscale", "composite": "Composite", "refined": "Refined composite"}
FORM_SOURCES = {
    "plain": "Costa et al., 2002",
    "composite": "Wu et al., 2013",
    "refined": "Wu et al., 2014",
}

Scales = Annotated[int, setting("Scales", "The longest block of samples to average.", ge=1, le=100)]
ScaleForm = Annotated[
    Form, setting("Form", "The composite forms are steadier on short windows."), Choices(FORMS)
]


def citation(entropy_source: str, settings: Mapping[str, Any]) -> str:
    """Credit the entropy, and the coarse-graining that these settings choose."""
    # Azami's method has fixed classes, and no composite form.
    if settings.get("fixed_classes") and settings["form"] != "composite":
        return f"{entropy_source}; Azami et al., 2017"
    return f"{entropy_source}; {FORM_SOURCES[settings['form']]}"


def multiscale_permutation_entropy(
    x: ArrayLike,
    *,
    scales: Scales = 20,
    form: ScaleForm = "plain",
    order: PatternOrder = 3,
    delay: Delay = 1,
    normalize: bool = True,
) -> Floats:
    """Return `permutation_entropy` of the means of 1 to `scales` samples, as (..., scales).

    The "refined" form pools the counts of the orderings.

    Args:
        x: Signals, `(..., samples)`.
        scales: The longest block of samples to average, from 1 to 100.
        form: "plain", "composite" or "refined".
        order: The samples in a pattern, from 2 to 8.
        delay: The step between a pattern's samples.
        normalize: Whether the result is scaled to run from 0 to 1. Otherwise it is in bits.

    >>> multiscale_permutation_entropy([0, 2, 1, 3, 2, 4, 3, 5], scales=2, order=2).round(3)
    array([0.985, 0.   ])
    """
    scales, form, order, delay = check_arguments(multiscale_permutation_entropy, locals()).values()
    return Orderings(order, delay, normalize).by_scale(x, scales, form)


def multiscale_dispersion_entropy(
    x: ArrayLike,
    *,
    scales: Scales = 20,
    form: ScaleForm = "plain",
    order: DispersionOrder = 2,
    classes: Classes = 6,
    delay: Delay = 1,
    fixed_classes: Annotated[
        bool, setting("Fixed classes", "Every scale keeps the classes of the window itself.")
    ] = False,
    normalize: bool = True,
) -> Floats:
    """Return `dispersion_entropy` of the means of 1 to `scales` samples, as (..., scales).

    The "refined" form pools the counts of the patterns. Each
    coarse-grained series sets its classes by its own mean and standard deviation, as in
    EntropyHub. With `fixed_classes` all use those of x, as in Azami et al. (2017), IEEE Trans.
    Biomed. Eng. 64, 2872.

    Args:
        x: Signals, `(..., samples)`.
        scales: The longest block of samples to average, from 1 to 100.
        form: "plain", "composite" or "refined".
        order: The samples in a pattern, from 1 to 5.
        classes: The levels that samples are sorted into, from 2 to 10.
        delay: The step between a pattern's samples.
        fixed_classes: Whether every scale keeps the classes of x itself.
        normalize: Whether the result is scaled to run from 0 to 1. Otherwise it is in nats.

    >>> multiscale_dispersion_entropy([1, -1] * 8, scales=2, order=1, classes=2)
    array([1., 0.])
    """
    checked = check_arguments(multiscale_dispersion_entropy, locals())
    scales, form, order, classes, delay, fixed_classes = checked.values()
    return Dispersions(order, delay, normalize, classes, fixed_classes).by_scale(x, scales, form)


def multiscale_sample_entropy(
    x: ArrayLike,
    *,
    scales: Scales = 20,
    form: ScaleForm = "plain",
    order: TemplateOrder = 2,
    tolerance: Tolerance = 0.2,
    relative: bool = True,
) -> Floats:
    """Return `sample_entropy` of the means of 1 to `scales` samples, as (..., scales).

    The "refined" form pools the counts of matches. The
    tolerance is set by x itself and is the same at every scale, so white noise's entropy falls.

    Args:
        x: Signals, `(..., samples)`.
        scales: The longest block of samples to average, from 1 to 100.
        form: "plain", "composite" or "refined".
        order: The samples in a template, from 1 to 8.
        tolerance: The distance r within which templates count as alike.
        relative: Whether the tolerance is in standard deviations of x. Otherwise it is in x's unit.

    >>> import numpy as np
    >>> noise = np.random.default_rng(0).normal(size=20_000)
    >>> multiscale_sample_entropy(noise, scales=4, form="refined").round(1)
    array([2.2, 1.8, 1.6, 1.5])
    """
    scales, form, order, tolerance = check_arguments(multiscale_sample_entropy, locals()).values()
    return Matches(order, tolerance, relative).by_scale(x, scales, form)


def multiscale_fuzzy_entropy(
    x: ArrayLike,
    *,
    scales: Scales = 20,
    form: ScaleForm = "plain",
    order: TemplateOrder = 2,
    tolerance: Tolerance = 0.2,
    relative: bool = True,
) -> Floats:
    """Return `fuzzy_entropy` of the means of 1 to `scales` samples, as (..., scales).

    The "refined" form pools the sums of similarities. The
    tolerance is set by x itself and is the same at every scale.

    Args:
        x: Signals, `(..., samples)`.
        scales: The longest block of samples to average, from 1 to 100.
        form: "plain", "composite" or "refined".
        order: The samples in a template, from 1 to 8.
        tolerance: The distance r within which templates count as alike.
        relative: Whether the tolerance is in standard deviations of x. Otherwise it is in x's unit.

    >>> multiscale_fuzzy_entropy([[1, 5, 2, 7] * 50] * 3, form="composite").shape
    (3, 20)
    """
    scales, form, order, tolerance = check_arguments(multiscale_fuzzy_entropy, locals()).values()
    return Similarities(order, tolerance, relative).by_scale(x, scales, form)
