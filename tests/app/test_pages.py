"""What must hold on every page."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import fdcore
from fdcore.pipeline.exploring import explore_features
from fdcore.pipeline.study import Study
from fdcore.ui.lessons.course import load_lesson
from fdcore.ui.shell import PAGES
from tests.app import steps
from tests.app.driving import Tab
from tests.app.samples import QUICK, RATE, tone_file, write_files

# Each has other recordings, classes and folds.
RIGS = {"three loads": (("healthy", "worn"), 3), "two loads": (("good", "bent", "loose"), 2)}
RECIPE = QUICK.replace({"search.iterations": 1, "search.population": 4})
each_page = pytest.mark.parametrize("info", PAGES, ids=lambda info: info.title)


@pytest.fixture(scope="module")
def manifests(tmp_path_factory):
    found = {}
    for name, (labels, loads) in RIGS.items():
        rows = [(label, load) for label in labels for load in range(loads)]
        files = {
            f"{label}{load}.csv": tone_file(200 + 500 * labels.index(label), seed, level=0.2)
            for seed, (label, load) in enumerate(rows)
        }
        lines = [f"{label}{load}.csv,{label},{RATE},load {load}" for label, load in rows]
        files[f"{name}.csv"] = "\n".join(["path,label,sample_rate,condition", *lines]).encode()
        found[name] = write_files(tmp_path_factory.mktemp("rig"), files) / f"{name}.csv"
    return found


@pytest.fixture(scope="module")
def workspace(profile, server, link_to, manifests):
    """The end of an address that has both rigs and `RECIPE` on offer, and controls off default."""
    tab = Tab(profile.new_page(), server)
    link = link_to(manifests["two loads"], RECIPE.replace({"windows.length": 256}))
    tab.open(link).finished().fill("Window length (samples)", 512)
    link = link_to(manifests["three loads"], RECIPE.replace({"windows.length": 1024}, name="long"))
    tab.open(f"features{link}&{urlsplit(tab.page.url).query}")
    steps.expect_choice(tab, "data", "three loads")
    tab.select("lab-fold", "Fold 2 of 3").go("Decompose").select("decompose-recording", "healthy1")
    query = urlsplit(tab.page.url).query
    tab.page.close()
    return f"?{query}"


# Their controls' options follow the data, and a browser would keep showing the old ones.
@pytest.mark.parametrize(
    "info",
    [info for info in PAGES if info.title in ("Pipeline", "Decompose", "Features")],
    ids=lambda info: info.title,
)
def test_each_control_shows_what_is_computed_after_data_and_recipe_change(
    tab, workspace, manifests, info
):
    tab.open(info.title.lower() + workspace)
    expect(tab.main.locator("h1")).to_have_text(info.title)
    for name in info.lessons:
        expect(tab.page.get_by_test_id("stSidebar")).to_contain_text(load_lesson(name).title)
    tab.select("recipe", "quick").select("data", "two loads")
    assert tab.finished().errors() == []

    data = fdcore.load_dataset(manifests["two loads"])
    if info.title == "Pipeline":
        steps.expect_score(tab, fdcore.evaluate(data, RECIPE))
    elif info.title == "Decompose":
        steps.expect_choice(tab, "decompose-recording", "good · good1.csv")
        steps.expect_choice(tab, "decompose-length", "512 samples (one window)")
        tab.keyed("decompose-n_modes").get_by_role("slider").press("ArrowLeft")
        tab.shows("K = 5").shows(f"good1.csv, 0.000 to {512 / RATE:.3f} s")
    elif info.title == "Features":
        steps.expect_choice(tab, "lab-fold", "Fold 2 of 2")
        best = explore_features(Study(data, RECIPE), fold=1).ranking["feature"][0]
        steps.expect_choice(tab, "features-one", f"1. {best}")

    # After a reload, the browser has nothing to go by but what the server computes with.
    before = _settled_controls(tab)
    tab.page.reload()
    assert _settled_controls(tab.ready()) == before
    assert before


def _settled_controls(tab):
    """Streamlit fetches each kind of widget on first use, and draws a skeleton meanwhile."""
    expect(tab.finished().main.get_by_test_id(re.compile("Skeleton"))).to_have_count(0)
    return tab.controls()


@each_page
def test_a_first_visit_opens_on_a_picture(app, info):
    app.go(info.title).finished()
    assert app.figures or app.tables
    assert not app.test.error


@pytest.mark.parametrize("title", ["Data", "Tune", "Compare", "Diagnose"])
def test_other_pages_follow_a_change_of_data_and_recipe(app, manifests, title):
    app.kept.inputs["tune-detail"] = 13
    for manifest, length in zip(manifests.values(), (1024, 512), strict=True):
        app.kept.data = fdcore.load_dataset(manifest)
        app.kept.recipe = RECIPE.replace({"windows.length": length})
        assert not app.go(title).finished().test.error


def test_back_returns_to_the_page_before(tab):
    tab.open("data").go("Decompose")
    tab.page.go_back()
    expect(tab.main.locator("h1")).to_have_text("Data")
