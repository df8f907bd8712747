// ReduceRows on the GPU: a team reduces one tile of one piece, then a second kernel merges slots.
#pragma once

#include "teams.cuh"

namespace cukeel::detail {

/// Past the end of a piece, an entry picks row 0. Reading that from L1 and ignoring it is cheaper
/// than a branch, which would keep the compiler from issuing a batch's loads together.
template <typename T>
struct Entry {
  std::int32_t first = 0;
  std::int32_t second = 0;
  T value = 0;
};

template <typename Term, typename T>
__device__ __forceinline__ Entry<T> load_entry(const ReduceRows<T>& pass, std::int32_t position,
                                               std::int32_t end) {
  Entry<T> entry;
  if (position >= end) return entry;
  if constexpr (std::is_same_v<Term, SumOfRows>) {
    entry.first = pass.first_indices != nullptr ? __ldg(pass.first_indices + position) : position;
  } else {
    entry.first = __ldg(pass.first_indices + position);
    entry.value = __ldg(pass.values + position);
  }
  if constexpr (Term::paired) entry.second = __ldg(pass.second_indices + position);
  return entry;
}

/// How many entries' rows a lane requests before it uses any: what its registers can hold.
template <typename Term>
constexpr int entries_in_flight = 8 >> (int{Term::paired} + int{Term::selects});

constexpr int resident_blocks = 8;

/// Each lane fetches one entry of a batch, a batch ahead, and shuffles hand it round the team. All
/// teams of a warp loop as long as the longest piece, which the plan makes about as long as theirs.
template <typename Term, typename T, int Width>
__global__ void __launch_bounds__(block_threads, resident_blocks)
    reduce_pieces_kernel(const ReduceRows<T> pass, const Tiling<Width> tiling) {
  constexpr int depth = entries_in_flight<Term>;
  const bool has_work = tiling.item() < pass.schedule.counts.pieces &&
                        tiling.feature() - lane_in_team() * Width < pass.features;
  const Piece piece = has_work ? pass.schedule.pieces[tiling.item()] : Piece{};
  const std::int32_t end = piece.begin + piece.length;
  Entry<T> next = load_entry<Term>(pass, piece.begin + lane_in_team(), end);

  // Lanes past the end of the row still fetch entries for their team, so they shadow the last one.
  const std::int32_t feature = min(tiling.feature(), pass.features - Width);
  const auto first_rows = pass.first.from(feature);
  const auto second_rows = pass.second.from(feature);
  const auto result_rows = pass.result.from(feature);
  Pack<T, Width> own{};
  if constexpr (Term::reads_own) own = load<Width>(pass.own.from(feature)[piece.row]);
  auto totals = filled<Width>(identity<T>(pass.rule.reduce));

#pragma unroll 1
  for (std::int32_t batch = piece.begin; __any_sync(all_lanes, batch < end); batch += team_size) {
    const Entry<T> entry = next;
    next = load_entry<Term>(pass, batch + team_size + lane_in_team(), end);
    const std::int32_t remaining = end - batch;
#pragma unroll
    for (int base = 0; base < team_size; base += depth) {
      if (base > 0 && !__any_sync(all_lanes, base < remaining)) break;
      OperandPacks<T, Width> operands[depth];
#pragma unroll
      for (int step = 0; step < depth; ++step) {
        const std::int32_t first = from_lane(entry.first, base + step);
        operands[step].first = load<Width>(first_rows[first]);
        if constexpr (Term::selects) operands[step].result = load<Width>(result_rows[first]);
        if constexpr (Term::paired) {
          operands[step].second = load<Width>(second_rows[from_lane(entry.second, base + step)]);
        }
      }
#pragma unroll
      for (int step = 0; step < depth; ++step) {
        const T value = std::is_same_v<Term, SumOfRows> ? T{} : from_lane(entry.value, base + step);
#pragma unroll
        for (int item = 0; item < Width; ++item) {
          const T total = Term::accumulate(pass.rule, totals[item],
                                           operands[step].template at<Term>(item, value, own));
          totals[item] = base + step < remaining ? total : totals[item];
        }
      }
    }
  }

  if (!has_work || tiling.feature() >= pass.features) return;
  if (std::is_same_v<Term, SumOfRows> && pass.mean_offsets != nullptr) {
    totals = divided(totals, max(degree_of(piece, pass.mean_offsets), 1));
  }
  store_streaming(pass.destination(piece) + feature, totals);
}

template <typename T, int Width>
__device__ __forceinline__ void reduce_into(Reduce reduce, Pack<T, Width>& totals,
                                            const Pack<T, Width>& part) {
#pragma unroll
  for (int item = 0; item < Width; ++item) totals[item] = reduced(reduce, totals[item], part[item]);
}

/// Reduces the slots start, start + stride, ... of a row, in that order.
template <int Width, typename T>
__device__ __forceinline__ Pack<T, Width> reduce_slots(const ReduceRows<T>& pass, SplitRow split,
                                                       std::int32_t feature, int start,
                                                       int stride) {
  constexpr int depth = 8;
  const auto nothing = filled<Width>(identity<T>(pass.rule.reduce));
  auto totals = nothing;
#pragma unroll 1
  for (std::int32_t base = start; base < split.slots; base += depth * stride) {
    Pack<T, Width> parts[depth];
#pragma unroll
    for (int step = 0; step < depth; ++step) {
      const std::int32_t slot = base + step * stride;
      parts[step] =
          slot < split.slots ? load<Width>(pass.slots[split.first_slot + slot] + feature) : nothing;
    }
#pragma unroll
    for (const auto& part : parts) reduce_into(pass.rule.reduce, totals, part);
  }
  return totals;
}

/// Slabs are one tile wide. The first blocks take a heavy row each, the others a light row a team.
template <typename T, int Width>
__global__ void __launch_bounds__(block_threads) merge_slots_kernel(const ReduceRows<T> pass) {
  __shared__ Pack<T, Width> team_totals[teams_per_block][team_size];
  const Schedule& schedule = pass.schedule;
  const std::int32_t feature = Tiling<Width>{0}.feature();
  const auto block = static_cast<std::int32_t>(blockIdx.x);
  const bool is_heavy = block < schedule.counts.heavy_rows;
  const std::int32_t light_row =
      (block - schedule.counts.heavy_rows) * teams_per_block + team_in_block();
  const bool active =
      feature < pass.features && (is_heavy || light_row < schedule.counts.light_rows);

  SplitRow split{};
  if (active) split = is_heavy ? schedule.heavy_rows[block] : schedule.light_rows[light_row];
  auto totals = reduce_slots<Width>(pass, split, feature, is_heavy ? team_in_block() : 0,
                                    is_heavy ? teams_per_block : 1);
  if (is_heavy) {
    team_totals[team_in_block()][lane_in_team()] = totals;
    __syncthreads();
    if (team_in_block() != 0) return;
#pragma unroll 4
    for (int team = 1; team < teams_per_block; ++team) {
      reduce_into(pass.rule.reduce, totals, team_totals[team][lane_in_team()]);
    }
  }
  if (active) store_streaming(pass.output[split.row] + feature, totals);
}

}  // namespace cukeel::detail
