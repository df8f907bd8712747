// spmm and rspmm as passes. The gradient of a dense input is a forward pass over the entries sorted
// by that input's index, so it needs no atomics.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cukeel/spmm.hpp>

#include "passes/passes.hpp"
#include "plan/data.hpp"
#include "value_orders.hpp"

namespace cukeel::detail {

enum class ProductDirection : std::uint8_t { forward, backward };

template <typename T>
struct ProductWorkspace {
  ProductWorkspace() = default;

  ProductWorkspace(const SparsePlanData& plan, ProductDirection direction, std::int64_t features,
                   Carver& carver) {
    const bool is_forward = direction == ProductDirection::forward;
    const std::int32_t slot_count = is_forward ? plan.by_row.schedule.counts.slots
                                               : greater(plan.by_column.schedule.counts.slots,
                                                         plan.by_relation.schedule.counts.slots);
    const Stacks& stacks = is_forward ? plan.stacks : plan.transposed_stacks;
    carver.take(slots, greater(slot_count, window_rows * stacks.schedule.counts.slots) * features);
    const bool moves_values = !is_forward || plan.is_reordered || stacks.by_window != nullptr;
    carver.take(per_entry, moves_values ? plan.entries : 0);
  }

  Wide<T>* slots = nullptr;
  Wide<T>* per_entry = nullptr;  ///< Each pass uses it in turn.
};

/// `carver` has measured whatever comes first in the workspace.
template <typename T>
std::int64_t workspace_bytes(const SparsePlanData* plan, ProductDirection direction,
                             std::int64_t features, Carver carver = Carver()) {
  if (!is_sizeable(plan, features)) return 0;
  ProductWorkspace<T>(*plan, direction, features, carver);
  return carver.bytes();
}

/// One call: the checks of a direction, and if they succeed, its run.
template <typename T>
class Product {
 public:
  using Weight = Wide<T>;

  /// Until a run, the plan need only have its sizes.
  Product(ArgumentCheck& check, const SparsePlanData& plan, const SpmmInputs<T>& inputs)
      : check_(check),
        plan_(plan),
        inputs_(inputs),
        features_(checked_count(check, "features", inputs.features, max_features)) {
    const auto reduce = static_cast<int>(inputs.reduce);
    const auto combine = static_cast<int>(inputs.combine);
    check.require(reduce >= 0 && reduce <= static_cast<int>(Reduce::mean),
                  "reduce is %d, which is none of add, min, max and mean", reduce);
    check.require(combine >= 0 && combine <= static_cast<int>(Combine::add),
                  "combine is %d, which is neither mul nor add", combine);
    check.require(plan.has_relations() || inputs.relation.size == 0,
                  "relation is given, but the pattern has no relations");
    check.require(!inputs.unweighted ||
                      !(selects() || plan.has_relations() || inputs.combine != Combine::mul),
                  "unweighted is only for spmm with mul, and with add or mean");
    check.array("values", inputs.values, inputs.unweighted ? 0 : plan.entries);
    check.array("relation", inputs.relation, elements(plan.relations));
    check.optional_array("arranged_values", inputs.arranged_values, arranged_size(plan));
  }

  void check_forward(Span<T> y) {
    check_.array("x", inputs_.x, elements(plan_.columns));
    check_.array("y", y, elements(plan_.rows));
  }

  Status forward(Span<T> y, Carver workspace) {
    workspace_ = {plan_, ProductDirection::forward, features_, workspace};
    if (y.size == 0) return {};
    if (suits(plan_.stacks, inputs_.x, y) && (plan_.is_reordered || repays_a_move())) {
      return multiply(plan_.stacks, plan_.by_column, arranged().by_column, inputs_.x, y);
    }
    ReduceRows<T> pass = reduction(plan_.by_row, y);
    CUKEEL_RETURN_IF_FAILED(give_values(plan_.by_row, arranged().by_row, pass));
    pass.rule = rule();
    pass.is_mean = is_mean();
    pass.first_rows = plan_.columns;
    pass.first = rows_of(inputs_.x);
    pass.second = rows_of(inputs_.relation);
    return run(pass);
  }

