"""This process calls patch() before it imports a library. test_patch.py has the other order."""

import importlib
import sys

import cukeel_kernels
import pytest
import releases
import torch
import unrelated_imports  # noqa: F401
from comparison import as_on_a_gpu, assert_same
from cukeel_kernels import _library

cukeel_kernels.patch()
torch.set_num_threads(1)
torch.backends.cudnn.allow_tf32 = False


def pytest_configure(config):
    # The libraries are older than this Python and PyTorch.
    config.addinivalue_line("filterwarnings", "ignore:.*(invalid escape sequence|torch.jit.script)")
    config.addinivalue_line("filterwarnings", "error:cukeel_kernels")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not torch.cuda.is_available():
        pytest.skip("PyTorch sees no GPU")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request, monkeypatch, tmp_path):
    """Where the drop-in runs, with no compiler in reach and nothing compiled earlier."""
    for name in ("PATH", "CUDA_HOME", "TORCH_EXTENSIONS_DIR", "TRITON_CACHE_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    for name in ("CC", "CXX"):
        monkeypatch.delenv(name, raising=False)
    torch.manual_seed(0)
    return request.param


@pytest.fixture(scope="session")
def slayer():
    sys.path.append(str(releases.site("lava-dl-0.6.0")))
    return importlib.import_module("lava.lib.dl.slayer")


@pytest.fixture(scope="session", autouse=True)
def launches():
    """A replay keeps the function that it was given, so all are watched from the start."""
    names, find = [], _library.function

    def watched(name, *result):
        function = find(name, *result)

        def launch(*arguments):
            names.append(name.removesuffix("_once"))
            return function(*arguments)

        return function if result else launch

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_library, "function", watched)
        yield names


@pytest.fixture
def launched(launches):
    """The names of the kernels that have run."""
    launches.clear()
    return launches


@pytest.fixture
def both_paths(device, launched):
    """Requires `compute(device)` to give through `kernels` what the library gives on the CPU."""

    def check(compute, kernels, tolerance=2e-5):
        expected = compute("cpu")
        assert not launched
        with as_on_a_gpu():
            got = compute(device)
        assert set(kernels) <= set(launched)
        assert_same(got, expected, tolerance)

    return check
