// The first kernel of ReduceRows: a team reduces one tile of a piece.
#pragma once

#include "early_launch.cuh"
#include "teams.cuh"

namespace cukeel::detail {

/// Past the end of a piece, an entry picks row 0. Reading that from L1 and ignoring it is cheaper
/// than a branch, which would keep the compiler from issuing a batch's loads together.
template <typename T>
struct Entry {
  std::int32_t first = 0;
  std::int32_t second = 0;
  Wide<T> value = 0;
};

/// A min or max repeats the piece's last entry instead, which it then need not ignore.
template <typename Term>
constexpr bool is_extreme = Term::reduce != Reduce::add;

template <typename Term, typename T>
__device__ __forceinline__ Entry<T> load_entry(const ReduceRows<T>& pass, std::int32_t position,
                                               std::int32_t end) {
  Entry<T> entry;
  if constexpr (is_extreme<Term>) position = min(position, max(end - 1, 0));
  if (position >= end) return entry;
  if constexpr (std::is_same_v<Term, SumOfRows>) {
    entry.first = pass.first_indices != nullptr ? __ldg(pass.first_indices + position) : position;
  } else {
    entry.first = __ldg(pass.first_indices + position);
    const std::int32_t* places = pass.value_places;
    entry.value = __ldg(pass.values + (places != nullptr ? __ldg(places + position) : position));
  }
  if constexpr (Term::paired) entry.second = __ldg(pass.second_indices + position);
  return entry;
}

/// How many entries' rows a lane requests before it uses any.
template <typename Term, int Width>
constexpr int entries_in_flight = (Width == 1 ? 8 : 4) / (Term::paired || Term::selects ? 2 : 1);

/// Short rows gain more from many resident teams than from deep batches, so this is the most that
/// a term allows without spilling.
template <typename Term, typename T>
constexpr int reducing_blocks =
    resident_blocks(Term::selects || sizeof(T) != 4 ? 8 : (Term::paired ? 10 : 12), block_threads);

/// Adds a batch of entries, one from each lane, of which the first `count` are real.
template <typename Term, typename T, int Width>
__device__ __forceinline__ void reduce_batch(const ReduceRows<T>& pass, std::int32_t feature,
                                             const Entry<T>& entry, std::int32_t count,
                                             const Pack<T, Width>& own,
                                             Pack<Wide<T>, Width>& totals) {
  constexpr int depth = entries_in_flight<Term, Width>;
#pragma unroll
  for (int base = 0; base < team_size; base += depth) {
    if (!__any_sync(all_lanes, base < count)) break;
    OperandPacks<T, Width> operands[depth];
#pragma unroll
    for (int step = 0; step < depth; ++step) {
      const std::int32_t first = from_lane(entry.first, base + step);
      operands[step].first = load<Width>(pass.first.from(feature)[first]);
      if constexpr (Term::selects) {
        operands[step].result = load<Width>(pass.result.from(feature)[first]);
      }
      if constexpr (Term::paired) {
        const std::int32_t second = from_lane(entry.second, base + step);
        operands[step].second = load<Width>(pass.second.from(feature)[second]);
      }
    }
#pragma unroll
    for (int step = 0; step < depth; ++step) {
      const Wide<T> value =
          std::is_same_v<Term, SumOfRows> ? 0 : from_lane(entry.value, base + step);
#pragma unroll
      for (int item = 0; item < Width; ++item) {
        const Wide<T> total = Term::accumulate(pass.rule, totals[item],
                                               operands[step].template at<Term>(item, value, own));
        totals[item] = is_extreme<Term> || base + step < count ? total : totals[item];
      }
    }
  }
}

template <typename Term, typename T, int Width>
__device__ __forceinline__ void finish_piece(const ReduceRows<T>& pass, const Piece& piece,
                                             std::int32_t feature, Pack<Wide<T>, Width> totals) {
  const bool is_whole_row = piece.slot == no_slot;
  if (!is_extreme<Term> && !Term::selects && pass.is_mean && is_whole_row) {
    totals = divided(totals, max(piece.length, 1));
  }
  if (is_extreme<Term> && piece.length == 0) totals = filled<Width>(empty_row<T>(Term::reduce));
  if constexpr (std::is_same_v<T, Wide<T>>) {
    store_streaming((is_whole_row ? pass.output[piece.row] : pass.slots[piece.slot]) + feature,
                    totals);
  } else if (is_whole_row) {
    store_streaming(pass.output[piece.row] + feature, totals);
  } else {
    store_streaming(pass.slots[piece.slot] + feature, totals);
  }
}

/// The lane after the last round holds an empty piece, for the last round to look ahead to.
constexpr int max_rounds = team_size - 1;

/// A team reduces `rounds` pieces in turn, and lane r keeps the one for round r. Entries are
/// fetched a batch ahead, from one piece into the next, so a team waits only for the rows that it
/// gathers. The teams of a warp loop together, which the plan's order by length makes cheap.
template <typename Term, typename T, int Width>
__global__ void __launch_bounds__(block_threads, reducing_blocks<Term, T>)
    reduce_pieces_kernel(const ReduceRows<T> pass, const TeamTiling<Width> tiling, int rounds) {
  let_next_kernel_start();
  const int lane = lane_in_team();
  const std::int64_t place = tiling.item() + std::int64_t{lane} * tiling.items();
  Piece kept{0, 0, no_row, no_slot};
  if (lane < rounds && place < pass.schedule.counts.pieces &&
      tiling.feature() - lane * Width < pass.features) {
    kept = pass.schedule.pieces[place];
  }
  // Lanes past the end of the row still fetch entries for their team, so they shadow the last one.
  const std::int32_t feature = min(tiling.feature(), pass.features - Width);

  std::int32_t batch = from_lane(kept.begin, 0);
  std::int32_t end = batch + from_lane(kept.length, 0);
  Entry<T> next = load_entry<Term>(pass, batch + lane, end);
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
    Pack<T, Width> own{};
    if constexpr (Term::reads_own) {
      own = load<Width>(pass.own.from(feature)[max(from_lane(kept.row, round), 0)]);
    }
    auto totals = filled<Width>(identity<Wide<T>>(pass.rule.reduce));
    bool piece_continues = true;
#pragma unroll 1
    while (piece_continues) {
      const Entry<T> entry = next;
      const std::int32_t count = end - batch;
      piece_continues = __any_sync(all_lanes, count > team_size);
      batch += team_size;
      if (!piece_continues) {
        batch = from_lane(kept.begin, round + 1);
        end = batch + from_lane(kept.length, round + 1);
      }
      next = load_entry<Term>(pass, batch + lane, end);
      reduce_batch<Term>(pass, feature, entry, count, own, totals);
    }

    const Piece piece{0, from_lane(kept.length, round), from_lane(kept.row, round),
                      from_lane(kept.slot, round)};
    if (piece.row != no_row && feature == tiling.feature()) {
      finish_piece<Term>(pass, piece, feature, totals);
    }
  }
}

}  // namespace cukeel::detail
