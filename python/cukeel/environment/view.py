"""A toolkit in the shape of NVIDIA's installer, with the libraries that builds expect there."""

from __future__ import annotations

import glob
import os
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from .. import system
from . import folders
from .facts import Facts

# A conda prefix or /usr has other programs too, such as a Python that must not come first on PATH.
_PROGRAMS = re.compile(
    r"nvcc(\.profile)?|crt|ptxas|fatbinary|nvlink|cudafe\+\+|bin2c|tileiras|__nvcc_device_query"
    r"|cuobjdump|nvdisasm|nvprune|cu\+\+filt|compute-sanitizer|cuda-gdb"
)
# torch's wheels of what is no part of a toolkit, or of what every toolkit has in its own version.
_NOT_LENT = re.compile("cudnn|nccl|nvshmem|cusparselt|cuda_(runtime|cccl|nvcc)")


class View(NamedTuple):
    root: str  # with bin/, include/ and lib64/: the toolkit's own, if that will do
    nvcc: str
    programs: dict[str, str]
    headers: dict[str, str]
    libraries: dict[str, str]
    stubs: dict[str, str]
    lent_dirs: list[str]  # the folders of the libraries that are torch's


def of(facts: Facts) -> View:
    is_shared = facts.layout in ("conda", "distribution")
    programs = folders.links_to(f"{facts.root}/bin")
    if is_shared:
        programs = {name: programs[name] for name in programs if _PROGRAMS.fullmatch(name)}

    # Everything searches a distribution's folders already.
    is_searched = facts.layout == "distribution"
    headers = {} if is_searched else folders.links_to(*facts.include_dirs)
    libraries = {} if is_searched else folders.links_to(*facts.library_dirs)
    libraries.pop("stubs", None)
    lent_headers = _lent(facts, "include", facts.include_dirs)
    lent_libraries = _lent(facts, "lib", facts.library_dirs)
    stubs = folders.links_to(*facts.stub_dirs)
    if "libcuda.so" not in stubs and not is_searched:
        stubs |= _driver_stub(facts)
    lent_dirs = sorted({os.path.dirname(target) for target in lent_libraries.values()})
    view = View(
        facts.root,
        facts.nvcc,
        programs,
        headers | lent_headers,
        libraries | lent_libraries,
        stubs,
        lent_dirs,
    )
    if is_searched or not (facts.needs_view or is_shared or lent_headers or lent_libraries):
        return view

    # nvcc takes the folder above the one by which it is called for its toolkit, and so does CMake.
    parts = {name: f"{facts.root}/{name}" for name in ("nvvm", "extras", "compute-sanitizer")}
    root = folders.provide(
        "toolkit",
        {name: part for name, part in parts.items() if os.path.exists(part)}
        | {"lib": "lib64"}
        | folders.below("bin", programs)
        | folders.below("include", folders.links_to(facts.include_dirs[0]) | lent_headers)
        | folders.below("lib64", view.libraries | folders.below("stubs", stubs)),
    )
    is_plain = facts.nvcc == f"{facts.root}/bin/nvcc"  # and no wrapper
    return view._replace(root=root, nvcc=f"{root}/bin/nvcc" if is_plain else facts.nvcc)


def _lent(facts: Facts, kind: str, own_dirs: list[str]) -> dict[str, str]:
    """torch's headers include those of NVIDIA's libraries, which its wheels have brought along."""
    if not (facts.follows_torch and facts.torch_dir):
        return {}
    wheels = os.path.join(glob.escape(os.path.dirname(facts.torch_dir)), "nvidia/*", kind)
    lenders = [
        each for each in sorted(glob.glob(wheels)) if not _NOT_LENT.match(each.split("/")[-2])
    ]
    own = {name.partition(".")[0] for name in folders.links_to(*own_dirs)}
    lent = folders.links_to(*lenders)
    return {
        name: lent[name] for name in lent if name[0] != "_" and name.partition(".")[0] not in own
    }


def _driver_stub(facts: Facts) -> dict[str, str]:
    """Wheels have none, and -lcuda would need a driver. The headers name its parts."""
    kind, name = f"driver-{facts.version}-{os.uname().machine}", "libcuda.so"
    for earlier in folders.top().glob(f"{kind}-*/{name}"):
        if earlier.is_file() and earlier.parent == folders.path_of(
            kind, {name: earlier.read_bytes()}
        ):
            return {name: str(earlier)}

    headers = b"".join(map(Path.read_bytes, Path(facts.include_dirs[0]).glob("cuda[.A-Z]*")))
    functions = set(re.findall(r"\bcu[A-Z]\w+", headers.decode("latin-1")))
    # The endings are for a stream of each thread's own. 34 is CUDA_ERROR_STUB_LIBRARY.
    functions |= {function + ending for function in functions for ending in ("_ptds", "_ptsz")}
    source = "".join(f"int {function}(void) {{ return 34; }}\n" for function in sorted(functions))
    with tempfile.TemporaryDirectory(prefix="cukeel-") as work:
        Path(work, "stub.c").write_text(source)
        options = ["-shared", "-fPIC", "-nostdlib", "-Wl,-soname,libcuda.so.1", "-o", name]
        command = [facts.host, "-x", "c", "stub.c", *options]
        if system.run(command, cwd=work, env={**os.environ, "TMPDIR": work}).returncode != 0:
            return {}
        return {name: f"{folders.provide(kind, {name: Path(work, name).read_bytes()})}/{name}"}
