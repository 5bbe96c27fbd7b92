"""The recordings that the Diagnose page works on: files with their details, or examples."""

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import streamlit as st

from fdcore.condition.checking import Checks, check_members
from fdcore.condition.evidence import Evidence
from fdcore.condition.inspection import Inspection
from fdcore.data.batch import Failure, Member
from fdcore.data.catalog import Catalog, scan
from fdcore.data.dataset import Dataset
from fdcore.data.metadata import given_options
from fdcore.machinery.severity import MachineClass
from fdcore.models.diagnosis import Diagnoses
from fdcore.models.model import Model
from fdcore.ui.messages import describe_error
from fdcore.ui.runtime import state
from fdcore.ui.widgets.details import details
from fdcore.ui.widgets.inputs import remembered
from fdcore.ui.widgets.intake import intake
from fdcore.ui.widgets.spectrum import machine_class_picker

RECEIVING = "new"
MAX_EXAMPLES = 12
EXAMPLE_SECONDS = 4

Found = TypeVar("Found")


@dataclass
class DiagnoseState:
    opened_model: Model | None = None
    model_name: str = ""
    answers: object = None
    """What the form of the classes' meanings held when `stated_model` was made."""
    stated_model: Model | None = None


@dataclass(frozen=True)
class Batch:
    """Recordings by name. `remark` says where they come from, if they are not the user's."""

    members: dict[str, Member]
    remark: str = ""
    references: tuple[str, ...] = ()
    machine_class: MachineClass | None = None

    def judge(self, model: Model | None) -> Checks | Diagnoses:
        members = list(self.members.values())
        if model is None:
            sound = [self.members[name] for name in self.references] or None
            checks = check_members(members, sound, self.machine_class)
            return Checks(tuple(map(_reworded, checks.outcomes)))
        return Diagnoses(tuple(map(_reworded, model.diagnose_members(members).outcomes)))

    def evidence(self, check: Evidence) -> Inspection:
        recording = self.members[check.name].read(check.metadata.channel)
        reference = next((self.members[name].read() for name in check.rotor.reference), None)
        return Inspection(check, replace(recording, metadata=check.metadata), reference)


def _reworded(outcome: Found | Failure) -> Found | Failure:
    """Word a failure for the page now, since it also goes into the table and the report."""
    if not isinstance(outcome, Failure):
        return outcome
    return replace(outcome, cause=type(outcome.cause)(describe_error(outcome.cause)))


def place_form() -> Catalog | None:
    return intake(RECEIVING, "One file or many", adds=False, back="Back to the examples")


def batch_form(catalog: Catalog | None) -> Batch:
    """The user's files with their details; until there are some, examples."""
    if catalog is None:
        return _examples()
    given = given_options(details(f"{RECEIVING} details", placeholder="if needed"))
    return Batch({member.name: member for member in scan(catalog, given).members})


def with_references(batch: Batch) -> Batch:
    """Ask what the physics should compare the vibration with."""
    left, right = st.columns([3, 2])
    with left:
        references = remembered(
            st.multiselect, "Reference", key="check-references", default=list[str](),
            options=[name for name, member in batch.members.items() if not member.problem],
            placeholder="none", help="Those of these recordings in which the machine was sound.",
        )  # fmt: skip
    with right:
        machine_class = machine_class_picker("check-class")
    return replace(batch, references=tuple(references), machine_class=machine_class)


def _examples() -> Batch:
    data, test = state.dataset(), state.test_set()
    if test is not None:
        return _one_of_each(test, "These examples come from your separate test set.")
    if not (data.simulated and data.source):
        return _one_of_each(
            data,
            "These examples come from the current data. A model trained on them has seen them, "
            "so its verdicts prove nothing here: drop in new files.",
        )
    seed = data.source.options.get("seed", 0) + 1
    fresh = {"seed": seed, "specimens": 1, "seconds": EXAMPLE_SECONDS, "rpm": _middle_speed(data)}
    new = state.simulated(replace(data.source, options=data.source.options | fresh))
    return _one_of_each(new, "These examples are simulated, on specimens that are not in the data.")


def _middle_speed(data: Dataset) -> float:
    speeds = sorted(float(np.min(entry.metadata.rpm or 0)) for entry in data)
    return speeds[len(speeds) // 2]


def _one_of_each(data: Dataset, remark: str) -> Batch:
    firsts = [next(e for e in data if e.label == label) for label in data.classes[:MAX_EXAMPLES]]
    return Batch({entry.name: Member(entry.name, entry) for entry in firsts}, remark=remark)
