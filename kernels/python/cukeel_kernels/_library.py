"""The shared library, and the calling convention of abi/call.hpp."""

from __future__ import annotations

import ctypes
import functools
import struct
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

CPU = -1
DTYPES = {"float32": 0, "float64": 1, "float16": 2, "bfloat16": 3}

# By cukeel::StatusCode.
_ERRORS: dict[int, type[Exception]] = {1: ValueError, 4: MemoryError}


@functools.cache
def _library() -> ctypes.CDLL:
    # An editable install has two folders: the source's and the library's.
    for folder in sys.modules["cukeel_kernels"].__path__:
        if (path := Path(folder, "libcukeel_kernels.so")).exists():
            return ctypes.CDLL(str(path))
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
def _packer(integers: int, reals: int, array_fields: int) -> Callable[..., bytes]:
    layout = struct.Struct(f"{6 + integers}q{reals}d{array_fields}Q")
    return functools.partial(layout.pack, integers, reals, array_fields // 2)


def run(
    name: str,
    place: tuple[int, int, int],
    integers: Sequence[int],
    reals: Sequence[float],
    arrays: Sequence[int],
) -> None:
    """`place` is the device, stream and threads. `arrays` has the address and size of each."""
    pack = _packer(len(integers), len(reals), len(arrays))
    if code := function(name)(pack(*place, *integers, *reals, *arrays)):
        message = function("last_error", ctypes.c_char_p)().decode()
        raise _ERRORS.get(code, RuntimeError)(message)


def workspace_bytes(name: str, integers: Sequence[int]) -> int:
    packed = struct.pack(f"{len(integers)}q", *integers)
    size: int = function(f"{name}_workspace", ctypes.c_int64)(packed)
    return size
