"""The nodes of SpikingJelly 2.0.0 that are more than one step function, against its CPU path."""

import copy
import types

import numpy as np
import pytest
import torch
from comparison import as_on_a_gpu, assert_same, backpropagate, leaf, parameter_gradients
from test_spikingjelly import jelly  # noqa: F401
from test_spikingjelly_nodes import FALLS_BACK, make, passes  # noqa: F401

# ruff: noqa: F811

LIF = ["lif", "lif_backward"]


def observe(node, signal, device):
    """All that a program can see of some calls: outputs, gradients, states and buffers."""
    x = leaf(signal, device)
    inputs = [each.clone() for each in x]
    outputs = [node(each) for each in inputs]
    outputs = [torch.stack(each) if isinstance(each, list) else each for each in outputs]
    seen = {"output": torch.stack(outputs), "inputs": torch.stack(inputs)}
    assert seen["output"].unique().numel() > 1
    for name in "v", "c", "v_seq", "noise_step", "bn_momentum":
        if getattr(node, name, None) is not None:
            seen[name] = torch.as_tensor(getattr(node, name))
    backpropagate(*(each for each in seen.values() if each.requires_grad))
    seen |= {"x": x.grad, "has a gradient": torch.tensor(seen["output"].requires_grad)}
    return seen | dict(node.named_buffers()) | parameter_gradients(node)


def compare(node, signal, device, tolerance=1e-4):
    expected = observe(copy.deepcopy(node), signal, "cpu")
    if isinstance(threshold := vars(node).get("v_threshold"), torch.Tensor) and threshold.ndim:
        node.v_threshold = threshold.to(device)  # A folded one is no buffer, so to() leaves it.
    with as_on_a_gpu():
        assert_same(observe(node.to(device), signal, device), expected, tolerance)


class Release:
    version = "2.0.0"


class TestParallel(Release):
    @pytest.mark.parametrize(
        ("name", "options"),
        [
            ("PSN", {"T": 4}),
            ("MaskedPSN", {"k": 2, "T": 4, "lambda_init": 0.5}),
            ("SlidingPSN", {"k": 3}),
        ],
    )
    @pytest.mark.parametrize(("surrogate", "kernels"), [("ATan", LIF), ("SoftSign", ["Fire"] * 2)])
    def test_sequences(self, jelly, device, passes, launched, name, options, surrogate, kernels):
        function = getattr(jelly.surrogate, surrogate)()
        node = make(jelly, name, options, surrogate_function=function)
        compare(node, 3 * torch.randn(2, 4, 3, 5), device)
        assert sorted(passes + launched) == sorted(kernels * 2)

    @pytest.mark.parametrize(
        ("name", "options"), [("MaskedPSN", {"T": 4, "lambda_init": 1.0}), ("SlidingPSN", {})]
    )
    def test_single_steps(self, jelly, device, launched, name, options):
        node = make(jelly, name, {"k": 2, **options}, step_mode="s")
        compare(node, 3 * torch.randn(4, 8, 12), device)
        assert sorted(launched) == sorted(LIF * 4)

    @FALLS_BACK
    def test_float64_falls_back(self, jelly, device, passes):
        compare(make(jelly, "PSN", {"T": 4}).double(), 3 * torch.randn(1, 4, 9).double(), device)
        assert not passes


