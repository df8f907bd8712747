"""Calls on torch tensors, on the current stream of their device."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple

import torch

from .base import Array, Call, Shape

_DTYPES = {
    name: getattr(torch, name)
    for name in ("float16", "bfloat16", "float32", "float64", "uint8", "int32", "int64")
}

# The public way builds a Stream object, which takes as long as the rest of a launch.
current_stream: Callable[[int], int] = getattr(
    torch._C,
    "_cuda_getCurrentRawStream",
    lambda device: torch.cuda.current_stream(device).cuda_stream,
)


def is_lazy(array: Array) -> bool:
    """Whether memory does not hold the values: a conjugate's imaginary part, or sgn's gradient."""
    return bool(array.is_neg() or array._is_zerotensor())


class Launch(NamedTuple):
    function: str
    fields: dict[str, Any]
    kinds: dict[str, int]
    allocated: list[Array]
    plan: object


class _Recorder(threading.local):
    launches: list[Launch] | None = None  # A list collects this thread's.


recorder = _Recorder()


class TorchCall(Call):
    array_type = torch.Tensor
    dtype_names: ClassVar[dict[Any, str]] = {dtype: name for name, dtype in _DTYPES.items()}

    def __init__(self, operation: str, name: str, lead: Array) -> None:
        super().__init__(operation, name, lead)
        self._device = lead.device
        self._untouched: list[Array] = []  # what this call has allocated, and left to the kernel
        if lead.is_cuda:
            self.device = self._device.index
        elif lead.is_meta:
            self.is_abstract = True
        elif not lead.is_cpu:
            raise self.error(f"{name} is on {self._device}; it must be on the CPU or a CUDA GPU")

    def check_placement(self, name: str, array: Array) -> None:
        if array is not self.lead and array.device != self._device:
            raise self.error(
                f"{name} is on {array.device}, but {self.lead_name} is on {self._device}"
            )
        if array.layout is not torch.strided:
            raise self.error(f"{name} has layout {array.layout}; it must be dense", TypeError)
        if array.requires_grad and torch.is_grad_enabled():
            self.check_untracked(name, array)

    def check_untracked(self, name: str, value: object) -> None:
        if getattr(value, "requires_grad", False) and torch.is_grad_enabled():
            raise self.error(
                f"{name} requires a gradient, but would get none; detach it, or use "
                "cukeel_kernels.torch",
                TypeError,
            )

    def is_traced(self) -> bool:
        if torch.jit.is_tracing():  # type: ignore[attr-defined, no-untyped-call]
            return True
        if not (torch._C._len_torch_dispatch_stack() or torch._C._len_torch_function_stack()):
            return False
        # make_fx and torch.export have imported it, if they are at work.
        tracers = sys.modules.get("torch.fx.experimental.proxy_tensor")
        return tracers is not None and tracers.get_innermost_proxy_mode() is not None

    def mark_changed(self, array: Array) -> None:
        if not array.is_inference():
            torch.autograd.graph.increment_version(array)

    def version(self, array: Array) -> int:
        return 0 if array.is_inference() else int(array._version)

    def span(self, array: Array) -> tuple[int, int]:
        return array.data_ptr(), array.numel()

    def strides(self, array: Array) -> Sequence[float]:
        return [-1] * array.ndim if is_lazy(array) else array.stride()

    def contiguous(self, array: Array) -> Array:
        return self.copy(array) if is_lazy(array) else array.contiguous()

    def empty(self, shape: Shape, dtype: str = "float32") -> Array:
        # Given by position, the size takes longer to parse than the memory to allocate.
        return self._keep(torch.empty(size=shape, dtype=_DTYPES[dtype], device=self._device))

    def empty_strided(self, shape: Shape, strides: Sequence[Any], dtype: str) -> Array:
        return self._keep(self.lead.new_empty_strided(shape, strides, dtype=_DTYPES[dtype]))

    def empty_like(self, array: Array) -> Array:
        return self._keep(torch.empty_like(array))

    def _keep(self, array: Array) -> Array:
        if recorder.launches is not None:
            self._untouched.append(array)
        return array

    def note_launch(self, function: str, fields: dict[str, Any], kinds: list[int]) -> None:
        if recorder.launches is not None:
            launch = Launch(function, fields, dict(zip(fields, kinds)), self._untouched, self.plan)
            recorder.launches.append(launch)

    def copy(self, array: Array) -> Array:
        with torch.inference_mode(False):  # Or no later backward pass could use it.
            return array.clone(memory_format=torch.contiguous_format)

    def assign(self, target: Array, source: Array) -> None:
        self._untouched.clear()
        target.detach().copy_(source)

    def equal(self, first: Array, second: Array) -> bool:
        return bool(torch.equal(first, second))

    def place(self) -> int:
        return current_stream(self.device) if self.device >= 0 else torch.get_num_threads()

    def stream(self) -> int:
        return current_stream(self.device) if self.device >= 0 else 0

    def synchronize(self) -> None:
        if self.device >= 0:
            torch.cuda.current_stream(self.device).synchronize()

    def is_capturing(self) -> bool:
        return self.device >= 0 and torch.cuda.is_current_stream_capturing()

    def queue_assertion(self, first: Array, second: Array, message: str) -> bool:
        torch._assert_async((first == second).all(), message)
        return True

    def pool(self) -> Callable[[int], Array] | None:
        return (lambda size: self.empty((size,), "uint8")) if self.device >= 0 else None

    def mark_in_use(self, block: Array) -> None:
        block.record_stream(torch.cuda.current_stream(self.device))
