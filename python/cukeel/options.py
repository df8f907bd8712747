"""The parser of every verb, and the options that several share."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Sequence
from typing import Any, NoReturn

from . import console
from .errors import Error
from .resolver import Request


class Parser(argparse.ArgumentParser):
    """Raises Error for wrong usage, offers near matches, and notices help that was not written."""

    def __init__(self, verb: str, description: str | None) -> None:
        layout = argparse.RawDescriptionHelpFormatter
        super().__init__(f"cukeel {verb}", None, description, None, [], layout, allow_abbrev=False)

    def parse(self, arguments: Sequence[str]) -> argparse.Namespace:
        options, unknown = self.parse_known_args(arguments)
        if unknown:
            hint = suggestion(unknown[0].partition("=")[0], self._option_string_actions)
            raise Error(f"unknown argument '{unknown[0]}'.{hint} See {self.prog} --help.", 2)
        return options

    def error(self, message: str) -> NoReturn:
        raise Error(f"{message}. See {self.prog} --help.", 2)

    def print_help(self, file: Any = None) -> None:
        console.show(self.format_help().replace("usage:", "Usage:", 1))


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence with a leading blank that names the nearest choice, or the empty string."""
    import difflib

    nearest = difflib.get_close_matches(word, list(choices), n=1)
    return f" Did you mean {nearest[0]}?" if nearest else ""


def value(text: str) -> str:
    """The type of an option that must not be empty, as it is when a shell variable was unset."""
    if not text:
        raise argparse.ArgumentTypeError("needs a value")
    return text


def add_toolchain_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the toolchain")
    for option, metavar, text in [
        ("--cuda", "VERSION|PATH", "demand a release (12.4), a range (12.4...<14) or a folder"),
        ("--arch", "LIST", 'GPU architectures, in any spelling: 86, "8.0 9.0+PTX", Hopper, native'),
        ("--std", "N", "the C++ dialect of CUDA sources (17)"),
        ("--components", "LIST", "libraries that must be there: cublas,cudnn"),
    ]:
        group.add_argument(option, metavar=metavar, type=value, help=text)
    group.add_argument(
        "--match-torch",
        action="store_true",
        help="demand the CUDA major version of the active Python's torch",
    )


def add_environment_options(parser: argparse.ArgumentParser) -> None:
    """The options of run and env."""
    add_toolchain_options(parser)
    for option, text in [
        ("--ignore-torch", "do not match the CUDA version of the active Python's torch"),
        ("--install", "fetch what the build needs and the machine lacks"),
        (
            "--only-arch",
            "drop the architectures that a build names and the chosen ones do not need",
        ),
        ("--quiet", "do not say what was chosen and changed"),
    ]:
        parser.add_argument(option, action="store_true", help=text)


def toolchain_request(options: argparse.Namespace) -> Request:
    return Request(**{name: vars(options)[name] for name in Request._fields if name in options})
