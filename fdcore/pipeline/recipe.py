"""The one description of a pipeline that pages, commands and notebooks share."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

import tomli_w
from pydantic import Field, field_validator, model_serializer, model_validator

from fdcore.classifiers.adaptation import ADAPTATIONS, Adaptation
from fdcore.classifiers.reducers import REDUCERS
from fdcore.classifiers.table import CLASSIFIERS
from fdcore.core.display import facts_html
from fdcore.core.errors import InputError, SettingName
from fdcore.core.folders import write_file
from fdcore.core.formats import Format
from fdcore.core.settings import Choices, Settings, plain_faults, setting
from fdcore.core.stages import Table, is_own, own_name
from fdcore.decomposition.table import DECOMPOSITIONS
from fdcore.features.decomposer import Decomposer
from fdcore.features.fitness import FITNESS
from fdcore.features.table import FEATURES
from fdcore.optimizers.table import OPTIMIZERS
from fdcore.pipeline.own_parts import without_code
from fdcore.pipeline.settings import (
    AdaptationSettings,
    ClassifierSettings,
    DecompositionSettings,
    NoiseSettings,
    Range,
    ReductionSettings,
    SearchSettings,
    WindowSettings,
)
from fdcore.pipeline.splits import SplitSettings

FORMAT = Format("recipe")
MAX_RECIPE_BYTES = 100_000
UNLABELLED_SHARE = 0.3
BUILT_IN_RECIPES = {
    path.stem: path for path in sorted((Path(__file__).parent / "recipes").glob("*.toml"))
}
# The setting that `replace(classifier="knn")` and the like stand for.
_MAIN_SETTING = {
    "split": "method",
    "decomposition": "method",
    "search": "enabled",
    "adaptation": "name",
    "reduction": "name",
    "classifier": "name",
}
# Settings that belong to a choice, and so go when the choice changes.
_DEPENDENT = {
    "classifier.name": ("classifier.settings.",),
    "adaptation.name": ("adaptation.settings.",),
    "reduction.name": ("reduction.settings.",),
    "search.optimizer": ("search.options.",),
    "decomposition.method": ("search.variables", "search.ranges."),
}


class Recipe(Settings):
    """Every setting from recordings to a label. Frozen: `replace` returns a changed copy.

    Each section is a dict of its settings, which docs/recipes.md lists. A bare value stands for
    the section's main setting, as in `classifier="knn"`.

    Args:
        name: The name that is shown with results.
        seed: Seeds every random choice.
        features: The families of features, by name or as your own functions.
        feature_settings: The settings of each family, by its name.
        split: What an evaluation holds out.
        windows: The working rate, and the windows' length and overlap.
        noise: White noise on training copies or on the test side.
        decomposition: How a window is split into modes. The default is VMD, except that a
            classifier of raw windows gets none unless a search is enabled.
        search: The search for the decomposition's settings.
        adaptation: The adaptation to the tested condition.
        reduction: How the features are reduced before the classifier.
        classifier: What labels each window.

    >>> recipe = load_recipe("olgto-vmd-svm").replace({"windows.length": 1024}, classifier="knn")
    """

    name: str = Field(default="custom", max_length=200)
    seed: Annotated[int, setting("Seed", "Seeds every random choice.", ge=0, lt=2**32)] = 0
    features: Annotated[
        tuple[Annotated[Any, Choices(FEATURES)], ...],
        setting("Features", "The families of features taken from each mode.", min_length=1),
    ] = ("time",)
    feature_settings: dict[Annotated[str, Choices(FEATURES)], dict[str, Any]] = Field(default={})
    split: SplitSettings = SplitSettings()
    windows: WindowSettings = WindowSettings()
    noise: NoiseSettings = NoiseSettings()
    decomposition: DecompositionSettings = DecompositionSettings()
    search: SearchSettings = SearchSettings()
    adaptation: AdaptationSettings = AdaptationSettings()
    reduction: ReductionSettings = ReductionSettings()
    classifier: ClassifierSettings = ClassifierSettings()

    def __init__(self, /, **settings: Any) -> None:
        for section, main in _MAIN_SETTING.items():
            if not isinstance(settings.get(section, {}), Mapping | Settings):
                settings[section] = {main: settings[section]}
        if isinstance(settings.get("features"), str) or callable(settings.get("features")):
            settings["features"] = [settings["features"]]
        with plain_faults("The recipe is not valid. "):
            super().__init__(**settings)
        # Only a checked recipe can say what its classifier reads.
        if self.takes_windows and not self.names_decomposition:
            super().__init__(**settings | {"decomposition": {"method": "none"}})

    @field_validator("feature_settings")
    @classmethod
    def _of_each_family(cls, settings: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
        return {name: FEATURES[name].checked(given) for name, given in settings.items() if given}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(set(self.features)) < len(self.features):
            raise ValueError("features names a family twice.")
        modes = self.decomposition
        for name in (*self.search.variables, *self.search.ranges):
            if modes.entry:
                self.search.range_of(modes.entry, name)
        fewest = self.searched["n_modes"].low if "n_modes" in self.searched else modes.n_modes
        # The residual can stand in for one missing mode.
        if modes.method != "none" and modes.keep != "all" and modes.n_kept > fewest + 1:
            raise InputError(
                f"{modes.n_kept} modes cannot be kept from {fewest}; lower ",
                SettingName("decomposition.n_kept"), " or raise the number of modes.",
            )  # fmt: skip
        return self

    @model_validator(mode="after")
    def _adaptation_suits_the_classifier(self) -> Self:
        adaptation = self.adapter
        if adaptation is None or is_own(self.adaptation.name):
            return self
        if adaptation.changes == "features" and self.takes_windows:
            raise InputError(
                f"{adaptation.title} needs features, which this classifier does not read. "
                "Choose adabn, mmd or dann as the adaptation."
            )
        classifier = self.classifier.entry
        if adaptation.changes != "features" and not hasattr(classifier.estimator, "renormalized"):
            raise InputError(
                f"{adaptation.title} needs a torch network as the classifier. "
                "Choose center or coral as the adaptation."
            )
        return self

    @model_serializer(mode="wrap", when_used="json")
    def _without_code(self, serialize: Any) -> Any:
        if not self.own_parts:
            return serialize(self)
        return _nest({name: without_code(value) for name, value in self.settings().items()})

    @property
    def takes_windows(self) -> bool:
        """Whether the classifier reads the windows, or their modes, in place of features."""
        return self.classifier.entry.takes_windows

    @property
    def names_decomposition(self) -> bool:
        """Whether a decomposition was asked for. If not, its default follows the classifier."""
        return "decomposition" in self.model_fields_set or self.search.enabled

    @property
    def adapter(self) -> Adaptation | None:
        """The adaptation's entry in its table, unless there is none."""
        return self.adaptation.entry

    @property
    def unlabelled_share(self) -> float:
        """The share at the start of each test recording that is kept for adaptation, unscored."""
        return self.split.unlabelled_share or (UNLABELLED_SHARE if self.adapter else 0.0)

    @property
    def title(self) -> str:
        """The name, marked if it is that of a built-in recipe whose settings have changed."""
        changed = self.name in BUILT_IN_RECIPES and self.differences(load_recipe(self.name))
        return f"{self.name}, changed" if changed else self.name

    @property
    def searched(self) -> dict[str, Range]:
        """The range of each setting of the decomposition that is searched."""
        entry = self.decomposition.entry
        return self.search.ranges_for(entry) if entry and self.search.enabled else {}

    @property
    def searches(self) -> bool:
        return bool(self.searched)

    @property
    def decomposer(self) -> Decomposer:
        """The decomposition stage. Unused settings are left out, so they change no cache key."""
        modes = self.decomposition
        if modes.method == "none":
            return Decomposer()
        fitness = self.search.fitness if modes.keep == "fitness" else Decomposer.fitness
        settings = modes.method_settings
        return Decomposer(modes.method, settings, modes.keep, modes.n_kept, fitness, self.seed)

    def choices(self) -> list[tuple[Table[Any], Any]]:
        """Return the table of each stage, with the name or the user's object that is chosen."""
        return [
            (DECOMPOSITIONS, self.decomposition.method),
            (FITNESS, self.search.fitness),
            (OPTIMIZERS, self.search.optimizer),
            *((FEATURES, family) for family in self.features),
            (ADAPTATIONS, self.adaptation.name),
            (REDUCERS, self.reduction.name),
            (CLASSIFIERS, self.classifier.name),
        ]

    def stages(self) -> list[tuple[Table[Any], Any]]:
        """Return those of the `choices` that take part."""
        uses_fitness = self.searches or self.decomposer.keep == "fitness"
        used = {FITNESS.kind: uses_fitness, OPTIMIZERS.kind: self.searches}
        chosen = [(table, choice) for table, choice in self.choices() if choice != "none"]
        return [(table, choice) for table, choice in chosen if used.get(table.kind, True)]

    @property
    def stage_versions(self) -> dict[str, int]:
        """The version of each named stage's numbers, as in {"features.time": 1}."""
        named = [(table, name) for table, name in self.stages() if isinstance(name, str)]
        return {f"{table.kind}.{name}": table[name].version for table, name in named}

    @property
    def parts(self) -> tuple[Any, ...]:
        """Its stages and their settings, as `cache_key` takes them."""
        return (*(table.part(choice) for table, choice in self.stages()), *self.settings().values())

    @property
    def own_parts(self) -> list[str]:
        """Name the user's own functions and estimators, which exist only in Python."""
        values = (*self.features, *self.settings().values())
        return [own_name(value) for value in values if is_own(value)]

    def settings(self) -> dict[str, Any]:
        """Return every setting by its dotted name, such as "windows.length"."""
        return _flatten(self)

    def replace(self, changes: Mapping[str, Any] | None = None, /, **sections: Any) -> "Recipe":
        """Return a copy with settings changed, by dotted name or by section.

        None restores a setting's default. Giving a searched setting, such as K, turns the search
        off, unless "search.enabled" is given too.

        Args:
            changes: New values by dotted name, such as `{"windows.length": 1024}`.
            **sections: New values as `Recipe` takes them. A section keeps its other settings.
        """
        wanted = {
            f"{name}.{_MAIN_SETTING[name]}" if name in _MAIN_SETTING else name: value
            for name, value in _flatten({**(changes or {}), **sections}).items()
        }
        kept = self.settings()
        for choice, prefix in _DEPENDENT.items():
            if wanted.get(choice, kept[choice]) != kept[choice]:
                kept = {name: value for name, value in kept.items() if not name.startswith(prefix)}
        method = wanted.get("decomposition.method", self.decomposition.method)
        if not self.names_decomposition:
            kept = {name: kept[name] for name in kept if not name.startswith("decomposition.")}
        elif method != self.decomposition.method:
            for name in self._not_carried_to(method):
                del kept[f"decomposition.{name}"]
        merged = {name: value for name, value in (kept | wanted).items() if value is not None}
        given = {name.partition(".")[2] for name in wanted if name.startswith("decomposition.")}
        if given and "search.enabled" not in wanted and self.search.enabled:
            searched = Recipe(**_nest(merged | {"decomposition.keep": "all"})).searched
            merged["search.enabled"] = given.isdisjoint(searched)
        return Recipe(**_nest(merged))

    def _not_carried_to(self, method: Any) -> set[str]:
        """Name the settings that give way to a new method's defaults.

        They are those left at the old method's defaults, and any that a user's function has.
        """
        modes = self.decomposition
        held, defaults = modes.model_extra or {}, modes.entry.defaults if modes.entry else {}
        is_from_own = is_own(modes.method)
        names = {n for n in held if n in defaults and (is_from_own or held[n] == defaults[n])}
        if is_own(method):
            names |= DECOMPOSITIONS.find(method).defaults.keys() & {"n_modes", *held}
        return names

    def differences(self, other: "Recipe") -> dict[str, tuple[Any, Any]]:
        """Return the values here and in the `other` recipe of each setting that differs."""
        # A recipe that holds no value for another method's setting would use its default.
        chosen = filter(None, (other.decomposition.entry, self.decomposition.entry))
        unset = {
            f"decomposition.{name}": default
            for method in (*reversed(DECOMPOSITIONS.values()), *chosen)
            for name, default in method.defaults.items()
        }
        ours, theirs = unset | self.settings(), unset | other.settings()
        return {
            name: (ours.get(name), theirs.get(name))
            for name in ours | theirs
            if ours.get(name) != theirs.get(name)
        }

    def _repr_html_(self) -> str:
        changed = self.differences(Recipe())
        facts = {"name": self.name} | {name: value for name, (value, _) in changed.items()}
        return facts_html(facts | {"all else": "at its default; see settings()"})

    def check_portable(self) -> None:
        if self.own_parts:
            raise InputError(
                f"This recipe uses your own {', '.join(self.own_parts)}, which works from Python "
                "only and cannot be saved or exported. Replace it with a built-in part first."
            )

    def to_toml(self) -> str:
        self.check_portable()
        given = {name: value for name, value in self.settings().items() if value is not None}
        return tomli_w.dumps(FORMAT.stamped(_nest(given)))

    def save(self, path: str | Path) -> None:
        """Write the recipe to `path` as TOML, which `load_recipe` reads."""
        write_file(path, self.to_toml())

    @classmethod
    def from_toml(cls, text: str | bytes) -> "Recipe":
        """Read the `text` of a recipe file."""
        if len(text) > MAX_RECIPE_BYTES:
            raise InputError(f"A recipe file has at most {MAX_RECIPE_BYTES:,} bytes.")
        try:
            settings = tomllib.loads(text if isinstance(text, str) else text.decode("utf-8-sig"))
        except ValueError as error:
            raise InputError(f"The recipe is not TOML in UTF-8: {error}") from None
        if not settings:
            raise InputError("The recipe file is empty: it holds no settings.")
        # A file that names no decomposition has always meant VMD, whatever its classifier.
        return cls(**{"decomposition": "vmd"} | FORMAT.upgraded(settings))