class TestFewSpike(Release):
    @staticmethod
    def node(jelly, name, step_mode):
        def table(top):
            worth = top * 0.5 ** torch.arange(1, 11)
            return jelly.neuron.FewSpikeTable(worth, worth, worth + 0.125)

        arguments = {
            "FewSpikeNode": (table(4),),
            "OutlierAwareThresholdNode": (table(1), table(4), 1.0, 2.5),
            "HGNode": ([table(-2), table(1), table(4)], [0.0, 1.0]),
        }
        return getattr(jelly.neuron, name)(*arguments[name], step_mode=step_mode)

    NAMES = ("FewSpikeNode", "OutlierAwareThresholdNode", "HGNode")
    # Sums of these are exact, and lie on thresholds, on borders and on the clamp.
    SIGNAL = torch.randint(-4, 6, (2, 10, 7, 9), generator=torch.Generator().manual_seed(0)) / 8

    @pytest.mark.parametrize("name", NAMES)
    @pytest.mark.parametrize(("step_mode", "neuron"), [("s", "FewSpikeSum"), ("m", "FewSpike")])
    def test_node(self, jelly, device, passes, name, step_mode, neuron):
        signal = self.SIGNAL.sum(1) if step_mode == "s" else self.SIGNAL
        compare(self.node(jelly, name, step_mode), signal, device)
        assert passes == [neuron] * 4

    @pytest.mark.parametrize("name", NAMES)
    @pytest.mark.parametrize("step_mode", ["s", "m"])
    def test_float16(self, jelly, device, passes, name, step_mode):
        compare(self.node(jelly, name, step_mode), self.SIGNAL.half(), device, tolerance=2e-2)
        assert len(passes) == 4

    def test_the_input_may_change_before_the_backward_pass(self, jelly, device):
        def gradient(node, x):
            y = x.clone()
            y += node(y)
            return torch.autograd.grad(y.sum(), x)[0].cpu()

        node = self.node(jelly, "FewSpikeNode", "m")
        expected = gradient(node, leaf(self.SIGNAL[0], "cpu"))
        with as_on_a_gpu():
            got = gradient(node.to(device), leaf(self.SIGNAL[0], device))
        torch.testing.assert_close(got, expected, rtol=1e-4, atol=1e-4)

    @FALLS_BACK
    def test_a_learned_table_falls_back(self, jelly, device, passes):
        node = self.node(jelly, "FewSpikeNode", "s")
        node.d = torch.nn.Parameter(node.d)
        compare(node, self.SIGNAL, device)
        assert not passes


@pytest.mark.parametrize("name", ["DSRIFNode", "DSRLIFNode"])
class TestDsr(Release):
    @staticmethod
    def signal(name):
        """Some neurons rest, and the rates of others are negative or past the ceiling."""
        signal = torch.randn(2, 11, 3, 20) + torch.linspace(-2, 4, 20)
        signal[:, :, 0] = 0
        return signal * (1 if name == "DSRIFNode" else 4)

    @pytest.mark.parametrize("learns", [True, False])
    @pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
    def test_node(self, jelly, device, passes, name, learns, dtype):
        options = {"T": 11, "v_threshold": 1.5, "v_threshold_grad_scaling": 0.7}
        options |= {"tau": 1.0, "delta_t": 0.2} if name == "DSRLIFNode" else {}
        node = make(jelly, name, {**options, "v_threshold_training": learns})
        if dtype == torch.float32:
            compare(node, self.signal(name), device)
        else:  # SpikingJelly rounds some products and rates to 16 bits.
            x = self.signal(name)[0].to(dtype)
            expected = node(x.float())
            with as_on_a_gpu():
                torch.testing.assert_close(node.to(device)(x.to(device)).cpu(), expected)
        assert set(passes) == {"DsrLif"}

    @FALLS_BACK
    def test_float64_falls_back(self, jelly, device, passes, name):
        compare(make(jelly, name, {"T": 11}).double(), self.signal(name).double(), device)
        assert not passes

    @FALLS_BACK
    def test_a_subclass_keeps_its_own_gradient(self, jelly, device, passes, name):
        kind, function = getattr(jelly.neuron, name), name.replace("Node", "Function")
        own = type("Own", (kind,), {function: type("Own", (getattr(kind, function),), {})})
        compare(own(T=11), self.signal(name), device)
        assert not passes

    def test_a_threshold_below_its_bound(self, jelly, device, passes, name):
        node = make(jelly, name, {"T": 11})
        node.v_threshold.data.fill_(0.001)
        compare(node, self.signal(name), device)
        assert len(passes) == 4


@pytest.mark.parametrize("name", ["OTTTLIFNode", "SLTTLIFNode"])
class TestOnline(Release):
    def test_training(self, jelly, device, launched, name):
        compare(make(jelly, name, {}, step_mode="s"), 2 * torch.randn(3, 4, 9), device)
        assert launched == ["lif"] * 3 + ["lif_backward"] * 3

    def test_evaluation(self, jelly, device, passes, name):
        compare(make(jelly, name, {}, step_mode="s").eval(), 2 * torch.randn(3, 4, 9), device)
        assert passes == ["Lif"] * 6

    def test_evaluation_with_numpys_numbers(self, jelly, device, passes, name):
        node = make(jelly, name, {}, step_mode="s", v_threshold=np.float32(0.75)).eval()
        compare(node, 2 * torch.randn(3, 4, 9), device)
        assert passes == ["Lif"] * 6


