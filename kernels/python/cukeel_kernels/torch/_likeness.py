"""Which calls of an operation are so alike that one replay serves them all."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable

import torch

from .._calls.torch_call import current_stream
from .._plan_cache import plans_by_array
from .._spmm import size_class
from . import _unrolled
from ._description import Description
from ._gradient import Arguments, Kernel
from ._replay import Extents, Recording

Replays = dict[Hashable, Kernel]
Shelf = tuple[Replays, Hashable]
"""Where a call's replay is kept, and under what key."""
Facts = Callable[[Arguments], Hashable]

# All that the checks read of a tensor.
_FORM = "{0}.shape, {0}.stride()"
_NATURE = "type({0}), {0}.dtype, {0}.device, {0}.requires_grad, {0}.is_neg(), {0}._is_zerotensor()"


class SameShapes:
    """Calls that differ only in what their tensors hold."""

    structure: str | None = None
    """The argument of which the operation makes plans."""

    def __init__(self, description: Description) -> None:
        self._description = description
        self._replays: Replays = {}

    def shelf(self, arguments: Arguments) -> Shelf | None:
        """None if each such call has to be checked."""
        return self._replays, self._facts(arguments)

    def replay(self, recording: Recording) -> Kernel | None:
        return recording.replay()

    @functools.cached_property  # Most programs use few operations.
    def _facts(self) -> Facts:
        return self._describe({})

    def _describe(self, forms: dict[str, str | None], *further: str) -> Facts:
        """`forms` says what counts of a tensor in place of _FORM. None leaves an argument out."""
        names, facts = self._description.names, [*further]
        for index, name in enumerate(names):
            if (form := forms.get(name, _FORM)) is None:
                continue
            tensor = f"None if {{0}} is None else ({form}, {_NATURE})".format(name)
            facts.append(tensor if index in self._description.tensors else name)
        line = f"return is_grad_enabled(), {', '.join(facts)}"
        return _unrolled.function_of(names, [line], {"is_grad_enabled": torch.is_grad_enabled})


class SameStructure(SameShapes):
    """Calls with the same Frozen. Nothing else is sure to have the same plan next time."""

    structure: str = "degree"

    def __init__(self, description: Description) -> None:
        super().__init__(description)
        self._structure = description.names.index(self.structure)

    def shelf(self, arguments: Arguments) -> Shelf | None:
        structure = arguments[self._structure]
        if (plans := plans_by_array.get(id(structure))) is None:
            facts = structure.is_cuda and self._facts_without_plan
            return (self._replays, facts(arguments)) if facts else None
        # A plan has to learn of each stream and each CUDA graph that uses it.
        stream = (device := structure.get_device()) >= 0 and current_stream(device)
        is_capturing = stream and torch.cuda.is_current_stream_capturing()  # Stream 0 never is.
        return plans.replays, (self, stream, is_capturing, self._facts(arguments))

    @functools.cached_property
    def _facts(self) -> Facts:
        return self._describe({self.structure: None})

    @functools.cached_property
    def _facts_without_plan(self) -> Facts | None:
        """For a plain tensor on a GPU."""
        return None


class SimilarGraphs(SameStructure):
    """Also products on small graphs of one size class, since sampled ones seldom match in size."""

    structure = "indices"

    def __init__(self, description: Description) -> None:
        super().__init__(description)
        forward = {"rows": "x.shape[0] if rows is None else rows", "columns": "x.shape[0]"}
        backward = {"rows": "grad_y.shape[0]", "columns": "columns"}
        length, sources = (
            ("rows", forward) if "rows" in description.names else ("columns", backward)
        )
        self._length = description.names.index(length)
        lengths = {"y": "rows", "grad_x": "columns", "grad_values": "entries"}
        self._extents = Extents({"entries": "indices.shape[-1]", **sources}, lengths)

    def replay(self, recording: Recording) -> Kernel | None:
        if id(recording.arguments[self._structure]) in plans_by_array:
            return recording.replay()
        if "plan" in recording.fields:  # It is a large graph, or a view of a Frozen.
            return None
        is_small = size_class(*(recording.fields[name] for name in self._extents.sources))
        is_whole = type(recording.arguments[self._length]) in (int, type(None))
        return recording.replay(self._extents) if is_small and is_whole else None

    @functools.cached_property
    def _facts_without_plan(self) -> Facts | None:
        # The library compares each array's size with the extents, so its strides tell the rest.
        forms: dict[str, str | None] = dict.fromkeys(("values", "x", "y", "grad_y"), "{0}.stride()")
        forms |= {"indices": "{0}.shape[:-1], {0}.is_contiguous()", "rows": None, "columns": None}
        sizes = [
            f"type(n := {it}) is int and n > 0 and n.bit_length()"
            for it in self._extents.sources.values()
        ]
        return self._describe(forms, *sizes)
