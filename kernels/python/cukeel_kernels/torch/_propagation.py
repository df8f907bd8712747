"""The product of most graph networks, in which only x learns, with the least work for the host.

On a small graph that work is all of a step's time. Once a forward call has been replayed, its
backward call can differ from the last one in little, and so only that is looked at.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from .._calls.torch_call import is_lazy
from .._plan_cache import plans_by_array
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
    may_be_captured = x.is_cuda and torch.cuda.current_stream(x.device).cuda_stream != 0
    passes = _Passes(replay, general, may_be_captured)
    return lambda arguments: _apply(arguments[2], (passes, arguments))


class _Passes:
    def __init__(
        self, forward: Kernel, general: Callable[..., Arguments], may_be_captured: bool
    ) -> None:
        self.forward, self.general, self.may_be_captured = forward, general, may_be_captured
        self.backward: Kernel | None = None

    def record_backward(self, arguments: Arguments, plans: object) -> Any:
        results, recording = _replay.record(
            lambda: _BACKWARD.call(arguments), _BACKWARD.names, arguments
        )
        # A replay may use only the plans that each call keeps alive.
        if recording and plans_by_array.get(id(arguments[2])) is plans:
            self.backward = SimilarGraphs(_BACKWARD).replay(recording)
        return results


class Spmm(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, given: tuple[_Passes, Arguments]) -> Any:
        passes, arguments = given
        indices, values, _, _, reduce, combine, transpose, _ = arguments
        rule = x.shape[0], reduce, combine, transpose, False, True
        ctx.kept = passes, plans_by_array.get(id(indices)), rule
        ctx.save_for_backward(indices, values)
        ctx.set_materialize_grads(False)
        return passes.forward(arguments)

    @staticmethod
    def backward(ctx: Any, grad_y: Any) -> Any:
        if grad_y is None:
            return None, None
        passes, plans, rule = ctx.kept
        indices, values = ctx.saved_tensors
        arguments = grad_y, None, indices, values, None, *rule
        if (
            is_observed(arguments)
            or torch.is_grad_enabled()
            or type(grad_y) is not Tensor
            or is_lazy(grad_y)
            or not (grad_y.is_contiguous() and indices.is_contiguous())
            or not (values is None or values.is_contiguous())
            or (passes.may_be_captured and torch.cuda.is_current_stream_capturing())
        ):
            return passes.general(*arguments)[1], None
        if passes.backward is None:
            return passes.record_backward(arguments, plans)[1], None
        try:
            return passes.backward(arguments)[1], None
        except _replay.Refused:
            return passes.general(*arguments)[1], None


# Function.apply adds only what torch.func needs, and doubles the time.
_apply: Any = super(torch.autograd.Function, Spmm).apply