class TestMpbn(Release):
    @staticmethod
    def node(jelly, shape, folding, **options):
        size = {"out_features" if len(shape) == 2 else "out_channels": shape[1]}
        node = make(jelly, "MPBNLIFNode", {"tau": 3.0, "v_threshold": 0.8, **size, **options})
        with torch.no_grad():
            node(2 * torch.randn(3, 4, *shape[1:]) + 1)  # The running statistics move.
        node.reset()
        if folding is not None:
            node.re_parameterize_v_threshold(**folding)
        return node

    @pytest.mark.parametrize("shape", [(6, 5), (2, 3, 2, 4)])
    @pytest.mark.parametrize("training", [True, False])
    @pytest.mark.parametrize(
        ("options", "folding"),
        [
            ({"v_reset": -0.25, "store_v_seq": True}, None),
            ({"v_reset": None, "learnable_vth": True, "decay_input": True}, None),
            ({"mpbn": False, "learnable_vth": True, "detach_reset": True}, None),
            ({"v_reset": None}, {}),
            ({"learnable_vth": True}, {"normalize_residual": True, "running_stats": True}),
        ],
    )
    def test_sequences(self, jelly, device, passes, shape, training, options, folding):
        node = self.node(jelly, shape, folding, **options).train(training)
        compare(node, 2 * torch.randn(2, 9, *shape), device)
        takes_all_steps = not (training and options.get("mpbn", True))
        assert passes == ["NormalisedLif"] * (4 if takes_all_steps else 36)

    @pytest.mark.parametrize("training", [True, False])
    @pytest.mark.parametrize(("shape", "folding"), [((6, 5), None), ((1, 30), {})])
    def test_single_steps(self, jelly, device, passes, launched, training, shape, folding):
        node = self.node(jelly, shape, folding).train(training)
        node.step_mode = "s"
        compare(node, 2 * torch.randn(3, *shape), device)
        assert len(passes + launched) == 6

    @pytest.mark.parametrize("v_reset", [0.0, None])
    @pytest.mark.parametrize("detach_reset", [False, True])
    def test_training_with_the_usual_settings(self, jelly, device, launched, v_reset, detach_reset):
        node = self.node(jelly, (2, 3, 2, 4), None, v_reset=v_reset, detach_reset=detach_reset)
        compare(node, 2 * torch.randn(2, 9, 2, 3, 2, 4), device)
        assert sorted(launched) == sorted(LIF * 18)

    def test_one_backward_pass_for_an_evaluation_and_a_later_training(self, jelly, device):
        def gradient(node, x):
            evaluated = node.eval()(x)
            node.reset()
            return torch.autograd.grad((evaluated + node.train()(x)).sum(), x)[0].cpu()

        node, signal = self.node(jelly, (6, 5), None), torch.randn(3, 6, 5)
        expected = gradient(copy.deepcopy(node), leaf(signal, "cpu"))
        with as_on_a_gpu():
            got = gradient(node.to(device), leaf(signal, device))
        torch.testing.assert_close(got, expected, rtol=1e-3, atol=1e-4)

    @pytest.mark.parametrize("shape", [(3,), (3, 3, 3)])
    @pytest.mark.parametrize("training", [True, False])
    def test_a_tensor_as_threshold_broadcasts(self, jelly, device, passes, shape, training):
        node = self.node(jelly, (2, 3, 3, 3), None).train(training)
        node.v_threshold = 2 * torch.rand(shape)
        compare(node, 2 * torch.randn(1, 4, 2, 3, 3, 3), device)
        assert set(passes) == {"NormalisedLif"}

    def test_a_cumulative_average(self, jelly, device, launched):
        node = self.node(jelly, (6, 5), None)
        node.vbn.momentum = None
        compare(node, torch.randn(1, 3, 6, 5), device)
        assert len(launched) == 6

    @FALLS_BACK
    def test_a_fallback_counts_each_batch_once(self, jelly, device, passes):
        node = self.node(jelly, (6, 5), None).double()
        compare(node, torch.randn(1, 3, 6, 5).double(), device)
        assert not passes


