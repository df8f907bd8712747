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

_POINTWISE = (1, 1, 1), (1, 1, 1), (0, 0, 0), 1
"""Kernel size, stride, padding and groups."""


def _is_ours(tensor: Any) -> bool:
    is_eager = not fallback.is_compiling() and isinstance(tensor, Tensor)
    if not is_eager or torch.jit.is_tracing():  # type: ignore[attr-defined, no-untyped-call]
        return False
    return bool(tensor.is_cuda) and extensions.are_in_use() and not fallback.is_watched()


def flatten_dense(layers: Any) -> None:
    """Convolves over two axes: over three, cuDNN transposes both signals for the gradient."""
    original = layers.Dense.forward
    if not is_lava_dls(original):
        return

    @functools.wraps(original)
    def forward(synapse: Any, input: Tensor) -> Any:
        form = synapse.kernel_size, synapse.stride, synapse.padding, synapse.groups
        if not (_is_ours(input) and input.ndim == 3 and form == _POINTWISE):
            return original(synapse, input)
        hook = synapse._pre_hook_fx
        weight = synapse.weight if hook is None else hook(synapse.weight)
        return functional.conv2d(input.unsqueeze(2), weight.squeeze(2), synapse.bias).squeeze(2)

    layers.Dense.forward = forward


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
        return torch.where(ctx.saved_tensors[0], gradient, 0), None


def _rounds_to_nearest(quantize: Any) -> bool:
    """Unless the program has replaced a part of it."""
    if not is_lava_dls(quantize):
        return False
    rounding = quantize.__globals__["_quantize"]
    return rounding.__name__ == "_quantize" and is_lava_dls(rounding.forward, rounding.backward)


def fuse_rounding(neurons: Any) -> None:
    original = neurons.Neuron.quantize_8bit
    if not is_lava_dls(original):
        return

    @functools.wraps(original)
    def quantize_8bit(neuron: Any, weight: Tensor, descale: bool = False) -> Any:
        is_plain = descale is False and _is_ours(weight) and _rounds_to_nearest(neurons.quantize)
        # Only a power of two has an exact reciprocal.
        if is_plain and weight.dtype == torch.float32 and math.frexp(neuron.w_scale)[0] == 0.5:
            return _EightBits.apply(weight, 2 / neuron.w_scale)  # type: ignore[no-untyped-call]
        return original(neuron, weight, descale)

    neurons.Neuron.quantize_8bit = quantize_8bit
