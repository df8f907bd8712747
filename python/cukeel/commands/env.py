"""Prints the changes that cukeel run makes to the environment. To make them in your shell:

  eval "$(cukeel env)"
  cukeel env --shell fish | source

After a failure it prints "false", so that these fail too."""

from __future__ import annotations

import argparse
import os
import re
import shlex

from .. import console, environment
from ..options import add_environment_options, toolchain_request


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shells = "sh, which serves bash and zsh too, or fish (sh)"
    parser.add_argument("--shell", metavar="NAME", type=_dialect, default="sh", help=shells)
    as_json = 'print doctor\'s JSON, with the changes in "environment"'
    parser.add_argument("--json", action="store_true", help=as_json)
    add_environment_options(parser)


def main(options: argparse.Namespace) -> int:
    prepared = environment.prepare(toolchain_request(options))
    report, changes = prepared.resolution.report, prepared.variables.changes()
    if options.json:
        console.show_json({**vars(report), "environment": changes if report.ok else None})
        return 0 if report.ok else 1

    advice = prepared.command_with_install(*options.as_typed)
    prepared.require_working(advice)
    if not options.quiet:
        console.tell(prepared.account(advice))
    console.show("".join(_statement(options.shell, *change) for change in changes.items()))
    return 0


def _dialect(shell: str) -> str:
    name = os.path.basename(shell)
    if name != "fish" and not re.fullmatch("(ba|da|k|z)?sh", name):
        raise argparse.ArgumentTypeError(f"takes sh or fish, not '{shell}'")
    return name


def _statement(shell: str, name: str, value: str | None) -> str:
    if shell != "fish":
        return f"export {name}={shlex.quote(value)}\n" if value else f"unset {name}\n"
    if not value:
        return f"set -e {name}\n"
    escaped = value.replace("\\", "\\\\").replace("'", "\\'")
    return f"set -gx {name} '{escaped}'\n"
