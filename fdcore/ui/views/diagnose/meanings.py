"""The form in which the user says what a model's classes mean."""

import streamlit as st

from fdcore.core.cache import digest
from fdcore.machinery.signatures import SIGNATURES
from fdcore.models.model import Model
from fdcore.ui.messages import literal
from fdcore.ui.runtime import state
from fdcore.ui.views.diagnose.batch import DiagnoseState
from fdcore.ui.widgets.inputs import remembered


def meanings_form(model: Model) -> Model:
    """Return the model with the meanings on screen. They start as the model's own."""
    known = model.card.meanings
    key = digest(model.classes, known)[:12]
    healthy = remembered(
        st.multiselect,
        "Healthy class",
        key=f"healthy-{key}",
        default=list(known.healthy),
        options=model.classes,
        help="Without one, every class must pass the strict test for health, and the model "
        "seldom says Abnormal.",
    )
    faults = {}
    with st.expander("What the other classes stand for"):
        st.caption("A fault's lines can then name its class, even on another machine.")
        for index, name in enumerate(model.classes):
            if name not in healthy:
                faults[name] = remembered(
                    st.multiselect,
                    literal(name),
                    key=f"faults-{key}-{index}",
                    default=list(known.faults.get(name, ())),
                    options=list(SIGNATURES),
                    format_func=lambda fault: SIGNATURES[fault].title,
                    placeholder="Not stated",
                )
    # Results are kept by the model's identity, so the same answers must give the same object.
    kept = state.of(DiagnoseState)
    if kept.stated_model is None or kept.answers != (model, healthy, faults):
        kept.answers = model, healthy, faults
        kept.stated_model = model.with_meanings(healthy=healthy, faults=faults)
    return kept.stated_model
