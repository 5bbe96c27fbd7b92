"""How a recipe holds a user's own parts, and what is left of them in a saved file."""

import inspect
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NoReturn
from weakref import WeakValueDictionary

from pydantic_core import to_jsonable_python

from fdcore.core.errors import InputError
from fdcore.core.stages import Stage, is_own, own_name

_MARK = "own part"
# The copies that recipes hold, by id. A recipe made from another shares them, and so equals it.
_copies: WeakValueDictionary[int, Any] = WeakValueDictionary()


def private_copy(value: Any) -> Any:
    """Copy a user's estimator, so that a later change to theirs leaves the recipe as it was."""
    is_estimator = hasattr(value, "get_params") and not isinstance(value, type | SavedPart)
    if not is_estimator or id(value) in _copies:
        return value
    from sklearn.base import clone

    copy = clone(value)
    _copies[id(copy)] = copy
    return copy


@dataclass(frozen=True)
class SavedPart:
    """Stands in a saved recipe for a function or estimator, with its name and its settings."""

    name: str
    defaults: dict[str, Any] = field(default_factory=dict, compare=False, repr=False)
    takes_windows: bool = field(default=False, repr=False)

    def __call__(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError(
            f"Only the name of your own {self.name} was saved, and not its code. "
            "Put the part back into the recipe with `replace` to run it."
        )

    predict = transform = renormalized = __sklearn_clone__ = __call__

    def __str__(self) -> str:
        return f"own {self.name}"

    @property
    def __name__(self) -> str:
        return self.name

    @property
    def __signature__(self) -> inspect.Signature:
        kind = inspect.Parameter
        settings = [kind(name, kind.KEYWORD_ONLY, default=v) for name, v in self.defaults.items()]
        return inspect.Signature([kind("_inputs", kind.VAR_POSITIONAL), *settings])

    def get_params(self) -> dict[str, Any]:
        return self.defaults


def without_code(value: Any) -> Any:
    """Return a setting as JSON can hold it, with a description in place of each own part."""
    if isinstance(value, tuple | list):
        return [without_code(item) for item in value]
    if not is_own(value):
        return to_jsonable_python(value, fallback=repr)
    defaults = {}
    if isinstance(value, Stage | SavedPart):
        defaults = value.defaults
    elif hasattr(value, "get_params"):
        defaults = dict.fromkeys(value.get_params())
    else:
        with suppress(ValueError):  # Some compiled functions have no signature.
            defaults = Stage("", value).defaults
    takes_windows = bool(getattr(value, "takes_windows", False))
    return {_MARK: [own_name(value), to_jsonable_python(defaults, fallback=repr), takes_windows]}


def with_saved_parts(saved: dict[str, Any]) -> Any:
    """Undo `without_code` as far as it can be, as the `object_hook` of `json.loads`."""
    return SavedPart(*saved[_MARK]) if isinstance(saved.get(_MARK), list) else saved
