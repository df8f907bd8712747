"""The sparse products in 16 bits, under a mean, transposed, and without a kept plan."""

import subprocess
import sys
import weakref
from pathlib import Path

import cukeel_kernels as kernels
import cukeel_kernels.torch as ops
import numpy as np
import pytest
import torch
from cukeel_kernels import _plan_cache, _spmm
from cukeel_kernels._calls.base import Call
from graphs import Graph, kernel_names
from test_layouts import forbid
from torch.testing import assert_close

ROWS, COLUMNS, RELATIONS = 90, 70, 5
halves = pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])


def problem(device, features, dtype=torch.float32):
    """Has empty rows, and a row and a column that are split into many pieces."""
    torch.manual_seed(0)
    indices = torch.stack([torch.randint(n - 3, (4000,)) for n in (ROWS, COLUMNS, RELATIONS + 3)])
    indices[0, :1200], indices[1, 1200:2400] = 5, 9
    values = torch.randn(4000) / 8
    dense = [torch.randn(n, features).to(dtype) for n in (RELATIONS, COLUMNS, ROWS)]
    return [each.to(device) for each in (indices, values, *dense)]


def results(indices, values, relation, x, grad_y, **rule):
    leaves = [each.detach().requires_grad_() for each in (values, relation, x) if each is not None]
    function, used = (ops.spmm, indices[:2]) if relation is None else (ops.rspmm, indices)
    y = function(used, *leaves, rows=ROWS, **rule)
    return y, *torch.autograd.grad(y, leaves, grad_y)


@halves
@pytest.mark.parametrize("features", [1, 7, 8, 136])
@pytest.mark.parametrize("reduce", ["add", "mean"])
@pytest.mark.parametrize("combine", ["mul", "add"])
@pytest.mark.parametrize("is_relational", [False, True])
def test_16_bits_are_summed_in_float32(device, dtype, features, reduce, combine, is_relational):
    indices, values, relation, x, grad_y = problem(device, features, dtype)
    relation, rule = relation if is_relational else None, {"reduce": reduce, "combine": combine}
    got = results(indices, values, relation, x, grad_y, **rule)
    wide = [None if each is None else each.double() for each in (values, relation, x, grad_y)]
    assert [each.dtype for each in got] == [dtype, torch.float32, *[dtype] * (len(got) - 2)]
    for each, exact in zip(got, results(indices, *wide, **rule), strict=True):
        rounding = max(torch.finfo(each.dtype).eps / 2, 1e-5)
        assert_close(each.double(), exact, rtol=rounding, atol=1e-5 * exact.abs().max().item())


@halves
@pytest.mark.parametrize("features", [3, 16])
@pytest.mark.parametrize("reduce", ["min", "max"])
@pytest.mark.parametrize("is_relational", [False, True])
def test_the_messages_that_round_to_an_extreme_get_its_gradient(
    device, dtype, features, reduce, is_relational
):
    indices, values, relation, x, grad_y = problem(device, features, dtype)
    y, *_, grad_x = results(
        indices, values, relation if is_relational else None, x, grad_y, reduce=reduce
    )
    row, column, kind = indices
    factor = relation[kind].float() if is_relational else 1
    messages = (values[:, None] * (factor * x[column].float())).to(dtype)
    empty = torch.finfo(dtype).max * (1 if reduce == "min" else -1)
    places = row[:, None].expand_as(messages)
    assert y.equal(torch.full_like(y, empty).scatter_reduce(0, places, messages, f"a{reduce}"))
    terms = (messages == y[row]) * grad_y[row].float() * values[:, None] * factor
    expected = x.new_zeros(x.shape, dtype=torch.float32).index_add(0, column, terms)
    assert_close(grad_x.float(), expected, rtol=torch.finfo(dtype).eps, atol=1e-4)


@halves
@pytest.mark.parametrize("features", [1, 5, 24])
def test_segment_mean_in_16_bits(device, dtype, features):
    degree = torch.tensor([3, 0, 5000, 1, 100], device=device)
    x = (1 + torch.rand(5104, features, device=device)).to(dtype).requires_grad_()
    y, exact = ops.segment_mean(x, degree), ops.segment_mean(x.double(), degree)
    assert y.dtype == dtype
    assert_close(y.double(), exact, rtol=0.51 * torch.finfo(dtype).eps, atol=0)
    assert_close(torch.autograd.grad(y, x, y), torch.autograd.grad(exact, x, y.double()))


