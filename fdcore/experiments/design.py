"""What the methods of a comparison are tested on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Annotated, Any

from pydantic import Field

from fdcore.core.errors import InputError
from fdcore.core.settings import Settings
from fdcore.data.dataset import Dataset
from fdcore.data.files import natural_key
from fdcore.experiments.engine import Trial
from fdcore.pipeline.recipe import Recipe
from fdcore.pipeline.settings import Decibels

TRANSFER, TEST_SET = "transfer", "test set"
MAX_REPEATS = 100


@dataclass(frozen=True)
class Task:
    """`split` is a recipe's `split.method`, `TEST_SET` or `TRANSFER`.

    A transfer goes from the condition `train` to the condition `test`. Without them, the task
    stands for the mean of all transfers. None means no added noise, and all labels. The class
    `unknown` is left out of training, and without one such a task stands for their mean too.
    """

    split: str
    train: str | None = None
    test: str | None = None
    snr_db: float | None = None
    labels_per_class: int | None = None
    unknown: str | None = None

    @property
    def pooled(self) -> "Task":
        """The mean that a transfer or an unknown class belongs to, or else the task itself."""
        return replace(self, train=None, test=None, unknown=None)


class Design(Settings):
    """The arguments of `compare` that say what to run, with its defaults filled in."""

    split: tuple[str, ...]
    transfer: bool
    snr_db: tuple[Decibels | None, ...]
    labels_per_class: tuple[Annotated[int, Field(ge=1)] | None, ...]
    repeats: Annotated[int, Field(ge=1, le=MAX_REPEATS)]
    seed: Annotated[int, Field(ge=0, lt=2**32)]
    unknown: tuple[str, ...] = ()

    def tasks(self, data: Dataset, test: Dataset | None) -> list[Task]:
        factors = product(self.labels_per_class or [None], self.snr_db, self._sides(data, test))
        return [
            replace(sides, snr_db=snr, labels_per_class=count, unknown=label)
            for count, snr, sides in factors
            for label in self.unknown or [None]
        ]

    def trial(
        self, task: Task, repeat: int, recipe: Recipe, data: Dataset, test: Dataset | None
    ) -> Trial:
        """The first repeat is a plain evaluation. Each later one has the next seed, and redraws."""
        changes: dict[str, Any] = {"noise.test_snr_db": task.snr_db, "split.unknown": task.unknown}
        changes["seed"] = (self.seed + repeat - 1) % 2**32
        if repeat > 1:
            changes["split.redraw"] = True
        if self.labels_per_class:
            changes["split.labels_per_class"] = task.labels_per_class
            changes["split.training_share"] = 1.0
        if task.split == TRANSFER:
            tested = (test or data).where(condition=task.test)
            return Trial(data.where(condition=task.train), recipe, changes, tested)
        if task.split == TEST_SET:
            return Trial(data, recipe, changes, test)
        return Trial(data, recipe, changes | {"split.method": task.split})

    def _sides(self, data: Dataset, test: Dataset | None) -> Iterator[Task]:
        yield from map(Task, self.split)
        if self.transfer:
            pairs = list(product(conditions_of(data), conditions_of(test or data)))
            pairs = [(trained, tested) for trained, tested in pairs if test or trained != tested]
            if not pairs:
                raise InputError(
                    "Transfers need the condition of every recording, and at least two conditions."
                )
            yield from (Task(TRANSFER, *pair) for pair in pairs)
        elif test:
            yield Task(TEST_SET)


def conditions_of(data: Dataset) -> list[str]:
    """Return the conditions in their natural order, or none unless every recording has one."""
    names = [entry.condition or "" for entry in data]
    return sorted(set(names), key=lambda name: (natural_key(name), name)) if all(names) else []
