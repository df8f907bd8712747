"""SpikingJelly 2.0.0's IF, LIF and ParametricLIF nodes in the first call after a reset.

A node would fill a tensor with its resting potential. The kernels start from that by themselves.
"""

from __future__ import annotations

import functools
from types import ModuleType
from typing import Any

import torch
from torch import Tensor

from .. import fallback
from .request import Request
from .version_2 import is_replacement

# A node: the function that it calls, and those of its attributes that describe a leak.
_NODES = {
    "IFNode": ("if_multi_step", ()),
    "LIFNode": ("lif_multi_step", ("decay_input", "tau")),
    "ParametricLIFNode": ("plif_multi_step", ("decay_input", "w")),
}


def replace_methods(neuron: ModuleType, functional: ModuleType) -> None:
    for name, (function, leak) in _NODES.items():
        _replace(getattr(neuron, name), functional, function, leak)


def _replace(kind: Any, functional: ModuleType, function: str, leak: tuple[str, ...]) -> None:
    own = kind.multi_step_forward

    def request_of(node: Any, x_seq: Tensor) -> Request | None:
        """None unless `own` would pass the resting potential to the drop-in's function."""
        v, v_reset = node._memories["v"], node.v_reset
        is_resting = type(v) is float and v == (0.0 if v_reset is None else v_reset)
        is_rounded = v_reset and x_seq.dtype != torch.float32  # The kernels would not round it.
        is_plain = not is_rounded and type(node) is kind and node._neuron_precision is None
        if not (is_resting and is_plain and is_replacement(getattr(functional, function))):
            return None
        firing = node.v_threshold, v_reset, node.surrogate_function, node.detach_reset
        leaking = {name: getattr(node, name) for name in leak}
        return Request(x_seq, None, *firing, node.store_v_seq, **leaking)

    @functools.wraps(own)
    def multi_step_forward(node: Any, x_seq: Tensor, *others: Any, **keywords: Any) -> Any:
        is_usual = not (fallback.is_compiling() or others or keywords) and type(x_seq) is Tensor
        request = request_of(node, x_seq) if is_usual and x_seq.is_cuda and x_seq.numel() else None
        if request is None or request.obstacle() or fallback.is_watched():
            return own(node, x_seq, *others, **keywords)
        spike, v_seq, node._memories["v"], _ = request.run(v_final=True)
        if v_seq is not None or node.v_seq is not None:  # A module is slow to set an attribute.
            node.v_seq = v_seq
        return spike

    kind.multi_step_forward = multi_step_forward
