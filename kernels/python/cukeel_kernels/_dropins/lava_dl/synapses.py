"""The same synapses in less GPU time. Once the neurons are fused, they are most of a step."""

from __future__ import annotations

import functools
import math
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from .. import fallback
from . import extensions
from .origin import is_lava_dls

_PLAIN = (None, (1, 1, 1), (0, 0, 0), (1, 1, 1), 1)
"""Bias, stride, padding, dilation and groups."""


def _is_ours(tensor: Tensor) -> bool:
    return tensor.is_cuda and extensions.are_in_use() and not fallback.is_watched()


class Functional:
    """Takes the place of torch.nn.functional in lava-dl's module of synapses."""

    def __getattr__(self, name: str) -> Any:
        return getattr(functional, name)

    def conv3d(self, signal: Tensor, weight: Tensor, *options: Any, **named: Any) -> Tensor:
        """Over three axes, cuDNN transposes both signals for a dense synapse's gradient."""
        is_dense = signal.shape[2:-1] == (1, 1) and weight.shape[2:] == (1, 1, 1)
        if is_dense and options == _PLAIN and not named and _is_ours(signal):
            return functional.conv2d(signal.squeeze(2), weight.squeeze(2)).unsqueeze(2)
        return functional.conv3d(signal, weight, *options, **named)


class _EightBits(torch.autograd.Function):
    """lava-dl rounds and clamps with four kernels, and takes five for the gradient."""

    @staticmethod
    def forward(ctx: Any, weight: Tensor, step: float) -> Tensor:
        quantize = torch.ops.aten.fake_quantize_per_tensor_affine_cachemask.default
        levels, is_in_range = quantize(weight, step, 0, -128, 127)
        ctx.save_for_backward(is_in_range)
        return weight.clamp(levels, levels)  # Unlike the levels, this keeps a NaN.

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return gradient * ctx.saved_tensors[0], None


def fuse_rounding(neurons: Any) -> None:
    original = neurons.Neuron.quantize_8bit
    if not is_lava_dls(original):
        return

    @functools.wraps(original)
    def quantize_8bit(neuron: Any, weight: Tensor, descale: bool = False) -> Any:
        is_exact = weight.dtype == torch.float32 and math.frexp(neuron.w_scale)[0] == 0.5
        if descale is False and is_exact and _is_ours(weight) and is_lava_dls(neurons.quantize):
            return _EightBits.apply(weight, 2 / neuron.w_scale)  # type: ignore[no-untyped-call]
        return original(neuron, weight, descale)

    neurons.Neuron.quantize_8bit = quantize_8bit
