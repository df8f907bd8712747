"""Arrays of more than 2^31 elements.

The inputs repeat a small block of rows, so the results must repeat that block's, to the last row.
"""

import compare
import devices
import library
import lif_operations
import lif_reference
import numpy as np
import pytest
import signal_operations
import signal_reference
from devices import GPU, Buffer, Output, Workspace
from library import Span

pytestmark = [pytest.mark.gpu, pytest.mark.slow]


def repeat(block, times):
    """A Buffer of `times` copies of `block`, made on the GPU by doubling."""
    buffer = Buffer(GPU, (times, *block.shape), block.dtype)
    buffer.write(block)
    done = block.nbytes
    while done < buffer.bytes:
        more = min(done, buffer.bytes - done)
        start = buffer.span.address
        GPU.call("copy", to=Span(start + done), source=Span(start), bytes=more)
        done += more
    return buffer


def enlarge(arguments, shape, times):
    """Repeats each array of this shape, and puts the others on the GPU as they are."""
    large = {key: value for key, value in arguments.items() if getattr(value, "shape", 0) == shape}
    needed = (
        sum(np.dtype(value.dtype).itemsize for value in large.values()) * np.prod(shape) * times
    )
    if library.call("gpu_free_bytes") < 1.05 * needed:
        pytest.skip(f"needs {needed / 2**30:.0f} GiB of GPU memory")
    assert np.prod(shape) * times > 2**31
    rest = {k: v for k, v in arguments.items() if k not in large and v is not None}
    return (
        rest
        | GPU.place(rest)
        | {
            key: Buffer(GPU, (times, *shape), value.dtype)
            if isinstance(value, Output)
            else repeat(value, times)
            for key, value in large.items()
        }
    )


def samples(buffer):
    """The first block, the last, and those around element 2^31."""
    times, *shape = buffer.shape
    size = int(np.prod(shape))
    for index in (0, 2**31 // size - 1, 2**31 // size, times - 1):
        yield buffer.read_part(index * size, size).reshape(shape)


@pytest.mark.parametrize("name", ["leaky_integrator", "adaptive_threshold", "delay", "fir"])
@pytest.mark.parametrize("shape", [(1, 1000, 1000), (1, 1001, 999), (1, 1_000_003, 1)], ids=str)
def test_signals(name, shape):
    times = 2200
    operation = signal_operations.OPERATIONS[name]
    case = signal_reference.random_case(name, shape)
    case |= {key: np.float32([0.5]) for key in case if "state" in key}
    wanted = signal_operations.run(devices.CPU, name, case)
    passes = {name: signal_operations.forward_arguments(name, case)}
    if operation.backward:
        passes[operation.backward.function] = signal_operations.backward_arguments(
            name, case, wanted
        )

    for function, arguments in passes.items():
        extents = signal_operations.extents((times, *shape[1:]))
        if "workspace" in arguments:
            arguments["workspace"] = Workspace(
                library.call(f"{function}_workspace_bytes", **extents)
            )
        large = enlarge(arguments, shape, times)
        GPU.call(function, **large | extents)
        for key in (key for key, value in arguments.items() if isinstance(value, Output)):
            is_signal = arguments[key].shape == shape
            for got in samples(large[key]) if is_signal else [large[key].read() / times]:
                signal_operations.assert_results(name, {key: got}, wanted)
        del large


@pytest.mark.parametrize("neurons", [1_000_000, 1_000_001])
def test_lif(neurons):
    """Every neuron fires at the last step of a block, which cuts it off from the next."""
    shape, times = (2, neurons), 1100
    neuron = {
        "leak": lif_operations.Leak.FIXED,
        "reset": lif_operations.Reset.HARD,
        "detach_reset": True,
    }
    case = lif_reference.random_case(shape, np.float16, **neuron)
    case |= {"v_init": None, "grad_v_final": None, "grad_v_seq": None}
    case["x"][-1] = 1000
    wanted = lif_operations.run(GPU, case)

    for function, arguments, key in (
        ("lif_float16", lif_operations.forward_arguments(case) | {"v_seq": None}, "h"),
        ("lif_backward_float16", lif_operations.backward_arguments(case, wanted["h"]), "grad_x"),
    ):
        large = enlarge(arguments, shape, times)
        GPU.call(function, **large | {"steps": shape[0] * times})
        for got in samples(large[key]):
            compare.assert_equal(key, got, wanted[key])
        del large
