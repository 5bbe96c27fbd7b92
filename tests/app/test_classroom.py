import os
import zipfile
from io import BytesIO
from unittest.mock import patch

import pytest
from playwright.sync_api import expect

import fdcore
from fdcore.experiments.runs import RUNS
from fdcore.ui.runtime.classroom import MAX_UPLOAD_MB
from tests.app import steps
from tests.app.driving import find_nginx, proxying, serving
from tests.app.samples import QUICK, RATE, class_files, write_files, zipped


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    return tmp_path_factory.mktemp("school")


@pytest.fixture(scope="module")
def classroom(browser, school):
    with serving(school, "--classroom") as url:
        yield url


@pytest.fixture(scope="module")
def restarted(browser, school):
    """A later server with the same files, which also knows that it is served under /class."""
    with serving(school, "--classroom", STREAMLIT_SERVER_BASE_URL_PATH="class") as url:
        yield url


@pytest.fixture(scope="module")
def public_run(school):
    """Nobody's run on built-in data, whose link spares a tab the slow first recipe."""
    with patch.dict(os.environ, FDCORE_HOME=str(school / "home")):
        return fdcore.save_run(fdcore.evaluate("simulated-bearing", QUICK))


@pytest.fixture
def other_profile(browser):
    """Another person's browser."""
    profile = browser.new_context(viewport={"width": 1366, "height": 900})
    yield profile
    profile.close()


def saved_runs(tab):
    return tab.finished().go("Compare").cancel_jobs().view("Saved runs")


def test_a_visitors_work_stays_theirs_until_they_share_it(
    other_profile, new_tab, classroom, restarted, school
):
    owner = new_tab(classroom).open("data")
    steps.upload_zip(owner, class_files(), "private")
    steps.use_upload(owner, "private")
    link = steps.save_run(owner.go("Pipeline").shows("Lowest recall").finished(), "mine")
    _, packed = owner.download(owner.keyed("result-notebook").get_by_role("button"))
    with zipfile.ZipFile(BytesIO(packed)) as archive:
        assert not [name for name in archive.namelist() if school.name in str(archive.read(name))]
    assert "fdcore" not in owner.page.evaluate("document.cookie")
    address = owner.page.url
    owner.page.goto("about:blank")

    other = new_tab(classroom, other_profile).open(address).shows("data and recipe are gone")
    steps.expect_choice(other, "data", "Simulated bearing rig")
    saved_runs(other).shows("No run is saved yet")
    other.open(link).shows("Saved as mine").shows("without its recordings").finished()
    steps.expect_choice(other, "data", "Simulated bearing rig")
    expect(other.main.get_by_text("Share the recordings")).to_have_count(0)
    saved_runs(other).click("Take off my list").shows("No run is saved yet")
    # Saving the result as one's own gives no claim to its recordings.
    other.open(steps.save_run(other.go("Pipeline"), "copy")).shows("are not here")
    other.page.goto("about:blank")

    link = link.replace(classroom, f"{restarted}/class")
    steps.expect_choice(owner.open(link), "data", "private")
    saved_runs(owner).main.get_by_text("Share the recordings too").click()
    owner.idle()
    steps.expect_choice(other.open(link), "data", "private")
    owner.click("Delete").page.get_by_role("button", name="Delete for good").click()
    owner.shows("No run is saved yet")
    other.open(link).shows("No run is saved under that id")


@pytest.mark.skipif(find_nginx() is None, reason="nginx is not installed")
@pytest.mark.parametrize("knows_path", [False, True], ids=["proxy strips it", "app knows it"])
def test_a_run_stays_its_owners_behind_a_proxy_under_a_base_path(
    other_profile, new_tab, classroom, restarted, public_run, tmp_path, knows_path
):
    with proxying(tmp_path, restarted if knows_path else f"{classroom}/") as url:
        tab = new_tab(url, other_profile).open(f"?run={public_run.id}").click("Run")
        link = steps.save_run(tab.shows("Save run").finished(), "mine")
        assert link.startswith(f"{url}/?run=")
        saved_runs(tab.open(link).shows("Saved as mine")).shows("Delete")
        expect(tab.keyed("run-link").locator("code")).to_have_text(link)
        (cookie,) = (one for one in other_profile.cookies() if one["name"] == "fdcore_visitor")
        assert (cookie["path"], cookie["httpOnly"], cookie["sameSite"]) == ("/class", True, "Lax")


def test_a_visitor_neither_reads_nor_sees_the_servers_paths(
    new_tab, classroom, school, public_run, monkeypatch
):
    teachers = write_files(school / "teachers", class_files())
    manifest = f"path,label,sample_rate\n{teachers}/worn/1.csv,worn,{RATE}\n"
    tab = new_tab(classroom).open("data")
    expect(tab.main.get_by_text("From a path")).to_have_count(0)
    large = zipped({"zeros.csv": bytes(MAX_UPLOAD_MB * 10**6 + 1)})
    tab.upload(tab.keyed("drop-files"), {"list.csv": manifest.encode(), "large.zip": large})
    tab.shows("outside the uploaded files").shows("this server has room for")
    expect(tab.keyed("upload-table")).to_have_count(0)
    tab.view("CWRU bearings").click("MB and use").shows("whoever runs this server")
    assert school.name not in tab.main.inner_text()

    tab.open(f"diagnose?run={public_run.id}").shows("One file or many")
    expect(tab.main.get_by_text("Or a file, folder or zip path")).to_have_count(0)

    rows = [f"{name},{name.split('/')[0]},{RATE}" for name in class_files()]
    (teachers / "exam.csv").write_text("\n".join(["path,label,sample_rate", *rows]))
    monkeypatch.setenv("FDCORE_HOME", str(school / "home"))
    run = fdcore.save_run(fdcore.evaluate(teachers / "exam.csv", QUICK))
    tab.open(f"?run={run.id}").shows("without its recordings")
    steps.expect_choice(tab, "data", "Simulated bearing rig")
    _, packed = tab.download(tab.keyed("result-notebook").get_by_role("button"))
    assert school.name.encode() not in zipfile.ZipFile(BytesIO(packed)).read("fdcore-run.ipynb")
    RUNS.delete(run.id)
