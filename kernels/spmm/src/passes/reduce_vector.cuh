// The first kernel of ReduceRows for a matrix times a vector: lanes share out a piece's entries.
#pragma once

#include "early_launch.cuh"
#include "reduce_pieces.cuh"

namespace cukeel::detail {

/// A piece has 2^lane_bits lanes. The kernel is bound by latency, so entries are fetched a batch
/// ahead, and a batch's gathers are all issued before any is used.
template <typename T>
__global__ void __launch_bounds__(block_threads)
    reduce_vector_kernel(const ReduceRows<T> pass, int lane_bits) {
  using Term = SumOfMessages<false, Combine::mul>;
  constexpr int depth = 4;
  let_next_kernel_start();
  const int lanes = 1 << lane_bits;
  const auto lane = static_cast<int>(threadIdx.x) & (lanes - 1);
  const std::int64_t place = (std::int64_t{blockIdx.x} * block_threads + threadIdx.x) >> lane_bits;
  Piece piece{0, 0, no_row, no_slot};
  if (place < pass.schedule.counts.pieces) piece = pass.schedule.pieces[place];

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
