"""SpikingJelly's multi-step IF, LIF and ParametricLIF neurons."""

from __future__ import annotations

import functools
from typing import Any

import torch
from torch import Tensor

from .._calls import Array
from .._lif import DEFAULT_LIF, Lif, LifOutputs, check_neuron, lif_backward, lif_forward
from ._define import define, define_backward
from ._gradient import Arguments, Gradient

_new_outputs = functools.partial(tuple.__new__, LifOutputs)  # Its own constructor is in Python.


def lif(
    x: Tensor,
    neuron: Lif = DEFAULT_LIF,
    v_init: Tensor | None = None,
    *,
    w: Tensor | None = None,
    rate: Tensor | None = None,
    v_seq: bool = False,
    v_final: bool = False,
) -> LifOutputs:
    """Runs neurons over x, [time, ...], from v_init or from rest. Outputs not asked for are None.

    A learnable one-element `rate` replaces 1 / tau; so does `w`, with the rate sigmoid(w). v_init
    has the dtype of x or is float32, and v_final has the dtype of v_init.
    """
    if type(neuron) is not Lif:
        check_neuron("lif", neuron)
    if w is not None or rate is not None:
        w, rate = _as_float32(w), _as_float32(rate)
    spike, sequence, final, _ = _lif(x, v_init, w, rate, *neuron, v_seq, v_final, False)
    return _new_outputs((spike, sequence, final, None))


def _as_float32(parameter: Tensor | None) -> Tensor | None:
    if parameter is not None and isinstance(parameter, Tensor) and parameter.is_floating_point():
        return parameter.float()
    return parameter


def _forward(
    x: Array,
    v_init: Array | None,
    w: Array | None,
    rate: Array | None,
    tau: float | None,
    decay_input: bool,
    v_threshold: float,
    v_reset: float | None,
    detach_reset: bool,
    surrogate: str,
    alpha: float | None,
    v_seq: bool,
    v_final: bool,
    h: bool,
) -> tuple[Array, Array | None, Array | None, Array | None]:
    neuron = Lif(tau, decay_input, v_threshold, v_reset, detach_reset, surrogate, alpha)
    return lif_forward(x, neuron, v_init, w=w, rate=rate, v_seq=v_seq, v_final=v_final, h=h)[:]


def _backward(
    grad_spike: Array,
    grad_v_seq: Array | None,
    grad_v_final: Array | None,
    h: Array,
    x: Array | None,
    v_init: Array | None,
    w: Array | None,
    rate: Array | None,
    tau: float | None,
    decay_input: bool,
    v_threshold: float,
    v_reset: float | None,
    detach_reset: bool,
    surrogate: str,
    alpha: float | None,
    need_v_init: bool,
    need_w: bool,
) -> tuple[Array, Array | None, Array | None]:
    neuron = Lif(tau, decay_input, v_threshold, v_reset, detach_reset, surrogate, alpha)
    return lif_backward(
        grad_spike,
        h,
        neuron,
        v_init,
        w=w,
        rate=rate,
        x=x,
        grad_v_seq=grad_v_seq,
        grad_v_final=grad_v_final,
        need_v_init=need_v_init,
        need_w=need_w,
    )


def _save(ctx: Any, arguments: Arguments, outputs: Arguments) -> None:
    x, v_init, w, rate = arguments[:4]
    ctx.neuron = arguments[4:-3]
    ctx.has_wider_state = v_init is not None and v_init.dtype != x.dtype
    if w is None and rate is None:
        ctx.save_for_backward(outputs[-1])
    elif any(ctx.needs_input_grad[2:4]):
        x = x if Lif._make(ctx.neuron).decay_input else None
        ctx.save_for_backward(outputs[-1], x, v_init, w, rate)
    else:
        ctx.save_for_backward(outputs[-1], None, None, w, rate)


def _gradients(ctx: Any, grad_spike: Any, grad_v_seq: Any, grad_v_final: Any, _: Any) -> Arguments:
    h, *for_leak = ctx.saved_tensors
    saved = h, *(for_leak or (None, None, None, None))
    grad_spike = torch.zeros_like(h) if grad_spike is None else grad_spike
    need_v_init, need_w, need_rate = ctx.needs_input_grad[1:4]
    if need_v_init and ctx.has_wider_state and grad_v_final is None:  # It sets the dtype.
        grad_v_final = h.new_zeros(h.shape[1:], dtype=torch.float32)
    grad_x, grad_v_init, grad_learned = _lif_backward(
        grad_spike, grad_v_seq, grad_v_final, *saved, *ctx.neuron, need_v_init, need_w or need_rate
    )
    return grad_x, grad_v_init, *((grad_learned, None) if need_w else (None, grad_learned))


def _widen_unlike_state(arguments: Arguments) -> Arguments:
    x, v_init = arguments[:2]
    if v_init is not None and v_init.dtype != x.dtype and v_init.is_floating_point():
        return x, v_init.float(), *arguments[2:]
    return arguments


_GRADIENT = Gradient(
    ("x", "v_init", "w", "rate"), _save, _gradients, has_training_flag=True, has_private_output=True
)
_lif = define("lif", _forward, _GRADIENT, autocast=_widen_unlike_state)
_lif_backward = define_backward("lif_backward", _backward)
