"""The noisy and the inter-layer (ILC) nodes, with which an agent's populations choose an action.

An ILC node's spikes reach its other neurons through a convolution, so it takes a step at a time.
"""

from __future__ import annotations

import functools
from types import ModuleType
from typing import Any

import torch
from torch import Tensor

from .methods import replace, require_steps_of
from .steps import NO_SLOPE, NotCovered, Steps, decoded, neurons, surrogate_of


def replace_methods(neuron: ModuleType) -> None:
    for name, decays in ("IF", ()), ("LIF", ("v_decay",)), ("CUBALIF", ("v_decay", "c_decay")):
        kind = getattr(neuron, f"ILC{name}Node")
        replace(kind, "forward", functools.partial(_connected, kind, decays))
    for kind, is_connected in (neuron.NoisyCUBALIFNode, False), (neuron.NoisyILCCUBALIFNode, True):
        replace(kind, "forward", functools.partial(_noisy, kind, is_connected))
    kind = neuron.NoisyNonSpikingIFNode
    replace(kind, "forward", functools.partial(_noisy_read_out, kind))


def _connected(kind: type, decays: tuple[str, ...], node: Any, x_seq: Tensor) -> Tensor:
    steps, states = _dynamics(kind, decays, node)
    if x_seq.stride()[:1] == (0,):
        raise NotCovered("an ILC node whose input's steps share their memory")
    spikes, inputs = _in_turn(node, steps, states, x_seq.clone(), None)
    if len(inputs) > 1:  # The node leaves its sums in the caller's tensor.
        x_seq[1:] = torch.stack(inputs[1:])
    return spikes


def _noisy(kind: type, is_connected: bool, node: Any, x_seq: Tensor) -> Tensor:
    steps, states = _dynamics(kind, ("v_decay", "c_decay"), node)
    x_seq, noise, index = _first_steps(node, x_seq), None, None
    if node.is_training:
        index = node.noise_step + 1 if node.cn_v is None or node.cn_s is None else None
        x_seq = _plus(x_seq, node.sigma_v * _noise(node, node.cn_v, "eps_v_seq", index, x_seq))
        noise = node.sigma_s * _noise(node, node.cn_s, "eps_s_seq", index, x_seq)
    if is_connected:
        spikes = _in_turn(node, steps, states, x_seq, noise)[0]
    else:
        spikes, _, final = steps.run(x_seq, states)
        node.v, node.c = final["v"], final["c"]
        spikes = spikes if noise is None else _plus(spikes, noise)
    if index is not None:
        node.noise_step = index
    return spikes


def _noisy_read_out(kind: type, node: Any, x_seq: Tensor) -> Any:
    require_steps_of(kind, node)
    x_seq, index = _first_steps(node, x_seq), None
    if node.is_training:
        index = node.noise_step + 1 if node.cn is None else None
        x_seq = _plus(x_seq, node.sigma * _noise(node, node.cn, "eps_seq", index, x_seq))
    v_seq = Steps(neurons.Integrator, {"leaks": False}, NO_SLOPE).output(x_seq)
    node.v = v_seq[-1]
    if index is not None:
        node.noise_step = index
    # SpikingJelly spells it so.
    return node.v if node.decode == "last-me" else decoded(v_seq, node.decode)


def _dynamics(kind: type, decays: tuple[str, ...], node: Any) -> tuple[Steps, dict[str, Any]]:
    """Also gives the start of those states that the node has."""
    require_steps_of(kind, node)
    if node.v_reset is None:
        raise NotCovered(f"a {kind.__name__} with no v_reset")
    members = {name: getattr(node, name) for name in ("v_threshold", "v_reset", *decays)}
    surrogate = surrogate_of(node.surrogate_function)
    states = {"v": node.v_reset, "c": 0.0} if "c_decay" in decays else {"v": node.v_reset}
    return Steps(neurons.CubaLif, {"v_decay": 1.0, **members}, surrogate), states


def _in_turn(
    node: Any, steps: Steps, states: dict[str, Any], x_seq: Tensor, noise: Tensor | None
) -> tuple[Tensor, list[Tensor]]:
    """Gives the spikes with their `noise`, and each step's input with what the connection adds."""
    if x_seq.ndim != 3 or x_seq.shape[0] == 0:
        raise NotCovered("an ILC node whose input is not [T, batch, neurons]")
    spikes: list[Tensor] = []
    inputs = list(x_seq.unbind())
    for t, x in enumerate(inputs):
        if t > 0:
            populations = spikes[-1].reshape(-1, node.act_dim, node.dec_pop_dim)
            inputs[t] = (x + node.conn(populations).view(x.shape)).to(x.dtype)
        spike, _, final = steps.run(inputs[t].unsqueeze(0), states)
        spikes.append(spike.squeeze(0) if noise is None else spike.squeeze(0) + noise[t])
        states = {name: final[name] for name in states}
    for name, state in states.items():
        setattr(node, name, state)
    return torch.stack(spikes), inputs


def _first_steps(node: Any, x_seq: Tensor) -> Tensor:
    if x_seq.ndim < 2 or x_seq.shape[0] < node.T:
        raise NotCovered("a noisy node whose input is not at least T steps of neurons")
    return x_seq if x_seq.shape[0] == node.T else x_seq[: node.T]


def _noise(node: Any, loaded: Tensor | None, drawn: str, index: int | None, x: Tensor) -> Tensor:
    """[T, ...]: that of a batch if one is loaded, or else the next of those that were drawn."""
    noise: Tensor = getattr(node, drawn)[index] if loaded is None else loaded.transpose(0, 1)
    if len(noise) < node.T:
        raise NotCovered("noise for fewer than T steps")
    return noise[: node.T].to(x.device)


def _plus(sequence: Tensor, noise: Tensor) -> Tensor:
    """Broadcasts each step of one against that of the other."""
    if noise.ndim > sequence.ndim:
        return _plus(noise, sequence)
    return sequence + torch.unflatten(noise, 0, (-1, *[1] * (sequence.ndim - noise.ndim)))
