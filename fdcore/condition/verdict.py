"""The one kind of answer: a status, and its reasons as data."""

from dataclasses import dataclass
from string import Formatter
from typing import Any, Literal

from fdcore.condition.wording import ADVICE, SENTENCES
from fdcore.core.display import joined

Status = Literal[
    "fault", "abnormal", "watch", "unknown", "stopped", "classified", "no lines", "healthy"
]
# A machine's states over time, the worst first.
State = Literal["alarm", "unreliable", "watch", "learning", "stopped", "normal"]


class _Listing(Formatter):
    """Writes a list as "a, b and c", or with the format "or" as "a, b or c"."""

    def format_field(self, value: Any, format_spec: str) -> str:
        if not isinstance(value, list):
            return format(value, format_spec)
        word, format_spec = ("or", "") if format_spec == "or" else ("and", format_spec)
        return joined((format(item, format_spec) for item in value), word)


@dataclass(frozen=True, init=False)
class Reason:
    """A finding of some `kind`, with the plain `facts` that its sentence in `wording` takes."""

    kind: str
    facts: dict[str, Any]

    def __init__(self, kind: str, /, **facts: Any) -> None:
        vars(self).update(kind=kind, facts=facts)

    def __str__(self) -> str:
        return _Listing().format(SENTENCES[self.kind], **self.facts)

    @property
    def advice(self) -> str:
        return ADVICE.get(self.kind, "").format(**self.facts) or self.facts.get("advice", "")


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

    def to_dict(self) -> dict[str, Any]:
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
