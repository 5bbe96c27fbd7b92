"""What a gearbox's spectrum shows: mesh lines, their sidebands, and once-a-turn impacts."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fdcore.condition import policy
from fdcore.condition.channel import ChannelEvidence, describe_speed, why_unusable
from fdcore.condition.meter import seen_heights
from fdcore.condition.verdict import CANNOT_TELL, Reason, Verdict
from fdcore.core.checks import Floats
from fdcore.core.display import Displayable
from fdcore.machinery.gears import GearTrain
from fdcore.machinery.lines import LineSpectra
from fdcore.machinery.steady import NOMINAL_ERROR, Speed, SteadySignal

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

Hertz = tuple[float, ...]

MESH_HARMONICS = np.arange(1.0, 4)
SIDEBANDS = np.array([-4.0, -3, -2, -1, 1, 2, 3, 4])


class ShaftEvidence(NamedTuple):
    """What repeats once in a turn of one shaft."""

    name: str
    frequency: float
    sideband_ratio: float
    """Sidebands at this spacing against the mesh lines they flank, as root sums of squares."""
    impact_depth: float
    """The modulation depth of the envelope at the shaft's harmonics, in the best band."""


@dataclass(frozen=True, eq=False, repr=False)
class GearCheck(Displayable):
    """The lines of a gear train. They locate a change; only a baseline shows that it is one."""

    verdict: Verdict
    speed: Speed
    meshes: Hertz
    """Each pair's mesh frequency in Hz."""
    frequencies: Floats
    amplitudes: Floats
    shafts: tuple[ShaftEvidence, ...] = ()
    """Empty if the recording cannot be judged, or does not fit the tooth counts."""
    standing_out: tuple[int, ...] = ()
    """The shafts whose impacts, and then whose sidebands, stand out: 0 is the input shaft."""

    @property
    def rpm(self) -> float:
        return self.speed.rpm

    @property
    def shaft(self) -> int | None:
        """The shaft that stands out most."""
        return self.standing_out[0] if self.standing_out else None

    @property
    def explanation(self) -> str:
        return f"{self.verdict.reason} {self.verdict.advice}"

    def summary(self) -> dict[str, str]:
        names = " and ".join(self.shafts[index].name for index in self.standing_out)
        return {
            "Stands out": names or ("no shaft" if self.shafts else "cannot tell"),
            "Why": self.explanation,
            "Speed": describe_speed(self.speed),
        }

    def table(self) -> pd.DataFrame:
        import pandas as pd

        rows = [(name, hz, 100 * ratio, 100 * depth) for name, hz, ratio, depth in self.shafts]
        columns = ["Shaft", "Speed (Hz)", "Sidebands (% of mesh)", "Once-a-turn impacts (% depth)"]
        return pd.DataFrame(rows, columns=columns)

    def plot(self) -> Figure:
        from fdcore.plots.evidence import plot_gear_spectrum

        return plot_gear_spectrum(self)


def examine_gears(run: SteadySignal, gears: GearTrain, channel: ChannelEvidence) -> GearCheck:
    """Fit the teeth to the spectrum, and set each shaft's sidebands beside its impacts."""
    speed, stated = run.speed, gears.mesh_frequencies(run.speed.rpm)
    lines = run.lines(up_to=(MESH_HARMONICS[-1] + 0.5) * max(stated))
    spectrum = lines.frequencies, lines.amplitudes(0)
    problem = why_unusable(run, least_rate=2.5 * max(stated))
    if not problem and not speed.exact:
        speed = _speed_at_meshes(lines, gears, speed)
    meshes, speeds = gears.mesh_frequencies(speed.rpm), gears.shaft_frequencies(speed.rpm)
    lines = lines.without(meshes)  # One pair's mesh line is no sideband of another's.
    if problem := problem or _why_no_fit(lines, meshes, speeds):
        return GearCheck(Verdict("unknown", CANNOT_TELL, (problem,)), run.speed, stated, *spectrum)

    impacts = {family.comb.place: family for family in channel.measured.get("tooth", [])}
    shafts = tuple(
        ShaftEvidence(
            name,
            hertz,
            _sideband_ratio(lines, meshes[max(index - 1, 0) : index + 1], hertz, speeds),
            impacts[name].depth if impacts else 0.0,
        )
        for index, (name, hertz) in enumerate(zip(gears.shaft_names, speeds, strict=True))
    )
    knocking = [shaft for shaft in shafts if impacts and impacts[shaft.name].strength == "clear"]
    knocking.sort(key=lambda shaft: -shaft.impact_depth)
    flanking = _with_sidebands(shafts)
    strongest = max(shaft.sideband_ratio for shaft in shafts)
    stray = _stray_sidebands(lines, meshes, speeds, strongest)
    reasons = [Reason("mesh", meshes=list(meshes))]
    reasons += [Reason("impacts", **shaft._asdict()) for shaft in knocking]
    reasons += [Reason("sidebands", **shaft._asdict()) for shaft in flanking]
    reasons += [stray] if stray else []
    standing_out = tuple(dict.fromkeys(map(shafts.index, knocking + flanking)))
    if standing_out:
        answer = Reason("see shafts", shafts=[shafts[index].name for index in standing_out])
        reasons.append(Reason("healthy gears too"))
    elif stray:
        answer = Reason("see sidebands")
    else:
        answer = Reason("no clear fault")
        reasons.append(Reason("even sidebands", ratio=strongest))
    verdict = Verdict("no lines", answer, tuple(reasons))
    return GearCheck(verdict, speed, meshes, *spectrum, shafts, standing_out)


