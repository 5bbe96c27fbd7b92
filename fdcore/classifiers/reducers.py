"""Every reducer by name. One that is listed here is offered by recipes and pages."""

from functools import partial

from fdcore.classifiers.estimator import Estimator, OwnEstimator
from fdcore.core.stages import Table

REDUCERS = Table(
    "reduction",
    {
        "tsne": Estimator("t-SNE", "tsne.TSNEReducer", citation="van der Maaten and Hinton, 2008"),
        "pca": Estimator("PCA", "pca.PCAReducer", citation="Pearson, 1901"),
        "lle": Estimator("LLE", "lle.LLEReducer", citation="Roweis and Saul, 2000"),
    },
    wrap=partial(OwnEstimator.of, method="transform"),
)
