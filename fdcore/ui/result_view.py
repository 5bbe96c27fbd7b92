"""A score, with everything needed to judge it."""

import streamlit as st

from fdcore.pipeline.result import Result
from fdcore.plots.results import plot_confusion
from fdcore.ui.output import chart


def result_view(result: Result) -> None:
    st.container(key="accuracy").metric("Accuracy", f"{result.accuracy:.1%}")
    chart(plot_confusion(result.confusion, result.classes), key="confusion", clickable=True)
