"""A plan is reused while its structure is unchanged, and never afterwards."""

import copy
import gc
import multiprocessing
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.reduction import ForkingPickler

import cukeel_kernels
import cukeel_kernels.torch as ops
import pytest
import torch
from cukeel_kernels import _plan_cache
from cukeel_kernels._calls.torch_call import TorchCall
from graphs import Graph
from torch.testing import assert_close


@pytest.fixture(autouse=True)
def every_graph_gets_a_plan(monkeypatch):
    """On a GPU, only a large one that has been used many times would."""
    monkeypatch.setattr(_plan_cache, "SMALL", 0)
    monkeypatch.setattr(_plan_cache, "_LEAST_KEPT_USES", 0)


@pytest.fixture
def built(monkeypatch):
    """Weak references to the plans that the test builds."""
    plans = []

    class Watched(_plan_cache.Plan):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            plans.append(weakref.ref(self))

    cukeel_kernels.clear_plans()
    monkeypatch.setattr(_plan_cache, "Plan", Watched)
    return plans


def alive(plans):
    return sum(plan() is not None for plan in plans)


def test_one_plan_serves_equal_indices_and_any_values(built, device):
    graph = Graph(device)
    for indices in (graph.indices, graph.indices.clone(), graph.indices.T.contiguous().T):
        graph.values = torch.rand_like(graph.values).requires_grad_()
        graph.check(indices).sum().backward()
    with torch.no_grad():
        graph.check()
    assert len(built) == 1


def test_inference_plans_only_the_forward_pass(built, device):
    graph = Graph(device)
    graph.check()
    assert not built[0]().for_backward
    graph.x.requires_grad_()
    graph.check().sum().backward()
    assert_close(graph.x.grad, graph.dense().sum(0)[:, None].expand_as(graph.x))
    assert (len(built), alive(built)) == (2, 1)


def through_foreign_view(indices):
    return torch.from_dlpack(indices) if indices.is_cuda else indices.numpy()


@pytest.mark.parametrize(
    "view",
    [lambda each: each, lambda each: each.data, through_foreign_view],
    ids=["tensor", "data", "foreign"],
)
@pytest.mark.parametrize("mode", [torch.enable_grad, torch.inference_mode])
def test_edit_in_place(view, mode, built, device):
    with mode():
        graph = Graph(device)
        graph.check()
        view(graph.indices)[1, -1] ^= 1
        graph.check()
        assert len(built) == 2


def test_other_indices_at_the_same_address(device):
    graph = Graph(device)
    memory = graph.indices.untyped_storage()
    for _ in range(3):
        fresh = torch.empty(0, dtype=torch.int64, device=device).set_(memory).view(2, -1)
        graph.check(fresh.random_(len(graph.x)))


def test_same_indices_with_other_extents(device):
    graph = Graph(device)
    y = graph.check()
    taller = ops.spmm(graph.indices, graph.values, graph.x, rows=len(y) + 1)
    assert_close(taller, torch.cat([y, torch.zeros_like(y[:1])]))
    with pytest.raises(ValueError, match="below the rows of x"):
        ops.spmm(graph.indices, graph.values, graph.x[:1], rows=len(y))


def test_edited_degrees(built, device):
    x, degree = torch.rand(4, 3, device=device), torch.tensor([1, 3], device=device)
    for _ in range(2):
        assert_close(ops.segment_mean(x, degree)[0], x[0])
    degree.data.fill_(2)
    assert_close(ops.segment_mean(x, degree), x.view(2, 2, 3).mean(1))
    assert len(built) == 2


def test_frozen_is_a_copy_and_is_never_compared(built, device, monkeypatch):
    graph = Graph(device)
    graph.x.requires_grad_()
    with torch.inference_mode():
        frozen = ops.Frozen(graph.indices)
    expected = graph.dense() @ graph.x
    graph.indices.zero_()
    monkeypatch.delattr(torch, "equal")
    for structure in (frozen, frozen, copy.deepcopy(frozen)):
        cukeel_kernels.clear_plans()
        y = ops.spmm(structure, graph.values, graph.x)
        y.sum().backward()
        assert_close(y, expected)
    assert len(built) == 2
    del frozen, structure
    assert alive(built) == 0


def test_frozen_that_has_moved_does_not_claim_its_old_address():
    graph = Graph("cpu")
    frozen = ops.Frozen(graph.indices)
    old_memory = frozen._array.data
    frozen._array.data = old_memory.clone()
    graph.check(old_memory.random_(len(graph.x)))
    assert_close(graph.product(frozen), graph.check())


def test_frozen_goes_to_workers_and_files(monkeypatch):
    graph = Graph("cpu")
    frozen, expected = ops.Frozen(graph.indices), graph.check()
    ForkingPickler.dumps(frozen)
    saved = pickle.dumps([frozen, ops.Lif()])
    assert b"cukeel_kernels._" not in saved
    monkeypatch.delattr(torch, "equal")
    for structure in (frozen, pickle.loads(saved)[0]):
        assert_close(graph.product(structure), expected)


def test_fork_while_another_thread_looks_for_a_plan():
    graph = Graph("cpu")
    child = multiprocessing.get_context("fork").Process(target=graph.product, daemon=True)
    with _plan_cache._lock:
        child.start()
    child.join(60)
    assert child.exitcode == 0


def test_backward_outlives_its_frozen(device):
    graph = Graph(device)
    y = ops.spmm(ops.Frozen(graph.indices), graph.values, graph.x.requires_grad_())
    y.sum().backward()
    assert_close(graph.x.grad, graph.dense().sum(0)[:, None].expand_as(graph.x))


def test_kept_plans_are_bounded(built, device, monkeypatch):
    gc.disable()  # Device memory must not wait for a collection.
    try:
        for _ in range(12):
            Graph(device).check()
        assert alive(built) == 8
        monkeypatch.setattr(_plan_cache, "_MOST_BYTES", 1)
        Graph(device).check()
        assert alive(built) == 2
        cukeel_kernels.clear_plans()
        assert alive(built) == 0
    finally:
        gc.enable()


def test_threads(device):
    graphs = [Graph(device) for _ in range(12)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(Graph.check, graphs * 5))


@pytest.mark.parametrize(
    "view",
    [lambda t: t[1:, :3], lambda t: t[1:, ::2], lambda t: t.T[:3, :3]],
    ids=["rows apart", "features apart", "transposed"],
)
def test_segment_mean_writes_only_its_view(view, device):
    x, degree = torch.rand(3, 3, device=device), torch.tensor([2, 0, 1], device=device)
    for function in (cukeel_kernels.segment_mean_forward, cukeel_kernels.segment_mean_backward):
        got, expected, source = torch.ones(3, 4, 6, device=device)
        view(expected).copy_(function(x, degree))
        function(view(source).copy_(x), degree, out=view(got))
        assert_close(got, expected)


def test_building_a_plan_leaves_no_operand_to_the_garbage_collector(built, device, monkeypatch):
    """torch's CUDA graphs need tensors to die at the same point each time. The CPU borrows the
    pool that only GPUs use."""
    monkeypatch.setattr(TorchCall, "pool", lambda call: lambda size: call.empty((size,), "uint8"))
    graph = Graph(device)
    x = graph.x.clone()
    operand = weakref.ref(x)
    gc.disable()
    try:
        ops.spmm(graph.indices, graph.values, x)
        del x
        assert operand() is None
    finally:
        gc.enable()
    assert built[0]()._blocks
