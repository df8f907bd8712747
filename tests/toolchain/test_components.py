"""COMPONENTS: the toolkit's libraries, and cuDNN and NCCL."""

import pytest
import stand_ins
import zoo


def test_a_component_decides_the_toolkit_or_is_named(machine):
    machine.prefer(zoo.cuda("12.4"))
    machine.install(zoo.with_libraries())
    machine.set(CMAKE_PREFIX_PATH=zoo.runtime_only())
    machine.project("COMPONENTS NVRTC", "target_link_libraries(app PRIVATE CUDA::nvrtc)")
    demand = f"-DCUDAToolkit_ROOT={zoo.cuda('12.4')}"
    machine.refuses("toolkit-incomplete", demand, naming=["nvrtc", "12.4", "12.9"])
    machine.builds("12.9", "-UCUDAToolkit_ROOT")


def test_cudnn_may_live_elsewhere_but_must_suit_the_major_version(with_cuda):
    with_cuda.set(CUDNN_ROOT=stand_ins.cudnn(with_cuda, "for-12", 12090))
    with_cuda.set(CUDNN_PATH=stand_ins.cudnn(with_cuda, "for-13", 13000))
    with_cuda.project("COMPONENTS cudnn", "target_link_libraries(app PRIVATE CUDA::cudnn)")
    with open(with_cuda.source / "main.cpp", "a") as source:
        source.write("#include <cudnn.h>\nauto* used = cudnnGetCudartVersion;\n")
    with_cuda.builds("13.0")
    assert "for-13" in with_cuda.succeed("ldd", with_cuda.tree / "app")
    with_cuda.set(CUDNN_PATH="")
    with_cuda.configure()
    assert "no work to do" in with_cuda.build()

    with_cuda.project(extra="target_link_libraries(app PRIVATE $ENV{CUDNN_ROOT}/lib/libcudnn.so.9)")
    with_cuda.refuses("mixed-toolkits", naming=["cudnn", "12", "13.0"])


@pytest.mark.slow
def test_the_real_cudnn_and_nccl_wheels(machine):
    environment = zoo.venv("add-ons-12", "nvidia-cudnn-cu12==9.10.2.21", "nvidia-nccl-cu12==2.27.3")
    machine.set(VIRTUAL_ENV=environment)
    machine.prefer(zoo.cuda("12.9"))
    report = machine.chooses("12.9", "--components", "cudnn,nccl")
    assert [str(environment) in entry["library"] for entry in report["libraries"]] == [True, True]
    assert [finding["id"] for finding in report["findings"]] == ["arch-undetected"]
    report = machine.doctor("--cuda", zoo.cuda("13.0"), "--components", "cudnn,nccl")
    assert not any(str(environment) in entry["library"] for entry in report["libraries"])


@pytest.mark.slow
def test_an_archive_brings_the_archives_that_it_needs(machine):
    functions = {
        "nvrtc": "nvrtcCompileProgram",
        "nvJitLink": "nvJitLinkComplete",
        "cusparse": "cusparseSpMMOp_createPlan",
    }
    targets = ""
    for name, function in functions.items():
        (machine.source / f"{name}.cpp").write_text(
            f"#include <{name}.h>\nauto* volatile used = {function};\n"
            "int main() { return used == nullptr; }\n"
        )
        targets += f"add_executable({name} {name}.cpp)\n"
        targets += f"target_link_libraries({name} PRIVATE CUDA::{name}_static CUDA::cudart)\n"
    machine.prefer(zoo.with_archives())
    components = " ".join(f"{name}_static" for name in functions)
    machine.project(f"COMPONENTS {components}", targets=targets)
    machine.configure()
    machine.build()
    for name in functions:
        machine.succeed(machine.tree / name)
        assert "libcuda.so" not in machine.succeed("readelf", "-d", machine.tree / name)
