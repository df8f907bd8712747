"""cukeel run and cukeel env: what passes through, and what changes."""

import json
import os
import signal
import subprocess

import pytest
import stand_ins
import zoo
from machine import APP


def run(machine, *command, options=()):
    return machine.cukeel("run", *options, "--", *command)


def environment(machine, *options):
    done = run(machine, "env", "-0", options=options)
    assert done.returncode == 0, done.stderr
    return without_passing(dict(entry.split("=", 1) for entry in done.stdout.split("\0") if entry))


def without_passing(variables):
    """These two tell of the moment: the free memory, and the process."""
    passing = ("_CUKEEL_MEMORY", "_CUKEEL_NOTES")
    return {name: value for name, value in variables.items() if name not in passing}


def start(machine, script, **options):
    command = [machine.package / "bin/cukeel", "run", "--quiet", "--", "sh", "-c", script]
    return subprocess.Popen(command, env=machine.env, stdout=subprocess.PIPE, **options)


def test_arguments_arrive_as_they_were_given(with_cuda):
    arguments = ["", "a b", "--", "--help", "-P", "-i", "x;y", "[", "$HOME", "'\"\\", "é\n", "*"]
    done = run(with_cuda, "printf", r"%s\0", *arguments)
    assert done.stdout.split("\0")[:-1] == arguments
    assert with_cuda.cukeel("run", "echo", "--arch", "x").stdout == "--arch x\n"


def test_streams_and_exit_status_are_the_commands(with_cuda):
    data = bytes(range(256)) * 1000
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    process = start(with_cuda, "cat; echo problem >&2; exit 42", **pipes)
    assert process.communicate(data) == (data, b"problem\n")
    assert process.returncode == 42


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_the_command_takes_the_launchers_place(with_cuda, number):
    with_cuda.set(TMPDIR=with_cuda.folder / "tools")
    process = start(
        with_cuda,
        "echo $$; exec sleep 60",
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert int(process.stdout.readline()) == process.pid
    process.send_signal(number)
    assert process.wait() == -number
    assert os.listdir(with_cuda.folder / "tools") == ["bin"]


def test_an_ignored_signal_stays_ignored(with_cuda):
    process = start(
        with_cuda,
        "kill -HUP $$; echo alive",
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN),
    )
    assert process.communicate()[0] == b"alive\n"


@pytest.mark.parametrize("disposition", [signal.SIG_DFL, signal.SIG_IGN])
@pytest.mark.parametrize("number", [signal.SIGPIPE, signal.SIGXFSZ])
def test_what_python_ignores_is_handed_on_as_it_was(with_cuda, number, disposition):
    script = f"ulimit -c 0; kill -{number:d} $$"
    process = start(with_cuda, script, preexec_fn=lambda: signal.signal(number, disposition))
    assert process.wait() == (0 if disposition == signal.SIG_IGN else -number)


@pytest.mark.parametrize("as_module", [False, True])
def test_only_the_changes_that_env_lists_reach_the_command(with_cuda, as_module):
    """Python would add LC_CTYPE, a shell PWD, and a version manager's shim more."""
    with_cuda.set(PYTHONPATH=with_cuda.package / "share/cukeel/python", LC_TIME="xx_YY")
    launcher = ["python3", "-m", "cukeel"]
    if not as_module:
        launcher = [with_cuda.package / "bin/cukeel"]
        with_cuda.set(_CUKEEL_PYTHON=with_cuda.script("shim", 'SHIM=1 exec python3 "$@"'))
    changes = json.loads(with_cuda.succeed(*launcher, "env", "--json"))["environment"]
    seen = with_cuda.succeed(*launcher, "run", "--quiet", "env", "-0").split("\0")[:-1]
    assert "LC_CTYPE" in changes
    seen = dict(entry.split("=", 1) for entry in seen)
    assert without_passing(seen) == without_passing(with_cuda.env | changes)


def test_the_status_says_why_a_command_did_not_start(with_cuda):
    script = with_cuda.folder / "no-first-line"
    script.write_text("exit $1")
    assert run(with_cuda, script, "7").returncode == 126
    script.chmod(0o755)
    assert run(with_cuda, script, "7").returncode == 7


@pytest.mark.parametrize(
    "fault", ["{} env --cuda 99", "{} env -x", "{} --quiet env", "_CUKEEL_PYTHON=/no {} env"]
)
def test_a_failed_env_fails_its_eval(with_cuda, fault):
    command = fault.format(with_cuda.package / "bin/cukeel")
    assert with_cuda.run("sh", "-c", f'eval "$({command})"').returncode == 1


