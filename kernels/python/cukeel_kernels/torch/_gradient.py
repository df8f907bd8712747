"""An operator's gradient, and how one is wired up from the names of a backward function."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

import torch

from ._description import Description

Arguments = Sequence[Any]
Kernel = Callable[[Arguments], Any]


class Gradient(NamedTuple):
    learns: Collection[str]
    """The arguments that get one."""
    save: Callable[[Any, Arguments, Any], None]
    """(ctx, arguments, outputs)"""
    backward: Callable[..., Arguments]
    """(ctx, *gradients), of which any may be None. It may leave out the last arguments' Nones."""
    has_training_flag: bool = False
    """Whether the last argument is to be set when a backward pass may follow."""
    has_private_output: bool = False
    """Whether the last output is only for the backward pass. The public function drops it."""
    shortcut: Callable[[Kernel, Arguments], Kernel | None] | None = None
    """(replay, arguments) may give a quicker way to track such calls than `save` and `backward`."""


def by_names(
    forward: Description,
    outputs: Sequence[str],
    backward: Description,
    operator: Callable[..., Any],
    learns: Sequence[str],
) -> Gradient:
    """`operator` runs `backward`, and gives the gradients of `learns` in that order.

    A parameter named grad_y is the gradient of the output y. One named need_a says whether the
    argument that starts with a needs a gradient. Any other is the argument or output of its name;
    an optional output is saved only if a need_ is set.
    """
    places = {name: index for index, name in enumerate([*forward.names, *outputs])}
    gradients = {f"grad_{name}": index for index, name in enumerate(outputs)}
    needs = {
        name: next(places[each] for each in learns if each.startswith(name.removeprefix("need_")))
        for name in backward.names
        if name.startswith("need_")
    }
    kept = [name for name in backward.names if name in places]
    tensors = [name for name in kept if "Tensor" in backward.types[backward.names.index(name)]]
    numbers = [name for name in kept if name not in tensors]
    constant = [index for name, index in gradients.items() if name not in backward.names]

    def save(ctx: Any, arguments: Arguments, results: Any) -> None:
        results = results if len(outputs) > 1 else (results,)
        is_needed = any(ctx.needs_input_grad[index] for index in needs.values())
        values = [*arguments, *(results if is_needed else [None] * len(outputs))]
        ctx.save_for_backward(*[values[places[name]] for name in tensors])
        ctx.numbers = {name: values[places[name]] for name in numbers}
        if constant:
            ctx.mark_non_differentiable(*[results[index] for index in constant])

    def run(ctx: Any, *given: Any) -> Arguments:
        known = dict(zip(tensors, ctx.saved_tensors), **ctx.numbers)
        for name, index in needs.items():
            known[name] = ctx.needs_input_grad[index]
        for name, index in gradients.items():
            known[name] = given[index]
            if given[index] is None and index not in constant:
                known[name] = torch.zeros_like(next(each for each in given if each is not None))
        results = operator(*[known[name] for name in backward.names])
        found = dict(zip(learns, results if len(learns) > 1 else (results,)))
        return [found.get(name) for name in forward.names]

    return Gradient(learns, save, run)
