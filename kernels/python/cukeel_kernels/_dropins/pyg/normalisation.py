"""The weights that GCNConv gives an unweighted graph. On a small one they are half of a step."""

from __future__ import annotations

import types
from types import ModuleType
from typing import Any

import torch
from torch import Tensor

from .. import fallback

_AS_THE_LAYER_CALLS = 7
_TARGETS = {"source_to_target": 1, "target_to_source": 0}


def replace_function(module: ModuleType) -> None:
    """In place: other layers have imported it, and TorchScript allows only one of that name."""
    function = module.gcn_norm
    if function.__globals__ is not vars(module):
        raise AttributeError("its gcn_norm has been replaced")
    own = types.FunctionType(function.__code__, vars(module), argdefs=function.__defaults__)
    own.__annotations__ = function.__annotations__
    function.__code__, function.__defaults__ = _gcn_norm.__code__, None
    function.__kwdefaults__ = {"own": own, "shortcut": _shortcut}
    function.__wrapped__ = own  # TorchScript compiles this one's source.


def _gcn_norm(*arguments: Any, own: Any, shortcut: Any, **named: Any) -> Any:
    """It runs with PyG's globals."""
    return shortcut(arguments) or own(*arguments, **named)


def _shortcut(arguments: tuple[Any, ...]) -> tuple[Tensor, Tensor] | None:
    """PyG's result bit for bit, in fewer launches: with a loop at each node, no degree is 0."""
    if len(arguments) != _AS_THE_LAYER_CALLS or fallback.is_compiling() or fallback.is_watched():
        return None
    edge_index, weights, nodes, _, adds_loops, flow, dtype = arguments
    if not (
        type(nodes) is int  # Under torch.jit.trace it is a tensor.
        and type(edge_index) is Tensor
        and edge_index.layout == torch.strided
        and edge_index.shape[:-1] == (2,)
        and weights is None
        and adds_loops
        and flow in _TARGETS
        and dtype in (torch.float32, torch.float64)
    ):
        return None
    device = edge_index.device
    others = edge_index[:, torch.ne(*edge_index.unbind())]
    edges = torch.cat([others, torch.arange(nodes, device=device).expand(2, -1)], 1)
    degrees = torch.zeros(nodes, dtype=dtype, device=device)
    degrees.scatter_(0, edges[_TARGETS[flow]], 1, reduce="add")
    return edges, torch.mul(*degrees.pow_(-0.5).take(edges).unbind())
