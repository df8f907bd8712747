"""Finds the plan of a structure: the indices of a sparse matrix, or the degrees of segments.

Neither an address nor a version counter tells whether an array has changed: memory is reused, and
`.data`, NumPy views and inference mode write without counting. So a plan belongs to a private copy
of the structure, and serves an array only if that is the copy or has been compared with it.
"""

from __future__ import annotations

import math
import os
import threading
import weakref
from collections.abc import Hashable, Iterable
from typing import Any

from ._calls import Array, Call, begin
from ._plan import Plan

INDEX_DTYPES = ("int64", "int32")

_MOST_STRUCTURES = 8
_MOST_BYTES = 1 << 30
# These are kept whatever their size, so that a graph and its transpose can take turns.
_LEAST_STRUCTURES = 2
_MOST_PLANS_OF_A_STRUCTURE = 4
SMALL = 1 << 20
"""A GPU plans a graph with fewer entries in one launch, which beats waiting for a comparison."""
# For fewer calls, so does planning a larger one.
_LEAST_KEPT_USES = 16


class Plans(dict[Hashable, Plan]):
    """A structure's plans by their extents. It is replaced and never changed, and the calls that
    have been recorded with its plans go with it."""

    def __init__(self, plans: Iterable[tuple[Hashable, Plan]] = ()) -> None:
        super().__init__(plans)
        self.replays: dict[Hashable, Any] = {}


class Frozen:
    """A private copy of `indices` or `degree`, to be passed in their place.

    It cannot change, so calls need not compare it with anything, nor wait for the GPU. It keeps its
    plans for as long as it lives.
    """

    def __init__(self, structure: Array) -> None:
        call = begin("Frozen", "structure", structure)
        dtype = call.check("structure", structure, INDEX_DTYPES)
        if call.is_capturing():
            raise call.error("it must be made before a CUDA graph is captured", RuntimeError)
        self._array = call.copy(structure)
        call.synchronize()  # Any stream may read the copy from now on.
        self._form = _form(call, structure)
        self._bytes = math.prod(structure.shape) * (8 if dtype == "int64" else 4)
        self._last_seen_at, self._is_callers = 0, True
        if not call.is_abstract:
            _by_address[_identity(call, self._array)] = self
        self._publish(Plans())
        weakref.finalize(self, plans_by_array.pop, id(self._array))

    def _publish(self, plans: Plans) -> None:
        self._plans = plans_by_array[id(self._array)] = plans

    def __reduce__(self) -> tuple[Any, ...]:
        # multiprocessing would move the array itself to shared memory.
        return Frozen, (begin("Frozen", "structure", self._array).copy(self._array),)


_lock = threading.Lock()
_by_address: weakref.WeakValueDictionary[Hashable, Frozen] = weakref.WeakValueDictionary()
plans_by_array: dict[int, Plans] = {}
"""Each Frozen's, by the id of what array_of() gives for it."""
_uses: dict[int, tuple[int, int]] = {}  # By an array's id: its version, and the calls with that.
_recent: list[Frozen] = []  # The latest comes first.
# Nothing tells when a CUDA graph is destroyed, so what one reads is kept for good.
_captured: set[tuple[Frozen, Plan]] = set()
_inherited: list[Frozen] = []


def _after_fork() -> None:
    """Another thread may have held the lock, and a child may not free its parent's GPU memory."""
    global _lock
    _lock = threading.Lock()
    _inherited.extend(_recent)
    _recent.clear()


os.register_at_fork(after_in_child=_after_fork)


def clear_plans() -> None:
    """Frees the plans that are kept for recent structures. A Frozen keeps its own."""
    with _lock:
        _recent.clear()


def array_of(structure: Array | Frozen) -> Array:
    return structure._array if isinstance(structure, Frozen) else structure


def is_frozen(call: Call, structure: Array) -> bool:
    """Whether it is that of a Frozen which the caller has made."""
    frozen = _owner(call, structure)
    return frozen is not None and frozen._is_callers


def is_worth_a_plan(call: Call, indices: Array) -> bool:
    """Finding a tensor's plan waits for the GPU, which pays only for a large graph that stays."""
    if call.device < 0 or _owner(call, indices):
        return True
    if indices.shape[1] < SMALL or call.is_capturing():
        return False
    key, version = id(indices), call.version(indices)
    if key not in _uses:
        weakref.finalize(indices, _uses.pop, key, None)
    seen_version, uses = _uses.get(key, (version, 0))
    _uses[key] = version, (uses := uses + 1 if seen_version == version else 1)
    return uses > _LEAST_KEPT_USES


