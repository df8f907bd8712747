"""The hook and the lock file, which both serve projects that know nothing of cukeel."""

import shutil
from pathlib import Path

import pytest
import zoo
from machine import APP, link_tree

PLAIN = f"set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)\nfind_package(CUDAToolkit REQUIRED)\n{APP}"


def hook(machine):
    path = machine.package / "share/cmake/cukeel/cukeel-inject.cmake"
    return f"-DCMAKE_PROJECT_TOP_LEVEL_INCLUDES={path}"


@pytest.mark.parametrize(
    ("languages", "later"),
    [("CXX CUDA", ""), ("NONE", "enable_language(CXX CUDA)\nproject(inner CXX CUDA)\n")],
)
def test_the_hook_gives_the_same_choice(with_cuda, languages, later):
    with_cuda.write_project(later + PLAIN, languages)
    with_cuda.default_compiler(zoo.gxx(14))
    with_cuda.set(
        CUDA_HOME=f"{zoo.cuda('12.4')}/bin",
        CPATH=zoo.headers("12.9"),
        CMAKE_PREFIX_PATH=zoo.cuda("12.9"),
        TORCH_CUDA_ARCH_LIST="8.6",
    )
    report = with_cuda.builds("12.4", hook(with_cuda))
    assert (report["host"], report["architectures"], report["dialect"]) == ("12", "86", "17")
    with_cuda.configure()
    assert "no work to do" in with_cuda.build()


def test_the_hook_keeps_the_projects_settings_and_audits_them(with_cuda):
    own = with_cuda.folder / "own.cmake"
    own.write_text('message("own include ran")\n')
    settings = "set(CMAKE_CXX_STANDARD 20)\nset(CMAKE_CUDA_ARCHITECTURES {})\n"
    with_cuda.write_project(settings.format("86") + PLAIN, "CXX CUDA")
    report = with_cuda.builds("13.0", hook(with_cuda), f"-DCMAKE_PROJECT_INCLUDE={own}")
    assert (report["architectures"], report["dialect"]) == ("86", "20")
    with_cuda.says("own include ran")
    with_cuda.write_project(settings.format("60") + PLAIN, "CXX CUDA")
    with_cuda.refuses("arch-removed", naming=["sm_60", "app"])


def test_the_hook_refuses_before_cmake_fails(machine):
    machine.write_project(PLAIN, "CXX CUDA")
    machine.refuses("toolkit-not-found", hook(machine))


def lock(machine, *options):
    done = machine.cukeel("lock", *options)
    assert done.returncode == 0, done.stderr
    machine.write_project(PLAIN, "CXX CUDA")
    machine.package = Path("/nowhere")
    return f"--toolchain={machine.folder}/cukeel-toolchain.cmake"


def test_a_lock_reproduces_the_choice_and_notices_a_change(machine):
    root = link_tree(zoo.cuda("12.4"), machine.folder / "cuda")
    machine.default_compiler(zoo.gxx(14))
    toolchain = lock(machine, "--cuda", root, "--arch", "8.6", "--std", "20")
    machine.prefer(zoo.cuda("12.9"))
    machine.set(CMAKE_PREFIX_PATH=zoo.cuda("12.9"), CUDAHOSTCXX=zoo.gxx(14), CUDAARCHS="90")
    report = machine.builds("12.4", toolchain)
    assert (report["host"], report["architectures"], report["dialect"]) == ("12", "86", "20")

    shutil.rmtree(root)
    link_tree(zoo.cuda("12.9"), root)
    machine.build_fails("toolchain-changed", "12.4", "12.9")
    shutil.rmtree(root)
    done = machine.run(*machine.configure_command("--fresh", toolchain))
    assert done.returncode != 0
    machine.assert_names(done.stdout, "12.4", "gone")


def test_a_lock_for_wheels_outlives_the_cache(machine):
    machine.set(VIRTUAL_ENV=zoo.wheels(), CUKEEL_CACHE_DIR=machine.folder / "cache")
    toolchain = lock(machine, "--arch", "80 100f")
    shutil.rmtree(machine.folder / "cache")
    assert machine.builds("13.0", toolchain)["architectures"] == "80 100"


def test_lock_writes_nothing_that_it_should_not(with_cuda):
    notes = with_cuda.folder / "notes.txt"
    notes.write_text("mine")
    assert with_cuda.cukeel("lock", "-o", notes).returncode == 1
    assert notes.read_text() == "mine"
    assert "there is no folder" in with_cuda.cukeel("lock", "-o", "no/such/folder").stderr
    assert with_cuda.cukeel("lock", "--cuda", "11").returncode == 1
    assert not list(with_cuda.folder.glob("cukeel-toolchain*"))
    assert with_cuda.cukeel("lock", "-o", "-").stdout.startswith("# cukeel lock, format 1.")
    for _ in range(2):
        assert with_cuda.cukeel("lock").returncode == 0


def test_the_hook_lets_a_projects_default_come_before_native(with_cuda):
    start = """
        enable_language(CUDA)
        include(CheckSourceCompiles)
        check_source_compiles(CUDA "int main() {}" works)
    """
    with_cuda.write_project(start + PLAIN)
    assert "works - Success" in with_cuda.configure(hook(with_cuda))
    assert "sm_120" in (with_cuda.tree / "build.ninja").read_text()
    default = "if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)\nset(CMAKE_CUDA_ARCHITECTURES 86)\nendif()"
    with_cuda.write_project(default + start + PLAIN)
    assert with_cuda.builds("13.0")["architectures"] == "86"


def test_the_hook_serves_findcuda(with_cuda):
    with_cuda.set(CUDA_HOME=zoo.cuda("12.4"))
    with_cuda.write_project(
        "find_package(CUDA REQUIRED)\ncuda_add_executable(app main.cpp device.cu)"
    )
    with_cuda.builds("12.4", hook(with_cuda), "-Wno-error=dev")
