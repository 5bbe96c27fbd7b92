"""Every classifier by name. One that is listed here is offered by recipes and pages."""

from functools import partial

from fdcore.classifiers.estimator import Estimator, OwnEstimator
from fdcore.core.stages import Table

CLASSIFIERS = Table(
    "classifier",
    {
        "svm": Estimator("SVM, fixed C and gamma", "svm.SVM"),
        "tuned-svm": Estimator("SVM, tuned C and gamma", "svm.TunedSVM"),
        "knn": Estimator("Nearest neighbours", "knn.NearestNeighbors"),
        "forest": Estimator("Random forest", "forest.Forest"),
        "elm": Estimator("Extreme learning machine", "elm.ELM"),
        "bp": Estimator("BP network", "bp.BPNetwork"),
        "cnn-bilstm": Estimator("CNN-BiLSTM", "cnn_bilstm.CnnBiLstm"),
        "wdcnn": Estimator("WDCNN, on raw windows", "window_networks.WDCNN", takes_windows=True),
        "resnet": Estimator(
            "1-D ResNet, on raw windows", "window_networks.ResNet", takes_windows=True
        ),
        "views": Estimator("Averaged views", "views.AveragedViews"),
    },
    wrap=partial(OwnEstimator.of, method="predict"),
)