def has_stayed(indices: Array) -> bool:
    """A quick test for a plain tensor that is likely to have a kept plan."""
    return _uses.get(id(indices), (0, 0))[1] > _LEAST_KEPT_USES


def kept_copy(indices: Array) -> Array:
    """What to use in place of a tensor that has stayed, so that backward need not compare it."""
    call = begin("spmm", "indices", indices)
    version = call.version(indices)
    if call.is_capturing() or _uses[id(indices)][0] != version:
        return indices
    if (frozen := _equal_copy(call, indices)) is None:
        # Graphs that evict each other would otherwise leave a copy in each call's autograd node.
        _uses[id(indices)] = version, 0
        return indices
    _remember(frozen, call.span(indices)[0])
    call.mark_in_use(frozen._array)  # It may be evicted before backward has read it.
    return frozen._array


def find_plan(
    call: Call, kind: str, structure: Array, extents: dict[str, int], for_backward: bool
) -> Plan:
    """Gives the plan of a checked structure, and builds it if there is none."""
    is_capturing = call.is_capturing()
    frozen = _owner(call, structure)
    is_plain = frozen is None
    if frozen is None:
        frozen = _guarded_copy(call, structure) if is_capturing else _equal_copy(call, structure)
    if frozen is None:
        frozen = Frozen(structure)
        frozen._is_callers = False

    plan = frozen._plans.get(key := tuple(extents.values()))
    if plan is None or (for_backward and not plan.for_backward):
        if is_capturing:
            raise _not_warmed_up(call)
        plan = Plan(call, kind, frozen._array, extents, for_backward)
        others = [item for item in frozen._plans.items() if item[0] != key]
        frozen._publish(Plans([*others, (key, plan)][-_MOST_PLANS_OF_A_STRUCTURE:]))

    call.plan = plan
    if is_capturing:
        _captured.add((frozen, plan))
        return plan
    plan.use_on(call)
    if is_plain:
        _remember(frozen, call.span(structure)[0])
    return plan


def _form(call: Call, array: Array) -> Hashable:
    return type(call), call.device, array.dtype, tuple(array.shape)


def _identity(call: Call, array: Array) -> Hashable:
    return _form(call, array), call.span(array)[0], tuple(call.strides(array))


def _owner(call: Call, structure: Array) -> Frozen | None:
    """The Frozen whose own array the structure is."""
    frozen = _by_address.get(_identity(call, structure))
    if frozen is None or frozen._array is structure:
        return frozen
    # Torch can move a tensor, as share_memory_ does, and give its old address to another.
    return frozen if call.span(frozen._array) == call.span(structure) else None


def _candidates(call: Call, structure: Array) -> list[Frozen]:
    """The recent copies that could equal the structure, with the likeliest first."""
    form, address = _form(call, structure), call.span(structure)[0]
    with _lock:
        alike = [frozen for frozen in _recent if frozen._form == form]
    return sorted(alike, key=lambda frozen: frozen._last_seen_at != address)


def _equal_copy(call: Call, structure: Array) -> Frozen | None:
    candidates = _candidates(call, structure)
    return next((each for each in candidates if call.equal(each._array, structure)), None)


def _guarded_copy(call: Call, structure: Array) -> Frozen:
    """Nothing can be read back during a capture, so every replay does the comparing."""
    candidates = _candidates(call, structure)
    if not candidates:
        raise _not_warmed_up(call)
    message = f"cukeel {call.operation}: the structure differs from the one that was captured"
    if not call.queue_assertion(candidates[0]._array, structure, message):
        raise call.error("in a CUDA graph, pass the structure as a Frozen", RuntimeError)
    return candidates[0]


def _not_warmed_up(call: Call) -> Exception:
    return call.error(
        "a plan cannot be built while a CUDA graph is captured; make the same call once before",
        RuntimeError,
    )


def _remember(latest: Frozen, seen_at: int) -> None:
    latest._last_seen_at = seen_at
    with _lock:
        if latest in _recent:
            _recent.remove(latest)
        _recent.insert(0, latest)
        del _recent[_MOST_STRUCTURES:]
        while len(_recent) > _LEAST_STRUCTURES and sum(map(_size, _recent)) > _MOST_BYTES:
            _recent.pop()


def _size(frozen: Frozen) -> int:
    return frozen._bytes + sum(plan.bytes for plan in frozen._plans.values())
