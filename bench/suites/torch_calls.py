"""A whole LIF call beside SpikingJelly's back ends, at a size where Python's share is large."""

import importlib
import importlib.util
from functools import partial
from typing import Any

from harness import Report, Unavailable
from harness.gpu import Gpu, torch

from .neuron import spikingjelly
from .neuron.lif import SMALL, TAU

OURS = "cukeel"


def lif(report: Report, gpu: Gpu, ops: Any) -> None:
    x = torch.rand(SMALL, device="cuda", requires_grad=True)
    v_init, grad_spike = torch.rand(SMALL[1:], device="cuda"), torch.rand_like(x)
    neuron = ops.Lif(tau=TAU)

    def ours(x: Any, v_init: Any) -> Any:
        return ops.lif(x, neuron, v_init, v_final=True).spike

    def both_passes(function: spikingjelly.Lif) -> object:
        return torch.autograd.grad(function(x, v_init), x, grad_spike)

    contenders = {OURS: ours, **spikingjelly.back_ends(report, TAU)}
    table = report.table(f"LIF {list(SMALL)} with autograd, wall time")
    forward = gpu.in_turns({name: partial(f, x, v_init) for name, f in contenders.items()})
    table.add("forward", forward)
    both = gpu.in_turns({name: partial(both_passes, f) for name, f in contenders.items()})
    table.add("forward and backward", both)
    if spikingjelly.TRITON in forward:
        ratio = forward[spikingjelly.TRITON] / forward[OURS]
        report.at_least(f"LIF forward {list(SMALL)}, whole call, over Triton", ratio, 2)


def run(report: Report) -> None:
    if not importlib.util.find_spec("cukeel_kernels"):
        raise Unavailable("it times the installed package: pip install kernels/python")
    lif(report, Gpu(report), importlib.import_module("cukeel_kernels.torch"))
