"""The text encoding and the number of jobs."""

import re

from .. import system
from .facts import Facts
from .variables import Variables

_MEBIBYTES_PER_JOB = 3072  # what nvcc takes for a source that includes torch's headers


def force_utf8(variables: Variables, facts: Facts) -> None:
    # The locale alone is not enough: NVRTC 12.4 resets it in the process that calls it.
    variables.assign("1", "PYTHONUTF8")
    if not re.match("utf-?8|:|$", variables["PYTHONIOENCODING"].lower()):
        variables.unset("PYTHONIOENCODING")

    if system.has_utf8_locale(variables):
        return
    if not variables["LC_ALL"]:
        variables.assign("C.UTF-8", "LC_CTYPE")
    # One category that names a missing locale makes programs ignore them all.
    if not system.has_utf8_locale(variables):
        variables.assign("C.UTF-8", "LC_ALL")


def limit_jobs(variables: Variables, facts: Facts) -> None:
    """A number that the user has set stays, unless the memory is too small for it."""
    room = facts.mebibytes // _MEBIBYTES_PER_JOB
    for name in ("MAX_JOBS", "CMAKE_BUILD_PARALLEL_LEVEL"):
        if not re.fullmatch("[1-9][0-9]*", variables[name]) or int(variables[name]) > room:
            variables.assign(str(max(1, min(room, facts.cores))), name)
