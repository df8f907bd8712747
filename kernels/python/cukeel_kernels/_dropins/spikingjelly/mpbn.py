"""MPBNLIFNode, which normalises its potential at each step.

With fixed statistics one kernel takes all steps. Those of a batch join all neurons of a channel, so
then torch finds them between two steps.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

import torch
from torch import Tensor, nn

from cukeel_kernels.torch import lif

from .firing import bare_neuron
from .methods import replace, require_steps_of
from .steps import NotCovered, Steps, neurons, rate_of, require_input, reset_of, surrogate_of

Statistics = dict[str, Any]
"""What the node's _normalization_state() gives."""


def replace_methods(neuron: ModuleType) -> None:
    kind, functional = neuron.MPBNLIFNode, sys.modules["spikingjelly.activation_based.functional"]
    replace(kind, "single_step_functional_forward", functools.partial(_one_step, functional))
    replace(
        kind, "multi_step_forward", functools.partial(_all_steps, kind, kind.multi_step_forward)
    )


def _all_steps(kind: type, own: Callable[..., Any], node: Any, x_seq: Tensor, **others: Any) -> Any:
    if node.training and (node.fold_bn or _has_norm(node)):
        return own(node, x_seq, **others)
    require_steps_of(kind, node)
    statistics = others.get("_mpbn_stats") or node._normalization_state()
    steps = _firing(node, x_seq, statistics)
    steps.members |= {"rate": rate_of(node.tau), "decay_input": node.decay_input}
    if _has_norm(node):
        norm = node.vbn
        if norm.weight is None:
            raise NotCovered("a normalisation with no weight")
        variance = statistics["running_var"] + norm.eps
        line = _line(norm.weight, norm.bias, statistics["running_mean"], variance)
        steps.members |= _for_channels(line, x_seq)
    v = node.materialize_states((x_seq,), (node.v,), "m")[0]
    spikes, sequences, final = steps.run(x_seq, {"v": v}, ("v",) if node.store_v_seq else ())
    node.v = final["v"]
    if node.store_v_seq:
        node.v_seq = sequences["v"]
    return spikes


def _one_step(
    functional: Any,
    node: Any,
    x: Tensor,
    states: tuple[Any, ...],
    _mpbn_stats: Statistics | None = None,
) -> Any:
    statistics = _mpbn_stats or node._normalization_state()
    h = functional.lif_charge(x, states[0], node.tau, node.decay_input, node.v_reset)
    firing = node.surrogate_function, node.v_threshold, node.v_reset, node.detach_reset
    if _has_norm(node) and not node.learnable_vth and (neuron := bare_neuron(*firing)):
        require_input(h)
        outputs = lif(_normalised(node, h, statistics).unsqueeze(0), neuron, v_final=True)
        return (outputs.spike.squeeze(0),), (outputs.v_final, *states[1:])
    adapted = _adapted(node, h.detach(), statistics)
    steps = _firing(node, h.unsqueeze(0), adapted)
    steps.members["leaks"] = False
    # From here on the statistics change, so the node's own code must not follow.
    steps.check(h.unsqueeze(0), {})
    statistics.update(adapted)
    if _has_norm(node):
        h = _normalised(node, h, statistics)
    spike, _, final = steps.run(h.unsqueeze(0), {})
    return (spike.squeeze(0),), (final["v"], *states[1:])


def _has_norm(node: Any) -> bool:
    return not isinstance(node.vbn, nn.Identity)


def _firing(node: Any, x_seq: Tensor, statistics: Statistics) -> Steps:
    """The spike and the reset, with a threshold into which a normalisation may be folded."""
    if x_seq.ndim not in (3, 5):
        raise NotCovered("an MPBNLIFNode whose step has neither 2 nor 4 dimensions")
    threshold, each = node.a.exp() if node.learnable_vth else node.v_threshold, {}
    if node.fold_bn:
        mean, variance = statistics["mu"], statistics["sigma2"] + node.eps
        threshold = mean + (threshold - node.beta) * variance.sqrt() / node.gamma
        each = _line(node.gamma, node.beta, mean, variance) if node.normalize_residual else {}
    if isinstance(threshold, Tensor) and threshold.dtype != x_seq.dtype:
        raise NotCovered("a threshold that would change the dtype of the spikes")
    if node.fold_bn or node.learnable_vth:
        threshold = _for_channels({"threshold": threshold}, x_seq)["threshold"]
    members = {**reset_of(node), **_for_channels(each, x_seq), "threshold": threshold}
    members["is_residual"] = node.normalize_residual
    if node.v_reset is None:
        members["v_threshold"] = node.v_threshold
    return Steps(neurons.NormalisedLif, members, surrogate_of(node.surrogate_function))


def _line(weight: Tensor, bias: Tensor, mean: Tensor, variance: Tensor) -> dict[str, Tensor]:
    scale = weight * variance.rsqrt()
    return {"scale": scale, "shift": bias - mean * scale}


def _for_channels(members: dict[str, Tensor], x_seq: Tensor) -> dict[str, Tensor]:
    return {name: each.view(-1, *[1] * (x_seq.ndim - 3)) for name, each in members.items()}


def _adapted(node: Any, h: Tensor, statistics: Statistics) -> Statistics:
    """The statistics of a folded threshold, which follow the batches in training."""
    is_one_sample = h.ndim == 2 and len(h) == 1
    if not (node.fold_bn and node.training) or h.ndim < 2 or is_one_sample:
        return statistics
    variance, mean = torch.var_mean(h, (0, *range(2, h.ndim)))
    if not node.running_stats:
        return {**statistics, "mu": mean, "sigma2": variance}
    momentum = statistics["bn_momentum"]
    return {
        "mu": statistics["mu"].detach() * (1 - momentum) + mean * momentum,
        "sigma2": statistics["sigma2"].detach() * (1 - momentum) + variance * momentum,
        "bn_momentum": max(momentum * node.bn_decay_momentum, node.bn_min_momentum),
    }


def _normalised(node: Any, h: Tensor, statistics: Statistics) -> Tensor:
    norm, momentum = node.vbn, node.vbn.momentum
    if node.training:
        batches = statistics["num_batches_tracked"].add_(1)
        momentum = 1 / float(batches) if momentum is None else momentum
    running = statistics["running_mean"], statistics["running_var"]
    affine = norm.weight, norm.bias
    return nn.functional.batch_norm(h, *running, *affine, node.training, momentum or 0.0, norm.eps)
