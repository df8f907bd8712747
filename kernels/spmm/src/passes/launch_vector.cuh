// Shapes the launches of reduce_vector.cuh. The shape sets the order of summation, and so depends
// on the matrix alone.
//
// The product is over so soon that a merge at the end would be a tenth of its time. So the split
// rows have a launch to themselves, and the next one merges them while it reduces the whole rows.
#pragma once

#include <algorithm>
#include <type_traits>

#include "core/launch.cuh"
#include "reduce_vector.cuh"

namespace cukeel::detail {

/// With fewer lanes, rows of unsorted columns would lose more than sorted ones gain.
constexpr int wide_lane_bits = 3;
/// One run for each lane covers the shortest piece.
constexpr int least_split_lane_bits = 4;

template <typename T>
bool is_matrix_times_vector(const ReduceRows<T>& pass) {
  return pass.features == 1 &&
         pass.with_term([](auto term) { return std::is_same_v<decltype(term), VectorTerm>; });
}

/// Lanes that take from 2.7 to 5.3 entries of an average row, or enough to fill a GPU.
inline int vector_lane_bits(std::int64_t entries, std::int64_t rows) {
  constexpr std::int64_t resident_threads = 1 << 18;
  const std::int64_t lanes = greater(resident_threads, entries * 3 / 8) / rows;
  return std::clamp(ceil_log2(lanes + 1) - 1, 0, warp_bits);
}

/// If x is too large for L1, and a wide block's rows gather most of it between them.
inline bool gains_from_wide_blocks(std::int64_t entries, std::int64_t rows, std::int64_t columns) {
  return lesser(rows, columns) >= 1 << 16 &&
         entries / rows >= greater<std::int64_t>(128, columns / 2048);
}

template <typename T>
static Status launch_vector(const char* operation, cudaStream_t stream, const ReduceRows<T>& pass) {
  const ScheduleCounts& counts = pass.schedule.counts;
  const std::int32_t rows = pass.schedule.rows;
  const bool is_packed = pass.value_places == nullptr && is_aligned(pass.values, vector_bytes) &&
                         is_aligned(pass.first_indices, vector_bytes);
  const auto job = [&](VectorWork work, std::int32_t places, int lane_bits) {
    return VectorLaunch<T>{pass, work, lane_bits, is_packed ? pass.entries & -run_entries : 0,
                           ceil_div(places, threads_for(work) >> lane_bits)};
  };
  const auto shape = [](const VectorLaunch<T>& launched, std::int32_t merging_blocks = 0) {
    return LaunchShape{static_cast<unsigned>(launched.reducing_blocks + merging_blocks),
                       static_cast<unsigned>(threads_for(launched.work))};
  };

  const int lane_bits = vector_lane_bits(pass.entries, rows);
  const bool is_wide = gains_from_wide_blocks(pass.entries, rows, pass.first_rows);
  const auto narrow_kernel = reduce_vector_kernel<T, block_threads>;
  const auto kernel = is_wide ? reduce_vector_kernel<T, wide_block_threads> : narrow_kernel;
  const auto whole = is_wide ? job(VectorWork::rows_by_length, counts.pieces, wide_lane_bits)
                             : job(VectorWork::rows_in_order, rows, lane_bits);
  if (counts.slots == 0) return launch(operation, kernel, shape(whole), stream, whole);

  const auto split =
      job(VectorWork::split_rows, counts.slots, greater(lane_bits, least_split_lane_bits));
  CUKEEL_RETURN_IF_FAILED(launch(operation, narrow_kernel, shape(split), stream, split));
  const std::int32_t merging = counts.heavy_rows + ceil_div(counts.light_rows, teams_per_block);
  return launch_early(operation, kernel, shape(whole, merging), stream, whole);
}

}  // namespace cukeel::detail
