"""Finds the root causes in the log of a failed CUDA build, JIT compile or import, and shows each
with its line and its fix, in the order to fix them. Nothing in the log is run, and this machine is
not examined. The exit status is 0 whenever the log could be read. The limit is 256 MiB.

Example: pip install -v . 2>&1 | cukeel explain -"""

import argparse

from .. import console
from ..logs import explain
from ..logs.reading import read_log


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log", metavar="LOG", help="a file, or - for standard input")
    parser.add_argument("--json", action="store_true", help="print the same as JSON")


def main(options: argparse.Namespace) -> int:
    explanation = explain(read_log(options.log))
    if options.json:
        console.show_json(explanation)
    else:
        console.show(str(explanation))
    return 0
