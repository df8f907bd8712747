"""The nodes and surrogates that cukeel_add_neuron builds, against SpikingJelly's CPU path."""

import copy

import programs
import pytest
import releases
import torch
from comparison import as_on_a_gpu, assert_same, backpropagate, leaf, parameter_gradients
from cukeel_kernels import neurons
from test_spikingjelly import NODES, accelerated, jelly  # noqa: F401
from torch.utils.flop_counter import FlopCounterMode

# ruff: noqa: F811

QUADRATIC = {"tau": 3.0, "v_c": 0.7, "a0": 0.3, "v_rest": 0.1}
WITH_CUPY_KERNELS = [
    ("QIFNode", QUADRATIC),
    ("EIFNode", {"tau": 3.0, "delta_T": 1.5, "theta_rh": 2.5, "v_rest": 0.1}),
    ("IzhikevichNode", {**QUADRATIC, "tau_w": 5.0, "a": 0.3, "b": 0.2, "w_rest": 0.1}),
]
RESETTING = [
    *WITH_CUPY_KERNELS,
    ("KLIFNode", {"tau": 3.0}),
    ("KLIFNode", {"decay_input": False, "scale_reset": True}),
    ("CUBALIFNode", {"c_decay": 0.4, "v_decay": 0.7}),
    ("RAFNode", {"b": -0.3, "omega": 1.3, "dt": 0.7}),
    ("TernaryIFNode", {}),
    ("TernaryLIFNode", {"tau": 3.0}),
    ("ActivationAwareIFNode", {"v_offset": torch.linspace(-0.2, 0.2, 3), "channel_dim": 1}),
]
OTHERS = [
    ("ComplementaryLIFNode", {"tau": 3.0, "v_threshold": 0.8}),
    ("ComplementaryLIFNode", {"store_state_seqs": True}),
    ("ILIFNode", {"v_threshold": 0.7, "store_v_seq": True}),
    ("ILIFNode", {"tau": 3.0, "detach_reset": True}),
    ("HalfThresholdIFNode", {"v_threshold": 1.3}),
]
RESETS = [
    {"v_reset": -0.25, "store_v_seq": True},
    {"v_reset": None},
    {"v_reset": None, "detach_reset": True},
    {"v_reset": 0.0, "detach_reset": True},
]
DETACHED_RESETS = [
    pytest.param({"v_reset": v_reset, "detach_reset": True}, marks=pytest.mark.slow)
    for v_reset in (None, -0.25)
]
# In the others, SpikingJelly itself makes NaN of an infinite potential.
KEEPING_INFINITY = [
    ("NonSpikingIFNode", {}),
    ("NonSpikingLIFNode", {}),
    ("HalfThresholdIFNode", {}),
    ("ILIFNode", {}),
    *(
        (f"{name}Node", {"v_reset": v_reset, "detach_reset": detach})
        for name in ("IF", "SimpleIF", "TernaryIF", "CUBALIF", "ActivationAwareIF")
        for v_reset in (None, 0.0)
        for detach in (False, True)
    ),
]
FALLS_BACK = pytest.mark.filterwarnings("ignore:.*runs its own code")
ARGUMENTS = {"alpha": 2.5, "w": 0.6, "c": 0.05, "n": 4, "T_period": 6.0}
ARGUMENTS |= {"beta": 0.7, "leak": 0.1, "k": 0.6}


@pytest.fixture
def passes(monkeypatch):
    """The neurons whose kernels have run, once for each pass."""
    names, run = [], neurons._Pass.run

    def record(launch, *arguments):
        names.append(launch.neuron.name)
        run(launch, *arguments)

    monkeypatch.setattr(neurons._Pass, "run", record)
    return names


def make(jelly, name, options, **attributes):
    node = getattr(jelly.neuron, name)(**options)
    for attribute, value in {"step_mode": "m", **attributes}.items():
        setattr(node, attribute, value)
    for parameter in node.parameters():
        parameter.data += 0.2 * torch.rand_like(parameter)
    return node


def train(node, signal, device):
    """Two calls, so that the states and their gradients are carried from one to the next."""
    x = leaf(signal, device)
    outputs = {"output": torch.stack([node(x[0]), node(x[1])])}
    assert outputs["output"].unique().numel() > 1
    outputs |= dict(node.named_memories())
    if getattr(node, "store_v_seq", False):
        outputs["v_seq"] = node.v_seq
    if getattr(node, "state_seqs", None):
        outputs["state_seqs"] = torch.stack(node.state_seqs)
    backpropagate(*(each for each in outputs.values() if each.requires_grad))
    return {**outputs, "x": x.grad, **parameter_gradients(node)}


