"""Shows the toolchain that a build would get in this shell, what was passed over and why, and every
problem in the order to fix it. The exit status is 0 if the toolchain works, and 1 if not."""

import argparse

from .. import console, resolver
from ..options import add_toolchain_options, toolchain_request


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the same as JSON")
    add_toolchain_options(parser)


def main(options: argparse.Namespace) -> int:
    resolution = resolver.resolve("doctor", toolchain_request(options))
    if options.json:
        console.show_json(resolution.report)
    else:
        console.show(resolution.answer["text"])
    return 0 if resolution.report.ok else 1
