"""The folders of links and scripts that run makes. Each is named after what it holds, which is
checked at each use, and mended.

Build folders remember their paths, so they lie among the user's data and outlast the cache.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from .. import files, system
from ..findings import Finding, Refusal

NAME = "toolchains-v1"
MARK = f"/{NAME}/"  # in every path below it

# For each path in a folder, the target of a link or the content of a program.
Entries = Mapping[str, "str | bytes"]


def short_hash(text: str | bytes) -> str:
    return hashlib.sha1(os.fsencode(text)).hexdigest()[:12]


def top() -> Path:
    data = os.environ.get("XDG_DATA_HOME") or os.environ.get("HOME", "") + "/.local/share"
    places = [Path(data, "cukeel"), files.cache()]
    if not os.environ.get("XDG_DATA_HOME") and not os.environ.get("HOME"):
        del places[0]
    for place in filter(None, [*places, Path(tempfile.gettempdir(), f"cukeel-{os.geteuid()}")]):
        if re.fullmatch(r"/[^][\s;:,\"'`$\\#&|<>(){}*?!]+", str(place)):
            with contextlib.suppress(OSError):
                place.mkdir(parents=True, exist_ok=True)
                folder = files.make_folders(place, NAME)
                if system.may_hold_programs(place) and system.may_hold_programs(folder):
                    return folder
    raise _refusal("no place can take them")


def links_to(*folders: str, prefix: str = "") -> dict[str, str]:
    """What the folders hold, and libX.so for a libX.so.N that lacks it. The first folder wins."""
    links: dict[str, str] = {}
    for folder in filter(os.path.isdir, folders):
        names = sorted(name for name in os.listdir(folder) if name.startswith(prefix))
        own = {name: f"{folder}/{name}" for name in names}
        unversioned = {
            re.sub(r"\.so\.\d+$", ".so", name): own[name] for name in own if ".so." in name
        }
        links = unversioned | own | links
    return links


def below(folder: str, entries: Entries) -> dict[str, str | bytes]:
    return {f"{folder}/{name}": entry for name, entry in entries.items()}


def path_of(kind: str, entries: Entries) -> Path:
    content = b"\0".join(map(os.fsencode, [*entries, *entries.values()]))
    return top() / f"{kind}-{short_hash(content)}"


def provide(kind: str, entries: Entries) -> str:
    folder = path_of(kind, entries)
    try:
        with system.locked(files.make_folders(folder.parent, folder.name)):
            for inner in sorted({os.path.dirname(name) for name in entries} - {""}):
                if (folder / inner).is_symlink():
                    (folder / inner).unlink()
                files.make_folders(folder, inner)
            for name, wanted in entries.items():
                _mend(f"{folder}/{name}", wanted)
    except OSError as error:
        raise _refusal(f"{error.filename or folder} cannot be made: {error.strerror}") from None
    return str(folder)


def _mend(name: str, wanted: str | bytes) -> None:
    with contextlib.suppress(OSError):
        if os.readlink(name) == wanted:
            return
    path = Path(name)
    if not path.is_symlink():
        if path.is_dir():
            shutil.rmtree(path)
        elif os.access(path, os.X_OK) and path.read_bytes() == wanted:
            return
    path.unlink(missing_ok=True)
    if isinstance(wanted, str):
        path.symlink_to(wanted)
    else:
        files.write(path, wanted, mode=0o755)


def _refusal(cause: str) -> Refusal:
    evidence = f"This toolchain needs folders of links, and {cause}."
    fix = "Give cukeel a folder of yours with free space, whose path has no blanks or punctuation."
    command = "export XDG_DATA_HOME=/var/tmp/data-$USER"
    return Refusal(Finding.of("error", "unusable-path", evidence, fix, command))
