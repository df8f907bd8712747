"""Makes unmodified libraries use cukeel's kernels instead of compiling their own."""


def patch() -> None:
    """Makes lava-dl, SpikingJelly, TorchDrug and superpoint_graph use cukeel's kernels.

    A library is changed now if it is imported already, and otherwise when it is imported, here and
    in workers that multiprocessing starts later. Neither it nor PyTorch need be installed. Further
    calls do nothing.
    """
    from . import import_hook, libraries, workers  # They would delay every other first result.

    import_hook.watch(libraries.is_hooked, libraries.install)
    workers.call_at_start(patch)
