"""Where torch, CuPy and Jittor keep what they compile at run time."""

import re

from .. import files
from .facts import Facts
from .variables import Variables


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
