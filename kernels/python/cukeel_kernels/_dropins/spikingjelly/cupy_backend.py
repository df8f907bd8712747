"""Lets nodes have backend="cupy" with no CuPy, in the releases that have back ends."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from types import ModuleType
from typing import Any

from .. import fallback

_BASE = "spikingjelly.activation_based.base"


def allow_without_cupy(neuron: ModuleType, names: Iterable[str]) -> None:
    for name in names:
        node = getattr(neuron, name)
        node.backend = _accepting_cupy(node.backend)


def falls_back(obstacle: str | None, *, needs_cupy: bool) -> bool:
    """Whether SpikingJelly's own code is to take a call. Raises if neither it nor cukeel's can."""
    can = not needs_cupy or sys.modules[_BASE].cupy is not None
    obstacle = obstacle or fallback.unfollowed_mode()
    if obstacle and not can:
        if obstacle == fallback.DISPATCH_MODE:  # It can run the kernels, though not count them.
            return False
        raise NotImplementedError(
            f"cukeel_kernels does not cover {obstacle}, and SpikingJelly's own kernels need CuPy. "
            "Give this node backend='torch', or install CuPy."
        )
    if obstacle:
        fallback.tell("SpikingJelly", obstacle)
    return bool(obstacle)


def _accepting_cupy(backend: property) -> property:
    def set_backend(node: Any, value: str) -> None:
        if value == "cupy" and value in node.supported_backends:
            node._backend = value
        else:
            backend.__set__(node, value)

    return backend.setter(set_backend)
