"""cukeel and cuSPARSE on PyTorch tensors. A Call has its memory ready, so it only queues work."""

import ctypes
import functools
import weakref
from collections.abc import Callable

from harness import native
from harness.gpu import torch

from .graphs import Graph, Tensor

Call = Callable[[], object]

REDUCTIONS = ("add", "min", "max")
CUSPARSE_ALGORITHMS = ("cuSPARSE default", "ALG1", "ALG2", "ALG3")


@functools.cache
def library() -> ctypes.CDLL:
    return native.load("spmm")


def invoke(name: str, *arguments: object) -> None:
    """A tensor, or None, becomes a reference to a cukeel::Span; an int becomes an int64_t."""

    def converted(argument: Tensor) -> object:
        if argument is None:
            return (ctypes.c_int64 * 2)()
        if isinstance(argument, torch.Tensor):
            return (ctypes.c_int64 * 2)(argument.data_ptr(), argument.numel())
        return ctypes.c_int64(argument) if isinstance(argument, int) else argument

    function = getattr(library(), name)
    function.restype = ctypes.c_char_p
    stream = ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)
    if error := function(stream, *map(converted, arguments)):
        raise RuntimeError(f"{name}: {error.decode()}")


def scratch(size: int) -> Tensor:
    return torch.empty(size, dtype=torch.uint8, device="cuda")


class Plan:
    def __init__(self) -> None:
        self.handle = ctypes.c_void_p()
        invoke("create_plans", ctypes.byref(self.handle))
        weakref.finalize(self, invoke, "destroy_plans", self.handle)

    def sizes(self, features: int = 0) -> list[int]:
        """Bytes of workspace, number of arranged values, and bytes of the plan."""
        sizes = [ctypes.c_int64() for _ in range(3)]
        invoke("sizes", self.handle, features, *map(ctypes.byref, sizes))
        return [size.value for size in sizes]

    def bound(self, name: str, features: int, *arguments: object) -> Call:
        workspace = scratch(self.sizes(features)[0])
        return lambda: invoke(name, self.handle, features, *arguments, workspace)


class SparsePlan(Plan):
    def __init__(self, graph: Graph, tensor_cores: bool = False) -> None:
        super().__init__()
        self.graph, self.tensor_cores = graph, tensor_cores
        self.build(graph.offsets, None, graph.columns, forward_only=False, pooled=False)

    def build(
        self, offsets: Tensor, rows: Tensor, columns: Tensor, forward_only: bool, pooled: bool
    ) -> None:
        shape = (self.graph.nodes, self.graph.nodes, self.graph.relations)
        indices = (offsets, rows, columns, self.graph.relation_indices)
        invoke(
            "build_sparse", self.handle, *shape, *indices, forward_only, pooled, self.tensor_cores
        )

    def arranged_values(self) -> Tensor:
        arranged = torch.empty(self.sizes()[1], device="cuda")
        invoke("arrange", self.handle, self.graph.values, arranged)
        return arranged

    def forward(self, x: Tensor, y: Tensor, reduce: str = "add", relation: Tensor = None) -> Call:
        inputs = (REDUCTIONS.index(reduce), self.graph.values, x, relation)
        return self.bound("forward", x.shape[1], *inputs, y)

    def forward_in_16_bits(self, x: Tensor, y: Tensor) -> Call:
        arguments = x.dtype == torch.bfloat16, self.graph.values, x, y
        return self.bound("forward_in_16_bits", x.shape[1], *arguments)

    def backward_in_bfloat16(self, grad_y: Tensor, grad_x: Tensor) -> Call:
        arrays = self.graph.values, grad_y, grad_x
        return self.bound("backward_in_bfloat16", grad_y.shape[1], *arrays)

    def backward(self, x: Tensor, reduce: str = "add", **arrays: Tensor) -> Call:
        inputs = (REDUCTIONS.index(reduce), self.graph.values, x)
        names = ("relation", "arranged", "y", "grad_y", "grad_values", "grad_x", "grad_relation")
        return self.bound("backward", x.shape[1], *inputs, *map(arrays.get, names))


class SegmentPlan(Plan):
    def __init__(self, rows: int, degrees: Tensor) -> None:
        super().__init__()
        invoke("build_segments", self.handle, rows, degrees.int())

    def forward(self, x: Tensor, y: Tensor) -> Call:
        return self.bound("mean_forward", x.shape[1], x, y)

    def backward(self, grad_y: Tensor, grad_x: Tensor) -> Call:
        return lambda: invoke("mean_backward", self.handle, grad_y.shape[1], grad_y, grad_x)


class Cusparse:
    """y = graph @ x. The arrays must outlive it."""

    def __init__(self, algorithm: str, graph: Graph, x: Tensor, y: Tensor) -> None:
        self.handle, size = ctypes.c_void_p(), ctypes.c_size_t()
        results = (ctypes.byref(self.handle), ctypes.byref(size))
        arrays = (graph.offsets, graph.columns, graph.values, x, y)
        element = (torch.float32, torch.float16, torch.bfloat16).index(x.dtype)
        index = CUSPARSE_ALGORITHMS.index(algorithm)
        invoke("cusparse_create", *results, index, element, x.shape[1], *arrays)
        weakref.finalize(self, invoke, "cusparse_destroy", self.handle)
        self.workspace = scratch(size.value)
        self.preprocess()

    def preprocess(self) -> None:
        invoke("cusparse_preprocess", self.handle, self.workspace)

    def multiply(self) -> None:
        invoke("cusparse_multiply", self.handle, self.workspace)


def require_agreement(what: str, ours: Tensor, theirs: Tensor, tolerance: float = 1e-4) -> None:
    """A time means nothing unless the result is right. NaN fails."""
    error, scale = float((ours - theirs).abs().max()), float(theirs.abs().max())
    if not error <= tolerance * scale:
        raise RuntimeError(f"{what}: cukeel is off by {error:.3g} in results of up to {scale:.3g}")
