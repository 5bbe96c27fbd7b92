"""Losses that make a network's features alike at two operating conditions."""

from typing import Any

import torch
from torch import nn

from fdcore.core.errors import InputError

# Multiples of the mean squared distance, which are the widths of MMD's Gaussian kernels.
KERNEL_WIDTHS = (0.25, 0.5, 1.0, 2.0, 4.0)
DISCRIMINATOR_UNITS = 64


class FeatureTap:
    """Holds what a network's last `nn.Linear` was given, which are taken as its features."""

    def __init__(self, module: nn.Module) -> None:
        self._inputs: torch.Tensor | None = None
        for layer in module.modules():
            if isinstance(layer, nn.Linear):
                layer.register_forward_pre_hook(self._keep)

    @property
    def features(self) -> torch.Tensor:
        if self._inputs is None:
            raise InputError("MMD and DANN need a network that ends in an nn.Linear layer.")
        return self._inputs.flatten(1)

    def _keep(self, _: nn.Module, inputs: Any) -> None:
        self._inputs = inputs[0]


class MMDLoss(nn.Module):
    """The squared maximum mean discrepancy between the two halves of a batch."""

    def __init__(self, n_features: int) -> None:
        super().__init__()

    def forward(self, features: torch.Tensor, weight: float) -> torch.Tensor:
        norms = features.square().sum(dim=1)
        squares = (norms[:, None] + norms - 2 * features @ features.T).clamp(min=0)
        squares = squares / squares.detach().mean().clamp(min=1e-12)
        kernel = torch.stack([(-squares / width).exp() for width in KERNEL_WIDTHS]).sum(dim=0)
        signs = (2 * _is_target(features) - 1) * 2 / len(features)
        return weight * signs @ kernel @ signs


class DomainLoss(nn.Module):
    """A discriminator learns to tell the halves apart, and its reversed gradient undoes that."""

    def __init__(self, n_features: int) -> None:
        super().__init__()
        units = DISCRIMINATOR_UNITS
        self.discriminator = nn.Sequential(
            nn.Linear(n_features, units), nn.ReLU(), nn.Linear(units, 1)
        )

    def forward(self, features: torch.Tensor, weight: float) -> torch.Tensor:
        # The values are the features' own, but their gradient is multiplied by −weight.
        logits = self.discriminator((1 + weight) * features.detach() - weight * features)
        return nn.functional.binary_cross_entropy_with_logits(logits[:, 0], _is_target(features))


LOSSES = {"mmd": MMDLoss, "dann": DomainLoss}


def _is_target(features: torch.Tensor) -> torch.Tensor:
    return (torch.arange(len(features), device=features.device) >= len(features) // 2).float()
