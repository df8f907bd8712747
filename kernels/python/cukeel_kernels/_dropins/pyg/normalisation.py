"""The weights that GCNConv gives an unweighted graph. On a small one they are half of a step."""

from __future__ import annotations

import functools
import types
from types import ModuleType
from typing import Any

import torch
from torch import Tensor

from .. import fallback

_AS_THE_LAYER_CALLS = 7
_TARGETS = {"source_to_target": 1, "target_to_source": 0}


def replace_function(module: ModuleType) -> None:
    own, shortcut = module.gcn_norm, _shortcut

    def gcn_norm(*arguments: Any, **named: Any) -> Any:
        return shortcut(arguments) or own(*arguments, **named)

    # TorchScript compiles the source of the wrapped function, with the globals of the wrapper.
    wrapper = types.FunctionType(gcn_norm.__code__, vars(module), closure=gcn_norm.__closure__)
    vars(module)["gcn_norm"] = functools.update_wrapper(wrapper, own)


def _shortcut(arguments: tuple[Any, ...]) -> tuple[Tensor, Tensor] | None:
    """PyG's result bit for bit, in fewer launches: with a loop at each node, no degree is 0."""
    if len(arguments) != _AS_THE_LAYER_CALLS or fallback.is_compiling() or fallback.is_watched():
        return None
    edge_index, weights, nodes, _, adds_loops, flow, dtype = arguments
    if not (
        type(edge_index) is Tensor
        and edge_index.layout == torch.strided
        and edge_index.shape[:-1] == (2,)
        and weights is None
        and type(nodes) is int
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
