// The sparse products, the segment mean and their plans.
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
               PlanOptions options) {
    pool = lent;
    if (pool.allocate != nullptr) options.allocator = this;
    const Status status = kind.build(executor, structure, options);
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

namespace {

/// `indices` is [2, entries], or [3, entries] with relations. `transpose` swaps the first two.
SparsePattern pattern_of(Call& call, IndexSpan indices) {
  const std::int64_t entries = call["entries"];
  const std::int64_t relations = call["relations"];
  const bool transpose = call["transpose"];
  const auto axis = [&](int i) {
    IndexSpan part = indices;
    part.size = entries;
    if (part.data != nullptr) {
      part.data =
          static_cast<const std::int32_t*>(part.data) + i * entries * (part.is_64_bit ? 2 : 1);
    }
    return part;
  };
  const auto pattern = SparsePattern::coo(call["rows"], call["columns"], axis(transpose ? 1 : 0),
                                          axis(transpose ? 0 : 1));
  return relations > 0 ? pattern.with_relations(relations, axis(2)) : pattern;
}

IndexSpan structure(Call& call) {
  if (call.holds<std::int64_t>("structure")) {
    const Span<const std::int64_t> wide = call["structure"];
    return wide;
  }
  const Span<const std::int32_t> narrow = call["structure"];
  return narrow;
}

Status build_sparse(Executor executor, Plan* plan, Pool pool, PlanOptions options,
                    const SparsePattern& pattern) {
  return plan->build(plan->sparse, executor, pattern, pool, options);
}

Status build_segments(Executor executor, Plan* plan, Pool pool, PlanOptions options,
                      const Segments& segments) {
  return plan->build(plan->segments, executor, segments, pool, options);
}

/// `Matrix` is SparsePlan or SparsePattern.
template <typename Matrix, typename T>
Status product(Executor executor, const Matrix& matrix, const SpmmInputs<T>& inputs, Span<T> y,
               Span<std::byte> workspace) {
  return spmm_forward(executor, matrix, inputs, y, workspace);
}

template <typename Matrix, typename T>
Status product_backward(Executor executor, const Matrix& matrix, const SpmmInputs<T>& inputs,
                        Span<const T> y, Span<const T> grad_y, const SpmmGradients<T>& gradients,
                        Span<std::byte> workspace) {
  return spmm_backward(executor, matrix, inputs, y, grad_y, gradients, workspace);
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

/// Calls `body` with a value of the dense arrays' type.
template <typename Body>
auto with_type(Call& call, Body body) {
  const Kind kind = call["dtype"];
  if (kind == Kind::float16) return body(Float16{});
  if (kind == Kind::bfloat16) return body(BFloat16{});
  return kind == Kind::float64 ? body(double{}) : body(float{});
}

const Plan& plan_of(Call& call) {
  const Plan* plan = call["plan"];
  return *plan;
}

template <typename T>
SpmmInputs<T> inputs(Call& call) {
  return {call["features"], call["values"],  call["x"], call["relation"],
          call["reduce"],   call["combine"], {},        call["unweighted"]};
}

SegmentLayout layout(Call& call) { return {call["features"], call["x_stride"], call["y_stride"]}; }

template <typename Matrix>
Status forward(Call& call, const Matrix& matrix) {
  return with_type(call, [&](auto x) {
    return call.invoke(product<Matrix, decltype(x)>, matrix, inputs<decltype(x)>(call), call["y"],
                       call["workspace"]);
  });
}

template <typename Matrix>
Status backward(Call& call, const Matrix& matrix) {
  return with_type(call, [&](auto x) {
    return call.invoke(product_backward<Matrix, decltype(x)>, matrix, inputs<decltype(x)>(call),
                       call["y"], call["grad_y"],
                       {call["grad_values"], call["grad_x"], call["grad_relation"]},
                       call["workspace"]);
  });
}

template <typename... Matrix>
std::int64_t forward_bytes(Call& call, const Matrix&... matrix) {
  return with_type(call, [&](auto x) {
    return spmm_forward_workspace_bytes<decltype(x)>(matrix..., call["features"]);
  });
}

template <typename... Matrix>
std::int64_t backward_bytes(Call& call, const Matrix&... matrix) {
  return with_type(call, [&](auto x) {
    return spmm_backward_workspace_bytes<decltype(x)>(matrix..., call["features"]);
  });
}

std::int64_t mean_bytes(Call& call) {
  return with_type(call, [&](auto x) {
    return segment_mean_forward_workspace_bytes<decltype(x)>(plan_of(call).segments,
                                                             call["features"]);
  });
}

}  // namespace

extern "C" {
Plan* cukeel_create_plan() { return new (std::nothrow) Plan; }
void cukeel_destroy_plan(Plan* plan) { delete plan; }
std::int64_t cukeel_plan_bytes(const Plan* plan) {
  return plan->sparse.bytes() + plan->segments.bytes();
}
}

CUKEEL_OPERATION(build_sparse_plan) {
  return call.invoke(build_sparse, call["plan"], {call["allocate"], call["release"]},
                     {call["forward_only"], nullptr, call["tensor_cores"]},
                     pattern_of(call, structure(call)));
}

CUKEEL_OPERATION(build_segment_plan) {
  return call.invoke(build_segments, call["plan"], {call["allocate"], call["release"]},
                     {call["forward_only"]}, {call["rows"], structure(call)});
}

CUKEEL_OPERATION(spmm) { return forward(call, plan_of(call).sparse); }
CUKEEL_WORKSPACE(spmm, forward_bytes(call, plan_of(call).sparse));

CUKEEL_OPERATION(spmm_backward) { return backward(call, plan_of(call).sparse); }
CUKEEL_WORKSPACE(spmm_backward, backward_bytes(call, plan_of(call).sparse));

CUKEEL_OPERATION(spmm_once) { return forward(call, pattern_of(call, structure(call))); }
CUKEEL_WORKSPACE(spmm_once, forward_bytes(call, call.executor(), pattern_of(call, {})));

CUKEEL_OPERATION(spmm_backward_once) { return backward(call, pattern_of(call, structure(call))); }
CUKEEL_WORKSPACE(spmm_backward_once, backward_bytes(call, call.executor(), pattern_of(call, {})));

CUKEEL_OPERATION(segment_mean) {
  return with_type(call, [&](auto x) {
    return call.invoke(mean<decltype(x)>, call["plan"], layout(call), call["x"], call["y"],
                       call["workspace"]);
  });
}
CUKEEL_WORKSPACE(segment_mean, mean_bytes(call));

CUKEEL_OPERATION(segment_mean_backward) {
  return with_type(call, [&](auto x) {
    return call.invoke(mean_backward<decltype(x)>, call["plan"], layout(call), call["grad_x"],
                       call["grad_y"]);
  });
}

}  // namespace cukeel::abi
