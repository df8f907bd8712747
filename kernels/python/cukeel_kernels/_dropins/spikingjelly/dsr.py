"""The DSR nodes, whose gradient is that of the input's rate over all steps."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from types import ModuleType
from typing import Any

import torch
from torch import Tensor

from .methods import replace, require_steps_of
from .steps import NO_SLOPE, NotCovered, Steps, neurons, require_input


def replace_methods(neuron: ModuleType) -> None:
    for kind, describe in (neuron.DSRIFNode, _integrating), (neuron.DSRLIFNode, _leaking):
        replace(kind, "multi_step_functional_forward", functools.partial(_spikes, kind, describe))


def _spikes(
    kind: type,
    describe: Callable[[Any, Tensor], dict[str, Any]],
    node: Any,
    x_seq: Tensor,
    states: tuple[Any, ...],
) -> Any:
    require_steps_of(kind, node, ("DSRIFFunction", "DSRLIFFunction"))
    require_input(x_seq)
    if x_seq.shape[0] != node.T or node.v_threshold.ndim:
        raise NotCovered("a DSR node unless it has T steps and one threshold")
    x_seq = x_seq.float()  # The spikes are float32 even for a narrower input.
    threshold = node.v_threshold.clamp(min=node.v_threshold_lower_bound)
    if threshold.device != x_seq.device:  # One that is not learned stays on the CPU.
        threshold = x_seq.new_ones(()) * threshold  # A copy would wait for the GPU.
    members = {**describe(node, x_seq), "alpha": node.alpha, "threshold": threshold}
    return (Steps(neurons.DsrLif, members, NO_SLOPE).output(x_seq.detach()),), states


def _integrating(node: Any, x_seq: Tensor) -> dict[str, Any]:
    members = {"threshold_slope": node.v_threshold_grad_scaling}
    if torch.is_grad_enabled():
        members["rate"] = x_seq.mean(0)
    return members


def _leaking(node: Any, x_seq: Tensor) -> dict[str, Any]:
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
    return members
