"""The controls of a spectrum, and of the zones that judge its level."""

from typing import Any

import streamlit as st

from fdcore.machinery.severity import GROUPS, MOUNTINGS, MachineClass
from fdcore.ui.widgets.inputs import choose, remembered

QUANTITIES = {"": "As recorded", "acceleration": "Acceleration", "velocity": "Velocity"}


def spectrum_options(key: str, *, has_speed: bool, for_rotor: bool = False) -> dict[str, Any]:
    """Draw the controls in a row, and return them as keywords of `plot_spectrum`.

    With `for_rotor` they begin at velocity against orders, with the expected lines.
    """

    def switch(label: str, name: str, *, default: bool = False, offered: bool = True) -> bool:
        hint = None if offered else "This needs the speed, or its range."
        chosen = remembered(
            st.toggle, label, key=f"{key}-{name}", default=default, disabled=not offered, help=hint
        )
        return chosen and offered

    quantity = choose(
        "Quantity", QUANTITIES, key=f"{key}-quantity", default="velocity" if for_rotor else "",
        width=160, label_visibility="collapsed",
    )  # fmt: skip
    return {
        "quantity": quantity or None,
        "orders": switch("Orders", "orders", default=for_rotor, offered=has_speed),
        "marks": switch("Expected lines", "marks", default=for_rotor, offered=has_speed),
        "decibels": switch("Decibels", "decibels"),
    }


def machine_class_picker(key: str) -> MachineClass | None:
    titles = {
        f"{group} {mounting}": f"{mounting.capitalize()}, {name}"
        for group, name in GROUPS.items()
        for mounting in MOUNTINGS
    }
    chosen = choose("ISO 20816-3 class", {"": "Not given"} | titles, key=key)
    return MachineClass.of(chosen) if chosen else None
