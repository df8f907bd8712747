"""The folders that run keeps in the cache. What they hold is checked at each use, and mended."""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from .. import files, system
from ..findings import Finding, Refusal


def short_hash(text: str) -> str:
    return hashlib.sha1(os.fsencode(text)).hexdigest()[:8]


def of_scripts(programs: Mapping[str, str]) -> str:
    """A folder with a script for each name, which runs the program.

    Links would not do, since compilers find their parts from the path by which they are called.
    """
    scripts = {name: system.forwarding_script(program) for name, program in programs.items()}
    return _provide(f"programs-v1/{short_hash(repr(programs))}", scripts)


def of_links(name: str, targets: Iterable[Path]) -> str:
    """A folder with a link to each file, and libX.so for a libX.so.N that lacks it."""
    links = {target.name: target for target in sorted(targets)}
    unversioned = {re.sub(r"\.so\.\d+$", ".so", name): target for name, target in links.items()}
    return _provide(f"views-v1/{name}", unversioned | links)


def _provide(name: str, entries: Mapping[str, Path | bytes]) -> str:
    """An entry is the target of a link, or the content of a script."""
    cache = files.cache()
    if cache and os.pathsep not in str(cache):
        with contextlib.suppress(OSError), system.locked(files.make_folders(cache, name)):
            for entry, wanted in entries.items():
                _mend(cache / name / entry, wanted)
            return str(cache / name)
    place = f"'{cache}'" if cache else "a cache: neither CUKEEL_CACHE_DIR nor HOME names one"
    evidence = f"This toolchain needs the folder {name}, and none can be made in {place}."
    fix = "Give cukeel a writable cache with free space, whose path has no blanks or punctuation."
    command = "export CUKEEL_CACHE_DIR=/var/tmp/cukeel-$USER"
    raise Refusal(Finding.of("error", "unusable-path", evidence, fix, command))


def _mend(path: Path, wanted: Path | bytes) -> None:
    if path.is_symlink():
        if path.readlink() == wanted:
            return
    elif path.is_dir():
        shutil.rmtree(path)
    elif os.access(path, os.X_OK) and path.read_bytes() == wanted:
        return
    path.unlink(missing_ok=True)
    if isinstance(wanted, Path):
        path.symlink_to(wanted)
    else:
        files.write(path, wanted, mode=0o777)
