"""Takes a call the shortest way that whatever observes it allows.

A trip through torch's dispatcher and back into Python takes longer than the allocations and the
launch together. It is needed only if something is there to see or to change the call. Without it,
the checks are needed only once for the same shapes and constants.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad
from torch.overrides import has_torch_function

from . import _replay
from ._autograd import Node
from ._description import Description
from ._gradient import Arguments, Kernel
from ._likeness import Replays, SameShapes

_TENSORS: set[type] = {Tensor, torch.nn.Parameter, type(None)}
_CONSTANTS: set[type] = {type(None), bool, int, float, str}
_MOST_REPLAYS = 1024

is_compiling = getattr(getattr(torch, "compiler", None), "is_dynamo_compiling", lambda: False)

try:
    _dispatch_modes = torch._C._len_torch_dispatch_stack
    _has_transform = torch._C._are_functorch_transforms_active
    _is_tracing = torch._C._is_tracing
    _has_profiler = torch._C._autograd._profiler_enabled
    _has_autocast = torch._C._is_any_autocast_enabled
    torch.is_autocast_enabled("cpu")
except (AttributeError, TypeError):  # With a torch that cannot tell, every call takes the long way.
    _can_tell = False
else:
    _can_tell = True


def is_observed(arguments: Arguments) -> bool:
    # This comes first, since torch.compile can trace none of the rest.
    if not _can_tell or is_compiling():
        return True
    return bool(
        has_torch_function(arguments)
        or _dispatch_modes()
        or _has_transform()
        or _is_tracing()
        or _has_profiler()
        or forward_ad._current_level >= 0
    )


def route(
    description: Description,
    node: Node,
    dispatched: Kernel,
    autocast: Callable[[Arguments], Arguments],
    likeness: SameShapes,
) -> Callable[..., Any]:
    allowed = [_TENSORS if "Tensor" in kind else _CONSTANTS for kind in description.types]
    lead, shelf_of = description.tensors[0], likeness.shelf

    def call(*arguments: Any) -> Any:
        if is_observed(arguments):
            return dispatched(arguments)
        try:
            given = autocast(arguments) if _has_autocast() else arguments
            if given is not arguments and not _is_under_autocast(arguments[lead]):
                given = arguments
            shelf = shelf_of(given)
            replay = shelf and shelf[0].get(shelf[1])
        except (AttributeError, IndexError, RuntimeError, TypeError):
            return dispatched(arguments)  # The checks will say what is wrong.
        if replay:
            try:
                return replay(given)
            except _replay.Refused:
                shelf = None
        if not all(map(set.__contains__, allowed, map(type, given))):
            return dispatched(arguments)
        return first_call(given, *shelf) if shelf else checked(given)

    def checked(arguments: Arguments) -> Any:
        return node.run(description.call, arguments, is_direct=True)

    def first_call(arguments: Arguments, replays: Replays, key: Hashable) -> Any:
        results, recording = _replay.record(
            lambda: checked(arguments), description.names, arguments
        )
        if replay := recording and likeness.replay(recording):
            if len(replays) >= _MOST_REPLAYS:
                replays.clear()
            replays[key] = node.replaying(replay, arguments)
        return results

    return call


def _is_under_autocast(tensor: Tensor) -> bool:
    # The name of a device's type takes long to make.
    return torch.is_autocast_enabled("cuda" if tensor.is_cuda else tensor.device.type)
