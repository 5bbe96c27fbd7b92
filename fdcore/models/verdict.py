"""Weighs a model's vote against its training and the physical evidence, and answers or declines."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from fdcore.condition.verdict import STOPPED, Reason, Status, Verdict
from fdcore.core.display import listed
from fdcore.machinery.bearings import FAULT_TITLES
from fdcore.models.class_names import (
    is_code,
    is_healthy,
    is_standstill,
    may_be_healthy,
    named_faults,
    names_bearing,
)
from fdcore.models.familiarity import Doubt
from fdcore.models.novelty import Profile

if TYPE_CHECKING:
    from fdcore.models.diagnosis import Diagnosis

# The class must have a clear majority of the windows, and be more likely than not.
LEAST_VOTE, LEAST_PROBABILITY = 2 / 3, 0.5
CANNOT_TELL = "Cannot tell"
RECORD_AGAIN = "Record again later at the same speed and load, and compare."


def _said(
    status: Status, text: str, reason: str = "", advice: str = "", label: str | None = None
) -> Verdict:
    reasons = (Reason("of the model", reason=reason, advice=advice),) if reason else ()
    return Verdict(status, Reason("named", names=text), reasons, label)


def decide(found: Diagnosis) -> Verdict:
    evidence, guess, doubt = found.evidence, found.best_guess, doubt_of_vote(found)
    if evidence.stopped and (doubt or not is_standstill(guess)):
        return STOPPED
    if doubt is None:
        return _said(_status(found), guess, label=guess)
    check = evidence.bearing_check
    if check and check.fault:
        return _by_lines(check.fault, found.fault_classes[check.fault], doubt)
    advice = " ".join(
        filter(None, [evidence.missing.advice if evidence.missing else "", doubt.advice])
    )
    if check and check.suspected:
        return _said("watch", evidence.verdict.text, doubt.reason, advice)
    return _said("unknown", CANNOT_TELL, doubt.reason, advice)


def doubt_of_vote(found: Diagnosis) -> Doubt | None:
    """Return why the windows' vote cannot stand as the answer, if it cannot."""
    guess, familiarity = found.best_guess, found.familiarity
    if familiarity.doubt:
        return familiarity.doubt
    # A model of format 1 does not know its recordings' classes.
    peers = [known for known in familiarity.similar if known.label in (guess, None)]
    if not peers:
        return Doubt("It resembles no training recording of the class that its windows chose.")
    if found.votes[guess] < LEAST_VOTE or found.probabilities[guess] <= LEAST_PROBABILITY:
        chances = found.probabilities
        rival = max((name for name in chances if name != guess), key=chances.__getitem__)
        return Doubt(
            f"The model is torn between {guess} and {rival}.",
            "Give a longer recording at a steady speed, or train on more recordings of both.",
        )
    doubt = _doubt_of_evidence(found, peers)
    return doubt or (found.feature_doubt if _needs_support(found, peers) else None)


def classes_by_fault(classes: Sequence[str], known: Sequence[Profile]) -> dict[str, list[str]]:
    """Return the classes that stand for each bearing fault.

    They are those that name it. Failing these, they name only the bearing, or are codes whose
    training recordings mostly showed fault lines, these among them.
    """

    def showed(label: str, fault: str) -> bool:
        shown = [one.fault for one in known if one.label == label]
        return fault in shown and 2 * sum(map(bool, shown)) > len(shown)

    return {
        fault: [name for name in classes if fault in named_faults(name)]
        or [name for name in classes if names_bearing(name) and not named_faults(name)]
        or [name for name in classes if is_code(name) and showed(name, fault)]
        for fault in FAULT_TITLES
    }


def _needs_support(found: Diagnosis, peers: list[Profile]) -> bool:
    """Whether the vote stands only if all the features bear it out.

    A wrong "healthy" is the costly mistake. A vote for a fault is untried at a new speed, or
    without the lines that its class always showed in training.
    """
    check, guess = found.bearing_check, found.best_guess
    has_lines = check and (check.fault or check.suspected in named_faults(guess))
    is_new_speed = "speed" in found.differences and not has_lines
    return may_be_healthy(guess) or is_new_speed or _lacks_lines(found, peers)


def _lacks_lines(found: Diagnosis, peers: list[Profile]) -> bool:
    """Whether the class always showed lines in training, and not even weak ones show now."""
    check, shown = found.bearing_check, {known.fault for known in peers}
    return all(shown) and not (check and (check.fault or check.suspected in shown))


def _doubt_of_evidence(found: Diagnosis, peers: list[Profile]) -> Doubt | None:
    check, guess = found.bearing_check, found.best_guess
    if check is None or not check.families:
        return None
    if check.fault:
        clear = {part for part, lines in check.families.items() if lines.strength == "clear"}
        # Weaker lines may be the fault's sidebands, so they vouch only for a familiar recording.
        if _fits(guess, {check.fault} | (set() if found.unfamiliar else clear), peers):
            return None
        return Doubt("The model's own vote goes against the bearing's fault lines.")
    # Clear lines at a doubtful speed name no part, but they are no sign of health either.
    strength = check.families[check.suspected].strength if check.suspected else None
    if strength == "clear" and may_be_healthy(guess):
        return Doubt("It has clear lines, which may be a bearing fault's.", "Check the speed.")
    # Weaker evidence counts only where the recording also differs from the training data.
    if found.unfamiliar and check.suspected and may_be_healthy(guess):
        part = FAULT_TITLES[check.suspected]
        return Doubt(f"It differs from the training data, with lines of the {part}.", RECORD_AGAIN)
    if found.unfamiliar and _lacks_lines(found, peers):
        return Doubt("It lacks the fault lines that marked the model's choice in training.")
    return None


def _fits(label: str, faults: set[str], peers: list[Profile]) -> bool:
    """Whether a recording of this class may show clear lines of these faults."""
    shown = {known.fault for known in peers}
    if may_be_healthy(label):
        return False
    if named := named_faults(label):
        return bool(faults & (named | shown))
    return names_bearing(label) or None in shown or bool(faults & shown)


def _by_lines(fault: str, classes: list[str], doubt: Doubt) -> Verdict:
    """The lines mean the same on every machine, but say nothing of a flaw's size."""
    part = FAULT_TITLES[fault]
    why = f"The envelope spectrum clearly shows a fault of the {part}"
    if len(classes) == 1:
        why += f", and the answer rests on that alone. {doubt.reason}"
        return _said("fault", classes[0], why, label=classes[0])
    why += f", which fits {listed(classes)} alike." if classes else ", which no class stands for."
    text = f"{CANNOT_TELL} the class, but the {part} is faulty"
    return _said("fault", text, f"{why} {doubt.reason}", f"Inspect the bearing. {doubt.advice}")


def _status(found: Diagnosis) -> Status:
    label = found.best_guess
    if is_healthy(label):
        return "healthy"
    if is_standstill(label):
        return "stopped"
    if may_be_healthy(label):
        return "classified"
    faulty = found.evidence.fault or named_faults(label) or any(map(may_be_healthy, found.classes))
    return "fault" if faulty else "classified"