def compare(node, device, signal=None, tolerance=1e-4):
    """The default signal has more steps than lie between two checkpoints."""
    signal = torch.randn(2, 11, 2, 3, 5, 2) + 0.7 if signal is None else signal
    expected = train(copy.deepcopy(node), signal, "cpu")
    with as_on_a_gpu():
        got = train(accelerated(node, device), signal, device)
    assert_same(got, expected, tolerance)


def surrogate(jelly, kind):
    if not hasattr(jelly.surrogate, kind):
        pytest.skip(f"this release has no {kind}")
    arguments = {name: ARGUMENTS[name] for name in neurons.SURROGATES[kind]}
    return getattr(jelly.surrogate, kind)(**arguments)


class AnyRelease:
    @pytest.mark.parametrize("kind", [k for k in neurons.SURROGATES if k != "PoissonPass"])
    def test_surrogate(self, jelly, device, passes, kind):
        if self.version == "0.0.0.0.14" and kind in ("NonzeroSignLogAbs", "PiecewiseLeakyReLU"):
            pytest.skip("in this release the first has no working CPU path, and the second differs")
        options = {**QUADRATIC, "surrogate_function": surrogate(jelly, kind)}
        compare(make(jelly, "QIFNode", options), device, 2 * torch.randn(2, 4, 99))
        assert passes == ["Qif"] * 4

    @pytest.mark.parametrize(("name", "leak"), NODES)
    @pytest.mark.parametrize("reset", RESETS[:2])
    def test_lif_with_another_surrogate(self, jelly, device, passes, name, leak, reset):
        options = {**leak, **reset, "surrogate_function": surrogate(jelly, "S2NN")}
        compare(make(jelly, name, options), device)
        assert passes == ["Lif"] * 4


