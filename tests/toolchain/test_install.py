"""cukeel install, with the real pip and conda. Their own caches keep the downloads to one."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import stand_ins
import zoo

NETWORK = ("PIP_", "CONDA_", "MAMBA_", "SSL_", "CURL_", "REQUESTS_", "HTTP", "http", "no_proxy")


@pytest.fixture
def online(machine):
    """No toolkit, a cache of its own, and the package managers as this user has set them up."""
    conda = zoo.conda_program()
    machine.set(**{name: value for name, value in os.environ.items() if name.startswith(NETWORK)})
    machine.env.pop("CONDA_PREFIX", None)
    machine.set(HOME=Path.home(), CUKEEL_CACHE_DIR=machine.folder / "my cache", MAMBA_EXE=conda)
    machine.script("python3", f'exec {sys.executable} "$@"')
    yield machine
    shutil.rmtree(machine.folder / "my cache", ignore_errors=True)


def install(machine, *arguments):
    done = machine.cukeel("install", *arguments)
    assert done.returncode == 0, done.stderr
    return done


def start_install(machine, *arguments, **options):
    command = [machine.package / "bin/cukeel", "install", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, **options}
    return subprocess.Popen(command, env=machine.env, text=True, start_new_session=True, **pipes)


def listed(machine):
    return [line.split("\t")[0] for line in install(machine, "--list").stdout.splitlines()]


def folders(machine):
    return list((Path(machine.env["CUKEEL_CACHE_DIR"]) / "installs-v1").glob("[!.]*"))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_an_install_and_its_pip_at_once(machine, number):
    machine.set(CUKEEL_CACHE_DIR=machine.folder / "cache", TMPDIR=machine.folder / "tools")
    machine.script("python3", '[ "$3" = --version ] || { echo started; sleep 60; }')
    handled = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    process = start_install(machine, "13.0", **handled)
    assert "started\n" in process.stdout
    process.send_signal(number)
    process.communicate(timeout=30)  # The pipe closes only when pip has ended too.
    assert process.returncode == -number
    assert os.listdir(machine.folder / "tools") == ["bin"]


@pytest.mark.parametrize(("value", "fetches"), [("N", False), ("never", False), ("On\r", True)])
def test_only_a_clear_yes_lets_the_demo_fetch(machine, value, fetches):
    machine.set(CUKEEL_CACHE_DIR=machine.folder / "cache", CUKEEL_INSTALL_TOOLKIT=value)
    machine.script("python3", '[ "$3" = --version ]')
    assert ("fetching CUDA" in machine.cukeel("demo").stderr) == fetches
    machine.script("cmake", "exit 1")
    assert ("fetching CMake" in machine.cukeel("demo").stderr) == fetches


def test_nothing_is_fetched_without_a_cache(machine):
    del machine.env["HOME"], machine.env["CUKEEL_CACHE_DIR"]
    machine.script("cmake", "exit 1")
    done = machine.cukeel("demo")
    assert (done.returncode, "Set CUKEEL_CACHE_DIR" in done.stderr) == (1, True), done.stderr


def test_an_install_survives_a_kill_and_a_race_and_can_be_removed(online):
    killed = start_install(online, "13.0")
    while not folders(online):
        assert killed.poll() is None, killed.stdout.read()
        time.sleep(0.01)
    os.killpg(killed.pid, signal.SIGKILL)
    killed.wait()
    assert listed(online) == []
    online.diagnoses("toolkit-not-found")

    racing = [start_install(online, "13.0") for _ in range(2)]
    said = [process.communicate()[0] for process in racing]
    assert [process.returncode for process in racing] == [0, 0], said
    assert "".join(said).count("cukeel: fetching CUDA 13.0") == 1
    assert listed(online) == ["13.0"]
    (folder,) = folders(online)
    assert (folder / "nvidia_nvvm-13.0.88.dist-info").exists()
    advice = online.diagnoses("toolkit-incomplete", "--components", "cublas")["findings"][0]
    assert advice["command"] == f"{online.package}/bin/cukeel install 13.0 --components cublas"
    online.builds("13.0")

    install(online, "--remove", "13")
    assert (listed(online), folders(online)) == ([], [])
    online.diagnoses("toolkit-not-found")


@pytest.mark.slow
def test_configure_installs_only_when_it_is_allowed_to(online):
    online.project("VERSION 12.4")
    online.refuses("toolkit-not-found")
    assert folders(online) == []
    online.builds("12.4", "-DCUKEEL_INSTALL_TOOLKIT=ON")
    assert listed(online) == ["12.4"]


def test_a_demanded_toolkit_is_never_replaced_by_an_installed_one(online):
    online.project("VERSION 12.4")
    online.set(CUDACXX=zoo.cuda("13.0") / "bin/nvcc")
    online.refuses("toolkit-version", "-DCUKEEL_INSTALL_TOOLKIT=ON")
    assert folders(online) == []


def test_what_does_not_pass_the_probe_is_not_installed(online):
    """Stand-ins for pip: one that fails, and one that leaves a toolkit without its back end."""
    online.script("python3", '[ "$3" = --version ]')
    failed = online.cukeel("install", "13.0")
    assert (failed.returncode, "[install-failed]" in failed.stderr) == (1, True)

    site = zoo.wheel_root(zoo.wheels()).parents[1]
    copy = f'cp -rl {site} "$5" 2>/dev/null || cp -r {site} "$5"; rm -r "$5"/nvidia/cu13/nvvm'
    online.script("python3", f'[ "$3" != install ] || {{ {copy}; }}')
    failed = online.cukeel("install", "13.0")
    assert (failed.returncode, "[toolkit-incomplete]" in failed.stderr) == (1, True)
    assert (listed(online), folders(online)) == ([], [])


@pytest.mark.parametrize(
    ("arguments", "driver", "torch", "release"),
    [
        ([], ("550.54", "12.4", "8.0"), None, "12.4"),
        ([], ("580.65", "13.0", "9.0"), None, "13.0"),
        ([], ("580.65", "13.0", "7.0"), None, "12.9"),
        (["--arch", "120"], ("550.54", "12.4", "8.0"), None, "12.9"),
        (["--match-torch"], ("580.65", "13.0", "9.0"), "12.6", "12.6"),
        (["--components", "cublas_static"], None, None, "12.9"),
        (["cuda-12"], None, None, "12.9"),
        (["12.2...<12.6"], None, None, "12.5"),
    ],
)
def test_the_release_suits_the_machine(machine, arguments, driver, torch, release):
    """The package managers are stand-ins that fail, since only the choice is of interest."""
    machine.set(CUKEEL_CACHE_DIR=machine.folder / "cache")
    machine.script("micromamba", "exit 1")
    machine.script("python3", f'[ "$1" != -m ] && exec {sys.executable} "$@"; [ "$3" != install ]')
    if driver:
        stand_ins.driver(machine, *driver)
    if torch:
        stand_ins.torch(machine, torch)
    assert f"fetching CUDA {release} " in machine.cukeel("install", *arguments).stderr


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["11.8"], 1, "12.0"),
        (["13", "--arch", "70"], 1, "with sm_70"),
        (["13", "--components", "cuda_driver"], 1, "with cuda_driver"),
        (["13", "--components", "nvml"], 1, "with nvml"),
        (["latest;"], 1, "[invalid-setting]"),
        (["--components", "cublass"], 1, "Did you mean cublas?"),
        (["12.4"], 1, "conda, mamba or micromamba"),
        (["--remove", "../.."], 1, "is not installed"),
        (["--remove", "12.4"], 1, "Installed: none"),
        (["--remove"], 2, "name the one"),
        (["--list", "--remove"], 2, "do not go together"),
        (["12.4", "12.6"], 2, "12.6"),
    ],
)
def test_bad_requests_are_refused(machine, arguments, status, words):
    machine.set(CUKEEL_CACHE_DIR=machine.folder / "cache")
    done = machine.cukeel("install", *arguments)
    assert (done.returncode, words in done.stderr) == (status, True), done.stderr
    assert folders(machine) == []


def only_these_programs(machine, *names):
    """Replaces PATH with a folder of links. sh's own utilities stay where the system has them."""
    folder = machine.folder / "few"
    folder.mkdir()
    for name in names:
        (folder / name).symlink_to(shutil.which(name, path=machine.env["PATH"]))
    machine.set(PATH=folder)


