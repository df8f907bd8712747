"""An installed SpikingJelly as a peer: pip install spikingjelly==2.0.0.dev1 cupy-cuda13x

That release has both the Triton and the CuPy back end.
"""

import importlib
import importlib.metadata
import importlib.util
from collections.abc import Callable
from functools import partial
from typing import Any

from harness import Report

TRITON = "SpikingJelly Triton"
CUPY = "SpikingJelly CuPy"

# (x, v_init) -> spike
Lif = Callable[[Any, Any], Any]


def back_ends(report: Report, tau: float) -> dict[str, Lif]:
    """The LIF of each back end that is there, with a hard reset and the sigmoid surrogate."""
    if not importlib.util.find_spec("spikingjelly"):
        report.note("SpikingJelly is not installed, so the targets against it are unmeasured.")
        return {}
    functional = importlib.import_module("spikingjelly.activation_based.functional")
    surrogate = importlib.import_module("spikingjelly.activation_based.surrogate").Sigmoid()
    version = importlib.metadata.version("spikingjelly")

    def spikes(function: Any, x: Any, v_init: Any) -> Any:
        return function(x, v_init, tau, True, 1.0, 0.0, surrogate, False, False)[0]

    found: dict[str, Lif] = {}
    for name, package in ((TRITON, "triton"), (CUPY, "cupy")):
        function = getattr(functional, f"lif_multi_step_{package}", None)
        if function and importlib.util.find_spec(package):
            found[name] = partial(spikes, function)
        else:
            report.note(f"{name} is unmeasured: it needs {package} and release 2.0.0.dev1.")
    report.note(f"SpikingJelly {version}.")
    return found