  void check_backward(Span<const T> y, Span<const T> grad_y, const SpmmGradients<T>& gradients) {
    check_.require(!plan_.forward_only, "plan was built with forward_only");
    const bool reads_x = selects() || gradients.values.size != 0 || gradients.relation.size != 0;
    if (reads_x || inputs_.x.size != 0) check_.array("x", inputs_.x, elements(plan_.columns));
    if (selects() || y.size != 0) check_.array("y", y, elements(plan_.rows));
    check_.array("grad_y", grad_y, elements(plan_.rows));
    check_.optional_array("gradients.values", gradients.values, plan_.entries);
    check_.optional_array("gradients.x", gradients.x, elements(plan_.columns));
    check_.optional_array("gradients.relation", gradients.relation, elements(plan_.relations));
  }

  Status backward(Span<const T> y, Span<const T> grad_y, const SpmmGradients<T>& gradients,
                  Carver workspace) {
    workspace_ = {plan_, ProductDirection::backward, features_, workspace};
    if (selects()) y_ = rows_of(y);
    grad_y_ = rows_of(grad_y);
    CUKEEL_RETURN_IF_FAILED(suits(plan_.transposed_stacks, grad_y, gradients.x)
                                ? multiply(plan_.transposed_stacks, plan_.by_row, arranged().by_row,
                                           grad_y, gradients.x)
                                : dense_gradient(plan_.by_column, arranged().by_column, inputs_.x,
                                                 inputs_.relation, gradients.x));
    CUKEEL_RETURN_IF_FAILED(dense_gradient(plan_.by_relation, arranged().by_relation,
                                           inputs_.relation, inputs_.x, gradients.relation));
    return value_gradient(gradients.values);
  }

 private:
  using Move = MoveValues<Weight>;

  [[nodiscard]] std::int64_t elements(std::int32_t rows) const {
    return std::int64_t{rows} * features_;
  }

  [[nodiscard]] bool is_mean() const { return inputs_.reduce == Reduce::mean; }
  [[nodiscard]] bool selects() const { return rule().reduce != Reduce::add; }

  /// To the passes, a mean is a sum.
  [[nodiscard]] Rule rule() const {
    return {is_mean() ? Reduce::add : inputs_.reduce, inputs_.combine};
  }

  /// In a sum of value + x, the values have no bearing on the dense gradients.
  [[nodiscard]] bool weighs_gradients() const {
    if (inputs_.unweighted) return false;
    return selects() || plan_.has_relations() || inputs_.combine == Combine::mul;
  }

  [[nodiscard]] ValueOrders<const Weight> arranged() const {
    return {plan_, inputs_.arranged_values};
  }

  /// The passes take a null pointer, not an empty span, to mean that an array is absent.
  template <typename Element>
  [[nodiscard]] Rows<Element> rows_of(Span<Element> array) const {
    return {array.size > 0 ? array.data : nullptr, features_};
  }

  template <typename Pass>
  Status run(const Pass& pass) const {
    return run_pass(check_.operation(), check_.executor(), pass);
  }

  /// Finds the values in that order, or else puts them into `spare`.
  Status order_values(const Ordering& ordering, const Weight* arranged_values, Weight* spare,
                      const Weight*& ordered) const {
    ordered = ordering.position != nullptr ? arranged_values : inputs_.values.data;
    if (ordering.position == nullptr || ordered != nullptr) return {};
    ordered = spare;
    return run(into_order(plan_, ordering, inputs_.values.data, spare));
  }

  /// A short pass on a GPU looks each value up, which takes less than a launch to order them.
  Status give_values(const Ordering& ordering, const Weight* arranged_values,
                     ReduceRows<T>& pass) const {
    if (inputs_.unweighted) return {};
    constexpr std::int64_t most_messages = 1 << 28;
    const bool is_short = plan_.is_small() && elements(plan_.entries) <= most_messages;
    if (!is_short || !check_.executor().is_cuda() || arranged_values != nullptr) {
      return order_values(ordering, arranged_values, workspace_.per_entry, pass.values);
    }
    pass.values = inputs_.values.data;
    pass.value_places = ordering.position;
    return {};
  }

  [[nodiscard]] bool suits(const Stacks& stacks, Span<const T> input, Span<T> output) const {
    constexpr int access_bytes = 16;
    constexpr std::int32_t widest = max_features / window_rows;
    const bool is_plain =
        !inputs_.unweighted && inputs_.reduce == Reduce::add && inputs_.combine == Combine::mul;
    const bool are_rows_aligned = is_aligned(input.data, access_bytes) &&
                                  is_aligned(output.data, access_bytes) &&
                                  features_ * sizeof(T) % access_bytes == 0;
    return is_16_bit<T> && stacks.by_window != nullptr && is_plain && are_rows_aligned &&
           output.size > 0 && features_ <= widest;
  }

