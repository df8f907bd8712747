// The sparse products, the segment mean and their plans. A product's first integer is its dtype.
#include <cukeel/spmm.hpp>
#include <new>

#include "call.hpp"

namespace cukeel::abi {

/// Called only during a build; what is unreleased then must outlive the plan. With null functions,
/// the plan allocates and frees for itself.
struct Pool {
  void* (*allocate)(std::size_t bytes);
  void (*release)(void* memory);
};

/// Holds a sparse or a segment plan, once built.
struct Plan final : Allocator {
  template <typename Kind, typename Structure>
  Status build(Kind& kind, Executor executor, const Structure& structure, Pool lent,
               bool forward_only) {
    pool = lent;
    const Status status =
        kind.build(executor, structure, {forward_only, pool.allocate ? this : nullptr});
    pool = {};
    return status;
  }

  void* allocate(std::size_t bytes) override { return pool.allocate(bytes); }
  void release(void* memory) override {
    if (pool.release != nullptr) pool.release(memory);
  }

  Pool pool{};
  SparsePlan sparse;
  SegmentPlan segments;
};

/// What the size of a workspace depends on. With an unknown dtype, the call itself says why.
struct Planned {
  Dtype dtype;
  const Plan* plan;
  std::int64_t features;
};

namespace {

IndexSpan index_span(Span<void> array, bool is_64_bit, std::int64_t first, std::int64_t count) {
  if (is_64_bit) return {static_cast<const std::int64_t*>(array.data) + first, count};
  return {static_cast<const std::int32_t*>(array.data) + first, count};
}

/// `indices` is [2, entries], or [3, entries] with relations.
Status build_sparse(Executor executor, Plan* plan, Pool pool, bool is_64_bit, bool forward_only,
                    std::int64_t entries, std::int64_t rows, std::int64_t columns,
                    std::int64_t relations, Span<void> indices) {
  const auto axis = [&](int i) { return index_span(indices, is_64_bit, i * entries, entries); };
  auto pattern = SparsePattern::coo(rows, columns, axis(0), axis(1));
  if (relations > 0) pattern = pattern.with_relations(relations, axis(2));
  return plan->build(plan->sparse, executor, pattern, pool, forward_only);
}

Status build_segments(Executor executor, Plan* plan, Pool pool, bool is_64_bit, bool forward_only,
                      std::int64_t rows, Span<void> degrees) {
  const Segments segments{rows, index_span(degrees, is_64_bit, 0, degrees.size)};
  return plan->build(plan->segments, executor, segments, pool, forward_only);
}

template <typename T>
Status product(Executor executor, const Plan* plan, const SpmmInputs<T>& inputs, Span<T> y,
               Span<std::byte> workspace) {
  return spmm_forward(executor, plan->sparse, inputs, y, workspace);
}

template <typename T>
Status product_backward(Executor executor, const Plan* plan, const SpmmInputs<T>& inputs,
                        Span<const T> y, Span<const T> grad_y, const SpmmGradients<T>& gradients,
                        Span<std::byte> workspace) {
  return spmm_backward(executor, plan->sparse, inputs, y, grad_y, gradients, workspace);
}

/// Python's size of an array leaves out the gaps between its rows.
template <typename T>
Span<T> with_gaps(Span<T> array, std::int64_t features, std::int64_t stride) {
  if (array.size == 0 || stride == 0) return array;
  return {array.data, (array.size / features - 1) * stride + features};
}

template <typename T>
Status mean(Executor executor, const Plan* plan, SegmentLayout layout, Span<const T> x, Span<T> y,
            Span<std::byte> workspace) {
  return segment_mean_forward(executor, plan->segments, layout,
                              with_gaps(x, layout.features, layout.x_stride),
                              with_gaps(y, layout.features, layout.y_stride), workspace);
}

template <typename T>
Status mean_backward(Executor executor, const Plan* plan, SegmentLayout layout, Span<T> grad_x,
                     Span<const T> grad_y) {
  return segment_mean_backward(executor, plan->segments, layout,
                               with_gaps(grad_y, layout.features, layout.y_stride),
                               with_gaps(grad_x, layout.features, layout.x_stride));
}

template <auto for_float, auto for_double>
Status invoke_typed(Call& call) {
  const auto dtype = call.take<Dtype>();
  if (dtype == Dtype::float32) return call.invoke(for_float);
  if (dtype == Dtype::float64) return call.invoke(for_double);
  return unknown_dtype("dtype", dtype, "float32 or float64");
}

}  // namespace

extern "C" {

Plan* cukeel_create_plan() { return new (std::nothrow) Plan; }
void cukeel_destroy_plan(Plan* plan) { delete plan; }
std::int64_t cukeel_plan_bytes(const Plan* plan) {
  return plan->sparse.bytes() + plan->segments.bytes();
}
int cukeel_build_sparse_plan(const Header* call) { return run(call, invoke<build_sparse>); }
int cukeel_build_segment_plan(const Header* call) { return run(call, invoke<build_segments>); }

int cukeel_spmm(const Header* call) {
  return run(call, invoke_typed<product<float>, product<double>>);
}
std::int64_t cukeel_spmm_workspace(const Planned* given) {
  const auto bytes = given->dtype == Dtype::float64 ? &spmm_forward_workspace_bytes<double>
                                                    : &spmm_forward_workspace_bytes<float>;
  return bytes(given->plan->sparse, given->features);
}

int cukeel_spmm_backward(const Header* call) {
  return run(call, invoke_typed<product_backward<float>, product_backward<double>>);
}
std::int64_t cukeel_spmm_backward_workspace(const Planned* given) {
  const auto bytes = given->dtype == Dtype::float64 ? &spmm_backward_workspace_bytes<double>
                                                    : &spmm_backward_workspace_bytes<float>;
  return bytes(given->plan->sparse, given->features);
}

int cukeel_segment_mean(const Header* call) {
  return run(call, invoke_typed<mean<float>, mean<double>>);
}
int cukeel_segment_mean_backward(const Header* call) {
  return run(call, invoke_typed<mean_backward<float>, mean_backward<double>>);
}
std::int64_t cukeel_segment_mean_workspace(const Planned* given) {
  const auto bytes = given->dtype == Dtype::float64 ? &segment_mean_forward_workspace_bytes<double>
                                                    : &segment_mean_forward_workspace_bytes<float>;
  return bytes(given->plan->segments, given->features);
}

}  // extern "C"
}  // namespace cukeel::abi
