// What a plan holds. Every pointer is into its own storage, on its own device.
#pragma once

#include <cstdint>
#include <cukeel/sparse_plan.hpp>

#include "../schedule.hpp"
#include "../stacks.hpp"
#include "../storage.hpp"
#include "core/argument_check.hpp"

namespace cukeel::detail {

struct PlanData {
  static constexpr int cpu = -1;

  PlanData(Executor executor, Allocator* allocator) : storage(executor, allocator) {}

  int device = cpu;
  Storage storage;
};

/// The entries sorted by one of their indices, which then plays the part of the row.
struct Ordering {
  Schedule schedule;
  std::int32_t* first;     ///< [entries]: the column in row order, else the row.
  std::int32_t* second;    ///< [entries]: the remaining index; null without relations.
  std::int32_t* position;  ///< [entries]: which given entry each is; null if they came sorted.
};

struct SparsePlanData : PlanData {
  SparsePlanData(Executor executor, Allocator* allocator)
      : PlanData(executor, allocator),
        position_storage(executor, allocator),
        stack_storage(executor, allocator),
        transposed_stack_storage(executor, allocator) {}

  /// Null unless the plan has been built.
  static const SparsePlanData* of(const SparsePlan& plan) { return plan.data_.get(); }

  [[nodiscard]] bool has_relations() const { return relations > 0; }

  /// Whether launches would take longer than the planning that they start.
  [[nodiscard]] bool is_small() const {
    return greater(greater(rows, columns), greater(relations, entries)) < 1 << 20;
  }

  std::int32_t rows = 0;
  std::int32_t columns = 0;
  std::int32_t relations = 0;
  std::int32_t entries = 0;
  bool forward_only = false;
  bool tensor_cores = false;
  bool is_reordered = false;  ///< Whether row order differs from the given one.

  std::int32_t* row_of_entry = nullptr;  ///< [entries], in row order.
  Ordering by_row{};
  Ordering by_column{};
  Ordering by_relation{};
  Stacks stacks;
  Stacks transposed_stacks;

  Storage position_storage;  ///< For by_row, once the entries have proved to be unsorted.
  Storage stack_storage;
  Storage transposed_stack_storage;
};

struct SegmentPlanData : PlanData {
  using PlanData::PlanData;

  static const SegmentPlanData* of(const SegmentPlan& plan) { return plan.data_.get(); }

  std::int32_t rows = 0;
  std::int32_t segments = 0;
  Schedule schedule{};
};

/// A call that has no plan. Forward needs the row order, and backward what is marked here.
struct OneCall {
  const SparsePattern& pattern;
  bool by_column = false;
  bool by_relation = false;
  bool row_degrees = false;
};

/// Checks the pattern's sizes, and gives them to the plan.
void take_sizes(ArgumentCheck& check, const SparsePattern& pattern, SparsePlanData& plan);
void check_arrays(ArgumentCheck& check, const SparsePattern& pattern);

// These fill a plan whose sizes are set, from arrays whose lengths have been checked.
Status build_on_cpu(const char* operation, int threads, const SparsePattern& pattern,
                    Allocator* allocator, SparsePlanData& plan);
Status build_on_cpu(const char* operation, int threads, const Segments& segments,
                    Allocator* allocator, SegmentPlanData& plan);
Status build_on_cuda(const char* operation, CUstream_st* stream, const SparsePattern& pattern,
                     Allocator* allocator, SparsePlanData& plan);
Status build_on_cuda(const char* operation, CUstream_st* stream, const Segments& segments,
                     Allocator* allocator, SegmentPlanData& plan);
// These take its arrays from `carver`, and if that only measures, do no more.
Status build_on_cpu(const char* operation, int threads, const OneCall& call, Carver& carver,
                    SparsePlanData& plan);
Status build_on_cuda(const char* operation, CUstream_st* stream, const OneCall& call,
                     Carver& carver, SparsePlanData& plan);

/// Requires 0 <= value <= limit. Returns the value, or 0 if it is not.
std::int32_t checked_count(ArgumentCheck& check, const char* name, std::int64_t value,
                           std::int64_t limit = max_count);

/// Succeeds if the plan has been built, on the device that the executor would use.
Status check_plan(ArgumentCheck& check, const PlanData* plan);

/// Whether a workspace can be sized for these. If not, the call itself will say why.
inline bool is_sizeable(const PlanData* plan, std::int64_t features) {
  return plan != nullptr && features >= 0 && features <= max_features;
}

/// The one-shot form of a call: runs `call(workspace)` and waits for it.
template <typename Call>
Status run_to_completion(const char* operation, Executor executor, std::int64_t workspace_bytes,
                         const Call& call) {
  Storage workspace(executor, nullptr);
  CUKEEL_RETURN_IF_FAILED(workspace.allocate(operation, workspace_bytes));
  CUKEEL_RETURN_IF_FAILED(call(workspace.block()));
  if (!executor.is_cuda()) return {};
  return cuda_status(operation, cudaStreamSynchronize(executor.stream()));
}

}  // namespace cukeel::detail
