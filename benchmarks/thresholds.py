"""Sets each measured threshold of `fdcore.condition.policy` again, with one rig left out at a time.

For each rig, the candidate that does best on all the others is chosen, and scored on that rig. A
threshold is sound if those choices lie near the value in use, and lose little against it. A right
answer gains a point, and the mistakes cost as in `COSTS`. Silence makes no mistakes, so a candidate
counts only if the known classes are still named as often as `LEAST_NAMED`.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

import fdcore
from benchmarks.harness import Figure, real_data
from benchmarks.verdicts import (
    REAL_RIGS,
    Judged,
    held_out_conditions,
    judged,
    left_out_faults,
    tally,
)
from fdcore.condition import policy
from fdcore.models.profiles import Profile, is_same_machine

COSTS = {"wrong": 1, "false alarm": 3, "missed": 5}
LEAST_NAMED = 0.7
OF_THE_VOTE = {
    "LIKENESS_SHARE": (0.4, 0.5, 0.55, 0.6, 0.63, 0.66, 0.7, 0.8, 0.9),
    "DISSENT_COST": (0, 1, 2, 3, 5),
    "HEALTHY_RISE": (1.0, 1.2, 1.5, 1.8, 2.0, 2.5, 3.0),
    "ABNORMAL_RISE": (1.5, 2.0, 2.5, 3.0, 4.0, 6.0),
}
BEARING_RIGS = ("cwru-bearings", "cwru-fan-end", "hit", "mfpt", "rotor", "motor")


class Score(NamedTuple):
    points: float
    """For each recording."""
    spare: float = 0.0
    """How many more recordings were named than `LEAST_NAMED` asks for."""


Scorer = Callable[[], Score]


def measure() -> Iterator[Figure]:
    rigs = {name: _load(name) for name in (*REAL_RIGS, "rotor")}
    votes = {
        name: _vote_scorer(judged(held_out_conditions(rig)), judged(left_out_faults(rig)))
        for name, rig in rigs.items()
    }
    for name, candidates in OF_THE_VOTE.items():
        yield _left_out(name, candidates, votes)
    profiles = {name: fdcore.train(rigs[name]).card.profiles for name in REAL_RIGS}
    machines = {name: _machine_scorer(name, profiles) for name in profiles}
    yield _left_out("MOVED_DB", (3, 4, 5, 6, 7, 8, 10, 12), machines)
    lines = {name: _line_scorer(_load(name)) for name in BEARING_RIGS}
    yield _left_out("CLEAR_DEPTH", (0.12, 0.16, 0.2, 0.24, 0.28, 0.32, 0.4, 0.5), lines)


def _load(name: str) -> fdcore.Dataset:
    return fdcore.load_dataset(real_data() / f"{name}.csv")


def _left_out(name: str, candidates: Sequence[float], scorers: dict[str, Scorer]) -> Figure:
    def scores_at(value: float) -> list[Score]:
        with patch.object(policy, name, value):
            return [scorer() for scorer in scorers.values()]

    in_use = getattr(policy, name)
    scores = np.array([scores_at(candidate) for candidate in candidates])
    chosen, held_out = [], []
    for rig in range(len(scorers)):
        points, spare = np.delete(scores, rig, axis=1).sum(axis=1).T
        totals = np.where(spare >= min(0, spare.max()), points, -np.inf)
        best = np.flatnonzero(np.isclose(totals, totals.max()))
        middle = best[len(best) // 2]
        chosen.append(candidates[middle])
        held_out.append(scores[middle, rig, 0])
    points = np.mean([score.points for score in scores_at(in_use)])
    detail = (
        f"in use {in_use:g}; chosen {', '.join(f'{value:g}' for value in chosen)}; "
        f"{points:.3f} points a recording, and {np.mean(held_out):.3f} held out"
    )
    return Figure(f"{name}: median choice", float(np.median(chosen)), "", detail=detail)


def _vote_scorer(known: Judged, unknown: Judged) -> Scorer:
    def score() -> Score:
        # A copy forgets its verdict, and decides again by the thresholds of the moment.
        counts = tally([(truth, replace(diagnosis)) for truth, diagnosis in known + unknown])
        gain = counts["right"] + counts["abnormal"] / 4
        loss = sum(cost * counts[kind] for kind, cost in COSTS.items())
        spare = counts["right"] - LEAST_NAMED * len(known)
        return Score((gain - loss) / counts["recordings"], spare)

    return score


def _machine_scorer(rig: str, profiles: dict[str, Sequence[Profile]]) -> Scorer:
    """A recording must pass for its own rig, by other classes at other conditions, and no other."""
    own = profiles[rig]
    others = [known for name, known in profiles.items() if name != rig]

    def points(new: Profile) -> float:
        rest = [old for old in own if old.label != new.label and old.condition != new.condition]
        mistaken = np.mean([is_same_machine(new, known) for known in others])
        return is_same_machine(new, rest) - COSTS["false alarm"] * float(mistaken)

    return lambda: Score(float(np.mean([points(profile) for profile in own])))


def _line_scorer(rig: fdcore.Dataset) -> Scorer:
    """Each recording's strongest lines are right, or accuse a sound part."""
    strongest = []
    for entry, evidence in zip(rig, fdcore.check(rig).found, strict=True):
        channel = evidence.bearing_check
        if entry.label != "bearing" and (fault := channel.fault or channel.suspected):
            points = 1 if fault == entry.label else -COSTS["false alarm"]
            strongest.append((channel.families[fault].margin * policy.CLEAR_DEPTH, points))

    def score() -> Score:
        named = (points for depth, points in strongest if depth >= policy.CLEAR_DEPTH)
        return Score(sum(named) / len(rig))

    return score
