"""The Lessons page. test_notebooks.py checks the lessons themselves."""

import gc
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

from fdcore.ui.lessons import course
from fdcore.ui.lessons.course import COURSE, load_lesson, read_lesson
from fdcore.ui.runtime.server import job_queue
from tests.lessons import Reader


def printed(app):
    return "\n".join(block.value for block in app.test.code if block.language == "plaintext")


@pytest.mark.parametrize("name", COURSE[:2])
def test_the_page_shows_what_a_lesson_prints_and_draws(app, name):
    lesson = load_lesson(name)
    control = list(lesson.controls.values())[2]
    values = {control.name: control.options[-1]}
    app.go("Lessons", lesson=name).finished().set(control.label, control.options[-1]).finished()
    reader = Reader(lesson)
    assert printed(app) == reader.printed(**values).strip() != reader.printed().strip()
    figures = [run.value for run in reader.runs(**values).values() if hasattr(run.value, "data")]
    assert len(app.figures) == len(figures)
    assert printed(app.click("Reset them").finished()) == reader.printed().strip()


@pytest.fixture
def lesson_of(monkeypatch, tmp_path):
    """Put lessons with these cells in the place of the course's first ones."""

    def write(name, *sources):
        cells = [new_markdown_cell(f"# {name}"), *map(new_code_cell, sources)]
        nbformat.write(new_notebook(cells=cells), tmp_path / f"{name}.ipynb")
        written[name] = read_lesson(tmp_path / f"{name}.ipynb")

    written = {}
    monkeypatch.setattr(course, "load_lesson", lambda name: written.get(name) or load_lesson(name))
    return write


def test_a_lessons_files_last_as_long_as_its_output_and_no_longer(app, lesson_of):
    lesson_of(
        COURSE[0],
        "import pathlib, tempfile\nscratch = tempfile.TemporaryDirectory()",
        "note = pathlib.Path(scratch.name) / 'note.txt'\nnote.touch()\nprint(note)",
    )
    lesson_of(COURSE[1], "print('another lesson')")
    first = Path(printed(app.go("Lessons").finished()))
    app.go("Lessons", lesson=COURSE[1]).finished()
    second = Path(printed(app.go("Lessons", lesson=COURSE[0]).finished()))
    gc.collect()
    assert (first.exists(), second.exists()) == (False, True)


def test_a_long_cell_is_a_job_with_the_classrooms_limit(app, lesson_of, monkeypatch):
    endless = "fdcore.minimize(lambda x: x @ x, [(1, 2)] * 50, iterations=10**5, method='random')"
    lesson_of(COURSE[0], "import fdcore\nprint('before')", endless, "print('after')")
    monkeypatch.setattr(job_queue(), "most_minutes", 0.01)
    app.go("Lessons").finished()
    assert "A job may take 0.01 minutes" in app.text
    assert printed(app) == "before"


def test_visitors_have_their_own_lessons(new_tab, browser):
    first = new_tab().open("decompose")
    first.page.get_by_test_id("stSidebar").get_by_role("link", name="Lesson 8").click()
    first.shows("Centres: 30, 120, 310 Hz").finished()
    first.keyed("lesson-8-vmd-n_modes").get_by_role("slider").press("ArrowLeft")
    first.shows("Centres: 30, 310 Hz").finished()
    answer = first.main.get_by_text("the missing tone is plain to see")
    expect(answer).to_be_hidden()
    first.main.locator("summary").first.click()
    expect(answer).to_be_visible()
    name, content = first.download(first.main.get_by_role("button", name="Notebook"))
    assert (name, content) == ("8-vmd.ipynb", load_lesson("vmd").path.read_bytes())

    second = new_tab(profile=browser.new_context()).open("lessons?lesson=vmd")
    second.shows("Centres: 30, 120, 310 Hz")
    first.page.reload()
    first.ready().shows("Centres: 30, 310 Hz").finished()
    first.main.get_by_role("link", name="Next").click()
    expect(first.main.get_by_role("heading", name="9. Swarm")).to_be_in_viewport()
    first.page.go_back()
    first.shows("Centres: 30, 310 Hz")
