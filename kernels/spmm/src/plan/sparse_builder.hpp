// Builds a sparse plan on any Backend: to be kept, or in a workspace for a single call.
#pragma once

#include <cstdint>

#include "backend.hpp"
#include "data.hpp"
#include "intake.hpp"
#include "sorter.hpp"

namespace cukeel::detail {

template <typename Backend>
Status build_sparse_plan(const char* operation, Backend& backend, const SparsePattern& pattern,
                         Allocator* allocator, SparsePlanData& plan) {
  EntrySorter<Backend> sorter(backend, pattern, plan, sparse_entries_per_rank);
  Storage scratch(backend.executor(), allocator);
  CUKEEL_RETURN_IF_FAILED(plan.storage.carve(operation, [&](Carver& carver) {
    sorter.lay_out_by_row(carver);
    if (!plan.forward_only) sorter.lay_out_transposes(carver);
  }));
  CUKEEL_RETURN_IF_FAILED(
      scratch.carve(operation, [&](Carver& carver) { sorter.lay_out_scratch(carver); }));

  ArgumentCheck check(operation, backend.executor());
  take_in(backend, sorter.intake());
  plan.is_reordered = read_faults(check, backend, sorter.intake()).row_order != nowhere;
  CUKEEL_RETURN_IF_FAILED(backend.status());
  CUKEEL_RETURN_IF_FAILED(check.status());
  CUKEEL_RETURN_IF_FAILED(plan.position_storage.carve(operation, [&](Carver& carver) {
    carver.take(plan.by_row.position, plan.is_reordered ? plan.entries : 0);
  }));

  const bool is_by_relation = !plan.forward_only && plan.has_relations();
  sorter.order_by_row();
  if (!plan.forward_only) sorter.order_by_column();
  if (is_by_relation) sorter.order_by_relation();
  if (!plan.is_small()) sorter.survey();
  const OrderingCounts counted = read(backend, sorter.counts());
  plan.by_row.schedule.counts = counted.by_row;
  if (!plan.forward_only) plan.by_column.schedule.counts = counted.by_column;
  if (is_by_relation) plan.by_relation.schedule.counts = counted.by_relation;
  return backend.status();
}

struct CountEntries {
  const std::int32_t* rows;
  std::int32_t* degrees;

  CUKEEL_HOST_DEVICE void operator()(std::int64_t entry) const {
    atomic_add(&degrees[rows[entry]], 1);
  }
};

/// The host learns nothing from the GPU, so the schedules keep the bounds of their counts.
template <typename Backend>
Status build_for_one_call(const char* operation, Backend& backend, const OneCall& call,
                          Carver& carver, SparsePlanData& plan) {
  EntrySorter<Backend> sorter(backend, call.pattern, plan,
                              plan.is_small() ? unranked : sparse_entries_per_rank);
  sorter.lay_out_scratch(carver);
  if (plan.forward_only) {
    plan.is_reordered = call.pattern.row_offsets.size == 0;
    sorter.lay_out_by_row(carver);
    carver.take(plan.by_row.position, plan.is_reordered ? plan.entries : 0);
  } else {
    sorter.lay_out_transposes(carver);
    carver.take(plan.by_row.schedule.degrees, plan.rows);
    // The values' gradient can take the entries in any order.
    plan.row_of_entry = sorter.intake().narrow.rows;
    plan.by_row.first = sorter.intake().narrow.columns;
    plan.by_row.second = sorter.intake().narrow.relations;
  }
  if (carver.only_measures()) return backend.status();

  take_in(backend, sorter.intake());
  if (backend.executor().is_cuda()) {
    backend.for_each(1, StopAtFault{call.pattern, sorter.intake().faults});
  } else {
    ArgumentCheck check(operation, backend.executor());
    read_faults(check, backend, sorter.intake());
    CUKEEL_RETURN_IF_FAILED(check.status());
  }
  if (plan.forward_only) sorter.order_by_row();
  if (call.by_column) sorter.order_by_column();
  if (call.by_relation) sorter.order_by_relation();
  if (call.row_degrees) {
    backend.for_each(plan.rows, Fill<std::int32_t>{plan.by_row.schedule.degrees, 0});
    backend.for_each(plan.entries, CountEntries{plan.row_of_entry, plan.by_row.schedule.degrees});
  }
  return backend.status();
}

}  // namespace cukeel::detail
