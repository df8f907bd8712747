// ReduceRows for a matrix times a vector: lanes share out a piece's entries.
//
// It is over so soon that a merge at the end would be a tenth of its time. So the split rows have a
// launch to themselves, and the next one merges them while it reduces the whole rows.
#pragma once

#include "early_launch.cuh"
#include "merge_slots.cuh"
#include "reduce_pieces.cuh"

namespace cukeel::detail {

template <typename T>
struct VectorLaunch {
  ReduceRows<T> pass;
  int lane_bits;  ///< A piece has 2^lane_bits lanes.
  bool takes_split_rows;
  std::int32_t reducing_blocks;  ///< Any others merge.
};

/// The kernel is bound by latency, so entries are fetched a batch ahead, and a batch's gathers are
/// all issued before any is used.
template <typename T>
__global__ void __launch_bounds__(block_threads) reduce_vector_kernel(const VectorLaunch<T> job) {
  using Term = SumOfMessages<false, Combine::mul>;
  constexpr int depth = 4;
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
  Entry<T> entries[depth];
#pragma unroll
  for (int step = 0; step < depth; ++step) {
    entries[step] = load_entry<Term>(pass, piece.begin + lane + step * lanes, end);
  }
  Wide<T> total = 0;
#pragma unroll 1
  for (std::int32_t at = piece.begin + lane; at < end; at += depth * lanes) {
    Wide<T> values[depth];
    T x[depth];
#pragma unroll
    for (int step = 0; step < depth; ++step) {
      values[step] = entries[step].value;
      x[step] = at + step * lanes < end ? load<1>(pass.first[entries[step].first])[0] : T{};
      entries[step] = load_entry<Term>(pass, at + (depth + step) * lanes, end);
    }
#pragma unroll
    for (int step = 0; step < depth; ++step) {
      total =
          Term::accumulate(pass.rule, total, Operands<T>{values[step], widen(x[step]), 0, 0, 0});
    }
  }
  for (int distance = 1; distance < lanes; distance *= 2) {
    total += __shfl_xor_sync(all_lanes, total, distance);
  }
  if (piece.row != no_row && lane == 0) finish_piece<Term>(pass, piece, 0, filled<1>(total));
}

}  // namespace cukeel::detail
