"""Whole training steps of two-layer graph networks, beside cuSPARSE, index_add and PyG.

It needs cukeel-kernels installed, and takes PyG if that is there.
"""

import importlib
import importlib.util
import inspect
import itertools
import types
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from harness import Report, Unavailable, public_graphs
from harness.gpu import Gpu, torch

OURS, KEPT, SCATTER, PYG = "cukeel", "cuSPARSE", "index_add", "PyG"
SIZES = (128, 256, 40)
BATCHES = 24
LARGE = 1_000_000
Tensor = Any
Step = Callable[[], object]


class Graph(NamedTuple):
    indices: Tensor
    values: Tensor
    rows: int
    columns: int

    def index_add(self, x: Tensor) -> Tensor:
        messages = self.values[:, None] * x.index_select(0, self.indices[1])
        return x.new_zeros(self.rows, x.shape[1]).index_add_(0, self.indices[0], messages)

    def csr(self, dtype: Any) -> Tensor:
        rows, columns = self.indices.int()
        offsets = torch.searchsorted(rows, torch.arange(self.rows + 1, device="cuda").int()).int()
        shape = self.rows, self.columns
        return torch.sparse_csr_tensor(offsets, columns, self.values.to(dtype), shape)


class SymmetricProduct(torch.autograd.Function):
    """cuSPARSE at its best from torch: the matrix is its own transpose, so none is made."""

    @staticmethod
    def forward(ctx: Any, matrix: Tensor, x: Tensor) -> Tensor:
        ctx.matrix = matrix
        return matrix @ x

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        return None, ctx.matrix @ gradient


