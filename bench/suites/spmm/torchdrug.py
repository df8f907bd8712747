"""TorchDrug's kernels, if its package is installed: pip install --no-deps torchdrug."""

import importlib
import importlib.util
from pathlib import Path
from typing import Any

from harness import OUTPUT_DIR, Unavailable

# The one change that its sources need: PyTorch has moved this header.
MOVED_HEADER = "ATen/SparseTensorUtils.h", "#include <ATen/native/SparseTensorUtils.h>\n"


def load() -> Any:
    """Compiles the extension without importing the package, whose other needs are many."""
    package = importlib.util.find_spec("torchdrug")
    if package is None or package.origin is None:
        raise Unavailable("it is not installed")
    folder = Path(package.origin).parent / "layers" / "functional" / "extension"
    build = OUTPUT_DIR / "torchdrug"
    header = build / MOVED_HEADER[0]
    if not header.exists():
        header.parent.mkdir(parents=True, exist_ok=True)
        header.write_text(MOVED_HEADER[1])
    try:
        return importlib.import_module("torch.utils.cpp_extension").load(
            "torchdrug_spmm",
            [str(source) for source in sorted(folder.glob("*spmm.c*"))],
            extra_cflags=["-O3", "-DCUDA_OP"],
            extra_cuda_cflags=["-O3"],
            extra_include_paths=[str(build)],
            build_directory=str(build),
        )
    except (RuntimeError, OSError, ImportError) as error:
        raise Unavailable(f"it did not build: {str(error)[-300:]}") from error
