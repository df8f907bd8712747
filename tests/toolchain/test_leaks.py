"""A second toolkit is neutralised with a note or refused by name."""

import pytest
import stand_ins
import zoo


@pytest.fixture
def cuda_12_9(machine):
    machine.prefer(zoo.cuda("12.9"))
    return machine


def test_leaks_in_the_environment_are_neutralised_and_unrelated_entries_stay(cuda_12_9):
    own = cuda_12_9.folder / "own headers"
    own.mkdir()
    (own / "own.h").write_text("#ifdef __CUDACC__\nstatic_assert(OWN_FLAG == 1);\n#endif\n")
    for name in ("main.cpp", "device.cu"):
        with open(cuda_12_9.source / name, "a") as source:
            source.write("#include <own.h>\n")
    other = zoo.cuda("12.4")
    cuda_12_9.set(
        CPATH=f"{zoo.headers('12.4')}:{own}",
        LIBRARY_PATH=other / "lib",
        LD_LIBRARY_PATH=other / "lib",
        CMAKE_PREFIX_PATH=other,
        NVCC_PREPEND_FLAGS=f"-ccbin /opt/gone/g++ -I{zoo.headers('12.4')} -DOWN_FLAG=1",
        NVCC_APPEND_FLAGS=f"-ccbin={zoo.gxx(14)} -std=c++14",
    )
    report = cuda_12_9.builds("12.9")
    assert (report["host"], report["dialect"]) == ("12", "17")
    cuda_12_9.says("CPATH", "LIBRARY_PATH", "LD_LIBRARY_PATH", "12.4")
    cuda_12_9.says("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS")
    assert len(cuda_12_9.chooses("12.9")["findings"]) == 8


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_a_leak_in_the_building_shell_alone_composes_with_ccache(cuda_12_9, generator):
    cuda_12_9.generator = generator
    cuda_12_9.configure(*(f"-DCMAKE_{x}_COMPILER_LAUNCHER={zoo.ccache()}" for x in ("CXX", "CUDA")))
    cuda_12_9.set(CPATH=zoo.headers("12.4"), NVCC_APPEND_FLAGS=f"-ccbin={zoo.gxx(14)}")
    assert cuda_12_9.assert_built_with("12.9")["host"] == "12"
    cuda_12_9.build("--clean-first")
    assert "direct_cache_hit\t2" in cuda_12_9.succeed(zoo.ccache(), "--print-stats")


def test_the_guard_goes_before_a_rule_launcher(cuda_12_9):
    rule = f"set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE {zoo.ccache()})"
    cuda_12_9.project(extra=rule)
    cuda_12_9.set(CPATH=zoo.headers("12.4"))
    cuda_12_9.builds("12.9")
    assert "cache_miss\t2" in cuda_12_9.succeed(zoo.ccache(), "--print-stats")


def test_a_cxx_source_does_not_get_the_compilers_own_cuda_headers(cuda_12_9):
    compiler = cuda_12_9.script("site-c++", f'exec g++ -idirafter {zoo.headers("12.4")} "$@"')
    cuda_12_9.set(CXX=compiler)
    cuda_12_9.project(targets="add_executable(app main.cpp device.cu)")
    cuda_12_9.builds("12.9")


def test_a_library_folder_in_ldflags_does_not_supply_the_runtime(cuda_12_9):
    cuda_12_9.set(LDFLAGS=f"-L{zoo.cuda('12.4')}/lib")
    cuda_12_9.project(
        targets="add_executable(app main.cpp device.cu)",
        extra="target_include_directories(app PRIVATE ${CUDAToolkit_INCLUDE_DIRS})",
    )
    cuda_12_9.builds("12.9")


def test_an_activated_environment_of_another_toolkit_is_refused(machine):
    machine.activate(zoo.full_conda_toolkit())
    nvcc = f"-DCMAKE_CUDA_COMPILER={zoo.cuda('13.0')}/bin/nvcc"
    machine.refuses("mixed-toolkits", nvcc, naming=["CXXFLAGS", "12.4", "13.0"])


FOREIGN = {
    "include": "target_include_directories(app PRIVATE {headers})",
    "option": 'target_compile_options(app PRIVATE "SHELL:-isystem {headers}")',
    "library": "target_link_libraries(app PRIVATE {root}/lib/libcudart_static.a)",
    "name": "target_link_options(app PRIVATE -L{root}/lib)\n"
    "target_link_libraries(app PRIVATE cudart)",
    "rpath": "target_link_options(app PRIVATE LINKER:-rpath,{root}/lib)",
    "dependency": "add_library(dependency INTERFACE)\n"
    "target_include_directories(dependency INTERFACE $<BUILD_INTERFACE:{headers}>)\n"
    "target_link_libraries(app PRIVATE dependency)",
    "found later": "set(CMAKE_PREFIX_PATH {runtime})\nfind_package(CUDAToolkit)\n"
    "target_link_libraries(app PRIVATE CUDA::nvrtc)",
}


def test_another_toolkit_on_a_target_is_refused_by_name(cuda_12_9):
    places = {"root": zoo.cuda("12.4"), "headers": zoo.headers("12.4")}
    for code in FOREIGN.values():
        cuda_12_9.project(extra=code.format(**places, runtime=zoo.runtime_only()))
        cuda_12_9.refuses("mixed-toolkits", naming=["app", "12.4", "12.9"])
    cuda_12_9.configure("-DCUKEEL_SKIP_AUDIT=app")


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_what_the_audit_cannot_see_stops_the_build(cuda_12_9, generator):
    cuda_12_9.generator = generator
    hidden = "$<$<AND:$<BOOL:${ON}>,$<COMPILE_LANGUAGE:CUDA>>:" + f"{zoo.headers('12.4')}>"
    cuda_12_9.project(extra=f"target_include_directories(app PRIVATE {hidden})")
    cuda_12_9.configure("-DON=OFF")
    cuda_12_9.configure("-DON=ON")
    cuda_12_9.build_fails("mixed-toolkits", "12.4", "12.9")


def test_the_drivers_stub_stays_off_the_runtime_path(machine):
    machine.prefer(zoo.with_libraries())
    machine.project(extra="target_link_libraries(app PRIVATE CUDA::cuda_driver)")
    with open(machine.source / "main.cpp", "a") as source:
        source.write("#include <cuda.h>\nauto* used = cuInit;\n")
    machine.configure()
    machine.build()
    dynamic = machine.succeed("readelf", "-d", machine.tree / "app")
    assert "libcuda.so.1" in dynamic
    assert "stubs" not in dynamic

    stubs = zoo.with_libraries() / "targets/x86_64-linux/lib/stubs"
    machine.project(extra=f"target_link_directories(app PRIVATE {stubs})")
    machine.refuses("stubs-on-runtime-path", naming=["app"])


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
