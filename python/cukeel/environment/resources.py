"""The text encoding, and what the compiles of a run share."""

from __future__ import annotations

import contextlib
import os
import re
from pathlib import Path

from .. import files, system
from .facts import Facts
from .variables import Variables


def force_utf8(variables: Variables) -> None:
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


def share_memory(variables: Variables, facts: Facts) -> None:
    """The mender starts a compile only when those under way have left room for it."""
    if folder := _folder_of_this_machine():
        variables["_CUKEEL_MEMORY"] = (
            f"{max(1, facts.mebibytes // 1024)}:{folder}/{os.getpid()}.memory"
        )


def collect_notes(variables: Variables, quiet: bool) -> None:
    """The mender is to tell this process of each change once. A file has those that it has told."""
    variables.assign("quiet" if quiet else None, "_CUKEEL_NOTES")
    if not quiet and (folder := _folder_of_this_machine()):
        with contextlib.suppress(OSError):
            for record in folder.glob("[0-9]*"):
                if not system.is_running(record.stem):
                    record.unlink(missing_ok=True)
            (folder / str(os.getpid())).write_bytes(b"")
            variables["_CUKEEL_NOTES"] = f"{folder}/{os.getpid()}"
            system.share_standard_error()


def _folder_of_this_machine() -> Path | None:
    return files.folder_in_cache(f"runs-v1/{os.uname().nodename}")