  /// Forward, only the stacks need sorted values moved, which takes tall ones and wide rows to
  /// repay.
  [[nodiscard]] bool repays_a_move() const {
    constexpr std::int64_t least_stack_features = 1536;
    return elements(plan_.entries) >= least_stack_features * plan_.stacks.count;
  }

  /// The stacks have been made from `ordering`.
  Status multiply(const Stacks& stacks, const Ordering& ordering, const Weight* arranged_values,
                  Span<const T> input, Span<T> output) const {
    const auto rows = static_cast<std::int32_t>(output.size / features_);
    MultiplyStacks<T> pass{stacks,         rows,           features_,
                           nullptr,        rows_of(input), {workspace_.slots, features_},
                           rows_of(output)};
    CUKEEL_RETURN_IF_FAILED(
        order_values(ordering, arranged_values, workspace_.per_entry, pass.values));
    return CudaPasses<T>{check_.operation(), check_.executor().stream()}.run(pass);
  }

  /// Under a mean, an entry's gradients are divided by the degree of its row.
  [[nodiscard]] Move shared_out(Move move, const std::int32_t* rows) const {
    if (!is_mean()) return move;
    move.rows = rows;
    move.degrees = plan_.by_row.schedule.degrees;
    return move;
  }

  [[nodiscard]] ReduceRows<T> reduction(const Ordering& ordering, Span<T> output) const {
    ReduceRows<T> pass;
    pass.schedule = ordering.schedule;
    pass.entries = plan_.entries;
    pass.features = features_;
    pass.first_indices = ordering.first;
    pass.second_indices = ordering.second;
    pass.slots = {workspace_.slots, features_};
    pass.output = rows_of(output);
    pass.output_elements = output.size;
    return pass;
  }

  /// The gradient of `input`, which is x or relation; `partner` is the other of the two.
  Status dense_gradient(const Ordering& ordering, const Weight* arranged_values,
                        Span<const T> input, Span<const T> partner, Span<T> gradient) const {
    if (gradient.size == 0) return {};
    ReduceRows<T> pass = reduction(ordering, gradient);
    pass.first_rows = plan_.rows;
    pass.first = grad_y_;
    if (selects() || inputs_.combine == Combine::mul) pass.second = rows_of(partner);
    if (selects()) {
      pass.rule.combine = inputs_.combine;
      pass.result = y_;
      pass.own = rows_of(input);
    }
    if (is_mean()) {
      const Weight* given = weighs_gradients() ? inputs_.values.data : nullptr;
      const Move move = into_order(plan_, ordering, given, workspace_.per_entry);
      CUKEEL_RETURN_IF_FAILED(run(shared_out(move, ordering.first)));
      pass.values = workspace_.per_entry;
    } else if (weighs_gradients()) {
      CUKEEL_RETURN_IF_FAILED(give_values(ordering, arranged_values, pass));
    }
    return run(pass);
  }

  Status value_gradient(Span<Weight> gradient) const {
    if (gradient.size == 0) return {};
    SumFeatures<T> pass;
    // Where the values need sorting, so does the result, and until then its array is free.
    if (selects()) {
      CUKEEL_RETURN_IF_FAILED(
          order_values(plan_.by_row, arranged().by_row, gradient.data, pass.values));
    }
    pass.rule = rule();
    pass.entries = plan_.entries;
    pass.features = features_;
    pass.rows = plan_.row_of_entry;
    pass.columns = plan_.by_row.first;
    pass.relations = plan_.by_row.second;
    pass.x_rows = plan_.columns;
    pass.x = rows_of(inputs_.x);
    pass.relation = rows_of(inputs_.relation);
    pass.y = y_;
    pass.grad_y = grad_y_;
    const bool is_final = !plan_.is_reordered && !is_mean();
    pass.output = is_final ? gradient.data : workspace_.per_entry;
    CUKEEL_RETURN_IF_FAILED(run(pass));
    if (is_final) return {};
    const Move restore{Move::Direction::out_of_plan, plan_.entries, plan_.by_row.position,
                       workspace_.per_entry, gradient.data};
    return run(shared_out(restore, plan_.row_of_entry));
  }

  ArgumentCheck& check_;
  const SparsePlanData& plan_;
  const SpmmInputs<T>& inputs_;
  std::int32_t features_;
  ProductWorkspace<T> workspace_;
  Rows<const T> y_;
  Rows<const T> grad_y_;
};

}  // namespace cukeel::detail
