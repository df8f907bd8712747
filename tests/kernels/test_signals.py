"""The fixed-point neurons, shift, delay and fir, on shapes and values that the vectors lack."""

import dataclasses

import compare
import devices
import numpy as np
import pytest
from signal_operations import OPERATIONS, SHIFTS, assert_results, forward_arguments, run
from signal_reference import expected, random_case

every_operation = pytest.mark.parametrize("name", OPERATIONS)
LEARNING = [name for name, op in OPERATIONS.items() if op.backward and op.backward.learned]


def check(device, name, case):
    assert_results(name, run(device, name, case), expected(name, case))


@every_operation
@pytest.mark.parametrize(
    "shape",
    [
        (1, 1, 1),
        (3, 35, 1),
        (2, 33, 3),
        (2, 64, 4),
        (5, 12, 17),
        (1, 130, 128),
        (2, 9, 517),
        (1, 6, 1028),
        (700, 9, 2),
    ],
    ids=str,
)
def test_matches_the_definition(device, name, shape):
    for seed in range(2):
        check(device, name, random_case(name, shape, seed))


@every_operation
def test_misaligned_arrays_on_the_cpu(name):
    for offsets in ((1,), (2, 3), (3, 0, 1)):
        check(
            dataclasses.replace(devices.CPU, offsets=offsets), name, random_case(name, (2, 6, 512))
        )


@every_operation
@pytest.mark.gpu
@pytest.mark.parametrize("steps", [1, 4, 36, 47, 48, 49, 64, 95, 191, 192, 511, 512, 1000])
def test_arrays_that_are_all_misaligned_alike(name, steps):
    check(devices.GPU_SHIFTED, name, random_case(name, (2, 37, steps)))


@every_operation
@pytest.mark.gpu
def test_short_rows_of_every_length(name):
    for steps in range(2, 19):
        case = random_case(name, (2, 301, steps))
        assert_results(name, run(devices.GPU_SHIFTED, name, case), run(devices.CPU, name, case))


@every_operation
@pytest.mark.gpu
@pytest.mark.parametrize("rows", [3, 257])
def test_rows_may_end_anywhere_in_a_tile(name, rows):
    """Only some leads need a last tile here, and the last blocks have few rows or none."""
    for steps in (*range(993, 1000), 1016, 1020, 1022, 1025):
        case = random_case(name, (1, rows, steps))
        assert_results(name, run(devices.GPU_SHIFTED, name, case), run(devices.CPU, name, case))


@every_operation
@pytest.mark.parametrize("shape", [(0, 4, 5), (2, 0, 5), (2, 4, 0), (0, 0, 0)], ids=str)
def test_empty_signals_succeed_with_zero_gradients(device, name, shape):
    check(device, name, random_case(name, shape))


