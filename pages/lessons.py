"""Take the notebooks' lessons in the browser, with controls in place of typing."""

import streamlit as st

from fdcore.ui.lessons.course import COURSE, load_lesson
from fdcore.ui.runtime import state
from fdcore.ui.shell import PAGES, lesson_link
from fdcore.ui.views.lessons import show_lesson
from fdcore.ui.widgets.inputs import choose, remembered
from fdcore.ui.widgets.output import download

READING_WIDTH = 860

if (linked := st.query_params.pop("lesson", None)) is not None:
    state.workspace().inputs["lesson"] = linked

with st.container(width=READING_WIDTH):
    with st.container(horizontal=True, vertical_alignment="center"):
        titles = {name: load_lesson(name).title for name in COURSE}
        name = choose("Lesson", titles, key="lesson", label_visibility="collapsed", width=400)
        lesson = load_lesson(name)
        with_code = remembered(st.toggle, "Show the code", key="lesson-code", default=True)
        download("Notebook", lesson.path.read_bytes, lesson.path.name)
    st.header(lesson.title, anchor=False)
    with st.container(key=f"lesson-{name}"):
        show_lesson(lesson, with_code=with_code)
    st.divider()
    with st.container(horizontal=True):
        for following in COURSE[COURSE.index(name) + 1 :][:1]:
            lesson_link(following, "Next: ")
        for page in PAGES:
            if name in page.lessons:
                st.page_link(page.file, label=f"The {page.title} page")
