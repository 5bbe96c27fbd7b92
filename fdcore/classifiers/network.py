"""The CNN-BiLSTM in torch. Only `cnn_bilstm` imports this, and only when it is used.

Every random draw comes from a NumPy generator, so torch's global state is never touched.
"""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from fdcore.core.checks import Floats, Ints
from fdcore.core.progress import check_cancelled, track

Weights = dict[str, NDArray[Any]]

MAX_GRADIENT_NORM = 1.0
RATE_DROP_AT, RATE_DROP = 0.7, 0.01
VALUES_AT_ONCE = 2**19


class Network(nn.Module):
    """Maps (rows, channels, length) to class logits. Its weights start unset.

    `pooled` is the length after pooling. With `steps` of 1, that is flattened into one step.
    """

    def __init__(
        self,
        *,
        channels: int,
        filters: int,
        filter_length: int,
        pool: int,
        pooled: int,
        steps: int,
        units: int,
        classes: int,
    ) -> None:
        super().__init__()
        self.pool, self.steps = pool, steps
        self.convolution = nn.Conv1d(channels, filters, filter_length, device="meta")
        self.normalization = nn.BatchNorm1d(filters, device="meta")
        self.recurrence = nn.LSTM(
            filters * pooled // steps, units, batch_first=True, bidirectional=True, device="meta"
        )
        self.readout = nn.Linear(2 * units, classes, device="meta")

    def forward(self, inputs: torch.Tensor, kept: torch.Tensor | float = 1.0) -> torch.Tensor:
        maps = self.normalization(self.convolution(inputs))
        # Pooling before the ReLU gives the same numbers as after it, for less work.
        maps = nn.functional.max_pool1d(maps, self.pool).relu()
        _, (last, _) = self.recurrence(maps.transpose(1, 2).reshape(len(maps), self.steps, -1))
        return self.readout(torch.cat([last[0], last[1]], dim=1) * kept)

    def load(self, weights: Weights) -> "Network":
        tensors = {name: torch.tensor(values) for name, values in weights.items()}
        self.load_state_dict(tensors, assign=True)
        return self

    def first_weights(self, rng: np.random.Generator) -> Weights:
        """Glorot weights, zero biases and a normalization that starts as the identity."""
        weights: Weights = {}
        for name, tensor in self.state_dict().items():
            shape = tuple(tensor.shape)
            if len(shape) > 1:
                limit = np.sqrt(6 / ((shape[0] + shape[1]) * np.prod(shape[2:])))
                weights[name] = rng.uniform(-limit, limit, shape).astype(np.float32)
            else:
                is_scale = name in ("normalization.weight", "normalization.running_var")
                weights[name] = np.full(shape, is_scale, np.float32 if shape else np.int64)
        return weights


def train(
    network: Network,
    inputs: Floats,
    codes: Ints,
    rng: np.random.Generator,
    *,
    epochs: int,
    batch_size: int,
    learning_rate: float,
    l2: float,
    dropout: float,
) -> tuple[Weights, Floats]:
    """Train from fresh weights with Adam; return the weights and each epoch's cross-entropy."""
    device = _device()
    network.load(network.first_weights(rng)).to(device).train()
    groups: list[dict[str, Any]] = [
        {"params": [p for p in network.parameters() if p.ndim > 1], "weight_decay": l2},
        {"params": [p for p in network.parameters() if p.ndim == 1]},
    ]
    adam = torch.optim.Adam(groups, lr=learning_rate, fused=True)
    losses = np.zeros(epochs)
    with track("Training the CNN-BiLSTM", epochs) as task:
        for epoch in range(epochs):
            for group in adam.param_groups:
                group["lr"] = learning_rate * (RATE_DROP if epoch >= RATE_DROP_AT * epochs else 1)
            order = rng.permutation(len(inputs))
            for batch in np.array_split(order, -(-len(order) // batch_size)):
                check_cancelled()
                draws = rng.random((len(batch), network.readout.in_features))
                rows, kept = (
                    torch.as_tensor(array, dtype=torch.float32, device=device)
                    for array in (inputs[batch], (draws >= dropout) / (1 - dropout))
                )
                truth = torch.as_tensor(codes[batch], device=device)
                loss = nn.functional.cross_entropy(network(rows, kept), truth)
                adam.zero_grad()
                loss.backward()
                nn.utils.clip_grad_norm_(network.parameters(), MAX_GRADIENT_NORM, foreach=True)
                adam.step()
                losses[epoch] += loss.item() * len(batch) / len(order)
            task.advance(value=losses[epoch])
    return {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}, losses


def probabilities(network: Network, weights: Weights, inputs: Floats) -> Floats:
    # Double precision, so that a row's answer does not depend on the rows beside it.
    device = _device()
    network.load(weights).to(device, torch.float64).eval()
    batches = torch.as_tensor(inputs).split(max(1, VALUES_AT_ONCE // inputs[0].size))
    with torch.no_grad():
        logits = torch.cat([network(batch.to(device)) for batch in batches])
    return logits.softmax(dim=1).cpu().numpy()


def _device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")
