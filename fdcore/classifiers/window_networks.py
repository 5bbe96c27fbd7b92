"""Networks that read raw windows, as scikit-learn classifiers. They need the torch extra."""

from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray
from sklearn.preprocessing import StandardScaler

from fdcore.classifiers.base import seed_of
from fdcore.classifiers.neural import Epochs, Examples, LearningRate, NeuralClassifier, WeightDecay
from fdcore.core.checks import Floats, Ints
from fdcore.core.errors import InputError
from fdcore.core.settings import Choices, setting
from fdcore.core.stages import own_name
from fdcore.features.scaling import FURTHEST
from fdcore.signal.time_frequency import TRANSFORMS, time_frequency

Singles = NDArray[np.float32]

# Shorter windows are padded with zeros, to fill WDCNN's first kernel.
MIN_SAMPLES = 64
# Few windows are drawn repeatedly, or else the weights and normalizations would hardly move.
MIN_BATCHES_AN_EPOCH = 4
SAMPLES_AT_ONCE = 2**22
IMAGE_SIZE = 64
# An image is log(1 + gain × amplitude), so amplitudes above a tenth of the RMS count as levels.
IMAGE_GAIN = 10.0

CropLength = Annotated[
    int, setting("Crop length", "The samples of a window that are read at once.", ge=MIN_SAMPLES)
]
# Batch normalization needs two rows, and the batches of an epoch are evened out.
BatchSize = Annotated[int, setting("Batch size", "Crops in each step.", ge=4)]


