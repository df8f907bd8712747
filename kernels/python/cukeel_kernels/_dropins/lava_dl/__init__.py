"""What changes in each of lava-dl's modules."""

from __future__ import annotations

from types import ModuleType
from typing import Any

from .capture import hold_buffers, refusing_carried_spikes
from .cuba import fuse_blocks
from .cuba import fuse_neuron as fuse_neuron
from .extensions import replace_delay, replace_extension
from .synapses import flatten_dense, fuse_rounding
from .waits import make_tensors_in_place


def adapt_filter(module: ModuleType) -> None:
    replace_extension(module)
    make_tensors_in_place(module)


def adapt_delay(module: ModuleType) -> None:
    replace_delay(module)
    make_tensors_in_place(module)


def adapt_delta(module: ModuleType) -> None:
    hold_buffers(module.Delta)
    make_tensors_in_place(module)


def adapt_sigma(module: ModuleType) -> None:
    hold_buffers(module.Sigma)


def adapt_norms(module: ModuleType) -> None:
    hold_buffers(module.MeanOnlyBatchNorm)
    hold_buffers(module.WgtScaleBatchNorm)


def adapt_neurons(module: ModuleType) -> None:
    hold_buffers(module.Neuron)
    fuse_rounding(module)


def adapt_synapses(module: ModuleType) -> None:
    make_tensors_in_place(module, module.Pool)
    flatten_dense(module)


def adapt_blocks(module: Any) -> None:
    recurrent = module.AbstractRecurrent, module.AbstractKWTA
    for block in recurrent:
        hold_buffers(block)
    make_tensors_in_place(module, *recurrent)
    module.step_delay = refusing_carried_spikes(module.step_delay)
    fuse_blocks(module)
