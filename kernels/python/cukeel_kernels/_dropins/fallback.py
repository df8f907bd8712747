"""When a library's own code takes a call, and how the user learns of it."""

from __future__ import annotations

import warnings

import torch
from torch.autograd import forward_ad

DISPATCH_MODE = "a call that a dispatch mode watches"

_told: set[tuple[str, str]] = set()


def tell(library: str, obstacle: str) -> None:
    """Once for each library and reason. `obstacle` is what is not covered."""
    if not is_compiling() and (library, obstacle) not in _told:
        _told.add((library, obstacle))
        message = f"cukeel_kernels: {library} runs its own code for {obstacle}."
        warnings.warn(message, RuntimeWarning, stacklevel=3)


def is_watched() -> bool:
    """A counter of operations knows torch's, and would count a fused kernel as nothing."""
    return not is_compiling() and torch._C._len_torch_dispatch_stack() > 0


def unfollowed_mode() -> str | None:
    """What is at work, if it follows torch's own operations but cannot follow the kernels."""
    if is_compiling():
        return None
    if is_watched():
        return DISPATCH_MODE
    is_traced = torch.jit.is_tracing()  # type: ignore[attr-defined, no-untyped-call]
    if is_traced or torch._C._are_functorch_transforms_active() or forward_ad._current_level >= 0:
        return "tracing, torch.func and forward-mode differentiation"
    return None


is_compiling = getattr(getattr(torch, "compiler", None), "is_compiling", lambda: False)
