"""Settings that pydantic checks, with faults in words that a user can act on."""

import functools
import inspect
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, get_args

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic.fields import FieldInfo
from pydantic_core import core_schema

from fdcore.core.checks import check_choice
from fdcore.core.errors import InputError, SettingName

MAX_FAULTS_SHOWN = 5
# Whoever runs a stage supplies these, so they are not among its settings.
SUPPLIED = ("seed", "random_state", "sample_rate", "cv", "feature_groups", "n_channels")


class Settings(BaseModel):
    """Frozen values. A field's title and description are its label and help on a page."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def setting(title: str, help: str, **limits: Any) -> Any:
    """Declare a setting, as in `n: Annotated[int, setting("Trees", "How many.", ge=1)] = 10`."""
    return Field(title=title, description=help, **limits)


class Choices:
    """Declares that a setting names an entry of some tables of stages, or of titles."""

    def __init__(self, *tables: Mapping[str, Any]) -> None:
        self.tables = tables

    @property
    def titles(self) -> dict[str, str]:
        entries = (pair for table in self.tables for pair in table.items())
        return {name: entry if isinstance(entry, str) else entry.title for name, entry in entries}

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        return core_schema.no_info_after_validator_function(self._check, handler(source))

    def _check(self, value: Any) -> Any:
        if isinstance(value, str):
            check_choice("It", value, self.titles)
        for table in self.tables:
            if hasattr(table, "find") and not isinstance(value, str):
                table.find(value)  # It refuses a user's own part that cannot do the job.
        return value


def settings_of(function: Callable[..., Any]) -> type[Settings]:
    """Return the settings that a function or class declares with `setting`.

    Where it declares none, they are its parameters with defaults, which then take any value.
    """
    # A user's function may be edited in place, defaults and all, as a notebook's autoreload does.
    is_ours = inspect.isroutine(function) or inspect.isclass(function)
    is_ours = is_ours and str(function.__module__).startswith("fdcore.")
    return (_settings_of if is_ours else _settings_of.__wrapped__)(function)


@functools.lru_cache(maxsize=256)
def _settings_of(function: Callable[..., Any]) -> type[Settings]:
    parameters = {
        name: parameter
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.default is not parameter.empty and name not in SUPPLIED
    }
    declared: dict[str, Any] = {
        name: (parameter.annotation, parameter.default)
        for name, parameter in parameters.items()
        if any(isinstance(hint, FieldInfo) for hint in get_args(parameter.annotation))
    }
    fields = declared or {
        name: (Any, parameter.default)
        for name, parameter in parameters.items()
        if isinstance(parameter.default, Hashable)
        and not name.startswith("_")  # Leaves out arrays and private parameters.
    }
    return create_model("Settings", __base__=Settings, **fields)


def check_arguments(function: Callable[..., Any], arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Check a function's settings among `arguments`, and return all of them in their order."""
    declared = settings_of(function)
    taken = [(name, arguments[name]) for name in declared.model_fields if name in arguments]
    given = {
        name: value.item() if isinstance(value, np.generic) else value for name, value in taken
    }
    with plain_faults():
        return dict(declared.model_validate(given, strict=True))


@contextmanager
def plain_faults(lead: str = "") -> Iterator[None]:
    """Turn pydantic's report into an `InputError` that says where each fault is."""
    try:
        yield
    except ValidationError as error:
        parts: list[object] = [lead]
        for number, fault in enumerate(error.errors()[:MAX_FAULTS_SHOWN]):
            parts += [" " if number else "", *_fault_parts(fault)]
        raise InputError(*parts) from None


def _fault_parts(fault: Any) -> list[object]:
    place = SettingName(".".join(map(str, fault["loc"])))
    if fault["type"] == "extra_forbidden":
        return [place, ": there is no such setting."]
    if fault["type"] == "value_error":
        return [place, ": " if place else "", *fault["ctx"]["error"].args]
    _, should, demand = fault["msg"].partition(" should ")
    problem = f" must {demand}" if should else f": {fault['msg']}"
    return [place, f"{problem}; got {fault['input']!r:.60}."]
