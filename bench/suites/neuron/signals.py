"""Measures operations on time-last signals: the fixed-point neurons, shift, delay and fir."""

from dataclasses import dataclass
from typing import Any

from harness import Report
from harness.gpu import Gpu, torch

from .calls import OURS, Arguments, Call, Figures, Shape, random_tensor
from .lava_dl import LAVA_DL, LavaCall, LavaDl

LARGE = (32, 4096, 1024)
SCALARS = {
    "threshold": 1.0,
    "scale": 4096,
    "th0": 0.75,
    "th_step": 0.25,
    "sampling_time": 1.0,
    "grad_scale": 1.0,
}
AWKWARD_LIMIT = 1.5
# A friendly shape, an awkward neighbour, and the neighbour's distance from aligned addresses.
AWKWARD = {
    "1023 steps": (LARGE, (32, 4096, 1023), 0),
    "4095 neurons": (LARGE, (32, 4095, 1024), 0),
    "misaligned": (LARGE, LARGE, 1),
    "301 steps": ((32, 512, 300), (32, 512, 301), 0),
    "193 steps": ((32, 4096, 192), (32, 4096, 193), 0),
    "129 steps": ((32, 16384, 128), (32, 16384, 129), 0),
    "37 steps": ((64, 16384, 36), (64, 16384, 37), 0),
    "5 steps": ((256, 16384, 4), (256, 16384, 5), 0),
    "1 step": ((256, 16384, 4), (256, 16384, 1), 0),
}


@dataclass(frozen=True)
class Operation:
    function: str
    signals: str
    parameters: str
    lava_dl: LavaCall | None = None

    def call(self, shape: Shape, offset: int = 0) -> Call:
        """A call with random signals and a parameter for each neuron."""
        arguments: Arguments = dict(zip(("batch", "neurons", "steps"), shape, strict=True))
        arguments |= {name: random_tensor(shape, offset=offset) for name in self.signals.split()}
        arguments |= {name: _parameter(name, shape) for name in self.parameters.split()}
        call = Call(self.function, arguments | SCALARS)
        return call.with_workspace(self.function) if "grad_" in self.parameters else call

    def measure(self, gpu: Gpu, peer: LavaDl, shape: Shape) -> Figures:
        call = self.call(shape)
        figures = call.measure(gpu)
        if self.lava_dl and peer.has(self.lava_dl):
            figures[LAVA_DL] = gpu.time(peer.bind(self.lava_dl, call.arguments))
        return figures


def _parameter(name: str, shape: Shape) -> Any:
    if "state" in name:
        return random_tensor(shape[:2])
    if name == "taps":
        return random_tensor((2,))
    # The largest sine and cosine decays still make a rotation that shrinks.
    limit = 2800 if "decay" in name else 64
    return (limit * torch.rand(shape[1], device="cuda")).floor()


def awkward_sizes(report: Report, gpu: Gpu, operations: dict[str, Operation]) -> None:
    table = report.table("Awkward sizes, time over the friendly neighbour's", "%")
    for name, operation in operations.items():
        ratios = {
            case: operation.call(shape, offset).measure(gpu)[OURS]
            / operation.call(friendly).measure(gpu)[OURS]
            for case, (friendly, shape, offset) in AWKWARD.items()
        }
        table.add(name, {case: 100 * ratio for case, ratio in ratios.items()})
        report.at_most(f"{name}, worst awkward size", max(ratios.values()), AWKWARD_LIMIT)
