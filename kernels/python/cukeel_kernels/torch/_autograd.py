"""An operator's kernel as a node of torch's autograd graph."""

from __future__ import annotations

import functools
from typing import Any

import torch

from . import _refusals
from ._description import Description
from ._gradient import Arguments, Gradient, Kernel


class Node:
    """Runs a kernel, and records it in the graph if any of its arguments requires a gradient."""

    def __init__(self, name: str, description: Description, gradient: Gradient | None) -> None:
        self._name = name
        self._gradient = gradient
        self._inputs = description.tensors[-1] + 1
        # A signal without a gradient is only compared, as by torch.ge. Any other would never learn.
        self._constants = [
            (index, each)
            for index, each in description.named(description.tensors)
            if not (each in gradient.learns if gradient else each.startswith("x"))
        ]

    def _is_tracked(self, arguments: Arguments) -> bool:
        return (
            self._gradient is not None
            and torch.is_grad_enabled()
            and any(getattr(each, "requires_grad", False) for each in arguments[: self._inputs])
        )

    def run(self, kernel: Kernel, arguments: Arguments, *, is_direct: bool) -> Any:
        """Without `is_direct` the dispatcher is calling, and so a transform may be at work."""
        differentiable = arguments if self._gradient else [arguments[i] for i, _ in self._constants]
        _refusals.refuse_tangents(self._name, differentiable)
        _refusals.refuse_learned_constants(self._name, self._constants, arguments)
        if self._gradient is None:
            with torch.no_grad():
                return kernel(arguments)
        if not self._is_tracked(arguments):
            return kernel(arguments)
        if self._gradient.has_training_flag:
            arguments = (*arguments[:-1], True)
        if is_direct:
            return self._tracking(kernel)(arguments)
        _refusals.refuse_transforms(self._name)
        outputs = self._function.apply(*arguments[: self._inputs], (kernel, arguments))
        # The saved one stays in the graph. Marked as non-differentiable it would not, and a
        # gradient of gradients would then miss this operation instead of being refused.
        return (
            (*outputs[:-1], outputs[-1].detach()) if self._gradient.has_private_output else outputs
        )

    def replaying(self, replay: Kernel, arguments: Arguments) -> Kernel:
        """What run() does for checked arguments like these."""
        if self._gradient is None or not self._is_tracked(arguments):
            return replay
        shortcut = self._gradient.shortcut
        return (shortcut and shortcut(replay, arguments)) or self._tracking(replay)

    def _tracking(self, kernel: Kernel) -> Kernel:
        """For arguments that are known to be tracked, and to have nothing to refuse."""
        # Function.apply adds only what torch.func needs, and doubles the time.
        apply = super(torch.autograd.Function, self._function).apply  # type: ignore[misc]
        inputs = self._inputs
        return lambda arguments: apply(*arguments[:inputs], (kernel, arguments))

    @functools.cached_property  # Most programs use few operations, and each takes a class.
    def _function(self) -> Any:
        assert self._gradient
        save, gradients = self._gradient.save, self._gradient.backward

        def forward(ctx: Any, *given: Any) -> Any:
            kernel, arguments = given[-1]
            outputs = kernel(arguments)
            ctx.set_materialize_grads(False)
            save(ctx, arguments, outputs)
            return outputs

        def backward(ctx: Any, *given: Any) -> tuple[Any, ...]:
            for each in given:
                if each is not None:
                    return *gradients(ctx, *given), *nothing  # torch ignores further Nones.
            return nothing

        nothing = (None,) * (self._inputs + 1)
        members = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
        return type(self._name.title().replace("_", ""), (torch.autograd.Function,), members)
