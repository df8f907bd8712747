// The first kernel of ReduceRows for short pieces, when even a narrow slab of x is too large for
// L2.
//
// A team takes eight pieces at once, and holds each entry back until a front, which moves through
// the columns, has passed it. Teams that start together thus read x together, and a row that one
// has fetched is still in L2 for the next. Each sum keeps its order.
#pragma once

#include "core/async_copy.cuh"
#include "reduce_pieces.cuh"

namespace cukeel::detail {

constexpr int sweeping_blocks = 7;

/// The entries of a lane's piece. They wait in shared memory, since L1 could not hold every lane's.
template <typename T>
class EntryQueue {
 public:
  static constexpr int capacity = 2 * team_size;

  struct alignas(2 * sizeof(Wide<T>)) Item {
    std::int32_t column;  ///< Or no_row.
    Wide<T> value;
  };

  using Items = Item[capacity + 1];  ///< One more puts each lane's on another bank.

  __device__ EntryQueue(const ReduceRows<T>& pass, const Piece& piece, Items* of_team)
      : pass_(pass), of_team_(of_team), next_(piece.begin), end_(piece.begin + piece.length) {}

  [[nodiscard]] __device__ bool is_empty() const { return next_ == end_; }

  /// Every lane of the warp must take part.
  __device__ Item take_if_before(float front) {
    if (__any_sync(all_lanes, taken_ == capacity && !is_empty())) refill();
    const Item item = of_team_[lane_in_team()][taken_];
    if (is_empty() || static_cast<float>(item.column) > front) return {no_row, 0};
    ++next_;
    ++taken_;
    return item;
  }

 private:
  __device__ void refill() {
    __syncwarp();
#pragma unroll 4
    for (int lane = 0; lane < team_size; ++lane) {
      const std::int32_t next = from_lane(next_, lane);
      const std::int32_t left = from_lane(end_, lane) - next;
#pragma unroll
      for (int first = 0; first < capacity; first += team_size) {
        const int at = first + lane_in_team();
        if (at >= left) continue;
        start_copy<sizeof(std::int32_t)>(&of_team_[lane][at].column,
                                         pass_.first_indices + next + at);
        start_copy<sizeof(Wide<T>)>(&of_team_[lane][at].value, pass_.values + next + at);
      }
    }
    taken_ = 0;
    wait_for_copies();
    __syncwarp();
  }

  const ReduceRows<T>& pass_;
  Items* of_team_;
  std::int32_t next_;
  std::int32_t end_;
  int taken_ = capacity;
};

/// Adds the item of each lane, if it has one, to the totals of that lane's piece.
template <typename Term, typename T, int Width>
__device__ __forceinline__ void add_items(const ReduceRows<T>& pass, std::int32_t feature,
                                          typename EntryQueue<T>::Item item,
                                          Pack<Wide<T>, Width> (&totals)[team_size]) {
  constexpr int depth = 4;
#pragma unroll
  for (int base = 0; base < team_size; base += depth) {
    OperandPacks<T, Width> operands[depth]{};
    bool exists[depth];
#pragma unroll
    for (int step = 0; step < depth; ++step) {
      const std::int32_t column = from_lane(item.column, base + step);
      exists[step] = column != no_row;
      if (exists[step]) operands[step].first = load<Width>(pass.first.from(feature)[column]);
    }
#pragma unroll
    for (int step = 0; step < depth; ++step) {
      const Wide<T> value = from_lane(item.value, base + step);
#pragma unroll
      for (int at = 0; at < Width; ++at) {
        const auto terms = operands[step].template at<Term>(at, value, {});
        Wide<T>& total = totals[base + step][at];
        if (exists[step]) total = Term::accumulate(pass.rule, total, terms);
      }
    }
  }
}

/// Takes the pieces that are not long, a thread for each. A slab is one tile wide, and is whole.
template <typename Term, typename T, int Width>
__global__ void __launch_bounds__(block_threads, resident_blocks(sweeping_blocks, block_threads))
    sweep_pieces_kernel(const ReduceRows<T> pass) {
  __shared__ typename EntryQueue<T>::Items items[block_threads];
  const std::int32_t feature = TeamTiling<Width>{0}.feature();
  const std::int32_t first_place =
      pass.schedule.counts.long_pieces + static_cast<std::int32_t>(blockIdx.x) * block_threads;
  const auto piece_of = [&](int lane) {
    const std::int32_t place = first_place + team_in_block() * team_size + lane;
    const bool exists = place < pass.schedule.counts.pieces && feature < pass.features;
    return exists ? pass.schedule.pieces[place] : Piece{0, 0, no_row, no_slot};
  };

  EntryQueue<T> queue(pass, piece_of(lane_in_team()), items + team_in_block() * team_size);
  const auto length = static_cast<float>(max(pass.schedule.pieces[first_place].length, 1));
  const float pace = __fdividef(static_cast<float>(pass.first_rows), length);
  Pack<Wide<T>, Width> totals[team_size];
  for (auto& each : totals) each = filled<Width>(identity<Wide<T>>(Term::reduce));
#pragma unroll 1
  for (float front = pace; __any_sync(all_lanes, !queue.is_empty()); front += pace) {
    add_items<Term>(pass, feature, queue.take_if_before(front), totals);
  }
#pragma unroll
  for (int lane = 0; lane < team_size; ++lane) {
    const Piece piece = piece_of(lane);
    if (piece.row != no_row) finish_piece<Term>(pass, piece, feature, totals[lane]);
  }
}

}  // namespace cukeel::detail
