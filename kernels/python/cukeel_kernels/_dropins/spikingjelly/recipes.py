"""Which neuron of the kernels stands for which of SpikingJelly's nodes, and with what members."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from .steps import (
    NO_SLOPE,
    SURROGATE_MODULE,
    NotCovered,
    Steps,
    neurons,
    rate_of,
    reset_of,
    surrogate_of,
)

Recipe = Callable[[Any, Tensor], Steps]
"""(node, x_seq)"""

_POINTWISE_FUNCTIONS = (torch.relu, torch.sigmoid, torch.tanh, nn.functional.relu)
_POINTWISE_MODULES = (nn.ReLU, nn.LeakyReLU, nn.ELU, nn.SELU, nn.GELU, nn.SiLU, nn.Sigmoid, nn.Tanh)


def _attributes(node: Any, names: str) -> dict[str, Any]:
    return {name: getattr(node, name) for name in names.split()}


def _resetting(neuron: Any, node: Any, names: str = "", **others: Any) -> Steps:
    """For a node with a threshold and a reset, whose attributes `names` are members."""
    members = {**_attributes(node, f"v_threshold {names}"), **reset_of(node), **others}
    return Steps(neuron, members, surrogate_of(node.surrogate_function))


def _simple_if(node: Any, x_seq: Tensor) -> Steps:
    return _resetting(neurons.Lif, node, leaks=False)


def _simple_lif(node: Any, x_seq: Tensor) -> Steps:
    if node.v_reset is None:
        raise NotCovered("a SimpleLIFNode with no v_reset")
    return _resetting(neurons.Lif, node, "decay_input", rate=rate_of(node.tau))


def _liaf(node: Any, x_seq: Tensor) -> Steps:
    act = node.act
    is_pointwise = act in _POINTWISE_FUNCTIONS or type(act) in _POINTWISE_MODULES
    if not is_pointwise or getattr(act, "inplace", False):
        raise NotCovered("a LIAFNode whose activation may not be pointwise, or works in place")
    steps = _resetting(neurons.Liaf, node, "decay_input threshold_related", rate=rate_of(node.tau))
    steps.activation = act
    return steps


def non_spiking(node: Any, leaks: bool) -> Steps:
    members = {"rate": rate_of(node.tau)} if leaks else {"leaks": False}
    return Steps(neurons.Integrator, members, NO_SLOPE)


def _qif(node: Any, x_seq: Tensor) -> Steps:
    return _resetting(neurons.Qif, node, "tau v_c a0 v_rest")


def _eif(node: Any, x_seq: Tensor) -> Steps:
    return _resetting(neurons.Eif, node, "tau theta_rh v_rest", delta_t=node.delta_T)


def _izhikevich(node: Any, x_seq: Tensor) -> Steps:
    # The releases with back ends detach only a part of this reset.
    if hasattr(node, "backend") and node.detach_reset and node.v_reset:
        raise NotCovered("an IzhikevichNode with detach_reset and a v_reset other than 0")
    return _resetting(neurons.Izhikevich, node, "tau v_c a0 v_rest tau_w a b")


def _klif(node: Any, x_seq: Tensor) -> Steps:
    if node.k.ndim > 0 and node.k.dtype != x_seq.dtype:
        raise NotCovered("a k that would change the dtype of the spikes")
    return _resetting(neurons.Klif, node, "k tau decay_input scale_reset")


def _cuba_lif(node: Any, x_seq: Tensor) -> Steps:
    return _resetting(neurons.CubaLif, node, "c_decay v_decay")


def _complementary_lif(node: Any, x_seq: Tensor) -> Steps:
    # In evaluation mode this node fires by a step function with no gradient.
    is_evaluated = not node.training and node.surrogate_function.spiking
    surrogate = NO_SLOPE if is_evaluated else surrogate_of(node.surrogate_function)
    return Steps(neurons.ComplementaryLif, _attributes(node, "tau v_threshold"), surrogate)


def _resonate_and_fire(node: Any, x_seq: Tensor) -> Steps:
    angle, decay = node.omega * node.dt, math.exp(node.b * node.dt)
    turn = {"sine": math.sin(angle), "cosine": math.cos(angle)}
    return _resetting(neurons.ResonateAndFire, node, "", decay=decay, **turn)


def _ternary_if(node: Any, x_seq: Tensor) -> Steps:
    return _resetting(neurons.TernaryLif, node, leaks=False)


def _ternary_lif(node: Any, x_seq: Tensor) -> Steps:
    return _resetting(neurons.TernaryLif, node, "decay_input", rate=rate_of(node.tau))


def _half_threshold_if(node: Any, x_seq: Tensor) -> Steps:
    return _resetting(neurons.Lif, node, soft_reset=True, leaks=False)


def _integer_lif(node: Any, x_seq: Tensor) -> Steps:
    function = node.surrogate_function
    kind = type(function)
    if (kind.__module__, kind.__name__) != (SURROGATE_MODULE, "MultiLevelSpikeCount"):
        raise NotCovered(f"the surrogate {kind.__name__}")
    if not function.spiking:
        raise NotCovered("a surrogate with spiking=False")
    members = {
        **_attributes(node, "v_threshold detach_reset"),
        **_attributes(function, "max_spike_count grad_min grad_max"),
        "decay": 1 - rate_of(node.tau),
    }
    return Steps(neurons.IntegerLif, members, NO_SLOPE)


def _activation_aware_if(node: Any, x_seq: Tensor) -> Steps:
    if x_seq.ndim == 0 or x_seq.shape[0] == 0:
        raise NotCovered("an input with no steps")
    members = {
        "threshold": node._broadcast_parameter(node.v_threshold, x_seq[0], "v_threshold"),
        "offset": node._broadcast_parameter(node.v_offset, x_seq[0], "v_offset"),
        **reset_of(node),
    }
    return Steps(neurons.ActivationAwareIf, members, surrogate_of(node.surrogate_function))


def _stbif(node: Any, x_seq: Tensor) -> Steps:
    members = _attributes(node, "q_threshold pos_max neg_min")
    if any(tensor.requires_grad for tensor in (x_seq, *members.values())):
        raise NotCovered("gradients of an STBIFNode")
    if any(tensor.numel() != 1 for tensor in members.values()):
        raise NotCovered("an STBIFNode whose parameters are not scalars")
    scalars = {name: tensor.to(x_seq).reshape(()) for name, tensor in members.items()}
    return Steps(neurons.Stbif, scalars, NO_SLOPE)


def gated_lif(node: Any, x_seq: Tensor) -> tuple[Steps, Tensor]:
    """Also gives the input through its gate, which differs from step to step."""
    surrogate = surrogate_of(node.surrogate_function)
    if x_seq.ndim != 5 or x_seq.shape[0] != node.T:
        raise NotCovered("a GatedLIFNode whose input is not [T, N, C, H, W]")
    names = "alpha beta gamma tau v_threshold linear_decay v_subreset"
    alpha, beta, gamma, tau, v_threshold, linear_decay, v_subreset = [
        logit.view(-1, 1, 1).sigmoid() for logit in _attributes(node, names).values()
    ]
    members = {
        "retention": 1 - alpha * (1 - tau),
        "leak": (1 - alpha) * linear_decay,
        "hard_share": gamma,
        "soft_drop": (1 - gamma) * v_subreset,
        "v_threshold": v_threshold,
    }
    conduct = node.conduct.view(node.T, 1, -1, 1, 1).sigmoid()
    return Steps(neurons.GatedLif, members, surrogate), x_seq * (1 - beta * (1 - conduct))


WITH_CUPY_KERNELS: dict[str, Recipe] = {
    "QIFNode": _qif,
    "EIFNode": _eif,
    "IzhikevichNode": _izhikevich,
}
WITH_OWN_KERNELS: dict[str, Recipe] = {
    **WITH_CUPY_KERNELS,
    "ILIFNode": _integer_lif,
    "ActivationAwareIFNode": _activation_aware_if,
    "STBIFNode": _stbif,
}
_IN_BOTH_MODES: dict[str, Recipe] = {
    **WITH_OWN_KERNELS,
    "KLIFNode": _klif,
    "CUBALIFNode": _cuba_lif,
    "ComplementaryLIFNode": _complementary_lif,
    "RAFNode": _resonate_and_fire,
    "TernaryIFNode": _ternary_if,
    "TernaryLIFNode": _ternary_lif,
    "HalfThresholdIFNode": _half_threshold_if,
}
# In multi-step mode LIAFNode runs LIFNode's code, unless it stores v_seq.
FOR_ONE_STEP = {**_IN_BOTH_MODES, "LIAFNode": _liaf}
FOR_ALL_STEPS = {**_IN_BOTH_MODES, "SimpleIFNode": _simple_if, "SimpleLIFNode": _simple_lif}
