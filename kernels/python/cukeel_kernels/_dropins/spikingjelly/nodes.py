"""SpikingJelly's nodes other than IF, LIF and ParametricLIF.

Most of them loop over time in a method, so methods are replaced here, and not functions.
"""

from __future__ import annotations

import functools
import sys
from types import ModuleType
from typing import Any

from torch import Tensor

from . import at_rest, dsr, few_spike, mpbn, populations, psn
from .cupy_backend import allow_without_cupy
from .methods import replace, require_steps_of
from .recipes import (
    FOR_ALL_STEPS,
    FOR_ONE_STEP,
    WITH_CUPY_KERNELS,
    WITH_OWN_KERNELS,
    Recipe,
    gated_lif,
    non_spiking,
)
from .steps import Steps, decoded


def replace_methods(neuron: ModuleType) -> None:
    if hasattr(neuron.LIFNode, "backend"):
        allow_without_cupy(neuron, ("IFNode", "LIFNode", "ParametricLIFNode", *WITH_CUPY_KERNELS))
        for name, recipe in WITH_CUPY_KERNELS.items():
            kind = getattr(neuron, name)
            replace(kind, "multi_step_forward", functools.partial(_all_steps, kind, recipe))
        return
    at_rest.replace_methods(neuron, sys.modules["spikingjelly.activation_based.functional"])
    for name, recipe in FOR_ONE_STEP.items():
        kind = getattr(neuron, name)
        replace(kind, "single_step_functional_forward", functools.partial(_one_step, recipe))
    for name, recipe in FOR_ALL_STEPS.items():
        kind = getattr(neuron, name)
        replace(kind, "multi_step_forward", functools.partial(_all_steps, kind, recipe))
    replace(neuron.GatedLIFNode, "multi_step_functional_forward", _gated_steps)
    for kind, leaks in (neuron.NonSpikingIFNode, False), (neuron.NonSpikingLIFNode, True):
        replace(kind, "forward", functools.partial(_read_out, kind, leaks))
    for family in dsr, few_spike, mpbn, populations, psn:
        family.replace_methods(neuron)


def _one_step(recipe: Recipe, node: Any, x: Tensor, given: tuple[Any, ...]) -> Any:
    x_seq, memories = x.unsqueeze(0), dict(zip(node._memories, given))
    output, _, final = _run(recipe(node, x_seq), x_seq, memories, ())
    return (output.squeeze(0),), tuple({**memories, **final}.values())


def _all_steps(kind: type, recipe: Recipe, node: Any, x_seq: Tensor) -> Tensor:
    require_steps_of(kind, node)
    steps, memories = recipe(node, x_seq), node._memories
    steps.stacks = kind.__name__ not in WITH_OWN_KERNELS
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
    require_steps_of(kind, node)
    v_seq = non_spiking(node, leaks).output(x_seq)
    node.v = v_seq[-1]
    return node.v if node.decode == "last_mem" else decoded(v_seq, node.decode)


def _run(
    steps: Steps, x_seq: Tensor, memories: dict[str, Any], record: tuple[str, ...]
) -> tuple[Tensor, dict[str, Tensor], dict[str, Tensor]]:
    return steps.run(x_seq, {name: memories[name] for name in steps.neuron.states}, record)
