"""A score with everything needed to judge it. It holds plain values, so it saves as JSON."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from fdcore.core.checks import Ints
from fdcore.core.display import Displayable
from fdcore.core.errors import InputError
from fdcore.data.dataset import Dataset, Entry
from fdcore.data.source import Source
from fdcore.pipeline.recipe import Recipe
from fdcore.pipeline.scores import MIN_UNITS, Units, auroc, class_f1, mean_interval, scores_of
from fdcore.pipeline.stage_log import StageTime
from fdcore.pipeline.windows import WindowPlan

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True)
class DataInfo:
    """Which data were used. `source` is what `load_dataset` takes, unless they were in memory."""

    name: str
    source: Source | None
    digest: str
    simulated: bool
    n_recordings: int

    @classmethod
    def of(cls, data: Dataset) -> DataInfo:
        return cls(data.name, data.source, data.digest, data.simulated, len(data))


def data_from_format_1(saved: dict[str, Any]) -> dict[str, Any]:
    """Migrate a saved `DataInfo`, whose source was text with its options after a question mark."""
    return saved | {"source": saved["source"] and Source.parse(saved["source"])}


@dataclass(frozen=True)
class RecordingInfo:
    """`columns` holds the rest of its manifest row, and is empty for samples in memory."""

    name: str
    label: str
    digest: str
    columns: dict[str, str]
    specimen: str | None = None
    condition: str | None = None

    @classmethod
    def of(cls, entry: Entry) -> RecordingInfo:
        cells = entry.metadata.cells() if entry.file_digest else {}
        columns = {name: cell for name, cell in cells.items() if name != "label"}
        return cls(entry.name, entry.label, entry.digest, columns, entry.specimen, entry.condition)

    @property
    def take(self) -> tuple[str | None, ...]:
        """What the rows that list channels of one recording have in common."""
        if not self.columns:
            return (self.digest,)
        return self.name, self.label, self.columns.get("condition"), self.columns.get("specimen")


@dataclass(frozen=True)
class Span:
    """Seconds `start` to `stop` of the recording at this index of `Result.recordings`."""

    recording: int
    start: float
    stop: float


@dataclass(frozen=True)
class FoldResult:
    """One fold: its sides, what it chose on training data, and a value for each test window.

    `recordings` index `Result.recordings`, `predicted` the classes; `starts` are in seconds.
    With an unknown class, its windows count only in `unknown_confidence`.
    """

    train: tuple[Span, ...]
    test: tuple[Span, ...]
    n_training_windows: int
    n_features: int
    chosen: dict[str, float]
    curves: dict[str, tuple[float, ...]]
    recordings: tuple[int, ...]
    starts: tuple[float, ...]
    predicted: tuple[int, ...]
    confidence: tuple[float, ...] = ()
    unknown_confidence: tuple[float, ...] = ()


@dataclass(frozen=True, repr=False)
class Result(Displayable):
    """What `evaluate` found. The folds' test windows are pooled.

    A `preview` rests on a sample of the windows, and cannot be saved or exported.

    Attributes:
        recipe: The recipe that was scored.
        data: Which data set was used.
        test_data: Which separate test set was used, if any.
        classes: The labels, in the order of the rows and columns of `confusion`.
        recordings: Those of the data set, then those of the test set.
        split: What was held out: "specimen", "condition", "recording", "time" or "test set".
        plan: The working rate, and the windows' length and hop.
        folds: Each fold's sides, chosen settings and predictions.
        controls: The accuracy of each simpler method on the same windows.
        stages: The time of each stage, and how much of it came from the cache.
        notes: What a reader of the score must know.
        stage_versions: The version of each stage's numbers.
        preview: Whether it is a preview.
    """

    recipe: Recipe
    data: DataInfo
    test_data: DataInfo | None
    classes: tuple[str, ...]
    recordings: tuple[RecordingInfo, ...]
    split: str
    plan: WindowPlan
    folds: tuple[FoldResult, ...]
    controls: dict[str, float]
    stages: tuple[StageTime, ...]
    notes: tuple[str, ...]
    stage_versions: dict[str, int]
    preview: bool = False

    def __post_init__(self) -> None:
        """Refuse parts that do not fit together, as in a saved file that has been edited."""
        recordings, classes = set(range(len(self.recordings))), set(range(len(self.classes)))
        checks: list[object] = [
            any(fold.predicted for fold in self.folds),
            self.plan.sample_rate > 0,
            len(set(self.classes)) == len(classes),
            {recording.label for recording in self.recordings} <= set(self.classes),
        ]
        for fold in self.folds:
            trained, tested = ({s.recording for s in side} for side in (fold.train, fold.test))
            checks += [
                len(fold.recordings) == len(fold.starts) == len(fold.predicted),
                set(fold.predicted) <= classes,
                trained and set(fold.recordings) <= tested and (trained | tested) <= recordings,
            ]
        if not all(checks):
            raise ValueError("The parts of this result do not fit together.")

    def check_portable(self) -> None:
        """Refuse to be exported as a preview, or with a user's own code."""
        self.check_final()
        self.recipe.check_portable()

    def check_final(self) -> None:
        if self.preview:
            raise InputError("This score is only a preview. Evaluate without preview to keep it.")

    @cached_property
    def truth(self) -> Ints:
        """Each recording's class, as an index of `classes`."""
        return np.array([self.classes.index(recording.label) for recording in self.recordings])

    @cached_property
    def votes(self) -> Ints:
        """Counts of test windows: a row a recording, a column a predicted class."""
        counts = np.zeros((len(self.recordings), len(self.classes)), dtype=np.int64)
        for fold in self.folds:
            np.add.at(counts, (np.array(fold.recordings, int), np.array(fold.predicted, int)), 1)
        return counts

    @cached_property
    def confusion(self) -> Ints:
        """Counts of test windows: a row a true class, a column a predicted class."""
        return self._by_class(self.votes)

    @cached_property
    def scores(self) -> dict[str, float]:
        """Accuracy, balanced accuracy and macro F1, by window and then by recording.

        A recording gets the class of most of its windows, or the first by name of those that tie.
        With an unknown class, "AUROC" says how well the confidence tells its windows from the rest.
        """
        by_name = np.argsort(self.classes)
        winners = by_name[self.votes[:, by_name].argmax(axis=1)]
        tested = self.votes.any(axis=1, keepdims=True)
        verdicts = np.eye(len(self.classes), dtype=np.int64)[winners] * tested
        scores = scores_of(self.confusion)
        for name, score in scores_of(self._by_class(verdicts)).items():
            scores[f"{name} by recording"] = score
        if self.recipe.split.unknown is not None:
            known = [value for fold in self.folds for value in fold.confidence]
            unknown = [value for fold in self.folds for value in fold.unknown_confidence]
            scores["AUROC"] = auroc(known, unknown)
        return scores

    def _by_class(self, counts: Ints) -> Ints:
        return np.eye(len(self.classes), dtype=np.int64)[self.truth].T @ counts

    @property
    def accuracy(self) -> float:
        """The share of test windows that got the right label, from 0 to 1."""
        return self.scores["accuracy"]

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall of the classes that have test windows."""
        return self.scores["balanced accuracy"]

    @property
    def macro_f1(self) -> float:
        """The mean F1 of the classes that have test windows."""
        return self.scores["macro F1"]

    @cached_property
    def units(self) -> Units:
        """The independent units that were tested, such as specimens or recordings."""
        return Units.of([self])

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        """The accuracy's 95% interval over the `units`, or None if they are too few."""
        return mean_interval(self.units.right[0] / self.units.tested[0], self.units.tested[0])

    @property
    def interval_text(self) -> str:
        if self.interval is None:
            return (
                f"none, since it needs {MIN_UNITS} {self.units.kind} "
                f"and the test had {self.units.count}"
            )
        trained = ", which also trained" if self.units.specimens_trained else ""
        return f"{self.interval[0]:.1%} to {self.interval[1]:.1%}, over {self.units}{trained}"

    @property
    def recall(self) -> dict[str, float]:
        """The share found of each class that has test windows."""
        return {
            label: float(row[index] / row.sum())
            for index, (label, row) in enumerate(zip(self.classes, self.confusion, strict=True))
            if row.any()
        }

    @property
    def largest_share(self) -> float:
        """The accuracy of always naming the class with the most test windows."""
        return float(self.confusion.sum(axis=1).max() / self.confusion.sum())

    @property
    def n_test_recordings(self) -> int:
        """How many different recordings the test windows come from."""
        indices = {span.recording for fold in self.folds for span in fold.test}
        tested = [self.recordings[index] for index in indices]
        # Neither copies nor the channels of one file count twice.
        return min(
            len({recording.digest for recording in tested}),
            len({recording.take for recording in tested}),
        )

    @property
    def split_text(self) -> str:
        if self.test_data is not None:
            return f"separate test set ({self.test_data.name})"
        if self.split == "time":
            share = self.recipe.split.train_fraction
            return f"by time: the first {share:.0%} of each recording trains"
        return f"by {self.split}, {len(self.folds)} folds pooled"

    def summary(self) -> dict[str, str]:
        weakest = min(self.recall, key=self.recall.__getitem__)
        return {
            "Accuracy": f"{self.accuracy:.1%}" + (" (preview)" if self.preview else ""),
            "95% interval": self.interval_text,
            "Balanced accuracy": f"{self.balanced_accuracy:.1%}",
            "Macro F1": f"{self.macro_f1:.1%}",
            **({"AUROC": f"{self.scores['AUROC']:.1%}"} if "AUROC" in self.scores else {}),
            "Data": self.data.name,
            "Recipe": self.recipe.title,
            "Split": self.split_text,
            "Tested on": f"{self.confusion.sum():,} windows of {self.n_test_recordings} recordings",
            "Lowest recall": f"{self.recall[weakest]:.1%} ({weakest})",
            "Control, always one class": f"{self.largest_share:.1%}",
            **{f"Control, {name}": f"{score:.1%}" for name, score in self.controls.items()},
            **({"Notes": " ".join(self.notes)} if self.notes else {}),
        }

    def to_dict(self) -> dict[str, Any]:
        """Return the scores and what they rest on, as plain values for JSON."""
        return {
            "accuracy": self.accuracy,
            "preview": self.preview,
            "interval": self.interval,
            "units": {"kind": self.units.kind, "count": self.units.count},
            "scores": self.scores,
            "split": self.split,
            "classes": self.classes,
            "confusion": self.confusion.tolist(),
            "recall": self.recall,
            "controls": self.controls,
            "test_recordings": self.n_test_recordings,
            "chosen": [fold.chosen for fold in self.folds],
            "windows": asdict(self.plan),
            "stages": [asdict(stage) for stage in self.stages],
            "notes": self.notes,
            "data": asdict(self.data),
            "recipe": self.recipe.model_dump(),
        }

    def table(self) -> pd.DataFrame:
        """Return a row a class."""
        given = self.confusion.sum(axis=0)
        tested = "test windows of the preview" if self.preview else "test windows"
        return pd.DataFrame(
            {
                "class": self.classes,
                tested: self.confusion.sum(axis=1),
                "recall": [self.recall.get(label) for label in self.classes],
                "precision": self.confusion.diagonal() / np.where(given, given, np.nan),
                "F1": class_f1(self.confusion),
            }
        )

    def windows(self) -> pd.DataFrame:
        """Return a row a test window. `entry` indexes the data set, then the test set."""
        names = [recording.name for recording in self.recordings]
        classes, truth = self.classes, self.truth
        rows = [
            (names[entry], start, classes[truth[entry]], classes[code], number, entry)
            for number, fold in enumerate(self.folds, 1)
            for entry, start, code in zip(fold.recordings, fold.starts, fold.predicted, strict=True)
        ]
        columns = ["recording", "start (s)", "true", "predicted", "fold", "entry"]
        return pd.DataFrame(rows, columns=columns)

    def plot(self) -> Figure:
        """Return the confusion matrix."""
        from fdcore.plots.results import plot_confusion

        figure = plot_confusion(self.confusion, self.classes)
        if self.preview:
            figure.update_layout(title="Preview, on a sample of the windows", margin_t=40)
        return figure
