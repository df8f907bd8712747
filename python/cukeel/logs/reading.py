"""A log's bytes, and the same as UTF-8."""

from __future__ import annotations

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from typing import IO

from ..findings import Finding, Refusal
from .report import printable

LIMIT_MIB = 256
LIMIT = LIMIT_MIB << 20
BLOCK = 1 << 17
# UTF-32's mark begins with UTF-16's, so it comes first.
MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}

# How the files begin that people take for a log, and what to do with each.
OTHER_FORMATS = {
    b"PK\x03\x04": ("a zip archive", "Unpack it, or pipe it in: unzip -p FILE | cukeel explain -"),
    b"\xfd7zXZ\0": ("compressed with xz", "Pipe it in: xz -dc FILE | cukeel explain -"),
    b"\x28\xb5\x2f\xfd": ("compressed with zstd", "Pipe it in: zstd -dc FILE | cukeel explain -"),
    b"BZh91AY": ("compressed with bzip2", "Pipe it in: bzip2 -dc FILE | cukeel explain -"),
    b"\x7fELF": ("a binary", "Use cukeel inspect for binaries."),
    b"\x89PNG": ("a picture", "Save the log as text."),
    b"\xff\xd8\xff": ("a picture", "Save the log as text."),
    b"%PDF-": ("a PDF document", "Save the log as text."),
}


def unreadable(evidence: str, fix: str) -> Refusal:
    return Refusal(Finding.of("error", "unreadable-file", printable(evidence), fix))


def read_log(path: str) -> bytes:
    name = "Standard input" if path == "-" else path
    try:
        with open(0 if path == "-" else path, "rb") as file:
            data = read_within_limit(file, name)
        if data.startswith(b"\x1f\x8b"):
            with gzip.open(io.BytesIO(data)) as unpacked:
                data = read_within_limit(unpacked, name)
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise unreadable(f"{name}: {reason}.", "Name a log that you can read.") from error
    for start, (kind, fix) in OTHER_FORMATS.items():
        if data.startswith(start):
            raise unreadable(f"{name} is {kind}, not text.", fix)
    return data


def read_within_limit(file: IO[bytes] | gzip.GzipFile, name: str) -> bytes:
    data = io.BytesIO()
    while block := file.read(BLOCK):
        data.write(block)
        if data.tell() > LIMIT:
            fix = f"Pass the part with the failure: tail -c {LIMIT_MIB}M FILE | cukeel explain -"
            raise unreadable(f"{name} is larger than the limit of {LIMIT_MIB} MiB.", fix)
    return data.getvalue()


def utf8_blocks(data: bytes) -> Iterator[bytes]:
    """Valid UTF-8 with \\n for line ends, in blocks that end with a line unless it is very long."""
    encoding = next((name for name, marks in MARKS.items() if data.startswith(marks)), "utf-8-sig")
    # A lone \r rewrites a progress bar, except in a file that knows no other line end.
    newline = "\n" if b"\n" in data else None
    text = io.TextIOWrapper(io.BytesIO(data), encoding, "replace", newline)
    while block := text.read(BLOCK):
        # A zero byte is no text, and the sieve uses it as a mark of its own.
        yield (block + text.readline(4096)).encode().replace(b"\0", b"").replace(b"\r\n", b"\n")
