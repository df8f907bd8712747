"""Checks reference vectors. This is also the program behind tests/check-vectors.

A family plugs in with a module vectors_<family>.py that holds a dict CHECKS, from an operation's
name to a function (device, case) that raises on a mismatch. `case` maps each name in the file to
its array, or to a Python number where that array is 0-d.
"""

import argparse
import functools
import importlib
import subprocess
import sys
from pathlib import Path

import devices
import library
import numpy as np

HERE = Path(__file__).resolve().parent


@functools.cache
def checks():
    modules = [importlib.import_module(path.stem) for path in sorted(HERE.glob("vectors_*.py"))]
    return {name: check for module in modules for name, check in module.CHECKS.items()}


def find(folder):
    return sorted(folder.rglob("*.npz"))


def check_file(path, device):
    operations = [name for name in checks() if f"{path.stem}_".startswith(f"{name}_")]
    if not operations:
        raise ValueError(f"unknown operation; a name starts with one of {', '.join(checks())}")
    with np.load(path, allow_pickle=False) as file:
        case = {name: array if array.ndim else array.item() for name, array in file.items()}
    checks()[max(operations, key=len)](device, case)


def main():
    parser = argparse.ArgumentParser(
        prog="tests/check-vectors", description="Checks the kernels against every .npz under DIR."
    )
    parser.add_argument("folder", metavar="DIR", type=Path)
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    options = parser.parse_args()
    if not options.folder.is_dir():
        parser.error(f"{options.folder} is not a folder")
    paths = find(options.folder)
    if not paths:
        print(f"There is no .npz file under {options.folder}.\n0 passed, 0 failed")
        return 1

    try:
        library.load()
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"The kernels could not be built or loaded: {error}\n0 passed, {len(paths)} failed")
        return 1
    device = devices.GPU if options.device == "cuda" else devices.CPU
    if device.is_cuda and library.why_no_gpu():
        print(f"--device cuda: {library.why_no_gpu()}\n0 passed, {len(paths)} failed")
        return 1

    failed = 0
    for path in paths:
        try:
            check_file(path, device)
        except Exception as error:
            failed += 1
            cause = f"it has no array {error}" if isinstance(error, KeyError) else error
            print(f"FAILED {path}: {cause}")
    print(f"{len(paths) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
