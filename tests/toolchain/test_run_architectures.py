"""The architectures that a build gets under cukeel run, by whatever route it names its own."""

import json
import re
import shlex

import pytest
import stand_ins
import zoo
from test_run import environment, run

KERNEL = "__global__ void k(unsigned* p) { *p = 1; }"
NEEDS_80 = "__global__ void k(unsigned* p) { *p = __reduce_add_sync(~0u, *p); }"


def gencodes(*names):
    return " ".join(f"-gencode arch=compute_{name},code=sm_{name}" for name in names)


def machine_code(machine, path="k.o"):
    return " ".join(json.loads(machine.cukeel("inspect", "--json", path).stdout)["sass"])


def compile_under_run(machine, source, flags, options=()):
    (machine.folder / "k.cu").write_text(source)
    done = run(machine, "sh", "-c", f"nvcc {flags} -c k.cu", options=options)
    assert done.returncode == 0, done.stderr
    return done.stderr


UNCHANGED = None
CASES = {
    # The GPU, the options, and for each of a build's own flags the code that nvcc is asked for.
    ("9.0", ""): {
        "": UNCHANGED,
        "-arch=sm_80": UNCHANGED,
        "-arch=native": UNCHANGED,
        "-arch all-major": UNCHANGED,
        gencodes("90a"): UNCHANGED,
        gencodes("100a"): UNCHANGED,
        gencodes(80, 90, 130): UNCHANGED,
        f"{gencodes(80)} -ptx": UNCHANGED,
        f"{gencodes(80)} --dryrun": UNCHANGED,
        gencodes(80): "sm_80 sm_90",
        gencodes(120): "sm_120 sm_90",
        gencodes(70, 90): "sm_90",
        gencodes(101, 90): "sm_90",
        "-arch sm_70": "sm_90",
        "-arch=sm_70 -cubin": "sm_90",
        "--gpu-architecture=compute_70 --gpu-code=sm_70,sm_90": "sm_90",
        "--generate-code=arch=compute_60,code=[compute_60,sm_60]": "sm_90",
        f"{gencodes(70)} -arch=sm_80": "sm_80 compute_80 sm_90",
        r"""-gencode 'arch=compute_52,code=\"sm_52,compute_52\"'""": "sm_90",
        "-gencode=code=sm_70,arch=compute_70": "sm_90",
        "--options-file old.rsp": "sm_90",
    },
    ("8.6", "--only-arch"): {
        "": "sm_86",
        "-arch=all": "sm_86",
        gencodes(75, 80, 87, 90): "sm_80",
        f"{gencodes(80, 86)} -gencode arch=compute_90,code=compute_90": "sm_86",
        "-gencode arch=compute_75,code=compute_75": "sm_86",
        gencodes("90a", "100a"): UNCHANGED,
        "-arch=native": "sm_86",
    },
    ("9.0", "--arch 86"): {
        "": "sm_86 compute_86",
        gencodes(86): UNCHANGED,
        gencodes(80): "sm_80 sm_86 compute_86",
        "-arch=sm_80 -dlto": "lto_80 compute_80 lto_86 compute_86",
    },
    (None, "--arch 90-real --only-arch"): {
        gencodes(80, "90a", "100a"): "sm_90a",
        gencodes("90a", "100a"): "sm_90a",
    },
    (None, "--arch 120f-real"): {gencodes(80, 120): "sm_80 sm_120f"},
    (None, ""): {"": UNCHANGED, gencodes(70, 80): "sm_80", gencodes(70): "sm_75 compute_75"},
}


@pytest.mark.parametrize(("gpu", "options"), CASES)
def test_what_nvcc_is_asked_for(with_cuda, gpu, options):
    if gpu:
        stand_ins.driver(with_cuda, "580.95.05", "13.0", gpu)
    (with_cuda.folder / "old.rsp").write_text(gencodes(70))
    with_cuda.set(PYTORCH_NVCC="echo nvcc")
    with_cuda.env = environment(with_cuda, *options.split())
    for flags, expected in CASES[gpu, options].items():
        given = ["-c", "k.cu", *shlex.split(flags)]
        asked = with_cuda.run(with_cuda.env["PYTORCH_NVCC"], *given, stderr=-1).stdout.split()[1:]
        if expected is UNCHANGED:
            assert asked == given
        else:
            assert " ".join(re.findall(r",code=(\w+)", " ".join(asked))) == expected, flags


