"""The checks of a call's arguments, and what an array library has to supply for it."""

from __future__ import annotations

import abc
import math
from collections.abc import Callable, Collection, Sequence
from typing import Any, ClassVar

from .. import _library

Array = Any
Shape = Sequence[int]

_NUMBERS = {int: _library.INTEGER, bool: _library.INTEGER, float: _library.REAL}


def type_name(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}".removeprefix("builtins.")


def _one_of(names: Collection[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} or {last}" if others else last


class Call(abc.ABC):
    """Checks arguments against the leading one, allocates beside it and launches there."""

    array_type: ClassVar[Any]
    dtype_names: ClassVar[dict[Any, str]]

    device = _library.CPU
    # Whether the arrays have shapes but no contents, as while a compiler traces the call.
    is_abstract = False
    # The launch has only its handle, so whatever repeats the launch must keep it alive.
    plan: object = None

    def __init__(self, operation: str, name: str, lead: Array) -> None:
        self.operation = operation
        self.lead_name = name
        self.lead = lead

    def error(self, cause: str, kind: type[Exception] = ValueError) -> Exception:
        return kind(f"{self.operation}: {cause}")

    def check(
        self, name: str, array: Array, dtypes: Collection[str], shape: Shape | None = None
    ) -> str:
        """Gives the array's dtype."""
        if not isinstance(array, self.array_type):
            raise self.error(
                f"{name} has type {type_name(type(array))}; "
                f"it must be a {type_name(self.array_type)}, like {self.lead_name}",
                TypeError,
            )
        self.check_placement(name, array)
        dtype = self.dtype_names.get(array.dtype) or str(array.dtype)
        if dtype not in dtypes:
            raise self.error(f"{name} has dtype {dtype}; it must be {_one_of(dtypes)}", TypeError)
        if shape is not None and array.shape != shape:
            raise self.error(f"{name} has shape {list(array.shape)}; it must be {list(shape)}")
        return dtype

    def input(
        self, name: str, array: Array, dtype: str = "float32", shape: Shape | None = None
    ) -> Array:
        """Gives the checked array, or a contiguous copy of it."""
        self.check(name, array, (dtype,), shape)
        return self.contiguous(array)

    def matrix(self, name: str, array: Array, dtypes: Collection[str]) -> str:
        """As `check`, for an array of two axes."""
        dtype = self.check(name, array, dtypes)
        if array.ndim != 2:
            raise self.error(f"{name} has shape {list(array.shape)}; it must be [rows, features]")
        return dtype

    def real(self, name: str, value: float) -> float:
        if type(value) is float or type(value) is int:
            return float(value)
        self.check_untracked(name, value)
        try:
            return float(value)
        except (TypeError, ValueError, RuntimeError):
            raise self.error(f"{name} is {value!r}; it must be a number", TypeError) from None

    def count(self, name: str, value: float, least: int = 0) -> int:
        if self.is_abstract:
            return value  # type: ignore[return-value]  # Converting would fix a symbolic size.
        number = self.real(name, value)
        if not (least <= number < 2**31 and number.is_integer()):
            raise self.error(f"{name} is {value}; it must be a whole number from {least} to 2^31-1")
        return int(number)

    def choice(self, name: str, value: str, choices: Sequence[str]) -> int:
        if value not in choices:
            raise self.error(f"{name} is {value!r}; it must be {_one_of([*map(repr, choices)])}")
        return choices.index(value)

    def workspace(self, function: str, **integers: int) -> Array:
        size = 0 if self.is_abstract else _library.workspace_bytes(function, self.device, integers)
        return self.empty((size,), "uint8") if size else None

    def launch(self, function: str, **fields: Array | float | None) -> None:
        """The fields are those that the function of this name in abi/ asks for."""
        if self.is_abstract:
            return
        if self.is_traced():
            raise self.error(
                "a tracer cannot record this function; use cukeel_kernels.torch", RuntimeError
            )
        kinds, values, addresses = [], [], []
        field: Any
        for field in fields.values():
            if field is None:
                kind, value = _library.NONE, 0
            elif kind := _NUMBERS.get(type(field), 0):
                value = field
            else:
                kind = _library.DTYPES[self.dtype_names[field.dtype]]
                address, value = self.span(field)
                addresses.append(address)
            kinds.append(kind)
            values.append(value)
        description = _library.describer(self.device, tuple(fields), tuple(kinds))(*values)
        placement = _library.placer(len(addresses))(self.place(), *addresses)
        _library.run(function, description, placement)
        self.note_launch(function, fields, kinds)

    @abc.abstractmethod
    def check_placement(self, name: str, array: Array) -> None:
        """Requires ordinary memory on the call's device."""

    @abc.abstractmethod
    def span(self, array: Array) -> tuple[int, int]:
        """The address of the first element, and the number of elements."""

    @abc.abstractmethod
    def strides(self, array: Array) -> Sequence[float]:
        """In elements. They are negative if a kernel cannot read the memory as it is."""

    @abc.abstractmethod
    def contiguous(self, array: Array) -> Array: ...

    @abc.abstractmethod
    def empty(self, shape: Shape, dtype: str = "float32") -> Array: ...

    def empty_strided(self, shape: Shape, strides: Sequence[float], dtype: str) -> Array:
        """The strides are those of a dense array."""
        order = sorted(range(len(shape)), key=lambda axis: -strides[axis])
        array = self.empty([shape[axis] for axis in order], dtype)
        return array.transpose([order.index(axis) for axis in range(len(shape))])

    @abc.abstractmethod
    def empty_like(self, array: Array) -> Array:
        """`array` is dense, and the result has its layout."""

    @abc.abstractmethod
    def copy(self, array: Array) -> Array:
        """A contiguous one."""

    @abc.abstractmethod
    def assign(self, target: Array, source: Array) -> None: ...

    @abc.abstractmethod
    def equal(self, first: Array, second: Array) -> bool: ...

    def check_writable(self, name: str, array: Array) -> None:
        if any(
            stride == 0 and array.shape[axis] > 1 for axis, stride in enumerate(self.strides(array))
        ) and math.prod(array.shape):
            raise self.error(f"{name} is a broadcast view, so its elements share memory")

    def check_untracked(self, name: str, value: object) -> None:
        """Refuses what autograd follows, since it would lose sight of it here."""
        return

    def is_traced(self) -> bool:
        """Whether a tracer is at work, which would see the allocations and miss the kernel."""
        return False

    def mark_changed(self, array: Array) -> None:
        """Tells the library of a write to an array of the caller's."""
        return

    def version(self, array: Array) -> int:
        """Changes with most writes to the array, if this library counts them."""
        return 0

    def note_launch(self, function: str, fields: dict[str, Any], kinds: list[int]) -> None:
        return

    def place(self) -> int:
        """The stream on a GPU. On the CPU the most threads, or 0 for one for each core."""
        return self.stream()

    # The rest matters only on a GPU.

    def stream(self) -> int:
        return 0

    def synchronize(self) -> None:
        return

    def is_capturing(self) -> bool:
        """Whether the call is being recorded in a CUDA graph."""
        return False

    def queue_assertion(self, first: Array, second: Array, message: str) -> bool:
        """Has the GPU check that two arrays are equal, if this library can."""
        return False

    def pool(self) -> Callable[[int], Array] | None:
        """What allocates the bytes of a plan, if the plan is not to do so itself."""
        return None

    def mark_in_use(self, block: Array) -> None:
        """Keeps a block of the pool from being reused while this stream still reads it."""
        return
