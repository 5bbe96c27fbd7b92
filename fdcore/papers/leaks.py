"""Each leak as a switch on one small pipeline, so that its effect can be measured alone."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import pandas as pd

from fdcore.core.cache import cached, digest
from fdcore.core.checks import Ints, check_choice, check_count
from fdcore.core.display import Displayable
from fdcore.core.errors import InputError
from fdcore.core.progress import tracked
from fdcore.data.dataset import Dataset
from fdcore.data.loading import load_dataset
from fdcore.papers.experiments import MAX_SEED
from fdcore.papers.leaky_pipeline import LeakyPipeline
from fdcore.papers.modes import QUICK_SEARCH, PaperMethod
from fdcore.papers.olgto import BEARING_FRAMING, METHOD, printed_choice
from fdcore.papers.origin import data_origin
from fdcore.papers.published import BEARING_OPTIMA
from fdcore.papers.reproduction import QUICK_LABEL
from fdcore.papers.windows import framing_notes, lay_windows, lowest_rate
from fdcore.pipeline.windows import MIN_LENGTH
from fdcore.signal.resampling import same_rate

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

SEARCH = {"population": 10, "iterations": 6}
QUICK_WINDOWS = 60
WITHOUT, WITH, ALL_OFF = "without it (%)", "with it (%)", "all leaks off (%)"


@dataclass(frozen=True)
class Leak:
    """`needs` is a switch that comes on with this one, and so belongs in its baseline too."""

    title: str
    description: str
    needs: str | None = None


LEAKS = {
    "per_class_settings": Leak(
        "Settings per class",
        "Each class gets its own K, α and mode, so a test window's label shapes its features.",
    ),
    "same_recording": Leak(
        "Same recording on both sides",
        "Every recording both trains and tests, though whole ones could be held out.",
    ),
    "overlapping_windows": Leak(
        "Overlap at the split",
        "The first test windows share samples with the last training windows.",
        needs="same_recording",
    ),
    "shuffled_windows": Leak(
        "Shuffled windows",
        "Overlapping windows are dealt to the two sides at random, so neighbours meet throughout.",
        needs="same_recording",
    ),
    "joint_embedding": Leak(
        "Joint t-SNE",
        "Test windows help to shape the map, where they should be placed on it afterwards.",
        needs="tsne",
    ),
    "tuning_on_test": Leak(
        "Tuning on test windows", "C and γ are those that score best on the test windows."
    ),
    "scaling_on_test": Leak(
        "Scaling on test windows", "The test windows help to set each feature's range."
    ),
    "unequal_rates": Leak(
        "Unequal sample rates",
        "Recordings are not resampled, so a class can be told by the rate it was recorded at.",
    ),
}


@dataclass(frozen=True, eq=False, repr=False)
class LeakScore(Displayable):
    """The score with these `leaks` in effect. `confusion` has a row a true class."""

    leaks: tuple[str, ...]
    classes: tuple[str, ...]
    confusion: Ints
    split: str

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self.confusion.sum())

    def effect_over(self, baseline: LeakScore) -> Literal["raises", "lowers", "unclear"]:
        """Say how the leaks move the score. Within two standard errors, that is unclear."""
        variance = sum(s.accuracy * (1 - s.accuracy) / s.confusion.sum() for s in (self, baseline))
        gain = self.accuracy - baseline.accuracy
        if gain**2 <= 4 * variance:
            return "unclear"
        return "raises" if gain > 0 else "lowers"

    def summary(self) -> dict[str, str]:
        return {
            "Accuracy": f"{self.accuracy:.1%}",
            "Leaks": ", ".join(LEAKS[name].title for name in self.leaks) or "none",
            "Split": self.split,
            "Tested on": f"{self.confusion.sum():,} windows",
        }

    def table(self) -> pd.DataFrame:
        counts = self.confusion.sum(axis=1)
        recall = self.confusion.diagonal() / counts
        return pd.DataFrame({"class": self.classes, "test windows": counts, "recall": recall})

    def plot(self) -> Figure:
        from fdcore.plots.results import plot_confusion

        return plot_confusion(self.confusion, self.classes)


@dataclass(frozen=True, eq=False, repr=False)
class LeakStudy(Displayable):
    """The OLGTO paper's pipeline with its leaks as switches. Nothing runs until it is asked."""

    data: Dataset
    quick: bool
    same_record: bool
    pipeline: LeakyPipeline

    @property
    def chance(self) -> float:
        return 1 / len(self.data.classes)

    @cached_property
    def inapplicable(self) -> dict[str, str]:
        """The leaks that these data leave no way to switch, each with the reason."""
        reasons, used = {}, self.pipeline.windows.data
        if self.pipeline.strictest_split.method == "time":
            reasons["same_recording"] = "Always so: these data allow no recording to be held out."
        if all(same_rate(entry.sample_rate, lowest_rate(used)) for entry in used):
            reasons["unequal_rates"] = "All recordings have one sample rate."
        return reasons

    def score(self, *, tsne: bool = False, **leaks: bool) -> LeakScore:
        """Score with the named `LEAKS` on, as in `score(shuffled_windows=True)`.

        Args:
            tsne: Adds the step that `joint_embedding` gets wrong. It is no leak itself.
            **leaks: Any of `per_class_settings`, `same_recording`, `overlapping_windows`,
                `shuffled_windows`, `joint_embedding`, `tuning_on_test`, `scaling_on_test` and
                `unequal_rates`.
        """
        for name, value in leaks.items():
            check_choice("A leak", name, LEAKS)
            if value not in (True, False):
                raise InputError(f"{name} must be True or False; got {value!r}.")
        on = {name for name, value in leaks.items() if value}
        on |= {needed for name in on if (needed := LEAKS[name].needs)}
        on = on - self.inapplicable.keys() | ({"tsne"} if tsne else set())
        pipeline = self.pipeline
        inputs = (pipeline.windows.data.digest, pipeline.windows.framing, pipeline.method)
        key = digest("leak score", inputs, pipeline.seed, pipeline.class_choices, sorted(on))
        confusion = cached(key, lambda: self.pipeline.confusion(on))
        in_effect = tuple(name for name in LEAKS if name in on)
        return LeakScore(in_effect, self.data.classes, confusion, self.pipeline.split_text(on))

    def summary(self) -> dict[str, str]:
        origin = data_origin(self.data, "bearing")
        copied = f"; every class is a copy of {self.data.classes[0]}"
        return {
            "Data": f"{self.data.name} ({origin})" + (copied if self.same_record else ""),
            "Pipeline": "nine features of one VMD mode, and a tuned SVM",
            "Split without leaks": self.pipeline.split_text(set()),
            "Chance": f"{self.chance:.1%}",
            "Budget": QUICK_LABEL if self.quick else "full",
            "Notes": " ".join(framing_notes(self.pipeline.windows, BEARING_FRAMING)),
        }

    def table(self) -> pd.DataFrame:
        """Score each leak alone, beside the same pipeline without it."""
        remarks = {
            "same_recording": "Both scores split each recording.",
            "tsne": "Both scores use t-SNE.",
        }
        rows = []
        for name, leak in tracked("Trying each leak", LEAKS.items()):
            without = 100 * self.score(**{leak.needs: True} if leak.needs else {}).accuracy
            leaky = None if name in self.inapplicable else 100 * self.score(**{name: True}).accuracy
            remark = self.inapplicable.get(name) or remarks.get(leak.needs or "", "")
            rows.append((leak.title, without, leaky, remark))
        table = pd.DataFrame(rows, columns=["leak", WITHOUT, WITH, "remark"])
        table.insert(3, "gain (points)", table[WITH] - table[WITHOUT])
        return table

    def table_over_baseline(self, *, tsne: bool = False) -> pd.DataFrame:
        """Like `table`, but set every leak against the one score with all leaks off."""
        baseline, rows = self.score(tsne=tsne), []
        available = [name for name in LEAKS if name not in self.unavailable(tsne)]
        for name in tracked("Trying each leak", available):
            leaky = self.score(tsne=tsne, **{name: True})
            title = LEAKS[name].title + (", same recording" if len(leaky.leaks) > 1 else "")
            before, after = 100 * baseline.accuracy, 100 * leaky.accuracy
            rows.append((title, before, after, after - before, leaky.effect_over(baseline)))
        off = "other leaks off (%)" if "same_recording" in self.inapplicable else ALL_OFF
        return pd.DataFrame(rows, columns=["leak", off, WITH, "gain (points)", "effect"])

    def unavailable(self, tsne: bool) -> dict[str, str]:
        """Return `inapplicable`, and the joint t-SNE too where the pipeline has no t-SNE."""
        return self.inapplicable | ({} if tsne else {"joint_embedding": "It needs the t-SNE step."})

    def plot(self) -> Figure:
        from fdcore.plots.papers import plot_leaks

        return plot_leaks(self)


