"""Race the optimizers on test functions, shift the optimum, and switch improvements off."""

import streamlit as st

from fdcore.ui.lab.race_views import VIEWS
from fdcore.ui.lab.racing import race_settings
from fdcore.ui.lab.shared import panels
from fdcore.ui.widgets import view_picker

settings, results = panels()

with settings:
    race = race_settings()

with results:
    view = view_picker(list(VIEWS), key="race-view")
    if race.variants:
        VIEWS[view](race)
    else:
        st.info("Choose an optimizer to race.")
