"""The neurons of the library beside this file, for torch. cukeel_add_neuron() copies it there.

Each neuron is an attribute of this module, under the name of its C++ class. This file imports
nothing of cukeel, so that a project's wheel needs only torch.
"""

from __future__ import annotations

import ctypes
import itertools
import math
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

# Each kind's arguments and their defaults, in the order of cukeel::step::SurrogateKind.
SURROGATES: dict[str, dict[str, float]] = {
    "Sigmoid": {"alpha": 4.0},
    "ATan": {"alpha": 2.0},
    "PiecewiseQuadratic": {"alpha": 1.0},
    "PiecewiseExp": {"alpha": 1.0},
    "SoftSign": {"alpha": 2.0},
    "SuperSpike": {"alpha": 1.0},
    "NonzeroSignLogAbs": {"alpha": 1.0},
    "Erf": {"alpha": 2.0},
    "PiecewiseLeakyReLU": {"w": 1.0, "c": 0.01},
    "Rect": {"alpha": 1.0},
    "DeterministicPass": {},
    "SquarewaveFourierSeries": {"n": 2, "T_period": 8.0},
    "S2NN": {"alpha": 4.0, "beta": 1.0},
    "QPseudoSpike": {"alpha": 2.0},
    "LeakyKReLU": {"leak": 0.0, "k": 1.0},
    "FakeNumericalGradient": {"alpha": 0.3},
    "LogTailedReLU": {"alpha": 0.0},
    "PoissonPass": {},
}
_KINDS = {kind: code for code, kind in enumerate(SURROGATES)}
_DTYPES = {torch.float32: 0, torch.float16: 1, torch.bfloat16: 2}
_FIELDS = ("each", "shared", "grad", "final", "sequence")  # Of VariableArrays in call.hpp.


class Surrogate:
    """The slope that stands in for a spike's derivative, by SpikingJelly's names."""

    def __init__(self, kind: str = "Sigmoid", **arguments: float) -> None:
        if kind not in SURROGATES:
            raise ValueError(f"there is no surrogate {kind}; choose from {', '.join(SURROGATES)}")
        numbers = dict(SURROGATES[kind])
        for name, number in arguments.items():
            if name not in numbers:
                raise TypeError(f"{kind} has no argument {name}")
            numbers[name] = _as_number(kind, name, number)
            bound = _lower_bound(kind, name)
            if not bound < numbers[name] < math.inf:
                raise ValueError(f"{kind}: {name} is {number}; it must be finite and above {bound}")
        self.code = _KINDS[kind]
        self.is_random = kind == "PoissonPass"
        self.arguments = [*numbers.values(), 0.0, 0.0][:2]


def _lower_bound(kind: str, argument: str) -> float:
    if kind in ("LeakyKReLU", "LogTailedReLU") or argument in ("c", "beta"):
        return -math.inf
    return 1 if kind == "QPseudoSpike" else 0


def _as_number(owner: str, name: str, given: Any) -> float:
    if not isinstance(given, (int, float)):
        raise TypeError(f"{owner}: {name} has type {type(given).__name__}; it must be a number")
    return float(given)


_DEFAULT_SURROGATE = Surrogate()


class Outputs(NamedTuple):
    output: Tensor
    """What the step returned, with the shape, dtype and strides of x."""
    sequences: dict[str, Tensor]
    """The recorded states after each step, likewise."""
    final: dict[str, Tensor]
    """The states after the last step, in float32. They are the keywords that continue the call."""


class _Entry(ctypes.Structure):
    """Mirrors NeuronEntry of library.cuh."""

    _Pass = ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_char_p, ctypes.c_char_p)
    _fields_ = (
        ("name", ctypes.c_char_p),
        *((kind, ctypes.c_char_p) for kind in ("states", "parameters", "constants", "tables")),
        ("call_bytes", ctypes.c_int64),
        ("checkpoint_steps", ctypes.c_int32 * len(_DTYPES)),
        ("write_defaults", ctypes.CFUNCTYPE(None, ctypes.c_void_p)),
        ("forward", _Pass),
        ("backward", _Pass),
    )


