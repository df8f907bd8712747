"""Parts in groups and in words. A large library has thousands, of a few kinds."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from .contents import in_order
from .reader import FORMS, Entry, Part
from .records import Parts, printable


def group_parts(placed_parts: Iterable[tuple[Part, str]]) -> list[Parts]:
    members = defaultdict(list)
    for part, member in placed_parts:
        members[tuple(entry[:2] for entry in part.entries)].append(member)
    return [
        Parts(printable(places[0]) or None, len(places), *_by_form([Entry(*it) for it in entries]))
        for entries, places in members.items()
    ]


def describe_parts(parts: Parts) -> str:
    text = f"{parts.count} with {_describe(parts.sass, parts.ptx, parts.lto, parts.unknown)}"
    if parts.first_in:
        text += f", {'in' if parts.count == 1 else 'the first in'} {parts.first_in}"
    return text


def describe_entries(entries: Sequence[Entry]) -> str:
    return _describe(*_by_form(entries))


def _by_form(entries: Sequence[Entry]) -> list[list[str]]:
    return [in_order(entry.name for entry in entries if entry.form == form) for form in FORMS]


def _describe(sass: list[str], ptx: list[str], lto: list[str], unknown: list[str]) -> str:
    """Such as "sm_80 sm_90+PTX lto_90"."""
    words = [
        f"compute_{name}" if name not in sass else f"sm_{name}{'+PTX' if name in ptx else ''}"
        for name in in_order(sass + ptx)
    ]
    known = " ".join(words + [f"lto_{name}" for name in lto])
    return " and ".join(filter(None, [known, *unknown]))
