"""Loads the bridge library and calls its functions."""

import ctypes
import enum
import fcntl
import functools
import numbers
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Code(enum.IntEnum):
    """cukeel::StatusCode."""

    OK = 0
    INVALID_ARGUMENT = 1
    NO_KERNEL_IMAGE = 2
    NO_DEVICE = 3
    OUT_OF_MEMORY = 4
    CUDA_ERROR = 5


class StatusError(Exception):
    def __init__(self, code, message):
        super().__init__(message)
        self.code = code


@dataclass(frozen=True)
class Span:
    """An array argument exactly as given, however wrong; or a bare address."""

    address: int
    size: int = 0
    item_bytes: int = 0


class Argument(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("data", ctypes.c_void_p),
        ("integer", ctypes.c_int64),
        ("real", ctypes.c_double),
        ("item_bytes", ctypes.c_int64),
    )


class Call(ctypes.Structure):
    _fields_ = (
        ("arguments", ctypes.POINTER(Argument)),
        ("argument_count", ctypes.c_int64),
        ("is_cuda", ctypes.c_int64),
        ("stream", ctypes.c_void_p),
        ("result", ctypes.c_int64),
        ("message", ctypes.c_char * 512),
    )


def build():
    """Builds the bridge for a run outside ctest, and returns its path."""
    folder = ROOT / "build" / "kernel-tests"
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for command in (
            ["cmake", "-S", ROOT, "-B", folder, "-DCMAKE_BUILD_TYPE=Release"],
            ["cmake", "--build", folder, "--target", "bridge", "--parallel", str(os.cpu_count())],
        ):
            subprocess.run(command, check=True, stdout=2)
    return folder / "tests" / "kernels" / "libbridge.so"


@functools.cache
def load():
    return ctypes.CDLL(os.environ.get("CUKEEL_BRIDGE") or str(build()))


def pack(name, value):
    if isinstance(value, Span):
        return Argument(name.encode(), value.address, value.size, 0, value.item_bytes)
    integer = int(value) if isinstance(value, numbers.Integral) else 0
    return Argument(name.encode(), None, integer, float(value), 0)


def bind(function, stream=None, /, **arguments):
    """Prepares a call of a BRIDGE_FUNCTION, on the CPU unless given a stream."""
    packed = (Argument * len(arguments))(*(pack(*item) for item in arguments.items()))
    record = Call(packed, len(packed), stream is not None, stream)
    wrapper = getattr(load(), f"bridge_{function}")

    def bound():
        code = wrapper(ctypes.byref(record))
        if code < 0:
            raise TypeError(f"{function}: {record.message.decode()}")
        if code != Code.OK:
            raise StatusError(Code(code), record.message.decode())
        return record.result

    return bound


def call(function, stream=None, /, **arguments):
    return bind(function, stream, **arguments)()


@functools.cache
def why_no_gpu():
    """None if there is a GPU. One that is there but fails is an error, not a reason to skip."""
    try:
        call("gpu_architecture")
    except StatusError as error:
        if error.code != Code.NO_DEVICE:
            raise
        return str(error).removeprefix("bridge: ")
    return None
