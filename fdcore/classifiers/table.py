"""Every classifier by name. One that is listed here is offered by recipes and pages."""

from fdcore.classifiers.bp import BPNetwork
from fdcore.classifiers.cnn_bilstm import CnnBiLstm
from fdcore.classifiers.elm import ELM
from fdcore.classifiers.forest import Forest
from fdcore.classifiers.knn import NearestNeighbors
from fdcore.classifiers.listing import Listing
from fdcore.classifiers.svm import SVM, TunedSVM
from fdcore.classifiers.views import AveragedViews

CLASSIFIERS = {
    "svm": Listing("SVM, fixed C and gamma", SVM),
    "tuned-svm": Listing("SVM, tuned C and gamma", TunedSVM),
    "knn": Listing("Nearest neighbours", NearestNeighbors),
    "forest": Listing("Random forest", Forest),
    "elm": Listing("Extreme learning machine", ELM),
    "bp": Listing("BP network", BPNetwork),
    "cnn-bilstm": Listing("CNN-BiLSTM", CnnBiLstm),
    "views": Listing("Averaged views", AveragedViews),
}
