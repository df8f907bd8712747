"""Shows the machine code and PTX in an object, archive, shared library, executable, wheel, cubin,
fatbin or PTX file, the GPUs that it runs on, and the CUDA libraries that the loader would give it
in this shell. The file is never run. The exit status is 0 if it could be read, and 1 if not."""

import argparse

from .. import binaries, console
from ..binaries import text
from ..errors import Error
from ..options import value


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=value, help="the binary to look into")
    parser.add_argument("--json", action="store_true", help="print the same as JSON")


def main(options: argparse.Namespace) -> int:
    inspection, coverage = binaries.examine(options.file)
    if options.json:
        console.show_json(inspection)
    elif inspection.ok:
        console.show(text.describe(inspection, coverage))
    if not inspection.ok:
        raise Error(str(inspection.findings[0]))
    return 0
