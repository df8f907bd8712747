"""Which module of which library gets which adapter, and the releases that this is known to suit."""

from __future__ import annotations

import importlib
import warnings
from types import ModuleType

_SLAYER = "lava.lib.dl.slayer"
_JELLY = "spikingjelly.activation_based"

# A library's package: its distribution and versions. superpoint_graph has no releases.
_RELEASES = {
    _SLAYER: ("lava-dl", ("0.4.0", "0.5.0", "0.6.0", "0.7.0.dev0")),
    "spikingjelly": (
        "spikingjelly",
        ("0.0.0.0.14", "2.0.0.dev1", "2.0.0.dev2", "2.0.0rc1", "2.0.0"),
    ),
    "torch_geometric": ("torch-geometric", ("2.6.1", "2.7.0", "2.8.0.post1", "2.8.1")),
    "torchdrug": ("torchdrug", ("0.2.1",)),
}

# A library's module: the function of this package that changes it. They are given by name because
# their files import PyTorch, which must wait until the library does.
_ADAPTERS = {
    f"{_SLAYER}.neuron.dynamics.leaky_integrator": "lava_dl.replace_extension",
    f"{_SLAYER}.neuron.dynamics.resonator": "lava_dl.replace_extension",
    f"{_SLAYER}.neuron.dynamics.adaptive_threshold": "lava_dl.replace_extension",
    f"{_SLAYER}.neuron.dynamics.adaptive_phase_th": "lava_dl.replace_extension",
    f"{_SLAYER}.neuron.dynamics.adaptive_resonator": "lava_dl.replace_extension",
    f"{_SLAYER}.utils.time.shift": "lava_dl.replace_extension",
    f"{_SLAYER}.utils.filter.conv": "lava_dl.adapt_filter",
    f"{_SLAYER}.utils.recurrent": "lava_dl.make_tensors_in_place",
    f"{_SLAYER}.spike.spike": "lava_dl.make_tensors_in_place",
    f"{_SLAYER}.spike.complex": "lava_dl.make_tensors_in_place",
    f"{_SLAYER}.axon.delay": "lava_dl.adapt_delay",
    f"{_SLAYER}.axon.delta": "lava_dl.adapt_delta",
    f"{_SLAYER}.dendrite.sigma": "lava_dl.adapt_sigma",
    f"{_SLAYER}.synapse.layer": "lava_dl.adapt_synapses",
    f"{_SLAYER}.neuron.norm": "lava_dl.adapt_norms",
    f"{_SLAYER}.neuron.base": "lava_dl.adapt_neurons",
    f"{_SLAYER}.neuron.cuba": "lava_dl.fuse_neuron",
    f"{_SLAYER}.block.base": "lava_dl.adapt_blocks",
    f"{_JELLY}.functional.neuron": "spikingjelly.version_2.replace_functions",
    f"{_JELLY}.auto_cuda.neuron_kernel": "spikingjelly.version_0.replace_functions",
    f"{_JELLY}.neuron": "spikingjelly.nodes.replace_methods",
    "torch_geometric.nn.conv": "pyg.propagate.replace_methods",
    "torch_geometric.nn.conv.gcn_conv": "pyg.normalisation.replace_function",
    "torchdrug.layers.functional.spmm": "torchdrug.replace_products",
    "torchdrug.utils.torch": "torchdrug.replace_sparse_constructor",
    "ecc.cuda_kernels": "superpoint_graph.replace_aggregation",
}


def is_hooked(module_name: str) -> bool:
    name = _listed_name(module_name)
    return name in _RELEASES or name in _ADAPTERS


def install(module: ModuleType) -> None:
    name = _listed_name(module.__name__)
    if name in _RELEASES:
        _check_version(*_RELEASES[name])
        return
    file, _, function = _ADAPTERS[name].rpartition(".")
    adapter = getattr(importlib.import_module(f".{file}", __package__), function)
    try:
        adapter(module)
    except AttributeError as error:
        _warn(f"{module.__name__} keeps its own kernels, as it is not the expected code: {error}")


def _listed_name(module_name: str) -> str:
    # superpoint_graph is a folder to copy, and imports `ecc` both alone and below `learning`.
    return "ecc.cuda_kernels" if module_name.endswith(".ecc.cuda_kernels") else module_name


def _check_version(distribution: str, known: tuple[str, ...]) -> None:
    from importlib import metadata  # It takes longer to import than the rest of the package.

    try:
        version = metadata.version(distribution)
    except metadata.PackageNotFoundError:
        version = "of unknown version"
    if version not in known:
        _warn(
            f"the drop-in was not checked against {distribution} {version}, only against "
            f"{', '.join(known)}. It is used where it fits; compare a result with the CPU's."
        )


def _warn(message: str) -> None:
    warnings.warn(f"cukeel_kernels: {message}", RuntimeWarning, stacklevel=2)
