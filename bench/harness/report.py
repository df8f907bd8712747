"""A suite's figures and targets, as text and as JSON."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path


@dataclass
class Table:
    """Measurements in one unit, lower being better: `rows[case][contender]`."""

    title: str
    unit: str
    rows: dict[str, dict[str, float]] = field(default_factory=dict)

    def add(self, case: str, figures: dict[str, float]) -> None:
        self.rows[case] = figures

    def text(self) -> str:
        contenders = list(dict.fromkeys(name for row in self.rows.values() for name in row))
        lines = [[f"{self.title} ({self.unit})", *contenders]]
        for case, row in self.rows.items():
            lines.append([case, *(f"{row[c]:,.1f}" if c in row else "-" for c in contenders)])
        return _columns(lines)


@dataclass
class Target:
    name: str
    measured: float
    relation: str
    bound: float
    unit: str
    met: bool


@dataclass
class Report:
    suite: str
    machine: str = ""
    tables: list[Table] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def table(self, title: str, unit: str = "us") -> Table:
        self.tables.append(Table(title, unit))
        return self.tables[-1]

    def at_least(self, name: str, measured: float, bound: float, unit: str = "x") -> None:
        self.targets.append(Target(name, measured, ">=", bound, unit, measured >= bound))

    def at_most(self, name: str, measured: float, bound: float, unit: str = "x") -> None:
        self.targets.append(Target(name, measured, "<=", bound, unit, measured <= bound))

    def note(self, text: str) -> None:
        """For what a reader must know to judge the figures, such as a peer that did not run."""
        self.notes.append(text)

    def text(self) -> str:
        parts = [self.machine, *(table.text() for table in self.tables)]
        if self.targets:
            lines = [["Target", "measured", "wanted", ""]]
            for target in self.targets:
                measured = f"{target.measured:,.2f}{target.unit}"
                wanted = f"{target.relation} {target.bound:g}{target.unit}"
                lines.append([target.name, measured, wanted, "met" if target.met else "MISSED"])
            parts.append(_columns(lines))
        return "\n\n".join(filter(None, [*parts, "\n".join(self.notes)]))

    def save(self, folder: Path) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / f"{self.suite}.json"
        path.write_text(json.dumps({"schema": 1, **asdict(self)}, indent=1) + "\n")
        return path


def _columns(lines: list[list[str]]) -> str:
    first, *others = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "\n".join(
        "  ".join([label.ljust(first), *map(str.rjust, cells, others)]).rstrip()
        for label, *cells in lines
    )