class TestVersion2(AnyRelease):
    version = "2.0.0"

    @pytest.mark.parametrize(("name", "options"), RESETTING)
    @pytest.mark.parametrize("reset", [*RESETS[:2], *DETACHED_RESETS])
    def test_node_with_a_reset(self, jelly, device, passes, name, options, reset):
        compare(make(jelly, name, {"v_threshold": 0.9, **options}, **reset), device)
        assert len(passes) == 4

    @pytest.mark.parametrize(("name", "options"), OTHERS)
    def test_other_node(self, jelly, device, passes, name, options):
        compare(make(jelly, name, options), device)
        assert len(passes) == 4

    @pytest.mark.parametrize(("name", "options"), RESETTING + OTHERS)
    def test_single_steps(self, jelly, device, passes, name, options):
        compare(make(jelly, name, options, step_mode="s"), device, 3 * torch.randn(2, 9, 3, 5))
        assert len(passes) == 4

    @pytest.mark.parametrize(
        ("name", "options"),
        [
            ("SimpleIFNode", {"v_reset": None, "v_threshold": 0.8}),
            ("SimpleIFNode", {"v_reset": -0.25, "detach_reset": True}),
            ("SimpleLIFNode", {"tau": 3.0, "decay_input": True, "v_reset": -0.25}),
            ("SimpleLIFNode", {"tau": 3.0, "decay_input": False, "v_reset": 0.1}),
        ],
    )
    def test_simple_node(self, jelly, device, passes, name, options):
        compare(make(jelly, name, options), device)
        assert passes == ["Lif"] * 4

    @pytest.mark.parametrize("decode", ["max-mem", "max-abs-mem", "mean-mem", "last_mem", None])
    @pytest.mark.parametrize(("name", "leak"), [("IF", {}), ("LIF", {"tau": 3.0})])
    def test_non_spiking_node(self, jelly, device, passes, name, leak, decode):
        node = getattr(jelly.neuron, f"NonSpiking{name}Node")(decode=decode, **leak)
        signal = 30 * torch.randn(11, 3, 5)

        def read_out(device):
            output = node(x := leaf(signal, device))
            assert isinstance(output, list) == (decode is None)
            backpropagate(output := torch.stack(list(output)), node.v)
            return {"output": output, "v": node.v, "x": x.grad}

        expected = read_out("cpu")
        with as_on_a_gpu():
            assert_same(read_out(device), expected, 1e-4)
        assert passes == ["Integrator"] * 2

    @pytest.mark.parametrize(("name", "attributes"), KEEPING_INFINITY)
    @pytest.mark.parametrize("step", [3, -1])
    def test_an_input_that_overflowed(self, jelly, device, name, attributes, step):
        node, signal = make(jelly, name, {}, **attributes), torch.randn(11, 3, 3, 5) + 0.7
        signal[step, 0], signal[step, 1] = torch.inf, -torch.inf

        def run(node, device):
            output = torch.stack(list(node(x := leaf(signal, device))))
            backpropagate(output)
            return torch.stack([output.detach(), x.grad]).cpu()

        expected = run(own := copy.deepcopy(node), "cpu")
        with as_on_a_gpu():
            got = run(node.to(device), device)
        is_number = ~expected.isnan()
        if step != -1 and "NonSpiking" not in name:
            is_number &= ~own.v.isnan()  # It falls silent where the kernels' IF neuron is reset.
        torch.testing.assert_close(got[is_number], expected[is_number], rtol=1e-4, atol=1e-4)

    @pytest.mark.parametrize("step_mode", ["s", "m"])
    @pytest.mark.parametrize("reset", RESETS)
    @pytest.mark.parametrize(
        "options",
        [
            {"act": torch.relu, "threshold_related": True, "tau": 3.0},
            {"act": torch.nn.Tanh(), "threshold_related": False, "decay_input": False},
        ],
    )
    def test_liaf(self, jelly, device, passes, step_mode, reset, options):
        node = make(jelly, "LIAFNode", options, step_mode=step_mode, **reset)
        compare(node, device, 3 * torch.randn(2, 3, 9, 5))
        assert ("Liaf" in passes) == (step_mode == "s" or node.store_v_seq)

    @pytest.mark.parametrize("act", [torch.nn.Softmax(0), torch.nn.ReLU(inplace=True)])
    @FALLS_BACK
    def test_liaf_with_another_activation_falls_back(self, jelly, device, passes, act):
        node = make(jelly, "LIAFNode", {"act": act, "threshold_related": True}, step_mode="s")
        compare(node, device)
        assert not passes

    @pytest.mark.parametrize("inplane", [None, 3])
    def test_gated_lif(self, jelly, device, passes, inplane):
        compare(make(jelly, "GatedLIFNode", {"T": 11, "inplane": inplane}), device)
        assert passes == ["GatedLif"] * 4

    @pytest.mark.parametrize("step_mode", ["s", "m"])
    @FALLS_BACK
    def test_stbif(self, jelly, device, passes, step_mode):
        node = jelly.neuron.STBIFNode(0.3, level=8, sym=True, step_mode=step_mode)
        signal = torch.randn(2, 11, 7)

        def infer(node, device):
            output = torch.stack([node(x.to(device)) for x in signal])
            return {"exact output": output, **dict(node.named_memories())}

        expected = infer(copy.deepcopy(node), "cpu")
        with as_on_a_gpu():
            assert_same(infer(node.to(device), device), expected, 1e-5)
            with pytest.raises(RuntimeError, match="do not support autograd"):
                node(leaf(signal[0], device))
        assert passes == ["Stbif"] * 2

    def test_complementary_lif_in_evaluation_mode(self, jelly, device, passes):
        node = make(jelly, "ComplementaryLIFNode", {}).eval()
        signal = torch.randn(11, 9) + 0.7

        def evaluate(node, device):
            x = leaf(signal, device)
            spikes = node(x)
            backpropagate(node.v)
            return {"exact spikes": spikes, "x": x.grad}

        expected = evaluate(copy.deepcopy(node), "cpu")
        with as_on_a_gpu():
            assert_same(evaluate(node, device), expected, 1e-4)
        assert len(passes) == 2

    @pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
    def test_16_bits(self, jelly, device, passes, dtype):
        # With these inputs and decays no state is rounded, so the spikes cannot differ.
        node = make(jelly, "CUBALIFNode", {"v_decay": 0.5}, store_v_seq=True)
        compare(node, device, torch.randint(-1, 3, (2, 2, 16)).to(dtype), tolerance=2e-2)
        assert len(passes) == 4

    @FALLS_BACK
    def test_a_subclass_keeps_its_own_step(self, jelly, device, passes):
        class Doubling(jelly.neuron.KLIFNode):
            def single_step_functional_forward(self, inputs, states):
                return super().single_step_functional_forward((2 * inputs[0],), states)

        compare(Doubling(step_mode="m"), device, torch.randn(2, 3, 9))
        assert len(passes) == 12

    @pytest.mark.parametrize("kind", [k for k in neurons.SURROGATES if k != "PoissonPass"])
    def test_a_surrogates_defaults_at_its_borders(self, jelly, device, kind):
        points = torch.tensor([0, 1e-9, 0.25, 0.5, 1, 2, 1 / 0.3, 7, 100])
        signal = torch.cat([points, -points[1:]]).expand(7, -1)
        own, x = leaf(signal, "cpu"), leaf(signal, device)
        getattr(jelly.surrogate, kind)()(own).sum().backward()
        neurons.Fire(x, surrogate=neurons.Surrogate(kind)).output.sum().backward()
        torch.testing.assert_close(x.grad.cpu(), own.grad, rtol=1e-4, atol=1e-5)

    @pytest.mark.parametrize(
        "attributes",
        [{"v_decay": torch.tensor(0.6)}, {"surrogate_function": torch.nn.Sigmoid()}],
    )
    @FALLS_BACK
    def test_what_is_not_covered_falls_back(self, jelly, device, passes, attributes):
        compare(make(jelly, "CUBALIFNode", {}, **attributes), device)
        assert not passes

    @FALLS_BACK
    def test_a_dispatch_mode_or_a_hook_sees_the_nodes_own_code(self, jelly, device, passes):
        node, x, seen = make(jelly, "CUBALIFNode", {}), torch.rand(3, 4, device=device), []
        with as_on_a_gpu():
            with FlopCounterMode(display=False):
                node(x)
            node.surrogate_function = jelly.surrogate.ATan()
            node.surrogate_function.register_forward_hook(lambda *call: seen.append(call))
            node(x)
        assert len(seen) == 3
        assert not passes

    @FALLS_BACK
    def test_float64_falls_back(self, jelly, device, passes):
        compare(make(jelly, "CUBALIFNode", {}), device, torch.randn(2, 4, 9).double())
        assert not passes


