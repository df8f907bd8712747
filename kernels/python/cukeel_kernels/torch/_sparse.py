"""TorchDrug's generalized sparse products, and superpoint_graph's segment mean."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from .. import _segment_mean as segments
from .. import _spmm as products
from .._calls import Array
from .._plan_cache import Frozen, array_of, has_stayed, kept_copy
from . import _propagation
from ._define import Kernel, define, define_backward, to_float32
from ._gradient import Arguments, Gradient
from ._likeness import SameStructure, SimilarGraphs
from ._routing import is_compiling, is_observed

TensorOperator = Callable[..., Tensor]


def spmm(
    indices: Tensor | Frozen,
    values: Tensor | None,
    x: Tensor,
    *,
    rows: int | None = None,
    reduce: str = "add",
    combine: str = "mul",
    transpose: bool = False,
) -> Tensor:
    """y[row] = reduce, over the row's entries, of combine(value, x[column]).

    indices is [2, entries]: rows and columns, in any order. With `transpose` it is columns and
    rows, as PyG's edge_index. y has `rows` rows, or as many as x. reduce is "add", "mean", "min" or
    "max", and combine is "mul" or "add". For a sum or mean with "mul", None as values means ones.
    """
    return _spmm(_structure(indices, x), values, x, rows, reduce, combine, transpose, False)


def rspmm(
    indices: Tensor | Frozen,
    values: Tensor,
    relation: Tensor,
    x: Tensor,
    *,
    rows: int | None = None,
    reduce: str = "add",
    combine: str = "mul",
    transpose: bool = False,
) -> Tensor:
    """As spmm, of value * combine(relation[indices[2, entry]], x[column])."""
    structure = _structure(indices, x)
    return _rspmm(structure, values, relation, x, rows, reduce, combine, transpose, False)


def segment_mean(x: Tensor, degree: Tensor | Frozen) -> Tensor:
    """Gives the means of consecutive segments of degree[i] rows, or 0 for an empty one."""
    return _segment_mean(x, array_of(degree))


def _structure(indices: Tensor | Frozen, x: Tensor) -> Array:
    if is_observed((indices, x)) or not has_stayed(indices):
        return array_of(indices)
    return kept_copy(indices)


def _define_product(
    name: str, dense: list[str], forward: Kernel, backward: Kernel
) -> TensorOperator:
    """`dense` names the operands that have a gradient. The last is x."""
    count = 1 + len(dense)

    def save(ctx: Any, arguments: Arguments, y: Tensor) -> None:
        *operands, x = arguments[:count]
        ctx.rule = x.shape[0], *arguments[-4:-1]
        is_sum = arguments[-4] in products.SUMS
        reads_x = not is_sum or any(ctx.needs_input_grad[1 : count - 1])
        ctx.save_for_backward(None if is_sum else y, *operands, x if reads_x else None)

    def gradients(ctx: Any, grad_y: Tensor) -> Arguments:
        needs = ctx.needs_input_grad[1:count]
        return None, *any_backward(grad_y, *ctx.saved_tensors, *ctx.rule, *needs)

    def any_backward(*given: Any) -> Arguments:
        is_bilinear = name == "spmm" and given[6] in products.SUMS and given[7] == "mul"
        needs_torch = is_bilinear and (torch.is_grad_enabled() or _is_batch(given[0]))
        results: Arguments = (_differentiable_backward if needs_torch else backward_operator)(
            *given
        )
        return results

    backward_operator = define_backward(f"{name}_backward", backward, likeness=SimilarGraphs)
    shortcut = functools.partial(_propagation.tracking, any_backward) if name == "spmm" else None
    gradient = Gradient(dense, save, gradients, has_training_flag=True, shortcut=shortcut)
    return define(name, forward, gradient, autocast=_widen_unlike, likeness=SimilarGraphs)


def _differentiable_backward(
    grad_y: Tensor,
    y: None,
    indices: Tensor,
    values: Tensor,
    x: Tensor,
    columns: int,
    reduce: str,
    combine: str,
    transpose: bool,
    need_values: bool,
    need_x: bool,
) -> tuple[Tensor | None, Tensor | None]:
    """spmm_backward for batches of gradients, and for gradients of gradients, as in physics."""
    row, column = indices.flip(0) if transpose else indices
    if reduce == "mean":
        degree = row.new_zeros(len(grad_y)).index_add_(0, row, torch.ones_like(row))
        grad_y = (grad_y / degree.clamp(min=1)[:, None].double()).to(grad_y.dtype)
    grad_values = (grad_y[row] * x[column]).sum(1, dtype=values.dtype) if need_values else None
    if not need_x:
        return grad_values, None
    if not _is_batch(grad_y):
        return grad_values, spmm(indices, values, grad_y, rows=columns, transpose=not transpose)
    messages = grad_y[row] if values is None else grad_y[row] * values[:, None]
    zeros = torch.zeros(columns, grad_y.shape[1], dtype=messages.dtype, device=row.device)
    return grad_values, zeros.index_add(0, column, messages).to(grad_y.dtype)


def _is_batch(gradient: Tensor) -> bool:
    """As under vmap, or for a vectorized Jacobian. No kernel can read such a tensor."""
    return not (is_compiling() or torch._C._has_storage(gradient))


def _widen_unlike(arguments: Arguments) -> Arguments:
    """Under autocast a product runs in the dtype of x, if the other operands suit that."""
    values, dense = arguments[1], [each for each in arguments[2:] if isinstance(each, Tensor)]
    dtype = dense[-1].dtype
    suits = (values is None or values.dtype in (dtype, torch.float32)) and dense[0].dtype == dtype
    return arguments if suits else to_float32(arguments)


def _mean(x: Array, degree: Array) -> Array:
    return segments.segment_mean_forward(x, degree)


def _mean_backward(grad_y: Array, degree: Array, rows: int | None) -> Array:
    return segments.segment_mean_backward(grad_y, degree, rows=rows)


def _save_segments(ctx: Any, arguments: Arguments, y: Tensor) -> None:
    x, degree = arguments
    ctx.rows = x.shape[0]
    ctx.save_for_backward(degree)


def _segment_gradients(ctx: Any, grad_y: Tensor) -> Arguments:
    return (_segment_mean_backward(grad_y, *ctx.saved_tensors, ctx.rows),)


_spmm = _define_product("spmm", ["values", "x"], products.spmm_forward, products.spmm_backward)
_rspmm = _define_product(
    "rspmm", ["values", "relation", "x"], products.rspmm_forward, products.rspmm_backward
)
_segment_mean: TensorOperator = define(
    "segment_mean",
    _mean,
    Gradient(["x"], _save_segments, _segment_gradients),
    autocast=tuple,
    likeness=SameStructure,
)
_segment_mean_backward = define_backward(
    "segment_mean_backward", _mean_backward, likeness=SameStructure
)
