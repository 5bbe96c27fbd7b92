"""Take the notebooks' lessons in the browser, with controls in place of typing."""

import streamlit as st

from fdcore.ui.lessons.course import COURSE, load_lesson
from fdcore.ui.runtime import state
from fdcore.ui.shell import PAGES, lesson_link
from fdcore.ui.views.lessons import show_lesson
from fdcore.ui.widgets.inputs import bound, remembered
from fdcore.ui.widgets.output import download

READING_WIDTH = 860
# Streamlit would keep the place at which the last lesson was left.
TO_THE_TOP = "<script>document.querySelector('[data-testid=stMain]').scrollTo(0, 0) // {}</script>"

chosen = state.workspace().inputs
if st.query_params.get("lesson") in COURSE:
    chosen["lesson"] = st.query_params["lesson"]
name = chosen.get("lesson", COURSE[0])
lesson = load_lesson(name)

with st.container(width=READING_WIDTH):
    with st.container(horizontal=True, vertical_alignment="center"):
        bound(
            st.selectbox, "Lesson", key="lesson", value=name, options=COURSE, width=400,
            format_func=lambda other: load_lesson(other).title, label_visibility="collapsed",
            on_change=lambda other: st.query_params.update(lesson=other),
        )  # fmt: skip
        with_code = remembered(st.toggle, "Show the code", key="lesson-code", default=True)
        download("Notebook", lesson.path.read_bytes, lesson.path.name)
    st.header(lesson.title, anchor=False)
    st.html(TO_THE_TOP.format(name), unsafe_allow_javascript=True)
    with st.container(key=f"lesson-{name}"):
        show_lesson(lesson, with_code=with_code)
    st.divider()
    with st.container(horizontal=True):
        for following in COURSE[COURSE.index(name) + 1 :][:1]:
            lesson_link(following, "Next: ")
        for page in PAGES:
            if name in page.lessons:
                st.page_link(page.file, label=f"The {page.title} page")
