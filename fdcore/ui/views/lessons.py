"""A lesson's text, code, controls and output. Each cell is a job of its own."""

import re
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st
from plotly.graph_objects import Figure

from fdcore.core.display import MAX_ROWS_SHOWN, Displayable, Summarised
from fdcore.ui.lessons.course import Control, Lesson
from fdcore.ui.lessons.running import CellRun, run_cell
from fdcore.ui.runtime import jobs, state
from fdcore.ui.widgets.inputs import choose, remembered
from fdcore.ui.widgets.output import chart, download, facts

_ANSWER = re.compile(r"<details><summary>(.+?)</summary>(.+?)</details>", re.DOTALL)
_LESSON_LINK = re.compile(r"\]\(\d+-([\w-]+)\.ipynb\)")


def show_lesson(lesson: Lesson, *, with_code: bool) -> None:
    values: dict[str, object] = {}
    runs: dict[int, CellRun] = {}
    waiting = False
    for index, cell in enumerate(lesson.cells):
        with st.container():
            if not cell.is_code:
                _show_text(cell.source.removeprefix(f"# {lesson.title}"))
                continue
            listing = st.container()
            if cell.controls:
                values |= _show_controls(lesson, cell.controls)
            if with_code:
                listing.code(cell.code(values))
            name, program = f"lesson-cell-{index}", lesson.program(index, values)
            if not waiting:
                work = partial(run_cell, program[-1], [runs[needed] for needed in cell.needs])
                waiting = jobs.live_value(name, program, work, title="Running this step") is None
            else:
                st.container()  # In the job's place, so that a figure below it is not drawn anew.
            if (last := jobs.last_result(name)) and last.key == program:
                runs[index] = last.value
                _show_output(last.value, key=f"{lesson.path.stem}-{index}")


def _show_text(text: str) -> None:
    token = f"{state.TOKEN_PARAMETER}={state.workspace().token}"
    first, *folded = _ANSWER.split(_LESSON_LINK.sub(rf"](lessons?lesson=\1&{token})", text))
    st.markdown(first, anchors=False)
    for title, answer, after in zip(folded[::3], folded[1::3], folded[2::3], strict=True):
        st.expander(title, type="compact").markdown(answer)
        st.markdown(after, anchors=False)


def _show_controls(lesson: Lesson, controls: tuple[Control, ...]) -> dict[str, object]:
    values: dict[str, object] = {}
    columns = st.container(border=True).columns(max(2, len(controls)), gap="medium")
    for column, control in zip(columns, controls, strict=False):
        label, default = control.label, control.default
        key = f"lesson-{lesson.path.stem}-{control.name}"
        with column:
            if isinstance(default, bool):
                value = remembered(st.toggle, label, key=key, default=default)
            elif isinstance(default, str):
                titles = {option: option for option in control.options}
                value = choose(label, titles, key=key, default=default)
            else:
                value = remembered(
                    st.select_slider, label, key=key, default=default, options=control.options
                )
        values[control.name] = value
    return values


def _show_output(run: CellRun, *, key: str) -> None:
    if run.printed:
        st.container(key=f"printed-{key}").code(run.printed, language=None, wrap_lines=True)
    value: Any = run.value
    if isinstance(value, Figure):
        chart(value, key=f"figure-{key}")
    elif isinstance(value, Summarised):
        facts(value.summary())
        if isinstance(value, Displayable):
            _show_table(value.table())
    elif isinstance(value, pd.DataFrame):
        _show_table(value)
    elif isinstance(value, Path):
        download(value.name, value.read_bytes, value.name)
    elif hasattr(value, "_repr_svg_"):
        st.image(value._repr_svg_())
    elif value is not None:
        st.text(repr(value))


def _show_table(frame: pd.DataFrame) -> None:
    numbers = frame.select_dtypes("float").columns
    st.dataframe(
        frame.style.format("{:.5g}", subset=numbers, na_rep=""),
        hide_index=isinstance(frame.index, pd.RangeIndex) and frame.index.name is None,
        height="content" if len(frame) < MAX_ROWS_SHOWN else "auto",
        placeholder="",
    )
