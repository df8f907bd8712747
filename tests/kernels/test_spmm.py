"""spmm and rspmm against a float64 reference."""

import dataclasses
import os

import devices
import numpy as np
import pytest
from compare import assert_equal
from devices import Buffer, Workspace
from spmm_calls import Combine, InWorkspace, OneShot, Plan, Reduce
from spmm_reference import as_csr, check_product, coalesced, random_coo, random_inputs

both_products = pytest.mark.parametrize("relations", [0, 7], ids=["spmm", "rspmm"])
each_reduce = pytest.mark.parametrize("reduce", Reduce, ids=lambda reduce: reduce.name)
each_combine = pytest.mark.parametrize("combine", Combine, ids=lambda combine: combine.name)


@pytest.fixture
def rng():
    return np.random.default_rng(5)


def graph(rng, relations=0):
    """Has empty, whole, split and heavily split rows, and likewise columns."""
    coo = random_coo(rng, 1500, 1300, 9000, relations)
    # A heavy row has more than 1,024 distinct entries, which chance does not give.
    full = {
        "row_indices": np.concatenate([np.full(1100, 7), np.arange(1100)]),
        "column_indices": np.concatenate([np.arange(1100), np.full(1100, 11)]),
    }
    if relations:
        full["relation_indices"] = rng.integers(relations, size=len(full["row_indices"]))
    return coo | {name: np.concatenate([coo[name], more]) for name, more in full.items()}


def all_results(plan, inputs):
    y = plan.forward(inputs)
    return {"y": y} | plan.backward(inputs, y, np.cos(y))


def assert_identical(got, expected):
    for name, array in expected.items():
        assert got[name].tobytes() == array.tobytes(), f"{name} differs"


@both_products
@each_reduce
@each_combine
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_every_rule(device, rng, relations, reduce, combine, dtype):
    coo = graph(rng, relations)
    check_product(Plan(device, coo), coo, random_inputs(rng, coo, 20, dtype, reduce, combine), rng)


@both_products
@each_reduce
@each_combine
@pytest.mark.parametrize("features", [1, 20])
def test_a_plan_in_the_workspace_gives_the_same_bits(
    device, rng, relations, reduce, combine, features
):
    coo = graph(rng, relations)
    inputs = random_inputs(rng, coo, features, reduce=reduce, combine=combine)
    check_product(once := InWorkspace(device, coo), coo, inputs, rng)
    assert_identical(all_results(once, inputs), all_results(Plan(device, coo), inputs))


def test_also_where_it_orders_its_pieces_by_length(device, rng):
    coo = random_coo(rng, 9000, 7000, 1_100_000)
    inputs = random_inputs(rng, coo, 4, reduce=Reduce.mean)
    expected = all_results(Plan(device, coo), inputs)
    assert_identical(all_results(InWorkspace(device, coo), inputs), expected)


def test_as_many_split_rows_as_there_can_be(device, rng):
    for length in (65, 16 * 64 + 1):
        rows = np.arange(40).repeat(length)
        coo = {"rows": 40, "columns": 40, "row_indices": rows, "column_indices": rows[::-1].copy()}
        check_product(InWorkspace(device, coo), coo, random_inputs(rng, coo, 8), rng)


@both_products
@pytest.mark.parametrize("reduce", [Reduce.add, Reduce.mean], ids=["add", "mean"])
def test_a_sum_needs_no_x_for_its_gradient(device, rng, relations, reduce):
    coo = graph(rng, relations)
    plan, inputs = Plan(device, coo), random_inputs(rng, coo, 8, reduce=reduce)
    expected = all_results(plan, inputs)
    alone = plan.backward(inputs, None, np.cos(expected["y"]), ["x"], x=None)
    assert_identical(alone, {"x": expected["x"]})


