"""Every classifier by name. One that is listed here is offered by recipes and pages."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from fdcore.classifiers.estimator import Estimator, OwnEstimator
from fdcore.core.settings import setting
from fdcore.core.stages import Table
from fdcore.optimizers.table import OLGTO_PAPER, OPTIMIZERS

IMAGE_SOURCES = {"stft": "STFT", "cwt": "Morlet wavelets", "sst": "Daubechies et al., 2011"}


@dataclass(eq=False, repr=False, kw_only=True)
class ViewSettings:
    """What `AveragedViews` inherits. It stands here so that `robust` loads without scikit-learn."""

    shrinkage: Annotated[float, setting("Shrinkage", "Of each covariance.", gt=0, le=1)] = 0.3
    first_view_weight: Annotated[float, setting("First view weight", "Others have 1.", gt=0)] = 1.0


def _tuned_svm_source(settings: Mapping[str, Any]) -> str:
    return f"Cortes and Vapnik, 1995; tuned by {OPTIMIZERS.find(settings['optimizer']).cited({})}"


CLASSIFIERS = Table(
    "classifier",
    {
        "svm": Estimator("SVM, fixed C and gamma", "svm.SVM", citation="Cortes and Vapnik, 1995"),
        "tuned-svm": Estimator(
            "SVM, tuned C and gamma", "svm.TunedSVM", citation=_tuned_svm_source
        ),
        "knn": Estimator(
            "Nearest neighbours", "knn.NearestNeighbors", citation="Cover and Hart, 1967"
        ),
        "forest": Estimator("Random forest", "forest.Forest", citation="Breiman, 2001"),
        "elm": Estimator("Extreme learning machine", "elm.ELM", citation="Huang et al., 2006"),
        "bp": Estimator("BP network", "bp.BPNetwork", citation="Hagan and Menhaj, 1994"),
        "cnn-bilstm": Estimator("CNN-BiLSTM", "cnn_bilstm.CnnBiLstm", citation=OLGTO_PAPER),
        "wdcnn": Estimator(
            "WDCNN", "window_networks.WDCNN", takes_windows=True, citation="Zhang et al., 2017"
        ),
        "resnet": Estimator(
            "1-D ResNet", "window_networks.ResNet", takes_windows=True, citation="He et al., 2016"
        ),
        "cnn2d": Estimator(
            "2-D CNN, on time-frequency images",
            "window_networks.ImageCNN",
            takes_windows=True,
            citation=lambda settings: IMAGE_SOURCES[settings["image"]],
        ),
        "views": Estimator("Averaged views", "views.AveragedViews", declared_in=ViewSettings),
    },
    wrap=partial(OwnEstimator.of, method="predict"),
)
