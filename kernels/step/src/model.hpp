// A user's neuron as the passes see it: numbered variables, a step, and that step's gradient.
#pragma once

#include <cstdint>
#include <cukeel/step.hpp>
#include <type_traits>

#include "core/portable.hpp"

namespace cukeel::detail {

constexpr int count_names(const char* list) {
  int count = *list == '\0' ? 0 : 1;
  for (; *list != '\0'; ++list) count += *list == ',' ? 1 : 0;
  return count;
}

/// Its variables are the states and then the parameters.
template <template <typename> class Neuron>
struct Model {
  using Plain = Neuron<step::Dual<0>>;
  static_assert(std::is_base_of_v<step::Neuron, Plain>, "derive from cukeel::step::Neuron");

  static constexpr int states = count_names(Plain::state_names);
  static constexpr int variables = states + count_names(Plain::parameter_names);

  static_assert(states <= 8, "a neuron has at most 8 states");
  static_assert(variables <= 24, "a neuron has at most 24 states and parameters");
  // A member that is left out would silently start anew at every step.
  static_assert(sizeof(Neuron<step::Dual<3>>) - sizeof(Plain) ==
                    variables * (sizeof(step::Dual<3>) - sizeof(step::Dual<0>)),
                "CUKEEL_STATES and CUKEEL_PARAMETERS must name each member of type Real once");

  /// Otherwise the slopes do not fit in registers, and each copy of a step is slow to compile.
  static constexpr bool is_small = (states + 1) * (variables + 1) <= 32;

  using Variables = List<float, variables>;

  struct Members {
    List<step::Table, count_names(Plain::table_names)> tables;
    /// The variables, and then the constants.
    List<float, variables + count_names(Plain::constant_names)> numbers;
  };

  /// What a step is given beside its variables.
  struct Moment {
    std::int64_t step_index;
    float x;
    step::Surrogate fire;
  };

  static CUKEEL_HOST_DEVICE void write_defaults(float* to) {
    Plain neuron;
    visit_variables(neuron, [&](const auto& member, int i) { to[i] = member.value(); });
    visit_constants(neuron, [&](auto member, int i) { to[i] = static_cast<float>(member); });
  }

  /// Moves the states on, and returns the output.
  static CUKEEL_HOST_DEVICE float advance(const Members& given, Moment now, Variables& values) {
    auto neuron = make<step::Dual<0>>(given, now.step_index, values);
    const step::Dual<0> output = neuron.step(step::Dual<0>(now.x), now.fire);
    neuron.visit_states(numbered(0, [&](const auto& state, int i) { values[i] = state.value(); }));
    return output.value();
  }

  using Real = step::Dual<variables + 1>;

  /// A step's results, with their derivatives by each variable before it and by x.
  struct Slopes {
    Real output;
    List<Real, states> next;
  };

  /// Moves the states on.
  static CUKEEL_HOST_DEVICE Slopes differentiate(const Members& given, Moment now,
                                                 Variables& values) {
    auto neuron = make<Real>(given, now.step_index, values);
    Slopes slopes{neuron.step(Real::input(now.x, variables), now.fire), {}};
    neuron.visit_states(numbered(0, [&](const Real& state, int i) {
      slopes.next[i] = state;
      values[i] = state.value();
    }));
    return slopes;
  }

  /// Takes the states' gradients back over a step, and adds its share to the parameters'. Returns
  /// the gradient of x.
  static CUKEEL_HOST_DEVICE float retreat(const Slopes& slopes, float grad_output,
                                          Variables& grads) {
    Real loss = Real().through(slopes.output, grad_output);
    CUKEEL_UNROLL
    for (int i = 0; i < states; ++i) loss = loss.through(slopes.next[i], grads[i]);
    CUKEEL_UNROLL
    for (int i = 0; i < variables; ++i) {
      grads[i] = i < states ? loss.derivative(i) : grads[i] + loss.derivative(i);
    }
    return loss.derivative(variables);
  }

 private:
  /// Calls `visit(member, number)` for each member of a list.
  template <typename Visit>
  struct Numbered {
    int next;
    Visit visit;

    template <typename... Each>
    CUKEEL_HOST_DEVICE void operator()(Each&... each) {
      (visit(each, next++), ...);
    }
  };

  template <typename Visit>
  static CUKEEL_HOST_DEVICE Numbered<Visit> numbered(int first, Visit visit) {
    return {first, visit};
  }

  template <typename Instance, typename Visit>
  static CUKEEL_HOST_DEVICE void visit_variables(Instance& neuron, Visit visit) {
    neuron.visit_states(numbered(0, visit));
    neuron.visit_parameters(numbered(states, visit));
  }

  template <typename Instance, typename Visit>
  static CUKEEL_HOST_DEVICE void visit_constants(Instance& neuron, Visit visit) {
    neuron.visit_constants(numbered(variables, visit));
  }

  template <typename Number>
  static CUKEEL_HOST_DEVICE Neuron<Number> make(const Members& given, std::int64_t step_index,
                                                const Variables& values) {
    Neuron<Number> neuron;
    static_cast<step::Neuron&>(neuron).step_index = static_cast<int>(step_index);
    neuron.visit_tables(numbered(0, [&](step::Table& table, int i) { table = given.tables[i]; }));
    visit_variables(neuron, [&](Number& member, int i) { member = Number::input(values[i], i); });
    visit_constants(neuron, [&](auto& member, int i) {
      member = static_cast<std::remove_reference_t<decltype(member)>>(given.numbers[i]);
    });
    return neuron;
  }
};

}  // namespace cukeel::detail
