"""Tells lava-dl's functions from those that a program has put in their place."""

from __future__ import annotations

from typing import Any

SLAYER = "lava.lib.dl.slayer."


def is_lava_dls(*functions: Any) -> bool:
    return all(home_of(function).startswith(SLAYER) for function in functions)


def home_of(function: Any) -> str:
    """Unlike __module__, this is not copied by functools.wraps."""
    return str(getattr(function, "__globals__", {}).get("__name__"))
