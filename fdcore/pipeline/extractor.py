"""From one recording to the features of its windows. This is what runs on a worker."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fdcore.core.checks import Floats, Ints
from fdcore.core.errors import InputError, SettingName
from fdcore.core.workers import thread_map
from fdcore.data.recording import Recording
from fdcore.features.decomposer import Decomposer
from fdcore.features.extract import FeatureTable, extract
from fdcore.features.family import Context, Need
from fdcore.features.fitness import fault_hz_of
from fdcore.features.statistics import log_rms
from fdcore.features.table import FEATURES
from fdcore.machinery.orders import even_out
from fdcore.pipeline.speeds import window_speeds
from fdcore.pipeline.windows import WindowPlan
from fdcore.signal.framing import frame
from fdcore.signal.resampling import band_limit

# Windows are decomposed this many samples at a time, which bounds the memory that modes take.
CHUNK_SAMPLES = 2**17
MAX_TABLE_VALUES = 500_000_000


@dataclass(frozen=True)
class AddedNoise:
    """White noise on the signal itself, or on extra copies of its windows."""

    seed: int = 0
    snr_db: float | None = None
    copies: int = 0
    copy_snr_db: tuple[float, float] = (0.0, 0.0)


@dataclass(frozen=True)
class WindowFeatures:
    """A row a window: the clean ones first, then each round of noisy copies."""

    features: FeatureTable
    levels: Floats
    starts: Ints


@dataclass(frozen=True)
class Extractor:
    """A recipe's stages from resampling to features, with the decomposition settled.

    Without `families` it gives the windows, or their modes, themselves.
    """

    plan: WindowPlan
    decomposer: Decomposer
    families: tuple[Any, ...]
    settings: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    @property
    def parts(self) -> tuple[Any, ...]:
        """Its stages and their settings, as `cache_key` takes them."""
        return (*self.decomposer.parts, *map(FEATURES.part, self.families))

    def uses(self, need: Need) -> bool:
        """Whether the columns or the kept modes rest on the speed, the bearing or the teeth."""
        plan = self.plan
        known = {
            "rate": True,
            "speed": plan.knows_speed,
            "bearing": plan.knows_bearing,
            "teeth": plan.knows_gears,
        }
        if need in self.decomposer.needs:
            return known[need]
        return known[need] and any(
            need in family.needs + family.prefers and all(known[other] for other in family.needs)
            for family in map(FEATURES.find, self.families)
        )

    def extract(
        self, recording: Recording, noise: AddedNoise | None, n_rows: int
    ) -> WindowFeatures:
        """Describe every window. `n_rows` counts those of the whole table, to judge its size."""
        chunks = self.chunks(recording, self.plan.prepare(recording), noise)
        first = next(chunks)
        _check_size(n_rows, first.features.values[0].size)
        parts = [first, *chunks]
        if any(part.features.names != first.features.names for part in parts):
            raise InputError("Every window must give the same number of modes and of features.")
        values = np.concatenate([part.features.values for part in parts])
        return WindowFeatures(
            first.features._replace(values=values),
            np.concatenate([part.levels for part in parts]),
            np.concatenate([part.starts for part in parts]),
        )

    def chunks(
        self, recording: Recording, prepared: Floats, noise: AddedNoise | None = None
    ) -> Iterator[WindowFeatures]:
        """Describe a few windows at a time. `prepared` is the recording as the plan prepares it."""
        plan, noise, signals = self.plan, noise or AddedNoise(), prepared
        random = np.random.default_rng(noise.seed)
        if noise.snr_db is not None:
            signals = signals + self._noise_like(signals, random) * 10 ** (-noise.snr_db / 20)
        starts = plan.starts(signals.shape[-1])
        speeds, turns = None, None
        if self.uses("speed"):
            speeds, turns = window_speeds(recording, signals, plan)
        bearing = recording.machine.bearing if self.uses("bearing") else None
        gears = recording.metadata.teeth if self.uses("teeth") else None
        step = max(1, CHUNK_SAMPLES // (plan.length * len(signals)))

        def cut() -> Iterator[tuple[Floats, Context, Ints]]:
            for copy in range(noise.copies + 1):
                copy_noise = self._noise_like(signals, random) if copy else None
                for rows in (slice(i, i + step) for i in range(0, len(starts), step)):
                    windows = plan.cut(signals, starts[rows])
                    if copy_noise is not None:
                        snr_db = random.uniform(*noise.copy_snr_db, size=(len(windows), 1, 1))
                        windows += plan.cut(copy_noise, starts[rows]) * 10 ** (-snr_db / 20)
                    if turns is not None:
                        windows = even_out(windows, frame(turns, plan.length, starts=starts[rows]))
                    shaft_hz = None if speeds is None else speeds[rows]
                    yield windows, Context(plan.sample_rate, shaft_hz, bearing, gears), starts[rows]

        return thread_map(lambda chunk: self._describe(*chunk), cut())

    def _describe(self, windows: Floats, context: Context, starts: Ints) -> WindowFeatures:
        fault_hz = fault_hz_of(context.shaft_hz, context.bearing)
        modes = self.decomposer.modes(windows, context.sample_rate, fault_hz)
        n_windows, n_channels, n_modes, length = modes.shape
        channels = [f"channel {i + 1}" for i in range(n_channels)] if n_channels > 1 else [""]
        names = self.decomposer.part_names(channels, n_modes)
        parts = modes.reshape(n_windows, -1, length)
        if self.families:
            table = extract(
                parts,
                self.families,
                context,
                part_names=names,
                settings=self.settings,
                n_modes=n_modes,
            )
        else:
            table = FeatureTable(tuple(names), parts.astype(np.float32), ())
        return WindowFeatures(table, log_rms(windows), starts)

    def _noise_like(self, signals: Floats, random: np.random.Generator) -> Floats:
        """Return white noise as strong as the signals, passed through the same band limit."""
        white = random.standard_normal(signals.shape) * signals.std(axis=-1, keepdims=True)
        return band_limit(white, self.plan.sample_rate, self.plan.sample_rate)


def _check_size(n_rows: int, n_columns: int) -> None:
    if not n_columns:
        raise InputError(
            "The chosen features need a speed or geometry that not every recording has. "
            "Fill in rpm, bearing and teeth, or add a family that works without them."
        )
    if n_rows * n_columns > MAX_TABLE_VALUES:
        raise InputError(
            f"{n_rows:,} windows of {n_columns:,} features exceed the limit of ",
            f"{MAX_TABLE_VALUES:,} values. Use fewer features, or lower ",
            SettingName("windows.overlap"), ".",
        )  # fmt: skip
