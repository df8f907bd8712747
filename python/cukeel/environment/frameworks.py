"""What torch, CuPy and Jittor read when they compile at run time."""

import re
import shlex
from pathlib import Path

from .. import files, helper
from .facts import Facts
from .variables import Variables


def name_architectures(variables: Variables, facts: Facts) -> None:
    architectures = facts.report.architectures
    if not architectures:
        return
    variables.assign(_spelt_for_torch(facts), "TORCH_CUDA_ARCH_LIST")
    if not facts.architectures_are_a_guess:  # A project's own list may overrule a guess.
        variables.assign(";".join(architectures), "CUDAARCHS")
        numbers = dict.fromkeys(re.findall(r"\d+", " ".join(architectures)))
        variables.assign(" ".join(numbers), "cuda_archs")


def _spelt_for_torch(facts: Facts) -> str:
    """torch refuses an architecture that its own table lacks, so that is left to PYTORCH_NVCC."""
    table = None
    if facts.torch_dir:
        source = Path(facts.torch_dir, "utils/cpp_extension.py")
        text = source.read_text("utf-8") if source.exists() else ""
        table = re.search(r"supported_arches = \[[^]]+", text)
    words = []
    for architecture in facts.report.architectures:
        name, _, kind = architecture.partition("-")
        if not table or re.search(f"['\"]{_dotted(name)}['\"]", table[0]):
            words.append(_dotted(name) + ("" if kind == "real" else "+PTX"))
    return ";".join(words) or _dotted(facts.default_architecture)


def _dotted(name: str) -> str:
    return re.sub(r"(\d[af]?)$", r".\1", name)


def name_nvcc(variables: Variables, facts: Facts) -> None:
    command = []
    if facts.report.architectures and not facts.architectures_are_a_guess and facts.helper:
        needed = ",".join(facts.report.architectures)
        command += [*helper.lasting_command(facts.helper), "torch-nvcc", needed]
    own_cache = re.search(r"(?:^| )((?:\S*/)?s?ccache) ", variables["PYTORCH_NVCC"])
    if launcher := own_cache[1] if own_cache else facts.launcher:
        command.append(launcher)
    variables.assign(shlex.join([*command, facts.nvcc]), "PYTORCH_NVCC")

    if variables.get("nvcc_path") != "":  # An empty one tells Jittor to stay on the CPU.
        variables.assign(f"{facts.home}/bin/nvcc", "nvcc_path")


def lend_torch_headers(variables: Variables, facts: Facts) -> None:
    """torch's headers include those of NVIDIA's libraries, which its wheels have brought along."""
    if not (facts.follows_torch and facts.torch_dir):
        return
    wheels = Path(facts.torch_dir).with_name("nvidia")
    for header in ("cublas_v2.h", "cusparse.h", "cusolverDn.h", "curand_kernel.h"):
        found = sorted(wheels.glob(f"*/include/{header}"))
        if found and not Path(facts.home, "include", header).exists():
            variables.put_last("CPLUS_INCLUDE_PATH", str(found[0].parent))


def key_jit_caches(variables: Variables, facts: Facts) -> None:
    """None of the three notices by itself that a cached build came from another toolchain."""
    torch = cupy = ""
    if all(own := [files.folder_in_cache(f"jit-v1/{name}") for name in ("torch", "cupy")]):
        torch, cupy = map(str, own)
    elif (home := variables["HOME"]).startswith("/"):  # cukeel's cache is shared and read-only.
        torch, cupy = f"{home}/.cache/torch_extensions", f"{home}/.cupy/kernel_cache"
    defaults = {"TORCH_EXTENSIONS_DIR": torch, "CUPY_CACHE_DIR": cupy, "cache_name": "default"}
    for name, default in defaults.items():
        if base := re.sub(r"/cukeel-[0-9a-f]+$", "", variables[name]) or default:
            variables.assign(f"{base}/cukeel-{facts.fingerprint[:12]}", name)