@pytest.mark.parametrize("features", [0, 1, 2, 3, 4, 8, 31, 32, 33, 100, 128, 516, 1030])
def test_any_number_of_features(device, rng, features):
    coo = random_coo(rng, 70, 90, 900, relations=3 * (features % 3))
    plan = Plan(device, coo)
    for reduce, dtype in ((Reduce.add, np.float32), (Reduce.max, np.float64)):
        check_product(plan, coo, random_inputs(rng, coo, features, dtype, reduce), rng)


@both_products
@pytest.mark.parametrize("index_type", [np.int32, np.int64])
@pytest.mark.parametrize("form", ["csr", "unsorted csr", "sorted coo", "coo"])
@pytest.mark.parametrize("caller", [Plan, OneShot, InWorkspace])
def test_every_form_of_pattern(device, rng, relations, index_type, form, caller):
    coo = random_coo(rng, 60, 50, 700, relations)
    if form == "unsorted csr":
        coo["row_indices"].sort()
    elif form != "coo":
        coo = coalesced(coo)
    pattern = {
        name: member.astype(index_type) if isinstance(member, np.ndarray) else member
        for name, member in (as_csr(coo) if "csr" in form else coo).items()
    }
    inputs = random_inputs(rng, coo, 12, reduce=Reduce.min, combine=Combine.add)
    check_product(caller(device, pattern), coo, inputs, rng)


@both_products
@each_reduce
@pytest.mark.parametrize(("rows", "columns"), [(0, 0), (0, 3), (3, 0), (3, 4)])
def test_matrix_without_entries(device, rng, relations, reduce, rows, columns):
    none = np.zeros(0, np.int64)
    coo = {"rows": rows, "columns": columns, "row_indices": none, "column_indices": none}
    if relations:
        coo |= {"relations": relations, "relation_indices": none}
    for caller in (Plan(device, coo), OneShot(device, as_csr(coo)), InWorkspace(device, coo)):
        check_product(caller, coo, random_inputs(rng, coo, 4, reduce=reduce), rng)


@pytest.mark.parametrize("reduce", [Reduce.add, Reduce.max], ids=["add", "max"])
@pytest.mark.parametrize("transposed", [False, True], ids=["row", "column"])
def test_a_million_entries_in_one(device, rng, reduce, transposed):
    count = 1_000_003
    short, long = ("column", "row") if transposed else ("row", "column")
    coo = {f"{short}s": 3, f"{short}_indices": np.ones(count, np.int32)}
    coo |= {f"{long}s": count, f"{long}_indices": np.arange(count, dtype=np.int32)}
    check_product(Plan(device, coo), coo, random_inputs(rng, coo, 2, reduce=reduce), rng)


def test_x_larger_than_the_cache(device, rng):
    """Takes the GPU through several slabs of features."""
    coo = random_coo(rng, 500, 140_000, 4000)
    check_product(Plan(device, coo), coo, random_inputs(rng, coo, 68), rng)


@pytest.mark.slow
def test_more_tiles_than_a_grid_is_high(device, rng):
    coo = {"rows": 1, "columns": 70, "row_indices": np.zeros(70, int)}
    coo["column_indices"] = np.arange(70)
    inputs = random_inputs(rng, coo, 8 * 65536 + 1, reduce=Reduce.max)
    expected = (inputs["values"][:, None] * inputs["x"]).max(axis=0, keepdims=True)
    assert_equal("y", Plan(device, coo).forward(inputs), expected)


@pytest.mark.slow
def test_offsets_beyond_32_bits(device, rng):
    features, last = 1024, 2**21
    dense = Buffer(device, (last + 1, features), np.float32)
    row = rng.standard_normal((1, features)).astype(np.float32)
    dense.write(row, last * features)
    coo = {"rows": 1, "columns": last + 1}
    plan = Plan(device, coo | {"row_indices": np.array([0]), "column_indices": np.array([last])})
    common = {"features": features, "is_double": False, "values": np.float32([2])}

    y = plan.run("spmm_forward", **common, x=dense, y=devices.Output(row.shape))["y"]
    assert_equal("y", y, 2 * row)
    grad_x = Buffer(device, dense.shape, np.float32)
    plan.run("spmm_backward", **common, x=dense, grad_y=y, grad_x=grad_x)
    assert_equal("grad_x", grad_x.read_part(last * features, features), 4 * row[0])


