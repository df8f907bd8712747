#include <cukeel/spmm.hpp>

#include "product.hpp"

namespace cukeel {

using detail::SparsePlanData;

template <typename T>
std::int64_t spmm_forward_workspace_bytes(const SparsePlan& plan, std::int64_t features) {
  return detail::workspace_bytes<T>(SparsePlanData::of(plan), detail::ProductDirection::forward,
                                    features);
}

template <typename T>
std::int64_t spmm_backward_workspace_bytes(const SparsePlan& plan, std::int64_t features) {
  return detail::workspace_bytes<T>(SparsePlanData::of(plan), detail::ProductDirection::backward,
                                    features);
}

template <typename T>
Status spmm_forward(Executor executor, const SparsePlan& plan, const SpmmInputs<T>& inputs,
                    Span<typename SpmmInputs<T>::Value> y, Span<std::byte> workspace) {
  detail::ArgumentCheck check("spmm_forward", executor);
  CUKEEL_RETURN_IF_FAILED(check_plan(check, SparsePlanData::of(plan)));
  return detail::Product<T>(check, *SparsePlanData::of(plan), inputs).forward(y, workspace);
}

template <typename T>
Status spmm_forward(Executor executor, const SparsePattern& pattern, const SpmmInputs<T>& inputs,
                    Span<typename SpmmInputs<T>::Value> y) {
  SparsePlan plan;
  CUKEEL_RETURN_IF_FAILED(plan.build(executor, pattern, {/*forward_only=*/true}));
  return detail::run_to_completion("spmm_forward", executor,
                                   spmm_forward_workspace_bytes<T>(plan, inputs.features),
                                   [&](Span<std::byte> workspace) {
                                     return spmm_forward(executor, plan, inputs, y, workspace);
                                   });
}

template <typename T>
Status spmm_backward(Executor executor, const SparsePlan& plan, const SpmmInputs<T>& inputs,
                     Span<const typename SpmmInputs<T>::Value> y,
                     Span<const typename SpmmInputs<T>::Value> grad_y,
                     const SpmmGradients<T>& gradients, Span<std::byte> workspace) {
  detail::ArgumentCheck check("spmm_backward", executor);
  CUKEEL_RETURN_IF_FAILED(check_plan(check, SparsePlanData::of(plan)));
  return detail::Product<T>(check, *SparsePlanData::of(plan), inputs)
      .backward(y, grad_y, gradients, workspace);
}

template <typename T>
Status spmm_backward(Executor executor, const SparsePattern& pattern, const SpmmInputs<T>& inputs,
                     Span<const typename SpmmInputs<T>::Value> y,
                     Span<const typename SpmmInputs<T>::Value> grad_y,
                     const SpmmGradients<T>& gradients) {
  SparsePlan plan;
  CUKEEL_RETURN_IF_FAILED(plan.build(executor, pattern));
  return detail::run_to_completion(
      "spmm_backward", executor, spmm_backward_workspace_bytes<T>(plan, inputs.features),
      [&](Span<std::byte> workspace) {
        return spmm_backward(executor, plan, inputs, y, grad_y, gradients, workspace);
      });
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define CUKEEL_INSTANTIATE(T)                                                                     \
  template std::int64_t spmm_forward_workspace_bytes<T>(const SparsePlan&, std::int64_t);         \
  template std::int64_t spmm_backward_workspace_bytes<T>(const SparsePlan&, std::int64_t);        \
  template Status spmm_forward<T>(Executor, const SparsePlan&, const SpmmInputs<T>&, Span<T>,     \
                                  Span<std::byte>);                                               \
  template Status spmm_forward<T>(Executor, const SparsePattern&, const SpmmInputs<T>&, Span<T>); \
  template Status spmm_backward<T>(Executor, const SparsePlan&, const SpmmInputs<T>&,             \
                                   Span<const T>, Span<const T>, const SpmmGradients<T>&,         \
                                   Span<std::byte>);                                              \
  template Status spmm_backward<T>(Executor, const SparsePattern&, const SpmmInputs<T>&,          \
                                   Span<const T>, Span<const T>, const SpmmGradients<T>&)
// NOLINTEND(bugprone-macro-parentheses)
CUKEEL_INSTANTIATE(float);
CUKEEL_INSTANTIATE(double);

}  // namespace cukeel
