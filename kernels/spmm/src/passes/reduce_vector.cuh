// The first kernel of ReduceRows for a matrix times a vector: lanes share out a piece's entries.
#pragma once

#include "early_launch.cuh"
#include "reduce_pieces.cuh"

namespace cukeel::detail {

/// The pieces of the split rows come first, and then a place for each row.
__device__ __forceinline__ Piece piece_at(const Schedule& schedule, std::int64_t rows,
                                          std::int64_t place) {
  if (place < schedule.counts.slots) return schedule.slot_pieces[place];
  const std::int64_t row = place - schedule.counts.slots;
  if (row >= rows) return {0, 0, no_row, no_slot};
  const std::int32_t start = __ldg(schedule.starts + row);
  const std::int32_t degree = __ldg(schedule.degrees + row);
  if (start == no_row) return {0, 0, no_row, no_slot};
  return {start, degree, static_cast<std::int32_t>(row), no_slot};
}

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
  const Piece piece = piece_at(pass.schedule, pass.output_elements, place);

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
