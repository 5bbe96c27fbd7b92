"""How every torch network is trained and run. This is imported only when one is used."""

import copy
import math
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, Self, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.optim.adam import adam

from fdcore.classifiers.alignment import LOSSES, FeatureTap
from fdcore.classifiers.base import seed_of
from fdcore.classifiers.neural import Examples, NeuralClassifier, Target
from fdcore.core.checks import Floats, Ints
from fdcore.core.errors import FdcoreError, InputError
from fdcore.core.progress import check_cancelled, track
from fdcore.core.workers import thread_count

Weights = dict[str, NDArray[Any]]
Outcome = TypeVar("Outcome")

MAX_GRADIENT_NORM = 1.0
RATE_DROP_AT, RATE_DROP = 0.7, 0.01
# A discriminator that lags behind the features sends them round in circles.
DISCRIMINATOR_PACE = 10.0
VALUES_AT_ONCE = 2**19
# What torch itself would take, which follows OMP_NUM_THREADS.
MOST_THREADS = torch.get_num_threads()
BATCH_NORMS = (nn.BatchNorm1d, nn.BatchNorm2d, nn.BatchNorm3d)

_global_generator = threading.Lock()


@dataclass(frozen=True)
class Blueprint:
    """`make` builds a network's layers.

    fdcore's networks draw only from a NumPy generator, so that several can train at once. A
    user's network draws from torch's global one, which is given `own_seed` while it works.
    """

    make: Callable[[], Any]
    own_seed: int | None = None

    @classmethod
    def of_own(cls, make: Callable[[], Any], seed: int) -> Self:
        """Build a user's network once, so that the layers that trained are those that predict."""
        with _seeded(seed):
            module = make()
        if not isinstance(module, nn.Module):
            raise InputError(f"make must return an nn.Module; got {module!r:.60}.")
        # Only copies train, so layers that `make` shares carry nothing from fold to fold.
        return cls(partial(_copy_of, _copy_of(module)), seed)

    def train(
        self, examples: Examples, codes: Ints, target: Target | None, settings: NeuralClassifier
    ) -> tuple[Weights, Floats]:
        """Train fresh weights with Adam; return them and each epoch's cross-entropy."""
        seed, epochs = seed_of(settings.random_state), settings.epochs

        def work(device: str) -> tuple[Weights, Floats]:
            rng = np.random.default_rng(seed)
            module = self._blank()
            if self.own_seed is None:
                _load(module, _first_weights(module, rng))
            module = module.to(device)
            trial = _tensors(examples.draw(np.arange(2), np.random.default_rng(0)), device)
            learner = _Learner(module, trial, settings, target, rng)
            losses = np.zeros(epochs)
            with track("Training the network", epochs) as task:
                for epoch in range(epochs):
                    is_late = epoch >= RATE_DROP_AT * epochs
                    rate = settings.learning_rate * (RATE_DROP if is_late else 1)
                    for batch in examples.batches(settings.batch_size, rng):
                        inputs, labels = examples.draw(batch, rng), codes[batch % len(codes)]
                        loss = learner.step(inputs, labels, rate, (epoch + 1) / epochs)
                        losses[epoch] += loss * len(batch) / examples.n_examples
                    if not np.isfinite(losses[epoch]):
                        raise InputError("The network's training diverged. Lower learning_rate.")
                    task.advance(value=losses[epoch])
            return _weights_of(module), losses

        return self._run(work)

    def renormalized(self, weights: Weights, examples: Examples, batch_size: int) -> Weights:
        """Return the weights with batch normalization's statistics taken from these examples."""

        def work(device: str) -> Weights:
            module, rng = _load(self._blank(), weights).to(device).eval(), np.random.default_rng(0)
            layers = [layer for layer in module.modules() if isinstance(layer, BATCH_NORMS)]
            if not layers:
                raise InputError("AdaBN needs a network with batch normalization.")
            for layer in layers:
                layer.train().reset_running_stats()
                layer.momentum = None  # Every batch then counts alike.
            with torch.no_grad():
                for batch in examples.batches(batch_size, rng):
                    module(*_tensors(examples.draw(batch, rng), device))
            return _weights_of(module)

        return self._run(work)

    def probabilities(self, weights: Weights, inputs: NDArray[Any]) -> Floats:
        """Return (rows, classes), computed a batch at a time in the precision of `inputs`."""
        rows = torch.as_tensor(inputs)

        @torch.no_grad()
        def work(device: str) -> Floats:
            module, logits = _load(self._blank(), weights).to(device, rows.dtype).eval(), []
            for batch in rows.split(max(1, VALUES_AT_ONCE // inputs[0].size)):
                check_cancelled()
                logits.append(module(batch.to(device)).cpu().reshape(len(batch), -1))
            return torch.cat(logits).double().softmax(dim=1).numpy()

        return self._run(work)

    def _blank(self) -> nn.Module:
        if self.own_seed is not None:
            return self.make()
        with torch.device("meta"):  # No weights are drawn there.
            return self.make()

    def _run(self, work: Callable[[str], Outcome]) -> Outcome:
        threads_before = torch.get_num_threads()
        torch.set_num_threads(min(thread_count(), MOST_THREADS))
        try:
            with _seeded(self.own_seed):
                return _on_a_gpu_or_the_cpu(work)
        finally:
            torch.set_num_threads(threads_before)


class _Learner:
    """Takes the steps of training. With a target, half of each batch comes from there."""

    def __init__(
        self,
        module: nn.Module,
        trial: list[torch.Tensor],
        settings: NeuralClassifier,
        target: Target | None,
        rng: np.random.Generator,
    ) -> None:
        self.module, self.target, self.rng, self.device = module, target, rng, str(trial[0].device)
        self.tap, n_classes = FeatureTap(module), len(settings.classes_)
        # The trial batch also gives lazy layers their sizes.
        with torch.no_grad():
            logits = module.eval()(*trial)
        shape = tuple(getattr(logits, "shape", ()))
        if shape != (len(trial[0]), n_classes):
            raise InputError(
                f"The network must turn inputs of shape {tuple(trial[0].shape)} into logits of "
                f"shape {(len(trial[0]), n_classes)}; it gave {shape or 'no tensor'}."
            )
        if logits.min() >= 0 and (logits.sum(dim=1) - 1).abs().max() < 1e-5:
            raise InputError("The network must give logits. Remove its softmax, which fdcore adds.")
        self.optimizers = [(_Adam(module.train(), settings.l2), 1.0)]
        if target:
            with torch.device("meta"):
                loss = LOSSES[target.loss](self.tap.features.shape[1])
            self.alignment = _load(loss, _first_weights(loss, rng)).to(self.device)
            self.optimizers.append((_Adam(self.alignment, 0.0), DISCRIMINATOR_PACE))

    def step(self, inputs: Sequence[NDArray[Any]], codes: Ints, rate: float, done: float) -> float:
        """Learn from a batch, when the share `done` of training is over. Return its loss."""
        check_cancelled()
        if target := self.target:
            drawn = self.rng.integers(target.examples.n_examples, size=len(codes))
            pairs = zip(inputs, target.examples.draw(drawn, self.rng), strict=True)
            inputs = [np.concatenate(pair) for pair in pairs]
        logits = self.module(*_tensors(inputs, self.device))[: len(codes)]
        loss = total = nn.functional.cross_entropy(logits, torch.as_tensor(codes).to(self.device))
        if target:
            # Ganin's schedule, 2 / (1 + exp(−10p)) − 1, lets the features form first.
            total = loss + self.alignment(self.tap.features, target.weight * math.tanh(5 * done))
        total.backward()
        nn.utils.clip_grad_norm_(self.module.parameters(), MAX_GRADIENT_NORM, foreach=True)
        for optimizer, pace in self.optimizers:
            optimizer.step(pace * rate)
        return loss.item()


class _Adam:
    """torch's own class asks the GPU about its stream at each step, even for work on the CPU.

    It also takes over a second to import what it needs.
    """

    def __init__(self, module: nn.Module, l2: float) -> None:
        self.module, self.l2 = module, l2
        # Each weight's mean gradient, mean squared gradient and count of steps.
        self.state = {
            weight: (torch.zeros_like(weight), torch.zeros_like(weight), weight.new_zeros(()))
            for weight in module.parameters()
        }

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Use up the gradients."""
        for decay, is_vector in ((self.l2, False), (0.0, True)):
            # A user's network may have frozen or unused layers, which have no gradient.
            used: list[Any] = [w for w in self.state if w.grad is not None]
            weights = [weight for weight in used if (weight.ndim == 1) == is_vector]
            means, squares, steps = ([self.state[w][part] for w in weights] for part in range(3))
            adam(
                weights, [w.grad for w in weights], means, squares, [], steps, fused=True, lr=rate,
                weight_decay=decay, beta1=0.9, beta2=0.999, eps=1e-8, amsgrad=False, maximize=False,
            )  # fmt: skip
        self.module.zero_grad()


@contextmanager
def _seeded(seed: int | None) -> Iterator[None]:
    """Seed torch's global generator for the block, and then put its state back."""
    if seed is None:
        yield
        return
    with _global_generator, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


def _copy_of(module: nn.Module) -> nn.Module:
    # `deepcopy` refuses a computed tensor, such as the one that `weight_norm` keeps.
    values = [value for layer in module.modules() for value in vars(layer).values()]
    computed = {id(v): v.detach() for v in values if torch.is_tensor(v) and not v.is_leaf}
    copied = copy.deepcopy(module, computed)
    for weight in copied.parameters():
        if not weight.is_leaf:  # TorchScript's copies are not, and would never learn.
            weight.detach_().requires_grad_()
    return copied


def _tensors(arrays: Sequence[NDArray[Any]], device: str) -> list[torch.Tensor]:
    return [torch.as_tensor(array, dtype=torch.float32, device=device) for array in arrays]


def _weights_of(module: nn.Module) -> Weights:
    return {name: tensor.cpu().numpy() for name, tensor in module.state_dict().items()}


def _load(module: nn.Module, weights: Weights) -> nn.Module:
    tensors = {name: torch.tensor(array) for name, array in weights.items()}
    module.load_state_dict(tensors, assign=True)
    return module


def _first_weights(module: nn.Module, rng: np.random.Generator) -> Weights:
    """Glorot weights, zero biases and normalizations that start as the identity."""
    weights: Weights = {}
    for name, tensor in module.state_dict().items():
        shape = tuple(tensor.shape)
        if len(shape) > 1:
            limit = np.sqrt(6 / ((shape[0] + shape[1]) * np.prod(shape[2:])))
            weights[name] = rng.uniform(-limit, limit, shape).astype(np.float32)
        else:
            is_scale = name.endswith((".weight", ".running_var"))
            weights[name] = np.full(shape, is_scale, np.float32 if shape else np.int64)
    return weights


def _on_a_gpu_or_the_cpu(work: Callable[[str], Outcome]) -> Outcome:
    """torch also calls a GPU available that is too old or too full, so only trying can tell."""
    if torch.cuda.is_available():
        try:
            return work("cuda")
        except FdcoreError:
            raise
        except Exception as error:  # Its failures to start CUDA share no narrower class.
            reason = str(error).strip().partition("\n")[0]
            warnings.warn(f"The GPU failed, so the CPU is used: {reason}", stacklevel=1)
    return work("cpu")
