"""What a model's classes mean: which are healthy, and which fault each of the others stands for."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from fdcore.core.checks import check_choice
from fdcore.core.errors import InputError
from fdcore.machinery.bearings import FAULT_TITLES
from fdcore.machinery.signatures import SIGNATURES

Names = str | Iterable[str]

# A name is read only if it is one of these as a whole, apart from numbers and the filler words.
_FILLER = r"\d+|hp|hz|rpm|mm|bearings?|gearbox|machine|motor|pump|condition|state"
_HEALTHY = r"healthy?|normal|good|baseline|ok|intact|undamaged|no ?fault|fault ?free"
_SYNONYMS = {"inner": "ir|bpfi", "outer": "or|bpfo", "ball": "roller|bsf", "cage": "ftf"}


@dataclass(frozen=True)
class Meanings:
    """`faults` gives each class's names in `SIGNATURES`. A class that is in neither is unknown."""

    healthy: tuple[str, ...]
    faults: dict[str, tuple[str, ...]]

    @classmethod
    def of(
        cls,
        classes: Sequence[str],
        healthy: Names | None = None,
        faults: Mapping[str, Names] | None = None,
    ) -> Self:
        """Check what the user stated. What is None is taken from names that leave no doubt.

        >>> Meanings.of(["normal_0hp", "IR007", "squirrel cage broken bar"])
        Meanings(healthy=('normal_0hp',), faults={'IR007': ('inner',)})
        """
        if not isinstance(faults, Mapping | None):
            raise InputError('faults must give a fault for each class, as in {"IR": "inner"}.')
        stated = {str(name): _several(parts) for name, parts in (faults or {}).items() if parts}
        if healthy is None:
            healthy = [name for name in classes if _says(name, _HEALTHY) and name not in stated]
        healthy = _several(healthy)
        if faults is None:
            named = {name: _named_faults(name) for name in classes if name not in healthy}
            stated = {name: parts for name, parts in named.items() if parts}
        for name in (*healthy, *stated):
            check_choice("A class", name, classes)
        for name, parts in stated.items():
            if name in healthy:
                raise InputError(f"The class {name} cannot be both healthy and a fault.")
            for fault in parts:
                check_choice(f"The fault of {name}", fault, SIGNATURES)
        return cls(healthy, stated)

    def may_be_healthy(self, name: str) -> bool:
        """A wrong "healthy" is the costly mistake, so any class counts until one is stated."""
        return name in self.healthy or not (self.healthy or name in self.faults)

    def standing_for(self, fault: str) -> list[str]:
        """Return the classes of a fault. "bearing" serves for any part that has no class."""
        exact = [name for name, parts in self.faults.items() if fault in parts]
        if exact or fault not in FAULT_TITLES:
            return exact
        return self.standing_for("bearing")

    def summary(self) -> dict[str, str]:
        faults = [f"{name}: {' and '.join(parts)}" for name, parts in self.faults.items()]
        return {
            "Healthy class": ", ".join(self.healthy) or "not stated",
            "Faults of the classes": "; ".join(faults) or "not stated",
        }


def same_part(first: str | None, second: str | None) -> bool:
    """Whether two faults may be one, as those of "bearing" and of its inner race may."""
    pair = {first, second}
    return first == second or ("bearing" in pair and not pair.isdisjoint(FAULT_TITLES))


def _several(names: Names) -> tuple[str, ...]:
    is_single = isinstance(names, str) or not isinstance(names, Iterable)
    return (str(names),) if is_single else tuple(map(str, names))


def _named_faults(label: str) -> tuple[str, ...]:
    patterns = {fault: f"({fault}|{_SYNONYMS.get(fault, fault)})" for fault in SIGNATURES}
    damage = "( ?(race|ring))?( ?(fault|defect|damage))?"
    return tuple(fault for fault, name in patterns.items() if _says(label, name + damage))


def _says(label: str, pattern: str) -> bool:
    # The fault of a ball bearing need not be a ball's.
    label = re.sub(r"(ball|roller)[\W_]?(?=bearing)", "", label.casefold())
    words = re.findall(r"[^\W\d_]+|\d+", label)
    telling = [word for word in words if not re.fullmatch(_FILLER, word)]
    return any(re.fullmatch(pattern, " ".join(kept)) for kept in (words, telling))