@pytest.mark.slow
def test_the_demo_fetches_cmake_ninja_and_a_toolkit(online):
    del online.env["MAMBA_EXE"]
    only_these_programs(online, "sh", "python3", "g++", "as", "ld", "ar", "ranlib", "nvidia-smi")
    online.set(CUKEEL_CACHE_DIR=online.folder / "cache", CUDA_VISIBLE_DEVICES="")
    refused = online.cukeel("doctor")
    assert (refused.returncode, "CMake 3.25" in refused.stderr) == (1, True)

    done = online.cukeel("demo")
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count(" correct ") == 3
    assert "cukeel: fetching CMake" in done.stderr
    assert "cukeel: fetching CUDA 13" in done.stderr
    assert online.doctor()["toolkit"]["layout"] == "wheel"


@pytest.mark.slow
def test_a_compiler_is_installed_where_none_suits(online):
    online.default_compiler(zoo.gxx(16))
    only_these_programs(online, "sh", "cmake", "ninja", "g++", "c++", "nvidia-smi")
    online.set(CUKEEL_CACHE_DIR=online.folder / "cache")
    install(online, "12.4")
    assert listed(online) == ["12.4", "gcc-12"]
    assert online.chooses("12.4")["host_compiler"]["version"].startswith("12.")
    install(online, "--remove", "gcc")
    online.diagnoses("host-compiler-too-new")


@pytest.mark.slow
@pytest.mark.parametrize("release", ["12.0", "12.8", "13.1", "13.2", "13.3", "13.4", "13.5"])
def test_components_are_added_to_an_installed_release(online, release):
    component = "nvJitLink" if release == "12.0" else "nvrtc"  # Some mirrors lack 12.0's NVRTC.
    install(online, release)
    online.diagnoses("toolkit-incomplete", "--components", component)
    install(online, release, "--components", component)
    online.chooses(release, "--components", component)
    assert "fetching" not in install(online, release).stderr


def test_advice_names_the_conda_that_would_install(machine):
    def advised():
        return shlex.split(machine.diagnoses("toolkit-not-found")["findings"][0]["command"])[:2]

    machine.script("mamba", "exit 1")
    hidden = machine.folder / "my tools/micromamba"
    hidden.parent.mkdir()
    hidden.symlink_to("/bin/false")
    machine.set(MAMBA_EXE=hidden)
    if not shutil.which("micromamba", path=machine.env["PATH"]):
        assert advised() == [str(hidden), "create"]
    machine.script("micromamba", "exit 1")
    assert advised() == ["micromamba", "create"]
