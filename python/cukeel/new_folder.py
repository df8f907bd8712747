"""Fills a new or empty folder, wholly or not at all.

The folder itself is never replaced, since it may be some shell's working folder. So its files
appear one by one, while a journal beside them says what they will be. Even after SIGKILL, the
journal tells what the interrupted run wrote from what the user has added or changed since.
"""

import contextlib
import json
import os
from collections.abc import Mapping
from pathlib import Path

from . import system
from .errors import Error
from .findings import Finding, Refusal

JOURNAL, DRAFT = ".cukeel-new", ".cukeel-new-file"


def fill(folder: Path, texts: Mapping[str, str]) -> None:
    """Writes each text to its relative path. The first one appears last."""
    missing = [path for path in (folder, *folder.parents) if not os.path.lexists(path)]
    if not missing and not folder.is_dir():
        raise _in_use(f"{folder} is no folder")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with system.locked(folder):
            if not _undo(folder):
                raise _in_use(f"{folder} is not empty")
            try:
                _write(folder, texts)
            except BaseException:
                _undo(folder)
                raise
        missing.clear()
    except OSError as error:
        raise Error(f"nothing was written to {folder}: {error.strerror}.") from None
    finally:
        for path in missing:
            with contextlib.suppress(OSError):
                path.rmdir()


def _in_use(fact: str) -> Refusal:
    return Refusal(Finding.of("error", "folder-in-use", f"{fact}, and is left alone."))


def _write(folder: Path, texts: Mapping[str, str]) -> None:
    try:
        (folder / JOURNAL).write_text(json.dumps(texts), "ascii")
    except OSError:
        (folder / JOURNAL).unlink(missing_ok=True)
        raise
    for name, text in reversed(list(texts.items())):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        (folder / DRAFT).write_bytes(os.fsencode(text))
        if os.path.lexists(path):
            raise _in_use(f"{path} has appeared meanwhile")
        (folder / DRAFT).rename(path)
    (folder / JOURNAL).unlink()


def _undo(folder: Path) -> bool:
    """Empties the folder if all in it stems from an unfinished run. Tells whether it is empty."""
    try:
        texts = dict(json.loads((folder / JOURNAL).read_bytes() or "{}"))
    except (OSError, ValueError, TypeError):
        return not os.listdir(folder)
    folders = {folder / parent for name in texts for parent in Path(name).parents}

    def is_untouched(path: Path) -> bool:
        name = path.relative_to(folder).as_posix()
        if path.is_symlink() or not path.is_file():
            return path in folders and not path.is_symlink()
        return name == DRAFT or (name in texts and os.fsdecode(path.read_bytes()) == texts[name])

    written = [path for path in folder.rglob("*") if path != folder / JOURNAL]
    if not all(map(is_untouched, written)):
        return False
    for path in reversed(written):
        if path in folders:
            path.rmdir()
        else:
            path.unlink()
    (folder / JOURNAL).unlink()
    return True
