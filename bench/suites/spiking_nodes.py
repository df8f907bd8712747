"""SpikingJelly's nodes that are more than one step function, with the drop-in and without.

pip install kernels/python spikingjelly==2.0.0
"""

import copy
import importlib
import importlib.util
import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

from harness import Report, Unavailable
from harness.gpu import Gpu, torch

STEPS, POPULATIONS, POPULATION = 8, 32, 10
FEATURES = POPULATIONS * POPULATION
BATCHES = (32, 32768)


def run(report: Report) -> None:
    for module in ("cukeel_kernels", "spikingjelly"):
        if not importlib.util.find_spec(module):
            raise Unavailable(f"{module} is not installed; see docs/drop-ins.md")
    importlib.import_module("cukeel_kernels").patch()
    gpu, neuron = Gpu(report), importlib.import_module("spikingjelly.activation_based.neuron")
    for batch in BATCHES:
        table = report.table(f"Forward and backward, {[STEPS, batch, FEATURES]}, wall time")
        x = torch.randn(STEPS, batch, FEATURES, device="cuda", requires_grad=True)
        for name, node in _nodes(neuron).items():
            if hasattr(node, "load_colored_noise"):
                node.load_colored_noise(torch.randn(batch, STEPS, 2 * FEATURES, device="cuda"))
            both = {"cukeel": node.cuda(), "SpikingJelly": _with_its_own_code(node)}
            table.add(name, times := gpu.in_turns({k: _passes(v, x) for k, v in both.items()}))
            gain = times["SpikingJelly"] / times["cukeel"]
            report.at_least(f"{name}, a batch of {batch}, against its own code", gain, 1)


def _nodes(neuron: Any) -> dict[str, Any]:
    worths = 0.5 ** torch.arange(STEPS)
    digits = neuron.FewSpikeTable(worths, worths, worths)
    normalised = partial(neuron.MPBNLIFNode, out_features=FEATURES, step_mode="m")
    return {
        "PSN": neuron.PSN(STEPS),
        "SlidingPSN": neuron.SlidingPSN(4, step_mode="m"),
        "FewSpikeNode": neuron.FewSpikeNode(digits, step_mode="m"),
        "FewSpikeNode, single step": neuron.FewSpikeNode(digits),
        "HGNode": neuron.HGNode([digits] * 3, [0.0, 1.0], step_mode="m"),
        "DSRIFNode": neuron.DSRIFNode(STEPS),
        "DSRLIFNode": neuron.DSRLIFNode(STEPS),
        "MPBNLIFNode, training": normalised(),
        "MPBNLIFNode, evaluation": normalised().eval(),
        "NoisyCUBALIFNode": neuron.NoisyCUBALIFNode(FEATURES, T=STEPS),
        "NoisyILCCUBALIFNode": neuron.NoisyILCCUBALIFNode(POPULATIONS, POPULATION, T=STEPS),
        "ILCIFNode": neuron.ILCIFNode(POPULATIONS, POPULATION),
        "ILCCUBALIFNode": neuron.ILCCUBALIFNode(POPULATIONS, POPULATION),
    }


def _with_its_own_code(node: Any) -> Any:
    kind, own = type(node), copy.deepcopy(node)
    methods = {name: inspect.unwrap(f) for name, f in vars(kind).items() if inspect.isfunction(f)}
    own.__class__ = type(kind.__name__, (kind,), methods)
    return own


def _passes(node: Any, x: Any) -> Callable[[], None]:
    writes_to_its_input = type(node).__name__.startswith("ILC")

    def both() -> None:
        torch.autograd.grad(node(x.clone() if writes_to_its_input else x), x, x)
        if hasattr(node, "reset"):
            node.reset()

    return both
