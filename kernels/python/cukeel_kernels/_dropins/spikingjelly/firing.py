"""A spike and its reset alone, for the nodes whose potential torch computes.

These replace only a few of torch's calls, so they gain on a small input only by the LIF kernels,
whose call costs the host least.
"""

from __future__ import annotations

from typing import Any

from cukeel_kernels.torch import Lif

from .request import usual_surrogate


def bare_neuron(surrogate: Any, threshold: Any, v_reset: Any, detach_reset: bool) -> Lif | None:
    """An IF neuron whose first potential is its input, if one fits."""
    usual = usual_surrogate(surrogate)
    starts_at_0 = v_reset is None or (type(v_reset) is float and v_reset == 0)
    if usual and starts_at_0 and type(threshold) is float:
        return Lif(None, True, threshold, v_reset, detach_reset, *usual)
    return None
