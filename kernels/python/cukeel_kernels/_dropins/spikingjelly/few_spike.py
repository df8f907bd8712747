"""The few-spike nodes, which write a gate in digits whose thresholds and worths are in tables."""

from __future__ import annotations

import functools
from collections.abc import Callable
from types import ModuleType
from typing import Any

import torch
from torch import Tensor

from .methods import replace, require_steps_of
from .steps import NotCovered, Steps, neurons, surrogate_of

_TABLES = ("theta", "h", "d")

Reader = Callable[[Any, Tensor], tuple[Tensor, dict[str, Tensor]]]
"""From a node and its gate, the magnitude to write and the neuron's members."""


def replace_methods(neuron: ModuleType) -> None:
    # A subclass comes first, so that it falls back to SpikingJelly's method and not to its base's.
    for kind, read in (
        (neuron.OutlierAwareThresholdNode, _with_outliers),
        (neuron.HGNode, _in_regions),
        (neuron.FewSpikeNode, _plain),
    ):
        replace(kind, "single_step_forward", functools.partial(_sum, kind, read))
        replace(kind, "multi_step_forward", functools.partial(_digits, kind, read))


def _sum(kind: type, read: Reader, node: Any, x: Tensor) -> Tensor:
    _check(kind, node, x)
    magnitude, members = read(node, x)
    surrogate = surrogate_of(node.surrogate_function)
    steps = Steps(neurons.FewSpikeSum, {**members, "digits": node.K}, surrogate)
    return steps.output(magnitude.unsqueeze(0)).squeeze(0)


def _digits(kind: type, read: Reader, node: Any, x_seq: Tensor) -> Tensor:
    _check(kind, node, x_seq)
    if x_seq.shape[0] != node.K:
        raise NotCovered("an input whose steps are not as many as the digits")
    magnitude, members = read(node, x_seq.sum(0))
    steps = Steps(neurons.FewSpike, members, surrogate_of(node.surrogate_function))
    return steps.output(magnitude.new_empty(x_seq.shape), rest=magnitude)


def _check(kind: type, node: Any, x: Tensor) -> None:
    require_steps_of(kind, node, ("single_step_forward", "_forward_from_gate", "_run_table"))
    if not x.is_floating_point() or x.ndim == 0:
        raise NotCovered("an input that is not an array of floats")


def _plain(node: Any, gate: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
    return gate, {name: getattr(node, name) for name in _TABLES}


def _with_outliers(node: Any, gate: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
    if node.clamp_value is not None:
        gate = gate.clamp(-node.clamp_value, node.clamp_value)
    magnitude = gate.abs()
    tables = {t: torch.cat([getattr(node, t), getattr(node, f"outlier_{t}")]) for t in _TABLES}
    row = torch.where(magnitude <= node.split_threshold, 0.0, float(node.K))
    return _promoted(magnitude, {**tables, "row": row, "sign": gate.detach().sign()})


def _in_regions(node: Any, gate: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
    tables = {name: getattr(node, f"region_{name}").flatten() for name in _TABLES}
    region = torch.bucketize(gate.detach(), node.gate_thresholds, out_int32=True)
    return _promoted(gate, {**tables, "row": region.float() * node.K})


def _promoted(magnitude: Tensor, members: dict[str, Tensor]) -> tuple[Tensor, dict[str, Tensor]]:
    """SpikingJelly spreads these tables over the neurons, so their dtype counts."""
    return magnitude.to(torch.promote_types(magnitude.dtype, members["d"].dtype)), members
