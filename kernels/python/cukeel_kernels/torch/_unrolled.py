"""Functions of a call's arguments that are written out as source, as those of a dataclass are.

The loops and lists of a general one would take as long as all else that a repeated call does. The
source holds only names from this package and never a caller's values, which come in `known`.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from types import CodeType
from typing import Any

from ._gradient import Arguments


def function_of(
    names: Sequence[str], body: Sequence[str], known: dict[str, Any]
) -> Callable[[Arguments], Any]:
    """The lines of `body` see the arguments by their `names`, and all that is `known`."""
    scope = dict(known)
    exec(_compiled(f"{', '.join(names)}, = arguments", *body), scope)
    function: Callable[[Arguments], Any] = scope.pop("unrolled")  # Left there, it is a cycle.
    return function


@functools.cache
def _compiled(*lines: str) -> CodeType:
    return compile("\n    ".join(["def unrolled(arguments):", *lines]), "<cukeel_kernels>", "exec")
