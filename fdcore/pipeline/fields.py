"""A recipe's settings as its sections and stages declare them, for forms and sweeps."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from fdcore.classifiers.adaptation import ADAPTATIONS
from fdcore.classifiers.reducers import REDUCERS
from fdcore.classifiers.table import CLASSIFIERS
from fdcore.core.settings import Choices, Settings
from fdcore.core.stages import Table
from fdcore.decomposition.table import DECOMPOSITIONS, Method
from fdcore.features.table import FEATURES
from fdcore.optimizers.table import OPTIMIZERS
from fdcore.pipeline.recipe import Recipe
from fdcore.pipeline.settings import SearchSettings

Kind = Literal["choice", "several", "switch", "number", "range", "text"]
_ENDS = "Both ends are included."
_TABLES = (DECOMPOSITIONS, FEATURES, OPTIMIZERS, ADAPTATIONS, REDUCERS, CLASSIFIERS)


@dataclass(frozen=True)
class Setting:
    """One setting by its dotted name. An `optional` one may be left empty.

    `choices` holds the title of each value that it can take, if they are listed.
    """

    name: str
    value: Any
    kind: Kind
    label: str
    help: str | None = None
    choices: dict[Any, str] = field(default_factory=dict)
    whole: bool = False
    optional: bool = False


def all_settings(recipe: Recipe) -> dict[str, Setting]:
    """Return the settings of the recipe's sections, and of the stages that it has chosen.

    "search.variables" offers the decomposition's numeric settings, and holds those that a search
    would vary. Each of them has a range, under `recipe.search.range_name(name)`.
    """
    settings, method = _settings(recipe.choices(), recipe.settings()), recipe.decomposition.entry
    if method is None:
        return settings | _of_search(DECOMPOSITIONS["vmd"], SearchSettings())
    return settings | _of_search(method, recipe.search)


def setting_named(name: str) -> Setting | None:
    """Return a setting at its default, whichever stage it belongs to."""
    if name.startswith("search.ranges."):
        offered = (_of_search(method, SearchSettings()) for method in DECOMPOSITIONS.values())
        return next((settings[name] for settings in offered if name in settings), None)
    every = [(table, stage) for table in _TABLES for stage in table]
    owners = [(table, stage) for table, stage in every if name.startswith(_prefix(table, stage))]
    return _settings(owners, {}).get(name)


def settings_in_effect(recipe: Recipe) -> dict[str, Setting]:
    """Leave out what has no effect, such as K where it is searched."""
    settings, modes = all_settings(recipe), recipe.decomposition
    can_search = bool(modes.entry and modes.entry.numeric)
    acts = {
        name: recipe.searches and setting.kind != "range"
        for name, setting in settings.items()
        if name.startswith("search.")
    }
    acts |= {
        "noise.training_snr_db": recipe.noise.training_copies > 0,
        "split.unlabelled_share": recipe.unlabelled_share > 0,
        "decomposition.n_modes": "n_modes" in modes.method_settings,
        "decomposition.keep": modes.method != "none",
        "decomposition.n_kept": recipe.decomposer.keep != "all",
        "search.enabled": can_search,
        "search.variables": can_search and recipe.search.enabled,
        "search.fitness": recipe.searches or recipe.decomposer.keep == "fitness",
    }
    for name in recipe.searched:
        acts |= {recipe.search.range_name(name): True, f"decomposition.{name}": False}
    if recipe.takes_windows:
        acts |= {name: False for name in settings if name.startswith(("feature", "reduction."))}
    return {name: setting for name, setting in settings.items() if acts.get(name, True)}


def stage_settings(recipe: Recipe, table: Table[Any], choice: Any) -> dict[str, Any]:
    """Return the settings that the recipe gives one of its stages, by their own names."""
    prefix, settings = _prefix(table, choice), recipe.settings().items()
    return {name.removeprefix(prefix): value for name, value in settings if name.startswith(prefix)}


def _of_search(method: Method, search: SearchSettings) -> dict[str, Setting]:
    """Return the search's settings that depend on the decomposition."""
    titles = {name: method.title_of(name) for name in method.numeric}
    listing = _setting("search.variables", SearchSettings.model_fields["variables"], {})
    settings = [
        replace(listing, value=tuple(search.ranges_for(method)), kind="several", choices=titles)
    ]
    for name in filter(titles.__contains__, {**method.ranges, **search.ranges}):
        low, high, _ = search.range_of(method, name)
        label, whole = f"{titles[name]}: range", isinstance(low, int)
        settings.append(
            Setting(search.range_name(name), (low, high), "range", label, _ENDS, whole=whole)
        )
    return {setting.name: setting for setting in settings}


def _prefix(table: Table[Any], stage: str) -> str:
    """Return how the names of a stage's own settings begin."""
    return {
        "decomposition": "decomposition.",
        "features": f"feature_settings.{stage}.",
        "optimizer": "search.options.",
    }.get(table.kind, f"{table.kind}.settings.")


def _settings(
    stages: Iterable[tuple[Table[Any], Any]], values: dict[str, Any]
) -> dict[str, Setting]:
    settings = {name: _setting(name, info, values) for name, info in _declared(Recipe)}
    for table, stage in stages:
        if table not in _TABLES or not isinstance(stage, str) or stage == "none":
            continue
        # Several families may be chosen at once, each with an order of its own.
        lead = f"{table[stage].title}: " if table is FEATURES else ""
        for short_name, info in table[stage].settings.model_fields.items():
            name = _prefix(table, stage) + short_name
            settings.setdefault(name, _setting(name, info, values, lead))
    return settings


def _declared(section: type[Settings], prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    for name, info in section.model_fields.items():
        if isinstance(info.default, Settings):
            yield from _declared(type(info.default), f"{name}.")
        elif info.title:
            yield prefix + name, info


def _setting(name: str, info: FieldInfo, values: dict[str, Any], lead: str = "") -> Setting:
    value = values.get(name, info.default)
    leaves = [*_leaves(info.annotation), *info.metadata]
    if info.title is None:  # A stage that declares nothing is judged by its defaults.
        leaves.append(type(info.default))
    choices = {leaf: leaf for leaf in leaves if isinstance(leaf, str)}
    choices = next((leaf.titles for leaf in leaves if isinstance(leaf, Choices)), choices)
    kind: Kind = "text"
    if choices:
        kind = "several" if isinstance(value, tuple) else "choice"
    elif bool in leaves:
        kind = "switch"
    elif int in leaves or float in leaves:
        kind = "range" if isinstance(value, tuple) else "number"
    if kind == "number" and float in leaves and value is not None:
        value = float(value)
    title = info.title or name.rpartition(".")[2].removeprefix("n_").replace("_", " ").capitalize()
    whole, optional = float not in leaves, type(None) in leaves
    return Setting(name, value, kind, lead + title, info.description, choices, whole, optional)


def _leaves(hint: Any) -> list[Any]:
    """Flatten a type into its plain types, literal values and annotations."""
    if get_origin(hint) is Annotated:
        return [*_leaves(get_args(hint)[0]), *get_args(hint)[1:]]
    parts = get_args(hint)
    return [leaf for part in parts for leaf in _leaves(part)] if parts else [hint]
