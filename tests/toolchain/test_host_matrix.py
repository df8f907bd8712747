"""doctor against a real compile, for every pair of toolkit and host compiler at both dialects."""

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
    "Clang 14, libstdc++ 12": lambda _: zoo.clang(14, 12),
    "Clang 16, libstdc++ 12": lambda _: zoo.clang(16, 12),
    "Clang 16, libstdc++ 16": lambda _: zoo.clang(16, 16),
    "Clang 21, libstdc++ 13": lambda _: zoo.clang(21, 13),
    "Clang 21, libstdc++ 16": lambda _: zoo.clang(21, 16),
}

# Independent of cukeel's probe: it includes more, and nvcc links it.
SOURCE = """
#include <cuda_fp16.h>
#include <cmath>
#include <complex>
#include <iostream>
#include <map>
#include <mutex>
#include <random>
#include <tuple>
__global__ void kernel(float* x) { *x = sinf(*x); }
int main() { std::cout << __cplusplus << std::endl; }
"""


def really_works(machine, toolkit, host, standard):
    (machine.folder / "real.cu").write_text(SOURCE)
    nvcc = [toolkit / "bin/nvcc", f"-ccbin={host}", f"-std=c++{standard}"]
    if machine.run(*nvcc, "real.cu", "-o", "real").returncode != 0:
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
    record_property("verdict", "ok" if report["ok"] else report["findings"][0]["id"])
    assert report["ok"] == really_works(machine, zoo.cuda(release), host, standard), report
