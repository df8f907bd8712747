"""The chosen toolkit, under every name by which a build may look for one."""

from __future__ import annotations

import glob
import os
import re
from pathlib import Path

from . import folders, mender
from .facts import Facts
from .variables import Variables
from .view import View


def search_toolkit(variables: Variables, facts: Facts, view: View) -> None:
    """CMake leaves out of its commands the folders that a compiler searches by itself, and the
    build would then work only here. So these are folders of links, which it never names."""
    # Debian's pyconfig.h looks into such a folder, which a compiler with a sysroot does not see.
    multiarch = {os.path.basename(each): each for each in glob.glob("/usr/include/*-linux-gnu")}
    headers = {name: target for name, target in view.headers.items() if name != "CL"}
    folder = folders.provide("headers", headers | multiarch)
    variables.put_last("C_INCLUDE_PATH", folder)
    variables.put_last("CPLUS_INCLUDE_PATH", folder)
    if view.libraries:
        variables.put_last("LIBRARY_PATH", _before_the_systems(view.libraries))
    if view.stubs:
        variables.put_last("LIBRARY_PATH", folders.provide("stubs", view.stubs))

    # On Debian, CMake does not look in lib64/ before it has looked in every other prefix.
    if variables["CMAKE_PREFIX_PATH"] and not os.path.isdir(f"{view.root}/lib"):
        variables.put_first("CMAKE_PREFIX_PATH", f"{view.root}/lib64")

    # LD_LIBRARY_PATH would also replace the libraries that a program has brought along.
    known = [os.path.dirname(os.path.realpath(facts.loaded_runtime or "/"))]
    known += map(os.path.realpath, variables.entries("LD_LIBRARY_PATH"))
    if facts.layout != "distribution" and facts.library_dirs[0] not in known:
        variables.put_first("LD_RUN_PATH", facts.library_dirs[0])


def _before_the_systems(libraries: dict[str, str]) -> str:
    """GCC searches a folder of LIBRARY_PATH before the system's only as ../lib or ../lib64."""
    return folders.provide("libraries", folders.below("lib", libraries) | {"lib64": "lib"}) + "/lib"


def search_add_ons(variables: Variables, facts: Facts, view: View) -> None:
    """cuDNN and NCCL get links: a wheel has no libX.so, and a prefix holds much else."""
    for add_on in facts.report.libraries:
        name = add_on.name.removesuffix("_static")
        if add_on.include_dir.startswith("/usr/include") or f"{name}.h" in view.headers:
            continue
        headers = folders.links_to(add_on.include_dir, prefix=name)
        libraries = folders.links_to(os.path.dirname(add_on.library), prefix=f"lib{name}")
        home = folders.provide(
            name, folders.below("include", headers) | folders.below("lib", libraries)
        )
        variables.assign(home, *(f"{name.upper()}_{suffix}" for suffix in ("HOME", "PATH", "ROOT")))
        for variable in ("C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"):
            variables.put_first(variable, folders.provide("headers", headers))
        variables.put_first("LIBRARY_PATH", _before_the_systems(libraries))
        variables.put_first("LD_RUN_PATH", f"{home}/lib")


def name_toolkit(variables: Variables, facts: Facts, view: View) -> None:
    """Builds that call nvcc in a folder get one in which the mender has its place."""
    program = [*filter(None, [facts.launcher]), view.nvcc]
    home = _home(facts, view, mender.for_nvcc(variables, facts, program))
    nvcc = f"{home}/bin/nvcc"

    variables.put_first("PATH", f"{home}/bin")
    variables.assign(_with_own_words(variables, facts, view, "NVCC") or nvcc, "NVCC")
    variables.assign(f"{nvcc} {facts.nvcc_arguments or ''}".strip(), "CUDACXX")
    variables.assign(view.root, "CUDAToolkit_ROOT")
    if variables.get("nvcc_path") != "":  # An empty one tells Jittor to stay on the CPU.
        variables.assign(nvcc, "nvcc_path")

    # Makefiles and setup scripts each have their own name for it, and a default that may be wrong.
    variables.assign(home, "CUDA_HOME", "CUDA_PATH", "CUDA_DIR", "CUDADIR", "CUDAPATH", "CUDAHOME")
    variables.assign(home, "CUDA_INSTALL_PATH", "CUDA_TOOLKIT_PATH", "CUDA_TOOLKIT_ROOT_DIR")
    if variables["CUDA_ROOT"]:  # JAX would prefer it to the ptxas of its own wheels.
        variables.assign(home, "CUDA_ROOT")
    # FindCUDA asks nvcc where it really lies, and would then call that one.
    discreet = mender.for_nvcc(variables, facts, program, hides_root=True)
    variables.assign(_home(facts, view, discreet), "CUDA_TOOLKIT_ROOT")
    variables.unset("CUDA_BIN_PATH", "CUDA_INC_PATH", "CUDA_LIB_PATH", "CUDA_NVCC_EXECUTABLE")
    for_torch = _with_own_words(
        variables, facts, view, "PYTORCH_NVCC", _torchs_cache(variables, facts)
    )
    variables.assign(for_torch or nvcc, "PYTORCH_NVCC")


def _home(facts: Facts, view: View, nvcc: bytes) -> str:
    parts = {name: part for name, part in folders.links_to(view.root).items() if name != "bin"}
    entries = folders.below("bin", view.programs | {"nvcc": nvcc}) | parts
    # With -isystem, a link to /usr/include would hide the C library from the C++ one.
    if facts.layout == "distribution" and "include" in parts:
        del entries["include"]
        entries |= folders.below("include", folders.links_to(parts["include"], prefix="cu"))
    return folders.provide("home", entries)


def _with_own_words(
    variables: Variables, facts: Facts, view: View, name: str, cache: str = ""
) -> str:
    """Keeps the launcher and the flags that a variable has around nvcc, if it has any."""
    own = re.fullmatch(r"(?s)(.*?)\S*nvcc\S*(.*)", variables[name])
    before, after = own.groups() if own else (cache, "")
    if not before and not after:
        return ""
    launcher = [variables.which(word) or word for word in before.split()]
    script = mender.for_nvcc(variables, facts, [*launcher, view.nvcc])
    return folders.provide("programs", {"nvcc": script}) + f"/nvcc{after}"


def _torchs_cache(variables: Variables, facts: Facts) -> str:
    """The compiler cache that torch would take by itself, were PYTORCH_NVCC not set."""
    if not facts.torch_dir or variables["TORCH_NO_COMPILER_WRAPPER"]:
        return ""
    builder = Path(facts.torch_dir, "utils/cpp_extension.py")
    cache = next(filter(variables.which, ["ccache", "sccache"]), "")
    return cache if cache and builder.exists() and b"sccache" in builder.read_bytes() else ""
