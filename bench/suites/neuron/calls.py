"""Calls the neuron and shift kernels on tensors, through the library that the tests use."""

import importlib
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from harness import BENCH_DIR
from harness.gpu import Gpu, torch

sys.path.append(str(BENCH_DIR.parent / "tests" / "kernels"))
library = importlib.import_module("library")

Shape = tuple[int, ...]
Arguments = dict[str, Any]
Figures = dict[str, float]

OURS = "cukeel"
COPY = "device copy"


def random_tensor(shape: Shape, dtype: Any = torch.float32, offset: int = 0) -> Any:
    """Normal values that start `offset` elements past an aligned address."""
    return torch.randn(math.prod(shape) + offset, dtype=dtype, device="cuda")[offset:].view(shape)


@dataclass
class Call:
    function: str
    arguments: Arguments

    def bind(self) -> Callable[[], int]:
        spans = {
            name: library.Span(value.data_ptr(), value.numel(), value.element_size())
            for name, value in self.arguments.items()
            if isinstance(value, torch.Tensor)
        }
        stream = torch.cuda.current_stream().cuda_stream
        bound: Callable[[], int] = library.bind(self.function, stream, **self.arguments | spans)
        return bound

    def with_workspace(self, sized_by: str) -> "Call":
        size = Call(f"{sized_by}_workspace_bytes", self.arguments).bind()()
        workspace = torch.empty(size, dtype=torch.uint8, device="cuda")
        return Call(self.function, self.arguments | {"workspace": workspace})

    def measure(self, gpu: Gpu) -> Figures:
        """Our time, and that of a copy which moves every array of the call once."""
        moved = sum(
            value.nbytes
            for name, value in self.arguments.items()
            if isinstance(value, torch.Tensor) and name != "workspace"
        )
        return {OURS: gpu.time(self.bind()), COPY: gpu.copy_time(moved)}


def percent_of_copy(figures: Figures) -> float:
    return 100 * figures[COPY] / figures[OURS]
