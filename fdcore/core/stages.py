"""What all kinds of stage share: their settings, how they are called, and when they are cached."""

import inspect
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from fdcore.core.cache import digest
from fdcore.core.errors import InputError
from fdcore.core.settings import Settings, settings_of

# A random name for each own part, by its id. Holding the part keeps that id from being reused.
_own_names: ContextVar[dict[int, tuple[object, str]] | None] = ContextVar("own", default=None)


@dataclass(frozen=True)
class Stage:
    """A way to do one step of a recipe. Its settings are those that `run` declares.

    Saved models record `version`. Raise it whenever the stage's numbers change. `citation` credits
    the method's source, and is a function of the settings where they change the method.
    """

    title: str
    run: Callable[..., Any]
    version: int = field(default=1, kw_only=True)
    citation: str | Callable[[Mapping[str, Any]], str] = field(default="", kw_only=True)

    @cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.run)

    @property
    def settings(self) -> type[Settings]:
        return settings_of(self.run)

    @property
    def defaults(self) -> dict[str, Any]:
        return {name: declared.default for name, declared in self.settings.model_fields.items()}

    def cited(self, settings: Mapping[str, Any]) -> str:
        """Return the title, with the source of the method that these settings run."""
        source = self.citation
        if callable(source):
            source = source(self.defaults | dict(settings))
        return f"{self.title} [{source}]" if source else self.title

    def checked(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Return the given settings in their declared types, or raise pydantic's error."""
        validated = self.settings.model_validate(dict(values))
        return {name: getattr(validated, name) for name in values}

    def accepted(self, supplied: Mapping[str, Any]) -> dict[str, Any]:
        """Return those of the supplied values, such as `seed`, that `run` has a parameter for."""
        parameters = self.signature.parameters
        return {name: value for name, value in supplied.items() if name in parameters}

    def check_signature(self, takes: str, example: str, /, *inputs: Any, **keywords: Any) -> None:
        """Refuse a user's function that cannot be called with these arguments alone."""
        try:
            self.signature.bind(*inputs, **keywords)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"{self.title} must take {takes}, and have a default for every other parameter, "
                f"as in `def {example}`; {error}."
            ) from None

    def call(self, *arrays: ArrayLike, settings: Mapping[str, Any] = {}, **supplied: Any) -> Any:
        """Run it on copies of the arrays, since it may write to them."""
        return self.run(*map(np.array, arrays), **settings, **self.accepted(supplied))


Entry = TypeVar("Entry", bound=Stage)


class Table(dict[str, Entry]):
    """The stages of one kind, by name. `wrap` makes an entry of a user's own object."""

    def __init__(
        self, kind: str, entries: Mapping[str, Entry], *, wrap: Callable[[Any], Entry]
    ) -> None:
        super().__init__(entries)
        self.kind, self._wrap, self._built_in = kind, wrap, dict(entries)

    def find(self, choice: Any) -> Entry:
        """Return the entry for a name, or for a user's own function or estimator."""
        if isinstance(choice, Stage):
            return cast(Entry, choice)
        if is_own(choice):
            return self._wrap(choice)
        if not isinstance(choice, str) or choice not in self:
            raise InputError(
                f"The {self.kind} must be one of {', '.join(self)}, or your own; got {choice!r}."
            )
        return self[choice]

    def part(self, choice: Any) -> Any:
        """Return a choice for `cache_key`, to which an entry listed at run time is an own part."""
        is_added = isinstance(choice, str) and self.get(choice) is not self._built_in.get(choice)
        return self[choice] if is_added else choice


def cache_key(*inputs: object, parts: Iterable[object]) -> str | None:
    """Return the key under which work on `inputs` may be cached, or None if it may not be.

    `parts` are the stages that do the work, as `Table.part` gives them, and their settings. A
    user's own part may change unseen, so its work is kept only within `sharing_own_parts`.
    """
    objects = [part for part in parts if not isinstance(part, str | int | float | None)]
    if not any(map(is_own, objects)):
        return digest(*inputs)
    names = _own_names.get()
    if names is None:
        return None
    return digest(*inputs, [names.setdefault(id(p), (p, secrets.token_hex()))[1] for p in objects])


@contextmanager
def sharing_own_parts() -> Iterator[None]:
    """Let the block's evaluations share what a user's own parts compute. No later run finds it."""
    token = _own_names.set({})
    try:
        yield
    finally:
        _own_names.reset(token)


def is_own(value: Any) -> bool:
    """Whether a setting holds a user's function or estimator, and not a name or a number."""
    return callable(value) or hasattr(value, "get_params") or isinstance(value, Stage)


def own_name(part: Any) -> str:
    """Name a user's function or estimator."""
    if isinstance(part, Stage):
        return part.title
    named = getattr(part, "func", part)  # A partial has no name of its own.
    return str(getattr(named, "__name__", type(named).__name__)).strip("<>")
