"""The one kind of answer: a status, and its reasons as data."""

from dataclasses import dataclass
from typing import Any, Literal

from fdcore.condition.wording import ADVICE, SENTENCES, filled

Status = Literal[
    "fault", "abnormal", "watch", "unknown", "stopped", "classified", "no lines", "healthy"
]
# A machine's states over time, the worst first.
State = Literal["alarm", "unreliable", "watch", "learning", "stopped", "normal"]


@dataclass(frozen=True, init=False)
class Reason:
    """A finding of some `kind`, with the plain `facts` that its sentence in `wording` takes."""

    kind: str
    facts: dict[str, Any]

    def __init__(self, kind: str, /, **facts: Any) -> None:
        vars(self).update(kind=kind, facts=facts)

    def __str__(self) -> str:
        return filled(SENTENCES[self.kind], self.facts)

    @property
    def advice(self) -> str:
        return filled(ADVICE.get(self.kind, ""), self.facts)


@dataclass(frozen=True)
class Verdict:
    """`label` is the class or the fault that is named, or None where none is."""

    status: Status | State
    answer: Reason
    reasons: tuple[Reason, ...] = ()
    label: str | None = None

    def __str__(self) -> str:
        return self.text

    @property
    def text(self) -> str:
        """The answer in a few words."""
        return str(self.answer)

    @property
    def reason(self) -> str:
        return " ".join(map(str, self.reasons))

    @property
    def advice(self) -> str:
        return " ".join(dict.fromkeys(filter(None, (reason.advice for reason in self.reasons))))

    def record(self) -> dict[str, Any]:
        return {
            "label": self.label,
            "verdict": self.text,
            "reason": self.reason,
            "what would help": self.advice,
        }

    def summary(self) -> dict[str, str]:
        return {"Verdict": self.text, "Why": self.reason, "What would help": self.advice}


CANNOT_TELL = Reason("cannot tell")
STOPPED = Verdict("stopped", Reason("machine stopped"), (Reason("sensor noise only"),))
