"""Apply a model to new recordings, with the physical evidence beside its verdict."""

from functools import partial
from io import BytesIO

import streamlit as st

from fdcore.condition.evidence import Evidence
from fdcore.data.batch import Failure
from fdcore.export.report import report_html
from fdcore.models.model import Model, load_model
from fdcore.models.training import train
from fdcore.ui.messages import explain, literal, note
from fdcore.ui.runtime import jobs, state
from fdcore.ui.storage.uploads import Dropped, check_unpacked
from fdcore.ui.views.diagnose.batch import (
    RECEIVING,
    Batch,
    DiagnoseState,
    batch_form,
    place_form,
    with_references,
)
from fdcore.ui.views.diagnose.evidence import evidence_view
from fdcore.ui.views.diagnose.meanings import meanings_form
from fdcore.ui.views.diagnose.verdicts import overview, verdict_view
from fdcore.ui.widgets.inputs import choose, view_picker
from fdcore.ui.widgets.output import chart, download, download_csv, facts, panels
from fdcore.ui.widgets.uploader import uploader


def trained_model() -> Model | None:
    """Train unasked on data that no model has been tried on."""
    data, recipe = state.dataset(), state.recipe()
    data_key = data.digest, data.name
    tried = state.workspace().jobs.get("train") or jobs.last_result("train")
    trained = jobs.job_panel(
        "train", (data_key, recipe), partial(train, data, recipe), title="Training a model",
        button="Train", auto="first" if tried and tried.key[0] == data_key else "always",
    )  # fmt: skip
    return trained.value if trained and trained.key[0] == data_key else None


def opened_model() -> Model | None:
    kept = state.of(DiagnoseState)

    def receive(files: list[Dropped]) -> None:
        check_unpacked(*files[0])
        kept.opened_model, kept.model_name = load_model(BytesIO(files[0][1])), files[0][0]

    uploader("A saved model", key="drop-model", receive=receive, type="fdmodel")
    if kept.opened_model is None:
        st.caption("No model is open yet, so the physics alone is shkept.")
    else:
        note(f"Opened from {kept.model_name}.")
    return kept.opened_model


def model_card(model: Model) -> None:
    facts({"In use": f"{model.recipe.title}, trained on {model.card.data.name}"})
    with st.expander("About this model"):
        facts(model.summary())
    download("Save the model", model.to_bytes, "model.fdmodel")


def findings(batch: Batch, model: Model | None) -> None:
    with st.container():
        if batch.remark:
            note(batch.remark)
        title = "Checking fault frequencies" if model is None else "Diagnosing"
        judged = jobs.live_value(
            "diagnose", (model, batch), partial(batch.judge, model), title=title
        )
        if judged is None:
            return
    with st.container(key="all-verdicts"):
        overview(judged)
    outcomes = {outcome.name: outcome for outcome in judged.outcomes}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = list(outcomes)
        # The first example is the healthy one, where there is least to see.
        first = names[min(1, len(names) - 1)] if batch.remark else names[0]
        name = choose("Recording", {name: name for name in names}, key="diagnosed", default=first)
        download_csv("CSV", judged.table, "checks" if model is None else "diagnoses")
        download("Report", partial(report_html, judged, model=model), "report.html")
    outcome = outcomes[name]
    with st.container():
        if isinstance(outcome, Failure):
            st.error(literal(outcome.error), icon=":material/error:")
            if model is not None:
                st.caption("Set the model to None to see the physical evidence alone.")
            return
        verdict_view(outcome)
    with st.container(key="physical-evidence"):
        physical_evidence(
            outcome if isinstance(outcome, Evidence) else outcome.evidence, batch, model
        )
    if model is not None and not isinstance(outcome, Evidence) and outcome.vote_holds:
        with st.container(key="explanation"):
            explanation_view(model, batch, name)


def explanation_view(model: Model, batch: Batch, name: str) -> None:
    st.subheader("What the vote rests on", anchor=False)
    work = partial(model.explain_member, batch.members[name])
    explanation = jobs.live_value("explanation", (name, batch, model), work, title="Explaining")
    if explanation is not None:
        facts(dict(list(explanation.summary().items())[1:]))
        chart(explanation.plot(), key="band-importance")
        explain(
            "Each band in turn was replaced by plain noise. A bearing fault should rest on a "
            "resonance. Distrust a vote that rests on the mains, or on a band that is empty."
        )


def physical_evidence(check: Evidence, batch: Batch, model: Model | None) -> None:
    st.subheader("Physical evidence", anchor=False, help="It needs no training.")
    subject = (check.name, batch, model)
    evidence = jobs.live_value("evidence", subject, partial(batch.evidence, check), title="Reading")
    if evidence is not None:
        evidence_view(evidence, subject=subject)


settings, results = panels()
recordings_panel, model_panel = settings.container(), settings.container()
with model_panel:
    st.markdown("**Model**")
    origin = view_picker(["Train", "Open", "None"], key="model-origin")
    chosen = opened_model() if origin == "Open" else None
    if origin == "Train":
        st.caption("On all of the data above, with the recipe above.")
    if origin == "None":
        st.caption("The physical evidence alone, from the speed or its range.")
with results, st.container():
    jobs.show_job(RECEIVING)
    if origin == "Train":
        chosen = trained_model()
    else:
        jobs.forget_job("train")
if chosen is not None:
    with model_panel:
        chosen = meanings_form(chosen)
        model_card(chosen)
with recordings_panel:
    st.markdown("**Recordings**")
    place = place_form()
with results:
    with st.container(key="file-details"):
        recordings = batch_form(place)
        if origin == "None":
            recordings = with_references(recordings)
    findings(recordings, chosen)
