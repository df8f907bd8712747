// The GPU's counterpart of parallel_for: one thread per index.
#pragma once

#include <cstdint>

#include "core/launch.cuh"
#include "core/portable.hpp"

namespace cukeel::detail {

template <typename Step>
__global__ void for_each_kernel(std::int64_t count, Step step) {
  const std::int64_t index = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < count) step(index);
}

template <typename Step>
static Status launch_for_each(const char* operation, cudaStream_t stream, std::int64_t count,
                              const Step& step) {
  constexpr unsigned threads = 256;
  if (count == 0) return {};
  const auto blocks = static_cast<unsigned>(ceil_div<std::int64_t>(count, threads));
  return launch(operation, for_each_kernel<Step>, {blocks, threads}, stream, count, step);
}

}  // namespace cukeel::detail
