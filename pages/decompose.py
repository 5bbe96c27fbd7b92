"""Drag a method's settings, and watch a signal split into modes."""

import streamlit as st

from fdcore.ui.views.decompose import settings
from fdcore.ui.views.decompose.modes import show_modes
from fdcore.ui.views.decompose.segment import segment_picker
from fdcore.ui.widgets.output import panels

controls, results = panels()

with controls:
    with st.container():
        first = settings.first_side()
        settings.adopt_button(first, key="decompose-adopt")
    with st.container():
        segment = segment_picker(results.container())
    with st.container():
        second = settings.second_side()
        if second:
            settings.adopt_button(second, key="decompose-second-adopt")

if segment is not None:
    with results:
        show_modes(segment, [first, second] if second else [first])
