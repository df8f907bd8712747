"""SpikingJelly 2, whose nodes call the functions of `activation_based.functional`."""

from __future__ import annotations

import dataclasses
import functools
import inspect
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from .cupy_backend import falls_back
from .request import Request

Function = Callable[..., Any]

_FUNCTIONS = (
    # 2.0.0 has no back ends, and takes a single step as a sequence of one.
    *("if_multi_step", "lif_multi_step", "plif_multi_step"),
    # Its pre-releases:
    *("if_multi_step_cupy", "lif_multi_step_cupy", "plif_multi_step_cupy"),
    *("if_step_cupy", "lif_step_cupy"),
)
_KNOWN_PARAMETERS = {"x", *(field.name for field in dataclasses.fields(Request))}

_replacements: list[Function] = []


def replace_functions(module: ModuleType) -> None:
    found = {name: getattr(module, name) for name in _FUNCTIONS if hasattr(module, name)}
    if not found:
        raise AttributeError("it has neither lif_multi_step nor lif_multi_step_cupy")
    replacements = {name: _with_kernels(own) for name, own in found.items()}
    _replacements.extend(replacements.values())
    # `from ... import` has copied them, into their own package at least.
    for holder in (module, *sys.modules.copy().values()):
        if type(holder) is ModuleType:  # Looking into a lazy module would load it.
            for name, own in found.items():
                if vars(holder).get(name) is own:
                    setattr(holder, name, replacements[name])


def is_replacement(function: Function) -> bool:
    return function in _replacements


def _with_kernels(own: Function) -> Function:
    parameters = inspect.signature(own).parameters
    if unknown := parameters.keys() - _KNOWN_PARAMETERS:
        raise AttributeError(f"{own.__name__} has the new parameters {sorted(unknown)}")
    names = tuple(parameters)
    defaults = {name: p.default for name, p in parameters.items() if p.default is not p.empty}
    is_cupy, is_single_step = own.__name__.endswith("_cupy"), "x" in parameters

    @functools.wraps(own)
    def function(*arguments: Any, **keywords: Any) -> Any:
        # Signature.bind is slow, and torch.compile cannot follow it.
        given = {**defaults, **dict(zip(names, arguments)), **keywords}
        if len(given) != len(names):
            return own(*arguments, **keywords)  # It says what is missing or unknown.
        if is_single_step:
            given["x_seq"] = given.pop("x").unsqueeze(0)
        request = Request(**given)
        if not (is_cupy or request.x_seq.is_cuda):
            return own(*arguments, **keywords)  # Nothing is compiled for the CPU.
        if falls_back(request.obstacle(), needs_cupy=is_cupy):
            return own(*arguments, **keywords)
        spike, v_seq, v_final, _ = request.run(v_final=True)
        return (spike[0], v_final) if is_single_step else (spike, v_final, v_seq)

    return function
