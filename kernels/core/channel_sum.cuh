// Adds up partial gradients in an order that depends on the shape alone. Atomics would save this
// pass, but their results differ from run to run.
#pragma once

#include <cstdint>
#include <cukeel/executor.hpp>
#include <cukeel/span.hpp>
#include <cukeel/status.hpp>

#include "core/divisor.hpp"
#include "core/launch.cuh"
#include "core/portable.hpp"

namespace cukeel::detail {

/// A row-major array [batch, channels, per_channel], to be summed over its first and last axes.
struct ChannelTerms {
  float* data;
  std::int64_t batch;
  std::int64_t channels;
  std::int64_t per_channel;
};

constexpr int sum_block_threads = 256;
constexpr int sum_terms_per_thread = 8;
constexpr int sum_terms_per_block = sum_block_threads * sum_terms_per_thread;

/// The floats that ChannelTerms::data must have: the terms, then room for sums of slices of them.
constexpr std::int64_t channel_sum_floats(std::int64_t terms) {
  return terms + 2 * (terms / sum_terms_per_block);
}

CUKEEL_HOST_DEVICE double strided_sum(const ChannelTerms& terms, const Divisor& per_channel,
                                      std::int64_t channel, std::int64_t first,
                                      std::int64_t stride) {
  double sum = 0;
  for (std::int64_t index = first; index < terms.batch * terms.per_channel; index += stride) {
    const std::int64_t item = index / per_channel;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): null only when there is no term.
    sum += terms.data[(item * (terms.channels - 1) + channel) * terms.per_channel + index];
  }
  return sum;
}

// Static, like the launch: each source file may be built for its own architectures.

/// x picks the channel and y the share of its terms. Writes sums[gridDim.y, channels].
static __global__ void __launch_bounds__(sum_block_threads)
    channel_sum_kernel(ChannelTerms terms, Divisor per_channel, float scale, float* sums) {
  __shared__ double shares[sum_block_threads];
  const std::int64_t channel = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const unsigned own = threadIdx.y * blockDim.x + threadIdx.x;
  const bool active = channel < terms.channels;

  shares[own] =
      active ? strided_sum(terms, per_channel, channel, blockIdx.y * blockDim.y + threadIdx.y,
                           std::int64_t{gridDim.y} * blockDim.y)
             : 0;
  for (unsigned half = blockDim.y / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.y < half) shares[own] += shares[own + half * blockDim.x];
  }
  if (active && threadIdx.y == 0) {
    sums[blockIdx.y * terms.channels + channel] = static_cast<float>(scale * shares[own]);
  }
}

/// sums[channel] = scale * the sum of that channel's terms, which is 0 if there are none.
static Status sum_channels(const char* operation, Executor executor, ChannelTerms terms,
                           float scale, float* sums) {
  if (terms.channels == 0) return {};
  const Divisor per_channel(terms.per_channel);
  if (!executor.is_cuda()) {
    for (std::int64_t channel = 0; channel < terms.channels; ++channel) {
      sums[channel] = static_cast<float>(scale * strided_sum(terms, per_channel, channel, 0, 1));
    }
    return {};
  }

  const std::int64_t count = terms.batch * terms.per_channel;
  const auto in_block = lesser<std::int64_t>(count, sum_terms_per_block);
  const unsigned shares = 1U << ceil_log2(ceil_div<std::int64_t>(in_block, sum_terms_per_thread));
  const dim3 block(sum_block_threads / shares, shares);
  dim3 grid(static_cast<unsigned>(ceil_div<std::int64_t>(terms.channels, block.x)));
  if (count <= sum_terms_per_block) {
    return launch(operation, channel_sum_kernel, {grid, block}, executor.stream(), terms,
                  per_channel, scale, sums);
  }

  // Too many terms for one block: sum them in as many slices as one block can then finish.
  grid.y = static_cast<unsigned>(lesser(ceil_div(count, in_block), in_block));
  // NOLINTNEXTLINE(clang-analyzer-core.NullPointerArithm): null only when there is no term.
  const ChannelTerms slices{terms.data + count * terms.channels, grid.y, terms.channels, 1};
  CUKEEL_RETURN_IF_FAILED(launch(operation, channel_sum_kernel, {grid, block}, executor.stream(),
                                 terms, per_channel, 1.0F, slices.data));
  return sum_channels(operation, executor, slices, scale, sums);
}

}  // namespace cukeel::detail
