"""PyG's layers through the drop-in, against the same layers with PyG's own propagate()."""

import copy
import importlib
import pickle
import subprocess
import sys
import types
from pathlib import Path

import pytest
import releases
import torch
from cukeel_kernels._dropins import libraries
from torch.testing import assert_close

RELEASE = "torch-geometric-2.8.1"
NODES, FEATURES = 40, 8
LAYERS = {
    "GCN": lambda nn, **options: nn.GCNConv(FEATURES, 5, **options),
    "SAGE": lambda nn, **options: nn.SAGEConv(FEATURES, 5, **options),
    "GIN": lambda nn, **options: nn.GINConv(
        torch.nn.Linear(FEATURES, 5), train_eps=True, **options
    ),
}
each_layer = pytest.mark.parametrize("name", LAYERS)


@pytest.fixture(scope="session")
def nn():
    sys.path.append(str(releases.site(RELEASE)))
    sys.modules["torch_scatter"] = sys.modules["torch_cluster"] = None  # Not their stand-ins.
    try:
        return importlib.import_module("torch_geometric.nn")
    finally:
        del sys.modules["torch_scatter"], sys.modules["torch_cluster"]


def own(layer):
    twin = copy.deepcopy(layer)
    twin.propagate = types.MethodType(type(layer).propagate, twin)
    return twin


def edges(device, sources=NODES, targets=NODES):
    """With loops, repeats, and nodes that nothing reaches."""
    ends = [torch.randint(count - 4, (300,), device=device) for count in (sources, targets)]
    return torch.stack(ends)


def features(device, nodes=NODES):
    return torch.randn(nodes, FEATURES, device=device, requires_grad=True)


def results(layer, leaves, *arguments, **keywords):
    y = layer(*arguments, **keywords)
    return y, torch.autograd.grad(y.float().sin().sum(), [*leaves, *layer.parameters()])


@pytest.fixture
def compare(launched):
    def check(layer, leaves, *arguments, is_covered=True, tolerance=1e-4, **keywords):
        expected = results(own(layer), leaves, *arguments, **keywords)
        assert not launched
        got = results(layer, leaves, *arguments, **keywords)
        assert bool(launched) == is_covered
        launched.clear()
        assert_close(got, expected, rtol=tolerance, atol=tolerance)

    return check


@each_layer
@pytest.mark.parametrize("flow", ["source_to_target", "target_to_source"])
@pytest.mark.parametrize("aggr", ["add", "mean"])
def test_results_and_gradients(nn, device, compare, name, flow, aggr):
    layer, x = LAYERS[name](nn, flow=flow, aggr=aggr).to(device), features(device)
    compare(layer, [x], x, edges(device))
    compare(layer, [x], x, edges(device)[:, :0])


@pytest.mark.parametrize(
    "options",
    [{}, {"improved": True}, {"add_self_loops": False}, {"normalize": False}],
    ids=str,
)
def test_gcn_with_weights_that_learn(nn, device, compare, options):
    x, weights = features(device), torch.rand(300, device=device, requires_grad=True)
    compare(LAYERS["GCN"](nn, **options).to(device), [x, weights], x, edges(device), weights)


@pytest.mark.parametrize("flow", ["source_to_target", "target_to_source"])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, torch.bfloat16])
@pytest.mark.parametrize("improved", [False, True])
@pytest.mark.parametrize("adds_loops", [False, True])
def test_gcns_weights_are_pygs_bit_for_bit(nn, device, flow, dtype, improved, adds_loops):
    gcn_norm, plain = nn.conv.gcn_conv.gcn_norm, edges(device)
    for edge_index in (plain, plain.int(), plain[:, :0], plain.T.contiguous().T):
        arguments = edge_index, None, NODES, improved, adds_loops, flow, dtype
        assert_close(gcn_norm(*arguments), gcn_norm.__wrapped__(*arguments), rtol=0, atol=0)


@pytest.mark.parametrize("flow", ["source_to_target", "target_to_source"])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, torch.bfloat16])
@pytest.mark.parametrize("improved", [False, True])
def test_gcn_normalises_given_weights_as_pyg_does(nn, device, flow, dtype, improved):
    gcn_norm, distinct = nn.conv.gcn_conv.gcn_norm, edges(device).unique(dim=1)
    no_loops = distinct[:, distinct[0] != distinct[1]]
    for edge_index in (distinct, distinct.int(), distinct[:, :0], no_loops, no_loops.int()):
        # Quarters add up exactly, in any order. Nodes 0 and 1 have no weight, or a negative one.
        weights = torch.randint(1, 9, edge_index.shape[1:], device=device).to(dtype) / 4
        weights[(edge_index == 0).any(0)], weights[(edge_index == 1).any(0)] = 0, -1
        arguments = edge_index, weights.requires_grad_(), NODES, improved, True, flow, dtype
        got, expected = gcn_norm(*arguments), gcn_norm.__wrapped__(*arguments)
        assert_close(got, expected, rtol=0, atol=0, equal_nan=True)
        gradients = [torch.autograd.grad(each[1].sum(), weights) for each in (got, expected)]
        assert_close(*gradients, equal_nan=True)


