"""The scripts that put the native mender (native/mend) in a compiler's place."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from .. import system
from . import folders
from .facts import Facts
from .variables import Variables


def for_host(variables: Variables, facts: Facts, program: Sequence[str]) -> bytes:
    stamps = [
        os.path.getmtime(word) for word in program if os.path.isabs(word) and os.path.exists(word)
    ]
    return _script("host", variables, facts, program, {"stamp": str(stamps)})


def for_nvcc(
    variables: Variables, facts: Facts, program: Sequence[str], hides_root: bool = False
) -> bytes:
    report = facts.report
    origin, wanted = report.architectures_origin, report.architectures
    if facts.architectures_are_a_guess:
        wanted = []
    elif origin not in ("native", "--arch") and not facts.request.only_arch:
        # A list in a variable is meant for one builder. Of the others only the GPU is asked.
        majors = {entry.partition("-")[0].rstrip("af")[:-1] for entry in wanted}
        if gpus := [
            gpu for gpu in report.gpus if gpu[:-1] in majors and gpu in facts.architectures
        ]:
            origin, wanted = "native", [f"{gpu}-real" for gpu in gpus]
    driver = report.driver and report.driver.cuda
    driver_is_older = driver and _numbers(driver) < _numbers(facts.release)
    settings = {
        "release": facts.release,
        "supported": " ".join(facts.architectures),
        "default": facts.default_architecture,
        "wanted": " ".join(wanted),
        "origin": origin,
        "only": "yes" if facts.request.only_arch else "",
        "gpus": " ".join(report.gpus),
        "ptx": "" if driver_is_older else "yes",  # whether the driver can compile this nvcc's
        "host": facts.cxx or facts.host,
        "names_host": "yes" if facts.names_host else "",
        "unfit": "\n".join(facts.unfit_compilers),
        "hides_root": "yes" if hides_root else "",  # whether CMake's question for it fails
        "stamp": facts.fingerprint,
    }
    return _script("nvcc", variables, facts, program, settings)


def run_path(variables: Variables, facts: Facts) -> list[str]:
    """What a link needs if it names one of CUDA's libraries."""
    # torch's folder has a runtime too, which must not be found before the toolkit's.
    lent = [facts.library_dirs[0], *facts.lent_dirs] if facts.lent_dirs else []
    return list(dict.fromkeys([*variables.added_to("LD_RUN_PATH"), *lent]))


def _script(
    kind: str, variables: Variables, facts: Facts, program: Sequence[str], more: dict[str, str]
) -> bytes:
    """A new stamp makes a new script, by whose time ccache knows a compiler."""
    if not facts.helper:
        return system.forwarding_script(*program)
    settings = more | {
        "program": "\n".join(program),
        "own_folders": folders.MARK,
        "torch_standard": facts.torch_standard or "",
        "run_path": os.pathsep.join(run_path(variables, facts)),
    }
    text = "".join(
        f"{name}=" + value.replace("\n", "\n ") + "\n" for name, value in settings.items()
    )
    folder = folders.provide("settings", {"settings": os.fsencode(text)})
    return system.forwarding_script(_copy_of(facts.helper), kind, f"{folder}/settings")


def _copy_of(helper: str) -> str:
    return folders.provide("mender", {"cukeel-mend": Path(helper).read_bytes()}) + "/cukeel-mend"


def _numbers(release: str) -> list[int]:
    return [int(part) for part in release.split(".")]
