// Finds the stacks of a matrix from its entries in the order by column, on any Backend.
#pragma once

#include <cstdint>

#include "backend.hpp"
#include "data.hpp"
#include "scheduler.hpp"
#include "steps.hpp"

namespace cukeel::detail {

struct SpellOutColumns {
  const Piece* pieces;
  std::int32_t* columns;

  CUKEEL_HOST_DEVICE void operator()(std::int64_t place) const {
    const Piece piece = pieces[place];
    for (std::int32_t at = 0; at < piece.length; ++at) columns[piece.begin + at] = piece.row;
  }
};

/// An entry that repeats a row, or comes out of order, starts a stack of its own.
struct MarkStarts {
  const std::int32_t* rows;
  const std::int32_t* columns;
  std::int64_t* starts;

  CUKEEL_HOST_DEVICE void operator()(std::int64_t entry) const {
    const bool continues = entry > 0 && columns[entry] == columns[entry - 1] &&
                           rows[entry] > rows[entry - 1] &&
                           rows[entry] / window_rows == rows[entry - 1] / window_rows;
    starts[entry] = continues ? 0 : 1;
  }
};

struct WriteStacks {
  MarkStarts marks;  ///< With running sums in place of the starts.
  std::int32_t entries;
  Stack* stacks;
  std::int32_t* windows;
  std::int32_t* places;  ///< What the sort carries along.

  CUKEEL_HOST_DEVICE void operator()(std::int64_t entry) const {
    const std::int64_t number = marks.starts[entry];
    if (entry > 0 && marks.starts[entry - 1] == number) return;
    Stack stack{marks.columns[entry], static_cast<std::int32_t>(entry), 0};
    for (std::int64_t next = entry; next < entries && marks.starts[next] == number; ++next) {
      stack.rows |= 1U << marks.rows[next] % window_rows;
    }
    stacks[number - 1] = stack;
    windows[number - 1] = marks.rows[entry] / window_rows;
    places[number - 1] = static_cast<std::int32_t>(number - 1);
  }
};

/// For a transpose, `by_column` is the order by row. Waits for the backend.
template <typename Backend>
class Stacker {
 public:
  Stacker(const char* operation, Backend& backend, Allocator* allocator, const Ordering& by_column,
          std::int32_t rows, std::int32_t entries)
      : operation_(operation),
        backend_(backend),
        by_column_(by_column),
        windows_(ceil_div(rows, window_rows)),
        entries_(entries),
        entry_scratch_(backend.executor(), allocator),
        stack_scratch_(backend.executor(), allocator) {}

  Status build(Storage& storage, Stacks& stacks) {
    // With fewer entries in all, or in the average stack, the plain kernel is the faster one.
    constexpr std::int32_t least_entries = 1 << 21;
    constexpr std::int64_t least_height = 6;
    if (entries_ < least_entries) return {};
    std::int32_t* columns = nullptr;
    std::int64_t* starts = nullptr;
    CUKEEL_RETURN_IF_FAILED(entry_scratch_.carve(operation_, [&](Carver& carver) {
      carver.take(columns, entries_);
      carver.take(starts, entries_);
      backend_.lay_out_scratch(carver, entries_, 1);
    }));
    const Schedule& schedule = by_column_.schedule;
    const MarkStarts marks{by_column_.first, columns, starts};
    backend_.for_each(schedule.counts.pieces, SpellOutColumns{schedule.pieces, columns});
    backend_.for_each(entries_, marks);
    backend_.running_sum(starts, entries_);
    const auto count = static_cast<std::int32_t>(read(backend_, starts + entries_ - 1));
    if (!backend_.status().ok() || count * least_height > entries_) return backend_.status();
    return sort_by_window(marks, count, storage, stacks);
  }

 private:
  /// A slot is a whole window, so there are only as many pieces as it takes to fill a GPU.
  static std::int32_t stacks_per_piece(std::int32_t count) { return greater(count / 2048, 256); }

  Status sort_by_window(const MarkStarts& marks, std::int32_t count, Storage& storage,
                        Stacks& stacks) {
    Scheduler<Backend> scheduler(backend_, count, stacks_per_piece(count), window_rows);
    CUKEEL_RETURN_IF_FAILED(storage.carve(operation_, [&](Carver& carver) {
      carver.take(stacks.by_window, count);
      scheduler.lay_out(carver, windows_, stacks.schedule);
    }));
    WriteStacks write{marks, entries_, nullptr, nullptr, nullptr};
    Sort sort{count, windows_, nullptr, nullptr, nullptr, nullptr};
    std::int32_t* offsets = nullptr;
    ScheduleCounts* counts = nullptr;
    CUKEEL_RETURN_IF_FAILED(stack_scratch_.carve(operation_, [&](Carver& carver) {
      carver.take(write.stacks, count);
      for (auto** array : {&write.windows, &write.places, &sort.sorted_keys, &sort.sorted_values}) {
        carver.take(*array, count);
      }
      carver.take(offsets, windows_ + 1);
      carver.take(counts, 1);
      scheduler.lay_out_scratch(carver, windows_);
      backend_.lay_out_scratch(carver, greater(count, scheduler.max_pieces(windows_)),
                               greater(windows_, +RankPieces::ranks));
    }));
    sort.keys = write.windows;
    sort.values = write.places;

    backend_.for_each(entries_, write);
    backend_.sort(sort);
    backend_.for_each(count, Gather<Stack>{write.stacks, sort.sorted_values, stacks.by_window});
    backend_.for_each(windows_ + 1, FindOffsets{{sort.sorted_keys, count}, offsets});
    scheduler.build(offsets, stacks.schedule, counts);
    stacks.count = count;
    stacks.schedule.counts = read(backend_, counts);
    return backend_.status();
  }

  const char* operation_;
  Backend& backend_;
  const Ordering& by_column_;
  std::int32_t windows_;
  std::int32_t entries_;
  Storage entry_scratch_;
  Storage stack_scratch_;
};

}  // namespace cukeel::detail
