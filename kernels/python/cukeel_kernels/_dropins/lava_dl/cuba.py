"""Runs a CUBA neuron as one operation, with its block's delays where nothing comes between.

Every constant is read from the modules at each call, so a change takes effect at the next.
"""

from __future__ import annotations

import functools
import inspect
import numbers
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn.modules import module as all_modules

import cukeel_kernels.torch as operations

from .. import fallback
from . import extensions
from .origin import SLAYER, home_of, is_lava_dls

Function = Callable[..., Any]

# Their forward() ends in a neuron, a shift of one step and a delay.
_BLOCKS = "AbstractDense", "AbstractConv", "AbstractConvT", "AbstractPool", "AbstractUnpool"
_HOOKS = "forward_hooks", "forward_pre_hooks", "backward_hooks", "backward_pre_hooks"

# slayer.neuron.cuba, once it has been imported.
_cuba: Any = None


def fuse_neuron(module: Any) -> None:
    global _cuba
    _cuba, original = module, module.Neuron.forward
    if not is_lava_dls(original):
        return

    @functools.wraps(original)
    def forward(neuron: Any, input: Tensor) -> Any:
        if not _is_covered(neuron, input):
            return original(neuron, input)
        _prepare_neuron(neuron, input)
        if neuron.persistent_state is True:
            spike, *states = _fire(neuron, input, final_states=True)
            neuron.current_state, neuron.voltage_state = states
        else:
            spike = _fire(neuron, input)
        return spike if neuron.drop is None else neuron.drop(spike)

    module.Neuron.forward = forward


def fuse_blocks(module: Any) -> None:
    for block in [getattr(module, name) for name in _BLOCKS]:
        if is_lava_dls(block.forward, inspect.unwrap(module.step_delay)):
            block.forward = _fusing(block.forward, module)


def _fusing(original: Function, blocks: Any) -> Function:
    step_delay = blocks.step_delay

    @functools.wraps(original)
    def forward(block: Any, x: Tensor) -> Any:
        fuses = blocks.step_delay is step_delay and _is_fusable(block, x)
        return original(_FusedBlock(block) if fuses else block, x)

    return forward


class _FusedBlock:
    """A block as lava-dl's forward() is to see it, with the delays inside the neuron."""

    delay_shift, delay = False, None

    def __init__(self, block: Any) -> None:
        self._block = block

    def __getattr__(self, name: str) -> Any:
        return getattr(self._block, name)

    def neuron(self, z: Tensor) -> Tensor:
        block = self._block
        neuron, delay = block.neuron, block.delay
        # These three draw random numbers, in lava-dl's order.
        _prepare_neuron(neuron, z)
        # Dropout scales whole rows, so it may follow the delay.
        drops = neuron.drop is not None and neuron.drop.training
        kept = neuron.drop(z.new_ones((*z.shape[:-1], 1), dtype=torch.float32)) if drops else None
        options: dict[str, Any] = {} if delay is None else _prepare_delay(delay, z)

        spike: Tensor = _fire(neuron, z, latency=int(block.delay_shift is True), **options)
        return spike if kept is None else spike * kept


def _fire(neuron: Any, z: Tensor, **options: Any) -> Any:
    graded = neuron.graded_spike is True
    width = float(neuron.tau_rho * _cuba.TAU_RHO_MULT)
    gain = float(neuron.scale_rho * _cuba.SCALE_RHO_MULT)
    return operations.cuba(
        z,
        extensions.as_decay(neuron.current_decay, z),
        extensions.as_decay(neuron.voltage_decay, z),
        float(neuron.threshold + neuron.threshold_eps),
        current_state=neuron.current_state,
        voltage_state=extensions.read_flat("state", neuron.voltage_state, z),
        graded=graded,
        slope=gain if graded else gain / 2 / width,
        width=width,
        scale=neuron.s_scale,
        **options,
    )


def _prepare_neuron(neuron: Any, z: Tensor) -> None:
    """For a new shape, a step of lava-dl's code draws the decays and makes the states, or fails."""
    if neuron.shape != z.shape[1:-1] or neuron.current_state.shape != z.shape[:-1]:
        is_persistent, neuron.persistent_state = neuron.persistent_state, False
        try:
            with torch.no_grad():
                neuron.dynamics(z[..., :1])
        finally:
            neuron.persistent_state = is_persistent
    if neuron.requires_grad is True:
        neuron.clamp()


def _prepare_delay(delay: Any, z: Tensor) -> dict[str, Any]:
    if delay.shape != z.shape[1:2]:
        with torch.no_grad():
            delay(z[..., :1])
    delay.clamp()
    return {"delay": delay.delay, "delay_grad_scale": delay.grad_scale}


def _is_fusable(block: Any, x: Tensor) -> bool:
    """If not, the block calls its parts one by one, and each may still be covered."""
    neuron, delay = block.neuron, block.delay
    return (
        _is_plain(neuron, __name__)
        and neuron.persistent_state is not True
        and (neuron.drop is None or _is_plain(neuron.drop, f"{SLAYER}neuron.dropout"))
        and (delay is None or (_is_plain(delay, f"{SLAYER}axon.delay") and _moves_steps(delay)))
        and _is_covered(neuron, x)
    )


def _moves_steps(delay: Any) -> bool:
    return bool(delay.sampling_time == 1) and is_lava_dls(delay.clamp)


def _is_plain(module: Any, home: str) -> bool:
    """Whether calling it would run a forward() from that Python module, and nothing else."""
    return home_of(getattr(module, "forward", None)) == home and not any(
        getattr(module, f"_{hooks}") or getattr(all_modules, f"_global_{hooks}") for hooks in _HOOKS
    )


def _is_covered(neuron: Any, signal: Tensor) -> bool:
    if not signal.is_cuda or not extensions.are_in_use():
        return False
    obstacle = _obstacle(neuron)
    if obstacle is not None:
        fallback.tell("lava-dl", obstacle)
    return obstacle is None


def _obstacle(neuron: Any) -> str | None:
    if fallback.is_watched():
        return fallback.DISPATCH_MODE
    if neuron.norm is not None:
        return "the spikes of a CUBA neuron with a norm"
    if neuron.debug:
        return "a CUBA neuron in debug mode"
    constants = neuron.threshold, neuron.tau_rho, neuron.scale_rho
    if not all(isinstance(each, numbers.Real) for each in constants) or min(constants) <= 0:
        return "the spikes of a CUBA neuron whose constants are not all positive numbers"
    if neuron.current_state.requires_grad or neuron.voltage_state.requires_grad:
        return "the spikes of a CUBA neuron whose state requires a gradient"

    spike = _cuba.Spike
    surrogate = getattr(spike.backward, "__globals__", {}).get("_spike_backward")
    parts = neuron.dynamics, neuron.spike, _cuba.quantize, _cuba.leaky_integrator.dynamics
    if not is_lava_dls(*parts, spike.forward, spike.backward, surrogate):
        return "the spikes of a CUBA neuron of which the program has replaced a part"
    if neuron.graded_spike is True and not _falls_below_threshold(surrogate):
        return "graded spikes, whose surrogate is another before version 0.6"
    return None


@functools.cache
def _falls_below_threshold(surrogate: Function) -> bool:
    return bool(surrogate(torch.zeros((), device="cpu"), 1.0, 1.0, 1.0, True) < 1)
