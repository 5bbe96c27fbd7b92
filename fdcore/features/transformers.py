"""Decomposition and feature extraction as scikit-learn transformers.

They learn nothing from the windows but their shape, so no information can leak through them.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from fdcore.core.checks import Floats, as_signal
from fdcore.core.errors import InputError
from fdcore.core.settings import plain_faults
from fdcore.data.metadata import Metadata
from fdcore.features.custom import FeatureFunction
from fdcore.features.decomposer import Decomposer, Keep, kept_count
from fdcore.features.extract import FeatureTable, check_families, column_names, extract
from fdcore.features.family import Context
from fdcore.features.fitness import steady_fault_hz
from fdcore.features.table import FEATURES
from fdcore.machinery.bearings import Bearing
from fdcore.machinery.gears import GearTrain
from fdcore.machinery.tracking import track_speed


class _WindowTransformer(TransformerMixin, BaseEstimator):
    """Takes (windows, samples) or (windows, parts, samples), in the shape that it was fitted on."""

    def _remember(self, X: ArrayLike) -> Floats:
        windows = _as_windows(X)
        self.window_shape_ = windows.shape[1:]
        self.n_features_in_ = windows.shape[1]
        return windows

    def _recognise(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        windows = _as_windows(X)
        if windows.shape[1:] != self.window_shape_:
            raise InputError(
                f"{type(self).__name__} was fitted on windows of shape {self.window_shape_}; "
                f"got {windows.shape[1:]}."
            )
        return windows

    def _part_names(self, given: ArrayLike | None, word: str) -> list[str]:
        if len(self.window_shape_) == 1:
            return [""]
        count = self.window_shape_[0]
        if given is None:
            return [f"{word} {number}" for number in range(1, count + 1)]
        if np.shape(given) != (count,):
            raise InputError(f"input_features must name each of the {count} parts of a window.")
        return [str(name) for name in np.asarray(given)]


# Without auto_wrap_output_keys, scikit-learn may try to put the modes in a data frame.
class _ModeTransformer(_WindowTransformer, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    method: Any
    keep: Keep
    count: int
    fitness: Any
    sample_rate: float | None = None
    rpm: float | None = None
    bearing: Bearing | str | None = None

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learn the shape of the windows `X` and the number of modes. `y` is not used."""
        # One window checks the settings, and shows how many modes the method gives.
        first = _with_channels(self._remember(X)[:1])
        self.n_modes_ = self._decomposer().decompose(first, self.sample_rate).n_modes
        self.n_kept_ = kept_count(self.n_modes_, self.keep, self.count)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return the modes of `X` as (windows, modes, samples), one channel after another."""
        windows = _with_channels(self._recognise(X))
        fault_hz = steady_fault_hz(self.rpm, self.bearing)
        modes = self._decomposer().modes(windows, self.sample_rate, fault_hz)
        if modes.shape[-2] != self.n_kept_:
            raise InputError(
                f"The decomposition gave {modes.shape[-2]} modes, and {self.n_kept_} at fitting. "
                "Every window must give the same number."
            )
        return modes.reshape(len(windows), -1, windows.shape[-1])

    def _decomposer(self) -> Decomposer:
        settings = self.get_params()
        choosing = [settings.pop(name) for name in ("keep", "count", "fitness")]
        return Decomposer(self.method, settings, *choosing)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[Any]:
        """Name the modes, which a `FeatureExtractor` later in a `Pipeline` picks up."""
        check_is_fitted(self)
        modes = [f"mode {i + 1}" if i < self.n_modes_ else "residual" for i in range(self.n_kept_)]
        channels = self._part_names(input_features, "channel")
        return np.array([f"{name} {mode}".strip() for name in channels for mode in modes], object)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Do nothing: modes fit no data frame, but a whole `Pipeline` may ask for one."""
        return self