def leak_study(
    data: Dataset | str | Path = "simulated-bearing",
    *,
    same_record: bool = False,
    quick: bool = False,
    length: int = BEARING_FRAMING.length,
    hop: int = BEARING_FRAMING.hop,
    seed: int = 0,
) -> LeakStudy:
    """Set up the leak switches on a data set; then call `score` or `table`.

    Args:
        data: A data set, or what `load_dataset` takes.
        same_record: Give every class the first class's recordings, so that nothing can honestly
            beat chance. The settings per class are then the rows of the OLGTO paper's Table 2.
        quick: Use fewer windows and a shorter search.
        length: Of a window, in samples.
        hop: The samples between the starts of windows. A smaller hop makes shuffling leak more.
        seed: Seeds the searches, the shuffling and t-SNE.
    """
    data = load_dataset(data)
    length = check_count("length", length, least=MIN_LENGTH)
    framing = replace(BEARING_FRAMING, length=length, hop=check_count("hop", hop, most=length))
    framing = replace(framing, count=QUICK_WINDOWS) if quick else framing
    method = PaperMethod(METHOD.recipe).searching(**QUICK_SEARCH if quick else SEARCH)
    used, choices = data, []
    if same_record:
        originals = data.where(label=data.classes[0])
        copies = [entry.with_facts(label=label) for label in data.classes for entry in originals]
        used = replace(originals, entries=tuple(copies))
        choices = [printed_choice(method, row) for row in BEARING_OPTIMA.values()]
    seed = check_count("seed", seed, least=0, most=MAX_SEED)
    pipeline = LeakyPipeline(lay_windows(used, framing, resample=True), method, seed, choices)
    return LeakStudy(data, bool(quick), bool(same_record), pipeline)
