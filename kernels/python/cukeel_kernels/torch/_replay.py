"""Checks a call once. A later one like it only allocates, and passes addresses.

A replay is a function such as this:

    x, decay, state, threshold, scale, = arguments
    new_y = torch.empty_like(x)
    if launch(description, pack(place(), x.data_ptr(), decay.data_ptr(), new_y.data_ptr())):
        raise Refused
    return new_y
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .. import _library
from .._calls.torch_call import Launch, current_stream, recorder
from . import _allocations, _unrolled
from ._gradient import Arguments, Kernel


class Refused(Exception):
    """The library has refused a replay. The checks can say why."""


class Extents(NamedTuple):
    """The sizes in which a replay may differ from its recording."""

    sources: Mapping[str, str]
    """For each such field, an expression of the arguments."""
    lengths: Mapping[str, str]
    """For each result that is resized, the field that is its length."""


def record(
    call: Callable[[], Any], names: Sequence[str], arguments: Arguments
) -> tuple[Any, Recording | None]:
    """Gives the results of a call on these arguments, and its recording if it can be repeated."""
    launches = recorder.launches = []
    try:
        results = call()
    finally:
        recorder.launches = None
    recording = Recording(launches[0], names, arguments, results) if len(launches) == 1 else None
    return results, recording if recording and recording.is_repeatable() else None


class Recording:
    def __init__(
        self, launch: Launch, names: Sequence[str], arguments: Arguments, results: Any
    ) -> None:
        self.fields, self.arguments = launch.fields, arguments
        self._launch, self._parameters = launch, names
        self._results = [results] if isinstance(results, Tensor) else results
        self._given = {name: it for name, it in zip(names, arguments) if isinstance(it, Tensor)}
        self._arrays = {name: it for name, it in self.fields.items() if isinstance(it, Tensor)}
        allocated = set(map(id, launch.allocated))
        self._new = {name: it for name, it in self._arrays.items() if id(it) in allocated}
        self._variables = {id(it): name for name, it in self._given.items()}
        self._variables |= {id(it): f"new_{name}" for name, it in self._new.items()}
        self._device = next(iter(self._given.values())).get_device()

    def is_repeatable(self) -> bool:
        """It is not if it had to copy an argument, or if one tensor was passed for two."""
        used = (it for it in (*self._arrays.values(), *self._results) if it is not None)
        is_ambiguous = len(self._variables) < len(self._given) + len(self._new)
        return not is_ambiguous and all(id(it) in self._variables for it in used)

    def replay(self, extents: Extents | None = None) -> Kernel:
        stream = functools.partial(current_stream, self._device)
        known = {
            "torch": torch,
            "Refused": Refused,
            "kept_alive": self._launch.plan,
            "launch": _library.function(self._launch.function),
            "pack": _library.placer(len(self._arrays)),
            "place": stream if self._device >= 0 else torch.get_num_threads,
        }
        sources, lengths = extents or ({}, {})
        arrays = [self._variables[id(it)] for it in self._arrays.values()]
        made = _allocations.expressions(self._new, self._given, lengths, known)
        body = [f"{field} = {source}" for field, source in sources.items()]
        body += [f"new_{name} = {expression}" for name, expression in zip(self._new, made)]
        describe = self._describer([*sources])
        if extents:
            # One size of workspace suits them all.
            known |= {"describe": describe, "room": len(self._new.get("workspace", ()))}
            sizes = ["room" if it == "new_workspace" else f"{it}.numel()" for it in arrays]
            body.append(f"description = describe({', '.join([*sources, *sizes])})")
        else:
            known["description"] = describe(*map(Tensor.numel, self._arrays.values()))
        addresses = ", ".join(f"{it}.data_ptr()" for it in arrays)
        results = ", ".join(self._variables.get(id(it), "None") for it in self._results)
        body.append(f"if launch(description, pack(place(), {addresses})): raise Refused")
        return _unrolled.function_of(self._parameters, [*body, f"return {results}"], known)

    def _describer(self, varying: Sequence[str]) -> Callable[..., bytes]:
        """Packs the launch's Description anew, from these fields and then each array's size."""
        constants = [name for name in self.fields if name not in (*varying, *self._arrays)]
        names = (*constants, *varying, *self._arrays)
        describe = _library.describer(
            self._device, names, tuple(self._launch.kinds[it] for it in names)
        )
        values = [0 if self.fields[name] is None else self.fields[name] for name in constants]
        return functools.partial(describe, *values)
