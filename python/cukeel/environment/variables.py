"""An environment that remembers what it was."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping


class Variables(dict[str, str]):
    """A variable that is not set reads as the empty string."""

    def __init__(self, original: Mapping[str, str]) -> None:
        super().__init__(original)
        self.original = dict(original)
        self.start = self.original  # the same without the changes of an outer run

    def __missing__(self, name: str) -> str:
        return ""

    def assign(self, value: str | None, *names: str) -> None:
        """Gives the value to each variable. An empty one unsets them."""
        for name in names:
            if value:
                self[name] = value
            elif self[name]:
                del self[name]

    def unset(self, *names: str) -> None:
        self.assign(None, *names)

    def entries(self, name: str) -> list[str]:
        """The folders of a search path."""
        return self[name].split(os.pathsep) if self[name] else []

    def added_to(self, name: str) -> list[str]:
        before = self.start.get(name, "").split(os.pathsep)
        return [entry for entry in self.entries(name) if entry not in before]

    def put_first(self, name: str, folder: str) -> None:
        self.assign(os.pathsep.join([folder, *self._others(name, folder)]), name)

    def put_last(self, name: str, folder: str) -> None:
        self.assign(os.pathsep.join([*self._others(name, folder), folder]), name)

    def take_out(self, name: str, folder: str) -> None:
        self.assign(os.pathsep.join(self._others(name, folder)), name)

    def _others(self, name: str, folder: str) -> list[str]:
        return [entry for entry in self.entries(name) if entry != folder]

    def which(self, program: str) -> str | None:
        found = shutil.which(program, path=self["PATH"])
        return found and os.path.abspath(found)

    def changes(self) -> dict[str, str | None]:
        """Each changed variable's new value, which is None if it is unset."""
        names = sorted({*self, *self.original})
        return {name: self.get(name) for name in names if self[name] != self.original.get(name, "")}

    def describe_changes(self) -> list[str]:
        """A value of the user's that was replaced gets a line of its own. New ones share one."""
        names = [name for name in self.changes() if not name.startswith("_")]
        lines = [self._describe(name) for name in names if self.original.get(name)]
        if new := [name for name in names if not self.original.get(name)]:
            lines.append(f"set {', '.join(new)} (cukeel env shows the values)")
        return lines

    def _describe(self, name: str) -> str:
        before, after = self.original[name], self[name]
        if not after:
            return f"unset {name}, which was {_shown(before)}"
        if name.endswith("FLAGS"):
            taken = [word for word in before.split() if word not in after.split()]
            return f"took {_shown(' '.join(taken))} out of {name}"
        if name.endswith("PATH") and f":{before}:" in f":{after}:":
            extended = f":{after}:".replace(f":{before}:", f":${name}:")[1:-1]
            return f"set {name} to {_shown(extended)}"
        return f"set {name} to {_shown(after)}, which was {_shown(before)}"


def _shown(value: str) -> str:
    return "'" + value.replace("\r", "\\r").replace("\n", "\\n") + "'"
