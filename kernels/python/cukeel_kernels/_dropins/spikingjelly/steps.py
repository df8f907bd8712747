"""One call of a neuron of cukeel_kernels.neurons on SpikingJelly's behalf."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

neurons = importlib.import_module("cukeel_kernels.neurons")  # The build adds it to the package.

DTYPES = (torch.float32, torch.float16, torch.bfloat16)
SURROGATE_MODULE = "spikingjelly.activation_based.surrogate"
NO_SLOPE = neurons.Surrogate("LeakyKReLU", leak=0.0, k=0.0)


class NotCovered(NotImplementedError):
    """Its text names what the kernels do not cover."""


@dataclass
class Steps:
    neuron: Any
    members: dict[str, Any]
    """The neuron's parameters, constants and tables."""
    surrogate: Any
    activation: Callable[[Tensor], Tensor] = lambda output: output
    stacks: bool = True
    """Whether SpikingJelly stacks the steps, so that programs expect time outermost."""

    def check(self, x_seq: Tensor, states: dict[str, Any]) -> None:
        """Raises NotCovered unless run() gives what SpikingJelly would."""
        require_input(x_seq)
        require_dtype_for(self.surrogate, x_seq)
        for name, given in states.items():
            if isinstance(given, Tensor) and not is_state_for(given, x_seq):
                raise NotCovered(f"a {name} whose dtype or shape is not the input's")
        for name, given in {**self.members, **states}.items():
            if isinstance(given, (int, float)):
                continue
            is_table = name in self.neuron.tables
            if not (isinstance(given, Tensor) and (is_table or name in self.neuron.variables)):
                raise NotCovered(f"a {type(given).__name__} as {name}")
            if given.dtype not in DTYPES or given.device != x_seq.device:
                raise NotCovered(f"a {name} of {given.dtype} on {given.device}")
            if is_table and given.requires_grad:
                raise NotCovered(f"a {name} that is learned")
            if not is_table and given.ndim >= x_seq.ndim:
                raise NotCovered(f"a {name} of more dimensions than a step has")

    def run(
        self, x_seq: Tensor, states: dict[str, Any], record: Sequence[str] = ()
    ) -> tuple[Tensor, dict[str, Tensor], dict[str, Tensor]]:
        """Gives the output, the recorded sequences, and the final states."""
        output, sequences, final = self._call(x_seq, states, record=record, final=True)
        if x_seq.dtype != torch.float32:
            final = {name: state.to(x_seq.dtype) for name, state in final.items()}
        return self.activation(output), sequences, final

    def output(self, x_seq: Tensor, **states: Any) -> Tensor:
        return self.activation(self._call(x_seq, states).output)

    def _call(self, x_seq: Tensor, states: dict[str, Any], **options: Any) -> Any:
        self.check(x_seq, states)
        if self.stacks and len(x_seq) > 1 and x_seq.stride(0) < x_seq.shape[1:].numel():
            x_seq = x_seq.contiguous()
        return self.neuron(x_seq, surrogate=self.surrogate, **options, **self.members, **states)


def surrogate_of(function: Any) -> Any:
    """The kernels' form of one of SpikingJelly's surrogates."""
    kind = type(function).__name__
    if type(function).__module__ != SURROGATE_MODULE or kind not in neurons.SURROGATES:
        raise NotCovered(f"the surrogate {kind}")
    if not function.spiking:
        raise NotCovered("a surrogate with spiking=False")
    if kind == "PiecewiseLeakyReLU" and not hasattr(function, "_sg_params"):
        raise NotCovered("the PiecewiseLeakyReLU of 0.0.0.0.14, which is twice as steep")
    arguments = {name: getattr(function, name) for name in neurons.SURROGATES[kind]}
    if any(isinstance(argument, Tensor) for argument in arguments.values()):
        raise NotCovered(f"a tensor as an argument of {kind}")
    try:
        return neurons.Surrogate(kind, **arguments)
    except (TypeError, ValueError) as error:
        raise NotCovered(f"this surrogate ({error})") from None


def require_input(x_seq: Tensor) -> None:
    if torch._C._are_functorch_transforms_active():
        raise NotCovered("a transform of torch.func")
    if x_seq.dtype not in DTYPES:
        raise NotCovered(f"an input of {x_seq.dtype}")
    if x_seq.ndim == 0 or x_seq.shape[0] == 0:
        raise NotCovered("an input with no steps")


def is_state_for(state: Any, x_seq: Tensor) -> bool:
    return (
        isinstance(state, Tensor)
        and state.shape == x_seq.shape[1:]
        and state.dtype in (x_seq.dtype, torch.float32)
    )


def require_dtype_for(surrogate: Any, x_seq: Tensor) -> None:
    if surrogate.is_random and x_seq.dtype != torch.float32:
        raise NotCovered("a PoissonPass that would change the dtype of the spikes")


def reset_of(holder: Any) -> dict[str, Any]:
    """The constants that stand for a node's v_reset and detach_reset."""
    is_soft = holder.v_reset is None
    v_reset = 0.0 if is_soft else holder.v_reset
    return {"v_reset": v_reset, "soft_reset": is_soft, "detach_reset": holder.detach_reset}


def rate_of(tau: Any) -> float:
    if not isinstance(tau, (int, float)):
        raise NotCovered(f"a {type(tau).__name__} as tau")
    return 1 / tau


def decoded(v_seq: Tensor, decode: str | None) -> Tensor | list[Tensor]:
    """What a non-spiking node makes of its potentials."""
    if decode == "max-mem":
        return v_seq.max(0).values
    if decode == "max-abs-mem":
        highest, lowest = v_seq.max(0).values, v_seq.min(0).values
        return highest.where(highest.abs() > lowest.abs(), lowest)
    return v_seq.mean(0) if decode == "mean-mem" else [v.clone() for v in v_seq]
