"""The wheel that the fixture kernels_wheel has built, and the other ways to build it."""

import os
import re
import shutil
import site
import subprocess
import sys
import tarfile
from pathlib import Path

import cases
import cukeel_kernels
import pytest
import zoo

HERE = Path(__file__).resolve().parent
PROJECT = zoo.REPO / "kernels" / "python"
PACKAGE = Path(cukeel_kernels.__file__).parent
LIBRARY = PACKAGE / "libcukeel_kernels.so"
BUILD = (sys.executable, "-m", "build", "--no-isolation", "--skip-dependency-check")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture
def wheel():
    (found,) = (PACKAGE.parents[1] / "dist").glob("*.whl")
    return found


class Venv:
    """An empty environment, whose commands see nothing of the checkout."""

    def __init__(self, folder, python=sys.executable):
        run(python, "-m", "venv", "--without-pip", folder)
        self.folder = folder
        self.python = folder / "bin" / "python"
        (self.site,) = folder.glob("lib/python3*/site-packages")
        self.env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def install(self, *arguments):
        pip = sys.executable, "-m", "pip", "--python", self.python
        return run(*pip, "install", *arguments, env=self.env, cwd=self.folder)

    def borrow_packages(self, folders):
        (self.site / "borrowed.pth").write_text("\n".join(map(str, folders)))

    def hide_toolkits(self):
        """Leaves the system's compilers, and the CMake and Ninja of this run."""
        for name in ("CUDACXX", "CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT", "LIBRARY_PATH"):
            self.env.pop(name, None)
        tools = self.folder / "tools"
        tools.mkdir()
        (tools / "cmake").symlink_to(zoo.cmake("4.4"))
        self.env |= {"PATH": f"{tools}:/usr/bin:/bin", "CUKEEL_TOOLKIT_PLACES": str(tools / "none")}
        self.env |= {"CUDAARCHS": "80-real", "CUKEEL_CACHE_DIR": str(self.folder / "cache")}

    def check_vectors(self, device="cpu"):
        tests = self.folder / "tests"
        shutil.copytree(cases.FOLDER, tests / "vectors")
        shutil.copytree(HERE, tests / "wheel")
        shutil.copy(HERE.parent / "kernels" / "compare.py", tests / "wheel")
        script = f"""
import cases, cukeel_kernels, runners, sys
assert cukeel_kernels.__file__.startswith(sys.prefix)
for stem in cases.PATHS:
    case = cases.load(stem)
    case.check(runners.to_numpy(runners.autograd(runners.tensors(case, {device!r}))))
print(len(cases.PATHS), "passed")
"""
        output = run(self.python, "-c", script, env=self.env, cwd=tests / "wheel")
        assert f"{len(cases.PATHS)} passed" in output


def assert_stands_alone(library):
    dynamic = run("readelf", "--dynamic", library)
    assert not re.search("RPATH|RUNPATH", dynamic)
    needed = re.findall(r"NEEDED.*\[(.*)\]", dynamic)
    assert "libc.so.6" in needed
    assert all(re.match(r"ld-linux|lib(c|m|dl|rt|pthread)\.so", name) for name in needed), needed


def test_one_wheel_for_every_python(wheel):
    version = re.search(r"VERSION ([\d.]+)", (zoo.REPO / "modules/version.cmake").read_text())[1]
    assert wheel.name.startswith(f"cukeel_kernels-{version}-py3-none-linux_")


def test_library_needs_only_the_c_library():
    assert_stands_alone(LIBRARY)
    assert_stands_alone(PACKAGE / "libneurons.so")


def test_library_exports_just_its_abi():
    exported = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", LIBRARY).split()
    sources = "".join(source.read_text() for source in (PROJECT / "abi").glob("*.cpp"))
    defined = re.findall(r" (cukeel_\w+)\(", sources)
    for macro, suffix in {"OPERATION": "", "WORKSPACE": "_workspace"}.items():
        names = re.findall(rf"(?m)^CUKEEL_{macro}\(\s*(\w+)", sources)
        defined += [f"cukeel_{name}{suffix}" for name in names]
    assert sorted(exported) == sorted(defined)


def test_import_loads_no_framework():
    script = "import cukeel_kernels, sys; print(*sys.modules, open('/proc/self/maps').read())"
    loaded = run(sys.executable, "-c", script)
    assert "cukeel_kernels._lif" in loaded
    assert not re.search(r"\s(torch|numpy|cupy)\s|libcukeel|libcuda", loaded)


