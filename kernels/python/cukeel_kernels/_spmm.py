"""TorchDrug's generalized sparse products.

`indices` is [2, entries] for spmm and [3, entries] for rspmm: rows, columns and relations, or with
`transpose` columns, rows and relations. Entries may come in any order, and each sends a message of
its own, also if it repeats another. With a 16-bit x all arithmetic is in float32, and the values
may be float32 too.
"""

from __future__ import annotations

from . import _library
from ._calls import Array, begin
from ._plan_cache import (
    INDEX_DTYPES,
    SMALL,
    Frozen,
    array_of,
    find_plan,
    is_frozen,
    is_worth_a_plan,
)

FLOAT_DTYPES = ("float32", "float64", "float16", "bfloat16")
SUMS = ("add", "mean")
_REDUCTIONS = ("add", "min", "max", "mean")
_COMBINATIONS = ("mul", "add")


def spmm_forward(
    indices: Array | Frozen,
    values: Array | None,
    x: Array,
    *,
    rows: int | None = None,
    reduce: str = "add",
    combine: str = "mul",
    transpose: bool = False,
    need_backward: bool = True,
) -> Array:
    """y[row] = reduce, over the row's entries, of combine(value, x[column]).

    y has `rows` rows, or as many as x. Without need_backward, a new plan costs half as much. For a
    sum or mean with mul, `values` may be None, which stands for ones.
    """
    product = _Product("spmm", "x", x, indices, values, None, reduce, combine, transpose)
    return product.forward(rows, need_backward)


def rspmm_forward(
    indices: Array | Frozen,
    values: Array,
    relation: Array,
    x: Array,
    *,
    rows: int | None = None,
    reduce: str = "add",
    combine: str = "mul",
    transpose: bool = False,
    need_backward: bool = True,
) -> Array:
    """As spmm_forward, of value * combine(relation[the entry's relation], x[column])."""
    product = _Product("rspmm", "x", x, indices, values, relation, reduce, combine, transpose)
    return product.forward(rows, need_backward)


def spmm_backward(
    grad_y: Array,
    y: Array | None,
    indices: Array | Frozen,
    values: Array | None,
    x: Array | None,
    *,
    columns: int | None = None,
    reduce: str = "add",
    combine: str = "mul",
    transpose: bool = False,
    need_values: bool = True,
    need_x: bool = True,
) -> tuple[Array | None, Array | None]:
    """Gives the gradients of values and x. Only min and max need y.

    For the gradient of x alone, add and mean need no x either, but only its length as `columns`.
    """
    lead = ("grad_y", grad_y) if x is None else ("x", x)
    product = _Product("spmm_backward", *lead, indices, values, None, reduce, combine, transpose)
    grad_values, _, grad_x = product.backward(grad_y, y, columns, need_values, False, need_x)
    return grad_values, grad_x


def rspmm_backward(
    grad_y: Array,
    y: Array | None,
    indices: Array | Frozen,
    values: Array,
    relation: Array,
    x: Array | None,
    *,
    columns: int | None = None,
    reduce: str = "add",
    combine: str = "mul",
    transpose: bool = False,
    need_values: bool = True,
    need_relation: bool = True,
    need_x: bool = True,
) -> tuple[Array | None, Array | None, Array | None]:
    """Gives the gradients of values, relation and x, and needs what spmm_backward does."""
    lead = ("grad_y", grad_y) if x is None else ("x", x)
    product = _Product(
        "rspmm_backward", *lead, indices, values, relation, reduce, combine, transpose
    )
    return product.backward(grad_y, y, columns, need_values, need_relation, need_x)


def size_class(*extents: int) -> list[int] | None:
    """The largest extents that share a workspace's size with these, if the graph is small."""
    if min(extents) < 1 or max(extents) >= SMALL:
        return None
    return [2 ** extent.bit_length() - 1 for extent in extents]


