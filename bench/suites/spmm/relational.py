"""rspmm on a knowledge graph, at the width that NBFNet trains with."""

from typing import Any

from harness import Report
from harness.gpu import Gpu, torch

from . import graphs
from .calls import SparsePlan, require_agreement

FEATURES = 2048
# TorchDrug 0.2.1 on an H200, for a run on that card in which it is not installed.
TORCHDRUG_ON_H200 = {"add forward": 3246.0, "add backward": 8232.0}


def run(report: Report, gpu: Gpu, torchdrug: Any) -> None:
    table = report.table(f"rspmm D={FEATURES}")
    plan = SparsePlan(graphs.knowledge_graph())
    for reduce in ("add", "max"):
        for case, figures in time_reduction(gpu, torchdrug, plan, reduce).items():
            table.add(f"{reduce} {case}", figures)

    if not torchdrug:
        if "H200" not in report.machine:
            return
        report.note("The rspmm targets use TorchDrug's times from an earlier run on an H200.")
    for case, recorded in TORCHDRUG_ON_H200.items():
        row = table.rows[case]
        gain = row.get("TorchDrug", recorded) / row["cukeel"]
        report.at_least(f"rspmm {case} over TorchDrug", gain, 5)


def time_reduction(
    gpu: Gpu, torchdrug: Any, plan: SparsePlan, reduce: str
) -> dict[str, dict[str, float]]:
    """Plain backward gives the gradients of x and relation: such a graph has fixed values."""
    graph = plan.graph
    x, grad_y = graph.features(FEATURES), graph.features(FEATURES)
    relation = torch.randn(graph.relations, FEATURES, device="cuda")
    y, grad_x, grad_relation, grad_values = map(torch.empty_like, (x, x, relation, graph.values))
    arrays = {"relation": relation, "y": y, "grad_y": grad_y}
    arrays |= {"grad_x": grad_x, "grad_relation": grad_relation}
    ours = {
        "forward": plan.forward(x, y, reduce, relation),
        "backward": plan.backward(x, reduce, **arrays),
        "backward with values": plan.backward(x, reduce, grad_values=grad_values, **arrays),
    }
    figures = {case: {"cukeel": gpu.time(call)} for case, call in ours.items()}
    if not torchdrug:
        return figures

    forward = getattr(torchdrug, f"rspmm_{reduce}_mul_forward_cuda")
    backward = getattr(torchdrug, f"rspmm_{reduce}_mul_backward_cuda")
    fixed, learnt = graph.coo(), graph.coo().requires_grad_()
    theirs = {
        "forward": lambda: forward(fixed, relation, x),
        "backward": lambda: backward(fixed, relation, x, y, grad_y),
        "backward with values": lambda: backward(learnt, relation, x, y, grad_y),
    }
    with torch.no_grad():
        for case, call in theirs.items():
            figures[case]["TorchDrug"] = gpu.time(call)
        sparse, their_relation, their_x = backward(learnt, relation, x, y, grad_y)
    require_agreement("rspmm's gradient of values", grad_values, sparse._values())
    require_agreement("rspmm's gradient of relation", grad_relation, their_relation)
    require_agreement("rspmm's gradient of x", grad_x, their_x)
    return figures
