"""The sections of a recipe. Those that choose a stage take that stage's own settings."""

from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import AfterValidator, ConfigDict, Field, field_validator, model_validator

from fdcore.classifiers.adaptation import ADAPTATIONS
from fdcore.classifiers.reducers import REDUCERS
from fdcore.classifiers.table import CLASSIFIERS
from fdcore.core.errors import InputError, SettingName
from fdcore.core.settings import Choices, Settings, plain_faults, setting
from fdcore.core.stages import Table, cache_key, is_own
from fdcore.decomposition.table import DECOMPOSITIONS, Method
from fdcore.features.decomposer import Keep
from fdcore.features.fitness import FITNESS
from fdcore.optimizers.table import OPTIMIZERS
from fdcore.pipeline.own_parts import private_copy

MAX_MODES = 32
NONE = {"none": "None"}


def _ordered(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] > span[1]:
        raise ValueError("give the lower end first.")
    return span


ModeCount = Annotated[int, Field(ge=1, le=MAX_MODES)]
WholeAlpha = Annotated[int, Field(ge=1, le=10**7)]
Decibels = Annotated[float, Field(ge=-60, le=120)]
Ordered = AfterValidator(_ordered)


class Range(NamedTuple):
    """Both ends are included. Between whole ends, only whole numbers are searched.

    A range in `search.ranges` that spans a factor of 100 or more is searched by its logarithm.
    """

    low: float
    high: float
    log: bool = False


class WindowSettings(Settings):
    sample_rate: Annotated[
        float | None, setting("Working rate (Hz)", "By default, the lowest in the data.", gt=0)
    ] = None
    length: Annotated[
        float | None, setting("Window length", "In the unit. By default it suits the data.", gt=0)
    ] = None
    unit: Annotated[
        Literal["samples", "seconds", "turns"],
        setting("Window unit", "Samples count at the working rate, turns at the slowest speed."),
    ] = "samples"
    overlap: Annotated[
        float, setting("Window overlap", "The share that neighbours overlap.", ge=0, le=0.99)
    ] = 0.5


class NoiseSettings(Settings):
    training_copies: Annotated[
        int,
        setting(
            "Noisy training copies", "Copies of each training window with white noise.", ge=0, le=20
        ),
    ] = 0
    training_snr_db: Annotated[
        tuple[Decibels, Decibels],
        Ordered,
        setting("SNR of the copies (dB)", "The range of signal-to-noise ratios of those copies."),
    ] = (-6.0, 10.0)
    test_snr_db: Annotated[
        Decibels | None, setting("Test noise, SNR (dB)", "Adds white noise to the test side.")
    ] = None


class DecompositionSettings(Settings):
    """The method's own settings, such as alpha, stand beside these.

    Those of another method are kept too, so that one can switch methods and back.
    """

    model_config = ConfigDict(extra="allow")

    method: Annotated[
        Any,
        setting("Decomposition", "How a window is split into modes."),
        Choices(DECOMPOSITIONS, NONE),
    ] = "vmd"
    n_modes: Annotated[
        ModeCount, setting("Modes K", "The number of modes, where it is not searched.")
    ] = 6
    keep: Annotated[
        Keep,
        setting("Modes to keep", "Which modes give features."),
        Choices({"all": "All", "kurtosis": "Most impulsive", "fitness": "Fittest"}),
    ] = "all"
    n_kept: Annotated[ModeCount, setting("Number of modes kept", "Unless all are.")] = 4

    @model_validator(mode="before")
    @classmethod
    def _own_mode_count(cls, given: Any) -> Any:
        """A user's function keeps its own default K."""
        if isinstance(given, dict) and is_own(given.get("method")):
            n_modes = DECOMPOSITIONS.find(given["method"]).defaults.get("n_modes")
            return {"n_modes": n_modes} | given if n_modes else given
        return given

    @model_validator(mode="after")
    def _with_own_settings(self) -> Self:
        extra = self.model_extra or {}
        current = [self.entry] if self.entry else []
        methods = [*current, *DECOMPOSITIONS.values()]
        checked = current[0].defaults if current else {}
        for name, value in extra.items():
            owners = (method for method in methods if name in method.settings.model_fields)
            checked |= next(owners, methods[0]).checked({name: value})
        checked = {name: checked[name] for name in checked if name not in type(self).model_fields}
        object.__setattr__(self, "__pydantic_extra__", checked)
        return self

    @property
    def entry(self) -> Method | None:
        """The method's entry in its table, unless there is no decomposition."""
        return None if self.method == "none" else DECOMPOSITIONS.find(self.method)

    @property
    def method_settings(self) -> dict[str, Any]:
        """The settings that the method takes."""
        taken = self.entry.defaults if self.entry else {}
        held = {"n_modes": self.n_modes, **(self.model_extra or {})}
        return {name: held[name] for name in taken if name in held}