@pytest.mark.slow
def test_ptx_that_the_driver_cannot_compile_serves_no_gpu(machine):
    machine.install(zoo.cuda("12.9"))
    stand_ins.driver(machine, "550.54", "12.4", "9.0")
    compile_under_run(machine, KERNEL, "-arch=sm_80")
    assert machine_code(machine) == "80 90"


def test_a_source_that_does_not_compile_for_the_gpu_keeps_its_own(with_cuda):
    stand_ins.driver(with_cuda, "580.95.05", "13.0", "7.5")
    said = compile_under_run(with_cuda, NEEDS_80, gencodes(80), ["--quiet"])
    assert machine_code(with_cuda) == "80"
    assert "does not compile for sm_75" in said
    assert "undefined" not in said


def test_the_gpu_is_a_default_for_a_source_that_needs_it(with_cuda):
    stand_ins.driver(with_cuda, "580.95.05", "13.0", "9.0")
    compile_under_run(with_cuda, NEEDS_80, "")
    assert machine_code(with_cuda) == "90"


def test_a_device_link_gets_only_what_its_objects_have(with_cuda):
    stand_ins.driver(with_cuda, "580.95.05", "13.0", "7.5")
    (with_cuda.folder / "a.cu").write_text(
        "__device__ void f(unsigned*);\n__global__ void g() { f(0); }"
    )
    (with_cuda.folder / "b.cu").write_text(
        NEEDS_80.replace("__global__ void k", "__device__ void f")
    )
    nvcc = f"nvcc {gencodes(80)}"
    script = f"{nvcc} -dc a.cu; {nvcc} -dc b.cu; {nvcc} -dlink a.o b.o -o k.o"
    assert run(with_cuda, "sh", "-ec", script).returncode == 0
    assert machine_code(with_cuda) == "80"


def test_a_source_on_standard_input_is_tried_once(with_cuda):
    stand_ins.driver(with_cuda, "580.95.05", "13.0", "9.0")
    assert run(with_cuda, "sh", "-c", "echo 'nonsense;' | nvcc -x cu -c - -o k.o").returncode != 0


def test_an_exported_list_is_not_forced_on_other_builders(with_cuda):
    stand_ins.driver(with_cuda, "580.95.05", "13.0", "9.0")
    with_cuda.set(TORCH_CUDA_ARCH_LIST="7.0 8.0 9.0 12.0+PTX", PYTORCH_NVCC="echo nvcc")
    calls = (f"$PYTORCH_NVCC {gencodes(number)} k.cu" for number in (90, 86))
    done = run(with_cuda, "sh", "-c", ";".join(calls))
    assert re.findall(r",code=sm_(\w+)", done.stdout) == ["90", "86", "90"]
    assert "cannot build sm_70" in done.stderr
    with_cuda.set(TORCH_CUDA_ARCH_LIST="7.0")
    assert "TORCH_CUDA_ARCH_LIST=7.5+PTX" in run(with_cuda, "true").stderr.replace("'", "")


@pytest.mark.parametrize("name", ["NVCC_APPEND_FLAGS", "CUDAFLAGS"])
def test_a_dropped_architecture_is_taken_out_of_exported_flags(with_cuda, name):
    with_cuda.set(**{name: f"-lineinfo {gencodes(70, 80)}"})
    assert environment(with_cuda)[name] == f"-lineinfo {gencodes(80)}"


def test_a_broken_source_gives_its_error_once(with_cuda):
    stand_ins.driver(with_cuda, "580.95.05", "13.0", "9.0")
    (with_cuda.folder / "k.cu").write_text("int i = nonsense;")
    done = run(with_cuda, "nvcc", "-c", "k.cu")
    assert (done.returncode != 0, done.stderr.count('"nonsense" is undefined')) == (True, 1)


def test_each_change_is_said_once_although_the_build_hides_its_output(with_cuda):
    (with_cuda.folder / "k.cu").write_text(KERNEL)
    script = f"for i in 1 2; do hidden=$(nvcc {gencodes(70, 80)} -c k.cu 2>&1); done; echo end"
    cukeel = with_cuda.package / "bin/cukeel"
    with_cuda.succeed("sh", "-c", f"{cukeel} run -- sh -c '{script}' >log 2>&1")
    log = (with_cuda.folder / "log").read_text()
    assert log.count("left out") == 1
    assert log.endswith("cukeel: left out sm_70, which CUDA 13.0 cannot build\nend\n")


