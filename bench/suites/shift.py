"""shift, delay and fir beside a device copy and lava-dl."""

from harness import Report
from harness.gpu import Gpu

from .neuron.calls import percent_of_copy
from .neuron.lava_dl import LavaCall, LavaDl
from .neuron.signals import LARGE, Operation, awkward_sizes

OPERATIONS = {
    "shift per neuron": Operation(
        "neuron_shift",
        "x y",
        "amounts",
        LavaCall("utils/time/shift", "shift", "x amounts sampling_time"),
    ),
    "delay_backward": Operation("delay_backward", "y grad_y grad_x", "delays grad_delays"),
    "fir, 2 taps": Operation(
        "fir", "x y", "taps", LavaCall("utils/filter/conv", "fwd", "x taps sampling_time")
    ),
}
SHIFT_SHARE_OF_COPY = 90


def run(report: Report) -> None:
    gpu = Gpu(report)
    peer = LavaDl(report, (operation.lava_dl for operation in OPERATIONS.values()))
    for shape in (LARGE, (128, 16384, 128), (32, 512, 300)):
        table = report.table(str(shape))
        for name, operation in OPERATIONS.items():
            table.add(name, operation.measure(gpu, peer, shape))
        if shape == LARGE:
            share = percent_of_copy(table.rows["shift per neuron"])
            report.at_least(f"shift per neuron {shape}, of a copy", share, SHIFT_SHARE_OF_COPY, "%")
    awkward_sizes(report, gpu, OPERATIONS)
