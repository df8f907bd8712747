"""The command line: it hands over to a module of commands/, and turns failures into a status."""

from __future__ import annotations

import contextlib
import importlib
from collections.abc import Sequence

from . import console, files, options, system
from .errors import Error

VERBS = {
    "demo": "build the quick-start example and run it on the GPU, or else on the CPU",
    "doctor": "show what would be chosen, what was passed over and why, and every fix",
    "run": "run someone else's build, or a program that compiles at run time, with the choice",
    "env": "print the variables that run sets",
    "explain": "find the cause of a failed build in its log",
    "inspect": "show which GPUs and libraries a binary works with",
    "install": "put a pinned toolkit into the cache",
    "lock": "write the choice as a plain CMake toolchain file",
    "new": "start a project from a template",
}
OVERVIEW = """\
Usage: cukeel VERB [OPTION...]

One consistent CUDA toolchain, or the cause and the fix.

{}
Every verb has --help. cukeel --version prints the version.
Exit status: 0 done, 1 the toolchain or the input is at fault, 2 wrong usage.
""".format("".join(f"  {verb:8} {job}\n" for verb, job in VERBS.items()))


def main(arguments: Sequence[str], start: str | None = None) -> int:
    """Gives the exit status. `start` names the launcher's record of how the process began."""
    with system.unwinding_on_signals():
        system.reserve_closed_streams()
        system.undo_start_up(start)
        if not arguments:
            console.tell(OVERVIEW.rstrip())
            return 2
        verb, *rest = arguments
        try:
            return _dispatch(verb, rest)
        except BaseException as error:
            is_env = next((word for word in arguments if word in VERBS), None) == "env"
            if is_env and "--json" not in arguments and not isinstance(error, SystemExit):
                with contextlib.suppress(Error):
                    console.show("false\n")  # eval succeeds if it is given nothing.
            if not isinstance(error, (Error, OSError)):
                raise
            if str(error):
                console.tell(f"cukeel {verb}: {error}" if verb in VERBS else f"cukeel: {error}")
            return error.status if isinstance(error, Error) else 1


def _dispatch(verb: str, arguments: Sequence[str]) -> int:
    if verb in ("--help", "-h", "help"):
        console.show(OVERVIEW)
        return 0
    if verb == "--version":
        console.show(f"cukeel {files.version()}\n")
        return 0
    if verb not in VERBS:
        hint = options.suggestion(verb, VERBS)
        raise Error(f"there is no verb '{verb}'.{hint} See cukeel --help.", 2)

    command = importlib.import_module(f"cukeel.commands.{verb}")
    parser = options.Parser(verb, command.__doc__)
    command.add_arguments(parser)
    parser.set_defaults(as_typed=[verb, *arguments])
    status: int = command.main(parser.parse(arguments))
    return status