@both_products
def test_ties_all_get_the_whole_gradient(device, rng, relations):
    coo = graph(rng, relations)
    inputs = random_inputs(rng, coo, 8, reduce=Reduce.max)
    inputs |= {name: np.sign(inputs[name]) for name in inputs.keys() - {"reduce", "combine"}}
    check_product(Plan(device, coo), coo, inputs, rng)


@both_products
@each_reduce
@each_combine
def test_sorted_entries_that_repeat(device, rng, relations, reduce, combine):
    coo = coalesced(random_coo(rng, 60, 50, 700, relations))
    repeats = rng.integers(1, 4, len(coo["row_indices"]))
    coo |= {name: coo[name].repeat(repeats) for name in coo if name.endswith("_indices")}
    inputs = random_inputs(rng, coo, 12, reduce=reduce, combine=combine)
    check_product(Plan(device, as_csr(coo)), coo, inputs, rng)


@each_reduce
def test_rows_that_no_entry_picks_have_no_effect(device, rng, reduce):
    """The GPU pads a batch of entries with reads of row 0."""
    coo = graph(rng, relations=7)
    for name in ("column_indices", "relation_indices"):
        coo[name] = np.maximum(coo[name], 1)
    inputs = random_inputs(rng, coo, 8, reduce=reduce)
    plan = Plan(device, coo)
    expected = all_results(plan, inputs)
    inputs["x"][0], inputs["relation"][0] = np.nan, np.inf
    assert_identical(all_results(plan, inputs), expected)


@pytest.mark.parametrize("spare", range(4))
def test_a_row_times_a_vector_takes_nothing_from_the_next(device, rng, spare):
    """The GPU reads four entries at a time, across the ends of rows, if they are aligned."""
    rows = np.arange(301).repeat([*rng.integers(1, 150, 300), 1])
    rows = np.concatenate([rows, np.full((spare - len(rows)) % 4, 300)])
    coo = {"rows": 301, "columns": 301, "row_indices": rows, "column_indices": rows}
    inputs = random_inputs(rng, coo, 1)
    check_product(plan := Plan(device, coo), coo, inputs, rng)
    expected = plan.forward(inputs)
    expected[1::2] = inputs["x"][1::2] = inputs["values"][rows % 2 == 1] = np.inf
    for offset in (0, 1):
        shifted = Plan(dataclasses.replace(device, offsets=(offset,)), coo)
        assert_equal("y", shifted.forward(inputs), expected)


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("nodes", "degree"), [(300_000, 2), (150_000, 7), (70_000, 12), (9000, 50), (1 << 16, 129)]
)
def test_a_vector_at_each_number_of_lanes_and_threads(rng, nodes, degree):
    """Some rows are long enough for a whole warp to take them, and some for a merge."""
    device, degrees = devices.Device(is_cuda=True), rng.poisson(degree, nodes)
    degrees[rng.integers(nodes, size=300)] = rng.integers(0, 600, 300)
    degrees[[0, 5, -1]] = 60, 20_000, 60
    rows = np.arange(nodes).repeat(degrees)
    coo = {"rows": nodes, "columns": nodes, "row_indices": rows}
    coo["column_indices"] = rng.integers(nodes, size=len(rows))
    inputs = random_inputs(rng, coo, 1, reduce=Reduce.mean if degree == 7 else Reduce.add)
    check_product(plan := Plan(device, coo), coo, inputs, rng)
    assert_identical(all_results(InWorkspace(device, coo), inputs), all_results(plan, inputs))


