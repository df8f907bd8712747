// Spreads a pass over the neurons, on either executor.
#pragma once

#include <cstdint>

#include "columns.cuh"
#include "core/argument_check.hpp"
#include "core/launch.cuh"
#include "core/warp_sum.cuh"

namespace cukeel::detail {

/// Where a pass leaves its shares of a sum: at most one per `warp_size` neurons.
struct Shares {
  float* data = nullptr;  ///< Null if the sum is not wanted.
  std::int64_t count = 0;
};

constexpr int lif_block_threads = 128;

template <typename Columns, typename Pass>
__global__ void __launch_bounds__(lif_block_threads) lif_kernel(Pass pass, Shares shares) {
  const std::int64_t thread = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const Columns columns(thread, pass.shape.neurons);
  if constexpr (Pass::is_backward) {
    const float share = columns.is_empty() ? 0 : pass.walk(columns);
    if (shares.data == nullptr) return;
    const float warp_share = sum_over_lanes(share, warp_size);
    if (thread % warp_size == 0 && !columns.is_empty())
      shares.data[thread / warp_size] = warp_share;
  } else if (!columns.is_empty()) {
    pass.walk(columns);
  }
}

template <typename Columns, typename Pass>
Status launch_pass(const ArgumentCheck& call, const Pass& pass, unsigned block_threads,
                   Shares& shares) {
  shares.count = ceil_div<std::int64_t>(pass.shape.neurons, warp_size * Columns::width);
  const auto blocks = ceil_div<std::int64_t>(shares.count, block_threads / warp_size);
  return launch(call.operation(), lif_kernel<Columns, Pass>,
                {static_cast<unsigned>(blocks), block_threads}, call.executor().stream(), pass,
                shares);
}

}  // namespace cukeel::detail

#include "lif_choose.cuh"
