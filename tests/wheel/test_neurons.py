"""What every neuron of cukeel_add_neuron promises. tests/dropins has the formulas of these."""

import functools
import itertools

import pytest
import torch
from cukeel_kernels import neurons
from torch.fx.experimental.proxy_tensor import make_fx

DTYPES = [torch.float32, torch.float16, torch.bfloat16]


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def fused(x, v, k):
    output, sequences, final = neurons.Klif(x, v=v, k=k, record=["v"], final=True)
    return output, sequences["v"], final["v"]


def looped(x, v, k):
    """The same in torch, with states in float32."""
    spikes, potentials, v = [], [], v.expand(x.shape[1:])
    for step in x.float():
        h = torch.relu(k * (v + (step - v) / 2))
        soft = torch.sigmoid(4 * (h - 1))
        spikes.append((h >= 1).float() + (soft - soft.detach()))
        potentials.append(v := h * (1 - spikes[-1]))
    return torch.stack(spikes).to(x.dtype), torch.stack(potentials).to(x.dtype), v


def results(function, *inputs):
    inputs = [each.detach().requires_grad_() for each in inputs]
    outputs = function(*inputs)
    random = torch.Generator().manual_seed(1)
    grads = [torch.randn(each.shape, generator=random).to(each) for each in outputs]
    return *outputs, *torch.autograd.grad(outputs, inputs, grads)


def assert_as_looped(x, v, k, function=fused):
    got = results(function, x, v, k)
    for own, expected in zip(got, results(looped, x, v, k), strict=True):
        tolerance = 1e-4 if own.dtype == torch.float32 else 1e-2
        torch.testing.assert_close(own, expected, rtol=tolerance, atol=tolerance)
    return got


def inputs(shape, device, k_shape=()):
    x, v, k = torch.randn(shape) + 1, torch.rand(shape[1:]), 1 + torch.rand(k_shape)
    return x.to(device), v.to(device), k.to(device)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(1,), (1, 4), (8, 7), (9, 600), (16, 1), (25, 3, 343)])
def test_sizes(device, dtype, shape):
    x, v, k = inputs(shape, device)
    assert_as_looped(x.to(dtype), v, k)


