"""The weights that GCNConv gives a graph's edges. On a small graph they are half of a step."""

from __future__ import annotations

import types
from types import ModuleType
from typing import Any

import torch
from torch import Tensor

from .. import fallback

_AS_THE_LAYER_CALLS = 7
_DTYPES = (torch.float32, torch.float64)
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
    """PyG's weights bit for bit, in fewer launches and waits."""
    if len(arguments) != _AS_THE_LAYER_CALLS or fallback.is_compiling() or fallback.is_watched():
        return None
    edge_index, weights, nodes, is_improved, adds_loops, flow, dtype = arguments
    if not (
        type(nodes) is int  # Under torch.jit.trace it is a tensor.
        and _is_plain(edge_index)
        and edge_index.shape[:-1] == (2,)
        and adds_loops
        and flow in _TARGETS
    ):
        return None
    if weights is None and dtype in _DTYPES:
        return _unweighted(edge_index, nodes, _TARGETS[flow], dtype)
    if (
        _is_plain(weights)
        and weights.shape == edge_index.shape[1:]
        and len(weights) > 0
        and weights.device == edge_index.device
        and weights.dtype in _DTYPES
        and not fallback.unfollowed_mode()
    ):
        return _weighted(edge_index, nodes, _TARGETS[flow], weights, 2 if is_improved else 1)
    return None


def _is_plain(tensor: Any) -> bool:
    return type(tensor) in (Tensor, torch.nn.Parameter) and tensor.layout == torch.strided


def _with_loops(edges: Tensor, nodes: int) -> Tensor:
    return torch.cat([edges, torch.arange(nodes, device=edges.device).expand(2, -1)], 1)


def _unweighted(
    edge_index: Tensor, nodes: int, target: int, dtype: torch.dtype
) -> tuple[Tensor, Tensor]:
    """With a loop at each node, no degree is 0."""
    edges = _with_loops(edge_index[:, torch.ne(*edge_index.unbind())], nodes)
    degrees = torch.zeros(nodes, dtype=dtype, device=edges.device)
    degrees.scatter_(0, edges[target], 1, reduce="add")
    return edges, torch.mul(*degrees.pow_(-0.5).take(edges).unbind())


def _weighted(
    edge_index: Tensor, nodes: int, target: int, weights: Tensor, loop_weight: int
) -> tuple[Tensor, Tensor]:
    """It waits for the GPU once, or twice if the graph has loops. PyG waits four times."""
    is_other = torch.ne(*edge_index.unbind())
    loop_weights = weights.new_full((nodes,), loop_weight)
    others = is_other.nonzero().squeeze(1)
    if len(others) < len(weights):
        loops = is_other.logical_not().nonzero().squeeze(1)
        loop_weights[edge_index[0, loops]] = weights[loops]
        edge_index, weights = edge_index[:, others], weights[others]
    edges, weights = _with_loops(edge_index, nodes), torch.cat([weights, loop_weights])
    scales = weights.new_zeros(nodes).scatter_add_(0, edges[target], weights).pow_(-0.5)
    sources, targets = scales.masked_fill_(scales == torch.inf, 0)[edges].unbind()
    return edges, sources * weights * targets
