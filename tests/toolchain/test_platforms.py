"""What is untested gets a message. The platforms are simulated; the compilers are real."""

import re
import shutil

import pytest
import stand_ins
import zoo
from machine import ids


def assert_refused(machine, word, *arguments):
    done = machine.run(*machine.configure_command(*arguments))
    assert done.returncode != 0
    machine.assert_names(done.stdout, "unsupported-platform", word)


@pytest.mark.parametrize(("system", "word"), [("Darwin", "macOS"), ("Windows", "WSL")])
def test_other_systems_are_refused(with_cuda, system, word):
    stand_ins.kernel(with_cuda, system)
    for verb in (["doctor"], ["env"], ["run", "--", "true"], ["install"], ["demo"]):
        done = with_cuda.cukeel(*verb)
        assert done.returncode == 1, verb
        with_cuda.assert_names(done.stdout + done.stderr, "unsupported-platform", word)
    with_cuda.project(languages="NONE")
    assert_refused(with_cuda, word, "-DCMAKE_SYSTEM_NAME=Linux")


@pytest.mark.parametrize(
    ("kernel", "word"),
    [({"processor": "aarch64"}, "Arm"), ({"release": "6.6.87.2-microsoft-standard-WSL2"}, "WSL")],
)
def test_untested_kinds_of_linux_get_a_note(with_cuda, kernel, word):
    stand_ins.kernel(with_cuda, **kernel)
    with_cuda.write_project("find_package(cukeel REQUIRED)\ncukeel_find_toolkit()", "NONE")
    assert f"untested on {word}" in with_cuda.configure()


def test_a_cross_build_is_refused_but_not_another_name_of_this_processor(with_cuda):
    with_cuda.write_project("find_package(cukeel REQUIRED)\ncukeel_find_toolkit()", "NONE")
    system = ["--fresh", "-DCMAKE_SYSTEM_NAME=Linux"]
    assert_refused(with_cuda, "aarch64", *system, "-DCMAKE_SYSTEM_PROCESSOR=aarch64")
    assert "untested" not in with_cuda.configure(*system, "-DCMAKE_SYSTEM_PROCESSOR=AMD64")


@pytest.mark.parametrize(
    ("setting", "word"),
    [
        ("CMAKE_CXX_COMPILER_TARGET=aarch64-linux-gnu", "aarch64-linux-gnu"),
        ("CMAKE_C_COMPILER_TARGET=x86_64-w64-mingw32", "x86_64-w64-mingw32"),
        ("CMAKE_CXX_FLAGS=-O2 --target=riscv64-linux-gnu", "riscv64-linux-gnu"),
        ("CMAKE_CXX_COMPILER=clang++;-target;aarch64-linux-gnu", "aarch64-linux-gnu"),
        ("CMAKE_CXX_FLAGS=-m32", "-m32"),
    ],
)
def test_a_cross_build_is_refused_however_it_is_asked_for(with_cuda, setting, word):
    with_cuda.write_project("find_package(cukeel REQUIRED)\ncukeel_find_toolkit()", "NONE")
    assert_refused(with_cuda, word, f"-D{setting}")


def test_a_triple_of_this_machine_is_no_cross_build(with_cuda):
    with_cuda.set(CXXFLAGS="-m32 -m64 --target='x86_64-conda-linux-gnu'")
    with_cuda.chooses("13.0")


@pytest.mark.slow
@pytest.mark.parametrize("variable", ["CXX", "CUDAHOSTCXX"])
def test_a_real_cross_compiler_is_refused(with_cuda, variable):
    with_cuda.set(**{variable: zoo.cross_gxx()})
    report = with_cuda.diagnoses("unsupported-platform", naming=["another processor"])
    assert report["findings"][0]["command"] == f"unset {variable}"
    with_cuda.project(languages="NONE")
    assert_refused(with_cuda, "another processor")


@pytest.mark.slow
def test_the_fix_leaves_a_cross_compiler_behind(with_cuda):
    with_cuda.set(CXX=zoo.cross_gxx(), CMAKE_PREFIX_PATH=with_cuda.package)
    command = re.search("unset CXX.*", with_cuda.refuses("unsupported-platform"))[0]
    assert "CUDA 13.0" in with_cuda.succeed("sh", "-c", command)


@pytest.mark.slow
def test_a_cross_compiler_on_the_path_is_never_chosen(with_cuda):
    with_cuda.prefer(zoo.cross_gxx().parents[1])
    with_cuda.set(CXX="/bin/false")
    report = with_cuda.diagnoses("host-compiler-missing")
    assert "aarch64" not in report["findings"][0]["command"]
    assert "toolkit-incomplete" not in ids(report)


def test_naming_this_system_is_no_cross_build(with_cuda):
    with_cuda.builds("13.0", "-DCMAKE_SYSTEM_NAME=Linux")


def test_the_nvcc_of_windows_is_refused_under_wsl(machine):
    machine.set(CUDACXX=machine.script("nvcc.exe", "echo release 13.0, V13.0.88"))
    machine.diagnoses("unsupported-platform", naming=["Windows"])


def test_clang_as_the_cuda_compiler_is_refused(machine):
    clang = shutil.which("clang++-14") or zoo.clang(16, 16)
    machine.set(CUDACXX=clang, CUDAToolkit_ROOT=zoo.cuda("13.0"))
    machine.diagnoses("unsupported-platform", naming=["clang", "nvcc"])
    machine.set(CUDACXX="")
    machine.project(languages="NONE")
    assert_refused(machine, "-UCMAKE_CUDA_COMPILER", f"-DCMAKE_CUDA_COMPILER={clang}")
