"""Start the app on loopback, and drive it in Chromium.

Without Chromium these tests skip, or fail if `FDCORE_REQUIRE_BROWSER=1`.
`FDCORE_BROWSER_PATIENCE` is how many seconds a step may take.
"""

import os
import sys
from contextlib import ExitStack
from unittest.mock import patch
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

import fdcore
from fdcore.experiments.runs import RUNS, save_run
from fdcore.ui.runtime import state
from tests.app.driving import Tab, find_chromium, free_port, launch_chromium, serving
from tests.app.scripted import ScriptedTab


@pytest.fixture(scope="session", autouse=True)
def no_search_for_components():
    """Each AppTest would spend half a second reading every installed package. The app uses none."""
    with patch("streamlit.components.v2.manifest_scanner.scan_component_manifests", list):
        yield


@pytest.fixture(scope="session")
def browser():
    if find_chromium() is None:
        stop = pytest.fail if os.environ.get("FDCORE_REQUIRE_BROWSER") == "1" else pytest.skip
        stop("Chromium is neither on PATH nor named in FDCORE_CHROMIUM")
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture(scope="session")
def server_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("server")


@pytest.fixture(scope="session")
def start_server(browser, server_folder):
    """Start the server that the tests share, or restart it at the same address."""
    port = free_port()
    with ExitStack() as running:

        def start():
            running.close()
            return running.enter_context(serving(server_folder, port=port))

        yield start


@pytest.fixture(scope="session")
def server(start_server):
    return start_server()


@pytest.fixture(scope="session")
def profile(browser):
    """One browser profile for all tabs, so that the app's scripts are fetched once."""
    return browser.new_context(viewport={"width": 1366, "height": 900})


@pytest.fixture
def new_tab(profile, request):
    """Open tabs, and check afterwards that none showed a fault or left this machine."""
    tabs = []

    def open_tab(url=None, profile=profile):
        tabs.append(Tab(profile.new_page(), url or request.getfixturevalue("server")))
        return tabs[-1]

    yield open_tab
    errors = [error for tab in tabs for error in tab.errors()]
    for tab in tabs:
        tab.cancel_jobs().page.close()
    assert not [error for error in errors if "fault in fdcore" in error or "Traceback" in error]
    hosts = {urlsplit(request).hostname for tab in tabs for request in tab.requests}
    assert hosts <= {"127.0.0.1", None}


@pytest.fixture
def tab(new_tab):
    return new_tab()


@pytest.fixture(scope="module")
def link_to(server_folder):
    """Save a run on the server. Its link is the quickest way to give a tab data and a recipe."""
    saved = []
    places = {f"FDCORE_{name.upper()}": str(server_folder / name) for name in ("home", "cache")}

    def link(data, recipe):
        with patch.dict(os.environ, places):
            saved.append(save_run(fdcore.evaluate(data, recipe)))
        return f"?run={saved[-1].id}"

    yield link
    with patch.dict(os.environ, places):
        for run in saved:
            RUNS.delete(run.id)


@pytest.fixture
def app(monkeypatch):
    """The app without a server or a browser."""
    # AppTest leaves its script as the main module, which processes spawned later would run.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    monkeypatch.setattr(state, "_workspaces", state._workspaces)
    scripted = ScriptedTab()
    yield scripted
    for job in scripted.kept.jobs.values():
        job.cancel()
