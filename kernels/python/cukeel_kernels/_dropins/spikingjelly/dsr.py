"""The DSR nodes, whose gradient is that of the input's rate over all steps."""

from __future__ import annotations

import math
from types import ModuleType
from typing import Any

import torch
from torch import Tensor

from .methods import replace
from .steps import NO_SLOPE, NotCovered, Steps, neurons


def replace_methods(neuron: ModuleType) -> None:
    replace(neuron.DSRIFNode, "multi_step_functional_forward", _integrating)
    replace(neuron.DSRLIFNode, "multi_step_functional_forward", _leaking)


def _integrating(node: Any, x_seq: Tensor, states: tuple[Any, ...]) -> Any:
    x_seq = _widened(node, x_seq)
    members = {"threshold_slope": node.v_threshold_grad_scaling}
    if torch.is_grad_enabled():
        members["rate"] = x_seq.mean(0)
    return (_spikes(node, x_seq, members),), states


def _leaking(node: Any, x_seq: Tensor, states: tuple[Any, ...]) -> Any:
    x_seq = _widened(node, x_seq)
    tau, interval = node.tau, node.delta_t
    if isinstance(tau, Tensor) or isinstance(interval, Tensor):
        raise NotCovered("a tensor as tau or delta_t")
    retention = math.exp(-interval / tau)
    members = {"leaks": True, "retention": retention, "gain": 1 - retention, "height": 1 / interval}
    members |= {"ceiling": tau / interval, "rate_slope": 1 / tau}
    members["threshold_slope"] = interval * node.v_threshold_grad_scaling
    if torch.is_grad_enabled():
        times = torch.arange(node.T, dtype=torch.float32, device=x_seq.device)
        weights, mean = (times * (interval / tau)).softmax(0), x_seq.mean(0)
        with torch.autocast(x_seq.device.type, enabled=False):
            weighted = torch.tensordot(weights, x_seq.detach(), 1)
        # Later steps weigh more in the rate, but all get the same part of its gradient.
        members |= {"rate": weighted + (mean - mean.detach()), "shares": weights * node.T}
    return (_spikes(node, x_seq, members),), states


def _widened(node: Any, x_seq: Tensor) -> Tensor:
    """The spikes are float32 even for a narrower input."""
    if not x_seq.is_floating_point() or x_seq.shape[:1] != (node.T,) or node.v_threshold.ndim:
        raise NotCovered("a DSR node unless it has T steps of floats and one threshold")
    return x_seq.to(torch.promote_types(x_seq.dtype, torch.float32))


def _spikes(node: Any, x_seq: Tensor, members: dict[str, Any]) -> Tensor:
    threshold = node.v_threshold.clamp(min=node.v_threshold_lower_bound)
    if threshold.device != x_seq.device:  # One that is not learned stays on the CPU.
        threshold = x_seq.new_ones(()) * threshold  # A copy would wait for the GPU.
    members = {**members, "alpha": node.alpha, "threshold": threshold}
    return Steps(neurons.DsrLif, members, NO_SLOPE).output(x_seq.detach())