@pytest.mark.parametrize("closed", ["<&- 2>&-", ">&- 2>&-", "<&- >&- 2>&-"])
def test_closed_streams_stay_closed_and_are_no_obstacle(with_cuda, closed):
    command = "sh -c 'test ! -e /proc/$$/fd/2 && exit 7'"
    script = f"{with_cuda.package}/bin/cukeel run {command} {closed}"
    assert with_cuda.run("sh", "-c", script).returncode == 7


def test_bytes_that_are_not_utf8_survive(with_cuda):
    folder = os.fsdecode(b"/home/ren\xe9")
    with_cuda.set(LD_RUN_PATH=folder, CPATH=f"{folder}:{zoo.headers('12.4')}")
    changes = json.loads(with_cuda.cukeel("env", "--json").stdout)["environment"]
    assert changes["CPATH"] == folder
    assert changes["LD_RUN_PATH"].endswith(f":{folder}")
    script = f'eval "$({with_cuda.package}/bin/cukeel env --quiet)"; test "$CPATH" = "$0"'
    with_cuda.succeed("sh", "-c", script, folder)


def test_a_choice_that_was_made_for_another_torch_does_not_stand(with_cuda):
    with_cuda.install(zoo.cuda("12.9"), "cuda-old")
    with_cuda.env = environment(with_cuda)
    stand_ins.torch(with_cuda, "12.8")
    assert "release 12.9" in run(with_cuda, "nvcc", "--version").stdout


def test_unrelated_variables_stay(with_cuda):
    own = {"status": "x", "top": "a;b[", "EMPTY": "", "my.key": "it's\n"}
    own["BASH_FUNC_module%%"] = "() {  echo loaded\n}"
    with_cuda.set(**own)
    seen = environment(with_cuda)
    assert {name: seen.get(name) for name in own} == own
    assert [name for name in seen if name.upper().startswith("_CUKEEL")] == ["_CUKEEL_OUTER"]


def test_bad_usage_and_missing_things(with_cuda):
    assert with_cuda.cukeel("run").returncode == 2
    assert with_cuda.cukeel("run", "--arch", "80", "--").returncode == 2
    assert with_cuda.cukeel("env", "--shell", "csh").returncode == 2
    missing = run(with_cuda, "no-such-program", options=["--quiet"])
    assert (missing.returncode, missing.stderr.count("no-such-program")) == (127, 1)

    refused = run(with_cuda, "touch", "ran", options=["--cuda", "11.8"])
    assert refused.returncode == 1
    assert "[toolkit-version]" in refused.stderr
    assert not (with_cuda.folder / "ran").exists()
    assert with_cuda.cukeel("env", "--cuda", "11.8").stdout == "false\n"
    report = json.loads(with_cuda.cukeel("env", "--json", "--cuda", "11.8").stdout)
    assert (report["ok"], report["environment"]) == (False, None)


def test_leaks_go_and_are_named_while_the_users_entries_stay(machine):
    old = zoo.cuda("12.4") / "targets/x86_64-linux"
    machine.install(zoo.cuda("12.9"))
    machine.set(
        CPATH=f"/my headers:{old}/include",
        LD_LIBRARY_PATH=f"{old}/lib:/mine",
        CXXFLAGS=f"-O2 -isystem {old}/include -DA='b c'",
        LDFLAGS=f"-L{old}/lib -Wl,-rpath,{old}/lib -s -L{old}/lib/stubs",
        LIBRARY_PATH=f"{old}/lib/stubs:/mine",
        NVCC_APPEND_FLAGS="-ccbin /no/g++ -lineinfo",
        CUDA_ROOT="/gone",
    )
    seen = environment(machine)
    assert seen["CPATH"] == "/my headers"
    assert seen["LD_LIBRARY_PATH"] == f"{zoo.cuda('12.9')}/targets/x86_64-linux/lib:{old}/lib:/mine"
    assert (seen["CXXFLAGS"], seen["LDFLAGS"]) == ("-O2 -DA='b c'", "-s")
    assert [each for each in seen["LIBRARY_PATH"].split(":") if ".local" not in each] == ["/mine"]
    assert seen["NVCC_APPEND_FLAGS"] == "-lineinfo"
    assert seen["CUDA_ROOT"] == seen["CUDA_HOME"]
    said = run(machine, "true").stderr
    for name, value in seen.items():
        assert name in said or machine.env.get(name) == value or name == "_CUKEEL_OUTER"


MAKEFILE = """
CUDAPATH ?= /gone
app: main.cpp device.cu
\t$(CUDAPATH)/bin/nvcc -ccbin g++ -c device.cu -o unused.o
\tnvcc -c device.cu
\tg++ -I$(CUDA_HOME)/include main.cpp device.o -L$(CUDA_HOME)/lib64 -lcudart -o ../build/app
"""


