"""What the suites share. A suite is a module or package in bench/suites with `run(report)`.

GPU suites also import `harness.gpu`, which raises Unavailable where it cannot work.
"""

from pathlib import Path

from .report import Report

__all__ = ["BENCH_DIR", "OUTPUT_DIR", "Report", "Unavailable"]

BENCH_DIR = Path(__file__).resolve().parent.parent
OUTPUT_DIR = BENCH_DIR.parent / "build" / "bench"


class Unavailable(Exception):
    """This machine lacks something that the suite needs."""
