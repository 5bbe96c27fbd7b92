"""Refused values, the limit on jobs and the Pipeline page's score, without a browser."""

import time
from dataclasses import replace

import pytest

import fdcore
from fdcore.core.progress import check_cancelled, show_early
from fdcore.ui.runtime.job_queue import Job
from fdcore.ui.runtime.server import job_queue
from fdcore.ui.storage.run_access import Access, write_access
from fdcore.ui.views.runs import RunState
from tests.app.samples import ENDLESS, QUICK, RATE, class_files, tone_data, write_files

LENGTH = "Window length (samples)"


@pytest.fixture
def scored(app):
    app.kept.data, app.kept.recipe = tone_data(), QUICK
    return app.go("Pipeline").finished()


def shown_result(app):
    return app.kept.pages[RunState].result


def work_for_ever():
    while True:
        check_cancelled()
        time.sleep(0.01)


def add_endless_job(app, name, *, unasked):
    job = app.kept.jobs[name] = Job(name, page="Tune", unasked=unasked)
    job_queue().submit(job, work_for_ever)
    return job


def test_a_refused_value_stays_with_its_reason_and_nothing_runs(scored):
    before = shown_result(scored)
    scored.widgets()[LENGTH].set_value("-5")
    scored.click("Run").click("Run").finished()
    assert shown_result(scored) is before
    assert scored.widgets()[LENGTH].value == "-5"
    assert "greater than 0; got -5.0. This value is not in use." in scored.text
    scored.set(LENGTH, "256").click("Run").finished()
    assert (shown_result(scored).plan.length, len(scored.test.error)) == (256, 0)


def test_a_refused_value_is_taken_once_another_setting_allows_it(scored):
    scored.set("Decomposition", "emd").set("Modes to keep", "kurtosis")
    assert "9 modes cannot be kept" in scored.set("Number of modes kept", 9).text
    scored.set("Modes K", 10)
    assert (scored.kept.recipe.decomposition.n_kept, len(scored.test.error)) == (9, 0)


def test_a_refusal_goes_with_its_widget(scored):
    scored.set("Neighbours", 0).set("Classifier", "svm").click("Run").finished()
    assert shown_result(scored).recipe.classifier.name == "svm"


def test_scores_are_set_against_each_other_only_on_the_same_split(scored):
    scored.set(LENGTH, "256").click("Run").finished()
    assert scored.test.metric[0].delta
    scored.set("Hold out", "time").click("Run").finished()
    assert not scored.test.metric[0].delta
    assert "its score does not compare" in scored.text


def test_a_runs_link_brings_back_a_folder_with_its_typed_rate(app, tmp_path):
    data = fdcore.load_dataset(write_files(tmp_path, class_files()), sample_rate=RATE)
    app.test.query_params["run"] = fdcore.save_run(fdcore.evaluate(data, QUICK)).id
    app.go("Pipeline").finished()
    assert (app.kept.data.digest, len(app.test.error)) == (data.digest, 0)
    assert "Out of date" not in app.text
    assert "run" not in app.test.query_params


def test_a_job_is_redone_when_only_a_name_changes(scored):
    scored.kept.data = replace(scored.kept.data, name="renamed")
    assert "renamed: tested on" in scored.draw().finished().text


def test_in_a_classroom_a_fourth_job_is_refused_unless_an_unasked_one_can_give_way(
    scored, monkeypatch
):
    monkeypatch.setenv("FDCORE_CLASSROOM", "1")
    before = shown_result(scored)
    jobs = [add_endless_job(scored, f"job {number}", unasked=False) for number in range(3)]
    assert "You have 3 jobs going" in scored.click("Run").text
    assert [one.label for one in scored.test.button].count("Cancel") == 3
    assert scored.test.metric[0].value == f"{before.accuracy:.1%}"

    jobs[1].unasked = True
    scored.click("Run")
    assert [job.monitor.cancelled.is_set() for job in jobs] == [False, True, False]
    assert "You have 3 jobs going" not in scored.text


@pytest.mark.parametrize("is_preview", [True, False])
def test_cancel_keeps_the_score_on_screen(scored, monkeypatch, is_preview):
    early = fdcore.evaluate(tone_data(), QUICK, seed=7, controls=False, preview=is_preview)

    def evaluate(*_):
        show_early(early)
        work_for_ever()

    monkeypatch.setattr("fdcore.ui.views.runs.evaluate_after_preview", evaluate)
    scored.set("Seed", 7).click("Run").click("Cancel").finished()
    assert "cancelled" in scored.text
    assert "Out of date" not in scored.text
    assert scored.test.metric[0].label == ("Accuracy (preview)" if is_preview else "Accuracy")
    assert (shown_result(scored) is early) == ("Save run" in scored.widgets()) == (not is_preview)


def test_an_error_goes_with_the_settings_that_caused_it(scored):
    assert scored.set(LENGTH, "999999").click("Run").finished().test.error
    assert not scored.set(LENGTH, "512").test.error


def test_two_changes_of_one_recipe_are_both_on_offer(scored):
    for seed in (1, 2):
        scored.set("Recipe", "robust").set("Seed", seed)
    assert scored.set("Recipe", "robust, changed (earlier)").kept.recipe.seed == 1
    assert scored.set("Recipe", "robust, changed (earlier)").kept.recipe.seed == 2


def test_a_search_goes_on_over_a_page_change_until_it_is_cancelled(scored):
    scored.kept.recipe = ENDLESS
    job = scored.go("Tune").kept.jobs["map-modes"]
    assert "Searching and mapping" in scored.go("Data").test.sidebar.get("progress")[0].proto.text
    assert scored.go("Tune").kept.jobs["map-modes"] is job
    assert "cancelled" in scored.click("Cancel").finished().text
    assert not scored.figures


def test_a_job_of_another_view_of_the_page_can_be_cancelled(scored):
    job = add_endless_job(scored, "sweep", unasked=False)
    job.page = "Compare"
    scored.go("Compare", compare_view="Saved runs").click("Cancel")
    assert job.monitor.cancelled.is_set()


def test_recordings_that_are_shared_later_reach_a_visitor_who_has_the_run_open(app, monkeypatch):
    monkeypatch.setenv("FDCORE_CLASSROOM", "1")
    data = tone_data(("good", "bad"))
    monkeypatch.setattr("fdcore.ui.views.runs._load_again", lambda _: data)
    run = fdcore.save_run(fdcore.evaluate(data, QUICK))
    app.test.query_params["run"] = run.id
    assert "without its recordings" in app.go("Pipeline").finished().text
    write_access("owner", run.id, Access(owns=True, shares_recordings=True))
    assert "Out of date" not in app.draw().finished().text
    assert app.kept.data is data


def test_the_first_page_introduces_itself(app):
    app.kept.recipe = QUICK
    assert "vibration from a simulated machine" in app.go("Pipeline").finished().text
    assert "your own files" in app.test.get("page_link")[0].proto.label
