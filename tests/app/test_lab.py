"""The Decompose, Tune, Features, Optimizers and Papers pages, checked against the library."""

import re
from urllib.parse import urlsplit

import numpy as np
import pytest
from numpy.testing import assert_allclose
from playwright.sync_api import expect

import fdcore
from fdcore.optimizers.comparison import compare_optimizers
from fdcore.optimizers.functions import TEST_FUNCTIONS
from fdcore.papers.experiments import reproduce
from fdcore.papers.leaks import leak_study
from fdcore.pipeline.exploring import explore_features
from fdcore.pipeline.study import Study
from tests.app import steps
from tests.app.driving import Tab
from tests.app.samples import RATE

ODD_LABEL = "<b>*worn* $x$"


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    """Two classes of two-channel recordings: a tone at 300 or 900 Hz, and noise."""
    folder, lines = tmp_path_factory.mktemp("lab"), ["file,label,sample_rate,channel"]
    for take, (label, hertz) in enumerate(2 * [("healthy", 300), (ODD_LABEL, 900)]):
        signals = np.random.default_rng(take).normal(size=(4 * RATE, 2))
        signals[:, 0] += 3 * np.sin(2 * np.pi * hertz * np.arange(4 * RATE) / RATE)
        np.savetxt(folder / f"{take}.csv", signals, delimiter=",", header="x,y", comments="")
        lines.append(f"{take}.csv,{label},{RATE},x|y")
    (folder / "rig.csv").write_text("\n".join(lines))
    return folder / "rig.csv"


@pytest.fixture(scope="module")
def own_workspace(profile, server, manifest):
    """The end of a link to those recordings, and so to the recipe with neither VMD nor an SVM."""
    tab = Tab(profile.new_page(), server).open("data").view("From a path")
    tab.fill("A manifest, or a folder or zip with a subfolder a class", manifest)
    tab.main.get_by_role("button", name="Load", exact=True).click()
    steps.expect_choice(tab, "recipe", "robust")
    query = urlsplit(tab.finished().page.url).query
    tab.page.close()
    return f"?{query}"


def press(tab, key, label):
    tab.keyed(key).get_by_text(label, exact=True).click()
    return tab.idle()


def click_point(tab, point, shown):
    def click():
        point.hover(force=True)
        point.click(force=True)

    tab.repeat(click, expect(shown).to_be_visible)


def test_modes_follow_the_sliders_and_reach_the_recipe(tab):
    tab.open("decompose").shows("VMD, K = 6, α = 2000")
    tab.keyed("decompose-modes").get_by_role("slider").press("ArrowLeft")
    tab.shows("VMD, K = 5, α = 2000").idle()
    tab.keyed("decompose-alpha").get_by_role("slider").press("ArrowRight")
    tab.shows("VMD, K = 5, α = 2500").idle()
    saved = steps.downloaded_table(tab, "modes-waveforms")
    expected = fdcore.vmd(saved["signal"].to_numpy(), 5, 2500, sample_rate=12_000)
    assert_allclose(saved.filter(like="mode").T, expected.modes, atol=1e-5)
    expect(tab.keyed("modes")).to_contain_text(f"{expected.center_frequencies[-1]:,.0f} Hz")

    tab.select("decompose-compare", "EMD").shows("EMD, 5 modes")
    table = steps.downloaded_table(tab.view("Table"), "modes-table")
    assert_allclose(table["Kurtosis"], expected.table()["Kurtosis"], rtol=1e-3)
    for view, name in {
        "Spectra": "spectra",
        "Envelopes": "envelopes",
        "Rebuild": "rebuilt",
    }.items():
        expect(tab.view(view).keyed(f"second-modes-{name}")).to_be_visible()
    expect(
        tab.view("Convergence").keyed("modes-centres").locator(".scatterlayer .trace")
    ).to_have_count(5)
    tab.click("Use in the recipe")
    steps.expect_choice(tab, "recipe", "olgto-vmd-svm, changed")
    tab.go("Features").shows("Decomposition: VMD, K = 5, α = 2500")
    tab.go("Decompose").shows("EMD, 5 modes")


def test_a_long_piece_regains_detail_in_a_dragged_range(tab, own_workspace):
    tab.open(f"decompose{own_workspace}").select("decompose-length", "(all)").shows(
        "0.000 to 4.000 s"
    )
    plot = tab.finished().keyed("modes").locator(".js-plotly-plot")
    spacing = "plot => plot.data[0].dx"
    assert plot.evaluate(spacing) is None  # Thinned lines list their own x.

    def drag():
        area = tab.keyed("modes").locator(".nsewdrag").first
        size = area.bounding_box()
        ends = [{"x": share * size["width"], "y": size["height"] / 2} for share in (0.3, 0.45)]
        area.drag_to(area, source_position=ends[0], target_position=ends[1], force=True, steps=4)

    tab.repeat(drag, expect(tab.keyed("decompose-zoom-all")).to_be_visible)
    expect(tab.keyed("modes").locator(".xtick").first).to_contain_text("1.")
    assert plot.evaluate(spacing) == 1 / RATE


