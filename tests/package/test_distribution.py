"""cukeel as pip installs it."""

import re
import shutil
import zipfile
from pathlib import Path

import pytest
from user import DEVICE, PIP, REPO, fail, git_repository, run, unpack, write_project

VERSION = re.search(r"[\d.]+", (REPO / "modules/version.cmake").read_text())[0]


@pytest.fixture
def without_tools(tmp_path):
    """A PATH that has the system's programs, except for CMake, Ninja and Python."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for program in Path("/usr/bin").iterdir():
        if not program.name.startswith(("cmake", "ninja", "python")):
            (folder / program.name).symlink_to(program)
    return folder


def test_the_wheel_holds_what_a_prefix_holds_and_nothing_compiled(wheel, tmp_path):
    assert wheel.name == f"cukeel-{VERSION}-py3-none-any.whl"
    run("cmake", "-S", REPO, "-B", tmp_path / "build", "-DBUILD_TESTING=OFF")
    run("cmake", "--install", tmp_path / "build", "--prefix", tmp_path)
    installed = {str(p.relative_to(tmp_path)) for p in tmp_path.glob("share/**/*") if p.is_file()}
    with zipfile.ZipFile(wheel) as archive:
        packed = {name.partition(".data/data/")[2] for name in archive.namelist()}
        assert not any(archive.read(name).startswith(b"\x7fELF") for name in archive.namelist())
    assert packed - {"", "share/cukeel/installed-by-pip"} == installed
    for folder in ("modules", "templates"):
        for path in (REPO / folder).rglob("*"):
            if path.is_file() and "__pycache__" not in path.parts:
                assert f"share/cukeel/{path.relative_to(REPO)}" in packed
    assert not any("kernels/python" in name for name in packed)


def test_the_command_needs_no_activation_and_may_be_linked(venv, without_tools, tmp_path):
    (tmp_path / "link").symlink_to(venv / "bin/cukeel")
    bare = {"PATH": without_tools, "PYTHONHOME": "/gone", "cwd": tmp_path}
    assert run(tmp_path / "link", "--version", **bare) == f"cukeel {VERSION}\n"
    assert "Did you mean doctor" in fail(tmp_path / "link", "docter", status=2, **bare)
    run(tmp_path / "link", "new", "kernels", "--template", "python", **bare)
    assert not list(tmp_path.glob("kernels/**/__pycache__"))


def test_a_verb_in_python_gets_the_environments_own(venv, without_tools, tmp_path):
    (tmp_path / "log").write_text("nvcc fatal   : Unsupported gpu architecture 'compute_89'\n")
    assert "arch-too-new" in run(
        venv / "bin/cukeel", "explain", tmp_path / "log", PATH=without_tools
    )


@pytest.mark.parametrize("signals", ["--default-signal", "--ignore-signal=PIPE,HUP"])
def test_run_keeps_the_process_its_signals_and_its_environment(venv, signals):
    def state(*launcher):
        report = 'echo same=$(($$ == PID)); grep -E "^Sig(Ign|Blk)" /proc/self/status; env'
        start = ["env", signals, "sh", "-c", 'PID=$$ exec "$@"', "sh"]
        output = run(*start, *launcher, "sh", "-c", report, LANG="C", LC_ALL=None, LC_CTYPE=None)
        # Both name the process.
        return [line for line in output.splitlines() if not re.match("PID=|_CUKEEL_MEMORY=", line)]

    arguments = ["run", "--quiet", "--ignore-torch", "--"]
    installed = state(venv / "bin/cukeel", *arguments)
    assert installed[:3] == state()[:3]
    assert installed[0] == "same=1"
    assert sorted(installed) == sorted(state(REPO / "bin/cukeel", *arguments))


def test_it_shadows_no_tool_and_fetches_cmake_where_there_is_none(venv, without_tools, tmp_path):
    assert [path.name for path in venv.glob("bin/[cn]*")] == ["cukeel"]
    bare = {"PATH": without_tools, "CUKEEL_CACHE_DIR": tmp_path / "cache"}
    doctor = [venv / "bin/cukeel", "doctor"]
    assert "[build-prereq-missing] CMake" in fail(*doctor, CUKEEL_INSTALL_TOOLKIT="OFF", **bare)
    assert "cukeel: fetching CMake" in run(*doctor, **bare)
    assert "fetching" not in run(*doctor, **bare)
    next(tmp_path.glob("cache/build-tools-v1/*/cmake/data/bin/cmake")).write_bytes(b"")
    assert "cukeel: fetching CMake" in run(*doctor, **bare)


def test_the_api_works_wherever_pip_has_put_it(venv, wheel, tmp_path):
    target = unpack(wheel, tmp_path / "my site")
    script = "import cukeel; print(cukeel.doctor().ok, cukeel.cmake_dir())"
    for prefix, variables in [(venv, {}), (target, {"PYTHONPATH": target})]:
        python = venv / "bin/python"
        assert run(python, "-c", script, **variables) == f"True {prefix}/share/cukeel/cmake\n"
        assert run(python, "-m", "cukeel", "--version", **variables) == f"cukeel {VERSION}\n"
    assert (target / "cukeel/py.typed").exists()
    assert run(target / "bin/cukeel", "--version") == f"cukeel {VERSION}\n"


def test_a_plain_project_finds_it(venv, wheel, tmp_path):
    project = write_project(
        tmp_path / "project", "find_package(cukeel 0.1 REQUIRED)\nget_property(root GLOBAL "
        'PROPERTY _cukeel.memo.package_root)\nmessage("from ${root}.")'
    )  # fmt: skip
    site = next(venv.glob("lib/python3*/site-packages"))
    target = unpack(wheel, tmp_path / "target")
    cmake = [shutil.which("cmake"), "--fresh", "-S", project, "-B", tmp_path / "build"]
    for prefix, variables in [
        (venv, {"PATH": f"{venv}/bin:/usr/bin:/bin"}),
        (venv, {"cukeel_ROOT": venv}),
        (venv, {"CMAKE_PREFIX_PATH": site}),
        (target, {"cukeel_ROOT": target / "cukeel"}),
    ]:
        assert f"from {prefix}/share/cukeel." in run(*cmake, **variables), variables


def test_versions_are_matched_in_a_checkout_too(tmp_path):
    found = {"0.0.1": 1, f"{VERSION} EXACT": 1, f"0...{VERSION}": 1, "0...<99": 1}
    found |= {"99": 0, "0.0.1 EXACT": 0, f"0...<{VERSION}": 0, "0...0.0.1": 0}
    for request in found:
        line = f"find_package(cukeel {request} QUIET PATHS [[{REPO}]] NO_DEFAULT_PATH)"
        project = write_project(tmp_path, f'{line}\nmessage("found=${{cukeel_FOUND}}")')
        output = run("cmake", "--fresh", "-S", project, "-B", tmp_path / "build")
        assert f"found={found[request]}" in output, request


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_works_and_uninstalling_leaves_nothing(
    venv_with, wheel, without_tools, tmp_path, source
):
    if source == "git":
        venv = venv_with(f"git+{git_repository(tmp_path / 'cukeel').as_uri()}")
    else:
        venv = venv_with(wheel)
    demo = [venv / "bin/cukeel", "demo", "--build-dir", "build"]
    output = run(*demo, cwd=tmp_path, PATH=without_tools)
    assert f"Running on the {DEVICE}" in output
    assert output.count(" correct") == 3, output

    run(*PIP, "--python", venv / "bin/python", "uninstall", "--yes", "cukeel")
    assert [path for path in venv.rglob("*") if path.is_file() and "/cukeel" in str(path)] == []
