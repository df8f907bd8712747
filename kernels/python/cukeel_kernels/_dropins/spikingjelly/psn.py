"""The parallel spiking neurons. They mix the steps in a product, and the kernel does the rest."""

from __future__ import annotations

import functools
from collections.abc import Callable
from types import ModuleType
from typing import Any

from torch import Tensor

from .methods import replace
from .steps import Steps, neurons, surrogate_of

# The kernel is fastest with so many steps, and any element may count as one.
_ROWS = 8


def replace_methods(neuron: ModuleType) -> None:
    replace(neuron.PSN, "forward", functools.partial(_sequence, neuron.PSN.forward))
    for kind in neuron.MaskedPSN, neuron.SlidingPSN:
        for name in "single_step_functional_forward", "multi_step_functional_forward":
            replace(kind, name, functools.partial(_functional, getattr(kind, name)))


class _Firing:
    """Stands in for a node in its own method, with the kernel as its surrogate."""

    def __init__(self, node: Any) -> None:
        self._node = node
        self._steps = Steps(neurons.Fire, {}, surrogate_of(node.surrogate_function))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._node, name)

    def surrogate_function(self, excess: Tensor) -> Tensor:
        rows = _ROWS if excess.numel() % (4 * _ROWS) == 0 else 1
        return self._steps.output(excess.reshape(rows, excess.numel() // rows)).view(excess.shape)


def _sequence(own: Callable[..., Any], node: Any, x_seq: Tensor) -> Any:
    return own(_Firing(node), x_seq)


def _functional(own: Callable[..., Any], node: Any, x: Tensor, states: tuple[Any, ...]) -> Any:
    return own(_Firing(node), (x,), states)
