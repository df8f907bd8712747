"""The fixed-point neurons."""

from harness import Report
from harness.gpu import Gpu

from .calls import OURS, percent_of_copy
from .lava_dl import LAVA_DL, LavaCall, LavaDl
from .signals import LARGE, Operation, awkward_sizes

ROTATION = "sin_decay cos_decay state_re state_im"
ADAPTATION = "ref_state ref_decay th_state th_decay"


def lava(module: str, function: str, arguments: str) -> LavaCall:
    return LavaCall(f"neuron/dynamics/{module}", function, arguments)


OPERATIONS = {
    "leaky_integrator": Operation(
        "leaky_integrator",
        "x y",
        "decay state",
        lava("leaky_integrator", "fwd", "x decay state threshold scale"),
    ),
    "leaky_integrator_backward": Operation(
        "leaky_integrator_backward",
        "y grad_y grad_x",
        "decay grad_decay",
        lava("leaky_integrator", "bwd", "grad_y y decay"),
    ),
    "resonator": Operation(
        "resonator",
        "x_re x_im y_re y_im",
        ROTATION,
        lava("resonator", "fwd", f"x_re x_im {ROTATION} threshold scale"),
    ),
    "resonator_backward": Operation(
        "resonator_backward",
        "y_re y_im grad_y_re grad_y_im grad_x_re grad_x_im",
        "sin_decay cos_decay grad_sin_decay grad_cos_decay",
        lava("resonator", "bwd", "grad_y_re grad_y_im y_re y_im sin_decay cos_decay"),
    ),
    "adaptive_threshold": Operation(
        "adaptive_threshold",
        "x th ref",
        ADAPTATION,
        lava("adaptive_threshold", "fwd", f"x {ADAPTATION} th_step th0 scale"),
    ),
    "adaptive_phase_th": Operation(
        "adaptive_phase_th",
        "x_re x_im th ref",
        f"state_im {ADAPTATION}",
        lava("adaptive_phase_th", "fwd", f"x_re x_im state_im {ADAPTATION} th_step th0 scale"),
    ),
    "adaptive_resonator": Operation(
        "adaptive_resonator",
        "x_re x_im y_re y_im th ref",
        f"{ROTATION} {ADAPTATION}",
        lava(
            "adaptive_resonator",
            "fwd",
            "x_re x_im sin_decay cos_decay ref_decay th_decay state_re state_im ref_state th_state "
            "th_step th0 scale",
        ),
    ),
}
SHARE_OF_COPY = {"leaky_integrator": 85, "leaky_integrator_backward": 85, "resonator": 75}
OTHERS_SHARE_OF_COPY = 70
TIMES_LAVA_DL = {
    ("leaky_integrator", (32, 512, 300)): 6,
    ("leaky_integrator", (8, 256, 16384)): 12,
    ("leaky_integrator_backward", (8, 256, 16384)): 30,
}


def run(report: Report, gpu: Gpu) -> None:
    peer = LavaDl(report, (operation.lava_dl for operation in OPERATIONS.values()))
    for shape in (LARGE, (128, 16384, 128)):
        table = report.table(str(shape))
        for name, operation in OPERATIONS.items():
            figures = operation.measure(gpu, peer, shape)
            table.add(name, figures)
            wanted = SHARE_OF_COPY.get(name, OTHERS_SHARE_OF_COPY)
            report.at_least(f"{name} {shape}, of a copy", percent_of_copy(figures), wanted, "%")

    table = report.table("Too few rows to fill the card")
    for (name, shape), wanted in TIMES_LAVA_DL.items():
        figures = OPERATIONS[name].measure(gpu, peer, shape)
        table.add(f"{name} {shape}", figures)
        if LAVA_DL in figures:
            report.at_least(
                f"{name} {shape}, over lava-dl", figures[LAVA_DL] / figures[OURS], wanted
            )
    awkward_sizes(report, gpu, OPERATIONS)
