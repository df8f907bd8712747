import sys

import pytest
import zoo
from user import PIP, git_repository, run


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    """cukeel's wheel, made from its source distribution on a machine where nothing compiles."""
    folder = tmp_path_factory.mktemp("wheels")
    # In the checkout itself, scikit-build-core would walk through all of .tools.
    source = git_repository(tmp_path_factory.mktemp("source") / "cukeel")
    broken = {"CC": "false", "CXX": "false", "CUDACXX": "false", "CMAKE_TOOLCHAIN_FILE": "/gone"}
    run(sys.executable, "-m", "build", "--no-isolation", "-o", folder, source, cwd=folder, **broken)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="session")
def venv_with(tmp_path_factory):
    """Makes a clean venv outside the checkout, and installs into it."""

    def make(*arguments, **variables):
        zoo.conda_program()  # A machine without it is taken to have no network.
        venv = tmp_path_factory.mktemp("venv") / "my venv é"
        run(sys.executable, "-m", "venv", "--without-pip", venv)
        run(*PIP, "--python", venv / "bin/python", "install", *arguments, **variables)
        return venv

    return make


@pytest.fixture(scope="session")
def venv(venv_with, wheel):
    return venv_with(wheel)
