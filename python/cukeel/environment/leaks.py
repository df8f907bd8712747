"""Takes other toolkits out of the environment. The user's unrelated entries stay."""

import os
import re
from pathlib import Path

from . import folders
from .facts import Facts
from .variables import Variables


def remove_other_toolkits(variables: Variables, facts: Facts) -> None:
    for name, value in facts.cleaned.items():
        if (value or "").strip() != variables[name].strip():
            variables.assign(value, name)
    for folder in filter(_is_in_conda_prefix, facts.foreign_headers):
        variables.put_last("C_INCLUDE_PATH", folder)
        variables.put_last("CPLUS_INCLUDE_PATH", folder)
    for folder in facts.foreign_libraries:
        _stop_linking_from(variables, facts, folder)
    for folder in variables.entries("LD_LIBRARY_PATH"):
        shadows = Path(folder).absolute() in map(Path, facts.shadowing_dirs)
        # A program may count on it for a runtime. torch brings its own.
        is_needed = _is_in_conda_prefix(folder) or re.match("/usr(/local)?/lib", folder)
        if shadows and (is_needed or not facts.follows_torch):
            variables.put_first("LD_LIBRARY_PATH", facts.library_dirs[0])
        elif shadows or (_is_stubs(folder) and os.path.exists(f"{folder}/libcuda.so")):
            variables.take_out("LD_LIBRARY_PATH", folder)


def _stop_linking_from(variables: Variables, facts: Facts, folder: str) -> None:
    """CMake links the runtime by its path, whatever -L says. Other builds do not."""
    option = re.compile(rf"(^| )-L ?{re.escape(folder)}(?= |$)")
    for name in facts.cleaned:
        if option.search(variables[name]):
            variables.assign(option.sub("", variables[name]).strip(), name)
    for entry in variables.entries("LIBRARY_PATH"):
        if Path(entry).absolute() == Path(folder):
            variables.take_out("LIBRARY_PATH", entry)
    if _is_in_conda_prefix(folder):
        variables.put_last("LIBRARY_PATH", folder)
    if _is_stubs(folder):
        _keep_driver_stubs(variables, facts, folder)


def _keep_driver_stubs(variables: Variables, facts: Facts, folder: str) -> None:
    """The driver's stubs belong to no toolkit, so those that ours lacks stay, as links."""
    theirs, ours = folders.links_to(folder), folders.links_to(*facts.stub_dirs)
    for name in ("libcuda.so", "libnvidia-ml.so"):
        if name in theirs and name not in ours:
            variables.put_last("LIBRARY_PATH", folders.provide("libraries", {name: theirs[name]}))


def _is_in_conda_prefix(folder: str) -> bool:
    """Such a folder holds much besides CUDA, so it goes behind the toolkit instead of away."""
    return os.path.isdir(f"{folder}/../conda-meta")


def _is_stubs(folder: str) -> bool:
    return Path(folder).name == "stubs"