class SearchSettings(Settings):
    """`variables` names the decomposition's numeric settings that are searched.

    K and α have ranges of their own here. That of any other setting goes in `ranges`.
    """

    enabled: Annotated[
        bool, setting("Search the decomposition", "Its settings are searched on training windows.")
    ] = False
    variables: Annotated[
        tuple[str, ...],
        setting("Settings to search", "Left empty, they are the method's usual ones."),
    ] = ()
    optimizer: Annotated[Any, setting("Optimizer", "The search method."), Choices(OPTIMIZERS)] = (
        "olgto"
    )
    fitness: Annotated[
        Any, setting("Fitness", "What the search minimises, at the best mode."), Choices(FITNESS)
    ] = "pe_mi"
    population: Annotated[
        int, setting("Search population", "Members of the swarm.", ge=4, le=1000)
    ] = 15
    iterations: Annotated[
        int, setting("Search iterations", "Moves of the swarm.", ge=1, le=10_000)
    ] = 20
    n_modes: Annotated[
        tuple[ModeCount, ModeCount], Ordered, setting("Range of K", "Both ends are included.")
    ] = (3, 10)
    alpha: Annotated[
        tuple[WholeAlpha, WholeAlpha],
        Ordered,
        setting("Range of α", "It is searched in whole numbers."),
    ] = (100, 2500)
    ranges: dict[str, Annotated[tuple[int | float, int | float], Ordered]] = Field(default={})
    windows_per_class: Annotated[
        int,
        setting(
            "Search windows per class", "Training windows that the fitness averages.", ge=1, le=1000
        ),
    ] = 2
    options: dict[str, Any] = Field(default={})

    @field_validator("options")
    @classmethod
    def _of_the_optimizer(cls, options: dict[str, Any], info: Any) -> dict[str, Any]:
        name = info.data.get("optimizer")
        return {} if name is None else OPTIMIZERS.find(name).checked(options)

    def range_name(self, name: str) -> str:
        """Return the dotted name of a setting's range, such as "search.ranges.noise"."""
        is_shared = name in ("n_modes", "alpha") and name not in self.ranges
        return f"search.{name}" if is_shared else f"search.ranges.{name}"

    def range_of(self, method: Method, name: str) -> Range:
        """Return the range of one of the method's settings: the recipe's, or the usual one."""
        if name not in method.numeric:
            raise InputError(
                f"{method.title} has no numeric setting {name!r} to search. "
                f"It has {', '.join(method.numeric) or 'none'}."
            )
        if self.range_name(name) == f"search.{name}":
            return Range(*getattr(self, name))
        ends = self.ranges.get(name) or method.ranges.get(name)
        if ends is None:
            place = SettingName(self.range_name(name))
            raise InputError("Give the range to search as ", place, ", such as (1, 10).")
        with plain_faults(f"The range to search does not suit {method.title}. "):
            low, high = (method.checked({name: end})[name] for end in ends)
        if isinstance(method.defaults[name], float) or float in (type(low), type(high)):
            low, high = float(low), float(high)
        return Range(low, high, log=0 < 100 * low <= high)

    def ranges_for(self, method: Method) -> dict[str, Range]:
        """Return the range of each setting of the method that is searched, in their order."""
        names = self.variables or method.searched or self.ranges
        return {name: self.range_of(method, name) for name in names}


class _StageSettings(Settings):
    """Chooses an entry of `table` by its `name`, and holds that entry's settings."""

    table: ClassVar[Table[Any]]
    name: Any
    settings: dict[str, Any] = Field(default={})

    @field_validator("name")
    @classmethod
    def _copied(cls, name: Any) -> Any:
        return private_copy(name)

    @field_validator("settings")
    @classmethod
    def _of_the_stage(cls, settings: dict[str, Any], info: Any) -> dict[str, Any]:
        name = info.data.get("name")
        checked = cls.table.find(name).checked(settings) if settings and name is not None else {}
        return {setting: private_copy(value) for setting, value in checked.items()}

    @property
    def entry(self) -> Any:
        """The chosen entry of the table, or None if the stage is left out."""
        return None if self.name == "none" else self.table.find(self.name)

    def cache_key(self, *inputs: object) -> str | None:
        """Return the key of this stage's work on the inputs."""
        parts = self.table.part(self.name), *self.settings.values()
        return cache_key(self, *inputs, parts=parts)


class AdaptationSettings(_StageSettings):
    table = ADAPTATIONS
    name: Annotated[
        Any,
        setting("Adaptation", "It sees unlabelled windows of the tested condition."),
        Choices(NONE, ADAPTATIONS),
    ] = "none"


class ReductionSettings(_StageSettings):
    table = REDUCERS
    name: Annotated[
        Any,
        setting("Reduction", "How features are reduced before the classifier."),
        Choices(NONE, REDUCERS),
    ] = "none"


class ClassifierSettings(_StageSettings):
    table = CLASSIFIERS
    name: Annotated[
        Any, setting("Classifier", "What turns features into a class."), Choices(CLASSIFIERS)
    ] = "svm"
