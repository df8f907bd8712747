// ReduceRows for a matrix times a vector: lanes share out a piece's entries.
#pragma once

#include "early_launch.cuh"
#include "merge_slots.cuh"
#include "reduce_pieces.cuh"

namespace cukeel::detail {

using VectorTerm = SumOfMessages<false, Combine::mul>;

/// Which pieces a launch takes.
enum class VectorWork {
  split_rows,
  /// Adjacent rows share the cache lines at their ends, and those of the output.
  rows_in_order,
  /// A wide block's rows move through sorted columns at one pace, and so share what L1 holds of x.
  rows_by_length,
};

constexpr int warp_bits = 5;
constexpr int wide_block_threads = 1024;

constexpr int threads_for(VectorWork work) {
  return work == VectorWork::rows_by_length ? wide_block_threads : block_threads;
}

template <typename T>
struct VectorLaunch {
  ReduceRows<T> pass;
  VectorWork work;
  int lane_bits;                 ///< A piece has 2^lane_bits lanes.
  std::int32_t packed_entries;   ///< So many can be read as whole runs.
  std::int32_t reducing_blocks;  ///< Any others merge.
};

constexpr int run_entries = 4;

/// Adjacent entries, from a position that is a multiple of their number.
template <typename T>
struct EntryRun {
  Pack<std::int32_t, run_entries> columns{};
  Pack<Wide<T>, run_entries> values{};
};

/// Gathers take nearly all the requests that L1 can send, so a run takes only one for each array.
/// It may include entries of other pieces.
template <typename T>
__device__ __forceinline__ EntryRun<T> load_run(const VectorLaunch<T>& job, std::int32_t position,
                                                std::int32_t end) {
  const ReduceRows<T>& pass = job.pass;
  EntryRun<T> run;
  if (position >= end) return run;
  if constexpr (sizeof(run.values) == vector_bytes) {
    if (position < job.packed_entries) {
      return {load<run_entries>(pass.first_indices + position),
              load<run_entries>(pass.values + position)};
    }
  }
#pragma unroll
  for (int item = 0; item < run_entries; ++item) {
    const Entry<T> entry = load_entry<VectorTerm>(pass, position + item, end);
    run.columns[item] = entry.first;
    run.values[item] = entry.value;
  }
  return run;
}

/// An empty one if the launch has none in that place.
__device__ __forceinline__ Piece piece_at(const Schedule& schedule, VectorWork work,
                                          std::int64_t place) {
  if (work == VectorWork::split_rows) {
    if (place < schedule.counts.slots) return schedule.split_pieces[place];
  } else if (work == VectorWork::rows_by_length) {
    if (place < schedule.counts.pieces) {
      if (const Piece piece = schedule.pieces[place]; piece.slot == no_slot) return piece;
    }
  } else if (place < schedule.rows) {
    const Piece piece{schedule.begins[place], schedule.degrees[place],
                      static_cast<std::int32_t>(place), no_slot};
    if (piece.begin != split_row) return piece;
  }
  return {0, 0, no_row, no_slot};
}

/// The sum over the entries [begin, end), for each of 2^lane_bits adjacent lanes. The whole warp
/// must take part. Latency binds it, so entries are fetched a run ahead, and a run's gathers are
/// all issued before any is used.
template <typename T>
__device__ __forceinline__ Wide<T> sum_entries(const VectorLaunch<T>& job, std::int32_t begin,
                                               std::int32_t end, int lane_bits) {
  const int lanes = 1 << lane_bits;
  const auto lane = static_cast<int>(threadIdx.x) & (lanes - 1);
  std::int32_t at = (begin & -run_entries) + lane * run_entries;
  EntryRun<T> next = load_run(job, at, end);
  Wide<T> total = 0;
#pragma unroll 1
  for (; at < end; at += lanes * run_entries) {
    EntryRun<T> run = next;
    T x[run_entries];
#pragma unroll
    for (int item = 0; item < run_entries; ++item) {
      const bool is_own = at + item >= begin && at + item < end;
      x[item] = is_own ? load<1>(job.pass.first[run.columns[item]])[0] : T{};
      run.values[item] = is_own ? run.values[item] : 0;
    }
    next = load_run(job, at + lanes * run_entries, end);
#pragma unroll
    for (int item = 0; item < run_entries; ++item) {
      const Operands<T> operands{run.values[item], widen(x[item]), 0, 0, 0};
      total = VectorTerm::accumulate(job.pass.rule, total, operands);
    }
  }
  for (int distance = 1; distance < lanes; distance *= 2) {
    total += __shfl_xor_sync(all_lanes, total, distance);
  }
  return total;
}

template <typename T, int Threads>
__global__ void __launch_bounds__(Threads) reduce_vector_kernel(const VectorLaunch<T> job) {
  const ReduceRows<T>& pass = job.pass;
  const auto block = static_cast<std::int32_t>(blockIdx.x);
  if (block >= job.reducing_blocks) {
    // Its barrier does not wait for the warps that have left.
    if (threadIdx.x < block_threads) merge_block<T, 1>(pass, block - job.reducing_blocks);
    return;
  }
  if (job.work == VectorWork::split_rows) let_next_kernel_start();

  const std::int64_t place = (std::int64_t{block} * Threads + threadIdx.x) >> job.lane_bits;
  const Piece piece = piece_at(pass.schedule, job.work, place);
  const bool is_first_lane = (threadIdx.x & ((1U << job.lane_bits) - 1)) == 0;
  // A row far longer than its neighbours would keep them waiting, so the whole warp takes it.
  const bool is_long =
      job.work == VectorWork::rows_in_order && piece.length > (4 * run_entries << job.lane_bits);
  const std::int32_t end = piece.begin + piece.length;
  const std::int32_t own_end = is_long ? 0 : end;  // Which leaves no entries.
  Wide<T> total = sum_entries(job, piece.begin, own_end, job.lane_bits);
  for (unsigned left = __ballot_sync(all_lanes, is_long && is_first_lane); left != 0;
       left &= left - 1) {
    const int owner = __ffs(static_cast<int>(left)) - 1;
    const Wide<T> sum = sum_entries(job, __shfl_sync(all_lanes, piece.begin, owner),
                                    __shfl_sync(all_lanes, end, owner), warp_bits);
    if (static_cast<int>(threadIdx.x % warp_size) == owner) total = sum;
  }
  if (piece.row != no_row && is_first_lane) {
    finish_piece<VectorTerm>(pass, piece, 0, filled<1>(total));
  }
}

}  // namespace cukeel::detail
