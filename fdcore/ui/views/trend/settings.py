"""What the Trend page watches, and how: the recordings, the baseline and the limits."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from fdcore.data.catalog import Catalog
from fdcore.data.simulation import run
from fdcore.machinery.severity import GROUPS, MOUNTINGS
from fdcore.monitoring.indicators import title
from fdcore.monitoring.scores import DEFAULT_BASELINE, SHORTEST_BASELINE
from fdcore.monitoring.trend import Trend, trend
from fdcore.ui.messages import describe_error, note
from fdcore.ui.runtime import state
from fdcore.ui.storage.uploads import uploads_folder
from fdcore.ui.widgets.inputs import bound_optional_number, choose, remembered
from fdcore.ui.widgets.intake import intake, place_of

RECEIVING, DETAILS = "watched", "watched details"
LIMITED = ("rms", "peak", "velocity", "envelope", "kurtosis")
DATE_ORDERS = {"As the dates show": None, "Day first": True, "Month first": False}


@dataclass
class TrendState:
    """`dragged` holds the ends of a baseline on the chart of the recordings `dragged_on`."""

    dragged: tuple[Any, ...] | None = None
    dragged_on: Path | None = None
    limit: float | None = None


@dataclass(frozen=True)
class Request:
    """A job's key."""

    catalog: Catalog | None
    settings: dict[str, Any]

    def run(self) -> Trend:
        found = trend(self.catalog or run.NAME, **self.settings)
        # Failures are worded for the page now, since they also go into the table and the report.
        worded = (replace(f, cause=type(f.cause)(describe_error(f.cause))) for f in found.failures)
        return replace(found, failures=tuple(worded))

    def code(self, found: Trend) -> str:
        place = place_of(RECEIVING) or run.NAME
        source = "your-folder" if Path(place).is_relative_to(uploads_folder()) else str(place)
        return f"fdcore.trend({source!r}, {found.keywords})"


def place_form() -> Catalog | None:
    """Ask for recordings. Uploads join those that came before."""
    before = place_of(RECEIVING)
    catalog = intake(
        RECEIVING, "Recordings of one machine, or a zip", adds=True, back="Start again"
    )
    if place_of(RECEIVING) != before:  # The next machine has its own limit.
        state.of(TrendState).limit = None
    return catalog


def settings_form(place: Path | None) -> dict[str, Any]:
    """Return the keywords of `trend` that are not facts of the recordings."""
    own, settings = state.of(TrendState), dict[str, Any]()
    if own.dragged and own.dragged_on == place:
        settings["baseline"] = own.dragged
        note(f"The baseline is the range from {own.dragged[0]} to {own.dragged[1]}.")
        st.button("Use the first recordings", on_click=setattr, args=(own, "dragged", None))
    else:
        settings["baseline"] = remembered(
            st.number_input, "Baseline", key="trend-baseline", default=DEFAULT_BASELINE,
            min_value=SHORTEST_BASELINE,
            help="How many first recordings are healthy. You can also drag one out on the chart.",
        )  # fmt: skip
    if place is not None:
        order = choose("Day first", {one: one for one in DATE_ORDERS}, key="trend-dates")
        settings["day_first"] = DATE_ORDERS[order]
    classes = {
        f"{group} {mounting}": f"{mounting.capitalize()}, {name}"
        for group, name in GROUPS.items()
        for mounting in MOUNTINGS
    }
    if chosen := choose("ISO 20816-3 class", {"": "Not given"} | classes, key="trend-class"):
        settings |= {"group": int(chosen.split()[0]), "mounting": chosen.split()[1]}
    bound_optional_number(
        "Your limit", key="trend-limit", value=own.limit, placeholder="none",
        on_change=partial(setattr, own, "limit"),
        help="The level at which you would stop the machine, in the indicator's unit.",
    )  # fmt: skip
    if own.limit is not None:
        on = choose("Limit on", {name: title(name) for name in LIMITED}, key="trend-limit-on")
        settings |= {"limit": own.limit, "limit_on": on}
    return settings
