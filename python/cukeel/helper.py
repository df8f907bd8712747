"""The programs of the native helper, which the CMake side builds on first use."""

from __future__ import annotations

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from . import cmake
from .findings import Finding, Refusal


@contextlib.contextmanager
def program(name: str) -> Iterator[Path]:
    """The program lies in the cache, or without one in a folder that lasts as long as the block."""
    with tempfile.TemporaryDirectory(prefix="cukeel-") as fallback:
        answer = cmake.ask("helper", name=name, fallback=fallback)
        if not answer["path"]:
            raise Refusal(Finding(**answer["findings"][0]))
        yield Path(answer["path"])
