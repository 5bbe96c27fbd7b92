"""Small data sets whose right answers are known by construction."""

import numpy as np

import fdcore

RATE = 4000
TONES = {"low": 300, "middle": 700, "high": 1200}


def tone(label, seed=0, n_samples=8000, rate=RATE, noise=0.5):
    random = np.random.default_rng([seed, TONES[label]])
    phase = 2 * np.pi * TONES[label] * np.arange(n_samples) / rate + random.uniform(0, 6)
    return np.sin(phase) + noise * random.standard_normal(n_samples)


def tones(per_class=1, seed=0, **options):
    labels = [label for label in TONES for _ in range(per_class)]
    signals = [tone(label, seed + index) for index, label in enumerate(labels)]
    return fdcore.Dataset.from_arrays(signals, labels, sample_rate=RATE, **options)


def quick(changes=None, **sections):
    """A recipe with every stage of the papers' pipelines but the searches."""
    base = fdcore.Recipe(
        features=["time", "frequency"], windows={"length": 256}, decomposition={"n_modes": 2}
    )
    return base.replace(changes, **sections)


SMALL_SEARCH = {"enabled": True, "population": 4, "iterations": 2, "n_modes": (2, 4)}


def computed(result):
    return {stage.name for stage in result.stages if stage.computed}