@pytest.mark.parametrize(
    "project",
    [
        "project(p CUDA)\nset(CMAKE_CUDA_ARCHITECTURES 70 80)\nadd_library(k k.cu)",
        "set(CMAKE_CUDA_ARCHITECTURES 70 80)\nproject(p CUDA)\nadd_library(k k.cu)",
        f"project(p CXX)\nfind_package(CUDA)\ncuda_add_library(k k.cu OPTIONS {gencodes(70, 80)})",
    ],
    ids=["later", "earlier", "FindCUDA"],
)
def test_a_cmake_folder_keeps_the_repair_outside_run(with_cuda, project):
    with_cuda.write("CMakeLists.txt", f"cmake_minimum_required(VERSION 3.25)\n{project}\n")
    with_cuda.write("k.cu", KERNEL)
    done = run(with_cuda, with_cuda.cmake, "-GNinja", "-Sproject", "-Bbuild")
    assert done.returncode == 0, done.stdout + done.stderr
    with_cuda.build()
    assert machine_code(with_cuda, "build/libk.a") == "80"


def test_only_the_option_sets_a_builders_own_variable(with_cuda):
    stand_ins.driver(with_cuda, "580.95.05", "13.0", "9.0")
    expected = {
        "CUDAARCHS": "90a;80-real",
        "CUDA_COMPUTE_CAP": "80",
        "FLASHINFER_CUDA_ARCH_LIST": "9.0a 8.0",
        "TVM_FFI_CUDA_ARCH_LIST": "9.0a 8.0",
        "TCNN_CUDA_ARCHITECTURES": "90;80",
    }
    seen = environment(with_cuda, "--arch", "90a,80-real")
    for name, value in expected.items():
        assert sorted(re.split("[ ;]", seen[name])) == sorted(re.split("[ ;]", value))
    assert not expected.keys() & environment(with_cuda).keys()

    with_cuda.set(TORCH_CUDA_ARCH_LIST="Ampere 9.0")
    seen = environment(with_cuda)
    assert (seen["TORCH_CUDA_ARCH_LIST"], expected.keys() & seen.keys()) == ("Ampere 9.0", set())


def test_a_projects_default_list_beats_runs(with_cuda):
    show = "import os; print(os.environ.setdefault('TORCH_CUDA_ARCH_LIST', '8.6'))"
    with_cuda.write("setup.py", show)
    assert run(with_cuda, "sh", "-c", "cd project && python3 setup.py").stdout == "8.6\n"
    assert run(with_cuda, "python3", "project/setup.py", options=["--arch=9.0"]).stdout == "9.0\n"
    assert run(with_cuda, "python3", "-c", show).stdout.startswith("7.5;")


def test_only_arch_needs_architectures(with_cuda):
    assert "Name them with --arch" in run(with_cuda, "true", options=["--only-arch"]).stderr


@pytest.mark.parametrize(("release", "named"), [("12.9", 120), ("12.8", 121)])
@pytest.mark.slow
def test_a_gpu_that_is_newer_than_torch_or_the_toolkit(machine, release, named):
    machine.install(zoo.cuda(release))
    stand_ins.driver(machine, "580.95.05", "13.0", "12.1")
    stand_ins.torch(machine, release, standard=17)
    assert environment(machine)["TORCH_CUDA_ARCH_LIST"] == "12.0+PTX"
    compile_under_run(machine, KERNEL, gencodes(named))
    assert machine_code(machine) == "120"


@pytest.mark.slow
def test_ptx_serves_a_gpu_that_has_no_sibling_in_the_toolkit(machine):
    machine.install(zoo.cuda("12.4"))
    stand_ins.driver(machine, "580.95.05", "13.0", "12.0")
    assert "gets sm_90's PTX" in compile_under_run(machine, KERNEL, gencodes(80))
    assert json.loads(machine.cukeel("inspect", "--json", "k.o").stdout)["ptx"] == ["90"]


def test_the_advice_for_an_old_gpu_is_an_older_toolkit(with_cuda):
    stand_ins.driver(with_cuda, "580.95.05", "13.0", "7.0")
    assert "cuda-version=12.9" in with_cuda.diagnoses("arch-removed")["findings"][0]["command"]
