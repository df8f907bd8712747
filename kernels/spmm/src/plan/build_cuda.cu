#include "../architecture.cuh"
#include "cuda_backend.cuh"
#include "fusing_backend.cuh"
#include "segment_builder.hpp"
#include "sparse_builder.hpp"
#include "stacker.hpp"

namespace cukeel::detail {
namespace {

/// In the order in which build_for_one_call() takes them.
using OneLaunchBackend =
    FusingBackend<Fill<Faults>, CheckOffsets, TakeInEntries, StopAtFault, GridSort, GatherIndices,
                  FindOffsets, ClearSchedule, CutRows, Fill<std::int32_t>, CountEntries>;

/// Only on Hopper have they been found to win. Code for a GPU before Ampere cannot use them.
bool has_tensor_cores() {
  const auto code = architectures_of(reinterpret_cast<const void*>(for_each_kernel<MarkStarts>));
  return code.machine == 90 && code.source >= 80;
}

}  // namespace

Status build_on_cuda(const char* operation, cudaStream_t stream, const SparsePattern& pattern,
                     Allocator* allocator, SparsePlanData& plan) {
  CudaBackend backend(operation, stream);
  CUKEEL_RETURN_IF_FAILED(build_sparse_plan(operation, backend, pattern, allocator, plan));
  if (!plan.tensor_cores || plan.has_relations() || !has_tensor_cores()) return {};
  CUKEEL_RETURN_IF_FAILED(
      Stacker(operation, backend, allocator, plan.by_column, plan.rows, plan.entries)
          .build(plan.stack_storage, plan.stacks));
  return Stacker(operation, backend, allocator, plan.by_row, plan.columns, plan.entries)
      .build(plan.transposed_stack_storage, plan.transposed_stacks);
}

Status build_on_cuda(const char* operation, cudaStream_t stream, const OneCall& call,
                     Carver& carver, SparsePlanData& plan) {
  if (!plan.is_small()) {
    CudaBackend backend(operation, stream);
    return build_for_one_call(operation, backend, call, carver, plan);
  }
  OneLaunchBackend backend(operation, stream);
  CUKEEL_RETURN_IF_FAILED(build_for_one_call(operation, backend, call, carver, plan));
  backend.flush();
  return backend.status();
}

Status build_on_cuda(const char* operation, cudaStream_t stream, const Segments& segments,
                     Allocator* allocator, SegmentPlanData& plan) {
  CudaBackend backend(operation, stream);
  return build_segment_plan(operation, backend, segments.degrees, allocator, plan);
}

}  // namespace cukeel::detail
