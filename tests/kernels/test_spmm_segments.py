"""The segment mean against a float64 reference."""

import numpy as np
import pytest
from devices import Buffer, is_poison
from spmm_calls import OneShot, Plan
from spmm_reference import assert_matches, power_law, scatter


def skewed_degrees(rng):
    return np.bincount(power_law(rng, 300, 6000), minlength=300)


def problem(rng, degrees, features, dtype=np.float32):
    """Returns the structure, x, grad_y and the expected y and grad_x."""
    owner = np.repeat(np.arange(len(degrees)), degrees)
    x = (1 + rng.standard_normal((len(owner), features))).astype(dtype)
    grad_y = rng.standard_normal((len(degrees), features)).astype(dtype)
    divisor = np.maximum(degrees, 1)[:, None].astype(np.float64)
    y = scatter(np.add, len(degrees), owner, x.astype(np.float64)) / divisor
    return {"rows": len(owner), "degrees": degrees}, x, grad_y, y, (grad_y / divisor)[owner]


def check(caller, device, degrees, features, dtype=np.float32):
    segments, x, grad_y, y, grad_x = problem(np.random.default_rng(1), degrees, features, dtype)
    calls = caller(device, segments)
    assert_matches("y", calls.mean(x), y)
    assert_matches("grad_x", calls.mean_backward(grad_y), grad_x)


@pytest.mark.parametrize("features", [0, 1, 6, 32, 33, 600])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_skewed_segments(device, features, dtype):
    check(Plan, device, skewed_degrees(np.random.default_rng(2)), features, dtype)


@pytest.mark.parametrize("degrees", [[], [0, 0], [1], [0, 1_000_003, 0, 2]], ids=str)
@pytest.mark.parametrize(("caller", "index_type"), [(Plan, np.int64), (OneShot, np.int32)])
def test_extreme_segments(device, degrees, caller, index_type):
    check(caller, device, np.array(degrees, index_type), 4)


@pytest.mark.parametrize("features", [1, 4])
def test_an_exact_sum_gives_an_exact_mean(device, features):
    degrees = np.array([*range(1, 700, 3), 194, 700_000, 2_200_000])
    ones = np.ones((degrees.sum(), features), np.float32)
    assert (Plan(device, {"rows": len(ones), "degrees": degrees}).mean(ones) == 1).all()


@pytest.mark.parametrize(("x_stride", "y_stride"), [(12, 16), (9, 8), (8, 11)])
def test_strides_leave_the_gaps_alone(device, x_stride, y_stride):
    rng, features = np.random.default_rng(3), 8
    segments, x, grad_y, y, grad_x = problem(rng, skewed_degrees(rng), features)
    plan = Plan(device, segments)
    layout = {"features": features, "x_stride": x_stride, "y_stride": y_stride, "is_double": False}

    def spaced(rows, stride):
        padded = np.pad(rows, [(0, 0), (0, stride - features)], constant_values=np.nan)
        return padded.ravel()[: padded.size - (stride - features)]

    for function, given, (name, expected, stride) in (
        ("segment_mean_forward", {"x": spaced(x, x_stride)}, ("y", y, y_stride)),
        (
            "segment_mean_backward",
            {"grad_y": spaced(grad_y, y_stride)},
            ("grad_x", grad_x, x_stride),
        ),
    ):
        wanted = spaced(expected, stride)
        output = Buffer(device, wanted.shape, np.float32)
        plan.run(function, **layout, **given, **{name: output})
        got, gaps = output.read(), np.isnan(wanted)
        assert is_poison(got[gaps]).all()
        assert_matches(name, got[~gaps], wanted[~gaps])


def test_results_repeat_bit_for_bit(device):
    rng = np.random.default_rng(4)
    segments, x, *_ = problem(rng, 20 * skewed_degrees(rng), 32)
    assert len({Plan(device, segments).mean(x).tobytes() for _ in range(4)}) == 1
