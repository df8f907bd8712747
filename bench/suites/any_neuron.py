"""The neurons that cukeel_add_neuron builds, against a copy and SpikingJelly 2.0.0's kernels.

pip install kernels/python spikingjelly==2.0.0
"""

import importlib
import importlib.metadata
from collections.abc import Callable
from typing import Any

from harness import Report, Unavailable
from harness.gpu import Gpu, torch

# (x, *states) -> output
Run = Callable[..., Any]

USUAL = (16, 2**22)
OTHER_SHAPES = ((1, 2**25), (4, 2**24), (6, 2**23), (128, 2**20))
MOST_FLEXSN_STEPS = 16  # It had not compiled 128 steps after five minutes.
DIGITS = 8
NAMES = (
    "Lif Integrator Liaf Qif Eif Izhikevich Klif CubaLif ComplementaryLif ResonateAndFire "
    "TernaryLif IntegerLif GatedLif ActivationAwareIf Stbif NormalisedLif DsrLif Fire FewSpike"
)
# With Sigmoid, one for each formula. The others run the same instructions as one of these.
SURROGATES = ("Erf", "SquarewaveFourierSeries", "PoissonPass")
SHAPED = [
    *((name, USUAL, torch.float32) for name in NAMES.split()),
    ("FewSpikeSum", (1, 2**26), torch.float32),
    *((name, shape, torch.float32) for name in ("Qif", "Izhikevich") for shape in OTHER_SHAPES),
    # The two neurons with the most arithmetic, where it counts most.
    ("ComplementaryLif", (128, 2**20), torch.float32),
    *(("GatedLif", shape, torch.float32) for shape in ((1, 2**25), (10, 2**22))),
    *((name, USUAL, torch.float16) for name in ("Qif", "Izhikevich")),
]
CASES = [
    *((*case, "Sigmoid") for case in SHAPED),
    *((name, USUAL, torch.float32, kind) for name in ("Qif", "Izhikevich") for kind in SURROGATES),
]
PASSES = ("forward", "backward")


def run(report: Report) -> None:
    try:
        neurons = importlib.import_module("cukeel_kernels.neurons")
    except ImportError:
        raise Unavailable("it needs the package: pip install kernels/python") from None
    gpu, has_peers = Gpu(report), _has_spikingjelly(report)
    _train(report, gpu, neurons, _peers() if has_peers else {})
    if has_peers:
        _infer(report, gpu, neurons)


def _train(report: Report, gpu: Gpu, neurons: Any, peers: dict[str, dict[str, Run]]) -> None:
    tables = [report.table(f"Training, {name}") for name in PASSES]
    for name, shape, dtype, kind in CASES:
        neuron, case = getattr(neurons, name), f"{name} {list(shape)} {str(dtype)[6:]} {kind}"
        x = (2 * torch.rand(shape, device="cuda")).to(dtype).requires_grad_()
        states = [torch.rand(shape[1], device="cuda") for _ in neuron.states]
        # Forward reads x and the states and writes as much; backward reads x, the states and a
        # gradient, and writes one. The checkpoints are overhead, and so are not counted.
        state_bytes = sum(state.nbytes for state in states)
        least = 2 * (x.nbytes + state_bytes), 3 * x.nbytes + state_bytes

        contenders = {"cukeel": _ours(neuron, shape[0], neurons.Surrogate(kind))}
        contenders |= peers.get(name, {}) if kind == "Sigmoid" else {}
        if shape[0] > MOST_FLEXSN_STEPS:
            contenders.pop("FlexSN", None)
        times = {who: _time(gpu, call, x, states) for who, call in contenders.items()}
        for index, table in enumerate(tables):
            row = {who: both[index] for who, both in times.items()}
            copy, label = gpu.copy_time(least[index]), f"{case} {PASSES[index]}"
            table.add(case, {"copy": copy, **row})
            ours = row.pop("cukeel")
            report.at_least(f"{label}, of a copy's speed", 100 * copy / ours, 85, "%")
            if row:
                report.at_least(f"{label}, against the best peer", min(row.values()) / ours, 1)


def _infer(report: Report, gpu: Gpu, neurons: Any) -> None:
    """Two of SpikingJelly's kernels have no backward pass."""
    functional = importlib.import_module("spikingjelly.activation_based.functional")
    x, (v, count) = 2 * torch.rand(USUAL, device="cuda"), torch.zeros(2, USUAL[1], device="cuda")
    one, zero = torch.ones((), device="cuda"), torch.zeros((), device="cuda")
    pairs = {
        "ActivationAwareIf": (
            lambda: neurons.ActivationAwareIf(x, v=v, threshold=one, offset=zero, final=True),
            lambda: functional.activation_aware_if_multi_step(x, v, one, zero, 1, 1),
        ),
        "Stbif": (
            lambda: neurons.Stbif(x, q=v, acc_q=count, q_threshold=one, final=True),
            lambda: functional.stbif_multi_step(x, v, count, one, one, zero),
        ),
    }
    table = report.table(f"Inference, {list(USUAL)} float32")
    for name, pair in pairs.items():
        ours, triton = map(gpu.time, pair)
        table.add(name, {"cukeel": ours, "Triton": triton})
        report.at_least(f"{name} inference, against Triton", triton / ours, 1)


