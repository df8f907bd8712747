"""The product of most graph networks, in which only x learns, with the least work for the host.

On a small graph that work is all of a step's time. Once a forward call has been replayed, its
backward call can differ from the last one in little, and so only that is looked at.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable, Hashable
from typing import Any

import torch
from torch import Tensor

from .._calls.torch_call import is_lazy
from .._spmm import SUMS, spmm_backward
from . import _replay
from ._description import Description
from ._gradient import Arguments, Kernel
from ._likeness import SimilarGraphs
from ._routing import is_observed

_BACKWARD = Description(spmm_backward)


def tracking(general: Callable[..., Arguments], replay: Kernel, like: Arguments) -> Kernel | None:
    """For calls of spmm like that one, if it is such a product. `general` takes any gradient."""
    _, values, x, _, reduce, *_ = like
    if (values is not None and values.requires_grad) or reduce not in SUMS:
        return None
    passes = _Passes(replay, x.is_cuda and torch.cuda.current_stream(x.device).cuda_stream != 0)
    return lambda arguments: _apply(arguments[2], (passes, general, arguments))


class _Passes:
    def __init__(self, forward: Kernel, may_be_captured: bool) -> None:
        self.forward, self.may_be_captured = forward, may_be_captured
        self.backward: Kernel | None = None

    def record_backward(self, arguments: Arguments) -> Any:
        results, recording = _replay.record(
            lambda: _BACKWARD.call(arguments), _BACKWARD.names, arguments
        )
        self.backward = SimilarGraphs(_BACKWARD).replay(recording) if recording else None
        return results


def _whereabouts(indices: Tensor, values: Tensor | None) -> Hashable:
    """A hook on saved tensors, or a write to `.data`, can give the backward pass other memory."""
    of_values = values is not None and (values.data_ptr(), values.dtype, values.is_contiguous())
    return indices.data_ptr(), indices.is_contiguous(), of_values


class Spmm(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, given: tuple[_Passes, Any, Arguments]) -> Any:
        passes, general, arguments = given
        indices, values, _, _, reduce, combine, transpose, _ = arguments
        rule = x.shape[0], reduce, combine, transpose, False, True
        # The passes hold a plan, and a graph may be kept long after its backward pass.
        ctx.kept = weakref.ref(passes), general, rule, _whereabouts(indices, values)
        ctx.save_for_backward(indices, values)
        ctx.set_materialize_grads(False)
        return passes.forward(arguments)

    @staticmethod
    def backward(ctx: Any, grad_y: Any) -> Any:
        if grad_y is None:
            return None, None
        find_passes, general, rule, whereabouts = ctx.kept
        indices, values = ctx.saved_tensors
        arguments = grad_y, None, indices, values, None, *rule
        if (
            not is_observed(arguments)
            and not torch.is_grad_enabled()
            and type(grad_y) is Tensor
            and grad_y.is_contiguous()
            and not is_lazy(grad_y)
            and _whereabouts(indices, values) == whereabouts
            and (passes := find_passes())
            and not (passes.may_be_captured and torch.cuda.is_current_stream_capturing())
        ):
            try:
                return (passes.backward or passes.record_backward)(arguments)[1], None
            except (_replay.Refused, RuntimeError):  # A batch of gradients has no address.
                pass
        return general(*arguments)[1], None


# Function.apply adds only what torch.func needs, and doubles the time.
_apply: Any = super(torch.autograd.Function, Spmm).apply
