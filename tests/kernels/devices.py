"""Runs an operation on the CPU or the GPU, and checks what every operation promises.

    outputs = device.run("shift", batch=1, ..., x=x, y=Output(x.shape))
    outputs["y"]

Each array is placed between guard bands. After the call the guards and the inputs must be as they
were and every output element written; after a refused call, none. GPU work runs on a stream that
does not synchronise with the default one.
"""

import functools
import gc
import os
import weakref
from dataclasses import dataclass

import library
import numpy as np
from library import Span, StatusError

# Bytes of 0xFF are NaN in every floating-point type, so poison that is read spreads visibly.
POISON = 0xFF
# Set it to 0 under compute-sanitizer, which sees only accesses outside an allocation.
GUARD_BYTES = int(os.environ.get("CUKEEL_GUARD_BYTES", "512"))
ALIGNMENT = 256


@dataclass(frozen=True)
class Output:
    shape: tuple
    dtype: type = np.float32


@dataclass(frozen=True)
class Workspace:
    """Poisoned scratch memory, which the operation need not fill."""

    size: int


class Buffer:
    """A poisoned array in a device's memory, `offset` elements past an aligned address."""

    def __init__(self, device, shape, dtype, offset=0):
        self.device, self.shape, self.dtype = device, shape, np.dtype(dtype)
        size = int(np.prod(shape, dtype=np.int64))
        self.bytes = size * self.dtype.itemsize
        self.lead = GUARD_BYTES + offset * self.dtype.itemsize
        self.memory = device.allocate(self.lead + self.bytes + GUARD_BYTES)
        self.span = Span(self.memory.address + self.lead, size, self.dtype.itemsize)

    def write(self, array, first=0):
        self.memory.write(self.lead + first * self.dtype.itemsize, as_bytes(array))

    def read_part(self, first, count):
        item = self.dtype.itemsize
        return self.memory.read(self.lead + first * item, count * item).view(self.dtype)

    def read(self, name="the array"):
        whole = self.memory.read(0, self.lead + self.bytes + GUARD_BYTES)
        before, body, after = np.split(whole, [self.lead, self.lead + self.bytes])
        assert (before == POISON).all(), f"memory before {name} was written"
        assert (after == POISON).all(), f"memory after {name} was written"
        return body.view(self.dtype).reshape(self.shape)


def as_bytes(array):
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8)


def is_poison(array):
    return array.view(f"i{array.itemsize}") == -1


class HostMemory:
    def __init__(self, size):
        block = np.full(size + ALIGNMENT, POISON, np.uint8)
        self.block = block[-block.ctypes.data % ALIGNMENT :]
        self.address = self.block.ctypes.data

    def write(self, start, data):
        self.block[start : start + data.size] = data

    def read(self, start, size):
        return self.block[start : start + size].copy()


class GpuMemory:
    def __init__(self, size):
        self.address = library.call("allocate", bytes=size)
        weakref.finalize(self, library.call, "release", memory=Span(self.address))
        if size:
            library.call("fill", stream(), to=Span(self.address), value=POISON, bytes=size)

    def write(self, start, data):
        self.copy(self.address + start, data.ctypes.data, data.size)

    def read(self, start, size):
        data = np.empty(size, np.uint8)
        self.copy(data.ctypes.data, self.address + start, size)
        return data

    @staticmethod
    def copy(to, source, size):
        library.call("copy", stream(), to=Span(to), source=Span(source), bytes=size)


@functools.cache
def stream():
    return library.call("create_stream")


@dataclass
class Device:
    is_cuda: bool
    # Array i of a call starts offsets[i % len(offsets)] elements past an aligned address.
    offsets: tuple = (0,)
    # Captures each call in a graph and replays it.
    graph: bool = False
    # How many launches and copies the last captured call queued.
    graph_nodes: int | None = None

    def allocate(self, size):
        return GpuMemory(size) if self.is_cuda else HostMemory(size)

    def upload(self, array, offset=0):
        """Returns a Buffer, which can be an argument of any number of calls."""
        buffer = Buffer(self, array.shape, array.dtype, offset)
        buffer.write(array)
        return buffer

    def call(self, function, /, **arguments):
        """A bare call, never captured, of scalars, Spans and Buffers. Returns its result."""
        spans = {k: v.span if isinstance(v, Buffer) else v for k, v in arguments.items()}
        return library.call(function, stream() if self.is_cuda else None, **spans)

    def run(self, function, /, **arguments):
        """Returns the Outputs by name. An argument that is None is left out."""
        arguments = {name: value for name, value in arguments.items() if value is not None}
        buffers = self.place(arguments)
        outputs = [name for name in buffers if isinstance(arguments[name], Output)]

        def assert_untouched(when):
            for name in outputs:
                assert is_poison(buffers[name].read(name)).all(), f"{name} was written {when}"

        try:
            if self.graph:
                graph = self.capture(function, arguments | buffers)
                assert_untouched("outside the caller's stream")
                self.graph_nodes = self.call("replay", graph=graph)
            else:
                self.call(function, **arguments | buffers)
        except StatusError as error:
            if error.code != library.Code.CUDA_ERROR:
                assert_untouched("by a call that was refused")
            raise

        contents = {name: buffer.read(name) for name, buffer in buffers.items()}
        for name, content in contents.items():
            if name in outputs:
                assert not is_poison(content).any(), f"part of {name} was not written"
            elif isinstance(arguments[name], np.ndarray):
                unchanged = np.array_equal(as_bytes(content), as_bytes(arguments[name]))
                assert unchanged, f"the input {name} was written"
        return {name: contents[name] for name in outputs}

    def place(self, arguments):
        buffers = {}
        for name, value in arguments.items():
            offset = self.offsets[len(buffers) % len(self.offsets)]
            if isinstance(value, np.ndarray):
                buffers[name] = self.upload(value, offset)
            elif isinstance(value, Output):
                buffers[name] = Buffer(self, value.shape, value.dtype, offset)
            elif isinstance(value, Workspace):
                buffers[name] = Buffer(self, (value.size,), np.uint8)
        return buffers

    def capture(self, function, arguments):
        # Collecting an old buffer would call cudaFree, which spoils a capture.
        gc.disable()
        self.call("begin_capture")
        try:
            self.call(function, **arguments)
        finally:
            try:
                graph = Span(self.call("end_capture"))
            finally:
                gc.enable()
        return graph


CPU = Device(is_cuda=False)
GPU = Device(is_cuda=True)
GPU_MISALIGNED = Device(is_cuda=True, offsets=(1, 0, 3, 2, 1))
GPU_SHIFTED = Device(is_cuda=True, offsets=(3,))
GPU_GRAPH = Device(is_cuda=True, graph=True)
