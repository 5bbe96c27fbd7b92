"""Drag K and α, and watch a piece of a recording split into modes."""

import streamlit as st

from fdcore.ui.lab import splitting
from fdcore.ui.lab.mode_views import VIEWS, Side, headline, waveform_download
from fdcore.ui.lab.piece import piece_picker
from fdcore.ui.lab.shared import data_note, panels
from fdcore.ui.messages import explain, showing_errors
from fdcore.ui.widgets import view_picker
from fdcore.ui.zooming import Zoom

settings, results = panels()

with settings:
    first = splitting.main_settings()
    with st.container():
        second = splitting.second_settings(first)
    piece = piece_picker()
    chosen = splitting.with_folded_settings([first, second] if second else [first])
    splitting.adopt_button(chosen[0])

with results, showing_errors():
    zoom = Zoom("decompose-zoom", piece)
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        view = view_picker(list(VIEWS), key="decompose-view")
        zoom.reset_button()
    if found := splitting.decompose(piece, chosen, history=view == "Convergence"):
        names = ("modes", "second-modes")
        sides = [
            Side(name, one.title, modes, piece, zoom, alone=second is None)
            for name, one, modes in zip(names, chosen, found, strict=False)
        ]
        for column, side in zip(st.columns(len(sides)), sides, strict=True):
            with column, showing_errors():
                headline(side)
                VIEWS[view].draw(side)
        explain(VIEWS[view].sentence, VIEWS[view].details)
        data_note(piece.text)
        for column, side in zip(st.columns(len(sides)), sides, strict=True):
            with column:
                waveform_download(side)
