"""Whole steps of lava-dl: fused CUBA blocks, no waits for the GPU, and CUDA graphs."""

import copy
import types
from unittest import mock

import pytest
import torch
from comparison import as_on_a_gpu, backpropagate, leaf, parameter_gradients
from cukeel_kernels._dropins import fallback
from test_lava_dl import LEAKY, NEURONS
from torch.utils.flop_counter import FlopCounterMode

LEARNING = LEAKY | {"requires_grad": True, "tau_grad": 0.03, "scale_grad": 3}
FUSED = {"cuba", "cuba_backward"}
pytestmark = pytest.mark.filterwarnings("ignore:.*weight_norm")


@pytest.fixture(autouse=True)
def _nothing_told_yet(monkeypatch):
    monkeypatch.setattr(fallback, "_told", set())


def dense(slayer, neuron=LEARNING, kind="cuba", **options):
    """Its delays are spread out, and its weights are such that sums of them are exact."""
    options = {"weight_scale": 4, "delay": True, **options}
    block = getattr(slayer.block, kind).Dense(dict(neuron), 9, 9, **options)
    with torch.no_grad():
        block(events())
    if block.delay is not None:
        block.delay.delay.data *= 8
    return block


def events(shape=(3, 9, 30)):
    return (torch.rand(shape) < 0.4).float()


def step(network, x):
    network.zero_grad()
    x = x.detach().requires_grad_()
    spikes = network(x)
    assert spikes.any()
    backpropagate(spikes)
    return {"exact spikes": spikes, "x": x.grad, **parameter_gradients(network)}


def compare(both_paths, network, x, kernels=FUSED):
    def compute(device):
        return step(copy.deepcopy(network).to(device), x.to(device))

    both_paths(compute, kernels, tolerance=1e-4)


@pytest.mark.parametrize(
    ("neuron", "options"),
    [
        (LEAKY, {}),
        (LEARNING | {"shared_param": False, "scale": 96}, {"mask": torch.eye(9)}),
        (LEARNING | {"graded_spike": True}, {"delay_shift": False}),
        (LEARNING, {"delay": False}),
    ],
)
def test_block_is_one_operation(slayer, both_paths, launched, neuron, options):
    compare(both_paths, dense(slayer, neuron, **options), events())
    assert launched == ["cuba", "cuba_backward"]


def test_blocks_of_images(slayer, both_paths):
    cuba, options = slayer.block.cuba, {"weight_scale": 4, "delay": True}
    network = torch.nn.Sequential(
        cuba.Input(LEARNING, weight=2),
        cuba.Conv(LEARNING, 2, 3, 3, padding=1, **options),
        cuba.Pool(LEARNING, 2, **options),
        cuba.ConvT(LEARNING, 3, 2, 2, **options),
        cuba.Unpool(LEARNING, 2, **options),
    )
    x = events((2, 2, 5, 5, 20))
    network(x)
    network[1].delay.delay.data *= 4
    compare(both_paths, network, x)


@pytest.mark.parametrize("scale", [64, 1, 4096, 96])
def test_weights_are_rounded_as_lava_dl_rounds_them(slayer, device, scale):
    neuron = slayer.neuron.cuba.Neuron(**LEAKY, scale=scale)
    ties = torch.arange(-300, 300) / scale
    odd = torch.tensor([torch.nan, torch.inf, -torch.inf, 1e30, -1e30, 1e-30])
    weights = torch.cat([ties, ties.nextafter(ties + 1), ties.nextafter(ties - 1), odd])

    def results(quantize):
        rounded = quantize(neuron, weight := leaf(weights, device))
        rounded.backward(weight.detach())  # So some gradients are not finite.
        return (rounded, weight.grad), rounded.grad_fn.name()

    with as_on_a_gpu():
        got, function = results(quantize := type(neuron).quantize_8bit)
    expected = results(quantize.__wrapped__)[0]
    torch.testing.assert_close(got, expected, rtol=0, atol=0, equal_nan=True)
    assert ("EightBits" in function) == (scale != 96)


