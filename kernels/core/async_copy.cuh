// Copies to shared memory that take no registers. Before Ampere, and on the CPU, they are plain
// ones.
#pragma once

#include <cstring>

#include "core/portable.hpp"

namespace cukeel::detail {

/// Starts a copy to shared memory, which has arrived after wait_for_copies().
template <int Bytes>
CUKEEL_HOST_DEVICE void start_copy(void* to, const void* from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto shared = static_cast<unsigned>(__cvta_generic_to_shared(to));
  if constexpr (Bytes == sizeof(Quad)) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared), "l"(from) : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(shared), "l"(from), "n"(Bytes)
                 : "memory");
  }
#else
  std::memcpy(to, __builtin_assume_aligned(from, Bytes), Bytes);
#endif
}

/// Makes a batch of the copies started since the last one. It may be empty.
CUKEEL_HOST_DEVICE void end_batch() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

template <int Latest>
CUKEEL_HOST_DEVICE void wait_for_batches_except() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Latest) : "memory");
#endif
}

CUKEEL_HOST_DEVICE void wait_for_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

}  // namespace cukeel::detail
