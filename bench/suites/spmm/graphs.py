"""Random graphs with the sizes and degree distributions of well-known data sets."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from harness.gpu import torch

Tensor = Any
Draw = Callable[[int], Tensor]


@dataclass
class Graph:
    """Square, with entries sorted and distinct and 32-bit indices."""

    nodes: int
    rows: Tensor
    columns: Tensor
    values: Tensor
    relations: int = 0
    relation_indices: Tensor = None

    def __post_init__(self) -> None:
        every_row = torch.arange(self.nodes + 1, dtype=torch.int32, device="cuda")
        self.offsets = torch.searchsorted(self.rows, every_row, out_int32=True)

    def features(self, count: int) -> Tensor:
        return torch.randn(self.nodes, count, device="cuda")

    def transposed(self) -> "Graph":
        rows, order = self.columns.sort(stable=True)
        return Graph(self.nodes, rows, self.rows[order], self.values[order])

    def csr(self) -> Tensor:
        shape = (self.nodes, self.nodes)
        return torch.sparse_csr_tensor(self.offsets, self.columns, self.values, shape)

    def coo(self) -> Tensor:
        axes = 3 if self.relations else 2
        indices = torch.stack([self.rows, self.columns, self.relation_indices][:axes]).long()
        shape = (self.nodes, self.nodes, self.relations)[:axes]
        return torch.sparse_coo_tensor(indices, self.values, shape, is_coalesced=True)


def power_law(limit: int, exponent: float, start: int) -> Draw:
    """Draws indices whose weights are (rank + start) ** -exponent, with ranks shuffled."""
    weights = torch.arange(start, start + limit, dtype=torch.float64, device="cuda") ** -exponent
    bounds = (weights[torch.randperm(limit, device="cuda")] / weights.sum()).cumsum(0)[:-1]
    return lambda count: torch.searchsorted(
        bounds, torch.rand(count, dtype=torch.float64, device="cuda")
    )


def from_keys(nodes: int, keys: Tensor, relations: int = 0) -> Graph:
    """A key is an entry's place in the dense [nodes, nodes, relations] array."""
    cells = keys // max(relations, 1)
    values = torch.randn(len(keys), device="cuda")
    relation_indices = (keys % relations).int() if relations else None
    rows, columns = (cells // nodes).int(), (cells % nodes).int()
    return Graph(nodes, rows, columns, values, relations, relation_indices)


def skewed(nodes: int, entries: int, exponent: float, start: int, relations: int = 0) -> Graph:
    rows, columns = (power_law(nodes, exponent, start) for _ in range(2))
    kinds = power_law(max(relations, 1), 1, 5)
    keys = torch.empty(0, dtype=torch.int64, device="cuda")
    while missing := entries - len(keys):
        drawn = (rows(missing) * nodes + columns(missing)) * max(relations, 1) + kinds(missing)
        keys = torch.cat([keys, drawn]).unique()
    return from_keys(nodes, keys, relations)


def uniform(nodes: int, degree: int) -> Graph:
    # Adding 0, 1, 2, ... to sorted draws makes them distinct.
    draws = torch.randint(nodes - degree + 1, (nodes, degree), device="cuda").sort().values
    columns = draws + torch.arange(degree, device="cuda")
    return from_keys(nodes, (torch.arange(nodes, device="cuda")[:, None] * nodes + columns).ravel())


def communities(nodes: int, size: int, density: float) -> Graph:
    """Dense blocks along the diagonal, and eight entries in each row that lead anywhere."""
    rows, places = (torch.rand(nodes, size, device="cuda") < density).nonzero().T
    outside = uniform(nodes, 8)
    keys = (
        rows * nodes + rows // size * size + places,
        outside.rows.long() * nodes + outside.columns,
    )
    return from_keys(nodes, torch.cat(keys).unique())


def star(nodes: int) -> Graph:
    """One full row; all the others are empty."""
    return from_keys(nodes, torch.arange(nodes, device="cuda"))


def knowledge_graph() -> Graph:
    return skewed(14_541, 544_230, 0.66, 1, relations=474)


STANDARD: dict[str, Callable[[], Graph]] = {
    "citation": lambda: skewed(169_343, 1_166_243, 0.73, 1),
    "social": lambda: skewed(232_965, 50_000_000, 0.5, 6),
    "uniform": lambda: uniform(1_000_000, 16),
}
