"""The chosen toolkit, under every name by which a build may look for one."""

import os
from pathlib import Path

from . import folders
from .facts import Facts
from .variables import Variables


def name_toolkit(variables: Variables, facts: Facts) -> None:
    home, nvcc = facts.home, facts.nvcc
    variables.assign(home, "CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT")
    variables.assign(nvcc, "NVCC")
    variables.assign(f"{nvcc} {facts.nvcc_arguments or ''}".strip(), "CUDACXX")

    # Makefiles and setup scripts each have their own name for it, and a default that may be wrong.
    variables.assign(home, "CUDA_ROOT", "CUDA_DIR", "CUDADIR", "CUDAPATH", "CUDAHOME")
    variables.assign(home, "CUDA_INSTALL_PATH", "CUDA_TOOLKIT_PATH", "CUDA_TOOLKIT_ROOT_DIR")
    variables.unset("CUDA_BIN_PATH", "CUDA_INC_PATH", "CUDA_LIB_PATH", "CUDA_NVCC_EXECUTABLE")


def search_toolkit(variables: Variables, facts: Facts) -> None:
    home = facts.home
    if facts.layout == "distribution":
        return  # It lies in folders that everything searches, and that must keep their rank.
    if variables.which("nvcc") != facts.nvcc:
        variables.put_first("PATH", f"{home}/bin")

    # nvcc finds CCCL and the HPC SDK's libraries by itself. The host compiler does not.
    for folder in filter(os.path.isdir, facts.include_dirs[1:]):
        variables.put_first("CPLUS_INCLUDE_PATH", folder)
    for folder in facts.library_dirs:
        if "/math_libs/" in folder:
            variables.put_first("LIBRARY_PATH", folder)

    # -lcuda and -lnvidia-ml then link on a machine without a driver.
    if os.path.isdir(f"{home}/lib64/stubs"):
        variables.put_last("LIBRARY_PATH", f"{home}/lib64/stubs")

    # On Debian, CMake does not look in lib64/ before it has looked in every other prefix.
    if variables["CMAKE_PREFIX_PATH"] and not os.path.isdir(f"{home}/lib"):
        variables.put_first("CMAKE_PREFIX_PATH", f"{home}/lib64")

    _load_libraries_from(variables, facts, f"{home}/lib64")


def search_add_ons(variables: Variables, facts: Facts) -> None:
    """cuDNN and NCCL get links: a wheel has no libX.so, and a prefix holds much else."""
    for add_on in facts.report.libraries:
        name, library = add_on.name.removesuffix("_static"), Path(add_on.library)
        is_the_systems = add_on.include_dir.startswith("/usr/include")
        if is_the_systems or os.path.exists(f"{facts.home}/include/{name}.h"):
            continue
        view = f"{folders.short_hash(add_on.library)}-{name}"
        include = folders.of_links(f"{view}/include", Path(add_on.include_dir).glob(f"{name}*"))
        lib = folders.of_links(f"{view}/lib", library.parent.glob(f"lib{name}*"))

        homes = [f"{name.upper()}_{suffix}" for suffix in ("HOME", "PATH", "ROOT")]
        variables.assign(os.path.dirname(lib), *homes)
        variables.put_first("C_INCLUDE_PATH", include)
        variables.put_first("CPLUS_INCLUDE_PATH", include)
        variables.put_first("LIBRARY_PATH", lib)
        _load_libraries_from(variables, facts, lib)


def _load_libraries_from(variables: Variables, facts: Facts, folder: str) -> None:
    """LD_LIBRARY_PATH would also replace the libraries that torch has brought along."""
    variables.put_first("LD_RUN_PATH" if facts.follows_torch else "LD_LIBRARY_PATH", folder)
