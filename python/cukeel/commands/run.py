"""Runs a command with one consistent toolchain: pip, setup.py, make, cmake, or a program that
compiles through torch, CuPy or Jittor. Only that command's environment changes, and the exit status
is its."""

from __future__ import annotations

import argparse
import os
import re
import shutil
from pathlib import Path

from .. import console, environment, system
from ..environment import architectures, cmake_folders, resources
from ..errors import Error
from ..options import add_environment_options, toolchain_request


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [OPTION...] -- COMMAND [ARGUMENT...]"
    parser.add_argument("command", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    add_environment_options(parser)


def main(options: argparse.Namespace) -> int:
    command = options.command[1:] if options.command[:1] == ["--"] else options.command
    if not command or not command[0]:
        raise Error("no command is given. Write: cukeel run -- COMMAND [ARGUMENT...]", 2)
    options.python = _python_of(command[0])
    prepared = environment.prepare(toolchain_request(options))
    advice = prepared.command_with_install(*options.as_typed)
    facts, _ = prepared.require_working(advice)
    architectures.leave_default_to_project(command, prepared.variables, facts)
    if not options.quiet:
        console.tell(prepared.account(advice))
    for remark in cmake_folders.review(command, prepared.variables, facts):
        console.tell(f"cukeel: {remark}")
    resources.collect_notes(prepared.variables, options.quiet)
    try:
        system.become(command, prepared.variables)
    except (FileNotFoundError, NotADirectoryError):
        raise Error(f"{command[0]}: command not found", 127) from None
    except OSError as error:
        raise Error(f"{command[0]}: {error.strerror}", 126) from None


def _python_of(command: str) -> str | None:
    """A command may be a Python, name one in its first line, or lie beside one as pip does."""
    program = Path(shutil.which(command) or command).absolute()
    if not program.is_file() or not (os.sep in command or shutil.which(command)):
        return None
    if re.fullmatch("python[0-9.t]*", program.name):
        return str(program)
    if os.access(program, os.R_OK):
        with program.open("rb") as file:
            if named := re.match(rb"#! *(/\S*/python[0-9.t]*)\s", file.read(256)):
                return os.fsdecode(named[1])
    in_venv = (program.parent.parent / "pyvenv.cfg").exists()
    if in_venv or re.fullmatch("pip[0-9.]*|torchrun|pytest", program.name):
        return shutil.which(str(program.with_name("python3")))
    return None
