"""Registers an operator as torch.ops.cukeel.<name>.

This uses torch.library.Library and not torch.library.custom_op, which needs torch 2.4, costs more
for each call, and takes seconds to import the compiler at the first one.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple, TypeVar

import torch

from . import _refusals
from ._routing import is_unobserved

Arguments = Sequence[Any]
Kernel = Callable[..., Any]
TensorOperator = Callable[..., torch.Tensor]
Outputs = TypeVar("Outputs")

_library = torch.library.Library("cukeel", "DEF")
_AUTOCAST_KEYS = ("AutocastCPU", "AutocastCUDA")
_AUTOCAST = torch._C.DispatchKeySet(torch._C.DispatchKey.AutocastCPU) | torch._C.DispatchKeySet(
    torch._C.DispatchKey.AutocastCUDA
)


class Gradient(NamedTuple):
    save: Callable[[Any, Arguments, Any], None]
    """(ctx, arguments, outputs)"""
    backward: Callable[..., Arguments]
    """(ctx, *gradients), of which any may be None. It may leave out the last arguments' Nones."""
    has_training_flag: bool = False
    """Whether the last argument is to be set when a backward pass may follow."""
    has_private_output: bool = False
    """Whether the last output is only for the backward pass. The public function drops it."""


def to_float32(arguments: Arguments) -> Arguments:
    halves = (torch.float16, torch.bfloat16)
    return [
        each.float() if isinstance(each, torch.Tensor) and each.dtype in halves else each
        for each in arguments
    ]


def define(
    schema: str,
    kernel: Callable[..., Outputs],
    gradient: Gradient | None = None,
    *,
    autocast: Callable[[Arguments], Arguments] = to_float32,
    builds_plans: bool = False,
    constants: Collection[str] = (),
) -> Callable[..., Outputs]:
    """`kernel` also serves meta tensors, so a compiler sees the same checks and shapes.

    `constants` names the tensors that get no gradient, and so must not require one.
    """
    name = schema.partition("(")[0]
    wanted = ["pt2_compliant_tag", *(["cudagraph_unsafe"] if builds_plans else [])]
    tags = [getattr(torch.Tag, tag) for tag in wanted if hasattr(torch.Tag, tag)]
    _library.define(schema, **({"tags": tags} if tags else {}))
    operator: Kernel = getattr(torch.ops.cukeel, name).default

    tensors, reals = _refusals.split_parameters(operator)
    fixed = [(index, each) for index, each in tensors if each in constants]

    def under_autocast(*arguments: Any) -> Any:
        with torch._C._ExcludeDispatchKeyGuard(_AUTOCAST):
            return operator(*autocast(arguments))

    def below_autograd(*arguments: Any) -> Any:
        with torch._C._AutoDispatchBelowAutograd():
            return operator(*arguments)

    # Most programs never come this way, and it takes a class to make.
    tracked = functools.cache(lambda: _with_autograd(name, below_autograd, gradient, fixed))
    _library.impl(name, kernel, "CompositeExplicitAutograd")
    _library.impl(name, kernel, "Meta")
    _library.impl(name, lambda *arguments: tracked()(*arguments), "Autograd")
    for key in _AUTOCAST_KEYS:
        _library.impl(name, under_autocast, key)
    direct = _with_autograd(name, kernel, gradient, fixed, is_direct=True)

    def call(*arguments: Any) -> Any:
        _refusals.refuse_learned_constants(name, reals, arguments)
        if is_unobserved(arguments):
            return direct(*arguments)
        _refusals.refuse_other_types(name, tensors, arguments)
        return operator(*arguments)

    return call


def define_backward(
    schema: str, kernel: Callable[..., Outputs], *, builds_plans: bool = False
) -> Callable[..., Outputs]:
    """Defines an operator that computes gradients, in the dtypes that it is given."""
    refusal = Gradient(lambda ctx, arguments, outputs: None, _refusals.refuse_second_order)
    return define(schema, kernel, refusal, autocast=tuple, builds_plans=builds_plans)


def _with_autograd(
    name: str,
    untracked: Kernel,
    gradient: Gradient | None,
    constants: _refusals.Parameters,
    *,
    is_direct: bool = False,
) -> Kernel:
    def without_gradients(*arguments: Any) -> Any:
        _refusals.refuse_tangents(name, [arguments[index] for index, _ in constants])
        _refusals.refuse_learned_constants(name, constants, arguments)
        with torch.no_grad():
            return untracked(*arguments)

    if gradient is None:
        return without_gradients

    def forward(ctx: Any, *arguments: Any) -> Any:
        if gradient.has_training_flag:
            arguments = (*arguments[:-1], True)
        outputs = untracked(*arguments)
        ctx.set_materialize_grads(False)
        gradient.save(ctx, arguments, outputs)
        return outputs

    def backward(ctx: Any, *gradients: Any) -> tuple[Any, ...]:
        is_zero = all(each is None for each in gradients)
        given = () if is_zero else gradient.backward(ctx, *gradients)
        return *given, *[None] * (len(ctx.needs_input_grad) - len(given))

    members = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    function: Any = type(name.title().replace("_", ""), (torch.autograd.Function,), members)

    def apply_as_operator(*arguments: Any) -> Any:
        _refusals.refuse_transforms(name)
        outputs = function.apply(*arguments)
        # The saved one stays in the graph. Marked as non-differentiable it would not, and a
        # gradient of gradients would then miss this operation instead of being refused.
        return (*outputs[:-1], outputs[-1].detach()) if gradient.has_private_output else outputs

    # Function.apply adds only what torch.func needs, and doubles the time.
    apply = super(torch.autograd.Function, function).apply if is_direct else apply_as_operator

    def dispatch(*arguments: Any) -> Any:
        _refusals.refuse_tangents(name, arguments)
        if torch.is_grad_enabled():
            for argument in arguments:
                if getattr(argument, "requires_grad", False):
                    if constants:
                        _refusals.refuse_learned_constants(name, constants, arguments)
                    return apply(*arguments)
        return untracked(*arguments)

    return dispatch
