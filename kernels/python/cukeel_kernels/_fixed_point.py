"""lava-dl's fixed-point neurons.

A signal is float32, [batch, ..., time]. A decay is in units of 1/4096 and has one element, one for
each channel or one for each neuron; it is clamped to its range. A state has an element for each
neuron of each batch item, or one for all, or is None for zero. A row is NaN from the step at which
an input is not finite or a state leaves 32 bits.
"""

from __future__ import annotations

import math

from ._calls import Array, Call, Shape, begin

NO_THRESHOLD = -1.0
DEFAULT_SCALE = 4096


def leaky_integrator_forward(
    x: Array,
    decay: Array,
    state: Array | None = None,
    threshold: float = NO_THRESHOLD,
    scale: int = DEFAULT_SCALE,
) -> Array:
    """y[t] = (1 - decay / 4096) * y[t-1] + x[t]. Reaching a positive threshold resets to 0."""
    call = begin("leaky_integrator", "x", x)
    x, shape = call.signal("x", x)
    neuron = call.per_channel("decay", decay), _state(call, "state", state, shape)
    y = call.empty_like(x)
    reals = (call.real("threshold", threshold),)
    call.launch("leaky_integrator", (*shape, _scale(call, scale)), reals, (*neuron, x, y))
    return y


def leaky_integrator_backward(
    grad_y: Array, y: Array | None, decay: Array, *, need_decay: bool = True
) -> tuple[Array, Array | None]:
    """Gives grad_x and grad_decay. Only grad_decay needs y."""
    name = "leaky_integrator_backward"
    call = begin(name, "grad_y", grad_y)
    grad_y, shape = call.signal("grad_y", grad_y)
    decay = call.per_channel("decay", decay)
    y = call.input("y", y, shape=grad_y.shape) if need_decay else None
    grads = call.empty_like(grad_y), call.empty_like(decay) if need_decay else None
    workspace = call.workspace(name, shape) if need_decay else None
    call.launch(name, shape, (), (decay, y, grad_y, *grads, workspace))
    return grads


def resonator_forward(
    x_re: Array,
    x_im: Array,
    sin_decay: Array,
    cos_decay: Array,
    state_re: Array | None = None,
    state_im: Array | None = None,
    threshold: float = NO_THRESHOLD,
    scale: int = DEFAULT_SCALE,
) -> tuple[Array, Array]:
    """Gives y_re and y_im of y[t] = (cos_decay + i * sin_decay) / 4096 * y[t-1] + x[t]."""
    call = begin("resonator", "x_re", x_re)
    x_re, shape = call.signal("x_re", x_re)
    x_im = call.input("x_im", x_im, shape=x_re.shape)
    rotation = _rotation(call, shape, sin_decay, cos_decay, state_re, state_im)
    y = call.empty_like(x_re), call.empty_like(x_re)
    reals = (call.real("threshold", threshold),)
    call.launch("resonator", (*shape, _scale(call, scale)), reals, (*rotation, x_re, x_im, *y))
    return y


def resonator_backward(
    grad_y_re: Array,
    grad_y_im: Array,
    y_re: Array | None,
    y_im: Array | None,
    sin_decay: Array,
    cos_decay: Array,
    *,
    need_sin: bool = True,
    need_cos: bool = True,
) -> tuple[Array, Array, Array | None, Array | None]:
    """Gives the gradients of x_re, x_im, sin_decay and cos_decay, for either resonator."""
    name = "resonator_backward"
    call = begin(name, "grad_y_re", grad_y_re)
    grad_y_re, shape = call.signal("grad_y_re", grad_y_re)
    full = grad_y_re.shape
    grad_y_im = call.input("grad_y_im", grad_y_im, shape=full)
    sin_decay = call.per_channel("sin_decay", sin_decay)
    cos_decay = call.per_channel("cos_decay", cos_decay)
    learns = need_sin or need_cos
    y_re = call.input("y_re", y_re, shape=full) if learns else None
    y_im = call.input("y_im", y_im, shape=full) if learns else None
    grads = (
        call.empty(full),
        call.empty(full),
        call.empty_like(sin_decay) if need_sin else None,
        call.empty_like(cos_decay) if need_cos else None,
    )
    workspace = call.workspace(name, shape) if learns else None
    inputs = sin_decay, cos_decay, y_re, y_im, grad_y_re, grad_y_im
    call.launch(name, shape, (), (*inputs, *grads, workspace))
    return grads


