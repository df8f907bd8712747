// The second kernel of ReduceRows: merges the slots of each split row in a fixed order.
#pragma once

#include "early_launch.cuh"
#include "teams.cuh"

namespace cukeel::detail {

template <typename T, int Width>
__device__ __forceinline__ void reduce_into(Reduce reduce, Pack<T, Width>& totals,
                                            const Pack<T, Width>& part, bool wanted = true) {
#pragma unroll
  for (int item = 0; item < Width; ++item) {
    const T total = reduced(reduce, totals[item], part[item]);
    totals[item] = wanted ? total : totals[item];
  }
}

/// Reduces the slots start, start + stride, ... of a row, in that order.
template <int Width, typename T>
__device__ __forceinline__ Pack<Wide<T>, Width> reduce_slots(const ReduceRows<T>& pass,
                                                             SplitRow split, std::int32_t feature,
                                                             int start, int stride) {
  constexpr int depth = 8;
  auto totals = filled<Width>(identity<Wide<T>>(pass.rule.reduce));
#pragma unroll 1
  for (std::int32_t base = start; base < split.slots; base += depth * stride) {
    // The kernel is short and bound by latency, so every load is issued before any is used.
    Pack<Wide<T>, Width> parts[depth];
#pragma unroll
    for (int step = 0; step < depth; ++step) {
      const std::int32_t slot = min(base + step * stride, split.slots - 1);
      // Not load(): the slots were written after this kernel had started.
      parts[step] = *reinterpret_cast<const Pack<Wide<T>, Width>*>(
          pass.slots.from(feature)[split.first_slot + slot]);
    }
#pragma unroll
    for (int step = 0; step < depth; ++step) {
      reduce_into(pass.rule.reduce, totals, parts[step], base + step * stride < split.slots);
    }
  }
  return totals;
}

/// Slabs are one tile wide. The first blocks take a heavy row each, the others a light row a team.
template <typename T, int Width>
__device__ __forceinline__ void merge_block(const ReduceRows<T>& pass, std::int32_t block) {
  __shared__ Pack<Wide<T>, Width> team_totals[teams_per_block][team_size];
  const Schedule& schedule = pass.schedule;
  // With a single feature, a team's lanes share out the slots.
  const int sharers = Width == 1 && pass.features == 1 ? team_size : 1;
  const std::int32_t feature = sharers > 1 ? 0 : TeamTiling<Width>{0}.feature();
  const bool is_heavy = block < schedule.counts.heavy_rows;
  const std::int32_t light_row =
      (block - schedule.counts.heavy_rows) * teams_per_block + team_in_block();
  const bool is_listed =
      feature < pass.features && (is_heavy || light_row < schedule.counts.light_rows);

  SplitRow split{no_row, 0, 0};
  if (is_listed) split = is_heavy ? schedule.heavy_rows[block] : schedule.light_rows[light_row];
  if (std::int64_t{split.row} * pass.features + feature >= pass.output_elements) {
    split = {no_row, 0, 0};
  }
  wait_for_previous_kernel();
  const int start = (is_heavy ? team_in_block() : 0) * sharers + lane_in_team() % sharers;
  auto totals =
      reduce_slots<Width>(pass, split, feature, start, (is_heavy ? teams_per_block : 1) * sharers);
  for (int distance = 1; distance < sharers; distance *= 2) {
    totals[0] =
        reduced(pass.rule.reduce, totals[0], __shfl_xor_sync(all_lanes, totals[0], distance));
  }
  if (is_heavy) {
    team_totals[team_in_block()][lane_in_team()] = totals;
    __syncthreads();
    if (team_in_block() != 0) return;
#pragma unroll 4
    for (int team = 1; team < teams_per_block; ++team) {
      reduce_into(pass.rule.reduce, totals, team_totals[team][lane_in_team()]);
    }
  }
  if (split.row == no_row || lane_in_team() % sharers != 0) return;
  if (pass.is_mean) totals = divided(totals, schedule.degrees[split.row]);
  store_streaming(pass.output[split.row] + feature, totals);
}

template <typename T, int Width>
__global__ void __launch_bounds__(block_threads, 8) merge_slots_kernel(const ReduceRows<T> pass) {
  merge_block<T, Width>(pass, static_cast<std::int32_t>(blockIdx.x));
}

}  // namespace cukeel::detail
