"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

import fdcore

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def page_id(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=page_id)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in examples(page):
        exec(compile(example, str(page), "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_manual_names_every_setting_and_public_name():
    recipes = (ROOT / "docs" / "recipes.md").read_text(encoding="utf-8")
    assert [name for name in fdcore.Recipe().settings() if f"`{name}`" not in recipes] == []
    api = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in fdcore.__all__ if name not in api and name != "__version__"] == []