@pytest.mark.parametrize("part", ["function", "class", "forward", "backward"])
def test_a_rounding_of_the_programs_own_is_kept(slayer, device, monkeypatch, part):
    names = slayer.neuron.base.quantize.__globals__
    if part == "function":
        monkeypatch.setattr(slayer.neuron.base, "quantize", lambda weight, step: weight)
    elif part == "class":
        monkeypatch.setitem(names, "_quantize", names["_floor"])
    else:
        own = {"forward": lambda _, x, step: x + 0, "backward": lambda _, x: (x / 2, None)}
        monkeypatch.setattr(names["_quantize"], part, staticmethod(own[part]))
    neuron, weights = slayer.neuron.cuba.Neuron(**LEAKY), torch.rand(99)

    def results(device):
        backpropagate(rounded := neuron.quantize_8bit(weight := leaf(weights, device)))
        return rounded.cpu(), weight.grad.cpu()

    expected = results("cpu")
    with as_on_a_gpu():
        torch.testing.assert_close(results(device), expected)


def test_a_synapse_compiles_as_one_graph(slayer, device):
    synapse, x = slayer.block.cuba.Dense(LEAKY, 9, 9).synapse.to(device), events().to(device)
    compiled = torch.compile(synapse, fullgraph=True, backend="eager")
    torch.testing.assert_close(compiled(x), synapse(x))


@pytest.mark.parametrize(
    ("inputs", "shape", "is_flat"),
    [(9, (3, 9, 7), True), (9, (3, 9, 1, 1, 7), False), ((2, 3, 4), (3, 4, 3, 2, 7), False)],
)
def test_dense_synapse(slayer, device, inputs, shape, is_flat):
    synapse, x = slayer.synapse.Dense(inputs, 5), events(shape)
    synapse.weight.data = torch.randint_like(synapse.weight, -4, 5)  # TF32 holds these exactly.

    def results(device):
        moved = copy.deepcopy(synapse).to(device)
        output = moved(signal := leaf(x, device))
        output.backward(output.detach())
        return output, output.stride()[-1], signal.grad, moved.weight.grad

    expected = results("cpu")
    with as_on_a_gpu(), mock.patch("torch.nn.functional.conv2d", wraps=torch.conv2d) as conv2d:
        torch.testing.assert_close(results(device), expected, check_device=False)
    assert conv2d.called == is_flat


def test_first_call_draws_what_lava_dl_draws(slayer, both_paths, device):
    """Each device has its own random numbers, so the reference is lava-dl's block, unfused."""
    neuron = LEARNING | {"shared_param": False, "dropout": slayer.neuron.Dropout(p=0.3)}
    block = slayer.block.cuba.Dense(neuron, 9, 9, weight_scale=4, delay=True).to(device)
    x, results = events().to(device), []
    for is_fused in (True, False):
        fresh = copy.deepcopy(block)
        if not is_fused:
            fresh.neuron.register_forward_hook(lambda *_: None)
        torch.manual_seed(2)
        with as_on_a_gpu():
            results.append(step(fresh, x) | fresh.state_dict())
    torch.testing.assert_close(*results, rtol=1e-4, atol=1e-4)


def test_persistent_state_is_carried(slayer, both_paths):
    block = dense(slayer, LEARNING | {"persistent_state": True})
    x = events()

    @torch.no_grad()  # With gradients, lava-dl's CPU path fails.
    def compute(device):
        moved = copy.deepcopy(block).to(device)
        moved.delay_buffer = None
        spikes = torch.cat([moved(part) for part in x.to(device).split(10, -1)], -1)
        states = {f"exact {name}": each for name, each in moved.named_buffers()}
        return {"exact spikes": spikes, **states}

    both_paths(compute, ["cuba"])


