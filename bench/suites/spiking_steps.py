"""Whole calls and whole training steps of spiking networks, beside SpikingJelly and plain ReLU.

It needs cukeel-kernels and SpikingJelly 2.0.0 installed.
"""

import importlib
import importlib.util
import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

from harness import Report, Unavailable
from harness.gpu import Gpu, torch

OURS, OWN, BOUND = "cukeel", "SpikingJelly", "ReLU"
SMALL = (4, 1024)
STEPS, CLASSES = 16, 10
Call = Callable[[], object]


class PythonRelu(torch.autograd.Function):
    """The least that an operation with a gradient can cost from Python."""

    @staticmethod
    def forward(ctx: Any, x: Any) -> Any:
        ctx.save_for_backward(y := x.relu())
        return y

    @staticmethod
    def backward(ctx: Any, gradient: Any) -> Any:
        return torch.ops.aten.threshold_backward.default(gradient, *ctx.saved_tensors, 0)


class Jelly:
    """Nodes with SpikingJelly's own kernels and with the drop-in, in one process."""

    def __init__(self) -> None:
        base = "spikingjelly.activation_based"
        self._neuron, self._functional, self._surrogate = (
            importlib.import_module(f"{base}.{name}")
            for name in ("neuron", "functional", "surrogate")
        )
        own = inspect.unwrap(self._functional.lif_multi_step)  # Another suite may have patched it.
        importlib.import_module("cukeel_kernels").patch()
        self._functions = {OWN: own, OURS: self._functional.lif_multi_step, BOUND: own}

    def use(self, contender: str) -> None:
        vars(self._functional)["lif_multi_step"] = self._functions[contender]

    def node(self, contender: str, dtype: Any) -> Any:
        if contender == BOUND:
            return torch.nn.ReLU()
        surrogate = self._surrogate.ATan()
        node = self._neuron.LIFNode(surrogate_function=surrogate, detach_reset=True, step_mode="m")
        if contender == OWN and dtype != torch.float32:  # Otherwise it loops over torch's calls.
            node._neuron_precision = dtype, "fp32", "fp32"
        return node


def one_call(report: Report, gpu: Gpu) -> None:
    ops = importlib.import_module("cukeel_kernels.torch")
    neuron = ops.Lif(surrogate="atan", detach_reset=True)
    functions = {OURS: lambda x: ops.lif(x, neuron).spike, BOUND: PythonRelu.apply}
    table = report.table(f"One LIF call {list(SMALL)}, wall time")

    def both_passes(function: Callable[[Any], Any], x: Any) -> object:
        return torch.autograd.grad(function(x), x, x)

    for case, dtype in {"float32": torch.float32, "float16 under autocast": torch.float16}.items():
        x = torch.rand(SMALL, device="cuda", dtype=dtype, requires_grad=True)
        passes: dict[str, dict[str, Call]] = {
            "forward": {name: partial(each, x) for name, each in functions.items()},
            "with backward": {name: partial(both_passes, f, x) for name, f in functions.items()},
        }
        with torch.autocast("cuda", enabled=dtype == torch.float16):
            for name, calls in passes.items():
                table.add(f"{case}, {name}", times := gpu.in_turns(calls))
                report.at_most(f"LIF over ReLU, {case}, {name}", times[OURS] / times[BOUND], 1.5)


def perceptron(node: Callable[[], Any]) -> tuple[Any, Any]:
    layers = []
    for inputs, outputs in ((784, 512), (512, 512), (512, CLASSES)):
        layers += [torch.nn.Linear(inputs, outputs), node()]
        torch.nn.init.normal_(layers[-2].weight, std=4 / inputs**0.5)
    return torch.nn.Sequential(*layers).cuda(), (torch.rand(STEPS, 64, 784) < 0.2).float().cuda()


def convolutions(node: Callable[[], Any]) -> tuple[Any, Any]:
    """In channels_last."""
    nn = torch.nn

    def over_time(*layers: Any) -> list[Any]:
        return [nn.Flatten(0, 1), *layers, nn.Unflatten(0, (STEPS, -1))]

    layers = []
    for inputs, outputs in ((3, 64), (64, 64), (64, 128), (128, 128)):
        pool = [nn.AvgPool2d(2)] if (inputs, outputs) == (64, 128) else []
        convolution = nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)
        layers += [*over_time(*pool, convolution, nn.BatchNorm2d(outputs)), node()]
    layers += over_time(nn.AvgPool2d(2), nn.Flatten(), nn.Linear(128 * 64, CLASSES))
    both: list[Any] = [nn.Sequential(*layers), torch.randn(STEPS * 32, 3, 32, 32)]
    network, x = (each.to("cuda", memory_format=torch.channels_last) for each in both)
    return network, x.unflatten(0, (STEPS, -1))


def training_step(jelly: Jelly, contender: str, make: Callable[..., Any], dtype: Any) -> Call:
    torch.manual_seed(0)
    network, x = make(partial(jelly.node, contender, dtype))
    labels = torch.randint(CLASSES, x.shape[1:2], device="cuda")
    optimizer = torch.optim.Adam(network.parameters(), 1e-4, fused=True)
    nodes = [module for module in network if hasattr(module, "reset")]

    def step() -> None:
        jelly.use(contender)
        optimizer.zero_grad()
        with torch.autocast("cuda", enabled=dtype == torch.float16):
            loss = torch.nn.functional.cross_entropy(network(x).float().mean(0), labels)
        loss.backward()
        optimizer.step()
        for node in nodes:
            node.reset()

    return step


def run(report: Report) -> None:
    for module in ("cukeel_kernels", "spikingjelly"):
        if not importlib.util.find_spec(module):
            raise Unavailable(f"{module} is not installed; see docs/drop-ins.md")
    gpu, jelly = Gpu(report), Jelly()
    one_call(report, gpu)

    table = report.table(f"Forward, backward and Adam, {STEPS} time steps, wall time")
    for case, make, dtype in (
        ("MLP, float32", perceptron, torch.float32),
        ("Four convolutions, float16, channels_last", convolutions, torch.float16),
    ):
        steps = {name: training_step(jelly, name, make, dtype) for name in (OURS, OWN, BOUND)}
        table.add(case, gpu.in_turns(steps))
    times = table.rows["MLP, float32"]
    report.at_most("MLP step through the drop-in, over ReLU", times[OURS] / times[BOUND], 1.4)