@both_products
@pytest.mark.parametrize("reduce", [Reduce.add, Reduce.min], ids=["add", "min"])
def test_each_gradient_can_be_had_alone(device, rng, relations, reduce):
    coo = graph(rng, relations)
    plan, inputs = Plan(device, coo), random_inputs(rng, coo, 8, reduce=reduce)
    expected = all_results(plan, inputs)
    y = expected.pop("y")
    for name, gradient in expected.items():
        alone = plan.backward(inputs, None if reduce == Reduce.add else y, np.cos(y), [name])
        assert_identical(alone, {name: gradient})


@pytest.mark.gpu
def test_a_gradient_that_is_left_out_costs_no_launch(rng):
    device = devices.Device(is_cuda=True, graph=True)
    coo = coalesced(random_coo(rng, 40, 40, 30, relations=5))
    plan, inputs = Plan(device, coo), random_inputs(rng, coo, 8)
    inputs["arranged_values"] = plan.arrange(inputs["values"])
    for wanted in (["x"], ["values"], ["x", "relation"], ["values", "x", "relation"]):
        plan.backward(inputs, None, inputs["x"], wanted)
        assert device.graph_nodes == len(wanted)


@both_products
@pytest.mark.parametrize("prepare", [dict, coalesced], ids=["unsorted", "sorted"])
def test_arranged_values_stand_in_for_the_values(device, rng, relations, prepare):
    coo = prepare(graph(rng, relations))
    plan, inputs = Plan(device, coo), random_inputs(rng, coo, 8, reduce=Reduce.max)
    expected = all_results(plan, inputs)
    inputs["arranged_values"] = plan.arrange(inputs["values"])
    assert_identical(all_results(plan, inputs), expected)

    inputs["values"] = np.full_like(inputs["values"], np.nan)
    y = expected["y"]
    assert_identical(plan.backward(inputs, y, np.cos(y), ["x"]), {"x": expected["x"]})


def test_forward_only_plan_is_smaller_and_gives_the_same(device, rng):
    coo = graph(rng, relations=7)
    inputs = random_inputs(rng, coo, 8)
    whole, small = Plan(device, coo), Plan(device, coo, forward_only=True)
    assert small.ask("plan_bytes") < 0.6 * whole.ask("plan_bytes")
    inputs_arranged = inputs | {"arranged_values": small.arrange(inputs["values"])}
    assert_equal("y", small.forward(inputs_arranged), whole.forward(inputs))


def test_plan_memory_is_linear(device, rng):
    coo = random_coo(rng, 50_000, 60_000, 200_000)
    assert Plan(device, coo).ask("plan_bytes") < 26 * 200_000 + 17 * (50_000 + 60_000)


def test_short_sorted_rows_need_no_workspace(device, rng):
    coo = coalesced(random_coo(rng, 40, 40, 30))
    plan, inputs = Plan(device, coo), random_inputs(rng, coo, 8)
    assert_equal("y", plan.forward(inputs, workspace=Workspace(0)), plan.forward(inputs))


@both_products
def test_results_repeat_bit_for_bit(device, rng, relations):
    coo = random_coo(rng, 4000, 4000, 150_000, relations)
    inputs = random_inputs(rng, coo, 32)
    first = all_results(Plan(device, coo), inputs)
    for _ in range(3):
        assert_identical(all_results(Plan(device, coo), inputs), first)


def test_results_do_not_depend_on_the_number_of_cores(rng):
    cores = os.sched_getaffinity(0)
    if len(cores) == 1:
        pytest.skip("there is only one core")
    coo = random_coo(rng, 4000, 4000, 600_000, relations=7)
    inputs = random_inputs(rng, coo, 8)
    expected = all_results(Plan(devices.CPU, coo), inputs)
    os.sched_setaffinity(0, {min(cores)})
    try:
        assert_identical(all_results(Plan(devices.CPU, coo), inputs), expected)
    finally:
        os.sched_setaffinity(0, cores)
