"""The sections of a recipe. Each field's description is the help that users see."""

import inspect
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, get_type_hints

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    model_validator,
)
from sklearn.base import RegressorMixin

from fdcore.classifiers.listing import Listing
from fdcore.classifiers.reducers import REDUCERS
from fdcore.classifiers.table import CLASSIFIERS
from fdcore.core.checks import check_choice
from fdcore.features.fitness import FITNESS
from fdcore.optimizers.table import OPTIMIZERS

MAX_MODES = 32
# The pipeline fills these in for any listed estimator that has them.
PIPELINE_PARAMETERS = ("random_state", "cv", "feature_groups", "n_channels")


def _ordered(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] > span[1]:
        raise ValueError("give the lower end first")
    return span


ModeCount = Annotated[int, Field(ge=1, le=MAX_MODES)]
WholeAlpha = Annotated[int, Field(ge=1, le=10**7)]
Decibels = Annotated[float, Field(ge=-60, le=120)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class SplitSettings(Section):
    method: Literal["auto", "specimen", "condition", "recording", "time"] = Field(
        default="auto",
        description="What is held out. Auto takes the strictest split that the data allow.",
    )
    folds: int = Field(default=3, ge=2, le=20, description="The most folds of a grouped split.")
    train_fraction: float = Field(
        default=0.7,
        ge=0.05,
        le=0.95,
        description="The part of each recording that trains, split by time.",
    )
    training_share: float = Field(
        default=1.0,
        gt=0,
        le=1,
        description="The share of training windows that the classifier gets.",
    )


class WindowSettings(Section):
    sample_rate: float | None = Field(
        default=None,
        gt=0,
        description="The working rate in Hz. By default, the lowest in the data.",
    )
    length: float | None = Field(
        default=None,
        gt=0,
        description="A window's length in the unit. By default it suits the data.",
    )
    unit: Literal["samples", "seconds", "turns"] = Field(
        default="samples",
        description="Samples count at the working rate, turns at the slowest speed.",
    )
    overlap: float = Field(
        default=0.5, ge=0, le=0.99, description="The share that neighbours overlap."
    )


class NoiseSettings(Section):
    training_copies: int = Field(
        default=0, ge=0, le=20, description="Copies of each training window with white noise added."
    )
    training_snr_db: Annotated[tuple[Decibels, Decibels], AfterValidator(_ordered)] = Field(
        default=(-6.0, 10.0), description="The range of signal-to-noise ratios of those copies."
    )
    test_snr_db: Decibels | None = Field(
        default=None, description="Adds white noise to the test side at this signal-to-noise ratio."
    )


class DecompositionSettings(Section):
    method: Literal["vmd", "emd", "none"] = Field(
        default="vmd", description="How a window is split into modes."
    )
    n_modes: ModeCount = Field(
        default=6, description="K, the number of modes, where it is not searched."
    )
    alpha: float = Field(
        default=2000.0, gt=0, description="α: the larger, the narrower each mode's band."
    )
    tau: float = Field(
        default=0.0, ge=0, le=2, description="τ: above 0, modes must add up to the window."
    )
    engine: Literal["fdcore", "vmdpy"] = Field(
        default="fdcore", description="vmdpy is far slower, and is there to check ours against."
    )
    keep: Literal["all", "kurtosis", "fitness"] = Field(
        default="all",
        description="Which modes give features: all, the most impulsive, or the fittest.",
    )
    n_kept: ModeCount = Field(default=4, description="How many modes are kept, unless all are.")


class SearchSettings(Section):
    enabled: bool = Field(default=False, description="Search K and α on training windows.")
    optimizer: str = Field(default="olgto", description="The search method.")
    fitness: str = Field(
        default="pe_mi", description="What the search minimises, at the best mode."
    )
    population: int = Field(default=15, ge=4, le=1000, description="Members of the swarm.")
    iterations: int = Field(default=20, ge=1, le=10_000, description="Moves of the swarm.")
    n_modes: Annotated[tuple[ModeCount, ModeCount], AfterValidator(_ordered)] = Field(
        default=(3, 10), description="The range of K."
    )
    alpha: Annotated[tuple[WholeAlpha, WholeAlpha], AfterValidator(_ordered)] = Field(
        default=(100, 2500), description="The range of α."
    )
    windows_per_class: int = Field(
        default=2,
        ge=1,
        le=1000,
        description="Training windows of each class that the fitness averages.",
    )
    options: dict[str, bool | int | float] = Field(
        default={}, description="The optimizer's own options, such as its improvements."
    )

    @model_validator(mode="after")
    def _known(self) -> Self:
        check_choice("optimizer", self.optimizer, OPTIMIZERS)
        check_choice("fitness", self.fitness, FITNESS)
        return self


class ReductionSettings(Section):
    name: Any = Field(default="none", description="How features are reduced before the classifier.")
    settings: dict[str, Any] = Field(default={}, description="The reducer's own settings.")

    @model_validator(mode="after")
    def _known(self) -> Self:
        if self.name != "none" or self.settings:
            _check_part(self.name, self.settings, REDUCERS, method="transform")
        return self


class ClassifierSettings(Section):
    name: Any = Field(default="svm", description="The classifier.")
    settings: dict[str, Any] = Field(default={}, description="The classifier's own settings.")

    @model_validator(mode="after")
    def _known(self) -> Self:
        _check_part(self.name, self.settings, CLASSIFIERS, method="predict")
        return self


def part_parameters(listing: Listing) -> dict[str, tuple[Any, Any]]:
    """Return the type and default of each setting that users may give a listed estimator."""
    hints = get_type_hints(listing.estimator.__init__)
    return {
        name: (hints[name], parameter.default)
        for name, parameter in inspect.signature(listing.estimator).parameters.items()
        if name not in PIPELINE_PARAMETERS
    }


def _check_part(
    name: Any, settings: dict[str, Any], table: Mapping[str, Listing], *, method: str
) -> None:
    """Check a listed or user's estimator, and give its settings their declared types."""
    if isinstance(name, type):
        raise ValueError(f"give an estimator, as in {name.__name__}(), not its class")
    if hasattr(name, "get_params"):
        if not hasattr(name, method) or (method == "predict" and isinstance(name, RegressorMixin)):
            job = "name classes" if method == "predict" else "transform new windows"
            raise ValueError(f"{type(name).__name__} cannot {job}")
        for setting in settings:
            check_choice("setting", setting, name.get_params())
        return
    check_choice("name", name, table)
    parameters = part_parameters(table[name])
    for setting, value in settings.items():
        check_choice(f"a setting of {name}", setting, parameters)
        try:
            settings[setting] = TypeAdapter(parameters[setting][0]).validate_python(value)
        except ValidationError as error:
            raise ValueError(f"{setting}: {error.errors()[0]['msg']}; got {value!r}") from None
