"""SpikingJelly 2.0.0's IF, LIF and ParametricLIF nodes in the first call after a reset.

That call is nearly every one of a training run, and in a small network the host's work on it sets
the time. So the usual settings go straight to the kernels, which need no tensor to start at rest.
"""

from __future__ import annotations

import functools
from types import ModuleType
from typing import Any

import torch
from torch import Tensor

from cukeel_kernels.torch import Lif, lif

from .. import fallback
from .request import LEAST_TAU, usual_surrogate
from .steps import DTYPES
from .version_2 import is_replacement

# A node: the function that it calls, and its attribute that describes a leak.
_NODES = {
    "IFNode": ("if_multi_step", None),
    "LIFNode": ("lif_multi_step", "tau"),
    "ParametricLIFNode": ("plif_multi_step", "w"),
}


def replace_methods(neuron: ModuleType, functional: ModuleType) -> None:
    for name, (function, leak) in _NODES.items():
        _replace(getattr(neuron, name), functional, function, leak)


def _replace(kind: Any, functional: ModuleType, function: str, leak: str | None) -> None:
    own = kind.multi_step_forward

    @functools.wraps(own)
    def multi_step_forward(node: Any, x_seq: Tensor, *others: Any, **keywords: Any) -> Any:
        if (
            (fallback.is_compiling() or others or keywords)
            or (type(node) is not kind or type(x_seq) is not Tensor)
            or not (
                x_seq.is_cuda and x_seq.numel() and is_replacement(getattr(functional, function))
            )
            or (neuron := _usual_neuron(node, leak, x_seq.dtype)) is None
            or fallback.unfollowed_mode()
        ):
            return own(node, x_seq, *others, **keywords)
        w = node.w.to(x_seq.device) if leak == "w" else None
        outputs = lif(x_seq, neuron, w=w, v_seq=node.store_v_seq, v_final=True)
        spike, v_seq, node._memories["v"], _ = outputs
        if v_seq is not None or node.v_seq is not None:  # A module is slow to set an attribute.
            node.v_seq = v_seq
        return spike

    kind.multi_step_forward = multi_step_forward


def _usual_neuron(node: Any, leak: str | None, dtype: torch.dtype) -> Lif | None:
    """None unless the node is at rest, and its settings are plain floats."""
    v, v_reset, threshold = node._memories["v"], node.v_reset, node.v_threshold
    tau = node.tau if leak == "tau" else None
    surrogate = usual_surrogate(node._modules.get("surrogate_function"))
    if (
        (type(v) is float and type(threshold) is float and surrogate and dtype in DTYPES)
        and (v == 0 if v_reset is None else type(v_reset) is float and v == v_reset)
        and (v == 0 or dtype is torch.float32)  # The kernels would not round it.
        and (leak != "tau" or (type(tau) is float and tau >= LEAST_TAU))
        and (leak != "w" or node.w.ndim == 0)
        and node._neuron_precision is None
    ):
        decay_input = leak is None or node.decay_input
        return Lif._make((tau, decay_input, threshold, v_reset, node.detach_reset, *surrogate))
    return None
