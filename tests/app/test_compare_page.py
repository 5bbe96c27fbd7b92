import pytest
from playwright.sync_api import expect
from sklearn.svm import SVC

import fdcore
from fdcore.experiments.comparing import compare
from fdcore.experiments.runs import RUNS
from fdcore.experiments.saved_comparisons import COMPARISONS, save_comparison
from fdcore.export.tables import csv_bytes
from fdcore.ui.storage.run_access import Access, write_access
from tests.app.samples import QUICK
from tests.pipeline.samples import SMALL_SEARCH, quick, tones

FITS_THE_PAGE = """() => {
    const main = document.querySelector('[data-testid=stMain]');
    return innerWidth < 400 && main.scrollWidth <= main.clientWidth;
}"""


@pytest.fixture
def page(app, tmp_path, monkeypatch):
    monkeypatch.setenv("FDCORE_HOME", str(tmp_path))
    app.kept.data, app.kept.recipe = tones(), QUICK
    return app


def sweeping(page, first, **inputs):
    page.kept.results.clear()
    return page.go("Compare", compare_view="Sweep", sweep_first=first, **inputs).finished()


def test_a_comparison_is_run_downloaded_saved_and_reopened(tab, link_to):
    rig = "simulated-bearing?seconds=0.3&rpm=1500,1800"
    tab.open(link_to(rig, QUICK)).finished().go("Compare").view("Methods")
    tab.fill("Test noise, SNR (dB)", "-4,10").fill("Repeats", 2).click("Compare")
    expect(tab.keyed("comparison")).to_contain_text("mean ± SD of 2 repeats")
    expected = compare(rig, {"quick": QUICK, "robust": "robust"}, snr_db=[-4, 10], repeats=2)
    _, latex = tab.finished().download(tab.keyed("download-comparison.tex").get_by_role("button"))
    assert latex.decode() == expected.to_latex()

    tab.fill("Name of this comparison", "*mine*").click("Save comparison").shows("*mine*")
    link = tab.keyed("comparison-link").locator("code").inner_text()
    tab.open(link)
    expect(tab.keyed("saved-comparison-table")).to_contain_text(
        f"{100 * expected.table()['accuracy'][0]:.1f} ±"
    )
    tab.page.set_viewport_size({"width": 390, "height": 844})
    tab.page.wait_for_function(FITS_THE_PAGE)
    tab.page.set_viewport_size({"width": 1366, "height": 900})
    tab.click("Delete").page.get_by_role("button", name="Delete for good").click()
    tab.shows("No comparison is saved yet")


def test_classifiers_are_ranked_with_the_librarys_scores(page):
    page.kept.recipe = noisy = QUICK.replace({"noise.test_snr_db": -6})
    page.go("Compare", rank_tuned_svm=False, rank_forest=False).finished()
    ranking = page.tables[0].set_index("method")["accuracy"]
    assert ranking.is_monotonic_decreasing
    assert ranking.nunique() > 1
    alone = fdcore.evaluate(tones(), noisy.replace(classifier="elm"))
    assert ranking["Extreme learning machine"] == pytest.approx(alone.accuracy, abs=1e-3)
    page.set("Adopt one", "elm").click("Put it in the recipe")
    assert page.kept.recipe.classifier.name == "elm"


def test_a_sweep_offers_only_what_acts_and_shows_what_each_point_ran_with(page):
    page.kept.recipe = quick(search=SMALL_SEARCH)
    page.kept.inputs["sweep-decomposition.n_modes"] = "2,3"
    sweeping(page, "decomposition.n_modes", sweep_second="search.enabled")
    shown = page.tables[0]
    assert shown.iloc[:, :2].to_numpy().tolist() == [[k, on] for k in "23" for on in ("off", "on")]
    assert shown["Chosen in each fold"][1].startswith("α")
    page.set("Setting", "search.optimizer")
    assert "Modes K" in page.widgets()["Second setting"].options
    assert "Hold out" in page.widgets()["Setting"].options
    page.kept.test = tones(seed=9)
    assert not {"Hold out", "Most folds"} & set(page.draw().widgets()["Setting"].options)


@pytest.mark.parametrize(
    "name", ["split.train_fraction", "split.method", "windows.sample_rate", "windows.length"]
)
def test_the_offered_values_run(page, name):
    assert len(sweeping(page, name).tables[0]) > 1
    assert not page.test.warning
    assert not page.test.error


def test_an_impossible_value_costs_only_itself(page):
    sweeping(page, "windows.length", **{"sweep-windows.length": "256,512,999999"})
    assert page.tables[0]["Window length"].tolist() == ["256", "512"]
    assert "No score for Window length = 999999." in page.text


