"""What a model found in one recording, or in a batch of them."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from fdcore.condition.evidence import SOURCES, Evidence
from fdcore.condition.findings import Finding, Findings
from fdcore.condition.verdict import Reason, Verdict
from fdcore.core.checks import Floats
from fdcore.models.decision import decide, doubt_of_vote
from fdcore.models.meanings import Meanings
from fdcore.models.support import Support

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

    from fdcore.condition.channel import ChannelEvidence
    from fdcore.condition.gear_check import GearCheck


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis(Finding):
    """The windows' vote, the physical evidence, and the verdict that follows from both.

    Attributes:
        name: The recording's name.
        classes: The model's labels, in the order of the columns of `window_probabilities`.
        meanings: Which classes are healthy, and which stand for a known fault.
        window_seconds: The length of a window.
        evidence: What the physical checks found.
        notes: What was assumed or changed to read the recording.
        window_starts: In seconds. A stopped machine has no windows.
        window_probabilities: The classifier's output, as (windows, classes).
        differences: How the recording is unlike the training data, under the keys level, noise,
            spectrum and speed.
        foreign: Why the training data do not cover this recording, if they do not.
        support: How far the training recordings bear out the vote.
    """

    name: str
    classes: tuple[str, ...]
    meanings: Meanings
    window_seconds: float
    evidence: Evidence
    notes: tuple[str, ...]
    window_starts: Floats
    window_probabilities: Floats
    differences: dict[str, str] = field(default_factory=dict)
    foreign: Reason | None = None
    support: Support | None = None

    @cached_property
    def verdict(self) -> Verdict:
        return decide(self)

    @cached_property
    def doubt(self) -> Reason | None:
        """Why the windows' vote cannot stand as the answer, if it cannot."""
        return doubt_of_vote(self)

    @property
    def label(self) -> str | None:
        """A class, or None if the machine is abnormal or the model cannot tell."""
        return self.verdict.label

    @property
    def best_guess(self) -> str:
        """The class that most windows chose, however little that is worth.

        It is empty for a stopped machine.
        """
        votes, chances = self.votes, self.probabilities
        chosen = filter(votes.__getitem__, self.classes)
        return max(chosen, key=lambda label: (votes[label], chances[label]), default="")

    @cached_property
    def vote_holds(self) -> bool:
        """Whether the label rests on the vote. Otherwise votes and probabilities mean nothing."""
        return self.label is not None and self.doubt is None

    @property
    def may_be_healthy(self) -> bool:
        return self.meanings.may_be_healthy(self.best_guess)

    @property
    def window_labels(self) -> list[str]:
        return [self.classes[index] for index in self.window_probabilities.argmax(axis=1)]

    @cached_property
    def votes(self) -> dict[str, float]:
        """The share of windows that chose each class."""
        labels = self.window_labels
        return {name: labels.count(name) / max(len(labels), 1) for name in self.classes}

    @property
    def probabilities(self) -> dict[str, float]:
        """The mean over windows. Windows of one recording err together, so none is multiplied."""
        means = self.window_probabilities.sum(axis=0) / max(len(self.window_starts), 1)
        return dict(zip(self.classes, means.tolist(), strict=True))

    @property
    def unfamiliar(self) -> bool:
        return bool(self.differences)

    @property
    def stopped(self) -> bool:
        return self.evidence.stopped

    @property
    def bearing_check(self) -> ChannelEvidence | None:
        return self.evidence.bearing_check

    @property
    def gear_check(self) -> GearCheck | None:
        return self.evidence.gear_check

    @property
    def disagreement(self) -> str | None:
        """A sentence if the class stands for a fault whose lines were sought, and do not show."""
        check, faults = self.bearing_check, self.meanings.faults.get(self.best_guess, ())
        if self.vote_holds and check and not check.fault and check.expected.keys() & faults:
            return str(Reason("unconfirmed by lines", guess=self.best_guess))
        return None

    @property
    def cautions(self) -> list[str]:
        unlike = str(Reason("unlike training", differences=" ".join(self.differences.values())))
        of_vote = [unlike if self.unfamiliar and self.vote_holds else None, self.disagreement]
        return [*filter(None, of_vote), *self.evidence.cautions]

    def to_dict(self) -> dict[str, Any]:
        """Return the findings as one flat row of plain data."""
        guess, holds = self.best_guess, self.vote_holds
        chances = self.probabilities if holds else dict.fromkeys(self.classes)
        return {
            "recording": self.name,
            **self.verdict.to_dict(),
            "vote": self.votes[guess] if holds else None,
            "probability": chances.get(guess),
            "windows": len(self.window_starts),
            "unfamiliar": self.unfamiliar,
            "differences": " ".join(self.differences.values()),
            "bearing evidence": self.bearing_check.explanation if self.bearing_check else "",
            "gear evidence": self.gear_check.explanation if self.gear_check else "",
            **dict.fromkeys(SOURCES, ""),
            **self.evidence.sources(),
            "disagreement": self.disagreement or "",
            "notes": " ".join([*self.evidence.cautions, *self.notes]),
            "best guess": guess,
            **{f"probability of {name}": value for name, value in chances.items()},
        }

    def summary(self) -> dict[str, str]:
        row = self.to_dict()
        facts = {"Recording": self.name, **self.verdict.summary()}
        if self.vote_holds:
            facts["Vote"] = f"{row['vote']:.0%} of {row['windows']} windows"
            facts["Probability"] = f"{row['probability']:.1%}"
        facts["Unlike the training data"] = row["differences"] or ("no" if self.vote_holds else "")
        rest = ("bearing evidence", "gear evidence", *SOURCES, "disagreement", "notes")
        facts |= {name.capitalize(): row[name] for name in rest}
        return {name: fact for name, fact in facts.items() if fact}

    def table(self) -> pd.DataFrame:
        """Return a row a window. Where the vote does not hold, the verdict leads each."""
        import pandas as pd

        table = pd.DataFrame({"start (s)": self.window_starts, "label": self.window_labels})
        for name, column in zip(self.classes, self.window_probabilities.T, strict=True):
            table[f"probability of {name}"] = column if self.vote_holds else np.nan
        if not self.vote_holds:
            table.insert(0, "verdict", self.verdict.text)
        return table

    def plot(self) -> Figure:
        """Return the vote of the windows over time."""
        from fdcore.plots.diagnoses import plot_votes

        return plot_votes(self)


class Diagnoses(Findings[Diagnosis]):
    done = "diagnosed"

    def plot(self) -> Figure:
        """Return each file's vote."""
        from fdcore.plots.diagnoses import plot_batch

        return plot_batch(self)
