"""The layers of the torch networks. Each maps a batch of inputs to class logits."""

import torch
from torch import nn

WIDE_KERNEL, WIDE_STRIDE = 64, 16


class CnnBiLstm(nn.Module):
    """`pooled` is the length after pooling. With `steps` of 1, that is flattened into one step."""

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
        self.convolution = nn.Conv1d(channels, filters, filter_length)
        self.normalization = nn.BatchNorm1d(filters)
        self.recurrence = nn.LSTM(
            filters * pooled // steps, units, batch_first=True, bidirectional=True
        )
        self.readout = nn.Linear(2 * units, classes)

    def forward(self, inputs: torch.Tensor, kept: torch.Tensor | float = 1.0) -> torch.Tensor:
        maps = self.normalization(self.convolution(inputs))
        # Pooling before the ReLU gives the same numbers as after it, for less work.
        maps = nn.functional.max_pool1d(maps, self.pool).relu()
        _, (last, _) = self.recurrence(maps.transpose(1, 2).reshape(len(maps), self.steps, -1))
        return self.readout(torch.cat([last[0], last[1]], dim=1) * kept)


class WDCNN(nn.Sequential):
    """A wide convolution and four narrow ones, each pooled by two, then 100 dense units."""

    def __init__(self, *, channels: int, samples: int, classes: int) -> None:
        margin = (WIDE_KERNEL - WIDE_STRIDE) // 2
        layers = [_normalized_convolution(channels, 16, WIDE_KERNEL, WIDE_STRIDE, margin)]
        length = -(-(samples // WIDE_STRIDE) // 2)
        for number, (before, after) in enumerate([(16, 32), (32, 64), (64, 64), (64, 64)]):
            # The last is not padded, unless too little would be left of a short input.
            padding = int(number < 3 or length < 4)
            layers.append(_normalized_convolution(before, after, 3, padding=padding))
            length = -(-(length + 2 * padding - 2) // 2)
        super().__init__(
            *(nn.Sequential(layer, nn.MaxPool1d(2, ceil_mode=True), nn.ReLU()) for layer in layers),
            nn.Flatten(),
            nn.Linear(64 * length, 100, bias=False),
            nn.BatchNorm1d(100),
            nn.ReLU(),
            nn.Linear(100, classes),
        )


class ResNet(nn.Sequential):
    """Four stages of residual blocks. Each after the first is half as long and twice as wide."""

    def __init__(self, *, channels: int, filters: int, blocks: int, classes: int) -> None:
        widths = [filters * 2**stage for stage in range(4) for _ in range(blocks)]
        super().__init__(
            _normalized_convolution(channels, filters, 7, stride=2, padding=3),
            nn.MaxPool1d(3, stride=2, padding=1),
            nn.ReLU(),
            *map(_ResidualBlock, [filters, *widths], widths),
            nn.AdaptiveAvgPool1d(1),
            nn.Flatten(),
            nn.Linear(widths[-1], classes),
        )


class ImageCNN(nn.Sequential):
    """Three convolutions that each halve an image of so many rows, then the mean over time."""

    def __init__(self, *, channels: int, rows: int, classes: int) -> None:
        layers: list[nn.Module] = []
        for before, after in [(channels, 8), (8, 16), (16, 32)]:
            convolution = nn.Conv2d(before, after, 3, stride=2, padding=1, bias=False)
            layers += [convolution, nn.BatchNorm2d(after), nn.ReLU()]
        pooling = nn.AdaptiveAvgPool2d((None, 1))
        super().__init__(*layers, pooling, nn.Flatten(), nn.Linear(32 * rows // 8, classes))


class _ResidualBlock(nn.Module):
    def __init__(self, before: int, after: int) -> None:
        super().__init__()
        stride = after // before
        self.first = _normalized_convolution(before, after, 3, stride)
        self.second = _normalized_convolution(after, after, 3)
        self.shortcut = (
            nn.Identity() if stride == 1 else _normalized_convolution(before, after, 1, stride, 0)
        )

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        return (self.second(self.first(maps).relu()) + self.shortcut(maps)).relu()


def _normalized_convolution(
    before: int, after: int, kernel: int, stride: int = 1, padding: int = 1
) -> nn.Module:
    convolution = nn.Conv1d(before, after, kernel, stride, padding, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm1d(after))