def test_changes_between_steps_take_effect(slayer, both_paths):
    block, checkpoint, x = dense(slayer), dense(slayer).state_dict(), events()
    changes = {
        "nothing": lambda it: None,
        "threshold": lambda it: setattr(it.neuron, "_threshold", 0.75),
        "surrogate": lambda it: setattr(it.neuron, "tau_rho", 0.01),
        "delay": lambda it: it.delay.delay.data.sub_(3),
        "longest delay": lambda it: setattr(it.delay, "max_delay", 2),
        "decay": lambda it: it.neuron.current_decay.data.fill_(5000),
        "state": lambda it: it.neuron.voltage_state.fill_(0.5),
        "shift": lambda it: setattr(it, "delay_shift", False),
        "checkpoint": lambda it: it.load_state_dict(checkpoint),
    }

    def compute(device):
        moved, results = copy.deepcopy(block).to(device), {}
        for name, change in changes.items():
            change(moved)
            found = step(moved, x.to(device)) | moved.state_dict()
            results |= {f"{key}, {name}": each.clone() for key, each in found.items()}
        return results | step(moved, x[:2].to(device))

    both_paths(compute, FUSED, tolerance=1e-4)


def test_hooks_see_each_part(slayer, both_paths):
    block, x = dense(slayer), events()

    def compute(device):
        moved, seen = copy.deepcopy(block).to(device), {}
        moved.neuron.register_forward_hook(lambda _, x, y: seen.update({"exact neuron": y}))
        moved.delay.register_forward_pre_hook(lambda _, x: seen.update({"exact delay": x[0]}))
        results = step(moved, x.to(device))
        assert len(seen) == 2
        return results | seen

    both_paths(compute, {*FUSED, "delay_backward"}, tolerance=1e-4)


def test_norm_is_not_fused(slayer, both_paths):
    block = dense(slayer, LEARNING | {"norm": slayer.neuron.norm.MeanOnlyBatchNorm})
    with pytest.warns(RuntimeWarning, match="with a norm"):
        compare(both_paths, block, events(), ["leaky_integrator"])


def test_replaced_surrogate_is_used(slayer, both_paths, monkeypatch):
    def triangle(voltage, threshold, *_):
        return (1 - (voltage - threshold).abs()).clamp(min=0)

    monkeypatch.setattr(slayer.spike.spike, "_spike_backward", triangle)
    with pytest.warns(RuntimeWarning, match="has replaced a part"):
        compare(both_paths, dense(slayer), events(), ["leaky_integrator"])


def test_graded_surrogate_of_older_releases_is_used(slayer, both_paths, monkeypatch):
    def rising(voltage, threshold, width, gain, _):
        return gain * torch.exp((threshold - voltage).clamp(min=0) / width)

    module = slayer.spike.spike
    monkeypatch.setattr(
        module, "_spike_backward", types.FunctionType(rising.__code__, vars(module))
    )
    block = dense(slayer, LEAKY | {"graded_spike": True})
    with pytest.warns(RuntimeWarning, match="before version 0.6"):
        compare(both_paths, block, events(), ["leaky_integrator"])


def test_dispatch_mode_sees_lava_dls_operations(slayer, device, launched):
    block, x = dense(slayer).to(device), events().to(device)
    with as_on_a_gpu():
        with pytest.warns(RuntimeWarning, match="dispatch mode"), FlopCounterMode(display=False):
            watched = block(x)
        assert not {"cuba", "delay"} & set(launched)
        assert torch.equal(watched, block(x))


def test_own_extension_gets_lava_dls_code_back(slayer, device, launched, monkeypatch):
    block = dense(slayer).to(device)
    holder = slayer.neuron.dynamics.leaky_integrator.Accelerated
    monkeypatch.setattr(holder, "module", mock.Mock(wraps=holder.module))
    with as_on_a_gpu():
        block(events().to(device))
    assert holder.module.dynamics.call_count == 2
    assert "cuba" not in launched


