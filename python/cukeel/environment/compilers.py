"""The chosen host compiler, for builds that read a variable and for those that just say g++."""

import os
import shutil

from .. import build_tools
from . import folders
from .facts import Facts
from .variables import Variables


def name_host_compiler(variables: Variables, facts: Facts) -> None:
    variables.assign(facts.cxx, "cc_path")  # Jittor tells the kind of compiler from its name.
    variables.assign(facts.cxx or facts.host, "CUDAHOSTCXX", "NVCC_CCBIN")
    # CXX may keep its launcher and flags. torch gives CC to nvcc as one word.
    if not (variables["CXX"] and facts.cxx_is_host):
        variables.assign(facts.cxx or facts.host, "CXX")
    if not _is_host(variables, facts, variables["CC"]):
        variables.assign(facts.cc, "CC")


def lead_path_to_tools(variables: Variables, facts: Facts) -> None:
    """Puts a script at the front of PATH for each tool that PATH would not lead to."""
    programs = {}
    if facts.layout == "distribution":
        for name in facts.programs:
            program = f"{facts.root}/bin/{name}"
            if os.path.exists(program) and variables.which(name) != program:
                programs[name] = program

    # torch needs Ninja, which an environment that is not activated hides.
    if not variables.which("ninja"):
        beside_python = shutil.which("ninja", path=os.path.dirname(facts.python or ""))
        if ninja := beside_python or build_tools.find("ninja"):
            programs["ninja"] = ninja

    cxx = facts.cxx or facts.host
    for name, compiler in {"g++": cxx, "c++": cxx, "gcc": facts.cc, "cc": facts.cc}.items():
        if compiler and not _is_host(variables, facts, name):
            programs[name] = compiler
    if programs:
        variables.put_first("PATH", folders.of_scripts(programs))


def _is_host(variables: Variables, facts: Facts, program: str) -> bool:
    return variables.which(program) in [os.path.abspath(path) for path in facts.host_aliases]
