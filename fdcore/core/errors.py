"""The errors that fdcore raises on purpose."""

import importlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType


class SettingName(str):
    """In a message, the name of a recipe's setting or of a manifest's column."""


class FdcoreError(Exception):
    """An error whose message is written for the user.

    The message may come in parts. A part that is a `SettingName` or a `Path` stays one, so that
    a page can show it in its own way. `subjects` are the files and rows at fault, outermost first.
    """

    subjects: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.worded(str)

    def worded(self, word: Callable[[object], str]) -> str:
        """Return the message, with each part as `word` puts it."""
        return ": ".join([*self.subjects, "".join(map(word, self.args))])


class InputError(FdcoreError, ValueError):
    """Bad input. The message says what to change."""


class MissingExtraError(FdcoreError, ImportError):
    """A feature needs an optional package that is not installed."""


class ResourceError(FdcoreError):
    """Good input met a full disk, too little memory or a cluster that failed."""


class Cancelled(FdcoreError):
    """The user stopped the work."""


@contextmanager
def about(subject: object) -> Iterator[None]:
    """Name the file or row at fault in the block's errors."""
    try:
        try:
            yield
        except OSError as error:
            raise InputError(f"{error.strerror or error}.") from error
    except (InputError, MissingExtraError) as error:
        if error.subjects[:1] != (str(subject),):
            error.subjects = (str(subject), *error.subjects)
        raise


def explained(error: Exception) -> FdcoreError:
    """Return any failure as an error that can be shown, for work that must go on without it."""
    if isinstance(error, FdcoreError):
        error.__cause__ = error.__context__ = None  # Tracebacks would keep samples in memory.
        return error.with_traceback(None)
    if isinstance(error, MemoryError):
        return ResourceError("It needs more memory than there is.")
    return FdcoreError(f"It failed unexpectedly ({type(error).__name__}: {error}).")


def import_extra(module: str, *, extra: str, feature: str) -> ModuleType:
    """Import an optional package, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"{feature} needs the '{extra}' extra. "
            f'In the fdcore folder, run: pip install ".[{extra}]"'
        ) from error