@every_operation
@pytest.mark.parametrize("seed", range(6))
def test_gpu_agrees_with_cpu_on_random_shapes(gpu, name, seed):
    random = np.random.default_rng([seed, list(OPERATIONS).index(name)])
    # From many short rows to a few long ones, which are tiled differently.
    steps = int(random.uniform(1, 4) * 4**seed)
    if gpu is devices.GPU and steps > 4:
        steps -= steps % 4
    batch = int(random.integers(1, 6))
    case = random_case(name, (batch, 300_000 // (batch * steps), steps), seed)
    assert_results(name, run(gpu, name, case), run(devices.CPU, name, case))


@every_operation
@pytest.mark.parametrize(
    "shape",
    [
        (2, 3001, 53),
        (2, 3001, 259),
        (2, 3001, 512),
        (3, 3001, 67),
        (2, 5011, 192),
        (3, 3001, 229),
        (2, 5011, 212),
        (5, 4801, 101),
        (5, 4801, 131),
        (5, 4801, 193),
        (5, 4801, 215),
        (5, 4801, 224),
        (5, 4801, 381),
    ],
    ids=str,
)
def test_gpu_agrees_with_cpu_when_the_card_is_full(gpu, name, shape):
    """On 132 multiprocessors these reach the tilings of choose_tiling.hpp that few rows miss."""
    case = random_case(name, shape)
    if name in LEARNING:
        # One per neuron: a shared gradient's millions of terms would hide a row's error, and may
        # cancel until the CPU's own rounding exceeds the tolerance.
        case |= {key: np.resize(case[key], shape[1]) for key in OPERATIONS[name].backward.learned}
    assert_results(name, run(gpu, name, case), run(devices.CPU, name, case))


@pytest.mark.parametrize("name", LEARNING)
def test_gradients_of_parameters_are_optional(device, name):
    case = random_case(name, (2, 40, 150))
    results = run(device, name, case, learn=False)
    assert not any(f"grad_{key}" in results for key in OPERATIONS[name].parameters)
    assert_results(name, results, expected(name, case))


@pytest.mark.parametrize("name", LEARNING)
@pytest.mark.parametrize("channels", [1, 3, 3000])
def test_gradients_of_parameters_repeat_bit_for_bit(device, name, channels):
    case = random_case(name, (5, 3000, 6))
    case |= {key: np.resize(case[key], channels) for key in OPERATIONS[name].backward.learned}
    first = run(device, name, case)
    assert_results(name, first, expected(name, case))
    for key, again in run(device, name, case).items():
        compare.assert_equal(key, again, first[key])


@pytest.mark.parametrize("scale", [3, 1000, 4095, 4097, 2**24 - 1, 2**24 + 3, 2**31 - 1])
def test_outputs_are_correctly_rounded_for_any_scale(device, scale):
    """A full decay makes y the quantised x, which here spans every magnitude of the state."""
    random = np.random.default_rng(scale)
    shape = (1, 4096, 64)
    levels = random.choice([-1, 1], shape) * 2 ** random.uniform(0, 30.9, shape)
    case = random_case("leaky_integrator", shape)
    case |= {"x": np.float32(levels / scale), "decay": np.float32([4096]), "state": None}
    check(device, "leaky_integrator", case | {"scale": scale, "threshold": -1})


@pytest.mark.parametrize("name", SHIFTS)
def test_shifts_copy_every_bit(device, name):
    case = random_case(name, (1, 1, 6))
    one = np.float32([1])
    x = np.float32([[[np.inf, np.nan, -0.0, 1e-45, -np.inf, 7]]])
    case |= {"x": x, "amount": 1, "amounts": one, "delays": one, "sampling_time": 1}
    y = device.run(name, **forward_arguments(name, case))["y"]
    assert y.tobytes() == np.float32([0, *x.flat[:-1]]).tobytes()


def test_shifts_beyond_any_integer_give_zeros(device):
    case = random_case("neuron_shift", (2, 5, 9))
    case["amounts"] = np.float32([1e10, -1e10, 1e30, np.inf, -np.inf])
    for key, result in run(device, "neuron_shift", case).items():
        compare.assert_equal(key, result, np.zeros((2, 5, 9)))


@pytest.mark.parametrize("name", ["neuron_shift", "delay"])
@pytest.mark.parametrize("steps", [1, 9, 300])
def test_a_nan_amount_gives_a_row_of_nan(device, name, steps):
    amounts = np.float32([0, np.nan, 0])
    case = random_case(name, (2, 3, steps)) | {"amounts": amounts, "delays": amounts}
    results = run(device, name, case, learn=False)
    for key, source in (("y", "x"), ("grad_x", "grad_y")):
        np.testing.assert_array_equal(results[key], case[source] + amounts[:, None])


@pytest.mark.parametrize("name", ["neuron_shift", "delay"])
@pytest.mark.parametrize("sampling_time", [0.001, 0.1, 0.3, 1 / 3, 7e-5, 1])
@pytest.mark.parametrize("fraction", [0, 0.001, 0.999])
def test_every_whole_number_of_steps_is_kept(device, name, sampling_time, fraction):
    whole = np.arange(-200, 201)
    amounts = np.float32((whole + np.sign(whole) * fraction) * sampling_time)
    impulse = np.tile(np.float32(whole == 0), (1, len(whole), 1))
    case = random_case(name, impulse.shape) | {"x": impulse, "grad_y": impulse}
    case |= {"amounts": amounts, "delays": amounts, "sampling_time": sampling_time}
    results = run(device, name, case, learn=False)
    compare.assert_equal("y", results["y"][0].argmax(1) - 200, whole)
    compare.assert_equal("grad_x", results["grad_x"][0].argmax(1) - 200, -whole)


@pytest.mark.parametrize(
    ("amount", "sampling_time", "steps"),
    [(0.005, 0.001, 5), (0.3, 0.1, 3), (1.3, 0.1, 13), (2.9999, 1, 2), (2**24 + 1, 1, 2**24 + 1)],
)
def test_one_shift_for_all_keeps_a_whole_number_of_steps(amount, sampling_time, steps):
    x = np.eye(1, steps + 2, dtype=np.float32)[None]
    case = {"x": x, "amount": amount, "sampling_time": sampling_time}
    assert devices.CPU.run("shift", **forward_arguments("shift", case))["y"].argmax() == steps


@pytest.mark.parametrize("taps", [0, 40, 300])
def test_fir_takes_any_number_of_taps(device, taps):
    case = random_case("fir", (2, 3, 131))
    check(device, "fir", case | {"taps": np.cos(np.arange(taps, dtype=np.float32))})


@every_operation
@pytest.mark.gpu
def test_a_forward_pass_is_one_launch(name):
    devices.GPU_GRAPH.run(name, **forward_arguments(name, random_case(name, (4, 300, 77))))
    assert devices.GPU_GRAPH.graph_nodes == 1
