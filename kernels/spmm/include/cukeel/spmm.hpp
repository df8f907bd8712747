// Generalized sparse-dense products and the segment mean, for T = float or double. With the target
// cukeel::spmm_half, T may also be Float16 or BFloat16, and all arithmetic is then in float.
//
// Dense arrays are row-major, with at most 500,000,000 features, and live on the executor's device.
// A call overwrites its outputs, and on one device gives the same bits every time. Its forms are:
//  - with a plan and a workspace (aligned to 16 bytes, and its own while it runs), it takes no
//    device memory and does not synchronise, so it can be captured in a CUDA graph;
//  - with a pattern and a workspace it does neither, and plans anew in the workspace. That suits a
//    pattern that is used once. A GPU that finds a bad index prints it and stops, as in an
//    assertion;
//  - with only the bare structure, it makes a plan and a workspace and has finished when it
//  returns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cukeel/executor.hpp>
#include <cukeel/half.hpp>
#include <cukeel/span.hpp>
#include <cukeel/sparse_plan.hpp>
#include <cukeel/status.hpp>
#include <type_traits>

namespace cukeel {

/// An empty row gives 0 for add and mean, the largest finite T for min, and its negative for max. A
/// NaN message makes the result NaN.
enum class Reduce { add = 0, min = 1, max = 2, mean = 3 };
enum class Combine { mul = 0, add = 1 };

/// y[i] = reduce, over the entries e of row i, of the message
///
///     spmm:   combine(values[e], x[column[e]])
///     rspmm:  values[e] * combine(relation[relation_index[e]], x[column[e]])
template <typename T>
struct SpmmInputs {
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, double> ||
                std::is_same_v<T, Float16> || std::is_same_v<T, BFloat16>);
  using Value = T;
  using Weight = std::conditional_t<std::is_same_v<T, double>, double, float>;

  std::int64_t features = 0;
  Span<const Weight> values = {};  ///< [entries], in the pattern's order.
  Span<const T> x = {};            ///< [columns, features]
  Span<const T> relation = {};     ///< [relations, features]
  Reduce reduce = Reduce::add;
  Combine combine = Combine::mul;
  Span<const Weight> arranged_values =
      {};                   ///< Optional: what spmm_arrange_values made of `values`.
  bool unweighted = false;  ///< Every value is 1, and `values` is left out. Only for spmm's sums.
};

/// The outputs of spmm_backward, shaped like their inputs. One that is left out is not computed.
template <typename T>
struct SpmmGradients {
  Span<typename SpmmInputs<T>::Weight> values = {};
  Span<T> x = {};
  Span<T> relation = {};
};

/// Writes y, [rows, features].
template <typename T>
Status spmm_forward(Executor executor, const SparsePlan& plan, const SpmmInputs<T>& inputs,
                    Span<typename SpmmInputs<T>::Value> y, Span<std::byte> workspace);
template <typename T>
Status spmm_forward(Executor executor, const SparsePattern& pattern, const SpmmInputs<T>& inputs,
                    Span<typename SpmmInputs<T>::Value> y);
template <typename T>
Status spmm_forward(Executor executor, const SparsePattern& pattern, const SpmmInputs<T>& inputs,
                    Span<typename SpmmInputs<T>::Value> y, Span<std::byte> workspace);
template <typename T>
std::int64_t spmm_forward_workspace_bytes(const SparsePlan& plan, std::int64_t features);
/// Reads only the sizes of the pattern's arrays.
template <typename T>
std::int64_t spmm_forward_workspace_bytes(Executor executor, const SparsePattern& pattern,
                                          std::int64_t features);

/// Reads y and grad_y, both [rows, features]; add and mean need no y, nor x for the gradient of x
/// alone. Under min and max, every message that rounds to y receives the whole gradient, and where
/// y is NaN every message does.
template <typename T>
Status spmm_backward(Executor executor, const SparsePlan& plan, const SpmmInputs<T>& inputs,
                     Span<const typename SpmmInputs<T>::Value> y,
                     Span<const typename SpmmInputs<T>::Value> grad_y,
                     const SpmmGradients<T>& gradients, Span<std::byte> workspace);
template <typename T>
Status spmm_backward(Executor executor, const SparsePattern& pattern, const SpmmInputs<T>& inputs,
                     Span<const typename SpmmInputs<T>::Value> y,
                     Span<const typename SpmmInputs<T>::Value> grad_y,
                     const SpmmGradients<T>& gradients);
template <typename T>
Status spmm_backward(Executor executor, const SparsePattern& pattern, const SpmmInputs<T>& inputs,
                     Span<const typename SpmmInputs<T>::Value> y,
                     Span<const typename SpmmInputs<T>::Value> grad_y,
                     const SpmmGradients<T>& gradients, Span<std::byte> workspace);
template <typename T>
std::int64_t spmm_backward_workspace_bytes(const SparsePlan& plan, std::int64_t features);
template <typename T>
std::int64_t spmm_backward_workspace_bytes(Executor executor, const SparsePattern& pattern,
                                           std::int64_t features);

/// A backward call, or any call on entries not sorted by row, starts by putting the values in the
/// orders that it walks. For values that stay the same, this does it once: it reads values,
/// [entries], and writes arranged, [spmm_arranged_size(plan)]. T is SpmmInputs' Weight.
template <typename T>
Status spmm_arrange_values(Executor executor, const SparsePlan& plan, Span<const T> values,
                           Span<T> arranged);
std::int64_t spmm_arranged_size(const SparsePlan& plan);

/// An array of n rows has (n - 1) * stride + features elements.
struct SegmentLayout {
  std::int64_t features = 0;
  std::int64_t x_stride = 0;  ///< Between rows of x or grad_x, in elements; 0 means `features`.
  std::int64_t y_stride = 0;  ///< The same for y or grad_y.
};

/// Reads x, [rows, features]. Writes y, [segments, features]: the mean of each segment, or 0 for an
/// empty one.
template <typename T>
Status segment_mean_forward(Executor executor, const SegmentPlan& plan, SegmentLayout layout,
                            Span<const T> x, Span<T> y, Span<std::byte> workspace);
template <typename T>
Status segment_mean_forward(Executor executor, const Segments& segments, SegmentLayout layout,
                            Span<const T> x, Span<T> y);
template <typename T>
std::int64_t segment_mean_forward_workspace_bytes(const SegmentPlan& plan, std::int64_t features);

/// Reads grad_y, [segments, features]. Writes grad_x, [rows, features]. Needs no workspace.
template <typename T>
Status segment_mean_backward(Executor executor, const SegmentPlan& plan, SegmentLayout layout,
                             Span<const T> grad_y, Span<T> grad_x);
template <typename T>
Status segment_mean_backward(Executor executor, const Segments& segments, SegmentLayout layout,
                             Span<const T> grad_y, Span<T> grad_x);

}  // namespace cukeel
