"""Simulations of what cannot be installed on a test machine, or only at the cost of gigabytes."""

import shutil


def driver(machine, version, cuda, *capabilities):
    """An nvidia-smi that answers as the real one does."""
    rows = "".join(f"NVIDIA Test GPU, {capability}, {version}\n" for capability in capabilities)
    overview = f"| NVIDIA-SMI {version}   Driver Version: {version}   CUDA Version: {cuda} |"
    machine.script(
        "nvidia-smi", f'case $1 in --query*) printf "{rows}";; *) echo "{overview}";; esac'
    )


def nvidia_smi(machine, table, overview):
    """An nvidia-smi with these two answers, word for word."""
    (machine.folder / "table").write_text(table)
    (machine.folder / "overview").write_text(overview)
    machine.script(
        "nvidia-smi",
        f"cd {machine.folder}; case $1 in --query*) cat table;; *) cat overview;; esac",
    )


def kernel(machine, system="Linux", release="6.8.0", processor="x86_64"):
    """Makes uname(), from which CMake learns the platform, describe another machine."""
    source = machine.folder / "uname.c"
    source.write_text(
        "#include <sys/utsname.h>\nint uname(struct utsname* name) {\n"
        f'  *name = (struct utsname){{"{system}", "host", "{release}", "", "{processor}"}};\n'
        "  return 0;\n}\n"
    )
    machine.succeed("gcc", "-shared", "-fPIC", source, "-o", "uname.so")
    machine.set(LD_PRELOAD=machine.folder / "uname.so")


def torch(machine, cuda, standard=None):
    """A package that has torch's version.py, and fails when it is imported."""
    package = machine.folder / "site/torch"
    package.mkdir(parents=True)
    (package / "__init__.py").write_text("raise ImportError('libcudnn.so.9')\n")
    (package / "version.py").write_text(
        f"from typing import Optional\n__version__ = '2.9.0'\ncuda: Optional[str] = {cuda!r}\n"
    )
    if standard:
        (package / "utils").mkdir()
        (package / "utils/cpp_extension.py").write_text(
            f"supported_arches = ['8.0', '9.0', '12.0']\nflags = ['-std=c++{standard}']\n"
            "wrappers = ('ccache', 'sccache')\n"
        )
    machine.set(PYTHONPATH=package.parent)


def cudnn(machine, name, cudart_version):
    """A library that answers cudnnGetCudartVersion, with an empty header."""
    root = machine.folder / name
    (root / "include").mkdir(parents=True)
    (root / "lib").mkdir()
    (root / "include/cudnn.h").write_text('extern "C" unsigned long cudnnGetCudartVersion();\n')
    source = root / "cudnn.cpp"
    source.write_text(
        f'extern "C" unsigned long cudnnGetCudartVersion() {{ return {cudart_version}; }}\n'
    )
    machine.succeed("g++", "-shared", "-fPIC", source, "-o", root / "lib/libcudnn.so.9")
    return root


def compiler_on_glibc(machine, minor):
    """The default g++, with the math functions that glibc 2.41 and 2.42 began to declare."""
    added = ["cospi", "sinpi", *(["rsqrt"] if minor >= 42 else [])]
    headers = machine.folder / f"glibc-2.{minor}"
    (headers / "bits").mkdir(parents=True)
    (headers / "features.h").write_text(
        "#include_next <features.h>\n#undef __GLIBC_MINOR__\n"
        f"#define __GLIBC_MINOR__ {minor}\n#define __GLIBC_USE_ISOC23 1\n"
    )
    (headers / "bits/mathcalls.h").write_text(
        "#include_next <bits/mathcalls.h>\n"
        + "".join(f"__MATHCALL({name}, , (_Mdouble_ __value));\n" for name in added)
    )
    gxx = shutil.which("g++", path=machine.env["PATH"])
    return machine.script("new-glibc-compiler", f'exec {gxx} -isystem {headers} "$@"')
