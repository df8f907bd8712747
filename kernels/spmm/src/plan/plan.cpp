// The plans' public side: checks what the host can see, then builds on the executor's device.
#include <cuda_runtime_api.h>

#include <cinttypes>
#include <memory>
#include <utility>

#include "data.hpp"

namespace cukeel {
namespace detail {
namespace {

void check_indices(ArgumentCheck& check, const char* name, IndexSpan span, std::int64_t count) {
  if (span.is_64_bit) {
    check.array(name, Span(static_cast<const std::int64_t*>(span.data), span.size), count);
  } else {
    check.array(name, Span(static_cast<const std::int32_t*>(span.data), span.size), count);
  }
}

template <typename Structure, typename Data>
Status build(ArgumentCheck& check, const Structure& structure, Allocator* allocator, Data& plan) {
  CUKEEL_RETURN_IF_FAILED(check.status());
  const char* operation = check.operation();
  if (!check.executor().is_cuda()) {
    return build_on_cpu(operation, check.executor().threads(), structure, allocator, plan);
  }

  cudaStream_t stream = check.executor().stream();
  auto capture = cudaStreamCaptureStatusNone;
  CUKEEL_RETURN_IF_FAILED(cuda_status(operation, cudaGetDevice(&plan.device)));
  CUKEEL_RETURN_IF_FAILED(cuda_status(operation, cudaStreamIsCapturing(stream, &capture)));
  check.require(capture == cudaStreamCaptureStatusNone,
                "executor's stream is being captured; build the plan before the capture");
  CUKEEL_RETURN_IF_FAILED(check.status());
  return build_on_cuda(operation, stream, structure, allocator, plan);
}

}  // namespace

std::int32_t checked_count(ArgumentCheck& check, const char* name, std::int64_t value,
                           std::int64_t limit) {
  const bool fits = value >= 0 && value <= limit;
  check.require(fits, "%s is %" PRId64 "; it must be from 0 to %" PRId64, name, value, limit);
  return fits ? static_cast<std::int32_t>(value) : 0;
}

void take_sizes(ArgumentCheck& check, const SparsePattern& pattern, SparsePlanData& plan) {
  plan.rows = checked_count(check, "rows", pattern.rows);
  plan.columns = checked_count(check, "columns", pattern.columns);
  plan.relations = checked_count(check, "relations", pattern.relations);
  plan.entries = checked_count(check, "column_indices.size", pattern.column_indices.size);
}

void check_arrays(ArgumentCheck& check, const SparsePattern& pattern) {
  if (!check.status().ok()) return;
  const std::int64_t entries = pattern.column_indices.size;
  if (pattern.row_offsets.size != 0) {
    check.require(pattern.row_indices.size == 0,
                  "row_offsets and row_indices are both given; a pattern is either CSR or COO");
    check_indices(check, "row_offsets", pattern.row_offsets, pattern.rows + 1);
  } else {
    check.require(pattern.row_indices.size != 0 || entries == 0,
                  "row_offsets and row_indices are both empty; CSR needs one and COO the other");
    check_indices(check, "row_indices", pattern.row_indices, entries);
  }
  check_indices(check, "column_indices", pattern.column_indices, entries);
  check.require(pattern.relations > 0 || pattern.relation_indices.size == 0,
                "relation_indices is given, but relations is 0");
  check_indices(check, "relation_indices", pattern.relation_indices,
                pattern.relations > 0 ? entries : 0);
}

Status check_plan(ArgumentCheck& check, const PlanData* plan) {
  check.require(plan != nullptr, "plan has not been built");
  if (plan == nullptr) return check.status();

  if (!check.executor().is_cuda()) {
    check.require(plan->device == PlanData::cpu,
                  "plan was built on GPU %d, but the executor is the CPU", plan->device);
    return check.status();
  }
  check.require(plan->device != PlanData::cpu,
                "plan was built on the CPU, but the executor is a CUDA stream");
  CUKEEL_RETURN_IF_FAILED(check.status());
  int device = 0;
  CUKEEL_RETURN_IF_FAILED(cuda_status(check.operation(), cudaGetDevice(&device)));
  check.require(plan->device == device, "plan was built on GPU %d, but the current device is %d",
                plan->device, device);
  return check.status();
}

}  // namespace detail

Status SparsePlan::build(Executor executor, const SparsePattern& pattern, PlanOptions options) {
  detail::ArgumentCheck check("SparsePlan::build", executor);
  auto plan = std::make_shared<detail::SparsePlanData>(executor, options.allocator);
  plan->tensor_cores = options.tensor_cores;
  plan->forward_only = options.forward_only && !options.tensor_cores;
  take_sizes(check, pattern, *plan);
  check_arrays(check, pattern);
  CUKEEL_RETURN_IF_FAILED(detail::build(check, pattern, options.allocator, *plan));
  data_ = std::move(plan);
  return {};
}

std::int64_t SparsePlan::bytes() const {
  if (!data_) return 0;
  return data_->storage.block().size + data_->position_storage.block().size +
         data_->stack_storage.block().size + data_->transposed_stack_storage.block().size;
}

Status SegmentPlan::build(Executor executor, const Segments& segments, PlanOptions options) {
  detail::ArgumentCheck check("SegmentPlan::build", executor);
  auto plan = std::make_shared<detail::SegmentPlanData>(executor, options.allocator);
  plan->rows = detail::checked_count(check, "rows", segments.rows);
  plan->segments = detail::checked_count(check, "degrees.size", segments.degrees.size);
  detail::check_indices(check, "degrees", segments.degrees, plan->segments);

  CUKEEL_RETURN_IF_FAILED(detail::build(check, segments, options.allocator, *plan));
  data_ = std::move(plan);
  return {};
}

std::int64_t SegmentPlan::bytes() const { return data_ ? data_->storage.block().size : 0; }

}  // namespace cukeel
