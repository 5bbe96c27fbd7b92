"""Weighs a model's vote against its training and the physical evidence, and answers or declines."""

from __future__ import annotations

from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING

from fdcore.condition import policy
from fdcore.condition.verdict import CANNOT_TELL, STOPPED, Reason, Status, Verdict
from fdcore.machinery.signatures import SIGNATURES
from fdcore.models.meanings import same_part

if TYPE_CHECKING:
    from fdcore.models.diagnosis import Diagnosis


def decide(diagnosis: Diagnosis) -> Verdict:
    """The first case that applies gives the verdict."""
    evidence, guess, doubt = diagnosis.evidence, diagnosis.best_guess, diagnosis.doubt
    if evidence.stopped:
        return STOPPED
    if doubt is None:
        return Verdict(_status(diagnosis), Reason("named", names=guess), label=guess)
    if evidence.fault:
        return _by_lines(diagnosis, evidence.fault, doubt)
    reasons = (doubt, *filter(None, [evidence.missing]))
    if sign := _sign_of_damage(diagnosis):
        reasons = (sign, *(reason for reason in reasons if reason != sign))
        return Verdict("abnormal", Reason("abnormal", closest=guess), reasons)
    if evidence.sign:
        return replace(evidence.verdict, reasons=(doubt, *evidence.verdict.reasons))
    return Verdict("unknown", CANNOT_TELL, reasons)


def doubt_of_vote(diagnosis: Diagnosis) -> Reason | None:
    """Return why the windows' vote cannot stand as the answer, if it cannot."""
    guess, support = diagnosis.best_guess, diagnosis.support
    if diagnosis.foreign or support is None:
        return diagnosis.foreign
    if doubt := _doubt_of_lines(diagnosis, support.lines_in_training):
        return doubt
    if support.blind_gap > (policy.SAME_SPEED if diagnosis.may_be_healthy else policy.NEAR_SPEED):
        return Reason("blind at new speed", guess=guess)
    if diagnosis.may_be_healthy:
        if support.rise > policy.HEALTHY_RISE:
            return support.risen
        if support.shaft_rise > policy.RISEN_DB:
            return Reason("shaft line risen", rise=support.shaft_rise)
        if support.nearest_class != guess:
            return Reason("nearer to another", guess=guess, nearest=support.nearest_class)
    needed = policy.LIKENESS_SHARE * support.typical_likeness
    if support.likeness < needed:
        return Reason("unlike its class", guess=guess, likeness=support.likeness, needed=needed)
    healthy = diagnosis.meanings.healthy
    allies = healthy if guess in healthy else (guess,)
    rivals = {name: share for name, share in diagnosis.votes.items() if name not in allies}
    dissent, chances = sum(rivals.values()), diagnosis.probabilities
    labels = diagnosis.window_labels
    runs = groupby(labels, key=rivals.__contains__)
    longest = max((len(list(run)) for is_rival, run in runs if is_rival), default=0)
    if (
        support.likeness - policy.DISSENT_COST * dissent < needed
        or (diagnosis.may_be_healthy and longest > policy.HEALTHY_DISSENT * len(labels))
        or sum(chances[name] for name in allies) <= 1 / 2
    ):
        rival = max(rivals, key=lambda name: (rivals[name], chances[name]))
        return Reason("torn", guess=guess, rival=rival)
    return None


def _doubt_of_lines(diagnosis: Diagnosis, in_training: set[str | None]) -> Reason | None:
    evidence, guess, meanings = diagnosis.evidence, diagnosis.best_guess, diagnosis.meanings
    if evidence.fault:
        expected = {*meanings.faults.get(guess, ()), *in_training}
        fits = any(same_part(evidence.fault, fault) for fault in expected)
        # Of a faulty class that was never checked, any lines may be its own.
        fits |= expected == {None} and not diagnosis.may_be_healthy
        # A rough machine may be its owner's healthy one, but a damaged bearing may not.
        fits &= guess not in meanings.healthy or SIGNATURES[evidence.fault].in_healthy
        return None if fits else Reason("vote against lines")
    claims_health = diagnosis.may_be_healthy if evidence.suspected else guess in meanings.healthy
    if evidence.sign and claims_health:
        # A weak sign counts only if it is new. Clear lines at a doubtful speed always do.
        family = evidence.bearing_check and evidence.bearing_check.families.get(evidence.sign)
        is_clear = family and family.strength == "clear"
        if is_clear or evidence.sign not in in_training:
            return Reason("signs against health", guess=guess)
    return None


def _sign_of_damage(diagnosis: Diagnosis) -> Reason | None:
    """Say why the machine is clearly not healthy. A new speed or load, or noise, leaves it open."""
    support, healthy = diagnosis.support, diagnosis.meanings.healthy
    if diagnosis.foreign or support is None or {"speed", "noise"} & diagnosis.differences.keys():
        return None
    if support.shaft_rise > 2 * policy.RISEN_DB:
        return Reason("shaft line risen", rise=support.shaft_rise)
    if support.knows_health and support.rise > policy.ABNORMAL_RISE:
        return support.risen
    if diagnosis.evidence.metadata.condition and not support.knows_health:
        return None
    has_votes = any(diagnosis.votes[name] for name in healthy)
    is_unlike = healthy and not has_votes and support.nearest_class not in healthy
    return Reason("unlike healthy") if is_unlike else None


def _by_lines(diagnosis: Diagnosis, fault: str, doubt: Reason) -> Verdict:
    """The lines mean the same on every machine, but say nothing of a flaw's size.

    Those of a rotor often fit several causes, so they never choose a class.
    """
    classes, physics = diagnosis.meanings.standing_for(fault), diagnosis.evidence.verdict
    if len(classes) == 1 and not SIGNATURES[fault].in_healthy:
        reasons = (*physics.reasons, Reason("by lines alone"), doubt)
        return Verdict("fault", Reason("named", names=classes[0]), reasons, label=classes[0])
    fit = Reason("fits classes", classes=classes) if classes else Reason("fits no class")
    answer = Reason("abnormal by lines", fault=physics.answer)
    if not diagnosis.foreign:
        answer = Reason("abnormal with lines", fault=physics.answer, closest=diagnosis.best_guess)
    return Verdict("abnormal", answer, (*physics.reasons, fit, doubt))


def _status(diagnosis: Diagnosis) -> Status:
    if diagnosis.best_guess in diagnosis.meanings.healthy:
        return "healthy"
    return "classified" if diagnosis.may_be_healthy and not diagnosis.evidence.fault else "fault"