def adaptive_threshold_forward(
    x: Array,
    ref_state: Array | None,
    ref_decay: Array,
    th_state: Array | None,
    th_decay: Array,
    th_step: float,
    th0: float,
    scale: int = DEFAULT_SCALE,
) -> tuple[Array, Array]:
    """Gives the threshold and the refractory level of a neuron that x drives."""
    call = begin("adaptive_threshold", "x", x)
    x, shape = call.signal("x", x)
    reals = call.real("th0", th0), call.real("th_step", th_step)
    adaptation = _adaptation(call, shape, th_decay, ref_decay, th_state, ref_state)
    levels = call.empty_like(x), call.empty_like(x)
    arrays = *adaptation, x, *levels
    call.launch("adaptive_threshold", (*shape, _scale(call, scale)), reals, arrays)
    return levels


def adaptive_phase_th_forward(
    x_re: Array,
    x_im: Array,
    state_im: Array | None,
    ref_state: Array | None,
    ref_decay: Array,
    th_state: Array | None,
    th_decay: Array,
    th_step: float,
    th0: float,
    scale: int = DEFAULT_SCALE,
) -> tuple[Array, Array]:
    """As adaptive_threshold_forward, driven by x_re where x_im rises through zero."""
    call = begin("adaptive_phase_th", "x_re", x_re)
    x_re, shape = call.signal("x_re", x_re)
    x_im = call.input("x_im", x_im, shape=x_re.shape)
    reals = call.real("th0", th0), call.real("th_step", th_step)
    adaptation = _adaptation(call, shape, th_decay, ref_decay, th_state, ref_state)
    levels = call.empty_like(x_re), call.empty_like(x_re)
    arrays = *adaptation, _state(call, "state_im", state_im, shape), x_re, x_im, *levels
    call.launch("adaptive_phase_th", (*shape, _scale(call, scale)), reals, arrays)
    return levels


def adaptive_resonator_forward(
    x_re: Array,
    x_im: Array,
    sin_decay: Array,
    cos_decay: Array,
    ref_decay: Array,
    th_decay: Array,
    state_re: Array | None,
    state_im: Array | None,
    ref_state: Array | None,
    th_state: Array | None,
    th_step: float,
    th0: float,
    scale: int = DEFAULT_SCALE,
) -> tuple[Array, Array, Array, Array]:
    """Gives y_re, y_im, the threshold and the refractory level of a resonator with no reset."""
    call = begin("adaptive_resonator", "x_re", x_re)
    x_re, shape = call.signal("x_re", x_re)
    full = x_re.shape
    x_im = call.input("x_im", x_im, shape=full)
    reals = call.real("th0", th0), call.real("th_step", th_step)
    adaptation = _adaptation(call, shape, th_decay, ref_decay, th_state, ref_state)
    rotation = _rotation(call, shape, sin_decay, cos_decay, state_re, state_im)
    outputs = call.empty(full), call.empty(full), call.empty(full), call.empty(full)
    arrays = *rotation, *adaptation, x_re, x_im, *outputs
    call.launch("adaptive_resonator", (*shape, _scale(call, scale)), reals, arrays)
    return outputs


def _scale(call: Call, scale: int) -> int:
    return call.count("scale", scale, least=1)


def _state(call: Call, name: str, state: Array | None, shape: Shape) -> Array | None:
    if state is None:
        return None
    state = call.input(name, state)
    given, rows = state.shape, call.lead.shape[:-1]
    if given == rows or math.prod(given) == 1:
        return state
    batch, neurons = shape[:2]
    alike = [(batch, neurons), (batch * neurons,), (*rows, 1), *([rows[1:]] if batch == 1 else [])]
    if given not in alike:
        raise call.error(
            f"{name} has shape {list(given)}; it must have one element, or one for each neuron of "
            f"each batch item of {call.lead_name}, as in {list(rows)}"
        )
    return state


def _rotation(
    call: Call, shape: Shape, sin_decay: Array, cos_decay: Array, state_re: Array, state_im: Array
) -> tuple[Array, ...]:
    return (
        call.per_channel("sin_decay", sin_decay),
        call.per_channel("cos_decay", cos_decay),
        _state(call, "state_re", state_re, shape),
        _state(call, "state_im", state_im, shape),
    )


def _adaptation(
    call: Call, shape: Shape, th_decay: Array, ref_decay: Array, th_state: Array, ref_state: Array
) -> tuple[Array, ...]:
    return (
        call.per_channel("th_decay", th_decay),
        call.per_channel("ref_decay", ref_decay),
        _state(call, "th_state", th_state, shape),
        _state(call, "ref_state", ref_state, shape),
    )
