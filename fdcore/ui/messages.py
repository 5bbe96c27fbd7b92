"""Messages in which users' text stays text, and no traceback shows."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath

import streamlit as st

from fdcore.core.errors import FdcoreError, SettingName
from fdcore.ui.runtime.classroom import in_classroom

_WORD_JOINER = "\u2060"


def literal(text: object) -> str:
    """Escape text for anything that renders Markdown: labels, alerts, captions, metrics."""
    # Links, emoji and icons are spotted after escapes are read, so they are broken up unseen.
    broken = re.sub(r"(:(?=\S)|@|(?i:www)(?=\.))", rf"\1{_WORD_JOINER}", str(text))
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(broken.split()))


def in_page_words(part: object) -> str:
    """Call a setting what its field is called, and in a classroom hide the server's folders."""
    # Imported late, since the first page is drawn before the libraries have loaded.
    from fdcore.ui.labels import setting_label

    if isinstance(part, SettingName) and part:
        return f"“{setting_label(part)}”"
    return f"…/{part.name}" if isinstance(part, PurePath) and in_classroom() else str(part)


def describe_error(error: BaseException) -> str:
    if isinstance(error, FdcoreError):
        return error.worded(in_page_words)
    if isinstance(error, MemoryError):
        return "That needs more memory than there is. Try fewer or shorter windows."
    return (
        "That did not work, because of a fault in fdcore. Your data and settings are kept. "
        "The details are in the terminal that runs the app."
    )


def show_error(error: BaseException, *, then: str = "") -> None:
    lines = f"{describe_error(error)} {then}".splitlines()
    st.error("  \n".join(map(literal, lines)), icon=":material/error:")


def show_unexpected(error: Exception) -> bool:
    """Stand in for Streamlit's traceback. Streamlit has logged the error already."""
    show_error(error)
    return True


@contextmanager
def showing_errors() -> Iterator[None]:
    """Show what went wrong in the block, and let the rest of the page go on."""
    try:
        yield
    except FdcoreError as error:
        show_error(error)


def note(text: object) -> None:
    """A quiet sentence that may hold users' text."""
    st.caption(literal(text))


def explain(sentence: str, details: str = "") -> None:
    """Say what a picture shows. `details` is Markdown with equations, one click away."""
    st.caption(sentence)
    if details:
        with st.expander("How it is calculated", type="compact"):
            st.markdown(details)
