import re

import nbformat
import pytest
from playwright.sync_api import expect

import fdcore
from tests.app import steps
from tests.app.samples import ENDLESS, QUICK


@pytest.fixture
def quick_tab(tab, link_to):
    return tab.open(link_to("simulated-bearing", QUICK)).finished()


def seconds_running(tab):
    status = tab.keyed("job-evaluate")
    expect(status).to_contain_text(re.compile(r"· [1-9]\d* s"))
    return int(re.search(r"· (\d+) s", status.inner_text())[1])


def test_the_app_opens_on_the_librarys_result_and_shows_its_mistakes(tab):
    tab.open()
    result = fdcore.evaluate("simulated-bearing", "olgto-vmd-svm")
    steps.expect_score(tab, result)
    tab.shows("The data are simulated")
    mistakes = result.windows().query("true != predicted").groupby(["true", "predicted"]).size()
    (true, predicted), count = next(iter(mistakes.items()))
    cells = tab.keyed("confusion").locator(".trace").last.locator(".textpoint")
    order = [(result.classes.index(t), result.classes.index(p)) for t, p in mistakes.index]
    cells.nth(sorted(order).index(order[0])).click(force=True)
    expect(tab.keyed("cell")).to_contain_text(f"{count} windows of {true} labelled {predicted}")
    expect(tab.keyed("window-waveform")).to_be_visible()
    for view, key in {
        "Split": "split",
        "Convergence": "convergence-1",
        "Stages": "download-stages.csv",
    }.items():
        expect(tab.view(view).keyed(key)).to_be_visible()
    assert steps.predictions(tab) == result.windows()["predicted"].tolist()


def test_a_change_dates_the_result_and_reruns_only_its_stage(quick_tab):
    tab, before = quick_tab, fdcore.evaluate("simulated-bearing", QUICK)
    tab.select("setting-classifier.name", "Random forest")
    length = tab.main.get_by_role("textbox", name="Window length")
    length.fill("-5")
    tab.click("Run").shows("Nothing runs until").shows("greater than 0").click("Run").finished()
    expect(length).to_have_value("-5")
    tab.shows("Out of date").fill("Window length (samples)", 512)
    assert tab.errors() == []
    tab.shows("Classifier: Nearest neighbours → Random forest").click("Run")
    changed = QUICK.replace(classifier="forest")
    steps.expect_score(tab, fdcore.evaluate("simulated-bearing", changed))
    tab.shows(f"previous run {before.accuracy:.1%}").shows("features: cached")

    _, recipe = tab.download(tab.keyed("result-recipe").get_by_role("button"))
    assert not fdcore.Recipe.from_toml(recipe).differences(changed)
    name, notebook = tab.download(tab.keyed("result-notebook").get_by_role("button"))
    assert name.endswith(".ipynb")
    assert any("forest" in cell.source for cell in nbformat.reads(notebook.decode(), 4).cells)

    tab.unfold("Recipe file").upload(tab.keyed("drop-recipe"), {"bad.toml": b"seed = 'many'"})
    tab.shows("The recipe is not valid")
    steps.expect_choice(tab, "setting-classifier.name", "Random forest")


def test_a_search_outlives_a_slider_a_page_change_and_a_reload_until_cancel(quick_tab):
    tab = quick_tab
    steps.open_recipe(tab, ENDLESS)
    tab.click("Run")
    expect(tab.keyed("curve-evaluate")).to_be_visible()

    tab.unfold("Split and windows")
    tab.main.get_by_role("slider", name="Window overlap").press("ArrowRight")
    expect(tab.keyed("setting-windows.overlap-real")).to_contain_text("0.51")
    tab.go("Data")
    expect(tab.page.get_by_test_id("stSidebar")).to_contain_text("Training and testing")
    before = seconds_running(tab.go("Pipeline"))
    tab.page.reload()
    status = tab.ready().keyed("job-evaluate").inner_text()
    assert int(re.search(r"· (\d+) s", status)[1]) >= before
    steps.expect_choice(tab, "recipe", "endless")
    expect(tab.keyed("setting-windows.overlap-real")).to_contain_text("0.51")

    tab.click("Cancel").shows("cancelled")


def test_two_tabs_from_one_link_compute_at_once_and_go_their_own_ways(quick_tab, new_tab):
    first, second = quick_tab, new_tab().open(quick_tab.page.url)
    steps.expect_choice(second, "recipe", "quick")
    assert second.page.url != first.page.url
    lengths = {first: 300, second: 400}
    for tab, length in lengths.items():
        tab.fill("Window length (samples)", length).shows("Out of date")
    for tab in lengths:
        tab.keyed("run").get_by_role("button").click()
    for tab, length in lengths.items():
        result = fdcore.evaluate("simulated-bearing", QUICK.replace({"windows.length": length}))
        steps.expect_score(tab, result)
        tab.shows(f"tested on {result.summary()['Tested on']}")


def test_after_a_restart_a_tab_says_what_is_gone_and_a_runs_link_brings_it_back(
    quick_tab, start_server
):
    tab = quick_tab.select("data", "Simulated gearbox")
    result = fdcore.evaluate("simulated-gearbox", QUICK)
    steps.expect_score(tab, result)
    link = steps.save_run(tab, "kept")
    start_server()
    tab.keyed("run").get_by_role("button").click()
    tab.shows("data and recipe are gone").idle()
    steps.expect_choice(tab, "recipe", "olgto-vmd-svm")
    steps.expect_choice(tab, "setting-decomposition.method", "VMD")

    tab.open(link)
    steps.expect_choice(tab, "data", "Simulated gearbox")
    steps.expect_choice(tab, "recipe", "quick")
    steps.expect_score(tab, result)
    tab.shows("Saved as kept")
