"""A recipe with one stage taken out at a time."""

from typing import Any

from fdcore.pipeline.fields import settings_in_effect
from fdcore.pipeline.recipe import Recipe
from fdcore.pipeline.study import untuned


def ablations_of(name: str, recipe: Recipe) -> dict[str, Recipe]:
    """Return the recipe without each stage that it can do without, as "`name`, no search"."""
    changes: dict[str, dict[str, Any]] = {}
    modes = recipe.decomposition
    if recipe.searches:
        enough = modes.n_modes if modes.keep == "all" else max(modes.n_modes, modes.n_kept - 1)
        changes["no search"] = {"search.enabled": False, "decomposition.n_modes": enough}
    if recipe.decomposer.is_on:
        changes["no decomposition"] = {"decomposition.method": "none"}
    if recipe.reduction.name != "none" and "reduction.name" in settings_in_effect(recipe):
        changes["no reduction"] = {"reduction.name": "none"}
    if recipe.adapter:
        changes["no adaptation"] = {"adaptation.name": "none"}
    if (plain := untuned(recipe.classifier.name)) is not None:
        changes["no tuning"] = {"classifier.name": plain}
    return {f"{name}, {what}": recipe.replace(change) for what, change in changes.items()}
