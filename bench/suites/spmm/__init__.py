"""cukeel::spmm in float32 with 32-bit indices. Results are checked against the peers'."""

import warnings

from harness import Report, Unavailable
from harness.gpu import Gpu

from . import dense_blocks, halves, relational, segments, torchdrug
from .products import Products


def run(report: Report) -> None:
    warnings.filterwarnings("ignore", "Sparse (CSR tensor support|invariant checks)")
    try:
        peer = torchdrug.load()
    except Unavailable as reason:
        report.note(f"TorchDrug was not timed: {reason}")
        peer = None
    gpu = Gpu(report)
    Products(report, gpu, peer).run()
    halves.run(report, gpu)
    dense_blocks.run(report, gpu)
    relational.run(report, gpu, peer)
    segments.run(report, gpu)
