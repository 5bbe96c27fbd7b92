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
from fdcore.ui.widgets.inputs import bound
from fdcore.ui.widgets.output import chart, download, facts

CONTROL_WIDTH = 280

_ANSWER = re.compile(r"<details><summary>(.+?)</summary>(.+?)</details>", re.DOTALL)
_LESSON_LINK = re.compile(r"\]\(\d+-([\w-]+)\.ipynb\)")


def show_lesson(lesson: Lesson, *, with_code: bool) -> None:
    values = _values(lesson)
    _show_all_controls(lesson, values)
    runs: dict[int, CellRun] = {}
    waiting = False
    for index, cell in enumerate(lesson.cells):
        with st.container():
            if not cell.is_code:
                _show_text(cell.source.removeprefix(f"# {lesson.title}"))
                continue
            with st.container():
                if with_code:
                    st.code(cell.code(values))
            if cell.controls:
                with st.container(border=True, horizontal=True, gap="medium"):
                    for control in cell.controls:
                        _show_control(lesson, control, values[control.name])
            # A cell runs again once its code has changed, or a cell that it needs has run again.
            name, code = f"lesson-cell-{index}", cell.code(values)
            earlier = [runs[needed] for needed in cell.needs if needed in runs]
            if not waiting:
                work = partial(run_cell, code, earlier)
                run = jobs.live_value(name, (code, earlier), work, title="Running this step")
                waiting = run is None
            else:
                st.container()  # In the job's place, so that a figure below it is not drawn anew.
            if (last := jobs.last_result(name)) and last.key == (code, earlier):
                runs[index] = last.value
                _show_output(last.value, key=f"{lesson.path.stem}-{index}")


def _show_text(text: str) -> None:
    token = f"{state.TOKEN_PARAMETER}={state.workspace().token}"
    first, *folded = _ANSWER.split(_LESSON_LINK.sub(rf"](lessons?lesson=\1&{token})", text))
    st.markdown(first, anchors=False)
    for title, answer, after in zip(folded[::3], folded[1::3], folded[2::3], strict=True):
        st.expander(title, type="compact").markdown(answer)
        st.markdown(after, anchors=False)


def _values(lesson: Lesson) -> dict[str, object]:
    chosen = state.workspace().inputs
    return {
        name: chosen.get(_key(lesson, control), control.default)
        for name, control in lesson.controls.items()
    }


def _show_all_controls(lesson: Lesson, values: dict[str, object]) -> None:
    """Keep every control in reach, since an exercise may need one that lies far above."""
    defaults = {_key(lesson, control): control.default for control in lesson.controls.values()}
    corner = st.container(key="all-controls", horizontal_alignment="right")
    with corner.popover("All controls", icon=":material/tune:"):
        for name, control in lesson.controls.items():
            _show_control(lesson, control, values[name], suffix="-again")
        st.button("Reset them", on_click=state.workspace().inputs.update, args=(defaults,))


def _show_control(lesson: Lesson, control: Control, value: object, suffix: str = "") -> None:
    key, chosen = _key(lesson, control), state.workspace().inputs
    widget: Any = st.selectbox if isinstance(value, str) else st.select_slider
    options: dict[str, Any] = {"options": control.options}
    if isinstance(value, bool):
        widget, options = st.toggle, {}
    bound(
        widget, control.label, key=key + suffix, value=value, width=CONTROL_WIDTH,
        on_change=lambda new: chosen.update({key: new}), **options,
    )  # fmt: skip


def _key(lesson: Lesson, control: Control) -> str:
    return f"lesson-{lesson.path.stem}-{control.name}"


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
