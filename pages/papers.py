"""See published results beside ours, and switch each leak on and off."""

from fdcore.ui.lab.leaking import show_leaks
from fdcore.ui.lab.reproducing import show_reproduction
from fdcore.ui.lab.shared import panels
from fdcore.ui.widgets import view_picker

VIEWS = {"Published and reproduced": show_reproduction, "Leaks": show_leaks}

settings, results = panels()

with results:
    VIEWS[view_picker(list(VIEWS), key="papers-view")](settings)
