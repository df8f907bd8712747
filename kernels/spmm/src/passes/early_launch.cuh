// From Hopper on, a kernel can start while the one before it finishes. That hides the gap between
// the two, which on a small graph is a fifth of a product's time.
#pragma once

#include <cuda_runtime.h>

#include "../architecture.cuh"
#include "core/launch.cuh"
#include "core/portable.hpp"

namespace cukeel::detail {

__device__ __forceinline__ void let_next_kernel_start() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// Until it has finished, and its writes can be seen.
__device__ __forceinline__ void wait_for_previous_kernel() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// It is the code's architecture that counts and not the GPU's, since older code does not wait.
[[maybe_unused]] static bool can_start_early(const void* kernel) {
  constexpr int least_version = 12030;  // Before it, a CUDA graph cannot hold such a launch.
  int driver = 0;
  return architectures_of(kernel).source >= 90 && cudaDriverGetVersion(&driver) == cudaSuccess &&
         lesser(driver, CUDART_VERSION) >= least_version;
}

/// As launch(), for a kernel that calls wait_for_previous_kernel(). If no thread did, later work
/// could overtake the previous kernel.
template <typename Argument>
static Status launch_early(const char* operation, void (*kernel)(Argument), LaunchShape shape,
                           cudaStream_t stream, Argument argument) {
  const void* function = reinterpret_cast<const void*>(kernel);
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{shape.grid, shape.block, shape.shared_bytes,
                                  stream,     &early,      can_start_early(function) ? 1U : 0U};
  void* address = &argument;
  return launch_status(operation, cudaLaunchKernelExC(&config, function, &address));
}

}  // namespace cukeel::detail