@pytest.mark.parametrize("dtype", DTYPES[:2])
@pytest.mark.parametrize("steps", [1, 2, 3, 4, 5, 10, 12, 16, 17, 24, 28, 32, 41, 48])
def test_any_number_of_steps_with_nothing_recorded(device, dtype, steps):
    x, v, k = inputs((steps, 200), device, (200,))
    got = results(lambda x, v, k: [neurons.Klif(x, v=v, k=k).output], x.to(dtype), v, k)
    expected = results(lambda *given: looped(*given)[:1], x.to(dtype), v, k)
    tolerance = 1e-4 if dtype == torch.float32 else 1e-2
    torch.testing.assert_close(got, expected, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("kind", ["Sigmoid", "S2NN", "SquarewaveFourierSeries"])
@pytest.mark.parametrize("steps", [3, 5, 8, 10, 16, 17, 28, 41])
def test_two_states_over_many_steps_are_as_over_one_at_a_time(device, kind, steps):
    def in_parts(count, x, v, c):
        spikes, states = [], {"v": v, "c": c}
        for part in x.chunk(count):
            output, _, states = neurons.CubaLif(part, surrogate=surrogate, final=True, **states)
            spikes.append(output)
        return torch.cat(spikes), *states.values()

    surrogate, given = neurons.Surrogate(kind), inputs((steps, 200), device, (200,))
    both = (results(functools.partial(in_parts, count), *given) for count in (1, steps))
    torch.testing.assert_close(*both, rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize(("dtype", "kept_steps"), [(torch.float32, 2), (torch.float16, 5)])
def test_a_call_keeps_x_and_the_states_of_few_steps(dtype, kept_steps):
    x = torch.rand(48, 10, dtype=dtype, requires_grad=True)
    output = neurons.Izhikevich(x).output
    kept = [each.numel() for each in output.grad_fn.saved_tensors if each is not None]
    assert kept == [x.numel(), kept_steps * 2 * 10]


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
@pytest.mark.parametrize("k_shape", [(4, 1), (6,), (4, 6)])
def test_a_dense_layout_keeps_its_strides(device, order, k_shape):
    x, v, k = inputs((10, 4, 6), device, k_shape)
    x = torch.empty_permuted(x.shape, order, device=device).copy_(x)
    spikes, potentials, _, grad_x, *_ = assert_as_looped(x, v, k)
    assert spikes.stride() == potentials.stride() == grad_x.stride() == x.stride()


@pytest.mark.parametrize("dtype", DTYPES[:2])
@pytest.mark.parametrize(
    "view",
    [
        lambda x: x[:10, ::2],
        lambda x: x[0, :8].expand(10, 8),
        lambda x: x.flatten()[1:81].view(10, 8),
    ],
    ids=["with gaps", "expanded", "unaligned"],
)
def test_other_layouts(device, dtype, view):
    x = view(inputs((11, 16), device)[0].to(dtype))
    assert_as_looped(x, *inputs(x.shape, device)[1:])


@pytest.mark.parametrize("shape", [(0, 5), (9, 0), (0, 0)])
def test_nothing_to_do_passes_the_state_on(device, shape):
    x, v, k = inputs(shape, device)
    final = fused(x, v.requires_grad_(), k)[2]
    assert torch.equal(final, v)
    assert torch.equal(torch.autograd.grad(final, v, 2 * v.detach())[0], 2 * v)


def test_results_repeat_bit_for_bit(device):
    given = inputs((20, 9001), device)
    assert all(map(torch.equal, results(fused, *given), results(fused, *given)))


def test_final_states_continue_a_call(device):
    x = inputs((13, 50), device)[0]
    head = neurons.Izhikevich(x[:5], a=0.2, b=0.3, final=True)
    tail = neurons.Izhikevich(x[5:], a=0.2, b=0.3, **head.final)
    whole = neurons.Izhikevich(x, a=0.2, b=0.3)
    assert torch.equal(torch.cat([head.output, tail.output]), whole.output)
    assert whole.sequences == whole.final == {}


def test_stbif_divides_exactly(device):
    thresholds = torch.randn(200_000).mul(4).exp()
    x = torch.stack([torch.randn(200_000), thresholds * torch.randint(-9, 10, (200_000,))])
    x[0, :2] = torch.tensor([torch.inf, -torch.inf])
    silent = {"q": 0, "pos_max": 0, "neg_min": 0, "q_threshold": thresholds.to(device)}
    q = neurons.Stbif(x[None].to(device), final=True, **silent).final["q"]
    assert torch.equal(q.cpu(), x / thresholds)


RANDOM = neurons.Surrogate("PoissonPass")


def test_random_spikes_are_independent_and_follow_the_seed(device):
    x = torch.full((40, 5001), 0.5, device=device)
    torch.manual_seed(1)
    first, second = (neurons.Fire(x, surrogate=RANDOM).output for _ in range(2))
    torch.manual_seed(1)
    assert torch.equal(neurons.Fire(x, surrogate=RANDOM).output, first)
    for other in second, first.roll(1, 0), first.roll(1, 1), first.roll(4, 1):
        assert (first * other).mean().item() == pytest.approx(0.25, abs=0.005)


def test_the_random_spikes_of_one_step_are_independent(device):
    x, zeros = torch.full((1, 200_000), 0.5, device=device), torch.zeros(2, device=device)
    worths = torch.tensor([1.0, 2.0], device=device)
    sums = neurons.FewSpikeSum(x, digits=2, theta=zeros, h=zeros, d=worths, surrogate=RANDOM).output
    assert (sums.flatten().long().bincount() / 200_000).tolist() == pytest.approx(
        [0.25] * 4, abs=0.005
    )


@pytest.mark.parametrize("shape", [(19, 3, 5), (16, 64)])
@pytest.mark.parametrize(
    ("neuron", "integrating"),
    [(neurons.Lif, {"leaks": False}), (neurons.CubaLif, {"c_decay": 0, "v_decay": 1})],
)
def test_the_backward_pass_draws_the_same_spikes(device, shape, neuron, integrating):
    x = (0.2 * torch.rand(shape, device=device)).requires_grad_()
    spikes = neuron(x, **integrating, v_threshold=0, surrogate=RANDOM).output
    v, passed = 0, []
    for step, spike in zip(x, spikes.detach(), strict=True):
        passed.append(spike + (h := v + step) - h.detach())
        v = h * (1 - passed[-1])
    grad = torch.randn_like(x)
    both = (torch.autograd.grad(each, x, grad) for each in (spikes, torch.stack(passed)))
    torch.testing.assert_close(*both, rtol=1e-4, atol=1e-4)


def test_a_table_is_read_by_step_and_is_0_outside(device):
    x, worths = torch.zeros(12, 3, device=device), torch.arange(20.0, device=device)[1::2].half()
    rows = torch.tensor([0.0, -2.0, 1e9], device=device)
    output = neurons.FewSpike(x, d=worths, row=rows).output
    assert output.T.tolist() == [[*range(1, 20, 2), 0, 0], [0, 0, *range(1, 20, 2)], [0] * 12]


@pytest.mark.parametrize(
    ("table", "error", "message"),
    [
        ([1.0], TypeError, "the table d must be a tensor of one dimension"),
        (torch.ones(2, 2), TypeError, "the table d must be a tensor of one dimension"),
        (torch.ones(2, requires_grad=True), ValueError, "the table d can get no gradient"),
        (torch.ones(2, device="meta"), ValueError, "d is on meta, but x is on cpu"),
    ],
)
def test_a_wrong_table_is_named(table, error, message):
    with pytest.raises(error, match=message):
        neurons.FewSpike(torch.ones(2, 3), d=table)


def test_a_tracer_sees_the_kernel(device):
    traced = make_fx(fused)(*inputs((9, 5), device))
    others = inputs((9, 5), device)
    assert all(map(torch.equal, traced(*others), fused(*others)))


@pytest.mark.slow
def test_torch_compile_needs_no_graph_break(device):
    compiled = torch.compile(fused, fullgraph=True, backend="aot_eager")
    for shape in (9, 4, 6), (19, 3, 6):
        assert_as_looped(*inputs(shape, device, (6,)), function=compiled)


@pytest.mark.gpu
def test_a_cuda_graph_replays_it():
    x, v, k = inputs((9, 64), "cuda")
    fused(x, v, k)
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        outputs = fused(x, v, k)
    x.add_(0.5)
    graph.replay()
    assert all(map(torch.equal, outputs, fused(x, v, k)))


@pytest.mark.gpu
def test_each_replay_of_a_cuda_graph_draws_anew():
    x = torch.full((9, 64), 0.5, device="cuda")
    neurons.Fire(x, surrogate=RANDOM)
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        spikes = neurons.Fire(x, surrogate=RANDOM).output
    graph.replay()
    first = spikes.clone()
    graph.replay()
    assert not torch.equal(spikes, first)


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"tua": 2.0}, TypeError, "Klif has no member tua; it has v, k, tau"),
        ({"tau": torch.tensor(2.0)}, TypeError, "tau has type Tensor; it must be a number"),
        ({"k": torch.ones(4)}, ValueError, r"k has the shape \(4,\), which does not broadcast"),
        ({"k": torch.ones(1, 3)}, ValueError, "does not broadcast"),
        ({"v": torch.ones(3).double()}, TypeError, "v must be float32"),
        ({"v": torch.ones(3, device="meta")}, ValueError, "v is on meta, but x is on cpu"),
        ({"record": ["k"]}, ValueError, "record must be a list"),
        ({"surrogate": "ATan"}, TypeError, "surrogate must be a cukeel_kernels.neurons.Surrogate"),
    ],
)
def test_a_wrong_argument_is_named(keywords, error, message):
    with pytest.raises(error, match=message):
        neurons.Klif(torch.ones(2, 3), **keywords)


def test_a_wrong_input_or_surrogate_is_named():
    with pytest.raises(TypeError, match="x must be a tensor of float32"):
        neurons.Qif(torch.ones(2, 3).double())
    with pytest.raises(ValueError, match="no dimension of time"):
        neurons.Qif(torch.tensor(1.0))
    with pytest.raises(ValueError, match="no surrogate atan; choose from Sigmoid, ATan"):
        neurons.Surrogate("atan")
    with pytest.raises(TypeError, match="ATan has no argument beta"):
        neurons.Surrogate("ATan", beta=1)
    with pytest.raises(ValueError, match="alpha is 1; it must be finite and above 1"):
        neurons.Surrogate("QPseudoSpike", alpha=1)


def test_gradients_of_gradients_are_refused():
    x = torch.ones(2, 3, requires_grad=True)
    with pytest.raises(NotImplementedError, match="no gradients of gradients"):
        torch.autograd.grad(neurons.Qif(x).output.sum(), x, create_graph=True)
