"""One clock for every contender on the GPU. PyTorch supplies the memory, streams and events."""

import ctypes
import statistics
import time
from collections.abc import Callable

from . import Report, Unavailable

try:
    ctypes.CDLL("libcuda.so.1")
except OSError:
    raise Unavailable("this machine has no NVIDIA GPU driver") from None
try:
    import torch  # type: ignore[import-not-found, unused-ignore]
except ImportError:
    raise Unavailable("GPU suites need PyTorch with CUDA: pip install torch") from None
if not torch.cuda.is_available():
    raise Unavailable(f"PyTorch {torch.__version__} sees no usable GPU")

__all__ = ["Gpu", "torch"]

WARM_UP_CALLS = 2
TIMED_CALLS = 15
# Flushing also keeps the GPU busy while Python queues the call, so that launch gaps are not timed.
FLUSH_PASSES = 10
# No number is enough for a call that waits for the GPU.
MOST_FLUSH_PASSES = 80
LEAST_CALLS_IN_A_TURN = 5
TURN_SECONDS = 0.01
LEAST_TURNS = 3
ALL_TURNS_SECONDS = 1.0
YARDSTICK_BYTES = 2**30


class Gpu:
    """The current device. Making one seeds PyTorch and names the card in the report."""

    def __init__(self, report: Report) -> None:
        torch.manual_seed(0)
        card = torch.cuda.get_device_properties(torch.cuda.current_device())
        self._flush = torch.empty(card.L2_cache_size, dtype=torch.int32, device="cuda")

        source = torch.rand(YARDSTICK_BYTES // 4, device="cuda")
        destination = torch.empty_like(source)
        self._bytes_per_us = 2 * YARDSTICK_BYTES / self.time(lambda: destination.copy_(source))
        report.machine = (
            f"{card.name}, PyTorch {torch.__version__}; "
            f"a device copy moves {self._bytes_per_us / 1000:,.0f} GB/s"
        )

    def time(self, call: Callable[[], object]) -> float:
        """Median GPU microseconds of what `call` queues on the current stream, from a cold L2."""
        samples: list[float] = []
        passes = FLUSH_PASSES
        while len(samples) < WARM_UP_CALLS + TIMED_CALLS:
            start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
            for _ in range(passes):
                self._flush.zero_()
            start.record()
            call()
            stop.record()
            host_was_late = start.query()
            stop.synchronize()
            if host_was_late and passes < MOST_FLUSH_PASSES:
                passes *= 2
            else:
                samples.append(1000 * float(start.elapsed_time(stop)))
        return statistics.median(samples[WARM_UP_CALLS:])

    def wall_time(self, call: Callable[[], object]) -> float:
        """Median microseconds from making the call on an idle GPU to its completion."""
        return statistics.median(_wall_samples(call, TIMED_CALLS, 0))

    def in_turns(self, calls: dict[str, Callable[[], object]]) -> dict[str, float]:
        """Wall times. The host's speed drifts, so no contender gets a long stretch to itself."""
        for call in calls.values():  # A first call may compile.
            call()
        samples: dict[str, list[float]] = {name: [] for name in calls}
        end, turns = time.perf_counter() + ALL_TURNS_SECONDS, 0
        while (turns := turns + 1) <= LEAST_TURNS or time.perf_counter() < end:
            for name, call in calls.items():
                samples[name] += _wall_samples(call, LEAST_CALLS_IN_A_TURN, TURN_SECONDS)
        return {name: statistics.median(each) for name, each in samples.items()}

    def copy_time(self, moved_bytes: int) -> float:
        """Microseconds to move this many bytes, reads plus writes, at a large copy's rate."""
        return moved_bytes / self._bytes_per_us


def _wall_samples(call: Callable[[], object], count: int, seconds: float) -> list[float]:
    """Goes on until it has that many, and that much time has passed."""
    samples: list[float] = []
    end = time.perf_counter() + seconds
    while len(samples) < WARM_UP_CALLS + count or time.perf_counter() < end:
        torch.cuda.synchronize()
        start = time.perf_counter()
        call()
        torch.cuda.synchronize()
        samples.append(1e6 * (time.perf_counter() - start))
    return samples[WARM_UP_CALLS:]
