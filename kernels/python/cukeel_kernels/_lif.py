"""SpikingJelly's multi-step IF, LIF and ParametricLIF neurons, on sequences [time, ...]."""

from __future__ import annotations

import math
from typing import NamedTuple

from . import _library
from ._calls import Array, Call, Shape, begin

_DTYPES = ("float32", "float16", "bfloat16")
_SURROGATES = ("sigmoid", "atan")
_DEFAULT_ALPHAS = (4.0, 2.0)
_LARGEST_FLOAT32 = 3.4028234663852886e38
# cukeel::Leak
_NO_LEAK, _FIXED, _LEARNED_LOGIT, _LEARNED_RATE = range(4)


class Lif(NamedTuple):
    """A neuron's constants, with SpikingJelly's names and defaults."""

    tau: float | None = 2.0
    """None is the IF neuron. A learned leak takes its place."""
    decay_input: bool = True
    v_threshold: float = 1.0
    """Infinity makes a neuron that only integrates, as for a network's readout."""
    v_reset: float | None = 0.0
    """None resets by subtracting the threshold."""
    detach_reset: bool = False
    surrogate: str = "sigmoid"
    """Or "atan"."""
    alpha: float | None = None
    """The surrogate's steepness. None is 4 for sigmoid and 2 for atan."""


DEFAULT_LIF = Lif()


class LifOutputs(NamedTuple):
    """What was not asked for is None."""

    spike: Array
    v_seq: Array | None = None
    """The potential after each step's reset."""
    v_final: Array | None = None
    """The v_init of a call that continues this one."""
    h: Array | None = None
    """The potential before each step's reset, for lif_backward."""


def lif_forward(
    x: Array,
    neuron: Lif = DEFAULT_LIF,
    v_init: Array | None = None,
    *,
    w: Array | None = None,
    rate: Array | None = None,
    v_seq: bool = False,
    v_final: bool = False,
    h: bool = False,
) -> LifOutputs:
    """Runs the neurons from v_init, or from rest.

    A one-element float32 `rate` replaces 1 / tau; so does `w`, with the rate sigmoid(w). v_init has
    the dtype of x or is float32, and v_final has the dtype of v_init.
    """
    call = begin("lif", "x", x)
    dtype, state, extents = _sequence(call, "x", x)
    x = call.contiguous(x)
    integers, reals, learned = _neuron(call, neuron, w, rate)
    state_dtype = _state_dtype(call, "v_init", v_init, dtype, state)
    v_init = None if v_init is None else call.contiguous(v_init)
    final = None
    if v_final:
        final = call.empty(state, dtype) if v_init is None else call.empty_like(v_init, state_dtype)
    out = LifOutputs(
        call.empty_like(x, dtype),
        call.empty_like(x, dtype) if v_seq else None,
        final,
        call.empty_like(x, dtype) if h else None,
    )
    arrays = learned, x, out.spike, out.h, out.v_seq, v_init, out.v_final
    dtypes = _library.DTYPES[dtype], _library.DTYPES[state_dtype]
    call.launch("lif", (*dtypes, *extents, *integers), reals, arrays)
    return out


def lif_backward(
    grad_spike: Array,
    h: Array,
    neuron: Lif = DEFAULT_LIF,
    v_init: Array | None = None,
    *,
    w: Array | None = None,
    rate: Array | None = None,
    x: Array | None = None,
    grad_v_seq: Array | None = None,
    grad_v_final: Array | None = None,
    need_v_init: bool = True,
    need_w: bool = True,
) -> tuple[Array, Array | None, Array | None]:
    """Gives the gradients of x, of v_init, and of w or rate if one is given.

    Only the last reads v_init, and with decay_input it needs x. The gradient of v_init has the
    dtype of v_init or grad_v_final.
    """
    name = "lif_backward"
    call = begin(name, "h", h)
    dtype, state, extents = _sequence(call, "h", h)
    h, full = call.contiguous(h), h.shape
    integers, reals, learned = _neuron(call, neuron, w, rate)
    learns = need_w and learned is not None
    given_state = ("grad_v_final", grad_v_final) if v_init is None else ("v_init", v_init)
    state_dtype = _state_dtype(call, *given_state, dtype, state)
    grad_x = call.empty_like(h, dtype)
    grad_v_init = call.empty(state, state_dtype) if need_v_init else None
    grad_w = call.empty(learned.shape) if learns else None
    arrays = (
        learned,
        h,
        call.input("grad_spike", grad_spike, dtype, full),
        grad_x,
        call.optional_input("grad_v_seq", grad_v_seq, dtype, full),
        call.optional_input("grad_v_final", grad_v_final, state_dtype, state),
        grad_v_init,
        grad_w,
        call.input("x", x, dtype, full) if learns and neuron.decay_input else None,
        call.optional_input("v_init", v_init, state_dtype, state) if learns else None,
        call.workspace(name, extents) if learns else None,
    )
    dtypes = _library.DTYPES[dtype], _library.DTYPES[state_dtype]
    call.launch(name, (*dtypes, *extents, *integers), reals, arrays)
    return grad_x, grad_v_init, grad_w


def check_neuron(operation: str, neuron: object) -> None:
    if not isinstance(neuron, Lif):
        raise TypeError(
            f"{operation}: neuron has type {type(neuron).__name__}; it must be a cukeel_kernels.Lif"
        )


def _sequence(call: Call, name: str, array: Array) -> tuple[str, Shape, tuple[int, int]]:
    """Gives the dtype, the shape of a state, and the steps and neurons."""
    dtype = call.check(name, array, _DTYPES)
    shape = array.shape
    if not shape:
        raise call.error(f"{name} has shape []; it must be [time, ...]")
    state = shape[1:]
    return dtype, state, (shape[0], math.prod(state))


def _state_dtype(call: Call, name: str, state: Array | None, dtype: str, shape: Shape) -> str:
    if state is None:
        return dtype
    return call.check(name, state, (dtype,) if dtype == "float32" else (dtype, "float32"), shape)


def _neuron(
    call: Call, neuron: Lif, w: Array | None, rate: Array | None
) -> tuple[tuple[int, ...], tuple[float, ...], Array]:
    """Gives the members of cukeel::Lif."""
    check_neuron(call.operation, neuron)
    tau, decay_input, v_threshold, v_reset, detach_reset, surrogate, alpha = neuron
    leak, learned = _NO_LEAK if tau is None else _FIXED, None
    if w is not None and rate is not None:
        raise call.error("w and rate are two forms of one parameter; give only one")
    if w is not None:
        leak, learned = _LEARNED_LOGIT, _one_element(call, "w", w)
    elif rate is not None:
        leak, learned = _LEARNED_RATE, _one_element(call, "rate", rate)

    v_threshold = call.real("v_threshold", v_threshold)
    if v_threshold == math.inf:
        # The kernels take finite ones. A soft reset's gradient, a multiple of it, would overflow.
        v_threshold, v_reset = _LARGEST_FLOAT32, 0.0 if v_reset is None else v_reset

    kind = call.choice("surrogate", surrogate, _SURROGATES)
    reals = (
        0.0 if tau is None else call.real("tau", tau),
        v_threshold,
        0.0 if v_reset is None else call.real("v_reset", v_reset),
        _DEFAULT_ALPHAS[kind] if alpha is None else call.real("alpha", alpha),
    )
    return (leak, bool(decay_input), v_reset is None, bool(detach_reset), kind), reals, learned


def _one_element(call: Call, name: str, array: Array) -> Array:
    array = call.input(name, array)
    if math.prod(array.shape) != 1:
        raise call.error(f"{name} has shape {list(array.shape)}; it must have one element")
    return array
