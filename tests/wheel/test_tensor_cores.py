"""16-bit sums over a Frozen with dense blocks, which a Hopper GPU gives to its tensor cores."""

import cukeel_kernels.torch as ops
import pytest
import torch
from graphs import kernel_names
from torch.testing import assert_close

pytestmark = pytest.mark.gpu
halves = pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
SQUARE = (1700, 1901)  # A smaller graph would be left to the plain kernel.


def problem(rows, columns, features, dtype, density=0.7):
    """Has a window of empty rows, and an entry that repeats."""
    torch.manual_seed(0)
    is_entry = torch.rand(rows, columns, device="cuda") < density
    is_entry[16:32] = False
    indices = is_entry.nonzero().T
    indices = torch.cat([indices[:, :1], indices], 1)
    values = torch.randn(indices.shape[1], device="cuda") / 8
    x, grad_y = (torch.randn(n, features, device="cuda").to(dtype) for n in (columns, rows))
    return indices, values, x, grad_y


def results(indices, values, x, grad_y, **rule):
    x = x.detach().requires_grad_()
    y = ops.spmm(indices, values, x, rows=len(grad_y), **rule)
    return y, *torch.autograd.grad(y, x, grad_y)


def check(indices, values, x, grad_y, **rule):
    got = results(ops.Frozen(indices), values, x, grad_y, **rule)
    wide = results(indices, values.double(), x.double(), grad_y.double(), **rule)
    for each, exact in zip(got, wide, strict=True):
        noise = 1e-5 * exact.nan_to_num(0, 0, 0).abs().max().item()
        rounding = torch.finfo(x.dtype).eps / 2
        assert_close(each.double(), exact, rtol=rounding, atol=noise, equal_nan=True)


@halves
@pytest.mark.parametrize("features", [8, 40, 67, 200])
@pytest.mark.parametrize("shape", [(45, 120_001), (120_001, 45), (1700, 1901)])
def test_sums_are_those_of_float32(dtype, features, shape):
    check(*problem(*shape, features, dtype))


@pytest.mark.parametrize("rule", [{"reduce": "mean"}, {"combine": "add"}])
def test_other_rules_on_the_same_graph(rule):
    check(*problem(*SQUARE, 192, torch.bfloat16), **rule)


@pytest.mark.parametrize("order", ["by column", "shuffled"])
def test_entries_may_come_in_any_order(order):
    indices, *others = problem(*SQUARE, 192, torch.float16)
    keys = indices[1] if order == "by column" else torch.rand_like(indices[0], dtype=torch.float32)
    check(indices[:, keys.argsort(stable=True)], *others)


@halves
def test_what_is_not_finite_reaches_only_the_rows_that_gather_it(dtype):
    indices, values, x, grad_y = problem(*SQUARE, 200, dtype)
    x[3, 5], x[500, 70], grad_y[69, 0], values[-300] = torch.inf, torch.nan, -torch.inf, torch.inf
    check(indices, values, x, grad_y)


@pytest.mark.parametrize(("weight", "signal"), [(1e-7, 1e4), (1e6, 1e-4)])
def test_values_may_lie_outside_the_range_of_float16(weight, signal):
    indices, values, x, grad_y = problem(*SQUARE, 192, torch.float16)
    check(indices, weight * values, signal * x, signal * grad_y)


def test_only_a_frozen_graph_with_dense_blocks_takes_them_and_its_results_repeat():
    if torch.cuda.get_device_capability()[0] != 9:
        pytest.skip("no Hopper GPU")
    indices, *others = problem(*SQUARE, 192, torch.bfloat16)
    first, second = (results(ops.Frozen(indices), *others) for _ in range(2))
    assert_close(first, second, rtol=0, atol=0)
    assert kernel_names(lambda: results(ops.Frozen(indices), *others)).count("multiply_stacks") == 2
    assert "multiply_stacks" not in kernel_names(lambda: results(indices, *others))
    plain = [results(indices, *others) for _ in range(20)]  # By then its plan is kept.
    assert_close(plain[-1], plain[0], rtol=0, atol=0)
    indices, *others = problem(5000, 5000, 192, torch.bfloat16, density=0.1)
    assert "multiply_stacks" not in kernel_names(lambda: results(ops.Frozen(indices), *others))
