"""A random sparse product, checked against the dense one, and which kernels it takes."""

import cukeel_kernels.torch as ops
import torch
from torch.testing import assert_close


class Graph:
    def __init__(self, device, nodes=30, entries=200):
        self.indices = torch.randint(nodes, (2, entries), device=device)
        self.values = 1 + torch.rand(entries, device=device)
        self.x = torch.rand(nodes, 5, device=device)

    def dense(self, indices=None):
        indices = self.indices if indices is None else indices
        matrix = self.x.new_zeros(len(self.x), len(self.x))
        return matrix.index_put(tuple(indices), self.values.detach(), accumulate=True)

    def product(self, indices=None):
        return ops.spmm(self.indices if indices is None else indices, self.values, self.x)

    def check(self, indices=None):
        y = self.product(indices)
        assert_close(y, self.dense(indices) @ self.x, rtol=1e-5, atol=1e-5)
        return y


def kernel_names(call):
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        call()
        torch.cuda.synchronize()
    return " ".join(event.name for event in profile.events())
