"""How a method of a node is replaced by one that uses the kernels where they cover the call."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from torch import Tensor

from .cupy_backend import falls_back
from .steps import NotCovered

_STEP_METHODS = (
    *("single_step_functional_forward", "multi_step_functional_forward"),
    # Before 2.0.0, and in those of its nodes that are not functional:
    *("single_step_forward", "neuronal_charge", "neuronal_fire", "neuronal_reset"),
    *("neuronal_adaptation", "init_tensor", "_after_spike"),
)
# MPBNLIFNode hands its statistics on under this name.
_KNOWN_KEYWORDS = ("_mpbn_stats",)


def replace(kind: type, name: str, with_kernels: Callable[..., Any]) -> None:
    """`with_kernels` takes the node, the input and any states. It may raise NotCovered."""
    own = getattr(kind, name)

    @functools.wraps(own)
    def method(node: Any, *arguments: Any, **keywords: Any) -> Any:
        x = _sole_input(arguments, keywords)
        is_cupy = getattr(node, "backend", None) == "cupy"
        if x is None or not (is_cupy or (x.is_cuda and not hasattr(node, "backend"))):
            return own(node, *arguments, **keywords)
        try:
            if not falls_back(_hook_of(node), needs_cupy=is_cupy):
                return with_kernels(node, x, *arguments[1:], **keywords)
        except NotCovered as obstacle:
            falls_back(str(obstacle), needs_cupy=is_cupy)
        return own(node, *arguments, **keywords)

    setattr(kind, name, method)


def require_steps_of(kind: type, node: Any, names: tuple[str, ...] = _STEP_METHODS) -> None:
    """The kernels stand for these methods only as SpikingJelly wrote them."""
    for name in names:
        method = getattr(type(node), name, None)
        if method is not getattr(kind, name, None):
            raise NotCovered(f"a subclass of {kind.__name__} with its own {name}")
        if method is not None and (
            name in node.__dict__ or not method.__module__.startswith("spikingjelly.")
        ):
            raise NotCovered(f"a {kind.__name__} whose {name} has been replaced")


def _hook_of(node: Any) -> str | None:
    """A monitor on these would not see each step."""
    for name, words in ("surrogate_function", "a surrogate"), ("act", "an activation"):
        function = node._modules.get(name)
        if function is not None and (
            function._forward_hooks
            or function._forward_pre_hooks
            or function._backward_hooks
            or function._backward_pre_hooks
        ):
            return f"{words} with hooks"
    return None


def _sole_input(arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Tensor | None:
    """That of a call with (x_seq) or with ((x,), states)."""
    if any(name not in _KNOWN_KEYWORDS for name in keywords):
        return None
    if len(arguments) == 2 and isinstance(arguments[0], tuple):
        arguments = arguments[0]
    return arguments[0] if len(arguments) == 1 and isinstance(arguments[0], Tensor) else None