@halves
def test_values_and_autocast_follow_x(device, dtype):
    graph = Graph(device)
    values, x = graph.values.to(dtype).requires_grad_(), graph.x.to(dtype)
    y = ops.spmm(graph.indices, values, x)
    assert y.equal(ops.spmm(graph.indices, values.float(), x))
    assert torch.autograd.grad(y.sum(), values)[0].dtype == dtype
    with torch.autocast(device, dtype):
        assert ops.spmm(graph.indices, graph.values, x).dtype == dtype
        assert ops.spmm(graph.indices, values, graph.x).dtype == torch.float32
    with pytest.raises(TypeError, match="values has dtype float64"):
        ops.spmm(graph.indices, values.double(), x)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("features", [2, 8])
@pytest.mark.parametrize("reduce", ["add", "mean"])
def test_no_values_are_ones(device, dtype, features, reduce):
    indices, values, _, x, grad_y = problem(device, features, dtype)

    def step(structure, values, **options):
        y = ops.spmm(structure, values, x.requires_grad_(), rows=ROWS, reduce=reduce)
        return y, *torch.autograd.grad(y, x, grad_y, **options)

    expected = step(indices[:2], torch.ones_like(values))
    for structure in 4 * [indices[:2], ops.Frozen(indices[:2])]:
        with torch.autocast(device, torch.bfloat16):
            assert_close(step(structure, None), expected, rtol=0, atol=0)
    assert_close(step(indices[:2], None, create_graph=True), expected, rtol=0.02, atol=0.02)
    for rule in ({"reduce": "max"}, {"combine": "add"}):
        with pytest.raises(TypeError, match="values is None, which only"):
            ops.spmm(indices[:2], None, x, rows=ROWS, **rule)


def test_a_result_that_gets_no_gradient_gives_none(device):
    class Stop(torch.autograd.Function):
        forward = staticmethod(lambda ctx, y: y.clone())
        backward = staticmethod(lambda ctx, gradient: None)

    graph = Graph(device)
    graph.x.requires_grad_()
    Stop.apply(graph.product()).sum().backward()
    assert graph.x.grad is None


def test_numpy_has_float16_and_the_mean():
    indices, x = np.array([[0, 0, 2], [1, 2, 0]]), np.float16([[1], [2], [5]])
    y = kernels.spmm_forward(indices, np.float16([1, 2, 3]), x, reduce="mean")
    assert y.dtype == np.float16
    assert y.tolist() == [[6], [0], [3]]


def test_transpose_swaps_rows_and_columns(device):
    indices, *operands = problem(device, 6)
    swapped = indices[[1, 0, 2]]
    assert_close(
        results(swapped, *operands, transpose=True), results(indices, *operands), rtol=0, atol=0
    )
    with pytest.raises(ValueError, match=r"indices\[0, 0\] is 5.*rows of x"):
        ops.spmm(ops.Frozen(indices[:2]), operands[0], operands[2][:1], rows=ROWS, transpose=True)


@pytest.mark.parametrize(
    ("reduce", "learns_values", "is_kept"),
    [("add", False, False), ("mean", False, False), ("add", True, True), ("max", False, True)],
)
def test_x_is_saved_only_if_backward_reads_it(device, reduce, learns_values, is_kept):
    graph = Graph(device)
    x = 2 * graph.x.requires_grad_()
    y = ops.spmm(graph.indices, graph.values.requires_grad_(learns_values), x, reduce=reduce)
    operand = weakref.ref(x)
    del x
    assert (operand() is not None) == is_kept
    y.sum().backward()


@pytest.mark.parametrize("reduce", ["add", "mean"])
@pytest.mark.parametrize("transpose", [False, True])
def test_a_sum_has_gradients_of_gradients(device, reduce, transpose):
    graph = Graph(device, nodes=6, entries=11)
    leaves = [each.double().requires_grad_() for each in (graph.values, graph.x)]

    def product(*operands):
        return ops.spmm(graph.indices, *operands, rows=8, reduce=reduce, transpose=transpose)

    grad_y = torch.rand_like(product(*leaves))
    first = [
        torch.autograd.grad(product(*leaves), leaves, grad_y, create_graph=each)
        for each in (False, True)
    ]
    assert_close(*first)
    assert torch.autograd.gradgradcheck(product, leaves, nondet_tol=1e-12)


def test_a_frozen_graph_is_checked_once_and_keeps_to_its_own_plan(device, monkeypatch):
    graphs = Graph(device), Graph(device)
    frozen = [ops.Frozen(graph.indices) for graph in graphs]

    def step(graph, structure):
        graph.x = torch.rand_like(graph.x).requires_grad_()
        grad_y = torch.rand_like(graph.x)
        (grad_x,) = torch.autograd.grad(graph.product(structure), graph.x, grad_y)
        assert_close(graph.product(structure), graph.dense() @ graph.x)
        assert_close(grad_x, graph.dense().T @ grad_y)

    for _ in range(2):
        list(map(step, graphs, frozen))
    forbid(monkeypatch, Call, "check")
    list(map(step, graphs, frozen))


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("reduce", ["add", "mean", "max"])
def test_a_call_without_a_kept_plan_gives_the_same_bits(device, dtype, reduce, monkeypatch):
    """The CPU borrows the way that only GPUs take."""
    indices, *operands = problem(device, 8, dtype)
    both = []
    for is_kept in (True, False):
        monkeypatch.setattr(_spmm, "is_worth_a_plan", lambda *_, is_kept=is_kept: is_kept)
        both.append(results(indices.int().T.contiguous().T, *operands, reduce=reduce))
    assert_close(*both, rtol=0, atol=0)


