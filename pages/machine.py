"""Give a simulated machine a fault, and see, hear and diagnose it."""

import streamlit as st

from fdcore.data.simulation import RIGS
from fdcore.ui.views.decompose.segment import show_machine
from fdcore.ui.views.machine.panels import (
    show_drawing,
    show_explanation,
    show_figures,
    show_verdicts,
)
from fdcore.ui.views.machine.setup import choose_setup, record
from fdcore.ui.widgets.sound import listen

settings, machine, figures = st.container(key="machine-page").columns([25, 31, 44])

with settings.container(border=True, key="settings"):
    with st.container():
        setup = choose_setup()
    for title, heard in {"Listen": setup, "The healthy machine": setup.healthy}.items():
        listen(record(heard).signals[0], RIGS[setup.rig].sample_rate, title)
    if st.button("Open in Decompose", icon=":material/airwave:"):
        show_machine(record(setup))
        st.switch_page("pages/decompose.py")

with machine:
    show_drawing(setup)
    verdicts = st.container(border=True, gap="xsmall")
    show_explanation(setup)
with figures:
    show_figures(setup)
# Last, so that the figures never wait for them.
with verdicts:
    if setup.hidden:
        st.caption("The physics and the model answer after you.")
    else:
        show_verdicts(setup)
