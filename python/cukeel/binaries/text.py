"""An inspection as the command shows it to people."""

from collections.abc import Iterator

from .gpus import Coverage
from .parts import describe_parts
from .records import Fit, Inspection, LoadedLibrary

_LABELS = {"yes": "Runs on", "partly": "Partly on", "unknown": "May run on"}
_REMARKS = {"machine code": "", "PTX": ", by compiling PTX", "LTO IR": ", once linked for them"}
_VERDICTS = {
    "yes": "The device code runs on {gpu}, from {through}.",
    "partly": "Only some of the device code runs on {gpu}.",
    "no": "The device code does not run on {gpu}.",
    "unknown": "It is unknown whether the device code runs on {gpu}.",
}


def describe(inspection: Inspection, coverage: Coverage) -> str:
    rows = [f"{label:15}{value}" for label, value in _rows(inspection, coverage) if value]
    findings = [
        f"{number}. {finding.severity} {finding}".replace("\n", "\n ")
        for number, finding in enumerate(inspection.findings, 1)
    ]
    return "\n\n".join(["\n".join(rows), *findings, _verdict(inspection)]) + "\n"


def _rows(inspection: Inspection, coverage: Coverage) -> Iterator[tuple[str, str]]:
    yield "File", f"{inspection.file} ({inspection.kind})"
    yield "Machine code", " ".join(f"sm_{name}" for name in inspection.sass)
    yield "PTX", " ".join(f"compute_{name}" for name in inspection.ptx)
    yield "LTO IR", " ".join(f"lto_{name}" for name in inspection.lto)
    yield from (("Unknown", description) for description in inspection.unknown)
    for runs, label in _LABELS.items():
        for through, remark in _REMARKS.items():
            if fits := [fit for fit in coverage.fits if (fit.runs, fit.through) == (runs, through)]:
                yield label, _gpus(fits) + remark
    if any(fit.runs != "yes" and fit.through for fit in coverage.fits):
        yield from (("Parts", describe_parts(parts)) for parts in inspection.parts)
    yield from (("Library", _library(library)) for library in inspection.libraries)
    yield "Driver", coverage.machine.description


def _gpus(fits: list[Fit]) -> str:
    names = " ".join(f"sm_{fit.architecture}" for fit in fits)
    return names.replace(" sm_newer", " and newer").replace("sm_newer", "newer GPUs")


def _library(library: LoadedLibrary) -> str:
    text = f"{library.path} ({library.found_by})" if library.path else "not found"
    if library.stub:
        text += ", a stub"
    if library.on_demand:
        text += "; opened on first use"
    elif not library.path:
        text += f"; needed by {library.needed_by}"
    return f"{library.name}: {text}"


def _verdict(inspection: Inspection) -> str:
    if not inspection.parts:
        detail = ": what nvcc has put into it is empty" if inspection.sass else ""
        return f"This file holds no device code{detail}."
    verdicts = [
        _VERDICTS[fit.runs].format(gpu=f"this machine's sm_{fit.architecture}", through=fit.through)
        for fit in inspection.gpus
    ]
    return "\n".join(verdicts) or "No GPU is visible here to compare the file with."