@dataclass(eq=False, repr=False)
class DecompositionTransformer(_ModeTransformer, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Split each window by any decomposition, and keep all modes or the `count` best.

    MVMD joins the channels of (windows, channels, samples), and takes (windows, samples) for
    windows of one channel. The fitness "fault_lines" needs `sample_rate`, `rpm` and `bearing`.

    Args:
        method: A name in `DECOMPOSITIONS`, or your own function.
        n_modes: How many modes a window is split into. By default, the method decides.
        settings: The method's other settings.
        keep: "all", or the best modes by "kurtosis" or by "fitness".
        count: How many modes are kept, unless all are.
        fitness: One of `FITNESS`, or your own function of the modes and their signal.
        seed: Seeds a method that adds noise.
        sample_rate: In Hz.
        rpm: The shaft's speed.
        bearing: A `Bearing`, or a designation such as "6205".

    >>> windows = np.random.default_rng(0).normal(size=(3, 256))
    >>> DecompositionTransformer("ceemdan", 4, settings={"trials": 5}).fit_transform(windows).shape
    (3, 4, 256)
    """

    method: str | Callable[..., Any] = "vmd"
    n_modes: int | None = None
    _: KW_ONLY
    settings: Mapping[str, Any] | None = None
    keep: Keep = "all"
    count: int = 4
    fitness: str | Callable[..., Any] = "pe_mi"
    seed: int = 0
    sample_rate: float | None = None
    rpm: float | None = None
    bearing: Bearing | str | None = None

    def _decomposer(self) -> Decomposer:
        settings = {} if self.n_modes is None else {"n_modes": self.n_modes}
        settings |= self.settings or {}
        return Decomposer(self.method, settings, self.keep, self.count, self.fitness, self.seed)


@dataclass(eq=False, repr=False)
class VMDTransformer(_ModeTransformer, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Split each window by `vmd`, and keep all modes, or `count` by kurtosis or by fitness.

    Args:
        n_modes: How many modes a window is split into.
        alpha: The larger, the narrower each mode's band.
        tau: Above 0, the modes must add up to the window.
        keep: "all", or the best modes by "kurtosis" or by "fitness".
        count: How many modes are kept, unless all are.
        fitness: One of `FITNESS`, or your own function of the modes and their signal.

    >>> windows = np.random.default_rng(0).normal(size=(3, 256))
    >>> VMDTransformer(5, keep="kurtosis", count=2).fit_transform(windows).shape
    (3, 2, 256)
    """

    method = "vmd"

    n_modes: int = 5
    alpha: float = 2000.0
    _: KW_ONLY
    tau: float = 0.0
    keep: Keep = "all"
    count: int = 4
    fitness: str | Callable[..., Any] = "pe_mi"


@dataclass(eq=False, repr=False)
class EMDTransformer(_ModeTransformer, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Split each window by `emd`, and keep all modes, or `count` by kurtosis or by fitness.

    Args:
        n_modes: How many modes a window is split into.
        keep: "all", or the best modes by "kurtosis" or by "fitness".
        count: How many modes are kept, unless all are.
        fitness: One of `FITNESS`, or your own function of the modes and their signal.
    """

    method = "emd"

    n_modes: int = 5
    _: KW_ONLY
    keep: Keep = "all"
    count: int = 4
    fitness: str | Callable[..., Any] = "pe_mi"


@dataclass(eq=False, repr=False)
class FeatureExtractor(_WindowTransformer):
    """Turn windows, or their modes, into a (windows, features) table through `extract`.

    Args:
        families: Names in `FEATURES`, and your own functions of one window.
        settings: Any family's settings, under its name.
        n_modes: The modes of each channel, which energy shares need if there are several channels.
        sample_rate: In Hz, for families that speak of frequency.
        rpm: The speed, or its range, for families that follow the shaft.
        bearing: A `Bearing`, or a designation such as "6205".
        teeth: A `GearTrain`, or its text, such as "20:41".

    >>> FeatureExtractor(["level"]).fit(np.ones((3, 2, 64))).get_feature_names_out().tolist()
    ['part 1: log RMS', 'part 2: log RMS']
    """

    families: Sequence[str | FeatureFunction] = ("time",)
    _: KW_ONLY
    settings: Mapping[str, Mapping[str, Any]] | None = None
    n_modes: int | None = None
    sample_rate: float | None = None
    rpm: float | None = None
    bearing: Bearing | str | None = None
    teeth: GearTrain | str | None = None

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learn the shape of the windows `X` and their features' names. `y` is not used."""
        first_part = self._remember(X).reshape(-1, 1, self.window_shape_[-1])[:1]
        table = self._extract(first_part, [""])
        for family in self.families:
            if not callable(family) and family not in table.families:
                raise InputError(f"The {family} features need rpm, and perhaps bearing or teeth.")
        self.part_features_ = table.names
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return the features of the windows `X`, as (windows, features)."""
        windows = self._recognise(X)
        parts = _with_channels(windows)
        table = self._extract(parts, self._part_names(None, "part"), self.n_modes)
        if list(table.names) != list(self.get_feature_names_out()):
            raise InputError("The features differ from those at fitting. Fit again.")
        return table.values

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[Any]:
        """Name the columns. `input_features` names the parts of three-dimensional input."""
        check_is_fitted(self)
        parts = self._part_names(input_features, "part")
        return np.array(column_names(parts, self.part_features_), object)

    def _extract(
        self, parts: Floats, part_names: list[str], n_modes: int | None = None
    ) -> FeatureTable:
        check_families(self.families)
        facts = {name: getattr(self, name) for name in ("sample_rate", "rpm", "bearing", "teeth")}
        known = Metadata.of("options", **facts)
        for family in self.families:
            if known.sample_rate is None and "rate" in FEATURES.find(family).needs:
                raise InputError(f"The {family} features need sample_rate, in Hz.")
        machine = known.machine
        shaft_hz = None if machine.rpm is None else np.full(len(parts), machine.rpm / 60)
        if machine.rpm_range and known.sample_rate:
            track = partial(track_speed, sample_rate=known.sample_rate, rpm=machine.rpm_range)
            shaft_hz = np.array([track(window).mean / 60 for window in parts])
        context = Context(known.sample_rate or 1.0, shaft_hz, machine.bearing, known.teeth)
        with plain_faults():
            settings = {
                name: FEATURES.find(name).checked(values)
                for name, values in (self.settings or {}).items()
            }
        return extract(
            parts, self.families, context, part_names=part_names, settings=settings, n_modes=n_modes
        )


def _with_channels(windows: Floats) -> Floats:
    """Give windows an axis of channels, so that no method can take windows for channels."""
    return windows.reshape(len(windows), -1, windows.shape[-1])


def _as_windows(X: ArrayLike) -> Floats:
    windows = as_signal(X, name="X", min_samples=2)
    if windows.ndim not in (2, 3) or windows.size == 0:
        raise InputError(
            f"X must be (windows, samples) or (windows, parts, samples); got {windows.shape}."
        )
    return windows
