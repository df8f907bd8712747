"""Findings: cukeel's failures and remarks, as data."""

from __future__ import annotations

import json
from dataclasses import dataclass

from . import files
from .errors import Error


def catalogue() -> dict[str, dict[str, str]]:
    path = files.root() / "modules/findings/catalogue.json"
    return dict(json.loads(path.read_bytes())["findings"])


@dataclass(frozen=True)
class Finding:
    id: str
    severity: str  # error, warning or note
    cause: str
    evidence: str
    fix: str
    command: str | None

    @classmethod
    def of(cls, severity: str, id: str, evidence: str, fix: str = "", command: str = "") -> Finding:
        """A new finding, completed with the cause and the general advice from the catalogue."""
        entry = catalogue()[id]
        fix = fix or entry["fix"]
        return cls(id, severity, entry["cause"], evidence, fix, command or entry.get("command"))

    def __str__(self) -> str:
        body = f"{self.evidence}\nFix: {self.fix}" + (f"\n  {self.command}" if self.command else "")
        return f"[{self.id}] {self.cause}.\n{body}".replace("\n", "\n  ")


class Refusal(Error):
    """An error that is a finding."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(str(finding))
        self.finding = finding
