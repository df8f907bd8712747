"""The quickest expressions that make a replay's new arrays from its arguments.

torch is slow to parse keywords, and any of its functions is quicker the second time than the first.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any

from torch import Tensor


def expressions(
    new: Mapping[str, Tensor],
    given: Mapping[str, Tensor],
    lengths: Mapping[str, str],
    known: dict[str, Any],
) -> list[str]:
    """`lengths` names the variable that is an array's length. `known` receives what they need."""
    models = {_form(it): name for name, it in given.items()}
    if not lengths and all(_form(it) in models for it in new.values()):
        return [f"torch.empty_like({models[_form(it)]})" for it in new.values()]
    return [_by_size(name, it, given, lengths.get(name), known) for name, it in new.items()]


def _form(array: Tensor) -> Hashable:
    return array.shape, array.stride(), array.dtype


def _by_size(
    name: str, array: Tensor, given: Mapping[str, Tensor], length: str | None, known: dict[str, Any]
) -> str:
    lead = next(iter(given))
    if name == "workspace":  # Any dtype will do.
        known["words"] = -(-len(array) // given[lead].element_size())
        return f"{lead}.new_empty(words)"

    known[f"{name}_shape"] = tuple(array.shape[1:] if length else array.shape)
    sizes = f"{length}, *{name}_shape" if length else f"*{name}_shape"
    # With an axis of one element or none, a contiguous array could have other strides.
    has_usual_strides = array.is_contiguous() and min(array.shape, default=0) > 1
    for model, it in given.items():
        if has_usual_strides and it.dtype == array.dtype:
            return f"{model}.new_empty({sizes})"
    known |= {f"{name}_strides": array.stride(), f"{name}_dtype": array.dtype}
    return f"{lead}.new_empty_strided([{sizes}], {name}_strides, dtype={name}_dtype)"
