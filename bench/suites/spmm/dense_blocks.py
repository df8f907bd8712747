"""Both passes in bfloat16 on graphs of dense blocks, with and without tensor cores."""

from harness import Report
from harness.gpu import Gpu, torch

from . import graphs
from .calls import SparsePlan, require_agreement
from .graphs import Tensor
from .halves import best_peer
from .products import BEST

NODES, BLOCK = 131_072, 512
DENSITIES = (0.3, 0.5, 0.8)
FEATURES = (32, 64, 256)
PLAIN, TENSOR_CORES = "plain", "tensor cores allowed"


def run(report: Report, gpu: Gpu) -> None:
    table = report.table("forward plus the gradient of x on dense blocks, in bfloat16")
    for density in DENSITIES:
        graph = graphs.communities(NODES, BLOCK, density)
        plans = {PLAIN: SparsePlan(graph), TENSOR_CORES: SparsePlan(graph, tensor_cores=True)}
        for features in FEATURES:
            x, times, results = graph.features(features).bfloat16(), {}, []
            for name, plan in plans.items():
                results.append(both := torch.empty(2, *x.shape, dtype=x.dtype, device="cuda"))
                times[name] = _time(gpu, plan, x, *both)
            require_agreement(TENSOR_CORES, results[1].float(), results[0].float(), tolerance=0.01)
            peers = map(best_peer, (gpu, gpu), (graph, graph.transposed()), (x, x), results[0])
            table.add(f"{density:.0%} full, D={features}", {**times, BEST: sum(peers)})
    cost = max(row[TENSOR_CORES] / row[PLAIN] for row in table.rows.values())
    report.at_most("dense blocks with tensor cores allowed over plain, worst", cost, 1.02)


def _time(gpu: Gpu, plan: SparsePlan, x: Tensor, y: Tensor, grad_x: Tensor) -> float:
    return gpu.time(plan.forward_in_16_bits(x, y)) + gpu.time(plan.backward_in_bfloat16(x, grad_x))
