"""Whether a model's training covers a recording, so that its vote can be trusted."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fdcore.condition.standstill import is_stopped
from fdcore.core.checks import Floats
from fdcore.data.metadata import Metadata
from fdcore.data.recording import Recording
from fdcore.machinery.speed import refine_rpm
from fdcore.models.model_card import ModelCard
from fdcore.models.novelty import Profile, differences, is_featureless, resembles

# Bearings whose fault orders agree to this share count as one type.
SAME_ORDERS = 0.01
# A factor of two. A change of load stays within it, and a change of unit does not.
SAME_LEVEL_DB = 6.0
TRAIN_HERE = "Train on recordings of this machine and sensor, at this speed and load."


class Doubt(NamedTuple):
    reason: str
    advice: str = TRAIN_HERE


UNCONFIRMED = Doubt(
    "The model's vote and the fault lines do not agree at the speed and geometry that were "
    "assumed from the training data.",
    "Only this recording's own values can settle it.",
)
STANDS_STILL = Doubt("The machine stands still, so no window was classified.")


class Familiarity(NamedTuple):
    """`similar` are the training recordings that this one resembles.

    On the `same_machine`, the training data's speed and geometry may stand in for unknown ones.
    """

    similar: tuple[Profile, ...]
    same_machine: bool
    doubt: Doubt | None


def familiarity(
    recording: Recording, new: Profile, card: ModelCard, depends_on_level: Callable[[], bool]
) -> Familiarity:
    similar = tuple(known for known in card.profiles if resembles(new, known))
    doubt = _other_geometry(recording.metadata, card.shared_metadata)
    if not (doubt or similar):
        doubt = Doubt(
            "Its spectrum is unlike that of every training recording, as with another machine, "
            "another sensor or mere noise."
        )
    if doubt := doubt or _unconfirmed_speed(recording, new, card):
        return Familiarity((), False, doubt)
    as_loud = tuple(known for known in similar if abs(_level_gap(new, known)) <= SAME_LEVEL_DB)
    wanted = _unstated_unit(recording, card)
    if (as_loud == similar and not wanted) or not depends_on_level():
        return Familiarity(similar, True, None)
    if wanted:
        doubt = Doubt(
            f"The model depends on the level in {wanted}, and the recording states no unit.",
            "Give the unit, or train the robust recipe, which ignores the level.",
        )
    elif not as_loud:
        gap = min((_level_gap(new, known) for known in similar), key=abs)
        doubt = Doubt(
            f"The model depends on the level, which is {abs(gap):.0f} dB "
            f"{'above' if gap > 0 else 'below'} that of similar training recordings.",
            "Check the gain, and state the unit both in training and here. Or train the robust "
            "recipe, which ignores the level.",
        )
    return Familiarity(as_loud, True, doubt)


def is_too_quiet(recording: Recording, prepared: Floats, new: Profile, card: ModelCard) -> bool:
    """Whether every channel has fallen far below the training data, and shows no turning shaft."""
    if _unstated_unit(recording, card) or _other_geometry(recording.metadata, card.shared_metadata):
        return False  # The levels cannot be compared.
    if recording.tachometer is not None or not is_featureless(new):
        return False  # A running machine, heard at a low gain.
    quietest = 10 ** (np.min([known.levels for known in card.profiles], axis=0) / 20)
    rate, rpm = card.plan.sample_rate, recording.machine.rpm
    return all(
        is_stopped(signal, sample_rate=rate, rpm=rpm, running_rms=rms)
        for signal, rms in zip(prepared, quietest, strict=True)
    )


def _other_geometry(own: Metadata, trained: Metadata) -> Doubt | None:
    differs = {"teeth": own.teeth and trained.teeth and own.teeth != trained.teeth}
    if own.bearing and trained.bearing:
        ours, theirs = own.bearing.orders, trained.bearing.orders
        races = ("inner", "outer")
        differs["bearing"] = any(abs(ours[race] / theirs[race] - 1) > SAME_ORDERS for race in races)
    for name in (name for name, holds in differs.items() if holds):
        return Doubt(
            f"It is from another machine: the model was trained with the {name} "
            f"{trained.text(name)}, and this one has {own.text(name)}."
        )
    return None


def _unconfirmed_speed(recording: Recording, new: Profile, card: ModelCard) -> Doubt | None:
    """An assumed speed needs a spectrum as in training, or the shaft's harmonics at that speed."""
    rpm, rate = recording.machine.rpm, recording.sample_rate
    if recording.metadata.origins.get("rpm") != "training":
        return None
    assert rpm
    assert rate
    reshaped = differences(new, card.profiles).keys() & {"spectrum", "noise"}
    if not reshaped or refine_rpm(recording.signals[0], sample_rate=rate, rpm=rpm):
        return None
    return Doubt(
        f"The model needs the speed, and the vibration does not confirm its {rpm:.0f} rpm.",
        "Give the speed.",
    )


def _unstated_unit(recording: Recording, card: ModelCard) -> str:
    """Return the model's unit of a channel that states none."""
    pairs = zip(recording.units, card.plan.units, strict=False)
    return next((wanted for unit, wanted in pairs if wanted and not unit), "")


def _level_gap(new: Profile, known: Profile) -> float:
    return float(max(np.subtract(new.levels, known.levels), key=abs))