def load_recipe(source: "Recipe | str | Path") -> Recipe:
    """Return a built-in recipe, or read one from a file.

    Args:
        source: The name of a built-in recipe, or a TOML file. A `Recipe` is returned as it is.
    """
    if isinstance(source, Recipe):
        return source
    path = BUILT_IN_RECIPES.get(str(source), Path(str(source)))
    try:
        with path.open("rb") as file:
            return Recipe.from_toml(file.read(MAX_RECIPE_BYTES + 1))
    except OSError:
        raise InputError(
            f"{str(source)!r} is neither a readable recipe file nor one of "
            f"{', '.join(BUILT_IN_RECIPES)}."
        ) from None


def typed(text: str) -> Any:
    """Read a setting's value as a person types it: as in TOML, or a bare word. Empty is None."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text.strip() or None


def _flatten(settings: Mapping[str, Any] | Settings, prefix: str = "") -> dict[str, Any]:
    flat = {}
    for name, value in dict(settings).items():
        if isinstance(value, Mapping | Settings):
            flat.update(_flatten(value, f"{prefix}{name}."))
        else:
            flat[prefix + name] = value
    return flat


def _nest(flat: Mapping[str, Any]) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    for dotted, value in flat.items():
        *sections, name = dotted.split(".")
        level = nested
        for section in sections:
            level = level.setdefault(section, {})
            if not isinstance(level, dict):
                raise InputError(f"A recipe has no setting {dotted!r}.")
        level[name] = value
    return nested
