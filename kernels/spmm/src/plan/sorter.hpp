// Makes the orderings of a pattern's entries, on any Backend. Nothing here waits for it.
//
// Each ordering is a stable sort of the given entries by one index. So a sum has the same terms in
// the same order, whichever orderings a plan has.
#pragma once

#include <cstdint>

#include "data.hpp"
#include "intake.hpp"
#include "scheduler.hpp"
#include "steps.hpp"
#include "survey.hpp"

namespace cukeel::detail {

/// The teams of a warp wait for each other, so their pieces should differ by less than this.
constexpr std::int32_t sparse_entries_per_rank = 4;

/// Gives an ordering the two indices that it is not sorted by.
struct GatherIndices {
  const std::int32_t* first;
  const std::int32_t* second;
  Ordering ordering;

  CUKEEL_HOST_DEVICE void operator()(std::int64_t entry) const {
    const std::int64_t given = ordering.position != nullptr ? ordering.position[entry] : entry;
    ordering.first[entry] = first[given];
    if (second != nullptr) ordering.second[entry] = second[given];
  }
};

struct OrderingCounts {
  ScheduleCounts by_row;
  ScheduleCounts by_column;
  ScheduleCounts by_relation;
};

template <typename Backend>
class EntrySorter {
 public:
  EntrySorter(Backend& backend, const SparsePattern& pattern, SparsePlanData& plan,
              std::int32_t entries_per_rank)
      : backend_(backend),
        plan_(plan),
        scheduler_(backend, plan.entries, base_piece_length(plan.entries), entries_per_rank),
        intake_{pattern, {}, nullptr, nullptr} {}

  [[nodiscard]] const TakeInEntries& intake() const { return intake_; }
  [[nodiscard]] const OrderingCounts* counts() const { return counts_; }

  /// Leaves out the positions, which entries that come sorted do not need.
  void lay_out_by_row(Carver& carver) {
    lay_out(carver, plan_.by_row, plan_.rows);
    carver.take(plan_.row_of_entry, plan_.entries);
  }

  void lay_out_transposes(Carver& carver) {
    lay_out(carver, plan_.by_column, plan_.columns);
    carver.take(plan_.by_column.position, plan_.entries);
    if (!plan_.has_relations()) return;
    lay_out(carver, plan_.by_relation, plan_.relations);
    carver.take(plan_.by_relation.position, plan_.entries);
  }

  void lay_out_scratch(Carver& carver) {
    const std::int32_t entries = plan_.entries;
    const std::int32_t most_keys =
        greater(plan_.rows, plan_.forward_only ? 0 : greater(plan_.columns, plan_.relations));
    carver.take(intake_.faults, 1);
    carver.take(intake_.narrow.rows, entries);
    carver.take(intake_.narrow.columns, entries);
    carver.take(intake_.narrow.relations, plan_.has_relations() ? entries : 0);
    carver.take(intake_.positions, entries);
    carver.take(counts_, 1);
    carver.take(offsets_, most_keys + 1);
    carver.take(sorted_keys_, plan_.forward_only ? 0 : entries);
    scheduler_.lay_out_scratch(carver, most_keys);
    backend_.lay_out_scratch(carver, greater(entries, scheduler_.max_pieces(most_keys)),
                             greater(most_keys, +RankPieces::ranks));
  }

  void order_by_row() {
    const auto [rows, columns, relations] = intake_.narrow;
    if (!plan_.is_reordered) backend_.copy(plan_.row_of_entry, rows, plan_.entries);
    order(rows, plan_.rows, plan_.row_of_entry, {columns, relations, plan_.by_row},
          &counts_->by_row);
  }

  void order_by_column() {
    const auto [rows, columns, relations] = intake_.narrow;
    order(columns, plan_.columns, sorted_keys_, {rows, relations, plan_.by_column},
          &counts_->by_column);
  }

  void order_by_relation() {
    const auto [rows, columns, relations] = intake_.narrow;
    order(relations, plan_.relations, sorted_keys_, {rows, columns, plan_.by_relation},
          &counts_->by_relation);
  }

  /// After the orderings, which must be ranked.
  void survey() {
    survey(plan_.by_row, plan_.columns, &counts_->by_row);
    if (!plan_.forward_only) survey(plan_.by_column, plan_.rows, &counts_->by_column);
  }

 private:
  void survey(const Ordering& ordering, std::int32_t gathered_rows, ScheduleCounts* counts) {
    const Schedule& schedule = ordering.schedule;
    backend_.for_each(schedule.counts.pieces,
                      SurveyPieces{schedule.pieces, ordering.first, gathered_rows, counts});
  }

  void lay_out(Carver& carver, Ordering& ordering, std::int32_t key_limit) const {
    scheduler_.lay_out(carver, key_limit, ordering.schedule);
    carver.take(ordering.first, plan_.entries);
    carver.take(ordering.second, plan_.has_relations() ? plan_.entries : 0);
  }

  void order(const std::int32_t* keys, std::int32_t key_limit, std::int32_t* sorted_keys,
             const GatherIndices& others, ScheduleCounts* counts) {
    const std::int32_t entries = plan_.entries;
    if (std::int32_t* position = others.ordering.position) {
      backend_.sort({entries, key_limit, keys, intake_.positions, sorted_keys, position});
    }
    backend_.for_each(entries, others);
    backend_.for_each(key_limit + 1, FindOffsets{{sorted_keys, entries}, offsets_});
    scheduler_.build(offsets_, others.ordering.schedule, counts);
  }

  Backend& backend_;
  SparsePlanData& plan_;
  Scheduler<Backend> scheduler_;
  TakeInEntries intake_;
  OrderingCounts* counts_ = nullptr;
  std::int32_t* offsets_ = nullptr;
  std::int32_t* sorted_keys_ = nullptr;
};

}  // namespace cukeel::detail
