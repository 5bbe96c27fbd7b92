"""What the Trend page watches, and how: the plant's settings, and each machine's own."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from fdcore.data.catalog import Catalog
from fdcore.data.metadata import WATCHING, Metadata
from fdcore.data.simulation import run
from fdcore.monitoring.indicators import title
from fdcore.monitoring.plans import DEFAULT_BASELINE, SHORTEST_BASELINE
from fdcore.monitoring.trend import Trend, trend
from fdcore.ui.messages import describe_error, literal
from fdcore.ui.runtime import state
from fdcore.ui.storage.upload_table import filled_in
from fdcore.ui.storage.uploads import uploads_folder
from fdcore.ui.widgets.details import bound_field
from fdcore.ui.widgets.inputs import bound_optional_number, choose, remembered
from fdcore.ui.widgets.intake import intake, place_of
from fdcore.ui.widgets.spectrum import machine_class_picker

RECEIVING, DETAILS = "watched", "watched details"
LIMITED = ("rms", "peak", "velocity", "envelope", "kurtosis")
DATE_ORDERS = {"As the dates show": None, "Day first": True, "Month first": False}
SERIES = {"Ask if in doubt": None, "One machine": True, "Other machines": False}
OWN_FIELDS = ("rpm", "bearing", "teeth", *WATCHING)


@dataclass
class TrendState:
    """`assets` holds what was set for single machines, and `shown` names the one on the page."""

    limit: float | None = None
    assets: dict[str, dict[str, Any]] = field(default_factory=dict)
    shown: str | None = None
    clicked: bool = False

    def set(self, asset: str, column: str, cell: Any) -> None:
        cells = filled_in(self.assets.get(asset, {}) | {column: cell})
        Metadata(**cells)  # Refuses a bad cell.
        self.assets = {name: row for name, row in (self.assets | {asset: cells}).items() if row}


@dataclass(frozen=True)
class Request:
    """A job's key."""

    catalog: Catalog | None
    settings: dict[str, Any]

    def run(self) -> Trend:
        watched = trend(self.catalog or run.PLANT, **self.settings)
        # Failures are worded for the page now, since they also go into the table and the report.
        worded = (replace(f, cause=type(f.cause)(describe_error(f.cause))) for f in watched.unused)
        return replace(watched, unused=tuple(worded))

    def code(self, watched: Trend) -> str:
        place = place_of(RECEIVING) or run.PLANT
        source = "your-folder" if Path(place).is_relative_to(uploads_folder()) else str(place)
        return f"fdcore.trend({source!r}, {watched.keywords})"


def place_form() -> Catalog | None:
    """Ask for recordings. Uploads join those that came before."""
    before, kept = place_of(RECEIVING), state.of(TrendState)
    catalog = intake(RECEIVING, "Dated recordings, or a zip", adds=True, back="Start again")
    if place_of(RECEIVING) != before:  # Other machines have their own limits and repairs.
        kept.limit, kept.assets, kept.shown = None, {}, None
        for answer in ("trend-dates", "trend-series", "trend-pattern"):
            state.workspace().inputs.pop(answer, None)
    return catalog


def plant_form(*, has_files: bool) -> dict[str, Any]:
    """Return the keywords of `trend` that are not facts of the recordings."""
    kept = state.of(TrendState)
    settings: dict[str, Any] = {"assets": kept.assets}
    settings["baseline"] = remembered(
        st.number_input, "Baseline", key="trend-baseline", default=DEFAULT_BASELINE,
        min_value=SHORTEST_BASELINE,
        help="How many first recordings may form it. You can also drag one out on the chart.",
    )  # fmt: skip
    if chosen := machine_class_picker("trend-class"):
        settings |= {"group": chosen.group, "mounting": chosen.mounting}
    bound_optional_number(
        "Your limit", key="trend-limit", value=kept.limit, placeholder="none",
        on_change=partial(setattr, kept, "limit"),
        help="The level at which you would stop the machine, in the indicator's unit.",
    )  # fmt: skip
    if kept.limit is not None:
        on = choose("Limit on", {name: title(name) for name in LIMITED}, key="trend-limit-on")
        settings |= {"limit": kept.limit, "limit_on": on}
    if has_files:
        order = choose("Day first", {name: name for name in DATE_ORDERS}, key="trend-dates")
        series = choose("Same machine", {name: name for name in SERIES}, key="trend-series")
        pattern = remembered(
            st.text_input, "Pattern", key="trend-pattern", default="", placeholder="automatic",
            help="Takes each file's machine from its name, as in {asset}/* or {asset}_*.",
        )  # fmt: skip
        settings["pattern"] = pattern.strip() or None
        settings |= {"day_first": DATE_ORDERS[order], "same_machine": SERIES[series]}
    return settings


def machine_form() -> None:
    """Draw the shown machine's own settings. They stay in reach if one of them causes an error."""
    kept = state.of(TrendState)
    if kept.shown is not None:
        cells = kept.assets.get(kept.shown, {})
        with st.expander(f"Only for {literal(kept.shown) or 'this machine'}", expanded=bool(cells)):
            for column in OWN_FIELDS:
                bound_field("trend-own", column, cells, partial(kept.set, kept.shown), "as for all")
    if kept.assets:
        st.button("Forget the machines' own settings", on_click=setattr, args=(kept, "assets", {}))
