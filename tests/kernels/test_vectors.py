import subprocess

import library
import numpy as np
import pytest
import vectors

FOLDER = library.ROOT / "tests" / "vectors"


@pytest.mark.parametrize("path", vectors.find(FOLDER), ids=lambda path: path.stem)
def test_vector(path, device):
    vectors.check_file(path, device)


def check_vectors(folder):
    command = [library.ROOT / "tests" / "check-vectors", folder]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    return result.returncode, result.stdout


def test_command_passes_good_vectors():
    assert check_vectors(FOLDER / "shift") == (0, "26 passed, 0 failed\n")


def test_command_fails_an_empty_folder(tmp_path):
    status, output = check_vectors(tmp_path)
    assert status == 1
    assert "no .npz file" in output


def test_command_fails_each_bad_file_by_name(tmp_path):
    case = dict(np.load(FOLDER / "shift" / "fir_k9.npz"))
    nested = tmp_path / "a" / "b"
    nested.mkdir(parents=True)
    np.savez(nested / "fir_good.npz", **case)
    np.savez(nested / "fir_wrong.npz", **case | {"y": case["y"] + 0.01})
    np.savez(nested / "fir_nan.npz", **case | {"y": case["y"] * np.nan})
    np.savez(nested / "fir_incomplete.npz", x=case["x"])
    np.savez(nested / "firm_unknown.npz", **case)
    (nested / "fir_unreadable.npz").write_text("not an archive")

    status, output = check_vectors(tmp_path)
    assert status == 1
    assert output.endswith("1 passed, 5 failed\n")
    assert "firm_unknown.npz: unknown operation" in output
    assert "fir_good" not in output