@pytest.mark.slow
class TestVersion0(AnyRelease):
    version = "0.0.0.0.14"

    @pytest.mark.parametrize(("name", "options"), WITH_CUPY_KERNELS)
    @pytest.mark.parametrize("reset", RESETS)
    def test_node(self, jelly, device, passes, name, options, reset):
        compare(make(jelly, name, options, **reset), device)
        assert len(passes) == 4

    def test_a_surrogate_whose_slope_has_changed(self, jelly, device):
        node = make(jelly, "QIFNode", {"surrogate_function": jelly.surrogate.PiecewiseLeakyReLU()})
        if self.version != "0.0.0.0.14":
            return compare(node, device)
        with pytest.raises(NotImplementedError, match="twice as steep"):
            accelerated(node, device)(torch.ones(2, 3, device=device))

    def test_a_partly_detached_reset_needs_cupy(self, jelly, device):
        node = make(jelly, "IzhikevichNode", {"v_reset": -0.2, "detach_reset": True})
        with pytest.raises(NotImplementedError, match=r"detach_reset.*backend='torch'"):
            accelerated(node, device)(torch.ones(2, 3, device=device))


@pytest.mark.slow
class TestReleaseCandidate(TestVersion0):
    version = "2.0.0rc1"


@pytest.mark.slow
class TestDevelopmentRelease(TestVersion0):
    version = "2.0.0.dev1"


COMPILED = """
    import sys, unrelated_imports, torch
    from spikingjelly.activation_based import neuron, surrogate

    def results(kind, device, is_compiled):
        node = kind(surrogate_function=surrogate.QPseudoSpike(), step_mode="m").to(device)
        if is_compiled and hasattr(node, "backend"):
            node.backend = "cupy"
        if is_compiled:
            node.compile(fullgraph=True, backend="aot_eager")
        x = torch.linspace(0.1, 3, 80).reshape(10, 8).to(device).requires_grad_()
        spikes = node(x)
        spikes.sum().backward()
        return spikes.cpu(), x.grad.cpu()

    for kind in neuron.IzhikevichNode, neuron.ParametricLIFNode:
        got, expected = results(kind, sys.argv[1], True), results(kind, "cpu", False)
        torch.testing.assert_close(got, expected, rtol=1e-4, atol=1e-4)
    print("same")
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("version", "where"),
    [("2.0.0rc1", "cpu"), pytest.param("2.0.0", "cuda", marks=pytest.mark.gpu)],
)
def test_torch_compile_needs_no_graph_break(tmp_path, version, where):
    script = programs.write(tmp_path / "train.py", COMPILED)
    sites = [releases.site(f"spikingjelly-{version}")]
    assert programs.python("-m", "cukeel_kernels", script, where, sites=sites).stdout == "same\n"
