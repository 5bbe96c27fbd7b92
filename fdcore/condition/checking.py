"""What the physics alone says of recordings, with no model."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from fdcore.condition.batches import examine_all
from fdcore.condition.channel import ChannelEvidence
from fdcore.condition.cross_checks import rule_out_fixed_line
from fdcore.condition.evidence import Evidence, measure_evidence
from fdcore.condition.findings import Findings
from fdcore.condition.gear_check import GearCheck
from fdcore.core.checks import check_positive
from fdcore.core.errors import InputError
from fdcore.data.batch import Failure, Member, Recordings
from fdcore.data.catalog import scan
from fdcore.data.metadata import Metadata, given_options
from fdcore.data.recording import Recording
from fdcore.machinery.bands import one_channel
from fdcore.machinery.bearings import Bearing
from fdcore.machinery.gears import GearTrain, as_gears
from fdcore.machinery.machine import Tachometer, as_speed
from fdcore.machinery.severity import MachineClass

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


class Checks(Findings[Evidence]):
    done = "checked"

    def plot(self) -> Figure:
        """Return the depth of each fault's lines in each file."""
        from fdcore.plots.diagnoses import plot_checks

        return plot_checks(self)


def check(
    files: Recordings,
    *,
    reference: Recordings | None = None,
    group: int | None = None,
    mounting: str | None = None,
    **options: Any,
) -> Checks:
    """Look for faults of bearings, gears and rotors. It needs only the speed or its range.

    A file that fails gets an error row.

    Args:
        files: Files, folders, manifests, a data set or arrays.
        reference: Recordings of the machine when it was sound, given in the same ways. Each file
            is compared with those of its asset, channels and speed.
        group: For ISO 20816-3 zones, 1 (over 300 kW) or 2 (15 to 300 kW).
        mounting: For those zones, rigid or flexible.
        options: Those of `load_dataset`, such as rpm, bearing and unit. They fill a manifest's
            empty cells, and hold for the reference too.

    >>> import fdcore
    >>> rig = fdcore.simulate("bearing", rpm=1800, specimens=1, seconds=2, severity=2)
    >>> [evidence.fault for evidence in check(rig.where(label=["normal", "outer"])).found]
    [None, 'outer']
    """
    given = given_options(options)
    machine_class = None
    if group is not None or mounting is not None:
        machine_class = MachineClass(group, mounting)  # type: ignore[arg-type]
    references = None if reference is None else scan(reference, given).members
    return check_members(scan(files, given).members, references, machine_class)


def check_members(
    members: Sequence[Member],
    references: Sequence[Member] | None = None,
    machine_class: MachineClass | None = None,
) -> Checks:
    sound = None
    if references is not None:
        known = check_members(references)
        for failure in known.failures:
            raise InputError(f"The reference {failure.name} cannot be used. {failure.error}")
        sound = tuple(known.found)
    outcomes = examine_all(members)
    return Checks(
        tuple(
            replace(outcome, references=sound, machine_class=machine_class)
            if isinstance(outcome, Evidence)
            else outcome
            for outcome in cross_checked(outcomes)
        )
    )


def check_bearing(
    x: ArrayLike,
    *,
    sample_rate: float,
    rpm: float | tuple[float, float],
    bearing: Bearing | str | None = None,
    gears: GearTrain | str | None = None,
    tachometer: Tachometer | None = None,
) -> ChannelEvidence:
    """Look for the lines of each bearing fault in one channel.

    A fault is named only where its harmonics are too strong for chance, too deep for a healthy
    bearing, and not those of a shaft or a motor's supply. Where the vibration leaves the speed in
    doubt, a fault is only suspected.

    Args:
        x: The samples.
        sample_rate: In Hz.
        rpm: The speed, which may be about 2% off, or a range within which it is tracked.
        bearing: Its name, geometry or fault orders. Without them the fault is "bearing", unless
            its sidebands settle the part.
        gears: Tooth counts, to rule out the other shafts' harmonics. The bearing is taken to be
            on the input shaft.
        tachometer: Pulses that replace `rpm`, and follow a changing speed.

    >>> import numpy as np
    >>> noise = np.random.default_rng(0).normal(size=24_000)
    >>> print(check_bearing(noise, sample_rate=12_000, rpm=1797, bearing="6205").fault)
    None
    """
    geometry = {"bearing": bearing, "teeth": gears}
    return _one_channel(x, sample_rate, rpm, tachometer, **geometry).channels["x"]


def check_gears(
    x: ArrayLike,
    *,
    sample_rate: float,
    rpm: float | tuple[float, float],
    gears: GearTrain | str,
    tachometer: Tachometer | None = None,
) -> GearCheck:
    """Find the mesh lines in one channel, and measure what repeats with each shaft.

    A damaged tooth puts sidebands around the mesh at its shaft's speed, and an impact in each turn.

    Args:
        x: The samples.
        sample_rate: In Hz.
        rpm: The input shaft's speed, or its range.
        gears: The teeth of each driving and driven gear, as in "32:96|48:80".
        tachometer: Pulses from the input shaft, which replace `rpm`.

    >>> import numpy as np
    >>> turns = 30 * np.arange(24_000) / 12_000
    >>> x = (1 + 0.5 * np.cos(2 * np.pi * turns)) * np.cos(2 * np.pi * 27 * turns)
    >>> x += 0.1 * np.random.default_rng(0).normal(size=x.size)
    >>> check_gears(x, sample_rate=12_000, rpm=1800, gears="27:59").summary()["Stands out"]
    'input shaft'
    """
    evidence = _one_channel(x, sample_rate, rpm, tachometer, teeth=as_gears(gears))
    assert evidence.gear_check is not None
    return evidence.gear_check


def _one_channel(
    x: ArrayLike, sample_rate: float, rpm: Any, tachometer: Tachometer | None, **geometry: Any
) -> Evidence:
    sample_rate, rpm = check_positive("sample_rate", sample_rate), as_speed(rpm)
    facts = Metadata.of("options", rpm=None if tachometer else rpm, **geometry)
    recording = Recording(one_channel(x), ["x"], sample_rate, "", facts, tachometer)
    evidence = measure_evidence(recording)
    # A stopped machine's tachometer gives no speed, so the stated one has to serve.
    return evidence if evidence.channels else _one_channel(x, sample_rate, rpm, None, **geometry)


def cross_checked(outcomes: Sequence[Evidence | Failure]) -> list[Evidence | Failure]:
    """Withdraw the faults whose lines stay in place when the speed changes.

    Channels count as one sensor if they share their place in the file, the asset and the bearing.
    """
    sensors: dict[Any, list[ChannelEvidence]] = defaultdict(list)
    for outcome in outcomes:
        if isinstance(outcome, Evidence):
            for place, channel in enumerate(outcome.channels.values()):
                sensors[place, outcome.metadata.asset, outcome.metadata.bearing].append(channel)
    revised = {
        check: rule_out_fixed_line(check, batch) for batch in sensors.values() for check in batch
    }
    return [
        replace(outcome, channels={name: revised[old] for name, old in outcome.channels.items()})
        if isinstance(outcome, Evidence)
        else outcome
        for outcome in outcomes
    ]
