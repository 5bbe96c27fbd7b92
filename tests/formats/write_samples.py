"""Writes a sample of each saved format: `python -m tests.formats.write_samples FOLDER`.

Run it once for a new format number. Older samples stand for users' files, and never change.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import fdcore
from fdcore.classifiers.reducers import REDUCERS
from fdcore.classifiers.table import CLASSIFIERS
from fdcore.data.manifest import manifest_text
from tests.pipeline.samples import RATE, SMALL_SEARCH, quick, tone

NEW_RECORDING = tone("high", seed=5, n_samples=1024, noise=2)


def main(folder):
    os.environ["FDCORE_HOME"] = home = tempfile.mkdtemp()
    labels = ["low", "high"]
    signals = [tone(label, n_samples=3072, noise=2) for label in labels]
    data = fdcore.Dataset.from_arrays(signals, labels, sample_rate=RATE, rpm=1500, bearing="6205")
    small = quick({"windows.overlap": 0}, features=["time"])
    recipes = {name: small.replace(classifier=name) for name in CLASSIFIERS}
    recipes |= {name: small.replace(reduction=name) for name in REDUCERS}
    recipes["robust"] = fdcore.load_recipe("robust").replace({"windows.length": 512})
    expected = {}
    for name, recipe in recipes.items():
        model = fdcore.train(data, recipe)
        model.save(folder / f"{name}.fdmodel")
        found = model.diagnose(NEW_RECORDING, sample_rate=RATE)
        expected[name] = found.window_probabilities[:, 0].round(6).tolist()
    (folder / "probabilities.json").write_text(json.dumps(expected, indent=1) + "\n")

    recipe = small.replace({"classifier.settings.C": 3}, search=SMALL_SEARCH)
    recipe.save(folder / "recipe.toml")
    fdcore.save_run(fdcore.evaluate(data, recipe), "Simulated tones")
    methods = {"plain": small, "neighbours": recipes["knn"]}
    comparison = fdcore.compare(data, methods, repeats=2)
    fdcore.save_comparison(comparison, "Simulated tones")
    (folder / "accuracies.json").write_text(json.dumps(list(comparison.table()["accuracy"])) + "\n")
    for kind in ("runs", "comparisons"):
        shutil.copytree(Path(home, kind), folder / kind)

    np.save(folder / "tone.npy", signals[0][:64].astype(np.float32))
    row = {"path": "tone.npy", "label": "-low", "sample_rate": RATE, "rpm": 1500}
    (folder / "manifest.csv").write_bytes(manifest_text(pd.DataFrame([row])).encode("utf-8-sig"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
