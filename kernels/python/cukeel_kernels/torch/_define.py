"""Makes a kernel's Python function the operator torch.ops.cukeel.<name>.

This uses torch.library.Library and not torch.library.custom_op, which needs torch 2.4, costs more
for each call, and takes seconds to import the compiler at the first one.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, TypeVar

import torch

from . import _refusals
from ._autograd import Node
from ._description import Description
from ._gradient import Arguments, Gradient, by_names
from ._likeness import SameShapes
from ._routing import route

Kernel = Callable[..., Any]
Function = TypeVar("Function", bound=Kernel)

_library = torch.library.Library("cukeel", "DEF")
_HALVES = (torch.float16, torch.bfloat16)


def to_float32(arguments: Arguments) -> Arguments:
    return [
        each.float() if isinstance(each, torch.Tensor) and each.dtype in _HALVES else each
        for each in arguments
    ]


def operation(
    name: str, forward: Function, gives: str = "", backward: Kernel | None = None, learns: str = ""
) -> Function:
    """The whole of an operation, with the signature of `forward`.

    `gives` names its outputs, and `learns` the arguments whose gradients `backward` gives. The
    names of that function's parameters say what it is passed, as _gradient.by_names describes.
    """
    description, gradient = Description(forward), None
    if backward is not None:
        back = Description(backward), define_backward(f"{name}_backward", backward)
        gradient = by_names(description, gives.split(), *back, learns.split())
    operator = define(name, forward, gradient)
    names, parameters = description.names, description.signature.parameters.values()
    defaults = {each.name: each.default for each in parameters if each.default is not each.empty}

    @functools.wraps(forward, assigned=["__doc__"])
    def public(*arguments: Any, **keywords: Any) -> Any:
        # Signature.bind is slow, and torch.compile cannot follow it.
        rest = names[len(arguments) :]
        if rest or keywords or len(arguments) > len(names):
            given = {**defaults, **keywords}
            is_whole = all(each in given for each in rest) and len(arguments) <= len(names)
            if not is_whole or any(each not in rest for each in keywords):
                description.signature.bind(*arguments, **keywords)  # It says what is wrong.
            arguments = (*arguments, *[given[each] for each in rest])
        return operator(*arguments)

    public.__name__ = public.__qualname__ = name
    public.__module__ = __package__
    return public  # type: ignore[return-value]


def define(
    name: str,
    function: Kernel,
    gradient: Gradient | None = None,
    *,
    autocast: Callable[[Arguments], Arguments] = to_float32,
    likeness: type[SameShapes] = SameShapes,
) -> Kernel:
    """The operator takes all arguments by position. Its schema comes from the annotations.

    `function` also serves meta tensors, so a compiler sees the same checks and shapes.
    `likeness` says which calls need only one check between them.
    """
    description = Description(function)
    wanted = ["pt2_compliant_tag", *["cudagraph_unsafe"] * bool(likeness.structure)]
    wanted += [] if hasattr(torch.Tag, "needs_exact_strides") else ["needs_fixed_stride_order"]
    tags = [getattr(torch.Tag, tag) for tag in wanted if hasattr(torch.Tag, tag)]
    _library.define(description.schema(name), **({"tags": tags} if tags else {}))
    operator: Kernel = getattr(torch.ops.cukeel, name).default
    node = Node(name, description, gradient)
    tensors, reals = description.named(description.tensors), description.named(description.reals)

    def kernel(*arguments: Any) -> Any:
        return description.call(arguments)

    def below_autograd(arguments: Arguments) -> Any:
        with torch._C._AutoDispatchBelowAutograd():
            return operator(*arguments)

    def under_autocast(device: str, *arguments: Any) -> Any:
        with torch.autocast(device, enabled=False):
            return operator(*autocast(arguments))

    _library.impl(name, kernel, "CompositeExplicitAutograd")
    _library.impl(name, kernel, "Meta")
    _library.impl(name, lambda *given: node.run(below_autograd, given, is_direct=False), "Autograd")
    _library.impl(name, functools.partial(under_autocast, "cpu"), "AutocastCPU")
    _library.impl(name, functools.partial(under_autocast, "cuda"), "AutocastCUDA")

    def dispatched(arguments: Arguments) -> Any:
        _refusals.refuse_learned_constants(name, reals, arguments)
        _refusals.refuse_other_types(name, tensors, arguments)
        return operator(*arguments)

    return route(description, node, dispatched, autocast, likeness(description))


def define_backward(
    name: str, function: Kernel, *, likeness: type[SameShapes] = SameShapes
) -> Kernel:
    """Defines an operator that computes gradients, in the dtypes that it is given."""
    names = Description(function).names
    refusal = Gradient(names, lambda ctx, arguments, outputs: None, _refusals.refuse_second_order)
    return define(name, function, refusal, autocast=tuple, likeness=likeness)
