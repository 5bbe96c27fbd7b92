"""Slow twins of the entropies, written straight from their definitions."""

from collections import Counter

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.spatial.distance import pdist
from scipy.special import logsumexp
from scipy.stats import entropy


def permutation_entropy(x, order=3, delay=1):
    patterns = sliding_window_view(x, (order - 1) * delay + 1)[:, ::delay]
    counts = Counter(map(tuple, patterns.argsort(kind="stable")))
    return entropy(list(counts.values()), base=2)


def sample_entropy(x, radius, order=2):
    templates = sliding_window_view(x, order + 1)
    shorter = (pdist(templates[:, :-1], "chebyshev") < radius).sum()
    longer = (pdist(templates, "chebyshev") < radius).sum()
    return np.log(shorter / longer if longer else len(templates) * (len(templates) - 1) / 2)


def fuzzy_entropy(x, radius, order=2):
    def log_sum(templates):
        distances = pdist(templates - templates.mean(axis=1, keepdims=True), "chebyshev")
        return logsumexp(-((distances / radius) ** 2))

    templates = sliding_window_view(x, order + 1)
    return log_sum(templates[:, :-1]) - log_sum(templates)
