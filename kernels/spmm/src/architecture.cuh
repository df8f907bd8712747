// Which architecture a kernel was built for, which may be older than the GPU that runs it.
#pragma once

#include <cuda_runtime.h>

namespace cukeel::detail {

/// As 90 for sm_90. Both are 0 if the kernel cannot run, which its launch will report.
struct Architectures {
  int source = 0;   ///< Its __CUDA_ARCH__ / 10.
  int machine = 0;  ///< That of its machine code.
};

/// On the current device. One answer serves a source file's kernels, which are all built alike.
[[maybe_unused]] static Architectures architectures_of(const void* kernel) {
  thread_local int asked_device = -1;
  thread_local Architectures answer;
  int device = 0;
  if (cudaGetDevice(&device) != cudaSuccess) return {};
  if (device == asked_device) return answer;
  cudaFuncAttributes attributes{};
  if (cudaFuncGetAttributes(&attributes, kernel) != cudaSuccess) return {};
  asked_device = device;
  return answer = {attributes.ptxVersion, attributes.binaryVersion};
}

}  // namespace cukeel::detail
