"""The neurons beside a device copy, lava-dl and SpikingJelly."""

from harness import Report
from harness.gpu import Gpu

from . import fixed_point, lif


def run(report: Report) -> None:
    gpu = Gpu(report)
    fixed_point.run(report, gpu)
    lif.run(report, gpu)