class _Product:
    """The checked arguments that both directions of both products share."""

    def __init__(
        self,
        operation: str,
        lead_name: str,
        lead: Array,
        indices: Array | Frozen,
        values: Array | None,
        relation: Array,
        reduce: str,
        combine: str,
        transpose: bool,
    ) -> None:
        self.call = call = begin(operation, lead_name, lead)
        self.dtype = dtype = call.matrix(lead_name, lead, FLOAT_DTYPES)
        self.x: Array = call.contiguous(lead) if lead_name == "x" else None
        self.features = lead.shape[1]
        is_relational = operation.startswith("rspmm")

        self.indices = indices = array_of(indices)
        call.check("indices", indices, INDEX_DTYPES)
        axes = 3 if is_relational else 2
        shape = indices.shape
        if len(shape) != 2 or shape[0] != axes:
            raise call.error(f"indices has shape {list(shape)}; it must be [{axes}, entries]")
        self.entries = shape[1]

        self.reduce = call.choice("reduce", reduce, _REDUCTIONS)
        self.combine = call.choice("combine", combine, _COMBINATIONS)
        self.weight_dtype = "float64" if dtype == "float64" else "float32"
        self.values: Array = None
        if values is None and (is_relational or reduce not in SUMS or combine != "mul"):
            cause = "values is None, which only spmm takes, with mul and with add or mean"
            raise call.error(cause, TypeError)
        if values is not None:
            allowed = dict.fromkeys((dtype, self.weight_dtype))
            self.values_dtype = call.check("values", values, allowed, (self.entries,))
            self.values = self._converted(values, self.weight_dtype)

        self.relation: Array = None
        if is_relational:
            call.matrix("relation", relation, (dtype,))
            shape = relation.shape[0], self.features
            self.relation = call.input("relation", relation, dtype, shape)
            if relation.shape[0] == 0 and self.entries != 0:
                raise call.error("relation has no rows, but there are entries")
        self.transpose = bool(transpose)

    def forward(self, rows: int | None, need_backward: bool) -> Array:
        columns = self.x.shape[0]
        rows = columns if rows is None else self.call.count("rows", rows)
        y = self.call.empty((rows, self.features), self.dtype)
        self._launch("spmm", rows, columns, need_backward, y=y)
        return y

    def backward(
        self,
        grad_y: Array,
        y: Array | None,
        columns: int | None,
        need_values: bool,
        need_relation: bool,
        need_x: bool,
    ) -> tuple[Array | None, Array | None, Array | None]:
        call, dtype, is_sum = self.call, self.dtype, _REDUCTIONS[self.reduce] in SUMS
        need_values = need_values and self.values is not None
        if self.x is not None:
            columns = self.x.shape[0]
        elif columns is None or need_values or need_relation or not is_sum:
            raise call.error(
                "x is None; only the gradient of x under add or mean can do with `columns` instead",
                TypeError,
            )
        else:
            columns = call.count("columns", columns)
        call.matrix("grad_y", grad_y, (dtype,))
        shape = grad_y.shape[0], self.features
        grad_y = call.input("grad_y", grad_y, dtype, shape)
        y = None if is_sum else call.input("y", y, dtype, shape)
        grad_values = call.empty(self.values.shape, self.weight_dtype) if need_values else None
        grad_relation = call.empty(self.relation.shape, dtype) if need_relation else None
        grad_x = call.empty((columns, self.features), dtype) if need_x else None
        gradients = {"grad_values": grad_values, "grad_x": grad_x, "grad_relation": grad_relation}
        self._launch("spmm_backward", shape[0], columns, True, y=y, grad_y=grad_y, **gradients)
        if need_values:
            grad_values = self._converted(grad_values, self.values_dtype)
        return grad_values, grad_relation, grad_x

    def _converted(self, per_entry: Array, dtype: str) -> Array:
        if self.values_dtype == self.weight_dtype:
            return self.call.contiguous(per_entry)
        converted = self.call.empty(per_entry.shape, dtype)
        self.call.assign(converted, per_entry)
        return converted

    def _may_use_tensor_cores(self) -> bool:
        """Not for a plain tensor, whose results would change at the call that keeps its plan."""
        is_narrow = (
            self.weight_dtype != self.dtype and self.relation is None and self.values is not None
        )
        is_large = self.entries >= SMALL and self.call.device >= 0
        return is_narrow and is_large and is_frozen(self.call, self.indices)

    def _launch(
        self, function: str, rows: int, columns: int, for_backward: bool, **arrays: Array
    ) -> None:
        call = self.call
        if call.is_abstract:
            return
        relations = 0 if self.relation is None else self.relation.shape[0]
        extents = {"entries": self.entries, "rows": rows, "columns": columns}
        extents |= {"relations": relations, "transpose": self.transpose}
        dense = {"dtype": _library.DTYPES[self.dtype], "features": self.features}
        if is_worth_a_plan(call, self.indices):
            extents["tensor_cores"] = tensor_cores = self._may_use_tensor_cores()
            plan = find_plan(call, "sparse", self.indices, extents, for_backward or tensor_cores)
            matrix = {"plan": plan.handle, "workspace": plan.workspace(call, function, **dense)}
        else:
            function += "_once"
            matrix = {**extents, "structure": call.contiguous(self.indices)}
            if largest := size_class(self.entries, rows, columns):
                extents |= zip(("entries", "rows", "columns"), largest)
            matrix["workspace"] = call.workspace(function, **extents, **dense)
        call.launch(
            function,
            **matrix,
            **dense,
            values=self.values,
            unweighted=self.values is None,
            x=self.x,
            relation=self.relation,
            reduce=self.reduce,
            combine=self.combine,
            **arrays,
        )