@pytest.mark.parametrize("layout", [pytest.param("conda", marks=pytest.mark.slow), "wheel"])
def test_make_builds_and_runs_on_a_broken_machine(machine, layout):
    release = {"conda": "12.9", "wheel": "13.0"}[layout]
    root = zoo.cuda(release) if layout == "conda" else zoo.wheel_root(zoo.wheels())
    machine.set(CUDA_HOME=f":{root}:{root}", CPATH=zoo.headers("12.4"))
    machine.prefer(zoo.cuda("12.4"))
    machine.default_compiler(zoo.gxx(16))
    machine.tree.mkdir()
    (machine.source / "Makefile").write_text(MAKEFILE)
    assert machine.run("make", "-C", machine.source).returncode != 0

    done = run(machine, "sh", "-c", "make -sC project && build/app")
    assert done.returncode == 0, done.stderr
    report = dict(line.partition(" ")[::2] for line in done.stdout.splitlines())
    assert {report[part] for part in ("nvcc", "cuda_headers", "cxx_headers", "runtime")} == {
        release
    }
    assert report["host"] == "12"


@pytest.mark.parametrize(("variable", "prefix"), [("LIBRARY_PATH", ""), ("LDFLAGS", "-L")])
def test_the_only_stub_of_the_driver_is_kept(machine, variable, prefix):
    stubs = zoo.with_libraries() / "targets/x86_64-linux/lib/stubs"
    machine.install(zoo.cuda("12.4"))
    machine.set(**{variable: f"{prefix}{stubs}"})
    (machine.folder / "init.c").write_text("int cuInit(int); int main() { return cuInit(0); }")
    done = run(machine, "sh", "-c", "cc init.c $LDFLAGS -lcuda && echo $LIBRARY_PATH $LDFLAGS")
    assert done.returncode == 0, done.stderr
    assert str(stubs) not in done.stdout


@pytest.mark.slow
def test_the_driver_library_links_without_a_driver(machine):
    machine.install(zoo.with_libraries())
    (machine.folder / "init.c").write_text("int cuInit(int); int main() { return cuInit(0); }")
    done = run(machine, "cc", "init.c", "-lcuda", "-o", "init")
    assert done.returncode == 0, done.stderr
    assert b"/stubs" not in (machine.folder / "init").read_bytes()


@pytest.mark.slow
def test_an_unmodified_cmake_project_gets_one_toolkit(machine):
    machine.write_project(
        f"set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)\nfind_package(CUDAToolkit REQUIRED){APP}",
        "CXX CUDA",
    )
    machine.install(zoo.cuda("12.9"))
    machine.prefer(zoo.cuda("12.4"))
    machine.set(CMAKE_PREFIX_PATH=zoo.cuda("12.4"), CPATH=zoo.headers("12.4"))
    script = "cmake -G Ninja -S project -B build && cmake --build build"
    done = run(machine, "sh", "-c", script, options=["--cuda", "12.9", "--arch", "8.6"])
    assert done.returncode == 0, done.stdout + done.stderr
    assert machine.assert_built_with("12.9")["architectures"] == "86"


@pytest.mark.parametrize("shell", ["sh", "fish"])
def test_env_gives_a_shell_what_run_gives_a_command(with_cuda, shell):
    with_cuda.set(CPATH=f'/it\'s $(touch x) `a` \\ "b";[é:{zoo.headers("12.4")}')
    with_cuda.set(CUDA_INC_PATH="/old")
    expected = environment(with_cuda)
    changes = without_passing(json.loads(with_cuda.cukeel("env", "--json").stdout)["environment"])
    assert changes["CUDA_INC_PATH"] is None
    assert changes == {name: expected.get(name) for name in changes}

    cukeel = with_cuda.package / "bin/cukeel"
    command = ["sh", "-c", f'eval "$({cukeel} env --quiet)"; env -0']
    if shell == "fish":
        fish = zoo.conda("fish", "fish") / "bin/fish"
        command = [fish, "--no-config", "-c", f"{cukeel} env --quiet --shell fish | source; env -0"]
    seen = dict(entry.partition("=")[::2] for entry in with_cuda.succeed(*command).split("\0"))
    assert changes == {name: seen.get(name) for name in changes}
    assert not (with_cuda.folder / "x").exists()


def test_env_can_be_applied_again_and_with_another_toolkit(with_cuda):
    with_cuda.install(zoo.cuda("12.9"), "cuda-old")
    with_cuda.env = environment(with_cuda, "--arch", "80")
    assert environment(with_cuda) == with_cuda.env
    assert "release 12.9" in run(with_cuda, "nvcc", "--version", options=["--cuda", "12"]).stdout

    with_cuda.set(CUDACXX=zoo.cuda("13.0") / "bin/nvcc")
    assert "[toolkit-version]" in run(with_cuda, "true", options=["--cuda", "12"]).stderr


