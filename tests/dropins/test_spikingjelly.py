import copy
import importlib
import importlib.machinery
import sys
from types import SimpleNamespace
from unittest import mock

import programs
import pytest
import releases
import torch
from comparison import as_on_a_gpu, assert_same, backpropagate, leaf, parameter_gradients
from cukeel_kernels._dropins import fallback

NODES = [
    ("IFNode", {}),
    ("LIFNode", {"tau": 3.0}),
    ("LIFNode", {"decay_input": False}),
    ("ParametricLIFNode", {"init_tau": 3.0}),
    ("ParametricLIFNode", {"decay_input": False}),
]
FALLS_BACK = pytest.mark.filterwarnings("ignore:.*runs its own code")
OTHER_SURROGATES = pytest.mark.parametrize(
    ("make_surrogate", "obstacle"),
    [
        (lambda module: module.LeakyKReLU(spiking=False), "a surrogate with spiking=False"),
        (lambda module: type("Sigmoid", (module.Sigmoid,), {})(), "the surrogate Sigmoid"),
        (lambda module: module.ATan(alpha=torch.tensor(2.0)), "a tensor as"),
    ],
)


@pytest.fixture(scope="class")
def jelly(request):
    """One release after another, each imported as on a machine without CuPy."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(releases.site(f"spikingjelly-{request.cls.version}"))
        patch.setitem(sys.modules, "cupy", None)
        names = ("neuron", "surrogate", "functional")
        yield SimpleNamespace(
            **{n: importlib.import_module(f"spikingjelly.activation_based.{n}") for n in names},
        )
    for name in [name for name in sys.modules if name.startswith("spikingjelly")]:
        del sys.modules[name]


def accelerated(node, device):
    node = copy.deepcopy(node).to(device)
    if hasattr(node, "backend"):
        node.backend = "cupy"
    return node


def train(node, signal, device):
    """Two calls, so that the potential and its gradient are carried from one to the next."""
    x = leaf(signal, device)
    spikes = torch.stack([node(x[0]), node(x[1])])
    potentials = {"v": node.v, **({"v_seq": node.v_seq} if node.store_v_seq else {})}
    assert 0 < spikes.count_nonzero() < spikes.numel()
    backpropagate(spikes, *potentials.values())
    return {"exact spikes": spikes, "x": x.grad, **potentials, **parameter_gradients(node)}


def compare(node, signal, device, tolerance=2e-5):
    expected = train(copy.deepcopy(node), signal, "cpu")
    with as_on_a_gpu():
        got = train(accelerated(node, device), signal, device)
    assert_same(got, expected, tolerance)


class AnyRelease:
    @pytest.mark.parametrize(("name", "leak"), NODES)
    @pytest.mark.parametrize(
        ("surrogate", "options"),
        [
            ("Sigmoid", {}),
            ("ATan", {"v_reset": None, "store_v_seq": True, "v_threshold": 0.75}),
            ("ATan", {"v_reset": -0.25, "detach_reset": True}),
        ],
    )
    def test_node(self, jelly, device, launched, name, leak, surrogate, options):
        surrogate = getattr(jelly.surrogate, surrogate)(alpha=3.0)
        node = getattr(jelly.neuron, name)(
            **leak, **options, surrogate_function=surrogate, step_mode="m"
        )
        compare(node, 2 * torch.randn(2, 6, 3, 7, 5).transpose(3, 4), device)
        assert launched == ["lif", "lif", "lif_backward", "lif_backward"]

    @pytest.mark.parametrize("name", ["IFNode", "LIFNode", "ParametricLIFNode"])
    def test_float16_with_an_odd_count(self, jelly, device, launched, name):
        # With these inputs and a leak of 1/2 nothing is rounded, so the spikes cannot differ.
        signal = torch.randint(-2, 4, (2, 3, 15)).half()
        compare(getattr(jelly.neuron, name)(step_mode="m"), signal, device, tolerance=2e-2)
        assert len(launched) == 4

    def test_readout_that_never_fires(self, jelly, device, launched):
        node = jelly.neuron.LIFNode(v_threshold=float("inf"), step_mode="m")
        signal = 3 * torch.randn(5, 9)

        def read_out(node, device):
            x = leaf(signal, device)
            spikes = node(x)
            backpropagate(spikes, node.v)
            return {"exact spikes": spikes, "v": node.v, "x": x.grad}

        expected = read_out(copy.deepcopy(node), "cpu")
        with as_on_a_gpu():
            assert_same(read_out(accelerated(node, device), device), expected, 2e-5)
        assert launched == ["lif", "lif_backward"]


class WithSingleSteps:
    def test_single_steps(self, jelly, device, launched):
        compare(jelly.neuron.LIFNode(), 3 * torch.randn(2, 4, 9), device)
        assert len(launched) == 4


class WithBackends:
    @pytest.mark.filterwarnings("ignore::torch.jit.TracerWarning", "ignore::DeprecationWarning")
    def test_a_trace_needs_cupy(self, jelly, device):
        node = jelly.neuron.LIFNode(step_mode="m", backend="cupy")
        with pytest.raises(NotImplementedError, match=r"tracing.*backend='torch'"):
            torch.jit.trace(node, torch.ones(4, 9, device=device))

    @OTHER_SURROGATES
    def test_other_surrogates_need_cupy(self, jelly, device, make_surrogate, obstacle):
        surrogate = make_surrogate(jelly.surrogate)
        node = jelly.neuron.LIFNode(surrogate_function=surrogate, step_mode="m", backend="cupy")
        with pytest.raises(NotImplementedError, match=f"{obstacle}.*backend='torch'"):
            node(torch.ones(4, 9, device=device))


class TestVersion2(AnyRelease, WithSingleSteps):
    version = "2.0.0"

    @OTHER_SURROGATES
    @FALLS_BACK
    def test_other_surrogates_fall_back(self, jelly, device, launched, make_surrogate, obstacle):
        surrogate = make_surrogate(jelly.surrogate)
        node = jelly.neuron.LIFNode(surrogate_function=surrogate, step_mode="m")
        compare(node, 2 * torch.randn(2, 4, 9), device)
        assert not launched

    @FALLS_BACK
    def test_float64_falls_back(self, jelly, device, launched):
        compare(jelly.neuron.LIFNode(step_mode="m"), 2 * torch.randn(2, 4, 9).double(), device)
        assert not launched

    @pytest.mark.parametrize(("name", "leak"), NODES)
    @pytest.mark.parametrize(("start", "is_resting"), [(-0.25, True), (0.5, False)])
    def test_only_a_node_at_rest_fills_no_potential(
        self, jelly, device, name, leak, start, is_resting
    ):
        node = getattr(jelly.neuron, name)(**leak, v_reset=-0.25, step_mode="m")
        node.v = start
        compare(node, 2 * torch.randn(2, 4, 9), device)
        with as_on_a_gpu(), mock.patch("torch.full_like", wraps=torch.full_like) as fill:
            node.to(device)(torch.rand(4, 9, device=device))
        assert fill.called != is_resting

    @FALLS_BACK
    @pytest.mark.parametrize(
        ("name", "attribute", "value"),
        [
            ("IFNode", "tau", 3.0),
            ("LIFNode", "tau", 3),
            ("LIFNode", "v_threshold", 2),
            ("LIFNode", "v_threshold", torch.tensor(0.5)),
            ("LIFNode", "tau", torch.nn.Parameter(torch.tensor(3.0))),
        ],
    )
    def test_a_node_at_rest_whose_attribute_a_program_has_set(self, jelly, name, attribute, value):
        node = getattr(jelly.neuron, name)(step_mode="m")
        setattr(node, attribute, copy.deepcopy(value))
        compare(node, 2 * torch.randn(2, 4, 9), "cpu")

    def test_a_resting_potential_is_rounded_as_its_tensor_would_be(self, jelly, device):
        x = torch.rand(4, 500, device=device).bfloat16()
        nodes = [jelly.neuron.IFNode(v_reset=0.1, step_mode="m") for _ in range(2)]
        nodes[1].v = torch.full_like(x[0], 0.1)
        with as_on_a_gpu():
            assert nodes[0](x).equal(nodes[1](x))
        assert nodes[0].v.equal(nodes[1].v)

    def test_a_node_at_rest_calls_a_function_that_the_program_has_put_there(self, jelly, device):
        own = mock.Mock(wraps=jelly.functional.lif_multi_step)
        with as_on_a_gpu(), mock.patch.object(jelly.functional, "lif_multi_step", own):
            jelly.neuron.LIFNode(step_mode="m")(torch.rand(4, 9, device=device))
        own.assert_called_once()

    def test_a_fallback_is_told_once_with_its_reason(self, jelly, monkeypatch):
        monkeypatch.setattr(fallback, "_told", set())
        node, x = jelly.neuron.LIFNode(step_mode="m"), torch.rand(2, 3).double()
        with as_on_a_gpu(), pytest.warns(RuntimeWarning) as told:
            node(x), node(x)
        expected = "cukeel_kernels: SpikingJelly runs its own code for an input of torch.float64."
        assert [str(each.message) for each in told] == [expected]

    def test_operations_are_counted_as_without_the_drop_in(self, jelly, launched, monkeypatch):
        monkeypatch.setattr(fallback, "_told", set())
        counters = importlib.import_module("spikingjelly.activation_based.op_counter")

        def count():
            counter = counters.FlopCounter()
            with counters.DispatchCounterMode([counter]):
                jelly.neuron.LIFNode(step_mode="m")(torch.linspace(0, 3, 40).view(4, 10))
            return counter.get_total()

        expected = count()
        with as_on_a_gpu(), pytest.warns(RuntimeWarning, match="a dispatch mode watches"):
            assert count() == expected > 0
        assert not launched

    def test_wrong_arguments_are_still_refused(self, jelly):
        x = torch.ones(2, 3)
        with as_on_a_gpu(), pytest.raises(TypeError, match=r"if_multi_step.* argument 'tau'"):
            jelly.functional.if_multi_step(x, x[0], tau=3.0)

    def test_bfloat16_with_a_float32_potential(self, jelly, both_paths):
        signal, potential = 2 * torch.randn(5, 8).bfloat16(), torch.rand(8)

        def compute(device):
            x, v = leaf(signal, device), leaf(potential, device)
            spikes, v_final, _ = jelly.functional.lif_multi_step(x, v, tau=4.0)
            backpropagate(spikes, v_final)
            return {"exact spikes": spikes, "v": v_final, "x": x.grad, "v_init": v.grad}

        both_paths(compute, ["lif", "lif_backward"], tolerance=2e-2)


class TestVersion0(AnyRelease, WithBackends):
    version = "0.0.0.0.14"

    @FALLS_BACK
    def test_custom_kernels_are_not_replaced(self, jelly, monkeypatch):
        kernels = jelly.neuron.ac_neuron_kernel
        forward = type("Custom", (kernels.IFNodeFPTTKernel,), {})(hard_reset=True, dtype="float")
        backward = kernels.IFNodeBPTTKernel(jelly.surrogate.ATan().cuda_codes, True, False, "float")
        arguments = torch.ones(2, 3), torch.zeros(3), 1.0, 0.0, forward, backward
        with pytest.raises(NotImplementedError, match="custom CuPy kernels"):
            kernels.IFNodeATGF.apply(*arguments)

        class Doubling(kernels.IFNodeATGF):
            forward = staticmethod(lambda ctx, x, *rest: 2 * x)

        monkeypatch.setattr(jelly.neuron.base, "cupy", "as if installed")
        assert Doubling.apply(*arguments).tolist() == [[2, 2, 2]] * 2


class TestReleaseCandidate(AnyRelease, WithSingleSteps, WithBackends):
    version = "2.0.0rc1"


@pytest.mark.slow
class TestDevelopmentRelease(TestReleaseCandidate):
    version = "2.0.0.dev1"


# torch.compile remembers modules by name, and CuPy must be importable, so each has a process.
AGAINST_THE_CPU = """
    import sys, unrelated_imports, torch
    from spikingjelly.activation_based import neuron, surrogate
    from cukeel_kernels import _library

    device, surrogate_name, mode = sys.argv[1:]
    run = _library.run
    _library.run = lambda name, *rest: print(name) or run(name, *rest)

    def results(device, is_reference):
        own = type("Own", (surrogate.QPseudoSpike,), {})
        function = getattr(surrogate, surrogate_name, own)()
        node = neuron.ParametricLIFNode(surrogate_function=function, step_mode="m").to(device)
        if not is_reference and hasattr(node, "backend"):
            node.backend = "cupy"
        if not is_reference and mode == "compiled":
            node.compile(fullgraph=True, backend="aot_eager")
        x = torch.linspace(0.1, 3, 32).reshape(4, 8).to(device).requires_grad_()
        spikes = node(x)
        spikes.sum().backward()
        return spikes.cpu(), x.grad.cpu(), node.w.grad.cpu()

    torch.testing.assert_close(results(device, False), results("cpu", True), rtol=1e-4, atol=1e-4)
"""


def launched_by_program(folder, version, *arguments):
    script = programs.write(folder / "train.py", AGAINST_THE_CPU)
    site = releases.site(f"spikingjelly-{version}")
    return programs.python("-m", "cukeel_kernels", script, *arguments, sites=[site]).stdout.split()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("version", "where"),
    [("2.0.0rc1", "cpu"), pytest.param("2.0.0", "cuda", marks=pytest.mark.gpu)],
)
def test_torch_compile_needs_no_graph_break(tmp_path, version, where):
    launched = launched_by_program(tmp_path, version, where, "ATan", "compiled")
    assert launched == ["lif", "lif_backward"]


@pytest.mark.gpu
@pytest.mark.parametrize("version", ["2.0.0", "2.0.0rc1"])
def test_a_custom_surrogate_falls_back_to_the_librarys_gpu_code(tmp_path, version):
    if version == "2.0.0rc1" and not importlib.machinery.PathFinder.find_spec("cupy"):
        pytest.skip("CuPy is not installed")
    assert not launched_by_program(tmp_path, version, "cuda", "Own", "eager")
