"""spmm on three graphs at four widths, beside cuSPARSE, PyTorch and TorchDrug."""

import statistics
from typing import Any

from harness import Report, public_graphs
from harness.gpu import Gpu, torch

from . import graphs
from .calls import CUSPARSE_ALGORITHMS, REDUCTIONS, Cusparse, SparsePlan, require_agreement
from .graphs import Graph, Tensor

FEATURES = (32, 64, 128, 256)
TYPICAL_FEATURES = 128
VECTOR_SHAPES = (20_000, 400), (131_072, 200), (500_000, 32), (2_400_000, 50), (8_000_000, 3)
"""Nodes and their mean degree."""
BEST = "best cuSPARSE"


class Products:
    def __init__(self, report: Report, gpu: Gpu, torchdrug: Any) -> None:
        self.report, self.gpu, self.torchdrug = report, gpu, torchdrug
        self.forward = report.table("forward")
        self.grad_x = report.table("gradient of x")
        self.extrema = report.table("min and max")
        self.grad_values = report.table("gradient of values")
        self.awkward = report.table("awkward cases")
        self.public = report.table("forward on public graphs")
        self.vectors = report.table("one feature on further random graphs")
        self.planning = report.table("planning, wall time")

    def run(self) -> None:
        for name, make in graphs.STANDARD.items():
            graph = make()
            plan, transposed = SparsePlan(graph), graph.transposed()
            for features in FEATURES:
                case, x = f"{name} D={features}", graph.features(features)
                self.forward.add(case, self.time_forward(plan, x))
                self.grad_x.add(case, self.time_grad_x(plan, transposed, x))
                self.extrema.add(case, self.time_extrema(plan, x))
            x = graph.features(TYPICAL_FEATURES)
            self.grad_values.add(f"{name} D={TYPICAL_FEATURES}", self.time_grad_values(plan, x))
            self.planning.add(name, self.time_planning(graph, x))
            self.report.note(
                f"The {name} graph's plan holds {plan.sizes()[2] / len(graph.values):.1f} bytes "
                "an entry."
            )
            for features in (1, 16, 100, 127) if name == "citation" else (1,):
                x = graph.features(features)
                self.awkward.add(f"{name} D={features}", self.time_forward(plan, x))

        for name, edges in public_graphs.load(self.report).items():
            plan = SparsePlan(graphs.from_keys(*public_graphs.undirected_keys(edges)))
            for features in (1, TYPICAL_FEATURES):
                x = plan.graph.features(features)
                self.public.add(f"{name} D={features}", self.time_forward(plan, x))

        for nodes, degree in VECTOR_SHAPES:
            plan = SparsePlan(graphs.skewed(nodes, nodes * degree, 0.6, 3))
            figures = self.time_forward(plan, plan.graph.features(1))
            self.vectors.add(f"{nodes:,} rows of {degree}", figures)

        star = graphs.star(1_000_000)
        figures = self.time_forward(SparsePlan(star), star.features(TYPICAL_FEATURES))
        self.awkward.add(f"one row of a million D={TYPICAL_FEATURES}", figures)
        self.add_targets()

    def time_peers(self, graph: Graph, x: Tensor, ours: Tensor) -> dict[str, float]:
        figures = {}
        for algorithm in CUSPARSE_ALGORITHMS:
            y = torch.zeros_like(x)
            figures[algorithm] = self.gpu.time(Cusparse(algorithm, graph, x, y).multiply)
            require_agreement(algorithm, ours, y)
        matrix = graph.csr()
        return {BEST: min(figures.values()), **figures, "torch": self.gpu.time(lambda: matrix @ x)}

    def time_torchdrug(self, reduce: str, graph: Graph, x: Tensor, ours: Tensor) -> float:
        call, matrix = getattr(self.torchdrug, f"spmm_{reduce}_mul_forward_cuda"), graph.coo()
        filled = graph.offsets.diff() > 0  # An empty row's huge value would hide any error.
        require_agreement(f"TorchDrug's {reduce}", ours[filled], call(matrix, x)[filled])
        return self.gpu.time(lambda: call(matrix, x))

    def time_forward(self, plan: SparsePlan, x: Tensor) -> dict[str, float]:
        y = torch.empty_like(x)
        figures = {"cukeel": self.gpu.time(plan.forward(x, y))} | self.time_peers(plan.graph, x, y)
        if self.torchdrug:
            figures["TorchDrug"] = self.time_torchdrug("add", plan.graph, x, y)
        return figures

    def time_grad_x(self, plan: SparsePlan, transposed: Graph, x: Tensor) -> dict[str, float]:
        """The peers get the transpose ready made, values included; so does the first column."""
        arrays = {"grad_y": torch.randn_like(x), "grad_x": torch.empty_like(x)}
        arranged = {"arranged": plan.arranged_values()}
        return {
            "cukeel": self.gpu.time(plan.backward(x, "add", **arrays, **arranged)),
            "with new values": self.gpu.time(plan.backward(x, "add", **arrays)),
        } | self.time_peers(transposed, arrays["grad_y"], arrays["grad_x"])

    def time_extrema(self, plan: SparsePlan, x: Tensor) -> dict[str, float]:
        y = torch.empty_like(x)
        figures = {reduce: self.gpu.time(plan.forward(x, y, reduce)) for reduce in REDUCTIONS}
        if self.torchdrug:
            figures["TorchDrug max"] = self.time_torchdrug("max", plan.graph, x, y)
        return figures

    def time_grad_values(self, plan: SparsePlan, x: Tensor) -> dict[str, float]:
        grad_y, gradient = torch.randn_like(x), torch.empty_like(plan.graph.values)
        ours = self.gpu.time(plan.backward(x, grad_y=grad_y, grad_values=gradient))
        matrix = plan.graph.csr()

        def sampled_product() -> Tensor:
            return torch.sparse.sampled_addmm(matrix, grad_y, x.T, beta=0)

        require_agreement("the gradient of values", gradient, sampled_product().values())
        return {"cukeel": ours, "torch": self.gpu.time(sampled_product)}

    def time_planning(self, graph: Graph, x: Tensor) -> dict[str, float]:
        """Each build replaces the one before, so the time includes releasing a plan."""
        plan = SparsePlan(graph)
        order = torch.randperm(len(graph.values), device="cuda")
        csr = (graph.offsets, None, graph.columns)
        shuffled = (None, graph.rows[order], graph.columns[order])
        y = torch.empty_like(x)

        def time(indices: tuple[Tensor, ...], forward_only: bool, pooled: bool) -> float:
            offsets, rows, columns = indices
            return self.gpu.wall_time(
                lambda: plan.build(offsets, rows, columns, forward_only, pooled)
            )

        return {
            "CSR": time(csr, forward_only=False, pooled=False),
            "CSR, pool": time(csr, forward_only=False, pooled=True),
            "forward only, pool": time(csr, forward_only=True, pooled=True),
            "shuffled COO, pool": time(shuffled, forward_only=False, pooled=True),
            "ALG3 preprocess": self.gpu.wall_time(Cusparse("ALG3", graph, x, y).preprocess),
        }

    def add_targets(self) -> None:
        report = self.report
        for table in (self.forward, self.grad_x):
            gains = [row[BEST] / row["cukeel"] for row in table.rows.values()]
            label = f"{table.title} over the best cuSPARSE"
            report.at_least(f"{label}, geometric mean", statistics.geometric_mean(gains), 1.5)
            report.at_least(f"{label}, worst case", min(gains), 1)
        others = [*self.awkward.rows.values(), *self.public.rows.values()]
        least = min(row[BEST] / row["cukeel"] for row in others)
        report.at_least("awkward cases and public graphs over the best cuSPARSE, worst", least, 1)
        costs = [max(row["min"], row["max"]) / row["add"] for row in self.extrema.rows.values()]
        report.at_most("min and max against add, worst case", max(costs), 1.2)
        for name, row in self.planning.rows.items():
            call = self.forward.rows[f"{name} D={TYPICAL_FEATURES}"]["cukeel"]
            for way in ("CSR", "CSR, pool"):
                report.at_most(f"planning {name} ({way}) in forward calls", row[way] / call, 5)
