"""Makes a new recording fit for a model, or says why it cannot be."""

from dataclasses import replace
from itertools import zip_longest

import numpy as np

from fdcore.condition import policy
from fdcore.core.display import listed
from fdcore.core.errors import InputError, SettingName
from fdcore.data.batch import Member
from fdcore.data.channels import check_lined_up, matching_names
from fdcore.data.metadata import Metadata
from fdcore.data.quality import check_alive
from fdcore.data.recording import Recording
from fdcore.models.model_card import ModelCard
from fdcore.signal.resampling import resampled_length, same_rate


def read_for_model(member: Member, card: ModelCard) -> tuple[Recording, list[str]]:
    """Return the model's channels, and notes on how they were taken."""
    recording, wanted, notes = member.read(card.channel_names), card.channel_names, []
    names = recording.channel_names
    if len(names) != len(wanted):
        raise InputError(
            f"The model takes {len(wanted)} channel(s), like {listed(wanted)}, and the "
            f"recording has {listed(names)}. Choose with the channel setting."
        )
    if member.given.channel is None:
        check_lined_up(wanted, names)
        if member.file and not matching_names(wanted, names):
            notes.append(f"Its {listed(names)} stood in for the model's {listed(wanted)}.")
    plan, rate = card.plan, recording.sample_rate
    assert rate is not None
    if not same_rate(rate, plan.sample_rate):
        if rate < plan.sample_rate:
            raise InputError(
                f"The recording was sampled at {rate:g} Hz, too slowly for this model, which ",
                f"needs {plan.sample_rate:g} Hz. Train with a lower ",
                SettingName("windows.sample_rate"), ".",
            )  # fmt: skip
        notes.append(f"It was resampled from {rate:g} Hz to the model's {plan.sample_rate:g} Hz.")
    if resampled_length(recording.n_samples, rate, plan.sample_rate) < plan.length:
        raise InputError(
            f"The recording lasts {recording.n_samples / rate:.3g} s, too short for this model, "
            f"which needs {plan.seconds:.3g} s."
        )
    check_alive(recording, plan.seconds)
    if any(unit and not wanted for unit, wanted in zip_longest(recording.units, plan.units)):
        unit = recording.metadata.text("unit")
        notes.append(f"Not all training data stated a unit, so {unit} was not converted.")
    return recording, notes


def with_assumptions(recording: Recording, card: ModelCard) -> tuple[Recording, list[str]]:
    """Fill in the machine's facts from the training data, and note an assumed speed."""
    stated = recording.metadata
    lacking = {name: cell for name, cell in card.geometry.items() if not stated.text(name)}
    known = stated.overlaid(Metadata.of("training", **lacking))
    extractor, notes = card.extractor, []
    if extractor.uses("speed") and known.rpm is None and recording.tachometer is None:
        known = known.overlaid(Metadata.of("training", rpm=_training_speed(card)))
        notes.append(f"No speed was given, so the model took its own, {known.rpm:.0f} rpm.")
    if extractor.uses("bearing") and known.bearing and not known.machine.bearing:
        raise InputError(
            f"This model needs the geometry of the bearing {known.text('bearing')}, which is not "
            "in the catalogue. Give that, or its fault orders."
        )
    if extractor.uses("bearing") and known.bearing is None:
        raise InputError("This model was trained on several bearing types. Give the bearing.")
    if extractor.uses("teeth") and known.teeth is None:
        raise InputError("This model was trained on several gear trains. Give the teeth.")
    return replace(recording, metadata=known), notes


def _training_speed(card: ModelCard) -> float:
    speeds = [profile.rpm for profile in card.profiles if profile.rpm]
    if max(speeds) > min(speeds) * (1 + policy.SAME_SPEED):
        raise InputError(
            f"This model was trained from {min(speeds):.0f} to {max(speeds):.0f} rpm, "
            "and needs the recording's speed. Give the rpm."
        )
    return float(np.median(speeds))
