"""GCNConv, SAGEConv and GINConv, whose propagate() becomes one sparse product."""

from __future__ import annotations

import functools
import types
from collections.abc import Callable
from types import ModuleType
from typing import Any

import torch
from torch import Tensor

import cukeel_kernels.torch as operations

from .. import fallback

Function = Callable[..., Any]

_LAYERS = ("GCNConv", "SAGEConv", "GINConv")
_REDUCTIONS = {"SumAggregation": "add", "MeanAggregation": "mean"}
_HOOKS = [
    f"_{stage}_forward{when}_hooks"
    for stage in ("propagate", "message", "aggregate")
    for when in ("_pre", "")
]
_STAGES = ("message", "aggregate", "update")
_TENSORS = (Tensor, torch.nn.Parameter)
_DTYPES = (torch.float32, torch.float64, torch.float16, torch.bfloat16)


def replace_methods(module: ModuleType) -> None:
    """PyG generates a class's propagate() when it makes or loads the first layer of it."""
    layers = tuple(getattr(module, name) for name in _LAYERS)
    generate = module.MessagePassing._set_jittable_templates

    def take_over(layer: Any) -> None:
        if layer in layers and isinstance(vars(layer).get("propagate"), types.FunctionType):
            layer.propagate = _Propagate(layer)

    @functools.wraps(generate)
    def generate_and_take_over(self: Any, *arguments: Any, **keywords: Any) -> None:
        generate(self, *arguments, **keywords)
        take_over(type(self))
        if isinstance(self, layers) and type(self) not in layers:
            fallback.tell("PyG", f"the subclass {type(self).__name__}")

    module.MessagePassing._set_jittable_templates = generate_and_take_over
    for layer in layers:
        take_over(layer)


class _Propagate:
    """Gives a layer the kernels. TorchScript asks the class, and so gets PyG's own function."""

    def __init__(self, kind: Any) -> None:
        own: Function = kind.propagate
        self._own = own

        @functools.wraps(own)
        def propagate(layer: Any, edge_index: Any, *others: Any, **named: Any) -> Any:
            if others:
                return own(layer, edge_index, *others, **named)
            if obstacle := _obstacle_in_layer(layer, kind) or _obstacle(layer, edge_index, **named):
                fallback.tell("PyG", obstacle)
                return own(layer, edge_index, **named)
            return _product(layer, edge_index, **named)

        self._propagate = propagate

    def __get__(self, layer: Any, kind: Any = None) -> Function:
        if layer is None:
            return self._own
        if fallback.is_compiling():  # The compiler fuses PyG's own code.
            return functools.partial(self._own, layer)
        return types.MethodType(self._propagate, layer)


def _obstacle_in_layer(layer: Any, kind: Any) -> str | None:
    fields = vars(layer)
    if type(layer) is not kind or any(
        not getattr(getattr(layer, name), "__module__", "").startswith("torch_geometric.")
        for name in _STAGES
    ):
        return f"a {kind.__name__} whose methods have been replaced"
    aggregation = layer._modules.get("aggr_module")  # As an attribute it is slow to find.
    name = type(aggregation).__name__
    if name not in _REDUCTIONS or not type(aggregation).__module__.startswith("torch_geometric."):
        return f"the aggregation {name}"
    if any(map(fields.get, _HOOKS)) or aggregation._forward_hooks or aggregation._forward_pre_hooks:
        return "a layer with hooks on its messages"
    if layer.explain:
        return "a layer that is being explained"
    return fallback.unfollowed_mode()


def _obstacle(
    layer: Any, edge_index: Any, x: Any, edge_weight: Any = None, size: Any = None
) -> str | None:
    """A call that is wrong gets PyG's own error this way."""
    source, target = (x, x) if isinstance(x, Tensor) else x
    if type(edge_index) not in _TENSORS or edge_index.layout != torch.strided:
        return "edges that are not a plain tensor, for which it has products of its own"
    if type(source) not in _TENSORS or source.layout != torch.strided:
        return "features that are not a plain tensor"
    if source.ndim != 2 or layer.node_dim not in (0, -2):
        return "features that are not [nodes, features]"
    if source.dtype not in _DTYPES or not (source.is_cuda or source.is_cpu):
        return f"features of {source.dtype} on {source.device.type}"
    is_usual = (
        edge_index.ndim == 2 and edge_index.shape[0] == 2 and edge_index.device == source.device
    )
    if not is_usual or edge_index.dtype not in (torch.int64, torch.int32):
        return "an edge_index that is not [2, edges] of int64 or int32, beside the features"
    if edge_weight is not None and not (
        type(edge_weight) in _TENSORS
        and edge_weight.numel() == edge_index.shape[1]
        and edge_weight.device == source.device
        and not edge_weight.is_complex()
    ):
        return "an edge_weight that is not one number for each edge"
    if not isinstance(x, Tensor) and layer.flow != "source_to_target" and source is not target:
        return "a bipartite graph whose messages flow from target to source"
    if size is not None and not _fits(layer, size, source, target):
        return "a size that is not that of the features"
    return None


def _fits(layer: Any, size: Any, source: Tensor, target: Tensor | None) -> bool:
    sources, targets = size
    return sources in (None, len(source)) and (
        targets in (None, len(target)) if target is not None else layer.flow == "source_to_target"
    )


def _product(
    layer: Any, edge_index: Tensor, x: Any, edge_weight: Tensor | None = None, size: Any = None
) -> Tensor:
    source, target = (x, x) if isinstance(x, Tensor) else x
    rows = target.shape[0] if target is not None else size[1] if size else None
    values = edge_weight
    if values is not None and not (
        values.dtype == source.dtype == torch.float32 and values.ndim == 1
    ):
        source = source.to(torch.promote_types(source.dtype, values.dtype))
        values = values.reshape(-1).to(torch.promote_types(source.dtype, torch.float32))
    return operations.spmm(
        edge_index,
        values,
        source,
        rows=rows,
        reduce=_REDUCTIONS[type(layer._modules["aggr_module"]).__name__],
        transpose=layer.flow == "source_to_target",
    )
