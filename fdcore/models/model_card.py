"""All that a model knows besides its fitted estimators, in plain values."""

from dataclasses import dataclass

from fdcore.models.meanings import Meanings
from fdcore.models.profiles import Profile
from fdcore.pipeline.chain import extractor_of
from fdcore.pipeline.extractor import Extractor
from fdcore.pipeline.recipe import Recipe
from fdcore.pipeline.result import DataInfo
from fdcore.pipeline.windows import WindowPlan


@dataclass(frozen=True, eq=False)
class ModelCard:
    """`fitted_classes` are the classes as the classifier numbers them.

    `searched` holds what the recipe's search settled on, such as K and α. `geometry` holds the
    bearing and the teeth as in a manifest, where all training recordings shared them.
    `feature_scatter` is each feature's deviation from window to window. It is empty where the
    profiles hold no features, as for a classifier of raw windows.
    """

    recipe: Recipe
    stage_versions: dict[str, int]
    data: DataInfo
    classes: tuple[str, ...]
    fitted_classes: tuple[str, ...]
    plan: WindowPlan
    searched: dict[str, int | float]
    channel_names: tuple[str, ...]
    feature_names: tuple[str, ...]
    geometry: dict[str, str]
    temperature: float
    profiles: tuple[Profile, ...]
    feature_scatter: tuple[float, ...]
    meanings: Meanings

    @property
    def extractor(self) -> Extractor:
        return extractor_of(self.recipe, self.plan, self.searched)