def test_a_sweeps_csv_holds_numbers(page, monkeypatch):
    files = []
    module = "fdcore.ui.views.compare.sweeps"
    monkeypatch.setattr(f"{module}.download_csv", lambda _, make, name: files.append(make()))
    sweeping(page, "noise.test_snr_db").set("Values", "none, -4").click("Sweep").finished()
    lines = csv_bytes(files[-1]).decode().splitlines()
    assert [line.split(",")[0] for line in lines[1:]] == ["-4.0", '"no noise"']


def test_a_refused_number_starts_nothing_and_no_noise_is_a_level(page):
    page.go("Compare", compare_view="Methods", compared_methods=["current"])
    assert "Repeats must be at most 100; got 200." in page.set("Repeats", 200).text
    assert (page.widgets()["Repeats"].value, "Compare" in page.widgets()) == (200, False)
    page.set("Repeats", 1).set("Test noise, SNR (dB)", "0, none").click("Compare").finished()
    design = page.kept.results["comparison"].value.design
    assert (design.repeats, design.snr_db) == (1, (0, None))


def test_an_error_goes_with_the_settings_that_caused_it(page):
    sweeping(page, "windows.length", **{"sweep-windows.length": "256"})
    assert page.set("Values", "999999").click("Sweep").finished().test.error
    assert not page.set("Values", "256").test.error


def test_what_differed_lists_the_settings_of_either_classifier(page):
    for name in ("knn", "svm"):
        fdcore.save_run(fdcore.evaluate(tones(), QUICK.replace(classifier=name)))
    differed = page.go("Compare", compare_view="Saved runs").tables[1].set_index("What")
    assert differed.loc["Neighbours"].tolist() == ["", "1"]
    assert "Window length" not in differed.index


def test_a_run_that_another_tab_deleted_is_no_longer_shown_as_saved(page):
    assert "Saved as" in page.go("Pipeline").finished().click("Save run").text
    RUNS.delete(fdcore.list_runs()[0].id)
    assert "Saved as" not in page.draw().text
    assert "Save run" in page.widgets()


def test_in_a_classroom_a_comparison_belongs_to_its_visitor(page, monkeypatch):
    monkeypatch.setattr("fdcore.ui.runtime.classroom.in_classroom", lambda: True)
    theirs = save_comparison(compare(tones(), QUICK), "theirs")
    write_access("someone else", theirs.id, Access(owns=True))
    assert "No comparison is saved" in page.go("Compare", compare_view="Saved comparisons").text
    page.test.query_params["comparison"] = theirs.id
    assert page.draw().figures
    assert "Delete for good" not in page.widgets()
    assert "No comparison is saved" in page.click("Take off my list").text
    assert theirs.id in COMPARISONS.ids()


def test_runs_saved_in_python_are_compared_opened_and_deleted(page):
    longer = fdcore.evaluate("simulated-motor", QUICK.replace({"windows.length": 1024}))
    fdcore.save_run(fdcore.evaluate("simulated-motor", QUICK), "short windows")
    run = fdcore.save_run(longer, "long windows")

    differed = page.go("Compare", compare_view="Saved runs").tables[1].set_index("What")
    assert differed.index.tolist() == ["Accuracy", "Window length"]
    assert differed.loc["Window length"].tolist() == ["1024", "512"]
    page.click("Open").go("Pipeline").finished()
    assert page.widgets()["Data"].value == "Simulated induction motor"
    assert page.test.metric[0].value == f"{longer.accuracy:.1%}"
    assert "Out of date" not in page.text

    page.go("Compare").click("Delete for good")
    assert [saved.name for saved in fdcore.list_runs()] == ["short windows"]
    page.test.query_params["run"] = run.id
    assert "No run is saved under that id" in page.draw().text


def test_unknown_faults_are_scored_by_their_auroc(page):
    page.go("Compare", compare_view="Methods", compared_repeats=1).set("Unknown faults", True)
    assert "mean of unknowns" in page.click("Compare").finished().text
    assert "AUROC (%)" in page.text


def test_scores_of_own_parts_are_shown_though_their_code_is_gone(page):
    own = QUICK.replace(classifier=SVC())
    comparison = compare(tones(), {"mine": own})
    save_comparison(comparison, "with an SVC")
    run = fdcore.save_run(comparison.results[0], "my run")
    assert "my run" not in page.go("Compare", compare_view="Methods").widgets()["Methods"].options
    assert "| mine |" in page.go("Compare", compare_view="Saved comparisons").text
    page.test.query_params["run"] = run.id
    assert "own code, which was not saved" in page.go("Pipeline").finished().text
    assert page.kept.recipe == QUICK
