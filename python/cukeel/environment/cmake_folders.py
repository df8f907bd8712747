"""A CMake folder remembers its nvcc, whatever the environment says. People try again in the folder
of an attempt that failed, so that one is made to look for CUDA anew. Their own options stay."""

from __future__ import annotations

import contextlib
import os
import re
import shlex
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from .. import files, system
from ..findings import Finding
from . import compilers, folders
from .facts import Facts
from .variables import Variables

# Where build scripts, setup.py and scikit-build put theirs.
_USUAL_PLACES = ("", "build*/", "build*/*/", "_skbuild/*/*/")
_BUILDER = re.compile(r"cmake|g?make|ninja|pip[\d.]*|uv|build|setup\.py|.*(build|install).*\.sh")
_COMPILERS_RECORD = "CMakeFiles/*/CMake{}Compiler.cmake"
_NAMED_ROOT = re.compile(rb"command line\.\n(CUDAToolkit_ROOT|CUDA_TOOLKIT_ROOT_DIR):")
_ENTRY = re.compile(rb"^((?://.*\n)*)([\w.-]+):(\w+)=(.*)\n", re.MULTILINE)
_NVCC = (b"CMAKE_CUDA_COMPILER", b"CUDA_NVCC_EXECUTABLE", b"CUDAToolkit_NVCC_EXECUTABLE")
_FINDINGS = re.compile(
    rb"CMAKE_CUDA_HOST_COMPILER|(_cmake_)?CUDAToolkit_\w+|FIND_PACKAGE_MESSAGE_DETAILS_CUDA\w*"
    rb"|CUDA_(\w*(LIBRARY|EXECUTABLE|INTERNAL)|CUDART|TOOLKIT_\w+|HOST_COMPILER|VERSION)"
)


def review(command: Sequence[str], variables: Variables, facts: Facts) -> Iterator[str]:
    """Mends the folders that the command may use, and gives what there is to say about them."""
    words = [word.removeprefix("-B") for word in [*command, *" ".join(command).split()]]
    programs = {os.path.basename(word) for word in words}
    if "CMAKE_CUDA_COMPILER" in " ".join(command) or not any(map(_BUILDER.fullmatch, programs)):
        return
    named = {Path(word).resolve() for word in [".", *words] if os.path.isdir(word)}
    caches = {
        c for top in named for place in _USUAL_PLACES for c in top.glob(f"{place}CMakeCache.txt")
    }
    configures = "cmake" in programs and bool(re.search(" -[SBGD]", " ".join(command)))
    for cache in sorted(caches):
        is_named = cache.parent in named and bool(programs & {"cmake", "make", "ninja"})
        with contextlib.suppress(OSError):
            if remark := _review(cache, is_named, configures, variables, facts):
                yield remark


def _review(
    cache: Path, is_named: bool, configures: bool, variables: Variables, facts: Facts
) -> str | None:
    folder, text = cache.parent, cache.read_bytes()
    entries = {entry[2]: entry for entry in _ENTRY.finditer(text)}
    setting = next((entries[name] for name in _NVCC if name in entries), None)
    if not setting or b"_CUKEEL_CHOICE" in text:  # cukeel's modules see to their own.
        return None
    nvcc, ours = os.fsdecode(setting[4]), variables["CUDA_HOME"] + "/bin/nvcc"
    has_language = setting[2] == _NVCC[0]
    found = [f"{variables[root]}/bin/nvcc" for root in ("CUDAToolkit_ROOT", "CUDA_TOOLKIT_ROOT")]
    if nvcc == ours or (nvcc in found and not has_language):
        return None

    version, request = _version_of(nvcc), facts.request
    is_same = version == facts.version
    has_failed = not any((folder / name).exists() for name in ("build.ninja", "Makefile"))
    is_the_users = version and (setting[3] != b"FILEPATH" or _NAMED_ROOT.search(text))
    is_overruled = is_named and (not version or request.arch or (request.cuda and not is_same))
    if is_overruled or (has_failed and not is_the_users):
        cxx = entries.get(b"CMAKE_CXX_COMPILER")
        must_go = cxx and compilers.must_go(os.fsdecode(cxx[4]), facts)
        languages = ["CUDA", "C", "CXX"] if must_go else ["CUDA"]
        _forget(cache, text, languages, architectures=bool(request.arch) or not is_same)
        return f"{folder} remembered {nvcc} from an earlier attempt, and now looks for CUDA anew"

    # A compile may have failed that the mender would save. An earlier mender has its own options.
    is_stale = is_named and configures if folders.MARK in nvcc else not any(folder.rglob("*.cu.o"))
    if is_same and has_language and is_stale:
        for path in (*folder.glob(_COMPILERS_RECORD.format("CUDA")), cache):
            named = re.compile(rb"""(CMAKE_CUDA_COMPILER(?::\w+=| "))%b""" % re.escape(setting[4]))
            files.write(
                path, named.sub(lambda match: match[1] + os.fsencode(ours), path.read_bytes())
            )
        return f"{folder} now calls its nvcc through {ours}"
    if is_named and not is_same:
        evidence = f"{folder} was configured with CUDA {version}, at {nvcc}, and keeps it."
        fix = "To build that folder with another toolkit, name it."
        again = f"cukeel run --cuda {facts.release} -- cmake {shlex.quote(str(folder))}"
        return f"warning {Finding.of('warning', 'toolchain-changed', evidence, fix, again)}"
    return None


def _forget(cache: Path, text: bytes, languages: list[str], architectures: bool) -> None:
    """CMake's own help text marks the architectures that did not come from a -D."""

    def kept(entry: re.Match[bytes]) -> bytes:
        help_text, name = entry[1], entry[2].removesuffix(b"-ADVANCED")
        if name == b"CMAKE_CUDA_ARCHITECTURES":
            return b"" if architectures and help_text == b"//CUDA architectures\n" else entry[0]
        is_the_users = name.endswith(b"HOST_COMPILER") and b"command line" in help_text
        is_compiler = name.decode() in (f"CMAKE_{language}_COMPILER" for language in languages)
        return b"" if is_compiler or (_FINDINGS.fullmatch(name) and not is_the_users) else entry[0]

    files.write(cache, _ENTRY.sub(kept, text))
    for language in languages:
        for record in cache.parent.glob(_COMPILERS_RECORD.format(language)):
            record.unlink()


def _version_of(nvcc: str) -> str | None:
    with contextlib.suppress(OSError):
        done = system.run([nvcc, "--version"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        if version := re.search(rb"\bV(\d[\d.]+)|version (\d[\d.]+)", done.stdout):
            return (version[1] or version[2]).decode()
    return None
