"""One call of a SpikingJelly neuron: whether the kernels cover it, and its result."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from torch import Tensor

import cukeel_kernels.torch as operations

from .steps import (
    DTYPES,
    NO_SLOPE,
    SURROGATE_MODULE,
    NotCovered,
    Steps,
    is_state_for,
    neurons,
    require_dtype_for,
    reset_of,
    surrogate_of,
)

LEAST_TAU = 1 + 2**-23  # The first float32 above 1.
# Those of the LIF kernels. The others take a neuron of cukeel_kernels.neurons.
_SURROGATES = {"Sigmoid": "sigmoid", "ATan": "atan"}


def usual_surrogate(surrogate: Any) -> tuple[str, float] | None:
    """Its kind and alpha, if it is what nearly every network has."""
    kind = type(surrogate)
    if kind.__name__ in _SURROGATES and kind.__module__ == SURROGATE_MODULE and surrogate.spiking:
        alpha = surrogate.alpha
        if type(alpha) is float and 0 < alpha < math.inf:
            return _SURROGATES[kind.__name__], alpha
    return None


def _is_bare_step(surrogate: Any) -> bool:
    """The OTTT and SLTT nodes fire by this function in evaluation mode."""
    return (
        getattr(surrogate, "__name__", None) == "heaviside"
        and surrogate.__module__ == SURROGATE_MODULE
    )


@dataclass
class Request:
    """The fields have the names of SpikingJelly's parameters."""

    x_seq: Tensor
    v: Tensor
    v_threshold: float
    v_reset: float | None
    surrogate_function: Any
    """None is the default sigmoid."""
    detach_reset: bool
    store_v_seq: bool = False
    decay_input: bool = True
    # The IF neuron has none of these three forms of a leak.
    tau: float | None = None
    w: Tensor | None = None
    rate: Tensor | None = None
    # The other two count only together with the first.
    neuron_storage: Any = None
    neuron_fwd: str = "fp32"
    neuron_bwd: str = "fp32"

    def obstacle(self) -> str | None:
        """What the kernels do not cover, if anything."""
        x, v, surrogate = self.x_seq, self.v, self.surrogate_function
        if self.neuron_storage is not None:
            return "an explicit neuron precision"
        if x.dtype not in DTYPES:
            return f"an input of {x.dtype}"
        if not is_state_for(v, x):
            return "a potential whose dtype or shape is not the input's"
        if self.w is not None and self.w.ndim != 0:
            return "a w that is not a scalar"
        if surrogate is not None and not (usual_surrogate(surrogate) or _is_bare_step(surrogate)):
            try:
                require_dtype_for(surrogate_of(surrogate), x)
            except NotCovered as obstacle:
                return str(obstacle)
        for constant in (self.v_threshold, self.v_reset, self.tau):
            # isinstance is slow to deny a Tensor.
            if type(constant) is not float and isinstance(constant, Tensor):
                return "a tensor as v_threshold, v_reset or tau"
        if self.tau is not None and self.tau < LEAST_TAU:
            return "a tau of 1 or less"
        return None

    def run(self, *, v_final: bool) -> operations.LifOutputs:
        surrogate = self.surrogate_function
        if surrogate is not None and type(surrogate).__name__ not in _SURROGATES:
            return self._run_steps()
        kind = "sigmoid" if surrogate is None else _SURROGATES[type(surrogate).__name__]
        alpha = None if surrogate is None else surrogate.alpha
        firing = self.v_threshold, self.v_reset, self.detach_reset
        neuron = operations.Lif(self.tau, self.decay_input, *firing, kind, alpha)
        # A float32 potential sets the precision of the arithmetic, but not that of the spikes.
        is_wider = self.v.dtype != self.x_seq.dtype
        x = self.x_seq.float() if is_wider else self.x_seq
        w = None if self.w is None else self.w.to(x.device)
        outputs = operations.lif(
            x, neuron, self.v, w=w, rate=self.rate, v_seq=self.store_v_seq, v_final=v_final
        )
        return outputs._replace(spike=outputs.spike.to(self.x_seq.dtype)) if is_wider else outputs

    def _run_steps(self) -> operations.LifOutputs:
        x, learned = self.x_seq, self.rate if self.w is None else self.w.float().sigmoid()
        rate = learned.to(x.device).float() if learned is not None else 1 / float(self.tau or 1)
        leaks = learned is not None or self.tau is not None
        members = {"rate": rate, "leaks": leaks, "decay_input": self.decay_input, **reset_of(self)}
        members |= {"v_threshold": float(self.v_threshold), "v_reset": float(self.v_reset or 0)}
        if _is_bare_step(self.surrogate_function):
            steps = Steps(neurons.Lif, members, NO_SLOPE, lambda spike: spike.detach())
        else:
            steps = Steps(neurons.Lif, members, surrogate_of(self.surrogate_function))
        steps.stacks = False
        record = ("v",) if self.store_v_seq else ()
        spike, sequences, final = steps.run(x.to(self.v.dtype), {"v": self.v}, record)
        return operations.LifOutputs(spike.to(x.dtype), sequences.get("v"), final["v"])