@pytest.mark.gpu
def test_a_new_graph_waits_for_nothing():
    graphs = [Graph("cuda", nodes=3000, entries=entries) for entries in (20_000, 1_100_000)]

    def step(graph, indices):
        y = ops.spmm(
            indices, graph.values.requires_grad_(), graph.x.requires_grad_(), reduce="mean"
        )
        return y, *torch.autograd.grad(y, (graph.values, graph.x), y)

    expected = [step(graph, ops.Frozen(graph.indices)) for graph in graphs]
    for _ in ("loads the code and fills torch's pool", "is judged"):
        got = None
        torch.cuda.synchronize()
        torch.cuda._sleep(2_000_000_000)
        got = [step(graph, graph.indices.clone()) for graph in graphs]
        has_waited = torch.cuda.current_stream().query()
    assert not has_waited
    assert_close(got, expected, rtol=0, atol=0)


@pytest.mark.gpu
def test_a_large_graph_that_stays_gets_a_plan_and_an_edit_is_still_noticed():
    kernels.clear_plans()
    graph = Graph("cuda", nodes=3000, entries=1_100_000)
    first = graph.product()
    for _ in range(20):
        graph.indices.add_(0)
        graph.product()
    assert not _plan_cache._recent
    assert all(graph.product().equal(first) for _ in range(20))
    assert len(_plan_cache._recent) == 1
    graph.indices.data[1, -1] ^= 1
    assert graph.product().equal(graph.product(ops.Frozen(graph.indices)))
    assert not graph.product().equal(first)


@pytest.mark.gpu
def test_a_bad_index_stops_the_gpu_and_is_named():
    script = """
from graphs import Graph
graph = Graph("cuda")
graph.indices[1, 17:] = 2**40
print("result", graph.product().sum().item())
"""
    command = [sys.executable, "-c", script]
    result = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parent)
    assert result.returncode != 0
    assert "result" not in result.stdout
    message = f"the column of entry 17 is {2**40}; it must be at least 0 and below 30"
    assert message in result.stdout + result.stderr


@pytest.mark.gpu
@pytest.mark.parametrize("features", [32, 96, 40])
@pytest.mark.parametrize("reduce", ["add", "mean", "min", "max"])
def test_a_sweep_of_a_large_scattered_graph_gives_the_same_bits(features, reduce):
    """Its rows have from none to 44 entries, and one has thousands. A few come out of order."""
    nodes = max(torch.cuda.get_device_properties(0).L2_cache_size // 64, 70_001)
    degrees = torch.randint(45, (nodes,), device="cuda")
    degrees[7] = 5000
    rows = torch.repeat_interleave(degrees)
    keys = (rows * nodes + torch.randint_like(rows, nodes)).sort().values
    indices = torch.stack([keys // nodes, keys % nodes])
    indices[1, :3000] = indices[1, :3000].flip(0)
    values, x = torch.randn(len(rows), device="cuda"), torch.randn(nodes, features, device="cuda")

    def step(structure):
        y = ops.spmm(structure, values, x.requires_grad_(), reduce=reduce)
        return y, *torch.autograd.grad(y, x, x)

    frozen = ops.Frozen(indices)
    assert_close(step(frozen), step(indices), rtol=0, atol=0)
    assert ("sweep_pieces" in kernel_names(lambda: step(frozen))) == (features % 32 == 0)


@pytest.mark.parametrize(("rows", "degree"), [(50, 3), (50, 900), (20_000, 9), (300_000, 2)])
@pytest.mark.parametrize("reduce", ["add", "mean", "max"])
def test_a_single_feature_is_as_one_of_many(device, rows, degree, reduce):
    indices = torch.randint(rows, (2, rows * degree + 70_000), device=device)
    indices[0, :70_000] = 3
    values, x = torch.rand(indices.shape[1], device=device), torch.rand(rows, 4, device=device)
    y = ops.spmm(indices, values, x[:, :1], reduce=reduce)
    assert_close(y, ops.spmm(indices, values, x, reduce=reduce)[:, :1], rtol=1e-5, atol=0)
    assert y.equal(ops.spmm(ops.Frozen(indices), values, x[:, :1], reduce=reduce))
