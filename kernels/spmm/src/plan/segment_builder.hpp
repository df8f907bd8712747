// Builds a SegmentPlan on any Backend.
#pragma once

#include <cinttypes>
#include <cstdint>

#include "backend.hpp"
#include "data.hpp"
#include "scheduler.hpp"
#include "steps.hpp"

namespace cukeel::detail {

template <typename Backend>
Status build_segment_plan(const char* operation, Backend& backend, IndexSpan degrees,
                          Allocator* allocator, SegmentPlanData& plan) {
  struct Findings {
    std::int32_t bad_degree = nowhere;
    std::int32_t bad_sum = nowhere;
    ScheduleCounts counts{};
  };

  const std::int32_t segments = plan.segments;
  // Segments stream through memory, where keeping their order matters more than equal lengths.
  constexpr std::int32_t rows_per_rank = 32;
  Scheduler<Backend> scheduler(backend, plan.rows, base_piece_length(plan.rows), rows_per_rank);
  Findings* findings = nullptr;
  std::int64_t* sums = nullptr;
  std::int32_t* offsets = nullptr;
  Storage scratch(backend.executor(), allocator);
  CUKEEL_RETURN_IF_FAILED(plan.storage.carve(
      operation, [&](Carver& carver) { scheduler.lay_out(carver, segments, plan.schedule); }));
  CUKEEL_RETURN_IF_FAILED(scratch.carve(operation, [&](Carver& carver) {
    carver.take(findings, 1);
    carver.take(sums, segments);
    carver.take(offsets, segments + 1);
    scheduler.lay_out_scratch(carver, segments);
    backend.lay_out_scratch(carver, scheduler.max_pieces(segments), RankPieces::ranks);
  }));

  const Findings initial;
  backend.copy(findings, &initial, 1);
  backend.for_each(segments, WidenDegrees{degrees, plan.rows, sums, &findings->bad_degree});
  backend.running_sum(sums, segments);
  backend.for_each(segments + 1, NarrowSums{sums, plan.rows, offsets, &findings->bad_sum});
  scheduler.build(offsets, plan.schedule, &findings->counts);
  const Findings found = read(backend, findings);
  plan.schedule.counts = found.counts;

  ArgumentCheck check(operation, backend.executor());
  if (found.bad_degree < found.bad_sum) {
    check.require(false, "degrees[%d] is %" PRId64 "; it must be from 0 to rows, %d",
                  found.bad_degree, read_index(backend, degrees, found.bad_degree), plan.rows);
  } else if (found.bad_sum != nowhere) {
    check.require(false, "degrees[%d] brings the sum to %" PRId64 ", but rows is %d", found.bad_sum,
                  read(backend, sums + found.bad_sum), plan.rows);
  } else if (segments == 0) {
    check.require(plan.rows == 0, "degrees is empty, but rows is %d", plan.rows);
  } else {
    const std::int32_t sum = read(backend, offsets + segments);
    check.require(sum == plan.rows, "degrees[%d], the last, brings the sum to %d, but rows is %d",
                  segments - 1, sum, plan.rows);
  }
  CUKEEL_RETURN_IF_FAILED(backend.status());
  return check.status();
}

}  // namespace cukeel::detail
