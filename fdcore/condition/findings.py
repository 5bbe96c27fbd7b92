"""What the outcomes of a batch have in common, whether a model or the physics alone gave them."""

from __future__ import annotations

from abc import abstractmethod
from collections import Counter
from dataclasses import dataclass
from statistics import mode
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from fdcore.condition.verdict import Verdict
from fdcore.condition.wording import HEADLINES
from fdcore.core.display import Displayable, listed
from fdcore.data.batch import FINDINGS_COLUMNS, Failure

if TYPE_CHECKING:
    import pandas as pd


class Finding(Displayable):
    """The outcome for one recording."""

    name: str

    @property
    @abstractmethod
    def verdict(self) -> Verdict: ...

    @property
    @abstractmethod
    def cautions(self) -> list[str]:
        """Sentences that a reader of the verdict should not miss."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Return the findings as one flat row."""


Found = TypeVar("Found", bound=Finding)


@dataclass(frozen=True, eq=False, repr=False)
class Findings(Displayable, Generic[Found]):
    """An outcome for each file of a batch, in order."""

    outcomes: tuple[Found | Failure, ...]
    done: ClassVar[str]

    @property
    def found(self) -> list[Found]:
        return [outcome for outcome in self.outcomes if not isinstance(outcome, Failure)]

    @property
    def unused(self) -> list[Failure]:
        """The files that failed, and those that are no recordings."""
        return [outcome for outcome in self.outcomes if isinstance(outcome, Failure)]

    @property
    def failures(self) -> list[Failure]:
        return [failure for failure in self.unused if not failure.passed_over]

    def summary(self) -> dict[str, str]:
        counts = Counter(finding.verdict.text for finding in self.found)
        n_others = len(self.unused) - len(self.failures)
        others = f", {n_others} not used" if n_others else ""
        return {
            "Files": f"{len(self.found)} {self.done}, {len(self.failures)} failed{others}",
            "Verdicts": ", ".join(f"{text} ({n})" for text, n in counts.most_common()) or "none",
        }

    def headlines(self) -> list[str]:
        """Return a line for each kind of outcome: how many, which, and what to do."""
        lines, total = [], len(self.found) + len(self.failures)
        for status, headline in HEADLINES.items():
            alike = [finding for finding in self.found if finding.verdict.status == status]
            names = [": ".join(filter(None, [each.name, each.verdict.text])) for each in alike]
            if status == "error":
                names = [failure.name for failure in self.failures]
            if names:
                advice = mode([finding.verdict.advice for finding in alike] or [""])
                share = "the recording" if total == 1 else f"{len(names)} of {total} recordings"
                lines.append(headline.format(share=share, names=listed(names), advice=advice))
        return lines

    def table(self) -> pd.DataFrame:
        """Return a row a file."""
        import pandas as pd

        rows = [dict.fromkeys(FINDINGS_COLUMNS, "") | o.to_dict() for o in self.outcomes]
        return pd.DataFrame(rows).convert_dtypes()
