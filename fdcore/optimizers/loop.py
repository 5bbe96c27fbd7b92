"""The search loop that every algorithm runs on: evaluation, memory, budget and history."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from fdcore.core.checks import Floats
from fdcore.core.errors import InputError
from fdcore.core.progress import Task
from fdcore.optimizers.space import Space


@dataclass(eq=False, repr=False)
class Search:
    """One run, as an algorithm sees it.

    An algorithm scores a first population with `evaluate`, then moves it in place inside
    `for progress in search.iterate(members)`. `best` and `best_value` are always current.

    Positions are arrays of shape (members, variables) between `space.lower` and `space.upper`.
    They are continuous even for whole numbers, and logarithms for log variables; `evaluate`
    converts them. `size` is the population, `shape` the shape of one, and `rng` the seeded source
    of every random number.
    """

    _compute: Callable[[Floats], list[float]]
    _task: Task
    space: Space
    size: int
    iterations: int
    budget: int | None
    rng: np.random.Generator

    def __post_init__(self) -> None:
        self.shape = (self.size, len(self.space))
        self.best = _read_only(self.space.lower)
        self.best_value = np.inf
        self.spent = 0
        self.known: dict[bytes, float] = {}
        self.history: list[float] = []
        self.evaluations: list[int] = []
        self.populations: list[Floats] = []
        self._members = np.empty((0, len(self.space)))

    @property
    def exhausted(self) -> bool:
        return self.budget is not None and self.spent >= self.budget

    def uniform(self) -> Floats:
        """Return a population drawn evenly from the box."""
        return self.space.spread(self.rng.random(self.shape))

    def evaluate(self, positions: Floats) -> Floats:
        """Clip positions to the box, in place, and return their values.

        Positions beyond the budget are not computed, and score infinity.
        """
        self._check(positions)
        positions[:] = self.space.clip(positions)
        allowed = positions if self.budget is None else positions[: self.budget - self.spent]
        points = self.space.to_points(allowed)
        keys = [point.tobytes() for point in points]
        fresh = {key: row for row, key in enumerate(keys) if key not in self.known}
        if fresh:
            batch = points if len(fresh) == len(keys) else points[list(fresh.values())]
            self.known.update(zip(fresh, self._compute(batch), strict=True))
        self.spent += len(keys)
        values = [self.known[key] for key in keys]
        if (lowest := min(values, default=np.inf)) < self.best_value:
            self.best, self.best_value = _read_only(positions[values.index(lowest)]), lowest
        return np.array(values + [np.inf] * (len(positions) - len(values)))

    def try_moves(self, members: Floats, values: Floats, moves: Floats) -> None:
        """Evaluate a move for each member, and keep those that are better."""
        keep_better(members, values, moves, self.evaluate(moves))

    def iterate(self, members: Floats, *, count_from: int = 1) -> Iterator[float]:
        """Yield the share of the search that is done, and record `members` after each pass."""
        self.record(members)
        if self.budget is None:
            for step in range(count_from, count_from + self.iterations):
                yield step / self.iterations
                self.record(members)
            return
        idle_passes = 0
        # Passes that evaluate nothing are counted, or the budget might never run out.
        while not self.exhausted and idle_passes <= self.iterations:
            before = self.spent
            yield self.spent / self.budget
            self.record(members)
            idle_passes += self.spent == before

    def record(self, members: Floats) -> None:
        """Note the state after the start or an iteration, and report progress."""
        self._check(members)
        self._members = members
        self.history.append(self.best_value)
        self.evaluations.append(self.spent)
        self.populations.append(self.space.to_points(members))
        done = len(self.history) if self.budget is None else self.spent
        self._task.advance(done - self._task.done, value=self.best_value)

    def finish(self) -> None:
        """Record what was evaluated after the last full pass, as when an algorithm stops early."""
        if self.spent > self.evaluations[-1]:
            self.record(self._members)

    def _check(self, positions: Floats) -> None:
        if not isinstance(positions, np.ndarray):
            got = type(positions).__name__
        elif positions.dtype != np.float64 or positions.shape[1:] != self.shape[1:]:
            got = f"{positions.dtype} of shape {positions.shape}"
        else:
            return
        raise InputError(
            f"Positions must be a float64 array of shape (members, {self.shape[1]}); got {got}. "
            "For one member, pass members[i : i + 1]."
        )


def _read_only(position: Floats) -> Floats:
    """Return a copy that an algorithm cannot change by accident, which would spoil the result."""
    position = position.copy()
    position.flags.writeable = False
    return position


def keep_better(members: Floats, values: Floats, moves: Floats, move_values: Floats) -> None:
    better = move_values < values
    np.copyto(members, moves, where=better[:, None])
    np.copyto(values, move_values, where=better)
