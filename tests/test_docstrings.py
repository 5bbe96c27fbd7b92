"""Docstrings name their arguments, and their examples give what they show."""

import doctest
import importlib
import inspect
import re
from pathlib import Path

import numpy as np
import pytest

import fdcore

PACKAGE = Path(fdcore.__file__).parent
MODULES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(PACKAGE.rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("name", MODULES)
def test_examples(name):
    outcome = doctest.testmod(importlib.import_module(name), extraglobs={"np": np})
    assert outcome.attempted
    assert not outcome.failed


def unexplained(function, arguments):
    """Return the arguments that head no line of the docstring, and are not quoted in it."""
    text = inspect.getdoc(function) or ""
    return [
        name
        for name in arguments
        if name != "self" and not re.search(rf"(?m)^ *(\w+, )*\**{name}(, \w+)*:|`{name}`", text)
    ]


@pytest.mark.parametrize("name", [name for name in fdcore.__all__ if not name.isupper()])
def test_public_names_explain_their_arguments(name):
    public = getattr(fdcore, name)
    if public is fdcore.Recipe:
        assert not unexplained(public, public.model_fields)
    elif not (inspect.isclass(public) and issubclass(public, Exception)):
        assert not unexplained(public, inspect.signature(public).parameters)
    for member, value in vars(public).items():
        if not member.startswith("_") and (inspect.isfunction(value) or type(value) is classmethod):
            method = getattr(public, member)
            assert not unexplained(method, inspect.signature(method).parameters), member
