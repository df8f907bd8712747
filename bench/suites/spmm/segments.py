"""The segment mean beside a device copy and torch.segment_reduce."""

from harness import Report
from harness.gpu import Gpu, torch

from .calls import SegmentPlan, require_agreement
from .graphs import Tensor, power_law

ROWS, SEGMENTS, FEATURES = 4_000_000, 400_000, 32
SHARES_OF_A_COPY = {"forward": 90, "backward": 80}


def run(report: Report, gpu: Gpu) -> None:
    table = report.table(f"segment mean D={FEATURES}")
    for name, exponent in (("even", 0), ("skewed", 1)):
        degrees = power_law(SEGMENTS, exponent, 1)(ROWS).bincount(minlength=SEGMENTS)
        for direction, figures in time_directions(gpu, degrees).items():
            table.add(f"{name} {direction}", figures)
            label = f"segment mean, {name} {direction}"
            if name == "even":
                share = 100 * figures["copy"] / figures["cukeel"]
                report.at_least(f"{label}, of a copy", share, SHARES_OF_A_COPY[direction], "%")
            report.at_least(f"{label}, over torch", figures["torch"] / figures["cukeel"], 1)


def time_directions(gpu: Gpu, degrees: Tensor) -> dict[str, dict[str, float]]:
    plan = SegmentPlan(ROWS, degrees)
    x = torch.randn(ROWS, FEATURES, device="cuda", requires_grad=True)
    grad_y = torch.randn(SEGMENTS, FEATURES, device="cuda")
    y, grad_x = torch.empty_like(grad_y), torch.empty_like(x)

    def mean() -> Tensor:
        return torch.segment_reduce(x, "mean", lengths=degrees, unsafe=True, initial=0)

    their_y = mean()

    def gradient() -> Tensor:
        return torch.autograd.grad(their_y, x, grad_y, retain_graph=True)[0]

    copy = gpu.copy_time(x.nbytes + y.nbytes)
    calls = {
        "forward": (plan.forward(x, y), mean),
        "backward": (plan.backward(grad_y, grad_x), gradient),
    }
    figures = {
        direction: {"cukeel": gpu.time(ours), "torch": gpu.time(theirs), "copy": copy}
        for direction, (ours, theirs) in calls.items()
    }
    require_agreement("the segment mean", y, their_y.detach())
    require_agreement("the segment mean's gradient", grad_x, gradient())
    return figures
