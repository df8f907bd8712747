import devices
import library
import pytest

# CMakeLists.txt has ctest show this exit status as Skipped.
ALL_SKIPPED = 77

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


def pytest_sessionfinish(session, exitstatus):
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus == pytest.ExitCode.OK and "skipped" in outcomes and "passed" not in outcomes:
        session.exitstatus = ALL_SKIPPED
