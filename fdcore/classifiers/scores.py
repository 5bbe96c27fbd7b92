"""Any classifier's scores of the classes, on one scale."""

from typing import Any

import numpy as np

from fdcore.core.checks import Floats

# Keeps a hard vote, such as a single neighbour's, from counting as certainty.
LEAST_PROBABILITY = 1e-4


def class_scores(classifier: Any, values: Floats) -> Floats:
    """Return (rows, classes) scores on a log-odds scale."""
    if hasattr(classifier, "predict_proba"):
        return np.log(np.maximum(classifier.predict_proba(values), LEAST_PROBABILITY))
    if hasattr(classifier, "decision_function") and not _scores_pairs(classifier):
        margins = classifier.decision_function(values)
        return margins if margins.ndim == 2 else np.column_stack([-margins, margins]) / 2
    return (classifier.predict(values)[:, None] == classifier.classes_).astype(np.float64)


def _scores_pairs(classifier: Any) -> bool:
    """Whether it gives a margin for each pair of classes, which is no score of a class."""
    settings = classifier.get_params().items() if hasattr(classifier, "get_params") else ()
    return any(name.endswith("function_shape") and value == "ovo" for name, value in settings)
