"""The pipeline of a leak study. `on` is the set of switches that are on."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle, islice, product

import numpy as np
from sklearn.metrics import confusion_matrix
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from fdcore.classifiers.svm_objective import SvmObjective
from fdcore.classifiers.tsne import TSNEReducer
from fdcore.core.checks import Floats, Ints
from fdcore.core.errors import InputError
from fdcore.core.progress import tracked
from fdcore.core.workers import thread_map
from fdcore.features.decomposer import Decomposer
from fdcore.papers.embeddings import embed_jointly
from fdcore.papers.modes import PaperMethod
from fdcore.papers.windows import Windows, lowest_rate
from fdcore.pipeline.splits import Split

MIN_TRAINING = 3
# Values of (C, gamma).
SVM_GRID = tuple(product(np.logspace(-1, 3, 5).tolist(), np.logspace(-2, 2, 9).tolist()))


@dataclass(frozen=True, eq=False)
class LeakyPipeline:
    """`class_choices`, taken in turn, stand in for the searches of settings per class."""

    windows: Windows
    method: PaperMethod
    seed: int
    class_choices: list[Decomposer]

    @cached_property
    def strictest_split(self) -> Split:
        """Split the recordings that give windows. Its indices count only those."""
        data = self.windows.data
        used = tuple(data.entries[index] for index in np.unique(self.windows.recordings))
        return self.windows.framing.split(replace(data, entries=used))

    def split_text(self, on: set[str]) -> str:
        if "shuffled_windows" in on:
            return "windows dealt at random"
        split = self.strictest_split
        by_group = f"by {split.method}, {len(split.folds)} folds pooled"
        return by_group if self._holds_out_recordings(on) else "by time"

    def confusion(self, on: set[str]) -> Ints:
        windows = self._read_as_one_rate() if "unequal_rates" in on else self.windows
        folds, labels, truth, predicted = self.folds(windows, on), windows.labels, [], []
        for train, test in tracked("Scoring", folds):
            choices = self.choices(windows, train, on)
            features = self.method.describe_each_class(windows, choices)
            sides = self.prepare(features[train], features[test], on)
            predicted.append(classify(*sides, labels[train], labels[test], on))
            truth.append(labels[test])
        return confusion_matrix(np.concatenate(truth), np.concatenate(predicted))

    def folds(self, windows: Windows, on: set[str]) -> list[tuple[Ints, Ints]]:
        """Return each fold's training and test rows."""
        if self._holds_out_recordings(on):
            recordings = np.unique(windows.recordings, return_inverse=True)[1]
            held_out = [
                np.isin(recordings, [segment.index for segment in fold.test])
                for fold in self.strictest_split.folds
            ]
            return [(np.flatnonzero(~held), np.flatnonzero(held)) for held in held_out]
        is_test, labels = windows.is_late, windows.labels
        train, test = np.flatnonzero(~is_test), np.flatnonzero(is_test)
        apart = train[~windows.overlaps(train, test)]
        counts = np.bincount(labels[apart], minlength=len(windows.data.classes))
        if counts.min() < MIN_TRAINING:
            raise InputError(
                "Too few training windows lie clear of the test windows. "
                "Raise hop, lower length, or use longer recordings."
            )
        if not on & {"overlapping_windows", "shuffled_windows"}:
            return [(apart, test)]
        order = np.arange(len(labels)).reshape(-1, windows.framing.count)
        if "shuffled_windows" in on:
            order = np.random.default_rng(self.seed).permuted(order, axis=1)
        # As many windows train either way, so that more data is not mistaken for the leak.
        cut = windows.framing.n_train
        kept = [rows[cut - count : cut] for rows, count in zip(order, counts, strict=True)]
        return [(np.concatenate(kept), order[:, cut:].ravel())]

    def choices(self, windows: Windows, train: Ints, on: set[str]) -> list[Decomposer]:
        """Choose each class's decomposition, on the first training window of each."""
        firsts = windows.cut(train[np.unique(windows.labels[train], return_index=True)[1]])
        if "per_class_settings" not in on:
            return [self.method.choose(firsts, self.seed)] * len(firsts)
        if self.class_choices:
            return list(islice(cycle(self.class_choices), len(firsts)))
        return self.method.choose_for_each_class(firsts, self.seed)

    def prepare(self, train: Floats, test: Floats, on: set[str]) -> tuple[Floats, Floats]:
        """Embed the features if t-SNE is on, and scale them."""
        if "joint_embedding" in on:
            points = embed_jointly(np.vstack([train, test]), "tsne", self.seed)
            train, test = np.split(points, [len(train)])
        elif "tsne" in on:
            reducer = TSNEReducer(random_state=self.seed)
            train, test = reducer.fit_transform(train), reducer.transform(test)
        scaler = MinMaxScaler().fit(np.vstack([train, test]) if "scaling_on_test" in on else train)
        return scaler.transform(train), scaler.transform(test)

    def _holds_out_recordings(self, on: set[str]) -> bool:
        return self.strictest_split.method != "time" and "same_recording" not in on

    def _read_as_one_rate(self) -> Windows:
        data = self.windows.data
        entries = tuple(entry.with_facts(sample_rate=lowest_rate(data)) for entry in data)
        return replace(self.windows, data=replace(data, entries=entries))


def classify(train: Floats, test: Floats, labels: Ints, answers: Ints, on: set[str]) -> Ints:
    """Label the test rows. Their `answers` are looked at only when tuning on them."""

    def predict(point: tuple[float, float]) -> Ints:
        # Our own SVM would scale the rows again, and so undo the scaling leak.
        machine = SVC(C=point[0], gamma=point[1], class_weight="balanced", random_state=0)
        return machine.fit(train, labels).predict(test)

    if "tuning_on_test" in on:
        return max(thread_map(predict, SVM_GRID), key=lambda guess: (guess == answers).sum())
    errors = list(thread_map(SvmObjective(train, labels), SVM_GRID))
    return predict(SVM_GRID[np.argmin(errors)])
