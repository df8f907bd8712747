"""SpikingJelly's nodes other than IF, LIF and ParametricLIF.

Most of them loop over time in a method, so methods are replaced here, and not functions.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from torch import Tensor

from . import at_rest
from .cupy_backend import allow_without_cupy, falls_back
from .recipes import FOR_ALL_STEPS, FOR_ONE_STEP, WITH_CUPY_KERNELS, Recipe, gated_lif, non_spiking
from .steps import NotCovered, Steps

_STEP_METHODS = (
    *("single_step_functional_forward", "multi_step_functional_forward"),
    # Before 2.0.0, and in its simple and non-spiking nodes:
    *("single_step_forward", "neuronal_charge", "neuronal_fire", "neuronal_reset"),
    "neuronal_adaptation",
)


def replace_methods(neuron: ModuleType) -> None:
    if hasattr(neuron.LIFNode, "backend"):
        allow_without_cupy(neuron, ("IFNode", "LIFNode", "ParametricLIFNode", *WITH_CUPY_KERNELS))
        for name, recipe in WITH_CUPY_KERNELS.items():
            kind = getattr(neuron, name)
            _replace(kind, "multi_step_forward", functools.partial(_all_steps, kind, recipe))
        return
    at_rest.replace_methods(neuron, sys.modules["spikingjelly.activation_based.functional"])
    for name, recipe in FOR_ONE_STEP.items():
        kind = getattr(neuron, name)
        _replace(kind, "single_step_functional_forward", functools.partial(_one_step, recipe))
    for name, recipe in FOR_ALL_STEPS.items():
        kind = getattr(neuron, name)
        _replace(kind, "multi_step_forward", functools.partial(_all_steps, kind, recipe))
    _replace(neuron.GatedLIFNode, "multi_step_functional_forward", _gated_steps)
    for kind, leaks in (neuron.NonSpikingIFNode, False), (neuron.NonSpikingLIFNode, True):
        _replace(kind, "forward", functools.partial(_read_out, kind, leaks))


def _replace(kind: type, name: str, with_kernels: Callable[..., Any]) -> None:
    own = getattr(kind, name)

    @functools.wraps(own)
    def method(node: Any, *arguments: Any, **keywords: Any) -> Any:
        x = _sole_input(arguments, keywords)
        is_cupy = getattr(node, "backend", None) == "cupy"
        if x is None or not (is_cupy or (x.is_cuda and not hasattr(node, "backend"))):
            return own(node, *arguments, **keywords)
        try:
            if not falls_back(_hook_of(node), needs_cupy=is_cupy):
                return with_kernels(node, x, *arguments[1:])
        except NotCovered as obstacle:
            falls_back(str(obstacle), needs_cupy=is_cupy)
        return own(node, *arguments, **keywords)

    setattr(kind, name, method)


def _hook_of(node: Any) -> str | None:
    """A monitor on these would not see each step."""
    for name, words in ("surrogate_function", "a surrogate"), ("act", "an activation"):
        function = node._modules.get(name)
        if function is not None and (function._forward_hooks or function._forward_pre_hooks):
            return f"{words} with hooks"
    return None


def _sole_input(arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Tensor | None:
    """That of a call with (x_seq) or with ((x,), states)."""
    if keywords:
        return None
    if len(arguments) == 2 and isinstance(arguments[0], tuple):
        arguments = arguments[0]
    return arguments[0] if len(arguments) == 1 and isinstance(arguments[0], Tensor) else None


def _one_step(recipe: Recipe, node: Any, x: Tensor, given: tuple[Any, ...]) -> Any:
    x_seq, memories = x.unsqueeze(0), dict(zip(node._memories, given))
    output, _, final = _run(recipe(node, x_seq), x_seq, memories, ())
    return (output.squeeze(0),), tuple({**memories, **final}.values())


def _require_steps_of(kind: type, node: Any) -> None:
    for name in _STEP_METHODS:
        if getattr(type(node), name, None) is not getattr(kind, name, None):
            raise NotCovered(f"a subclass of {kind.__name__} with its own {name}")


def _all_steps(kind: type, recipe: Recipe, node: Any, x_seq: Tensor) -> Tensor:
    _require_steps_of(kind, node)
    steps, memories = recipe(node, x_seq), node._memories
    if hasattr(node, "materialize_states"):
        given = node.materialize_states((x_seq,), tuple(memories.values()), "m")
        memories = dict(zip(memories, given))

    if hasattr(node, "store_state_seqs"):  # ComplementaryLIFNode ignores store_v_seq.
        record = steps.neuron.states if node.store_state_seqs else ()
    else:
        record = ("v",) if getattr(node, "store_v_seq", False) else ()
    output, sequences, final = _run(steps, x_seq, memories, record)
    node._memories.update({**memories, **final})
    if len(record) > 1:
        node.state_seqs = list(sequences.values())
    elif record:
        node.v_seq = sequences["v"]
    return output


def _gated_steps(node: Any, x_seq: Tensor, given: tuple[Any, ...]) -> Any:
    steps, gated = gated_lif(node, x_seq)
    v = given[0].to(gated.dtype) if isinstance(given[0], Tensor) else given[0]
    output, _, final = _run(steps, gated, {"v": v, "spike": 0.0}, ())
    return (output,), (final["v"], final["v"])


def _read_out(kind: type, leaks: bool, node: Any, x_seq: Tensor) -> Any:
    _require_steps_of(kind, node)
    v_seq = _run(non_spiking(node, leaks), x_seq, {"v": 0.0}, ())[0]
    node.v = v_seq[-1]
    if node.decode == "max-mem":
        return v_seq.max(0).values
    if node.decode == "max-abs-mem":
        highest, lowest = v_seq.max(0).values, v_seq.min(0).values
        return highest.where(highest.abs() > lowest.abs(), lowest)
    if node.decode == "mean-mem":
        return v_seq.mean(0)
    return node.v if node.decode == "last_mem" else list(v_seq)


def _run(
    steps: Steps, x_seq: Tensor, memories: dict[str, Any], record: tuple[str, ...]
) -> tuple[Tensor, dict[str, Tensor], dict[str, Tensor]]:
    states = {name: memories[name] for name in steps.neuron.states}
    steps.check(x_seq, states)
    return steps.run(x_seq, states, record)
