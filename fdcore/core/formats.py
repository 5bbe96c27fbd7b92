"""The one way in which saved files of an older format are brought up to date."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from fdcore.core.errors import InputError

Document = dict[str, Any]


@dataclass(frozen=True)
class Format:
    """A kind of saved file. The first migration turns format 1 into 2, the next 2 into 3."""

    kind: str
    migrations: Sequence[Callable[[Document], Document]] = ()

    @property
    def version(self) -> int:
        return len(self.migrations) + 1

    def check(self, version: object) -> int:
        if not isinstance(version, int) or not 1 <= version <= self.version:
            raise InputError(
                f"This {self.kind} has format {version!r}, and this fdcore reads formats up to "
                f"{self.version}. If a newer fdcore wrote it, upgrade."
            )
        return version

    def stamped(self, document: Document) -> Document:
        return {"format": self.version} | document

    def upgraded(self, document: Document) -> Document:
        """Return a saved document as today's format has it, without its format number."""
        document = dict(document)
        for migrate in self.migrations[self.check(document.pop("format", 1)) - 1 :]:
            document = migrate(document)
        return document
