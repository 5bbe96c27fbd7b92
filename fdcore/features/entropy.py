"""Permutation, dispersion, sample and fuzzy entropy, on the last axis."""

from typing import Annotated

from numpy.typing import ArrayLike

from fdcore.core.checks import Floats
from fdcore.core.settings import check_arguments, setting
from fdcore.features.patterns import Dispersions, Orderings
from fdcore.features.templates import Matches, Similarities

MAX_ORDER = 8

PatternOrder = Annotated[int, setting("Order", "Samples in a pattern.", ge=2, le=MAX_ORDER)]
TemplateOrder = Annotated[int, setting("Order", "Samples in a template.", ge=1, le=MAX_ORDER)]
DispersionOrder = Annotated[int, setting("Order", "Samples in a pattern.", ge=1, le=5)]
Classes = Annotated[int, setting("Classes", "Levels that samples are sorted into.", ge=2, le=10)]
Delay = Annotated[int, setting("Delay", "The step between a pattern's samples.", ge=1)]
Tolerance = Annotated[float, setting("Tolerance", "In standard deviations.", gt=0)]


def permutation_entropy(
    x: ArrayLike, *, order: PatternOrder = 3, delay: Delay = 1, normalize: bool = True
) -> Floats:
    """Return −Σ p log₂ p over the orderings of `order` samples, `delay` apart.

    Bandt and Pompe (2002), Phys. Rev. Lett. 88, 174102. Of two equal samples the earlier
    counts as smaller, so a constant gives 0. The result is (...) for x of (..., samples).

    Args:
        x: Signals, `(..., samples)`.
        order: The samples in a pattern, from 2 to 8.
        delay: The step between a pattern's samples.
        normalize: Whether the result is scaled to run from 0 to 1. Otherwise it is in bits.

    >>> permutation_entropy([4, 7, 9, 10, 6, 11, 3], normalize=False).round(4).item()
    1.5219
    """
    order, delay = check_arguments(permutation_entropy, locals()).values()
    return Orderings(order, delay, normalize).of(x)


def dispersion_entropy(
    x: ArrayLike,
    *,
    order: DispersionOrder = 2,
    classes: Classes = 6,
    delay: Delay = 1,
    normalize: bool = True,
) -> Floats:
    """Return −Σ p ln p over the patterns of `order` classes, `delay` samples apart.

    Rostaghi and Azami (2016), IEEE Signal Process. Lett. 23, 610. The `classes` are equally
    likely under a normal distribution with x's mean and standard deviation. A constant gives 0.
    The result is (...) for x of (..., samples).

    Args:
        x: Signals, `(..., samples)`.
        order: The samples in a pattern, from 1 to 5.
        classes: The levels that samples are sorted into, from 2 to 10.
        delay: The step between a pattern's samples.
        normalize: Whether the result is scaled to run from 0 to 1. Otherwise it is in nats.

    >>> x = [9, 8, 1, 12, 5, -3, 1.5, 8.01, 2.99, 4, -1, 10]
    >>> dispersion_entropy(x, classes=3, normalize=False).round(4).item()
    1.8462
    """
    order, classes, delay = check_arguments(dispersion_entropy, locals()).values()
    return Dispersions(order, delay, normalize, classes).of(x)


def sample_entropy(
    x: ArrayLike, *, order: TemplateOrder = 2, tolerance: Tolerance = 0.2, relative: bool = True
) -> Floats:
    """Return ln(B/A), where B pairs of templates match for `order` samples and A for one more.

    Richman and Moorman (2000), Am. J. Physiol. 278, H2039. Templates match where every sample
    differs by less than `tolerance`.
    Where none match, the result is the logarithm of the number of pairs, the most that a
    single match could give. A constant gives 0. The result is (...) for x of (..., samples).

    Args:
        x: Signals, `(..., samples)`.
        order: The samples in a template, from 1 to 8.
        tolerance: The distance r within which templates count as alike.
        relative: Whether the tolerance is in standard deviations of x. Otherwise it is in x's unit.

    >>> import numpy as np
    >>> x = np.cos(np.linspace(0, 30, 100))
    >>> sample_entropy(x, relative=False).round(4).item()
    0.2767
    """
    order, tolerance = check_arguments(sample_entropy, locals()).values()
    return Matches(order, tolerance, relative).of(x)


def fuzzy_entropy(
    x: ArrayLike, *, order: TemplateOrder = 2, tolerance: Tolerance = 0.2, relative: bool = True
) -> Floats:
    """Return ln(B/A), the summed similarities of templates of `order` and `order` + 1 samples.

    Chen et al. (2007), IEEE Trans. Neural Syst. Rehabil. Eng. 15, 266. Each template loses
    its mean; two whose samples differ by at most d have similarity exp(−(d/r)²).
    A constant gives 0. The result is (...) for x of (..., samples).

    Args:
        x: Signals, `(..., samples)`.
        order: The samples in a template, from 1 to 8.
        tolerance: The distance r within which templates count as alike.
        relative: Whether the tolerance is in standard deviations of x. Otherwise it is in x's unit.

    >>> import numpy as np
    >>> fuzzy_entropy(np.cos(np.linspace(0, 30, 100))).round(4).item()
    0.6005
    """
    order, tolerance = check_arguments(fuzzy_entropy, locals()).values()
    return Similarities(order, tolerance, relative).of(x)