def test_an_outer_runs_defaults_are_no_demands(with_cuda):
    with_cuda.env = environment(with_cuda)
    assert environment(with_cuda) == with_cuda.env
    with_cuda.set(CUDA_HOME=zoo.cuda("12.9"))  # It lacks sm_110, which the outer run has guessed.
    assert "release 12.9" in run(with_cuda, "nvcc", "--version").stdout


def test_a_script_brings_its_own_python(with_cuda):
    stand_ins.torch(with_cuda, "11.8")
    site = with_cuda.env.pop("PYTHONPATH")
    python = with_cuda.script("python3.99", f'PYTHONPATH={site} exec python3 "$@"')
    (with_cuda.folder / "train").write_text(f"#!{python}\n")
    assert "[torch-cuda-mismatch]" in run(with_cuda, "./train").stderr


def test_a_dead_tmpdir_and_a_long_command_line_are_no_obstacles(with_cuda):
    with_cuda.set(TMPDIR="/gone")
    done = run(with_cuda, "sh", "-c", "echo $# ${TMPDIR-unset}", "sh", "x" * (2**17 - 1))
    assert (done.stdout, "unset TMPDIR" in done.stderr) == ("1 unset\n", True), done.stderr


def test_jit_caches_stay_writable_when_cukeels_is_not(with_cuda):
    environment(with_cuda)
    cache = with_cuda.env["CUKEEL_CACHE_DIR"]
    inside = f"mount --bind -o ro {cache} {cache} && {with_cuda.package}/bin/cukeel run --quiet"
    script = f"{inside} -- sh -c 'mkdir -p $TORCH_EXTENSIONS_DIR $CUPY_CACHE_DIR'"
    with_cuda.succeed("unshare", "-rm", "sh", "-c", script)
    assert list(with_cuda.folder.glob(".cache/torch_extensions/cukeel-*"))


def test_the_command_sees_the_cudnn_that_was_asked_for(with_cuda):
    with_cuda.set(CUDNN_ROOT=stand_ins.cudnn(with_cuda, "cudnn", 13000))
    source = "#include <cudnn.h>\nint main() { return cudnnGetCudartVersion() != 13000; }"
    (with_cuda.folder / "a.cpp").write_text(source)
    script = "g++ a.cpp -lcudnn && ./a.out"
    done = run(with_cuda, "sh", "-c", script, options=["--components", "cudnn"])
    assert done.returncode == 0, done.stderr


def test_the_toolkit_follows_torch(with_cuda):
    with_cuda.install(zoo.cuda("12.9"), "cuda-old")
    stand_ins.torch(with_cuda, "12.8")
    assert "release 12.9" in run(with_cuda, "nvcc", "--version").stdout
    assert "LD_LIBRARY_PATH" not in environment(with_cuda)

    refused = run(with_cuda, "true", options=["--cuda", "13"])
    assert "[torch-cuda-mismatch]" in refused.stderr
    assert "--ignore-torch" in refused.stderr
    assert "release 13.0" in run(with_cuda, "nvcc", "--version", options=["--ignore-torch"]).stdout


def test_a_cpu_only_torch_is_no_obstacle(with_cuda):
    stand_ins.torch(with_cuda, None)
    assert run(with_cuda, "true").returncode == 0


def test_jit_caches_are_keyed_by_toolchain(with_cuda):
    with_cuda.install(zoo.cuda("12.9"), "cuda-old")
    with_cuda.set(TORCH_EXTENSIONS_DIR="/my/extensions")
    choices = [["--arch", "80"], ["--arch", "80"], ["--arch", "90"], ["--arch=80", "--cuda=12"]]
    seen = [environment(with_cuda, *options) for options in choices]
    for name in ("TORCH_EXTENSIONS_DIR", "CUPY_CACHE_DIR", "cache_name"):
        assert seen[0][name] == seen[1][name]
        assert len({each[name] for each in seen}) == 3
    assert seen[0]["TORCH_EXTENSIONS_DIR"].startswith("/my/extensions/")


@pytest.mark.parametrize("locale", [{"LC_ALL": "C"}, {"LANG": "xx_YY.UTF-8"}, {}])
def test_the_locale_becomes_utf8(with_cuda, locale):
    with_cuda.set(PYTHONIOENCODING="ascii", **locale)
    done = run(with_cuda, "sh", "-c", "locale charmap 2>&1; python3 -c 'print(chr(233))'")
    assert done.stdout == "UTF-8\né\n"
