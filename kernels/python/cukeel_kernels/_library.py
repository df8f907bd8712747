"""The shared library, and the calling convention of abi/call.hpp."""

from __future__ import annotations

import ctypes
import functools
import struct
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import _load_failure

CPU = -1
# cukeel::abi::Kind
DTYPES = {
    "float32": 0,
    "float64": 1,
    "float16": 2,
    "bfloat16": 3,
    "int32": 4,
    "int64": 5,
    "uint8": 6,
}
NONE, INTEGER, REAL = 7, 8, 9

# By cukeel::StatusCode.
_ERRORS: dict[int, type[Exception]] = {1: ValueError, 4: MemoryError}


@functools.cache
def _library() -> ctypes.CDLL:
    # An editable install has two folders: the source's and the library's.
    for folder in sys.modules["cukeel_kernels"].__path__:
        if (path := Path(folder, "libcukeel_kernels.so")).exists():
            try:
                return ctypes.CDLL(str(path))
            except OSError as error:
                raise ImportError(_load_failure.explain(path, error)) from None
    raise ImportError(
        f"{Path(__file__).parent} is the source of cukeel_kernels, with no library. "
        "Run `pip install ./kernels/python` in the checkout, and start Python in another folder."
    )


@functools.cache
def function(name: str, result: Any = ctypes.c_int) -> Any:
    found = _library()[f"cukeel_{name}"]
    found.restype = result
    return found


@functools.cache
def describer(device: int, names: tuple[str, ...], kinds: tuple[int, ...]) -> Callable[..., bytes]:
    """Packs a Description from a value for each of these fields."""
    labels, slot = b"", 0
    for name, kind in zip(names, kinds):
        labels += struct.pack("24sqq", name.encode(), kind, slot)
        slot += kind not in (NONE, INTEGER, REAL)
    values = "".join("d" if kind == REAL else "q" for kind in kinds)
    pack = struct.Struct(f"qq{len(labels)}s{values}").pack
    return functools.partial(pack, len(names), device, labels)


@functools.cache
def placer(arrays: int) -> Callable[..., bytes]:
    """Packs a Placement from the stream or the threads, and the address of each array."""
    return struct.Struct(f"{1 + arrays}Q").pack


def run(name: str, description: bytes, placement: bytes) -> None:
    if code := function(name)(description, placement):
        message = function("last_error", ctypes.c_char_p)().decode()
        raise _ERRORS.get(code, RuntimeError)(message)


def workspace_bytes(name: str, device: int, integers: dict[str, int]) -> int:
    description = describer(device, tuple(integers), (INTEGER,) * len(integers))(*integers.values())
    size: int = function(f"{name}_workspace", ctypes.c_int64)(description, placer(0)(0))
    return size
