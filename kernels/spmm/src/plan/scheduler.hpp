// Builds a Schedule from row offsets, on any Backend (see backend.hpp).
#pragma once

#include <cstdint>

#include "../schedule.hpp"
#include "../storage.hpp"
#include "steps.hpp"

namespace cukeel::detail {

/// Starts the counts, and marks as unused every place that only a split row would fill.
struct ClearSchedule {
  Schedule schedule;
  ScheduleCounts* counts;

  /// `place` runs up to schedule.counts.light_rows inclusive.
  CUKEEL_HOST_DEVICE void operator()(std::int64_t place) const {
    if (place == schedule.counts.light_rows) {
      *counts = {schedule.rows, 0, 0, 0};
      return;
    }
    schedule.pieces[schedule.rows + place] = {0, 0, no_row, no_slot};
    schedule.split_pieces[2 * place] =
        schedule.split_pieces[2 * place + 1] = {0, 0, no_row, no_slot};
    schedule.light_rows[place] = {no_row, 0, 0};
    if (place < schedule.counts.heavy_rows) schedule.heavy_rows[place] = {no_row, 0, 0};
  }
};

/// A row's first piece goes to the row's own place and the others after all those. Atomics hand
/// out places and slots, which thus vary between runs; what is added to what does not.
struct CutRows {
  const std::int32_t* offsets;
  std::int32_t base_length;
  Schedule schedule;
  ScheduleCounts* counts;

  CUKEEL_HOST_DEVICE void operator()(std::int64_t index) const {
    const auto row = static_cast<std::int32_t>(index);
    const std::int32_t begin = offsets[row];
    const std::int32_t end = offsets[row + 1];
    schedule.degrees[row] = end - begin;
    const std::int32_t length = piece_length(base_length, end - begin);
    schedule.begins[row] = end - begin <= length ? begin : split_row;
    if (end - begin <= length) {
      schedule.pieces[row] = {begin, end - begin, row, no_slot};
      return;
    }

    const std::int32_t slots = ceil_div(end - begin, length);
    const std::int32_t first_slot = atomic_add(&counts->slots, slots);
    const std::int32_t second_place = atomic_add(&counts->pieces, slots - 1);
    for (std::int32_t part = 0; part < slots; ++part) {
      const std::int32_t start = begin + part * length;
      const Piece piece{start, lesser(length, end - start), row, first_slot + part};
      schedule.pieces[part == 0 ? row : second_place + part - 1] = piece;
      schedule.split_pieces[piece.slot] = piece;
    }
    if (slots > max_light_slots) {
      schedule.heavy_rows[atomic_add(&counts->heavy_rows, 1)] = {row, first_slot, slots};
    } else {
      schedule.light_rows[atomic_add(&counts->light_rows, 1)] = {row, first_slot, slots};
    }
  }
};

/// Gives long pieces low ranks. Ranks are coarse, so that pieces of like length stay in row order
/// and the sort takes a single pass. Unused places are empty and come last, and so they stay last.
struct RankPieces {
  static constexpr std::int32_t ranks = 256;

  const Piece* pieces;
  std::int32_t entries_per_rank;
  std::int32_t* rank;
  std::int32_t* places;  ///< What the sort carries along.

  CUKEEL_HOST_DEVICE void operator()(std::int64_t place) const {
    places[place] = static_cast<std::int32_t>(place);
    rank[place] = greater(ranks - 1 - ceil_div(pieces[place].length, entries_per_rank), 0);
  }
};

/// Leaves the pieces in the order of their rows, which in a small plan costs less than sorting
/// them.
constexpr std::int32_t unranked = 0;

/// Sizes every array by an upper bound, so that no count has to travel to the host on the way.
template <typename Backend>
class Scheduler {
 public:
  Scheduler(Backend& backend, std::int32_t entries, std::int32_t base_length,
            std::int32_t entries_per_rank)
      : backend_(backend),
        entries_(entries),
        base_length_(base_length),
        entries_per_rank_(entries_per_rank) {}

  [[nodiscard]] std::int32_t max_pieces(std::int32_t rows) const {
    return rows + entries_ / base_length_;
  }

  /// Sets the counts to their bounds. The passes accept those, since they skip unused places.
  void lay_out(Carver& carver, std::int32_t rows, Schedule& schedule) const {
    const std::int32_t split_rows = entries_ / base_length_;
    schedule.counts = {max_pieces(rows), 2 * split_rows, split_rows, split_rows / max_light_slots};
    carver.take(schedule.pieces, schedule.counts.pieces);
    carver.take(schedule.split_pieces, schedule.counts.slots);
    carver.take(schedule.light_rows, schedule.counts.light_rows);
    carver.take(schedule.heavy_rows, schedule.counts.heavy_rows);
    carver.take(schedule.degrees, rows);
    carver.take(schedule.begins, rows);
    schedule.rows = rows;
  }

  void lay_out_scratch(Carver& carver, std::int32_t most_rows) {
    const std::int32_t pieces = entries_per_rank_ == unranked ? 0 : max_pieces(most_rows);
    carver.take(unsorted_, pieces);
    for (std::int32_t** array : {&ranks_, &sorted_ranks_, &places_, &sorted_places_}) {
      carver.take(*array, pieces);
    }
  }

  /// `counts`, in the backend's memory, receives the true ones.
  void build(const std::int32_t* offsets, const Schedule& schedule, ScheduleCounts* counts) {
    const std::int32_t rows = schedule.rows;
    Schedule cut = schedule;
    if (entries_per_rank_ != unranked) cut.pieces = unsorted_;
    backend_.for_each(schedule.counts.light_rows + 1, ClearSchedule{cut, counts});
    // If most rows were split, their slots would take more memory than the output does.
    const std::int32_t length = entries_ / shortest_piece > rows ? 2 * shortest_piece : 0;
    backend_.for_each(rows, CutRows{offsets, greater(base_length_, length), cut, counts});
    if (entries_per_rank_ == unranked) return;

    const std::int32_t pieces = schedule.counts.pieces;
    backend_.for_each(pieces, RankPieces{unsorted_, entries_per_rank_, ranks_, places_});
    backend_.sort({pieces, RankPieces::ranks, ranks_, places_, sorted_ranks_, sorted_places_});
    backend_.for_each(pieces, Gather<Piece>{unsorted_, sorted_places_, schedule.pieces});
  }

 private:
  Backend& backend_;
  std::int32_t entries_;
  std::int32_t base_length_;
  std::int32_t entries_per_rank_;
  Piece* unsorted_ = nullptr;
  std::int32_t* ranks_ = nullptr;
  std::int32_t* sorted_ranks_ = nullptr;
  std::int32_t* places_ = nullptr;
  std::int32_t* sorted_places_ = nullptr;
};

}  // namespace cukeel::detail