@pytest.mark.filterwarnings("ignore::torch.jit.TracerWarning", "ignore::DeprecationWarning")
def test_a_trace_of_gcn_norm_serves_a_graph_with_loops(nn):
    def normalised(edge_index, weights, function=nn.conv.gcn_conv.gcn_norm):
        return function(edge_index, weights, 3, False, True, "source_to_target", None)

    ring, weights = torch.tensor([[0, 1, 2], [1, 2, 0]]), torch.rand(3)
    traced = torch.jit.trace(normalised, (ring, weights))
    ring[1, 0] = 0
    expected = normalised(ring, weights, nn.conv.gcn_conv.gcn_norm.__wrapped__)
    assert_close(traced(ring, weights), expected)


@pytest.mark.parametrize("is_weighted", [False, True])
def test_gcn_under_deterministic_algorithms(nn, device, is_weighted):
    edge_index = edges(device)
    weights = torch.rand(300, device=device, requires_grad=True) if is_weighted else None
    layer, x = LAYERS["GCN"](nn).to(device), features(device)
    leaves = [x, weights] if is_weighted else [x]
    torch.use_deterministic_algorithms(True)
    try:
        first, second = (results(layer, leaves, x, edge_index, weights) for _ in range(2))
    finally:
        torch.use_deterministic_algorithms(False)
    assert_close(first, second, rtol=0, atol=0)


