// A stable radix sort that runs within a kernel, whose blocks are all resident at once.
#pragma once

#include <cooperative_groups.h>

#include <cstdint>

#include "backend.hpp"
#include "core/portable.hpp"

namespace cukeel::detail {

constexpr int grid_block_threads = 512;
constexpr int most_grid_blocks = 128;

/// A single block needs no cooperative launch, and code for a GPU before Pascal must have only one.
__device__ __forceinline__ void wait_for_grid() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 600
  if (gridDim.x > 1) return cooperative_groups::this_grid().sync();
#endif
  __syncthreads();
}

/// Each warp owns a run of the pairs, and moves them in order to the places counted out for it.
struct GridSort {
  static constexpr int digit_bits = 8;
  static constexpr int digits = 1 << digit_bits;

  Sort job;
  int passes;
  std::int32_t* spare_keys;    ///< [job.count]
  std::int32_t* spare_values;  ///< [job.count]
  std::int32_t* block_counts;  ///< [most_grid_blocks, digits]

  /// Every thread of the grid must take part.
  __device__ void run() const {
    Sort pass = job;
#pragma unroll 1
    for (int index = 0; index < passes; ++index) {
      const bool is_to_spare = (passes - index) % 2 == 0;
      pass.sorted_keys = is_to_spare ? spare_keys : job.sorted_keys;
      pass.sorted_values = is_to_spare ? spare_values : job.sorted_values;
      if (index > 0) wait_for_grid();
      sort_by_digit(pass, index * digit_bits);
      pass.keys = pass.sorted_keys;
      pass.values = pass.sorted_values;
    }
  }

 private:
  static constexpr int warps = grid_block_threads / warp_size;
  using Places = std::int32_t[warps][digits];

  __device__ void sort_by_digit(const Sort& pass, int shift) const {
    __shared__ Places places;
    const int lane = static_cast<int>(threadIdx.x % warp_size);
    const int warp = static_cast<int>(threadIdx.x / warp_size);
    const std::int32_t share = ceil_div(pass.count, static_cast<int>(gridDim.x) * warps);
    const std::int32_t begin = (static_cast<int>(blockIdx.x) * warps + warp) * share;
    const std::int32_t end = lesser(begin + share, pass.count);
    const auto digit_of = [shift](std::int32_t key) { return key >> shift & (digits - 1); };

    for (int digit = lane; digit < digits; digit += warp_size) places[warp][digit] = 0;
    __syncwarp();
    for (std::int32_t at = begin + lane; at < end; at += warp_size) {
      atomicAdd(&places[warp][digit_of(pass.keys[at])], 1);
    }
    turn_counts_into_places(places);

    for (std::int32_t at = begin + lane; at - lane < end; at += warp_size) {
      const std::int32_t key = at < end ? pass.keys[at] : 0;
      const std::int32_t value = at < end ? pass.values[at] : 0;
      const unsigned peers = lanes_with(digit_of(key)) & __ballot_sync(all_lanes, at < end);
      const int rank = __popc(peers & ((1U << lane) - 1));
      std::int32_t& next = places[warp][digit_of(key)];
      const std::int32_t place = next + rank;
      __syncwarp();
      if (at < end) {
        pass.sorted_keys[place] = key;
        pass.sorted_values[place] = value;
        if (rank == 0) next += __popc(peers);
      }
      __syncwarp();
    }
  }

  /// A running sum over the digits, the blocks and the warps, in that order of rank.
  __device__ void turn_counts_into_places(Places& places) const {
    __shared__ std::int32_t totals[digits];
    const auto digit = static_cast<int>(threadIdx.x);
    __syncthreads();
    if (digit < digits) {
      std::int32_t in_block = 0;
      for (const auto& counts : places) in_block += counts[digit];
      block_counts[blockIdx.x * digits + digit] = in_block;
    }
    wait_for_grid();

    std::int32_t place = 0;
    if (digit < digits) {
      std::int32_t total = 0;
#pragma unroll 16
      for (unsigned block = 0; block < gridDim.x; ++block) {
        if (block == blockIdx.x) place = total;
        total += block_counts[block * digits + digit];
      }
      totals[digit] = total;
    }
    __syncthreads();
    if (digit < digits) {
      for (int lower = 0; lower < digit; ++lower) place += totals[lower];
      for (auto& counts : places) {
        const std::int32_t count = counts[digit];
        counts[digit] = place;
        place += count;
      }
    }
    __syncthreads();
  }

  /// __match_any_sync, which GPUs before Volta lack.
  static __device__ unsigned lanes_with(int digit) {
    unsigned lanes = all_lanes;
#pragma unroll
    for (int bit = 0; bit < digit_bits; ++bit) {
      const bool is_set = (digit >> bit & 1) != 0;
      const unsigned set = __ballot_sync(all_lanes, is_set);
      lanes &= is_set ? set : ~set;
    }
    return lanes;
  }
};

}  // namespace cukeel::detail