class Neuron:
    """`states`, `parameters`, `constants` and `tables` name its members. See also `defaults`."""

    def __init__(self, entry: _Entry) -> None:
        self.name: str = entry.name.decode()
        self.states, self.parameters, self.constants, self.tables = (
            tuple(names.decode().replace(",", " ").split())
            for names in (entry.states, entry.parameters, entry.constants, entry.tables)
        )
        self.variables = self.states + self.parameters
        members = self.variables + self.constants
        if taken := {"surrogate", "record", "final"}.intersection(members + self.tables):
            raise ImportError(f"{self.name}: rename the member {min(taken)}, which is an option")
        values = (ctypes.c_float * len(members))()
        entry.write_defaults(values)
        self.defaults: dict[str, float] = dict(zip(members, values))
        self._entry = entry
        # Mirrors Call of call.hpp. A list that is empty there has one item, which is padding here.
        arrays = f"{len(_FIELDS) * len(self.variables)}P" if self.variables else "40x"
        tables = "Pi4x" * len(self.tables) or "0P16x"
        self._call = struct.Struct(f"3q6P{arrays}3i2f{tables}{len(members) or '4x0'}f0q")
        if self._call.size != entry.call_bytes:
            raise ImportError(f"{__file__} and its library come from different builds")

    def __call__(
        self,
        x: Tensor,
        /,
        *,
        surrogate: Surrogate = _DEFAULT_SURROGATE,
        record: Sequence[str] = (),
        final: bool = False,
        **members: Tensor | float,
    ) -> Outputs:
        """Runs neurons over x, [time, ...]. Any member may be given as a keyword.

        A state's start or a parameter is a number, or a tensor that broadcasts to x[0] and gets a
        gradient. A table is a tensor of one dimension. `record` names the states to return for each
        step, and `final` asks for the last.
        """
        self._check(x, surrogate, record)
        numbers = dict(self.defaults)
        tensors: dict[str, Any] = {}
        for name, given in members.items():
            if name in self.tables:
                self._check_table(name, given, x)
                tensors[name] = given
            elif name not in numbers:
                known = ", ".join((*numbers, *self.tables)) or "none"
                raise TypeError(f"{self.name} has no member {name}; it has {known}")
            elif name in self.variables and isinstance(given, Tensor):
                self._check_variable(name, given, x)
                tensors[name] = given
            else:
                numbers[name] = _as_number(self.name, name, given)

        recorded = [index for index, name in enumerate(self.states) if name in record]
        trains = torch.is_grad_enabled() and any(t.requires_grad for t in (x, *tensors.values()))
        settings = self.name, surrogate.code, [*surrogate.arguments, *numbers.values()], recorded
        in_order = [tensors.get(name) for name in self.variables + self.tables]
        seed = torch.randint(2**62, (), device=x.device) if surrogate.is_random else None
        output, *others = _apply(settings, final, trains, x, *in_order, seed)
        sequences = {self.states[index]: others[i] for i, index in enumerate(recorded)}
        return Outputs(output, sequences, dict(zip(self.states, others[len(recorded) :])))

    def _check(self, x: Any, surrogate: Any, record: Sequence[str]) -> None:
        if not isinstance(x, Tensor) or x.dtype not in _DTYPES:
            raise TypeError(f"{self.name}: x must be a tensor of float32, float16 or bfloat16")
        if x.ndim == 0:
            raise ValueError(f"{self.name}: x has no dimension of time")
        if not isinstance(surrogate, Surrogate):
            raise TypeError(f"{self.name}: surrogate must be a {__name__}.Surrogate")
        if isinstance(record, str) or any(name not in self.states for name in record):
            raise ValueError(f"{self.name}: record must be a list of some of {self.states}")

    def _check_tensor(self, name: str, given: Tensor, x: Tensor) -> None:
        if given.dtype not in _DTYPES:
            raise TypeError(f"{self.name}: {name} must be float32, float16 or bfloat16")
        if given.device != x.device:
            raise ValueError(f"{self.name}: {name} is on {given.device}, but x is on {x.device}")

    def _check_table(self, name: str, given: Any, x: Tensor) -> None:
        if not isinstance(given, Tensor) or given.ndim != 1:
            raise TypeError(f"{self.name}: the table {name} must be a tensor of one dimension")
        if given.requires_grad and torch.is_grad_enabled():
            raise ValueError(f"{self.name}: the table {name} can get no gradient; detach it")
        self._check_tensor(name, given, x)

    def _check_variable(self, name: str, given: Tensor, x: Tensor) -> None:
        self._check_tensor(name, given, x)
        if given.shape == x.shape[1:]:
            return
        sizes = zip(reversed(given.shape), reversed(x.shape))
        if given.ndim >= x.ndim or any(own != 1 and own != wanted for own, wanted in sizes):
            raise ValueError(
                f"{self.name}: {name} has the shape {tuple(given.shape)}, which does not "
                f"broadcast to {tuple(x.shape[1:])}"
            )