class TestPopulations(Release):
    GROUPS = {"act_dim": 2, "dec_pop_dim": 5}  # noqa: RUF012

    @pytest.mark.parametrize("name", ["ILCIFNode", "ILCLIFNode", "ILCCUBALIFNode"])
    @pytest.mark.parametrize("steps", [1, 5])
    def test_inter_layer_node(self, jelly, device, passes, name, steps):
        node = make(jelly, name, {**self.GROUPS, "v_reset": -0.25})
        compare(node, torch.randn(2, steps, 7, 10), device)
        assert passes == ["CubaLif"] * 4 * steps

    @pytest.mark.parametrize("noise", ["none", "drawn", "loaded"])
    @pytest.mark.parametrize(
        ("name", "options", "calls"),
        [
            ("NoisyCUBALIFNode", {"num_node": 10, "v_reset": -0.25}, 1),
            ("NoisyILCCUBALIFNode", GROUPS, 5),
            ("NoisyNonSpikingIFNode", {"num_node": 10, "decode": "last-me"}, 1),
            ("NoisyNonSpikingIFNode", {"num_node": 10, "decode": "max-abs-mem"}, 1),
            ("NoisyNonSpikingIFNode", {"num_node": 10}, 1),
        ],
    )
    def test_noisy_node(self, jelly, device, passes, name, options, calls, noise):
        node = make(jelly, name, {**options, "is_training": noise != "none"})
        node.reset_noise(3)
        loaded = torch.randn(7, 5, 10 if "NonSpiking" in name else 20)
        signal, own = torch.randn(2, 6, 7, 10), copy.deepcopy(node)  # The last step is ignored.
        if noise == "loaded":
            own.load_colored_noise(loaded)
            node.load_colored_noise(loaded.to(device))
        expected = observe(own, signal, "cpu")
        with as_on_a_gpu():
            assert_same(observe(node.to(device), signal, device), expected, 1e-4)
        assert len(passes) == 4 * calls

    @FALLS_BACK
    @pytest.mark.parametrize("where", ["node", "base"])
    def test_a_replaced_method_is_used(self, jelly, device, passes, monkeypatch, where):
        def reset(self, spike):
            self.v = self.v - 3 * spike

        node = make(jelly, "ILCIFNode", self.GROUPS)
        if where == "node":
            node.neuronal_reset = types.MethodType(reset, node)
        else:
            monkeypatch.setattr(jelly.neuron.ILCBaseNode, "neuronal_reset", reset)
        compare(node, torch.randn(1, 5, 7, 10), device)
        assert not passes

    @FALLS_BACK
    def test_an_input_that_is_expanded_over_time(self, jelly, device):
        node, x = make(jelly, "ILCIFNode", self.GROUPS), torch.randn(6, 10)
        expected = node(x.clone().expand(4, 6, 10))
        with as_on_a_gpu():
            assert torch.equal(node.to(device)(x.to(device).expand(4, 6, 10)).cpu(), expected)

    def test_each_potential_may_be_changed_in_place(self, jelly, device):
        node = make(jelly, "NoisyNonSpikingIFNode", {"num_node": 10, "is_training": False})
        x = leaf(torch.randn(5, 6, 10), device)
        with as_on_a_gpu():
            node(x)[0].mul_(2).sum().backward()
        assert x.grad.mean((1, 2)).tolist() == [2, 0, 0, 0, 0]

    @FALLS_BACK
    def test_a_fallback_takes_each_noise_once(self, jelly, device, passes):
        node = make(jelly, "NoisyCUBALIFNode", {"num_node": 10})
        node.reset_noise(3)
        compare(node, torch.randn(2, 5, 7, 10).double(), device)
        assert not passes


class TestPoissonPass(Release):
    def test_a_node_fires_as_often_and_has_the_same_gradient(self, jelly, device, passes):
        # With no threshold and no decay, x is the probability at each step.
        options = {"c_decay": 0.0, "v_decay": 0.0, "v_threshold": 0.0}
        node = make(jelly, "CUBALIFNode", options, surrogate_function=jelly.surrogate.PoissonPass())
        signal = torch.tensor([0, 0.1, 0.5, 0.9, 1]).expand(10, 10_000, 5)

        def run(node, device):
            backpropagate(spikes := node(x := leaf(signal, device)))
            return spikes.mean((0, 1)).cpu(), x.grad.cpu()

        rates, grad = run(copy.deepcopy(node), "cpu")
        with as_on_a_gpu():
            got_rates, got_grad = run(node, device)
        torch.testing.assert_close(got_rates, rates, atol=0.01, rtol=0)
        assert torch.equal(got_rates[::4], rates[::4])
        torch.testing.assert_close(got_grad, grad)
        assert passes == ["CubaLif"] * 2
