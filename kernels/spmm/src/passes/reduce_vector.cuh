// ReduceRows for a matrix times a vector: lanes share out a piece's entries.
//
// It is over so soon that a merge at the end would be a tenth of its time. So the split rows have a
// launch to themselves, and the next one merges them while it reduces the whole rows.
#pragma once

#include "early_launch.cuh"
#include "merge_slots.cuh"
#include "reduce_pieces.cuh"

namespace cukeel::detail {

using VectorTerm = SumOfMessages<false, Combine::mul>;

template <typename T>
struct VectorLaunch {
  ReduceRows<T> pass;
  int lane_bits;                ///< A piece has 2^lane_bits lanes.
  std::int32_t packed_entries;  ///< So many can be read as whole runs.
  bool takes_split_rows;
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

/// The kernel is bound by latency, so entries are fetched a run ahead, and a run's gathers are all
/// issued before any is used.
template <typename T>
__global__ void __launch_bounds__(block_threads) reduce_vector_kernel(const VectorLaunch<T> job) {
  const ReduceRows<T>& pass = job.pass;
  const Schedule& schedule = pass.schedule;
  const auto block = static_cast<std::int32_t>(blockIdx.x);
  if (block >= job.reducing_blocks) return merge_block<T, 1>(pass, block - job.reducing_blocks);
  if (job.takes_split_rows) let_next_kernel_start();

  const int lanes = 1 << job.lane_bits;
  const auto lane = static_cast<int>(threadIdx.x) & (lanes - 1);
  const std::int64_t place = (std::int64_t{block} * block_threads + threadIdx.x) >> job.lane_bits;
  Piece piece{0, 0, no_row, no_slot};
  if (place < (job.takes_split_rows ? schedule.counts.slots : schedule.counts.pieces)) {
    const Piece listed = (job.takes_split_rows ? schedule.split_pieces : schedule.pieces)[place];
    if (job.takes_split_rows || listed.slot == no_slot) piece = listed;
  }

  const std::int32_t end = piece.begin + piece.length;
  std::int32_t at = (piece.begin & -run_entries) + lane * run_entries;
  EntryRun<T> next = load_run(job, at, end);
  Wide<T> total = 0;
#pragma unroll 1
  for (; at < end; at += lanes * run_entries) {
    EntryRun<T> run = next;
    T x[run_entries];
#pragma unroll
    for (int item = 0; item < run_entries; ++item) {
      const bool is_own = at + item >= piece.begin && at + item < end;
      x[item] = is_own ? load<1>(pass.first[run.columns[item]])[0] : T{};
      run.values[item] = is_own ? run.values[item] : 0;
    }
    next = load_run(job, at + lanes * run_entries, end);
#pragma unroll
    for (int item = 0; item < run_entries; ++item) {
      const Operands<T> operands{run.values[item], widen(x[item]), 0, 0, 0};
      total = VectorTerm::accumulate(pass.rule, total, operands);
    }
  }
  for (int distance = 1; distance < lanes; distance *= 2) {
    total += __shfl_xor_sync(all_lanes, total, distance);
  }
  if (piece.row != no_row && lane == 0) finish_piece<VectorTerm>(pass, piece, 0, filled<1>(total));
}

}  // namespace cukeel::detail
