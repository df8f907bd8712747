"""What cukeel run mends besides architectures: dialects, compilers, libraries and CMake folders."""

import os
import shlex
import sys

import pytest
import stand_ins
import zoo
from test_install import hide_cmake, online  # noqa: F401
from test_run import environment, run
from test_run_architectures import KERNEL, machine_code
from test_run_harmless import succeed

NEEDS_20 = "#if __cplusplus < 202002L\n#error C++20 or later\n#endif\n"
OF_TORCH = "-DTORCH_EXTENSION_NAME=x"


@pytest.mark.parametrize("compiler", ["nvcc -x cu", "gcc", "$CXX"])
def test_a_dialect_below_torchs_is_raised_only_where_it_fails(with_cuda, compiler):
    stand_ins.torch(with_cuda, "13.0", standard=20)
    with_cuda.set(CXX="/usr/bin/g++ -O1")
    (with_cuda.folder / "new.cpp").write_text(NEEDS_20)
    (with_cuda.folder / "old.cpp").write_text("static_assert(__cplusplus == 201703L);")
    script = f"for f in new old; do {compiler} {OF_TORCH} -std=c++17 -c $f.cpp; done"
    done = run(with_cuda, "sh", "-ec", f"{script}; ! {compiler} -std=c++17 -c new.cpp 2>/dev/null")
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("raised the dialect to C++20") == 1
    assert "#error" not in done.stderr


@pytest.mark.slow
def test_a_compiler_that_is_too_old_for_torch_gives_way(with_cuda):
    stand_ins.torch(with_cuda, "13.0", standard=20)
    with_cuda.default_compiler(zoo.gxx(9))
    (with_cuda.folder / "k.cu").write_text(NEEDS_20)
    (with_cuda.folder / "main.cpp").write_text(f"{NEEDS_20}int main() {{}}")
    succeed(with_cuda, "nvcc -std=c++20 -c k.cu; $CXX -std=c++20 main.cpp k.o -lcudart; ./a.out")


@pytest.mark.slow
def test_without_a_compiler_for_torchs_dialect_other_commands_still_run(with_cuda):
    stand_ins.torch(with_cuda, "13.0", standard=20)
    with_cuda.set(CUDAHOSTCXX=zoo.gxx(9))
    done = run(with_cuda, "true")
    assert (done.returncode, "torch's headers need C++20" in done.stderr) == (0, True), done.stderr


@pytest.mark.slow
def test_a_compiler_that_is_too_new_stays_for_cpp_where_it_can(with_cuda):
    with_cuda.default_compiler(zoo.gxx(16))
    (with_cuda.folder / "k.cu").write_text("static_assert(__GNUC__ == 12);")
    script = "nvcc -c k.cu; nvcc -ccbin cc -c k.cu; $CXX -dumpversion"
    assert succeed(with_cuda, script).startswith("12")  # It has another C library than GCC 12.
    with_cuda.set(CUDAHOSTCXX="/usr/bin/g++")
    assert succeed(with_cuda, script).startswith("16")
    stand_ins.torch(with_cuda, "13.0", standard=17)
    with_cuda.set(CC="gcc -pthread")
    assert succeed(with_cuda, script.replace("cc -c k.cu; $", "$CC -c k.cu; $")).startswith("12")


def test_a_source_that_counts_on_an_older_librarys_includes(with_cuda):
    with_cuda.set(CUDAHOSTCXX=zoo.gxx(14))
    (with_cuda.folder / "k.cu").write_text("#include <iostream>\nstd::uintptr_t address;")
    assert "included <cstdint>" in run(with_cuda, "nvcc", "-c", "k.cu").stderr


def test_a_compiler_with_a_sysroot_finds_debians_python_headers(with_cuda):
    with_cuda.set(CUDAHOSTCXX=zoo.gxx(14))
    (with_cuda.folder / "k.cu").write_text("#include <x86_64-linux-gnu/gnu/stubs-64.h>")
    succeed(with_cuda, "nvcc -c k.cu")


def test_a_named_host_compiler_that_is_missing_gives_way(with_cuda):
    (with_cuda.folder / "k.cu").write_text(KERNEL)
    done = run(with_cuda, "nvcc", "-ccbin", "g++-5", "-c", "k.cu")
    assert (done.returncode, "in place of g++-5" in done.stderr) == (0, True), done.stderr


def test_torchs_libraries_appear_beside_a_bare_nvcc(with_cuda):
    stand_ins.torch(with_cuda, "13.0")
    wheels = with_cuda.folder / "site/nvidia"
    for wheel, name in (("cu13", "cublas"), ("cudnn", "cudnn")):
        for folder in ("include", "lib"):
            (wheels / wheel / folder).mkdir(parents=True)
        (wheels / wheel / f"include/{name}_x.h").write_text('extern "C" int zero();')
        library = f"gcc -xc - -shared -fPIC -Wl,-soname,lib{name}.so.13 -o lib{name}.so.13"
        with_cuda.succeed(
            "sh", "-c", f"cd {wheels}/{wheel}/lib; echo 'int zero(){{return 0;}}' | {library}"
        )
    (wheels / "cu13/include/cuda.h").write_text("#error another release's")
    (with_cuda.folder / "a.cpp").write_text(
        "#include <cublas_x.h>\n#include <cuda.h>\n"
        "int main(int count, char**) { return count > 1 ? cuInit(0) : zero(); }"
    )
    script = """
        $CXX -c a.cpp -o plain.o && $CXX -shared -fPIC a.cpp -lcublas -lcuda -Wl,--no-undefined
        cd $CUDA_HOME; ls include/cublas_x.h lib64/libcublas.so lib64/stubs/libcuda.so
        ! ls include/cudnn_x.h"""
    succeed(with_cuda, script)