@dataclass(eq=False, repr=False, kw_only=True)
class WindowNetwork(NeuralClassifier):
    """Takes (windows, channels, samples), or (windows, samples) for one channel.

    Each channel is divided by its RMS in training. A window longer than `crop_length` trains
    on crops at random places, and gets the mean answer of evenly spaced crops that cover it.

    A shorter window is read whole, and one of under `MIN_SAMPLES` is padded with zeros. An epoch
    draws as many crops as cover the training windows, and at least `MIN_BATCHES_AN_EPOCH` batches.
    """

    takes_windows = True

    crop_length: CropLength = 2048
    epochs: Epochs = 20
    batch_size: BatchSize = 64
    learning_rate: LearningRate = 0.001
    l2: WeightDecay = 0.0
    random_state: int | None = 0

    def _prepare(self, X: ArrayLike, y: ArrayLike) -> None:
        given, _ = self._checked_training(X, y, dtype=np.float32, allow_nd=True)
        windows = _with_channels(given)
        n_windows, self.n_channels_, self.n_samples_ = windows.shape
        energies = np.einsum("wcs,wcs->c", windows, windows, dtype=np.float64)
        self.rms_ = np.sqrt(energies / (n_windows * self.n_samples_))
        self.layout_ = {"channels": self.n_channels_, "classes": len(self.classes_)} | self._sizes()

    def _examples(self, X: ArrayLike) -> Examples:
        crops, starts = self._crops(X)
        n_windows = len(crops)
        if self._image:  # An image costs more than a step, so only the covering crops get one.
            images = np.concatenate(list(self._covering_inputs(crops, starts)))
            crops = images.reshape(n_windows, -1, *images.shape[1:])

        def draw(batch: Ints, rng: np.random.Generator) -> list[Singles]:
            drawn = crops[batch % n_windows, rng.integers(crops.shape[1], size=len(batch))]
            return [drawn if self._image else self._inputs(drawn)]

        repeats = max(len(starts), -(-MIN_BATCHES_AN_EPOCH * int(self.batch_size) // n_windows))
        return Examples(draw, repeats * n_windows)

    def _class_scores(self, X: ArrayLike) -> Floats:
        crops, starts = self._crops(X)
        network = self._blueprint()
        batches = self._covering_inputs(crops, starts)
        shares = np.concatenate([network.probabilities(self.weights_, batch) for batch in batches])
        return shares.reshape(len(crops), len(starts), -1).mean(axis=1)

    @property
    def _crop_samples(self) -> int:
        return min(int(self.crop_length or self.n_samples_), self.n_samples_)

    @property
    def _image(self) -> str | None:
        """The transform whose image the network reads in place of the samples."""
        return None

    def _covering_inputs(self, crops: Singles, starts: Ints) -> Iterator[Singles]:
        step = max(1, SAMPLES_AT_ONCE // (self.n_channels_ * self.n_samples_))
        for first in range(0, len(crops), step):
            yield self._inputs(crops[first : first + step, starts].reshape(-1, *crops.shape[2:]))

    def _crops(self, X: ArrayLike) -> tuple[Singles, Ints]:
        """Return a view (windows, starts, channels, samples), and starts that cover a window."""
        windows = _with_channels(self._checked_rows(X, dtype=np.float32, allow_nd=True))
        if windows.shape[1:] != (fitted := (self.n_channels_, self.n_samples_)):
            raise InputError(
                f"The network was fitted on (channels, samples) of {fitted}; "
                f"got {windows.shape[1:]}."
            )
        crops = sliding_window_view(windows, self._crop_samples, axis=-1).swapaxes(1, 2)
        count = -(-self.n_samples_ // self._crop_samples)
        return crops, np.linspace(0, crops.shape[1] - 1, count, dtype=np.int64)

    def _inputs(self, crops: Singles) -> Singles:
        # A channel that was silent in training stays silent.
        scaled = crops / np.where(self.rms_ > 0, self.rms_, np.inf)[:, None]
        inputs = np.zeros((*crops.shape[:2], max(crops.shape[2], MIN_SAMPLES)), np.float32)
        inputs[..., : crops.shape[2]] = scaled.clip(-FURTHEST, FURTHEST)
        if not self._image:
            return inputs
        images = time_frequency(
            inputs, self._image, sample_rate=1, n_frequencies=IMAGE_SIZE, n_times=IMAGE_SIZE
        )
        return np.log1p(IMAGE_GAIN * images.values)

    def _sizes(self) -> dict[str, int]:
        """Return what the architecture takes besides the channels and classes."""
        return {}


class WDCNN(WindowNetwork):
    """The deep convolutional network with wide first-layer kernels.

    Zhang et al. (2017), Sensors 17, 425. Sixteen kernels of 64 samples at a stride of 16 are
    followed by four layers of three-sample kernels, and by 100 dense units.

    The paper reads 2,048 samples. Below about 800, the last convolution is padded too, or nothing
    would be left to pool. It trains on a fixed set of overlapping windows, whose job random crops
    do here. The epochs, batch size, falling rate and clipping are those of all our networks.
    """

    architecture = "WDCNN"

    def _sizes(self) -> dict[str, int]:
        return {"samples": max(self._crop_samples, MIN_SAMPLES)}


@dataclass(eq=False, repr=False, kw_only=True)
class ResNet(WindowNetwork):
    """A residual network with one-dimensional kernels.

    He et al. (2016), Proc. CVPR, 770. With 64 filters and two blocks a stage it has the layers
    of ResNet-18; the defaults are far smaller, to suit a CPU.
    """

    architecture = "ResNet"

    n_filters: Annotated[
        int, setting("Filters", "Of the first stage; each next has double.", ge=1, le=128)
    ] = 8
    n_blocks: Annotated[int, setting("Blocks", "In each of four stages.", ge=1, le=8)] = 1

    def _sizes(self) -> dict[str, int]:
        return {"filters": int(self.n_filters), "blocks": int(self.n_blocks)}


@dataclass(eq=False, repr=False, kw_only=True)
class ImageCNN(WindowNetwork):
    """A small two-dimensional network on a time-frequency image of each crop.

    Three strided convolutions are averaged over time, but not over frequency, and then read out.
    """

    architecture = "ImageCNN"

    image: Annotated[
        str, setting("Image", "How the samples become an image."), Choices(TRANSFORMS)
    ] = "cwt"
    learning_rate: LearningRate = 0.003

    @property
    def _image(self) -> str:
        return self.image

    def _sizes(self) -> dict[str, int]:
        return {"rows": IMAGE_SIZE}


@dataclass(eq=False, repr=False)
class Network(WindowNetwork):
    """Your own torch module as a classifier, with the training loop of the built-in networks.

    Args:
        make: `make(shape, n_classes)` returns an `nn.Module` that turns a batch of inputs into
            logits. `shape` is that of one input. The module keeps its own first weights.
        inputs: "windows" gives `(channels, samples)`, with each channel divided by its RMS in
            training. "stft", "cwt" and "sst" give `(channels, 64, 64)` images of frequency
            against time. "features" gives the recipe's features, standardised, as `(features,)`.
        crop_length: The samples of a window that are read at once. By default it is all of them.
        epochs: Passes over the training windows.
        batch_size: Inputs in each step.
        learning_rate: Adam's first step size.
        l2: The weight decay.
        random_state: Seeds the first weights, dropout and the batches. By default it is the
            recipe's seed.

    Example:
        >>> def make(shape, n_classes):
        ...     from torch import nn
        ...     return nn.Sequential(nn.Flatten(), nn.Linear(np.prod(shape), n_classes))
        >>> Network(make, inputs="cwt").takes_windows
        True
    """

    make: Callable[[tuple[int, ...], int], Any]
    _: KW_ONLY
    inputs: Annotated[
        Literal["windows", "features", "stft", "cwt", "sst"],
        setting("Inputs", "What the network reads."),
    ] = "windows"
    crop_length: Annotated[
        int | None, setting("Crop length", "By default, a whole window.", ge=MIN_SAMPLES)
    ] = None  # type: ignore[assignment]
    random_state: int | None = None

    @property
    def takes_windows(self) -> bool:  # type: ignore[override]
        return self.inputs != "features"

    @property
    def __name__(self) -> str:
        images = f" on {self.inputs.upper()} images" if self._image else ""
        return f"network {own_name(self.make)}{images}"

    @property
    def _image(self) -> str | None:
        return self.inputs if self.inputs in TRANSFORMS else None

    def _prepare(self, X: ArrayLike, y: ArrayLike) -> None:
        if not callable(self.make) or hasattr(type(self.make), "state_dict"):
            raise InputError("Give Network a function make(shape, n_classes), or a module's class.")
        super()._prepare(X, y)
        if not self.takes_windows:
            self.scaler_ = StandardScaler().fit(np.asarray(X))
        self.shape_ = self._inputs(self._crops(X)[0][:1, 0]).shape[1:]
        make = partial(self.make, self.shape_, len(self.classes_))
        self.blueprint_ = self.import_torch().Blueprint.of_own(make, seed_of(self.random_state))

    def _inputs(self, crops: Singles) -> Singles:
        if self.takes_windows:
            return super()._inputs(crops)
        return self.scaler_.transform(crops[:, 0]).clip(-FURTHEST, FURTHEST)

    def _blueprint(self) -> Any:
        return self.blueprint_


def _with_channels(windows: NDArray[Any]) -> Singles:
    if windows.ndim > 3 or windows.shape[-1] < 2 or windows.size == 0:
        raise InputError(
            "X must be (windows, samples) or (windows, channels, samples), with time on the "
            f"last axis; got {windows.shape}."
        )
    return windows.reshape(len(windows), -1, windows.shape[-1])