@pytest.mark.parametrize("is_weighted", [False, True])
def test_gcns_weights_take_fewer_operations_than_pygs(nn, device, is_weighted):
    def operations(function):
        with torch.autograd.profiler.profile() as profile:
            function(*arguments)
        return sum(event.cpu_parent is None for event in profile.function_events)

    gcn_norm = nn.conv.gcn_conv.gcn_norm
    edge_index = torch.arange(NODES, device=device).reshape(2, -1)
    weights = torch.rand(NODES // 2, device=device) if is_weighted else None
    arguments = edge_index, weights, NODES, False, True, "source_to_target", torch.float32
    assert operations(gcn_norm) < 0.7 * operations(gcn_norm.__wrapped__)


@pytest.mark.parametrize("edge", [(NODES, 0), (0, NODES), (-1, 0), (0, -1)])
def test_gcn_refuses_a_node_that_does_not_exist(nn, edge):
    with pytest.raises((IndexError, RuntimeError, ValueError), match=str(sum(edge))):
        LAYERS["GCN"](nn)(features("cpu"), torch.tensor(edge)[:, None])


def test_a_gcn_norm_of_the_users_own_is_left_alone(nn, monkeypatch):
    monkeypatch.setattr(nn.conv.gcn_conv, "gcn_norm", lambda *_: "mine")
    with pytest.warns(RuntimeWarning, match="gcn_norm has been replaced"):
        libraries.install(nn.conv.gcn_conv)
    arguments = edges("cpu"), None, NODES, False, True, "source_to_target", torch.float32
    assert nn.conv.gcn_conv.gcn_norm(*arguments) == "mine"


def test_a_vectorized_jacobian_is_pygs(nn, device):
    layer, x, edge_index = LAYERS["GCN"](nn).to(device), features(device), edges(device)
    ours, theirs = (
        torch.autograd.functional.jacobian(lambda x, f=each: f(x, edge_index), x, vectorize=True)
        for each in (layer, own(layer))
    )
    assert_close(ours, theirs)


def test_gcn_with_its_cache(nn, device, compare):
    layer, x = LAYERS["GCN"](nn, cached=True).to(device), features(device)
    for _ in range(2):
        compare(layer, [x], x, edges(device))


@pytest.mark.parametrize("name", ["SAGE", "GIN"])
def test_bipartite_graphs(nn, device, compare, name):
    layer, x, target = LAYERS[name](nn).to(device), features(device), features(device, 12)
    compare(layer, [x, target], (x, target), edges(device, targets=12))
    compare(layer, [x, target], (x, target), edges(device, targets=12), size=(NODES, 12))
    if name == "SAGE":
        layer = LAYERS[name](nn, root_weight=False).to(device)
        compare(layer, [x], (x, None), edges(device, targets=12), size=(NODES, 12))
        compare(layer, [x], (x, None), edges(device, targets=12))


@each_layer
def test_under_autocast(nn, device, compare, name):
    layer, x = LAYERS[name](nn).to(device), features(device)
    with torch.autocast(device, torch.bfloat16):
        compare(layer, [x], x, edges(device), tolerance=0.1)


@each_layer
def test_gradients_of_gradients(nn, device, name):
    layer, x, edge_index = LAYERS[name](nn).to(device), features(device), edges(device)

    def penalty_gradients(each):
        (slope,) = torch.autograd.grad(each(x, edge_index).sin().sum(), x, create_graph=True)
        return torch.autograd.grad(slope.square().sum(), [x, *each.parameters()])

    assert_close(penalty_gradients(layer), penalty_gradients(own(layer)), rtol=1e-3, atol=1e-2)


def test_what_is_not_covered_says_so_and_is_pygs_own(nn, device, compare):
    x, edge_index = features(device), edges(device)
    hooked = LAYERS["SAGE"](nn).to(device)
    hooked.register_message_forward_hook(lambda *given: 2 * given[-1])
    matrix = torch.sparse_coo_tensor(
        edge_index, x.new_ones(300), (NODES, NODES), check_invariants=True
    )
    for layer, arguments in [
        (LAYERS["SAGE"](nn, aggr="max").to(device), (x, edge_index)),
        (hooked, (x, edge_index)),
        (LAYERS["GCN"](nn).to(device), (x.expand(3, -1, -1), edge_index)),
        (LAYERS["GIN"](nn).to(device), (x, matrix.coalesce())),
    ]:
        importlib.import_module("cukeel_kernels._dropins.fallback")._told.clear()
        with pytest.warns(RuntimeWarning, match="PyG runs its own code for"):
            compare(layer, [x], *arguments, is_covered=False)


def test_a_subclass_keeps_its_own_message(nn, launched):
    class Doubled(nn.GINConv):
        def message(self, x_j):
            return 2 * x_j

    LAYERS["GIN"](nn)
    x, edge_index = features("cpu"), edges("cpu")
    expected = x.index_add(0, edge_index[1], 2 * x[edge_index[0]])
    with pytest.warns(RuntimeWarning, match="the subclass Doubled") as told:
        layers = [Doubled(torch.nn.Identity()) for _ in range(2)]
    assert len(told) == 1
    assert_close(layers[0](x, edge_index), expected)
    assert not launched


@each_layer
def test_layers_still_script_compile_and_pickle(nn, name, launched):
    layer, x, edge_index = LAYERS[name](nn), features("cpu"), edges("cpu")
    expected = layer(x, edge_index)
    assert_close(torch.jit.script(layer)(x, edge_index), expected)
    assert_close(
        torch.compile(layer, backend="eager", fullgraph=name != "GCN")(x, edge_index), expected
    )
    launched.clear()
    saved = pickle.dumps(layer)
    assert b"cukeel" not in saved
    assert_close(pickle.loads(saved)(x, edge_index), expected)
    assert launched


SCRIPT = """
import sys
sys.path += sys.argv[1:]
sys.modules["torch_scatter"] = sys.modules["torch_cluster"] = None
import cukeel_kernels, torch, unrelated_imports
from cukeel_kernels import _plan_cache
from torch_geometric import nn

layers = [nn.GCNConv(3, 3), nn.SAGEConv(3, 3), nn.GINConv(torch.nn.Identity())]
x, edge_index = torch.randn(9, 3), torch.randint(8, (2, 30))
expected = [layer(x, edge_index) for layer in layers]
cukeel_kernels.patch()
for layer, own in zip(layers, expected):
    cukeel_kernels.clear_plans()
    torch.testing.assert_close(layer(x, edge_index), own)
    assert _plan_cache._recent
for layer in layers[0], nn.APPNP(2, 0.1):  # They share gcn_norm.
    torch.testing.assert_close(torch.jit.script(layer)(x, edge_index), layer(x, edge_index))
"""


@pytest.mark.parametrize(
    "release",
    [
        pytest.param(each, marks=[] if each == RELEASE else [pytest.mark.slow])
        for each in releases.REQUIREMENTS
        if each.startswith("torch-geometric")
    ],
)
def test_layers_that_exist_are_patched(release):
    folders = releases.site(release), Path(__file__).parent
    command = [sys.executable, "-W", "error:cukeel_kernels", "-c", SCRIPT, *folders]
    subprocess.run(command, check=True)
