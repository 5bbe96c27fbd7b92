"""Every classifier by name. One that is listed here is offered by recipes and pages."""

from fdcore.classifiers.forest import Forest
from fdcore.classifiers.knn import NearestNeighbors
from fdcore.classifiers.listing import Listing
from fdcore.classifiers.svm import SVM, TunedSVM

CLASSIFIERS = {
    "svm": Listing("SVM, fixed C and gamma", SVM),
    "tuned-svm": Listing("SVM, tuned C and gamma", TunedSVM),
    "knn": Listing("Nearest neighbours", NearestNeighbors),
    "forest": Listing("Random forest", Forest),
}