def _ours(neuron: Any, steps: int, surrogate: Any) -> Run:
    table = torch.rand(max(steps, DIGITS), device="cuda")
    members: dict[str, Any] = dict.fromkeys(neuron.tables, table)
    members |= {"digits": DIGITS} if "digits" in neuron.constants else {}

    def call(x: Any, *states: Any) -> Any:
        starts = dict(zip(neuron.states, states, strict=True))
        return neuron(x, surrogate=surrogate, final=True, **members, **starts).output

    return call


def _time(gpu: Gpu, call: Run, x: Any, states: list[Any]) -> tuple[float, float]:
    output, grad = call(x, *states), torch.randn_like(x)
    return (
        gpu.time(lambda: call(x, *states)),
        gpu.time(lambda: torch.autograd.grad(output, x, grad, retain_graph=True)),
    )


def _has_spikingjelly(report: Report) -> bool:
    try:
        version = importlib.metadata.version("spikingjelly")
    except importlib.metadata.PackageNotFoundError:
        version = None
    if version != "2.0.0":
        report.note(
            "SpikingJelly 2.0.0 is not installed, so the targets against it are unmeasured."
        )
    return version == "2.0.0"


def _peers() -> dict[str, dict[str, Run]]:
    """SpikingJelly's Triton kernel of each neuron that has one, and its step under FlexSN."""
    functional, neuron, surrogate = (
        importlib.import_module(f"spikingjelly.activation_based.{name}")
        for name in ("functional", "neuron", "surrogate")
    )

    def triton(function: str) -> dict[str, Run]:
        return {"Triton": lambda *tensors: getattr(functional, function)(*tensors)[0]}

    def flexsn(core: Run, states: int) -> dict[str, Run]:
        node = neuron.FlexSN(core, states)

        def call(x: Any, *states: Any) -> Any:
            node.states = [state.to(x.dtype) for state in states]
            return node(x)

        return {"FlexSN": call}

    def complementary(x_seq: Any, v: Any, m: Any) -> Any:  # Its kernel takes one step.
        spikes = []
        for x in x_seq:
            spike, v, m = functional.clif_step(x, v, m, 2.0, 1.0, sigmoid)
            spikes.append(spike)
        return torch.stack(spikes)

    sigmoid = surrogate.Sigmoid()
    cores = _cores(functional, sigmoid)
    return {
        "Lif": triton("lif_multi_step"),
        "Qif": triton("qif_multi_step") | flexsn(cores["qif"], 1),
        "Eif": triton("eif_multi_step"),
        "Izhikevich": triton("izhikevich_multi_step"),
        "IntegerLif": triton("ilif_multi_step"),
        "CubaLif": flexsn(cores["cuba"], 2),
        "ComplementaryLif": {"Triton": complementary} | flexsn(cores["complementary"], 2),
        "ResonateAndFire": flexsn(cores["resonate"], 2),
        "TernaryLif": flexsn(cores["ternary"], 1),
    }


def _cores(functional: Any, sigmoid: Any) -> dict[str, Run]:
    def fire(excess: Any) -> Any:  # A core may not capture a module.
        return spiking_function(excess, 4.0)

    def qif(x: Any, v: Any) -> Any:
        h = v + (x + v * (v - 0.8)) * 0.5
        spike = fire(h - 1.0)
        return spike, h * (1.0 - spike)

    def complementary(x: Any, v: Any, m: Any) -> Any:
        h = v * 0.5 + x
        spike = fire(h - 1.0)
        m = m * torch.sigmoid(h * 0.5) + spike
        return spike, h - spike * (1.0 + torch.sigmoid(m)), m

    spiking_function = sigmoid.spiking_function
    return {
        "qif": qif,
        "complementary": complementary,
        "cuba": lambda x, c, v: functional.cuba_lif_step(x, c, v, 0.5, 0.75, 1.0, 0.0, fire),
        "resonate": lambda x, u, v: functional.raf_step(x, u, v, -0.2, 1.0, 1.0, 1.0, 0.0, fire),
        "ternary": lambda x, v: functional.ternary_lif_step(x, v, 2.0, True, 1.0, 0.0, fire),
    }