def test_the_refusal_gives_the_command_that_installs(machine):
    done = run(machine, "echo", "a b", options=["--arch", "80"])
    offered = shlex.split(done.stderr.splitlines()[-1])
    assert offered[1:] == ["run", "--install", "--arch", "80", "--", "echo", "a b"]
    assert "--install" not in run(machine, "true", options=["--arch", "nonsense"]).stderr


@pytest.mark.slow
def test_install_brings_torchs_toolkit_its_libraries_and_ninja(online):  # noqa: F811
    machine = online
    stand_ins.torch(machine, "13.0", standard=17)
    hide_cmake(machine)
    (machine.folder / "k.cu").write_text(f"#include <cusolverDn.h>\n#include <curand.h>\n{KERNEL}")
    succeed(machine, "nvcc -c k.cu; ninja --version", "--install", "--arch", "80")
    assert "release 13.0" in succeed(machine, "nvcc --version")


@pytest.mark.slow
def test_install_brings_a_host_compiler_cmake_and_ninja(online):  # noqa: F811
    """The system's are hidden, in a private mount over each."""
    machine = online
    machine.install(zoo.cuda("12.9"))
    machine.default_compiler(zoo.gxx(16))
    machine.set(XDG_DATA_HOME=machine.folder / "data", CUKEEL_CACHE_DIR=machine.folder / "cache")
    python = machine.folder / "python3"
    python.symlink_to(os.path.realpath(sys.executable))
    machine.set(_CUKEEL_PYTHON=python)
    (machine.folder / "k.cu").write_text(f"static_assert(__GNUC__ == 12);\n{KERNEL}")
    hide = f"""
        for folder in {machine.env["PATH"].replace(":", " ")}; do
          for file in $folder/*++* $folder/*gcc* $folder/cmake $folder/ninja; do
            case $file in {machine.folder}/*) continue;; esac
            [ ! -f $file ] || mount --bind /dev/null $file
          done
        done"""
    build = "nvcc -c k.cu; cmake --version; ninja --version"
    cukeel = f"{machine.package}/bin/cukeel run --install --arch 80 -- sh -ec '{build}'"
    said = machine.succeed("unshare", "-rm", "sh", "-ec", f"{hide}\n{cukeel}")
    assert "installs-v1/gcc-12" in said or "compilers/gcc-12" in said
    assert "fetching CMake" in said


class TestAFolderThatRemembers:
    @pytest.fixture
    def project(self, with_cuda):
        with_cuda.write("k.cu", KERNEL)
        with_cuda.write(
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.25)\nproject(p CXX CUDA)\nadd_library(k k.cu)\n"
            "if(NOT MINE)\nmessage(FATAL_ERROR lost)\nendif()\n"
            'if(OLD)\nset_target_properties(k PROPERTIES CUDA_ARCHITECTURES "${OLD}")\nendif()\n',
        )
        return with_cuda

    def configure(self, machine, release, *arguments):
        nvcc = f"CUDACXX={zoo.cuda(release)}/bin/nvcc"
        return machine.run(
            "env", nvcc, machine.cmake, "-GNinja", "-Sproject", "-Bbuild", *arguments
        )

    def again(self, machine, *options):
        return succeed(machine, f"{machine.cmake} -Sproject -Bbuild; ninja -C build", *options)

    @pytest.mark.slow
    def test_a_failed_configure_is_forgotten_but_for_the_users_options(self, project):
        assert self.configure(
            project, "12.4", "-DMINE=ON", "-DCMAKE_CUDA_ARCHITECTURES=120"
        ).returncode
        self.again(project)
        assert machine_code(project, "build/libk.a") == "120"

    @pytest.mark.slow
    def test_a_compiler_that_was_too_new_is_forgotten_too(self, project):
        project.default_compiler(zoo.gxx(16))
        project.prefer(zoo.cuda("12.4"))
        assert self.configure(project, "12.4", "-DMINE=ON").returncode != 0
        assert "CXX compiler identification is GNU 12" in self.again(project)

    def test_a_failed_build_gets_the_repairs(self, project):
        project.prefer(zoo.cuda("12.4"))
        assert self.configure(project, "12.4", "-DMINE=ON", "-DOLD=35;80").returncode == 0
        assert project.run("ninja", "-C", "build").returncode != 0
        self.again(project)
        assert machine_code(project, "build/libk.a") == "80"

    @pytest.mark.slow
    def test_one_that_is_only_configured_keeps_its_settings(self, project):
        project.set(CUDAARCHS="86-real")
        assert self.configure(project, "12.4", "-DMINE=ON").returncode == 0
        del project.env["CUDAARCHS"]
        before = (project.tree / "CMakeCache.txt").read_text()
        succeed(project, "true", "--cuda", str(zoo.cuda("12.4")))
        assert (project.tree / "CMakeCache.txt").read_text() == before
        succeed(project, "ninja -C build", "--cuda", str(zoo.cuda("12.4")))
        assert machine_code(project, "build/libk.a") == "86"

    @pytest.mark.slow
    def test_one_that_works_keeps_its_toolkit_until_another_is_named(self, project):
        assert self.configure(project, "12.4", "-DMINE=ON").returncode == 0
        before = (project.tree / "CMakeCache.txt").read_text()
        assert "[toolchain-changed]" in run(project, "ninja", "-C", "build").stderr
        environment(project, "--arch", "120")
        assert (project.tree / "CMakeCache.txt").read_text() == before
        self.again(project, "--cuda", "13", "--arch", "120")
        assert machine_code(project, "build/libk.a") == "120"
