import devices
import library
import pytest

GPUS = [
    pytest.param(devices.GPU, id="gpu", marks=pytest.mark.gpu),
    pytest.param(devices.GPU_MISALIGNED, id="gpu_misaligned", marks=pytest.mark.gpu),
    pytest.param(devices.GPU_GRAPH, id="gpu_graph", marks=pytest.mark.gpu),
]


@pytest.fixture(params=[pytest.param(devices.CPU, id="cpu"), *GPUS])
def device(request):
    """Every way to run an operation."""
    return request.param


@pytest.fixture(params=GPUS)
def gpu(request):
    """Every way to run an operation on the GPU."""
    return request.param


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and library.why_no_gpu():
        pytest.skip(library.why_no_gpu())
