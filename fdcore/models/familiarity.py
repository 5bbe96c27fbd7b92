"""Whether a model's training covers a recording's machine at all, so that it can be judged."""

import numpy as np

from fdcore.condition import policy
from fdcore.condition.standstill import is_stopped
from fdcore.condition.verdict import Reason
from fdcore.core.checks import Floats
from fdcore.data.metadata import Metadata
from fdcore.data.recording import Recording
from fdcore.machinery.speed import refine_rpm
from fdcore.models.model_card import ModelCard
from fdcore.models.profiles import Profile, differences, is_same_machine, level_gap


def why_foreign(recording: Recording, new: Profile, card: ModelCard) -> Reason | None:
    """Say why the recording is not of the machine that trained, at a speed that is known."""
    if reason := _other_geometry(recording, card):
        return reason
    if not is_same_machine(new, card.profiles):
        return Reason("other machine")
    # An assumed speed needs a spectrum as in training, or the shaft's harmonics at that speed.
    rpm, rate = recording.machine.rpm, recording.sample_rate
    is_assumed = recording.metadata.origins.get("rpm") == "training"
    if rpm and rate and is_assumed and differences(new, card.profiles).keys() - {"level"}:
        is_confirmed = refine_rpm(recording.signals[0], sample_rate=rate, rpm=rpm)
        return None if is_confirmed else Reason("speed unconfirmed", rpm=rpm)
    return None


def doubt_of_level(
    recording: Recording, new: Profile, card: ModelCard, guess: str, *, depends_on_level: bool
) -> Reason | None:
    """Hold the level against the class's. Without a unit, it may be only another gain."""
    gap = level_gap(new, [known for known in card.profiles if known.label == guess])
    unstated = _unstated_unit(recording, card)
    if depends_on_level and unstated:
        return Reason("unit unstated", unit=unstated)
    if depends_on_level and abs(gap) > policy.SAME_LEVEL_DB:
        return Reason("level matters", gap=abs(gap), side="above" if gap > 0 else "below")
    is_calibrated = all(card.plan.units) and card.plan.units and not unstated
    if is_calibrated and card.meanings.may_be_healthy(guess) and gap > policy.SAME_LEVEL_DB:
        return Reason("louder than its class", gap=gap, guess=guess)
    return None


def stands_still(recording: Recording, prepared: Floats, new: Profile, card: ModelCard) -> bool:
    """Whether it sounds stopped, or has fallen far below the training data and shows no shaft."""
    rpm = recording.machine.rpm
    if is_stopped(recording.signals, sample_rate=recording.sample_rate or 0, rpm=rpm):
        return True
    if _unstated_unit(recording, card) or _other_geometry(recording, card):
        return False  # The levels cannot be compared.
    quietest = 10 ** (np.min([known.levels for known in card.profiles], axis=0) / 20)
    # A running machine that is heard at a low gain still has its resonances.
    return new.is_featureless and all(
        is_stopped(signal, sample_rate=card.plan.sample_rate, rpm=rpm, running_rms=rms)
        for signal, rms in zip(prepared, quietest, strict=True)
    )


def _other_geometry(recording: Recording, card: ModelCard) -> Reason | None:
    new, trained = recording.machine, Metadata.of("training", **card.geometry).machine
    differs = {"teeth": bool(new.gears and trained.gears and new.gears != trained.gears)}
    if new.bearing and trained.bearing:
        ratios = [new.bearing.orders[r] / trained.bearing.orders[r] for r in ("inner", "outer")]
        differs["bearing"] = not np.allclose(ratios, 1, atol=policy.SLIP / 2)
    for name in filter(differs.get, differs):
        texts = {"trained": card.geometry[name], "own": recording.metadata.text(name)}
        return Reason("other geometry", name=name, **texts)
    return None


def _unstated_unit(recording: Recording, card: ModelCard) -> str:
    """Return the model's unit of a channel that states none."""
    pairs = zip(recording.units, card.plan.units, strict=False)
    return next((wanted for unit, wanted in pairs if wanted and not unit), "")
