"""The folders that glibc's loader searches, and its cache."""

import os
import re
import struct
from pathlib import Path
from string import Template

CACHE = Path("/etc/ld.so.cache")
_PLATFORMS = {21: "powerpc64le", 183: "aarch64"}  # by ELF's number; any other is taken for x86_64


def folders(entries: str, separators: str, origin: str, machine: int) -> list[str]:
    """An empty entry stands for the working folder, but an empty list has no entries."""
    if not entries:
        return []
    values = {"ORIGIN": origin, "LIB": _lib(machine), "PLATFORM": _PLATFORMS.get(machine, "x86_64")}
    return [
        Template(entry or ".").safe_substitute(values).rstrip("/")
        for entry in re.split(f"[{separators}]", entries)
    ]


def default_folders(machine: int) -> list[str]:
    return [f"/{_lib(machine)}", f"/usr/{_lib(machine)}", "/lib", "/usr/lib"]


def read_cache() -> dict[str, list[str]]:
    """Each library's paths, in order. As for the loader, a missing or damaged cache lists none."""
    paths: dict[str, list[str]] = {}
    try:
        content = CACHE.read_bytes()
        # Before glibc 2.32, a table in an older format comes first.
        table = content[content.index(b"glibc-ld.so.cache1.1") :]
        (count,) = struct.unpack_from("<I", table, 20)
        for name, path, features in struct.iter_unpack("<4xII4xQ", table[48 : 48 + 24 * count]):
            if not features:
                paths.setdefault(_text_at(table, name), []).append(_text_at(table, path))
    except (OSError, ValueError, struct.error):
        return {}
    return paths


def _text_at(table: bytes, offset: int) -> str:
    return os.fsdecode(table[offset : table.index(0, offset)])


def _lib(machine: int) -> str:
    """What $LIB stands for, which each distribution builds into its loader."""
    debian = f"lib/{_PLATFORMS.get(machine, 'x86_64')}-linux-gnu"
    return debian if os.path.exists(f"/usr/{debian}/libc.so.6") else "lib64"