def _speed_at_meshes(lines: LineSpectra, gears: GearTrain, speed: Speed) -> Speed:
    teeth = np.outer(gears.mesh_frequencies(speed.rpm), MESH_HARMONICS).ravel()
    step = lines.step / teeth.max()
    ratios = 1 + np.arange(-NOMINAL_ERROR, NOMINAL_ERROR + step, step)
    heights, significance = lines.at(np.outer(ratios, teeth))
    score = np.sum(heights * (significance > np.log(heights.size / policy.FALSE_ALARM)), axis=-1)[0]
    return Speed(float(speed.rpm * ratios[score.argmax()]), "mesh lines") if score.any() else speed


def _why_no_fit(lines: LineSpectra, meshes: Hertz, speeds: Hertz) -> Reason | None:
    """Name the pairs whose mesh lines are no more than any machine's shaft harmonics.

    Sidebands count towards a mesh line, since damage moves energy into them. The input shaft's do
    not, because they would lie beside any of its harmonics.
    """
    missing = []
    for pair, mesh in enumerate(meshes):
        harmonics = mesh * MESH_HARMONICS
        near = np.abs(lines.frequencies / harmonics[:, None] - 1) <= policy.MESH_NEIGHBOURHOOD
        rivals = np.max(lines.depth * lines.unexplained * near, axis=1)
        shafts = speeds[max(pair, 1) : pair + 2]
        sidebands = max(_sideband_ratio(lines, (mesh,), shaft, speeds) for shaft in shafts)
        heights = seen_heights(lines, harmonics) * (1 + sidebands)
        if not np.any(heights > (1 + policy.LEAST_SIDEBANDS) * rivals):
            missing.append(mesh)
    return Reason("no mesh", meshes=missing) if missing else None


def _sideband_ratio(lines: LineSpectra, meshes: Hertz, speed: float, speeds: Hertz) -> float:
    centres = np.outer(meshes, MESH_HARMONICS).ravel()
    centres = centres[seen_heights(lines, centres) > 0]
    if not centres.size:
        return 0.0
    offsets = SIDEBANDS * speed
    for faster in (other for other in speeds if other > speed):
        # A multiple of a faster shaft's speed is that shaft's sideband.
        gaps = np.abs(offsets - faster * np.rint(offsets / faster))
        offsets = offsets[gaps > 2 * lines.resolution]
    sidebands = seen_heights(lines, np.add.outer(centres, offsets), known_too=False)
    return float(np.linalg.norm(sidebands) / np.linalg.norm(seen_heights(lines, centres)))


def _stray_sidebands(
    lines: LineSpectra, meshes: Hertz, speeds: Hertz, strongest: float
) -> Reason | None:
    """Report a pair of sidebands that outdoes the `strongest` ratio of any given shaft."""
    centres = np.outer(meshes, MESH_HARMONICS).ravel()
    spacings = np.arange(2 * lines.resolution, SIDEBANDS[-1] * max(speeds), lines.step)
    below, above = (
        seen_heights(lines, np.add.outer(centres, side * spacings), known_too=False)
        for side in (-1, 1)
    )
    pairs = np.sqrt(2) * np.minimum(below, above)
    ratios = np.linalg.norm(pairs, axis=0) / np.linalg.norm(seen_heights(lines, centres))
    if ratios.max(initial=0) < max(policy.LEAST_SIDEBANDS, policy.SIDEBAND_LEAD * strongest):
        return None
    return Reason("stray sidebands", spacing=spacings[ratios.argmax()], ratio=ratios.max())


def _with_sidebands(shafts: tuple[ShaftEvidence, ...]) -> list[ShaftEvidence]:
    """Return the shafts whose sidebands lead those of all the rest, strongest first."""
    ranked = sorted(shafts, key=lambda shaft: -shaft.sideband_ratio)
    for count in range(len(ranked) - 1, 0, -1):
        least = count * policy.SIDEBAND_LEAD * ranked[count].sideband_ratio
        if ranked[count - 1].sideband_ratio >= max(policy.LEAST_SIDEBANDS, least):
            return ranked[:count]
    return []