def network_of(slayer, kind):
    cuba, neuron = slayer.block.cuba, slayer.neuron
    if kind in NEURONS:
        block = dense(slayer, NEURONS[kind][0] | {"requires_grad": True}, kind)
        return torch.nn.Sequential(block, slayer.utils.filter.FIR())
    makers = {
        "graded": lambda: dense(slayer, LEARNING | {"graded_spike": True}),
        "norm": lambda: dense(slayer, LEARNING | {"norm": neuron.norm.WgtScaleBatchNorm}),
        "persistent": lambda: dense(slayer, LEAKY | {"persistent_state": True}, delay_shift=False),
        "recurrent": lambda: cuba.Recurrent(dict(LEAKY), 9, 9, weight_scale=4, delay=True),
        "winners": lambda: cuba.KWTA(dict(LEAKY), 9, 9, 3, weight_scale=4, delay_shift=False),
        "odd pool": lambda: torch.nn.Sequential(
            torch.nn.Unflatten(1, (1, 3, 3)), cuba.Pool(LEAKY, 2, delay=True)
        ),
        "sigma delta": lambda: slayer.block.sigma_delta.Dense(
            {"threshold": 0.1, "activation": torch.relu}, 9, 9, weight_scale=4
        ),
    }
    return makers[kind]()


# The blocks of adrf_iz fail in lava-dl itself.
KINDS = [name for name in NEURONS if name != "adrf_iz"]
KINDS += ["graded", "norm", "persistent", "recurrent", "winners", "odd pool", "sigma delta"]


def trainer(network, x):
    """Its step gives the output and all that has been learned or carried over."""
    optimizer = torch.optim.SGD(network.parameters(), 0.01)

    def train():
        optimizer.zero_grad()
        y = network(x)
        y.square().mean().backward()
        optimizer.step()
        return [y.detach(), *network.parameters(), *network.buffers()]

    return train


def captured(train):
    """Takes one step, and gives a function that replays further ones."""
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        train()
    with torch.cuda.graph(graph, stream=stream):
        results = train()
    return lambda: graph.replay() or results


@pytest.mark.gpu
@pytest.mark.filterwarnings("ignore:.*(with a norm|Synchronization debug)")
@pytest.mark.parametrize("kind", KINDS)
def test_step_never_waits(slayer, kind):
    train = trainer(network_of(slayer, kind).cuda(), leaf(events(), "cuda"))
    train()
    torch.cuda.set_sync_debug_mode("error")
    try:
        y = train()[0]
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert y.any()


@pytest.mark.gpu
@pytest.mark.filterwarnings("ignore:.*with a norm")
@pytest.mark.parametrize("kind", KINDS)
def test_graph_gives_what_eager_steps_give(slayer, kind, monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "deterministic", True)
    original, results = network_of(slayer, kind), []
    for as_graph in (False, True):
        torch.manual_seed(3)
        network, x = copy.deepcopy(original).cuda(), leaf(events(), "cuda")
        train = trainer(network, x)
        if as_graph:
            train = captured(train)
        else:
            train()
        for _ in range(3):
            x.data.copy_(events())
            for name, parameter in network.named_parameters():
                if "delay" in name:
                    parameter.data += 1
            last = train()
        results.append(last)
    assert all(map(torch.equal, *results))


@pytest.mark.gpu
def test_graph_outlives_a_call_with_another_batch(slayer):
    block, x = dense(slayer).cuda(), events().cuda()
    with torch.no_grad():
        replay = captured(lambda: block(x))
        expected = replay().clone()
        block(x[:1])
    litter = [torch.full((3, 9), 9.0, device="cuda") for _ in range(100)]
    assert torch.equal(replay(), expected), len(litter)


@pytest.mark.gpu
def test_carried_spikes_refuse_a_graph(slayer):
    block = slayer.block.cuba.Dense(LEAKY | {"persistent_state": True}, 9, 9).cuda()
    x = events().cuda()
    with torch.no_grad(), pytest.raises(NotImplementedError, match="persistent_state and delay_"):
        captured(lambda: block(x))