def test_a_click_on_either_map_adopts_the_point(tab, own_workspace):
    tab.open(f"tune{own_workspace}").shows("The recipe has no VMD")
    tab.unfold("Ranges and budget").fill("Search iterations", 1)
    cells = tab.keyed("modes-map").locator(".scatterlayer .trace").first.locator(".point")
    expect(cells).to_have_count(8 * 25)
    expect(tab.keyed("modes-convergence")).to_be_visible()
    race, ground = (
        steps.downloaded_table(tab.finished(), f"modes-{n}") for n in ("optimizers", "map")
    )
    assert set(race["Optimizer"]) == {"OLGTO", "GTO", "IDBO", "Random"}
    assert_allclose(
        race["Gap to the map's best"], race["Fitness"] - ground["Fitness"].min(), atol=1e-12
    )
    click_point(tab, cells.nth(12 * 8 + 3), tab.main.get_by_text("The recipe uses"))
    adopted = re.search(r"K = \d+, α = \d+", tab.main.get_by_text("The recipe uses").inner_text())[
        0
    ]
    assert re.fullmatch(r"K = 6, α = 1[23]\d\d", adopted)
    tab.go("Decompose").shows(f"VMD, {adopted}")

    tab.select("recipe", re.compile("^robust$")).go("Tune").view("C and γ")
    expect(tab.keyed("svm-convergence")).to_be_visible()
    best = steps.downloaded_table(tab.finished(), "svm-map").iloc[0]
    tab.shows("The recipe has no SVM").click("Adopt the map's best")
    tab.shows(f"The recipe uses C = {best['C']:.6g}, γ = {best['γ']:.6g}")
    tab.click("Let the recipe search").shows("The recipe searches C and γ")


def test_a_search_goes_on_over_a_page_change_until_it_is_cancelled(tab, own_workspace):
    tab.open(f"tune{own_workspace}").unfold("Ranges and budget")
    tab.fill("Search population", 400).fill("Search iterations", 10_000)
    tab.go("Decompose")
    expect(tab.page.get_by_test_id("stSidebar")).to_contain_text("Searching and mapping")
    tab.go("Tune").keyed("cancel-map-modes").get_by_role("button").click()
    tab.shows("cancelled")
    expect(tab.keyed("modes-map")).to_have_count(0)


def test_a_click_on_a_point_shows_its_window(tab, own_workspace, manifest):
    space = explore_features(Study(fdcore.load_dataset(manifest), fdcore.load_recipe("robust")))
    tab.open(f"features{own_workspace}")
    expect(tab.keyed("feature-by-class")).to_contain_text(ODD_LABEL)
    steps.expect_choice(tab, "features-one", f"1. {space.ranking['feature'][0]}")
    third = tab.keyed("feature-by-class").get_by_text(space.ranking["feature"][2], exact=True)
    click_point(tab, tab.keyed("feature-ranking").locator(".point").nth(2), third)
    ranking = steps.downloaded_table(tab.view("Table"), "ranking")
    assert ranking["feature"].tolist() == space.ranking["feature"].tolist()
    expect(tab.view("Two features").keyed("feature-pair")).to_be_visible()

    traces = tab.view("t-SNE, PCA and LLE").keyed("feature-maps").locator(".scatterlayer .trace")
    expect(traces).to_have_count(3 * 2)
    click_point(tab, traces.nth(3).locator(".point").first, tab.keyed("picked-window"))
    stretch, _ = space.place(int(np.flatnonzero(space.labels == ODD_LABEL)[0]))
    heading = tab.keyed("picked-window").get_by_text(f"{ODD_LABEL} · {stretch.entry.name}, from")
    start = float(re.search(r"from (\S+) s", heading.inner_text())[1])
    expect(tab.keyed("window").locator(".js-line")).to_have_count(2 * 2)
    tab.click("Decompose it").shows(f"{stretch.entry.name}, x, {start:.3f} to")


def test_a_race_with_a_shifted_optimum_and_an_improvement_off(tab):
    tab.open("optimizers").unfold("Size and budget").fill("Iterations", 10).fill("Trials", 3)
    press(tab, "race-idbo", "Lévy flight")
    press(tab, "race-shifted", "Shift the optimum").shows("Sphere, shifted, 30 variables")
    shown = steps.downloaded_table(tab.finished(), "race-results").set_index("Method")
    sphere = TEST_FUNCTIONS["sphere"].shifted()
    methods = {"IDBO": ("idbo", {}), "IDBO without Lévy flight": ("idbo", {"levy_flight": False})}
    expected = compare_optimizers(
        sphere, sphere.bounds(30), methods=methods, trials=3, population=30, iterations=10
    )
    assert_allclose(shown["Mean"][list(methods)], expected.values.mean(axis=1))
    views = {
        "Swarm": "swarm",
        "Plain and shifted": "plain-and-shifted",
        "Improvements": "improvements",
    }
    for view, key in views.items():
        expect(tab.view(view).keyed(key)).to_be_visible()
    expect(tab.keyed("improvements")).to_contain_text("OLGTO without osprey move")


def test_papers_show_three_columns_and_a_leak_moves_the_score(tab, own_workspace, manifest):
    tab.open(f"papers{own_workspace}")
    expect(tab.keyed("olgto-bearing-figure")).to_contain_text("our run without leaks")
    shown = steps.downloaded_table(tab.finished(), "olgto-bearing-table")
    expected = reproduce("olgto-bearing", manifest, quick=True).table()
    assert_allclose(shown.iloc[:, 1:4], expected.iloc[:, 1:4])
    press(tab, "papers-budget", "Full").shows("A full run takes")
    press(tab, "papers-budget", "Quick").view("Leaks")

    press(tab, "leaks-same", "Make all classes identical")
    press(tab, "leak-shuffled_windows", "Shuffled windows")
    press(tab, "leak-per_class_settings", "Settings per class").shows(
        "In effect: Settings per class."
    )
    study = leak_study(manifest, same_record=True, quick=True)
    leaky = study.score(per_class_settings=True).accuracy
    assert leaky > 0.5
    expect(tab.main.get_by_test_id("stMetricValue")).to_have_text(
        ["50.0%", f"{leaky:.1%}", "50.0%"]
    )
    expect(tab.keyed("each-leak")).to_be_visible()
