"""Products on a GPU over graphs that are used once, and that differ in size from call to call."""

import cukeel_kernels.torch as ops
import pytest
import torch
from cukeel_kernels._calls.base import Call
from cukeel_kernels._plan_cache import array_of
from graphs import kernel_names
from test_layouts import forbid
from torch.testing import assert_close

pytestmark = pytest.mark.gpu


def sample(entries, rows, columns, features=6):
    """A third of the entries share a row, and another third a column."""
    indices = torch.stack([torch.randint(n, (entries,), device="cuda") for n in (rows, columns, 5)])
    indices[0, ::3], indices[1, 1::3] = rows - 1, 0
    dense = [torch.randn(n, features, device="cuda") for n in (5, columns, rows)]
    return indices, torch.randn(entries, device="cuda"), *dense


def results(indices, values, relation, x, grad_y, *, is_relational=False, freeze=False, **rule):
    function, used = (ops.rspmm, indices) if is_relational else (ops.spmm, indices[:2])
    given = (values, relation, x) if is_relational else (values, x)
    leaves = [each.detach().requires_grad_() for each in given]
    y = function(ops.Frozen(used) if freeze else used, *leaves, rows=len(grad_y), **rule)
    return y, *torch.autograd.grad(y, leaves, grad_y)


@pytest.mark.parametrize("entries", [1, 31, 1025, 70_001, 2**20 - 1])
@pytest.mark.parametrize(("rows", "columns"), [(1, 256), (257, 65_536), (65_537, 2**20 - 1)])
@pytest.mark.parametrize("is_relational", [False, True])
def test_every_size_gives_the_bits_of_a_kept_plan(entries, rows, columns, is_relational):
    graph, rule = sample(entries, rows, columns), {"is_relational": is_relational, "reduce": "mean"}
    assert_close(results(*graph, **rule), results(*graph, freeze=True, **rule), rtol=0, atol=0)


@pytest.mark.parametrize("is_relational", [False, True])
@pytest.mark.parametrize("reduce", ["add", "mean", "max"])
def test_graphs_of_like_size_are_checked_once(is_relational, reduce, monkeypatch):
    sizes = [(4096, 64, 128), (8191, 127, 255), (8191, 64, 128), (4096, 127, 255), (5000, 99, 130)]
    graphs, rule = [sample(*each) for each in sizes], {"is_relational": is_relational}
    expected = [results(*graph, freeze=True, reduce=reduce, **rule) for graph in graphs]
    results(*graphs[0], reduce=reduce, **rule)
    forbid(monkeypatch, Call, "check")
    got = [results(*graph, reduce=reduce, **rule) for graph in graphs]
    assert_close(got, expected, rtol=0, atol=0)


def test_a_call_of_like_size_that_differs_in_anything_else_is_checked():
    indices, values, _, x, _ = sample(5000, 100, 100)
    y = ops.spmm(indices[:2], values, x)
    assert_close(ops.spmm(indices[:2], values, x[:, :4]), y[:, :4])
    assert_close(ops.spmm(indices[:2].T.contiguous().T, values, x), y)
    assert_close(ops.spmm(indices[:2].int(), values, x), y)
    for wrong, arguments in {
        "values": (indices[:2], values[:-1], x),
        "indices": (indices, values, x),
        "x": (indices[:2], values, x[:, 0]),
    }.items():
        with pytest.raises(ValueError, match=f"{wrong} has shape"):
            ops.spmm(*arguments)
    assert ops.spmm(indices[:2], values, x, rows=100.0).equal(
        ops.spmm(indices[:2], values, x, rows=100)
    )
    for rows in (-100, 100.5):
        with pytest.raises(ValueError, match=f"rows is {rows}"):
            ops.spmm(indices[:2], values, x, rows=rows)


def test_a_view_of_a_frozen_graph_does_not_lend_its_plan_to_others():
    (first, values, _, x, _), (second, *_) = (sample(300, 20, 20, features=11) for _ in range(2))
    frozen = ops.Frozen(first[:2])
    ops.spmm(array_of(frozen).detach(), values, x)
    assert ops.spmm(second[:2], values, x).equal(ops.spmm(ops.Frozen(second[:2]), values, x))


def test_a_small_graph_is_planned_in_one_launch():
    indices, values, _, x, _ = sample(70_001, 900, 900)
    names = kernel_names(lambda: ops.spmm(indices[:2], values, x))
    assert names.count("stages_kernel") == 1
    assert "Radix" not in names
