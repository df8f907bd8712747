"""The parallel spiking neurons. They mix the steps in a product, and the kernel does the rest."""

from __future__ import annotations

import functools
from collections.abc import Callable
from types import ModuleType
from typing import Any

import torch
from torch import Tensor

from cukeel_kernels.torch import lif

from .firing import bare_neuron
from .methods import replace
from .steps import Steps, neurons, require_input, surrogate_of


def replace_methods(neuron: ModuleType) -> None:
    replace(neuron.PSN, "forward", functools.partial(_sequence, neuron.PSN.forward))
    for kind in neuron.MaskedPSN, neuron.SlidingPSN:
        for name in "single_step_functional_forward", "multi_step_functional_forward":
            replace(kind, name, functools.partial(_functional, getattr(kind, name)))


class _Firing:
    """Stands in for a node in its own method, with the kernel as its surrogate."""

    def __init__(self, node: Any) -> None:
        self._node = node

    def __getattr__(self, name: str) -> Any:
        return getattr(self._node, name)

    def surrogate_function(self, excess: Tensor) -> Tensor:
        surrogate, one_step = self._node.surrogate_function, excess.unsqueeze(0)
        if neuron := bare_neuron(surrogate, 0.0, None, detach_reset=True):
            require_input(one_step)
            return torch.squeeze(lif(one_step, neuron).spike, 0)
        return Steps(neurons.Fire, {}, surrogate_of(surrogate)).output(one_step).squeeze(0)


def _sequence(own: Callable[..., Any], node: Any, x_seq: Tensor) -> Any:
    return own(_Firing(node), x_seq)


def _functional(own: Callable[..., Any], node: Any, x: Tensor, states: tuple[Any, ...]) -> Any:
    return own(_Firing(node), (x,), states)
