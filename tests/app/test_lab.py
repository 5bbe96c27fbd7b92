"""Dragging and clicking on the Decompose, Tune and Features pages, checked against the library."""

import re
from urllib.parse import urlsplit

import numpy as np
import pytest
from numpy.testing import assert_allclose
from playwright.sync_api import expect

import fdcore
from fdcore.pipeline.exploring import explore_features
from fdcore.pipeline.study import Study
from tests.app import steps
from tests.app.samples import QUICK, RATE

ODD_LABEL = "<b>*worn* $x$"
RECIPE = QUICK.replace({"search.iterations": 2, "search.population": 5})
WATCH_THE_MAP = """plot => {
    const image = plot.querySelector('.imagelayer image');
    plot.swarm = () => String(plot._fullData.find(trace => trace.name === 'Swarm').y);
    [plot.blanks, plot.firstSwarm] = [0, plot.swarm()];
    new MutationObserver(() => plot.blanks += !image.isConnected)
        .observe(plot, {childList: true, subtree: true});
}"""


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
def own_workspace(link_to, manifest):
    """The end of a link to those recordings, with a recipe that has neither VMD nor an SVM."""
    return link_to(manifest, RECIPE)


def click_point(tab, point, shown):
    def click():
        point.hover(force=True)
        point.click(force=True)

    tab.repeat(click, expect(shown).to_be_visible)


def test_modes_follow_the_sliders_and_reach_the_recipe(tab):
    tab.open("decompose").shows("VMD, K = 6, α = 2000")
    tab.keyed("decompose-n_modes").get_by_role("slider").press("ArrowLeft")
    tab.shows("VMD, K = 5, α = 2000").idle()
    tab.keyed("decompose-alpha").get_by_role("slider").press("ArrowRight")
    tab.shows("VMD, K = 5, α = 2500").idle()
    saved = steps.downloaded_table(tab, "modes-waveforms")
    expected = fdcore.vmd(saved["signal"].to_numpy(), 5, 2500, sample_rate=12_000)
    assert_allclose(saved.filter(like="mode").T, expected.modes, atol=1e-5)
    expect(tab.keyed("modes")).to_contain_text(f"{expected.center_frequencies[-1]:,.0f} Hz")

    tab.select("decompose-compare", re.compile("^EMD")).shows("EMD, K = 5")
    table = steps.downloaded_table(tab.view("Table"), "modes-table")
    assert_allclose(table["Kurtosis"], expected.table()["Kurtosis"], rtol=1e-3)
    centres = tab.view("Convergence").keyed("modes-centres").locator(".scatterlayer .trace")
    expect(centres).to_have_count(5)
    tab.click("Use VMD in the recipe")
    steps.expect_choice(tab, "recipe", "olgto-vmd-svm, changed")
    tab.go("Features").shows("Decomposition: VMD, K = 5, α = 2500")
    tab.go("Decompose").shows("EMD, K = 5")


def test_a_long_piece_regains_detail_in_a_dragged_range(tab, own_workspace):
    tab.open(f"decompose{own_workspace}").finished().select("decompose-length", "(all)")
    tab.shows("0.000 to 4.000 s")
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


def test_a_map_stays_steady_under_play_and_a_click_adopts_a_point(tab, own_workspace):
    tab.open(f"tune{own_workspace}").shows("The recipe has no VMD")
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
    plot = tab.keyed("modes-map").locator(".js-plotly-plot")
    plot.evaluate(WATCH_THE_MAP)
    plot.get_by_text("Play").click(force=True)
    expect(plot).to_contain_text("Iteration 2")
    assert plot.evaluate("plot => [plot.blanks, plot.swarm() !== plot.firstSwarm]") == [0, True]

    click_point(tab, cells.nth(12 * 8 + 3), tab.main.get_by_text("The recipe uses"))
    adopted = re.search(r"K = \d+, α = \d+", tab.main.get_by_text("The recipe uses").inner_text())[
        0
    ]
    assert re.fullmatch(r"K = 6, α = 1[23]\d\d", adopted)
    tab.go("Decompose").shows(f"VMD, {adopted}")


def test_a_click_on_a_point_shows_its_window(tab, own_workspace, manifest):
    space = explore_features(Study(fdcore.load_dataset(manifest), RECIPE))
    tab.open(f"features{own_workspace}")
    expect(tab.keyed("feature-by-class")).to_contain_text(ODD_LABEL)
    steps.expect_choice(tab, "features-one", f"1. {space.ranking['feature'][0]}")
    third = tab.keyed("feature-by-class").get_by_text(space.ranking["feature"][2], exact=True)
    click_point(tab, tab.keyed("feature-ranking").locator(".point").nth(2), third)
    ranking = steps.downloaded_table(tab.view("Table"), "ranking")
    assert ranking["Feature"].tolist() == space.ranking["feature"].tolist()
    expect(tab.view("Two features").keyed("feature-pair")).to_be_visible()

    traces = tab.view("t-SNE, PCA and LLE").keyed("feature-maps").locator(".scatterlayer .trace")
    expect(traces).to_have_count(3 * 2)
    click_point(tab, traces.nth(3).locator(".point").first, tab.keyed("picked-window"))
    stretch, _ = space.place(int(np.flatnonzero(space.labels == ODD_LABEL)[0]))
    heading = tab.keyed("picked-window").get_by_text(f"{ODD_LABEL} · {stretch.entry.name}, from")
    start = float(re.search(r"from (\S+) s", heading.inner_text())[1])
    expect(tab.keyed("window").locator(".js-line")).to_have_count(2 * 2)
    tab.click("Decompose it").shows(f"{stretch.entry.name}, x, {start:.3f} to")


def test_on_a_phone_the_score_is_in_view_and_no_label_overprints(tab, link_to):
    tab.page.set_viewport_size({"width": 390, "height": 844})
    tab.open(link_to("simulated-bearing", QUICK)).finished()
    expect(tab.keyed("accuracy")).to_be_in_viewport(ratio=1)
    tab.open(f"decompose?{urlsplit(tab.page.url).query}")
    views = {"Modes": "modes", "Envelopes": "modes-envelopes", "Rebuild": "modes-rebuilt"}
    for view, key in views.items():
        expect(tab.view(view).keyed(key).locator(".annotation").first).to_be_visible()
        assert tab.overprinted() == []
    expect(tab.keyed("modes-rebuilt")).to_contain_text("outer race")
