"""SpikingJelly 2.0.0's nodes with torch's features: autocast, layouts, tracers and hooks."""

import copy
from unittest import mock

import pytest
import torch
from comparison import as_on_a_gpu, leaf
from cukeel_kernels._dropins.spikingjelly import methods
from test_spikingjelly import jelly  # noqa: F401
from test_spikingjelly_families import Release, compare
from test_spikingjelly_nodes import FALLS_BACK, make

# ruff: noqa: F811


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("PSN", {"T": 4}),
        ("SlidingPSN", {"k": 2}),
        ("DSRLIFNode", {"T": 4}),
        ("MPBNLIFNode", {"out_features": 10}),
        ("ILCLIFNode", {"act_dim": 2, "dec_pop_dim": 5}),
        ("NoisyCUBALIFNode", {"num_node": 10, "T": 4}),
        ("KLIFNode", {}),
    ],
)
class TestAmongTorchsFeatures(Release):
    @staticmethod
    def layer(jelly, device, name, options):
        node = make(jelly, name, options, is_training=False)
        return torch.nn.Sequential(torch.nn.Linear(6, 10), node).to(device)

    def test_autocast_gives_the_dtype_that_the_node_would(self, jelly, device, name, options):
        layer, x = self.layer(jelly, device, name, options), 4 * torch.randn(4, 50, 6).to(device)
        with torch.autocast(device, torch.bfloat16):
            with mock.patch.object(methods, "falls_back", return_value=True):
                expected = copy.deepcopy(layer)(x)
            with as_on_a_gpu():
                got = layer(x)
        assert got.dtype == expected.dtype
        assert torch.isclose(got, expected, atol=0.1).float().mean() > 0.97  # Its states are wider.

    @pytest.mark.parametrize("training", [True, False])
    def test_a_transposed_input_gives_stacked_steps(self, jelly, device, name, options, training):
        layer = self.layer(jelly, device, name, options).train(training)
        with as_on_a_gpu():
            assert layer[1](torch.randn(50, 4, 10).to(device).transpose(0, 1)).is_contiguous()

    @FALLS_BACK
    @pytest.mark.filterwarnings("ignore::torch.jit.TracerWarning", "ignore::DeprecationWarning")
    def test_a_trace_holds_the_nodes_own_code(self, jelly, device, name, options):
        layer = self.layer(jelly, device, name, options).eval()
        first, second = 4 * torch.randn(2, 4, 50, 6).to(device)
        with mock.patch.object(methods, "falls_back", return_value=True):
            expected = copy.deepcopy(layer)(second)
        with as_on_a_gpu():
            traced = torch.jit.trace(layer, first, check_trace=False)
        torch.testing.assert_close(traced(second), expected)

    @pytest.mark.gpu
    @pytest.mark.slow
    def test_torch_compile(self, jelly, name, options):
        torch.compiler.reset()
        layers = [self.layer(jelly, "cuda", name, options)]
        layers.append(torch.compile(copy.deepcopy(layers[0]), backend="aot_eager"))
        x = torch.randn(4, 50, 6, device="cuda", requires_grad=True)
        both = [(y := layer(4 * x), torch.autograd.grad(y.sum(), x)) for layer in layers]
        torch.testing.assert_close(*both, rtol=1e-4, atol=1e-4)


@FALLS_BACK
class TestWhatOnlyTheirOwnCodeServes(Release):
    @pytest.mark.parametrize("name", ["SLTTLIFNode", "OTTTLIFNode"])
    def test_vmap(self, jelly, device, name):
        node, x = make(jelly, name, {}, step_mode="s").eval(), 3 * torch.randn(3, 6, 10)
        expected = copy.deepcopy(node)(x)
        with as_on_a_gpu():
            assert torch.equal(torch.vmap(node.to(device))(x.to(device)).cpu(), expected)

    def test_a_backward_hook_on_a_surrogate(self, jelly, device):
        node, seen = make(jelly, "PSN", {"T": 4}, surrogate_function=jelly.surrogate.ATan()), []
        node.surrogate_function.register_full_backward_hook(lambda *call: seen.append(call))
        with as_on_a_gpu():
            node.to(device)(leaf(torch.randn(4, 9), device)).sum().backward()
        assert len(seen) == 1

    @pytest.mark.parametrize("alpha", [0.0, -1.0])
    def test_an_alpha_that_is_not_positive(self, jelly, device, alpha):
        node = make(jelly, "PSN", {"T": 4}, surrogate_function=jelly.surrogate.ATan(alpha))
        compare(node, 3 * torch.randn(1, 4, 9), device)


class TestLayouts(Release):
    @staticmethod
    def output(jelly, name, x, **attributes):
        with as_on_a_gpu():
            return make(jelly, name, {}, **attributes).to(x.device)(x)

    @pytest.mark.parametrize(
        "name", ["HalfThresholdIFNode", "SimpleIFNode", "ComplementaryLIFNode"]
    )
    def test_batch_first_steps_are_stacked(self, jelly, device, name):
        x = torch.randn(6, 4, 10, device=device).transpose(0, 1)
        assert self.output(jelly, name, x).is_contiguous()

    @pytest.mark.parametrize("name", ["LIFNode", "QIFNode"])
    def test_a_node_with_a_kernel_of_its_own_keeps_batch_first(self, jelly, device, name):
        x = torch.randn(6, 4, 10, device=device).transpose(0, 1)
        output = self.output(jelly, name, x, surrogate_function=jelly.surrogate.SoftSign())
        assert output.stride() == x.stride()

    def test_channels_last_is_kept(self, jelly, device):
        x = torch.randn(4, 2, 5, 5, 3, device=device).movedim(-1, 2)
        assert self.output(jelly, "KLIFNode", x).stride() == x.stride()

    def test_a_single_step_keeps_its_strides(self, jelly, device):
        x = torch.randn(6, 10, device=device).T
        assert self.output(jelly, "KLIFNode", x, step_mode="s").stride() == x.stride()
