"""The command's output. A write that fails is an error, and a path keeps its bytes."""

import contextlib
import json
import os

from .errors import Error


def show(text: str) -> None:
    """Writes to standard output at once, adding no line end."""
    try:
        _write(1, text)
    except BrokenPipeError:
        raise Error("") from None  # A reader that has left, as head does, is no news.
    except OSError as error:
        raise Error(f"the output could not be written: {error.strerror}.") from None


def show_json(document: object) -> None:
    """A byte that is not UTF-8 is written as the escape that os.fsencode turns back into it."""
    show(json.dumps(document, indent=2, default=vars) + "\n")


def tell(text: str) -> None:
    """Writes a line to standard error."""
    with contextlib.suppress(OSError):
        _write(2, text + "\n")


def _write(descriptor: int, text: str) -> None:
    try:
        data = os.fsencode(text)
    except UnicodeEncodeError:
        data = text.encode(errors="replace")
    with open(descriptor, "wb", closefd=False) as stream:
        stream.write(data)
