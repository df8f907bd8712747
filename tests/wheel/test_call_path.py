"""A repeated call skips its checks."""

import functools
import weakref

import cukeel_kernels as kernels
import cukeel_kernels.torch as ops
import pytest
import torch
from cukeel_kernels._calls.base import Call
from graphs import Graph
from test_layouts import forbid, laid_out, lif_results
from torch.testing import assert_close


def test_a_repeated_call_is_not_checked_again_and_takes_its_own_arguments(device, monkeypatch):
    def arguments():
        sequences = 3 * torch.rand(2, 7, 5, 3, device=device)
        return (
            sequences[0],
            torch.rand(5, 3, device=device),
            torch.rand(1, device=device),
            sequences[1],
        )

    first, second = arguments(), arguments()
    with torch.profiler.profile():  # It takes the call through the dispatcher.
        expected = lif_results(*second)
    lif_results(*first)
    forbid(monkeypatch, Call, "check")
    for autocast in (False, True):
        with torch.autocast(device, torch.bfloat16, enabled=autocast):
            assert_close(lif_results(*second), expected, rtol=0, atol=0)


def test_a_call_that_differs_in_anything_is_checked(device):
    x, decay = torch.rand(2, 3, 9, device=device), torch.full((3,), 100.0, device=device)
    y = ops.leaky_integrator(x, decay)
    assert_close(ops.leaky_integrator(torch._neg_view(-x), decay), y)
    assert_close(ops.leaky_integrator(laid_out(x, (2, 0, 1)), decay), y)
    assert not ops.leaky_integrator(x, decay, threshold=0.5).equal(y)
    for wrong in (decay.double(), decay[:2], decay.to("meta"), decay.to_sparse()):
        with pytest.raises((TypeError, ValueError), match="decay"):
            ops.leaky_integrator(x, wrong)
    threshold = torch.tensor(0.5)
    fired = ops.leaky_integrator(x, decay, threshold=threshold)
    assert not ops.leaky_integrator(x, decay, threshold=threshold.fill_(2)).equal(fired)


def test_a_tensor_that_was_passed_twice_may_be_two_the_next_time(device):
    a, b = torch.rand(2, 1, 2, 11, device=device)
    decays = torch.full((2,), 900.0, device=device), torch.full((2,), 3000.0, device=device)
    ops.resonator(a, a, *decays)
    assert_close(ops.resonator(a, b, *decays), kernels.resonator_forward(a, b, *decays))


def test_arguments_are_bound_as_by_any_function():
    x, decay = torch.rand(1, 1, 4), torch.ones(1)
    assert_close(
        ops.leaky_integrator(scale=64, decay=decay, x=x),
        ops.leaky_integrator(x, decay, None, -1, 64),
    )
    for arguments, keywords in [((x,), {}), ((x, decay), {"x": x}), ((x, decay), {"tau": 1})]:
        with pytest.raises(TypeError, match="argument"):
            ops.leaky_integrator(*arguments, **keywords)


@pytest.mark.parametrize("is_frozen", [False, True])
def test_a_repeated_product_takes_any_gradient(device, is_frozen):
    graph = Graph(device)
    structure, x = ops.Frozen(graph.indices) if is_frozen else None, graph.x.requires_grad_()
    plain = torch.rand_like(x)
    unusual = laid_out(plain, (1, 0)), plain[:1].expand_as(x), torch._neg_view(plain)
    for grad_y in (plain, plain, plain, 2 * plain, *unusual):
        assert_close(
            torch.autograd.grad(graph.product(structure), x, grad_y)[0], graph.dense().T @ grad_y
        )

    with torch.autograd.graph.save_on_cpu():
        y = graph.product(structure)
    assert_close(torch.autograd.grad(y, x, plain)[0], graph.dense().T @ plain)
    (first,) = torch.autograd.grad(graph.product(structure).square().sum(), x, create_graph=True)
    expected = 2 * graph.dense().T @ graph.dense() @ plain
    assert_close(torch.autograd.grad(first, x, plain)[0], expected, rtol=1e-5, atol=0)
    y = graph.product(structure)
    graph.values.mul_(2)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        y.backward(plain)


@pytest.mark.parametrize("entries", [0, 200])
def test_a_replay_keeps_its_plan_and_a_finished_graph_does_not(device, entries):
    graph = Graph(device, entries=entries)
    frozen, twin, x = ops.Frozen(graph.indices), ops.Frozen(graph.indices), graph.x.requires_grad_()
    for _ in range(4):
        torch.autograd.grad(graph.product(frozen), x, x)
    (plan,) = map(weakref.ref, [*frozen._plans.values(), *twin._plans.values()])
    y, replays = graph.product(frozen), frozen._plans.replays
    del frozen, twin
    assert plan() is not None
    del replays
    assert plan() is None
    assert_close(torch.autograd.grad(y, x, x)[0], graph.dense().T @ x)


def test_a_repeated_product_notices_that_its_saved_values_were_replaced(device):
    graph = Graph(device)
    frozen, x = ops.Frozen(graph.indices), graph.x.requires_grad_()
    for _ in range(4):
        torch.autograd.grad(graph.product(frozen), x, x)
    y = graph.product(frozen)
    graph.values.data = graph.values.double()
    with pytest.raises(TypeError, match="values has dtype float64"):
        y.backward(x)


@pytest.mark.parametrize("learns_values", [False, True])
@pytest.mark.parametrize("reduce", ["add", "mean"])
def test_a_sum_takes_a_batch_of_gradients(device, learns_values, reduce):
    graph = Graph(device, nodes=6, entries=11)
    frozen, values = ops.Frozen(graph.indices), graph.values.requires_grad_(learns_values)
    leaves = [graph.x.requires_grad_(), *[values] * learns_values]
    batch = torch.rand(3, *graph.x.shape, device=device)
    for _ in range(4):
        y = ops.spmm(frozen, values, graph.x, reduce=reduce)
        pull = functools.partial(torch.autograd.grad, y, leaves, retain_graph=True)
        got = pull(batch, is_grads_batched=True), torch.vmap(pull)(batch)
        expected = tuple(map(torch.stack, zip(*map(pull, batch), strict=True)))
        assert_close(got, (expected, expected))