def test_first_result_comes_at_once(device):
    script = f"""
import sys, time, torch
x = torch.rand(4, 8, device={device!r}, requires_grad=True)
x.sum().backward()
start = time.process_time()
import cukeel_kernels.torch as ops
ops.lif(x).spike.sum().backward()
x.grad.cpu()
print("seconds", time.process_time() - start)
assert "torch._dynamo" not in sys.modules
"""
    assert float(re.search(r"seconds (\S+)", run(sys.executable, "-c", script))[1]) < 1


def test_installed_wheel_passes_the_vectors(wheel, device, tmp_path):
    venv = Venv(tmp_path / "venv")
    venv.install("--no-index", wheel)
    venv.borrow_packages(site.getsitepackages())
    venv.env["PATH"] = ""
    venv.check_vectors(device)


def test_folder_without_its_checkout_is_refused(tmp_path):
    copy = shutil.copytree(PROJECT, tmp_path / "a" / "b", symlinks=True)
    done = subprocess.run([*BUILD, "--wheel", copy], capture_output=True, text=True)
    assert done.returncode != 0
    assert "taken out of its checkout" in done.stdout + done.stderr


def test_sdist_holds_the_kernels(tmp_path):
    run(*BUILD, "--sdist", "--outdir", tmp_path, PROJECT)
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as sdist:
        names = [name.partition("/")[2] for name in sdist.getnames()]
    assert len(names) == len(set(names))
    assert {"PKG-INFO", "checkout/kernels/neuron/src/lif.cu", "checkout/bin/cukeel"} <= set(names)
    assert {"checkout/native/launch/main.cpp", "checkout/python/cukeel/cli.py"} <= set(names)
    assert not [name for name in names if name.endswith(".pyc")]


@pytest.mark.slow
def test_sdist_builds_with_no_toolkit_at_all(tmp_path):
    run(*BUILD, "--sdist", "--outdir", tmp_path, PROJECT)
    venv = Venv(tmp_path / "my venv")
    venv.hide_toolkits()
    log = venv.install("--verbose", "--no-cache-dir", next(tmp_path.glob("*.tar.gz")))
    assert "the Python build's wheels" in log
    assert_stands_alone(venv.site / "cukeel_kernels" / LIBRARY.name)
    venv.borrow_packages(site.getsitepackages())
    venv.check_vectors()


@pytest.mark.slow
def test_git_url_builds_with_the_wheels_of_the_venv(tmp_path):
    repository = tmp_path / "repository"
    for folder in ("bin", "cmake", "kernels", "modules", "native", "python"):
        shutil.copytree(zoo.REPO / folder, repository / folder)
    for name in ("LICENSE", ".gitignore"):
        shutil.copy(zoo.REPO / name, repository)
    git = "git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.org"
    for words in ("init", "add .", "commit -m all"):
        run(*git, *words.split())

    venv = Venv(tmp_path / "venv")
    venv.hide_toolkits()
    venv.install("--no-deps", *zoo.WHEELS)
    url = f"git+{repository.as_uri()}#subdirectory=kernels/python"
    log = venv.install("--verbose", "--no-cache-dir", url)
    assert str(venv.site / "nvidia") in log
    assert "cuda-toolkit" not in log
    assert_stands_alone(venv.site / "cukeel_kernels" / LIBRARY.name)
    venv.borrow_packages(site.getsitepackages())
    venv.check_vectors()


@pytest.mark.slow
def test_oldest_python_and_torch(wheel, tmp_path):
    oldest = zoo.conda("python-3.9-torch-2.1", "python=3.9 pytorch-cpu=2.1 numpy=1")
    venv = Venv(tmp_path / "venv", oldest / "bin" / "python")
    shutil.unpack_archive(wheel, venv.site, "zip")  # Today's pip no longer runs there.
    venv.borrow_packages([oldest / "lib" / "python3.9" / "site-packages"])
    venv.check_vectors()
    script = """
import cukeel_kernels.torch as ops, torch
product = torch.compile(lambda i, x: ops.spmm(i, None, x), fullgraph=True, backend="aot_eager")
assert product(torch.tensor([[0, 0], [0, 1]]), torch.ones(2, 1)).tolist() == [[2], [0]]
"""
    run(venv.python, "-c", script, env=venv.env, cwd=venv.folder)