def fixed_graphs(report: Report) -> Iterator[tuple[str, Graph]]:
    """With GCN's loops and weights."""
    all_edges = public_graphs.load(report)
    for nodes, count in ((169_343, 1_166_243), (1_000_000, 8_000_000)):
        skewed = (nodes * torch.rand(count, device="cuda") ** 3).long()
        ends = torch.stack([skewed, torch.randint_like(skewed, nodes)])
        all_edges[f"random, {nodes:,} nodes"] = torch.randperm(nodes, device="cuda")[ends]
    for name, edges in all_edges.items():
        nodes, keys = public_graphs.undirected_keys(edges)
        indices = torch.stack([keys // nodes, keys % nodes])
        yield name, Graph(indices, indices[0].bincount().rsqrt()[indices].prod(0), nodes, nodes)


def trainer(layers: Any, network: Callable[[], Tensor], rows: int, dtype: Any) -> Step:
    labels = torch.randint(SIZES[-1], (rows,), device="cuda")
    optimizer = torch.optim.Adam(layers.parameters(), 1e-4, fused=True)

    def step() -> None:
        optimizer.zero_grad()
        with torch.autocast("cuda", torch.bfloat16, enabled=dtype == torch.bfloat16):
            loss = torch.nn.functional.cross_entropy(network(), labels)
        loss.backward()
        optimizer.step()

    return step


def two_layers(make: Callable[[int, int], Any]) -> Any:
    return torch.nn.ModuleList(map(make, SIZES, SIZES[1:])).cuda()


class Comparison:
    def __init__(self, report: Report, gpu: Gpu, title: str) -> None:
        self._gpu = gpu
        self.times, self.peaks = (
            report.table(f"{title}, wall time"),
            report.table(f"{title}, peak", "MB"),
        )

    def add(self, case: str, steps: dict[str, Step]) -> tuple[float, float]:
        """Gives our time and our peak of memory, each over the other contender's."""
        self.times.add(case, self._gpu.in_turns(steps))
        self.peaks.add(case, {name: peak_megabytes(step) for name, step in steps.items()})
        (ours, theirs), (our_peak, their_peak) = (
            table.rows[case].values() for table in (self.times, self.peaks)
        )
        return ours / theirs, our_peak / their_peak


def peak_megabytes(step: Step) -> float:
    """As requested. How far the allocator rounds a block up depends on what has run before."""
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_stats()["requested_bytes.all.current"]
    step()
    return float(torch.cuda.memory_stats()["requested_bytes.all.peak"] - before) / 1e6


def gcn_step(product: Callable[[Tensor], Tensor], x: Tensor, dtype: Any) -> Step:
    layers = two_layers(torch.nn.Linear)
    return trainer(layers, lambda: product(layers[1](product(layers[0](x)).relu())), len(x), dtype)


def fixed(report: Report, gpu: Gpu, ops: Any, graphs: dict[str, Graph]) -> None:
    comparison = Comparison(report, gpu, "GCN on a fixed graph")
    for name, graph in graphs.items():
        x = torch.randn(graph.rows, SIZES[0], device="cuda")
        ours = partial(ops.spmm, ops.Frozen(graph.indices), graph.values)
        for dtype in (torch.float32, torch.bfloat16)[: 1 + (graph.rows > 100_000)]:
            products = {OURS: ours, KEPT: partial(SymmetricProduct.apply, graph.csr(dtype))}
            case = f"{name}, {str(dtype)[6:]}"
            time, peak = comparison.add(
                case, {n: gcn_step(p, x, dtype) for n, p in products.items()}
            )
            report.at_most(f"{case}: time over cuSPARSE's", time, 1)
            report.at_most(f"{case}: peak over cuSPARSE's", peak, 1)


def sampled(graph: Graph, seeds: Tensor, fanout: int) -> tuple[Graph, Tensor]:
    """Draws `fanout` neighbours for each seed. Also gives the nodes that are the columns."""
    first, end = (torch.searchsorted(graph.indices[0], seeds + each)[:, None] for each in (0, 1))
    picks = first + torch.randint(2**40, (len(seeds), fanout), device="cuda") % (end - first)
    nodes, columns = graph.indices[1, picks.ravel()].unique(return_inverse=True)
    rows = torch.arange(len(seeds), device="cuda").repeat_interleave(fanout)
    values = torch.full(rows.shape, 1 / fanout, device="cuda")
    return Graph(torch.stack([rows, columns]), values, len(seeds), len(nodes)), nodes


def mini_batch(graph: Graph) -> tuple[Graph, Graph]:
    top, nodes = sampled(graph, torch.randperm(graph.rows, device="cuda")[:1024], 10)
    return sampled(graph, nodes, 15)[0], top


def point_clouds() -> Graph:
    """32 clouds of 1,024 points with 20 neighbours each."""
    rows = torch.arange(32768, device="cuda").repeat_interleave(20)
    indices = torch.stack([rows, rows // 1024 * 1024 + torch.randint_like(rows, 1024)])
    return Graph(indices, torch.full(rows.shape, 0.05, device="cuda"), 32768, 32768)


def batch_step(product: Callable[[Graph, Tensor], Tensor], batches: list[Any]) -> Step:
    layers, turns = two_layers(torch.nn.Linear), itertools.cycle(batches)
    x = torch.randn(max(first.columns for first, _ in batches), SIZES[0], device="cuda")

    def network() -> Tensor:
        first, second = next(turns)
        return layers[1](product(second, layers[0](product(first, x[: first.columns])).relu()))

    return trainer(layers, network, batches[0][1].rows, torch.float32)


def used_once(report: Report, gpu: Gpu, ops: Any, graphs: dict[str, Graph]) -> None:
    comparison = Comparison(report, gpu, "A new graph at each step")
    makers: dict[str, Any] = {name: partial(mini_batch, graph) for name, graph in graphs.items()}
    products: dict[str, Callable[[Graph, Tensor], Tensor]] = {
        OURS: lambda graph, x: ops.spmm(graph.indices, graph.values, x, rows=graph.rows),
        SCATTER: Graph.index_add,
    }
    for name, make in {**makers, "point clouds": lambda: (point_clouds(), point_clouds())}.items():
        batches = [make() for _ in range(BATCHES)]
        time, peak = comparison.add(name, {n: batch_step(p, batches) for n, p in products.items()})
        report.at_most(f"{name}, new graphs: time over index_add's", time, 1)
        report.at_most(f"{name}, new graphs: peak over index_add's", peak, 0.5)


def pyg_step(make: Callable[[int, int], Any], graph: Graph, weighs: bool, contender: str) -> Step:
    layers, x = two_layers(make), torch.randn(graph.rows, SIZES[0], device="cuda")
    for layer in layers if contender == PYG else ():
        layer.propagate = types.MethodType(type(layer).propagate, layer)
    gcn = vars(importlib.import_module("torch_geometric.nn.conv.gcn_conv"))
    ours = gcn["gcn_norm"]
    gcn_norm = inspect.unwrap(ours) if contender == PYG else ours
    edges = (graph.indices, graph.values) if weighs else (graph.indices,)

    def network() -> Tensor:
        gcn["gcn_norm"] = gcn_norm
        y = layers[1](layers[0](x, *edges).relu(), *edges)
        gcn["gcn_norm"] = ours
        return y

    return trainer(layers, network, graph.rows, torch.float32)


def through_pyg(report: Report, gpu: Gpu, graphs: dict[str, Graph]) -> None:
    importlib.import_module("cukeel_kernels").patch()
    nn = importlib.import_module("torch_geometric.nn")
    kinds: dict[str, Any] = {
        "GCNConv": nn.GCNConv,
        "GCNConv, cached": partial(nn.GCNConv, cached=True),
        "GCNConv, weighted": nn.GCNConv,
        "GCNConv, weighted and not normalised": partial(nn.GCNConv, normalize=False),
        "SAGEConv": nn.SAGEConv,
        "GINConv": lambda *sizes: nn.GINConv(torch.nn.Linear(*sizes)),
    }
    comparison = Comparison(report, gpu, "PyG's layers")
    for (name, graph), (kind, make) in itertools.product(graphs.items(), kinds.items()):
        case, is_large = f"{name}, {kind}", len(graph.values) >= LARGE
        steps = {name: pyg_step(make, graph, "weighted" in kind, name) for name in (OURS, PYG)}
        time, peak = comparison.add(case, steps)
        report.at_least(f"{case}: speed over PyG's", 1 / time, 3 if is_large else 1)
        if is_large:
            report.at_least(f"{case}: PyG's peak over ours", 1 / peak, 3)


def run(report: Report) -> None:
    if not importlib.util.find_spec("cukeel_kernels"):
        raise Unavailable("it times the installed package: pip install kernels/python")
    warnings.filterwarnings("ignore", "Sparse (CSR tensor support|invariant checks)")
    gpu, ops = Gpu(report), importlib.import_module("cukeel_kernels.torch")
    graphs = dict(fixed_graphs(report))
    fixed(report, gpu, ops, graphs)
    used_once(report, gpu, ops, graphs)
    if importlib.util.find_spec("torch_geometric"):
        # On the largest, PyG's own messages would take most of a card's memory.
        through_pyg(report, gpu, {n: g for n, g in graphs.items() if len(g.values) < 10 * LARGE})
    else:
        report.note("PyG is not installed, so the drop-in was not timed.")
