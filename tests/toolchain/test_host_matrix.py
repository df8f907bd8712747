"""doctor against a real compile, for every pair of toolkit and host compiler at both dialects."""

import shutil

import pytest
import stand_ins
import zoo

TOOLKITS = ["12.0", "12.4", "12.8", "12.9", "13.0", "13.2"]
HOSTS = {
    **{
        f"GCC {major}": lambda _, major=major: zoo.gxx(major)
        for major in (8, 9, 11, 13, 14, 15, 16)
    },
    "GCC 12": lambda _: "g++",
    "GCC 12, glibc 2.39": lambda _: zoo.gxx(12, "2.39"),
    "GCC 12, glibc 2.41 (simulated)": lambda machine: stand_ins.compiler_on_glibc(machine, 41),
    "GCC 12, glibc 2.43 (simulated)": lambda machine: stand_ins.compiler_on_glibc(machine, 43),
    "GCC 13, glibc 2.17": lambda _: zoo.gxx(13, "2.17"),
    "Clang 14, libstdc++ 12": lambda _: (
        shutil.which("clang++-14") or zoo.unavailable("no clang++-14")
    ),
    "Clang 16, libstdc++ 12": lambda _: zoo.clang(16, 12),
    "Clang 16, libstdc++ 16": lambda _: zoo.clang(16, 16),
    "Clang 21, libstdc++ 13": lambda _: zoo.clang(21, 13),
    "Clang 21, libstdc++ 16": lambda _: zoo.clang(21, 16),
}

# These are independent of cukeel's probe: they are other programs, and nvcc links them.
SOURCE = """
#include <cuda_fp16.h>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <tuple>
#include <vector>
__global__ void kernel(float* x) { *x = sinf(*x); }
int main() { std::printf("%ld", static_cast<long>(__cplusplus)); }
"""
MORE_HEADERS = "#include <complex>\n#include <fstream>\n#include <iostream>\n#include <random>\n"


def really_works(machine, nvcc, standard, source):
    (machine.folder / "real.cu").write_text(source)
    if machine.run(*nvcc, f"-std=c++{standard}", "real.cu", "-o", "real").returncode != 0:
        return False
    return int(machine.succeed("./real")) > {17: 201402, 20: 201703}[standard]


@pytest.mark.slow
@pytest.mark.parametrize("standard", [17, 20])
@pytest.mark.parametrize("host_name", HOSTS)
@pytest.mark.parametrize("release", TOOLKITS)
def test_doctor_agrees_with_a_real_compile(machine, record_property, release, host_name, standard):
    host = HOSTS[host_name](machine)
    machine.set(CUDAHOSTCXX=host)
    report = machine.doctor("--cuda", zoo.cuda(release), "--std", standard)
    first = report["findings"][0]
    assert first["id"] != "host-compiler-missing"
    verdict = {"error": "refused", "warning": "in part", "note": "works"}[first["severity"]]
    record_property("verdict", f"{verdict}: {first['id']}")

    nvcc = [zoo.cuda(release) / "bin/nvcc", f"-ccbin={host}"]
    if really_works(machine, nvcc, standard, MORE_HEADERS + SOURCE):
        assert verdict == "works", report
    else:
        assert verdict == (
            "in part" if really_works(machine, nvcc, standard, SOURCE) else "refused"
        )
