"""Score aeon's MiniRocket, with its defaults: minirocket_peer.py THREADS WINDOWS.npz ...

Prints the percent right, and the seconds to fit and predict, for each file.
"""

import json
import sys
import time

import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier


def score(windows: dict[str, np.ndarray], threads: int) -> tuple[float, float]:
    train, test = (windows[side][:, None].astype(np.float32) for side in ("train", "test"))
    start = time.perf_counter()
    model = MiniRocketClassifier(n_jobs=threads, random_state=0).fit(train, windows["labels"])
    predicted = model.predict(test)
    return 100 * float(np.mean(predicted == windows["truth"])), time.perf_counter() - start


def main(threads: str, *paths: str) -> None:
    noise, labels = np.random.default_rng(0).normal(size=(8, 256)), np.arange(8) % 2
    # A first small run keeps Numba's compiling out of the times.
    score({"train": noise, "labels": labels, "test": noise, "truth": labels}, int(threads))
    print(json.dumps([score(dict(np.load(path)), int(threads)) for path in paths]))


if __name__ == "__main__":
    main(*sys.argv[1:])
