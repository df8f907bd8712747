// SumFeatures on the GPU. Every entry is the same amount of work, so it needs no schedule.
#pragma once

#include "teams.cuh"

namespace cukeel::detail {

/// Neighbouring entries mostly share a row, so a team's reads of grad_y and y mostly hit in L1.
template <typename Term>
constexpr int entries_per_team = Term::paired || Term::selects ? 2 : 4;

/// Sums the features [begin, end) of each entry, on top of what earlier slabs left in the output.
template <typename Term, typename T, int Width>
__global__ void __launch_bounds__(block_threads)
    sum_features_kernel(const SumFeatures<T> pass, std::int32_t begin, std::int32_t end) {
  constexpr int depth = entries_per_team<Term>;
  const std::int32_t first_entry = Tiling<Width>{0}.item() * depth;

  std::int32_t rows[depth];
  std::int32_t columns[depth];
  std::int32_t relations[depth];
  T values[depth];
  T sums[depth];
#pragma unroll
  for (int step = 0; step < depth; ++step) {
    // Teams past the end repeat the last entry, so that the loop below has no branch.
    const std::int32_t entry = min(first_entry + step, pass.entries - 1);
    rows[step] = __ldg(pass.rows + entry);
    columns[step] = __ldg(pass.columns + entry);
    relations[step] = Term::paired ? __ldg(pass.relations + entry) : 0;
    values[step] = Term::selects ? __ldg(pass.values + entry) : T{};
    sums[step] = 0;
  }

#pragma unroll 1
  for (std::int32_t feature = begin + lane_in_team() * Width; feature < end;
       feature += Tiling<Width>::tile_features) {
#pragma unroll
    for (int step = 0; step < depth; ++step) {
      const auto x = load<Width>(pass.x[columns[step]] + feature);
      OperandPacks<T, Width> operands;
      operands.first = load<Width>(pass.grad_y[rows[step]] + feature);
      if (Term::paired) operands.second = load<Width>(pass.relation[relations[step]] + feature);
      if (Term::selects) operands.result = load<Width>(pass.y[rows[step]] + feature);
#pragma unroll
      for (int item = 0; item < Width; ++item) {
        sums[step] = Term::accumulate(pass.rule, sums[step],
                                      operands.template at<Term>(item, values[step], x));
      }
    }
  }

  T mine = 0;
#pragma unroll
  for (int step = 0; step < depth; ++step) {
#pragma unroll
    for (int distance = 1; distance < team_size; distance *= 2) {
      sums[step] += __shfl_xor_sync(all_lanes, sums[step], distance);
    }
    if (lane_in_team() == step) mine = sums[step];
  }
  const std::int32_t entry = first_entry + lane_in_team();
  if (lane_in_team() < depth && entry < pass.entries) {
    pass.output[entry] = begin == 0 ? mine : pass.output[entry] + mine;
  }
}

}  // namespace cukeel::detail