class _Pass:
    """The arrays of one launch. Sequences take the layout of x, and the others that of x[0]."""

    def __init__(self, name: str, x: Tensor, tensors: Sequence[Tensor | None]) -> None:
        """`tensors` are the variables, the tables and the seed."""
        self.neuron = _NEURONS[name]
        count = len(self.neuron.variables)
        self.x = x if x.is_contiguous() else _laid_out(x, torch.empty_like(x))
        self._is_contiguous, self._step_shape = self.x.is_contiguous(), x.shape[1:]
        self._tables = [t if t is None else t.float().contiguous() for t in tensors[count:-1]]
        self._seed = tensors[-1]
        self._arrays: dict[int, Tensor] = {}
        for variable, given in enumerate(tensors[:count]):
            if given is not None and given.numel() == 1:
                self.add(variable, "shared", given.float())
            elif given is not None:
                self.add(variable, "each", self.as_state(given))

    def add(self, variable: int, field: str, array: Tensor) -> Tensor:
        self._arrays[len(_FIELDS) * variable + _FIELDS.index(field)] = array
        return array

    def new_state(self) -> Tensor:
        if self._is_contiguous:
            return self.x.new_empty(size=self._step_shape, dtype=torch.float32)
        return torch.empty_like(self.x[0], dtype=torch.float32)

    def as_state(self, given: Tensor) -> Tensor:
        is_plain = given.dtype == torch.float32 and given.shape == self._step_shape
        if is_plain and self._is_contiguous and given.is_contiguous():
            return given
        return _laid_out(given, self.new_state())

    def as_sequence(self, given: Tensor) -> Tensor:
        if given.stride() == self.x.stride() and given.dtype == self.x.dtype:
            return given
        return torch.empty_like(self.x).copy_(given)

    def run(self, function: Any, surrogate: int, numbers: list[float], *own: Tensor | None) -> None:
        """`own` is the output or its gradient, the gradient of x, and the checkpoints."""
        x = self.x
        if x.is_meta:
            return
        steps, neurons, device = x.shape[0], self._step_shape.numel(), x.get_device()
        inner = neurons if steps == 1 or self._is_contiguous else x.stride(0)
        addresses = [0] * (len(_FIELDS) * len(self.neuron.variables))
        for place, array in self._arrays.items():
            addresses[place] = array.data_ptr()
        tables = [
            n for t in self._tables for n in ((0, 0) if t is None else (t.data_ptr(), len(t)))
        ]
        call = self.neuron._call.pack(
            *(neurons // max(inner, 1), steps, inner),
            torch.cuda.current_stream(device).cuda_stream if x.is_cuda else 0,
            *[0 if array is None else array.data_ptr() for array in (x, *own, self._seed)],
            *addresses,
            *(x.is_cuda, _DTYPES[x.dtype], surrogate, *numbers[:2], *tables, *numbers[2:]),
        )
        with torch.cuda.device(device):
            if error := function(self.neuron._entry.name, call):
                raise RuntimeError(error.decode())


def _laid_out(given: Tensor, empty: Tensor) -> Tensor:
    """`given` if it is laid out as `empty` is, or else a copy in that."""
    is_alike = (given.shape, given.stride(), given.dtype) == (
        empty.shape,
        empty.stride(),
        empty.dtype,
    )
    return given if is_alike else empty.copy_(given)


def _forward(
    name: str,
    surrogate: int,
    numbers: list[float],
    recorded: list[int],
    x: Tensor,
    tensors: list[Tensor | None],
    final: bool,
    trains: bool,
) -> list[Tensor]:
    """Gives the output, the recorded sequences, any final states, and the checkpoints."""
    launch = _Pass(name, x, tensors)
    entry, states = launch.neuron._entry, len(launch.neuron.states)
    outputs = [torch.empty_like(launch.x)]
    outputs += [launch.add(state, "sequence", torch.empty_like(launch.x)) for state in recorded]
    outputs += [launch.add(state, "final", launch.new_state()) for state in range(states) if final]
    count = max(x.shape[0] - 1, 0) // entry.checkpoint_steps[_DTYPES[x.dtype]] if trains else 0
    checkpoints = x.new_empty(size=(count, states, *x.shape[1:]), dtype=torch.float32)
    launch.run(entry.forward, surrogate, numbers, outputs[0], None, checkpoints if trains else None)
    return [*outputs, checkpoints]


def _backward(
    name: str,
    surrogate: int,
    numbers: list[float],
    recorded: list[int],
    x: Tensor,
    tensors: list[Tensor | None],
    checkpoints: Tensor,
    grads: list[Tensor | None],
    wanted: list[int],
) -> list[Tensor]:
    """Gives the gradient of x, and for each neuron those of the `wanted` variables."""
    launch = _Pass(name, x, tensors)
    grad_output, *others = grads
    for state, grad in zip(recorded, others):
        if grad is not None:
            launch.add(state, "sequence", launch.as_sequence(grad))
    for state, grad in enumerate(others[len(recorded) :]):
        if grad is not None:
            launch.add(state, "final", launch.as_state(grad))
    own = torch.zeros_like(launch.x) if grad_output is None else launch.as_sequence(grad_output)
    grad_x = torch.empty_like(launch.x)
    results = [launch.add(index, "grad", launch.new_state()) for index in wanted]
    launch.run(launch.neuron._entry.backward, surrogate, numbers, own, grad_x, checkpoints)
    return [grad_x, *results]


# As operators, the passes are seen by torch.compile and by every tracer.
_NAMESPACE = f"cukeel_{__name__.replace('.', '_')}"
_OPERATORS = torch.library.Library(_NAMESPACE, "DEF")


def _define(kernel: Any, parameters: str) -> Any:
    name = f"run{kernel.__name__}"
    shared = "str name, int surrogate, float[] numbers, int[] recorded, Tensor x, Tensor?[] given"
    _OPERATORS.define(f"{name}({shared}, {parameters}) -> Tensor[]")
    for key in ("CPU", "CUDA", "Meta"):
        _OPERATORS.impl(name, kernel, key)
    return getattr(getattr(torch.ops, _NAMESPACE), name).default


_run_forward = _define(_forward, "bool final, bool trains")
_run_backward = _define(_backward, "Tensor checkpoints, Tensor?[] grads, int[] wanted")


class _Steps(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, settings: Any, final: bool, trains: bool, x: Tensor, *given: Any) -> Any:
        *outputs, checkpoints = _run_forward(*settings, x, list(given), final, trains)
        ctx.settings = settings
        ctx.set_materialize_grads(False)
        ctx.save_for_backward(x, checkpoints, *given)
        return tuple(outputs)

    @staticmethod
    def backward(ctx: Any, *grads: Tensor | None) -> Any:
        if torch.is_grad_enabled():
            raise NotImplementedError(f"{ctx.settings[0]} has no gradients of gradients")
        x, checkpoints, *given = ctx.saved_tensors
        wanted = [index for index in range(len(given)) if ctx.needs_input_grad[4 + index]]
        grad_x, *each = _run_backward(*ctx.settings, x, given, checkpoints, list(grads), wanted)
        found = dict(zip(wanted, each))  # torch sums each over what its variable was broadcast to.
        return None, None, None, grad_x, *[found.get(index) for index in range(len(given))]


_apply: Any = _Steps.apply


def _load() -> dict[str, Neuron]:
    here = Path(__file__)
    library = ctypes.CDLL(str(here.with_name(f"lib{here.stem}.so")))
    library.cukeel_neurons.restype = ctypes.POINTER(_Entry)
    entries = itertools.takewhile(lambda entry: entry.name, library.cukeel_neurons())
    return {neuron.name: neuron for neuron in map(Neuron, entries)}


_NEURONS = _load()
globals().update(_NEURONS)
__all__ = ["SURROGATES", "Neuron", "Outputs", "Surrogate", *_NEURONS]
