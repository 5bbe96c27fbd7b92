import numpy as np


def blobs(counts, *, columns=4, spread=1.0, seed=0):
    """Return Gaussian clusters and their labels. Every seed shares the clusters' centres."""
    centers = np.random.default_rng(7).normal(0, 2, (len(counts), columns))
    codes = np.repeat(np.arange(len(counts)), counts)
    noise = np.random.default_rng(seed).normal(0, spread, (len(codes), columns))
    return centers[codes] + noise, codes
