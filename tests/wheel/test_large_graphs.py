"""A large plain graph that stays on a GPU gives way to a kept copy of itself."""

import cukeel_kernels
import cukeel_kernels.torch as ops
import pytest
import torch
from cukeel_kernels import _plan_cache
from graphs import Graph
from torch.testing import assert_close

pytestmark = pytest.mark.gpu


@pytest.fixture(autouse=True)
def no_plan_is_kept_yet():
    cukeel_kernels.clear_plans()


def graph_that_has_stayed():
    graph = Graph("cuda", nodes=2000, entries=_plan_cache.SMALL)
    # Sums of small whole numbers are exact in any order.
    graph.values.round_()
    graph.x.mul_(4).round_().requires_grad_()
    for _ in range(20):
        gradient(graph, graph.product())
    return graph


def gradient(graph, y):
    return torch.autograd.grad(y.sum(), graph.x)[0]


def column_sums(graph):
    return graph.dense().sum(0)[:, None].expand_as(graph.x)


@pytest.mark.parametrize("event", ["nothing", "edit", "eviction"])
def test_it_is_compared_once_for_both_passes(event, monkeypatch):
    graph, comparisons, equal = graph_that_has_stayed(), [], torch.equal
    monkeypatch.setattr(torch, "equal", lambda *pair: comparisons.append(1) or equal(*pair))
    for _ in range(3):
        gradient(graph, graph.check())
    if event == "edit":
        graph.indices.data[1, -1] ^= 1
    y = graph.check()
    if event == "eviction":
        cukeel_kernels.clear_plans()
    assert_close(gradient(graph, y), column_sums(graph))
    assert len(comparisons) == 4


@pytest.mark.parametrize("calls_in_a_row", [1, 2])
def test_graphs_that_evict_each_other_do_not_leave_a_copy_in_each_layer(
    calls_in_a_row, monkeypatch
):
    monkeypatch.setattr(_plan_cache, "_MOST_BYTES", 1)
    graphs = [graph_that_has_stayed() for _ in range(3)]
    turns = [graph for _ in range(6) for graph in graphs for _ in range(calls_in_a_row)]
    before = torch.cuda.memory_allocated()
    results = [graph.product() for graph in turns]
    assert torch.cuda.memory_allocated() - before < graphs[0].indices.nbytes
    for graph, y in zip(turns, results, strict=True):
        assert_close(gradient(graph, y), column_sums(graph))


def test_an_evicted_copy_lasts_until_another_stream_has_read_it():
    graph, stream = graph_that_has_stayed(), torch.cuda.Stream()
    address = _plan_cache._recent[0]._array.data_ptr()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        y = graph.product()
        cukeel_kernels.clear_plans()
        torch.cuda._sleep(2**30)
        result = gradient(graph, y)
    del y
    blocks = [block for segment in torch.cuda.memory_snapshot() for block in segment["blocks"]]
    states = {block["address"]: block["state"] for block in blocks}
    assert states.get(address) == "active_pending_free"
    stream.synchronize()
    assert_close(result, column_sums(graph))


def test_a_traced_module_follows_edits_to_it():
    graph = graph_that_has_stayed()
    traced = torch.fx.symbolic_trace(lambda x: ops.spmm(graph.indices, graph.values, x))
    graph.indices[1, -1] ^= 1
    assert_close(traced(graph.x), graph.check())
