// The steps of the leaky integrator, forward and backward.
#pragma once

#include <cstdint>
#include <cukeel/neuron.hpp>

#include "fixed_point.hpp"
#include "recurrence.hpp"

namespace cukeel::detail {

/// x -> y
class LeakyForward : public Recurrence<Direction::forward, 1, 1> {
 public:
  struct State {
    std::int32_t retention;
    std::int32_t level;
    bool has_fired;
  };

  LeakyForward(SignalCheck& check, const LeakyIntegrator& neuron)
      : quantizer_(check, neuron.scale),
        decay_(check.channel_values("decay", neuron.decay)),
        initial_(check, "state", neuron.state) {
    const double threshold = scaled_threshold(check, neuron.threshold, neuron.scale);
    if (threshold > 0) highest_quiet_ = highest_below(threshold);
  }

  [[nodiscard]] CUKEEL_HOST_DEVICE State start(std::int64_t row) const {
    return {retention(decay_.of_row(row)), quantizer_.to_fixed(initial_.of_row(row)), false};
  }

  CUKEEL_HOST_DEVICE Output step(State& state, Input x) const {
    // Decaying first and resetting after lets the comparison run beside the product.
    const std::int32_t input = quantizer_.to_fixed(x[0]);
    const std::int32_t charged = decayed(state.retention, state.level, input);
    state.level = state.has_fired ? input : charged;
    state.has_fired = state.level > highest_quiet_;
    return {quantizer_.to_float(state.level)};
  }

 private:
  Quantizer quantizer_;
  ChannelValues decay_;
  InitialState initial_;
  std::int32_t highest_quiet_ = never_fires;
};

/// grad_y -> grad_x, or with the decay's gradient, (grad_y, y) -> grad_x
template <bool WithDecay>
struct LeakyBackward : Recurrence<Direction::backward, WithDecay ? 2 : 1, 1, WithDecay ? 1 : 0> {
  struct State {
    float retention;
    float later_grad;
    Array<float, 1> sums;
  };

  ChannelValues decay;

  [[nodiscard]] CUKEEL_HOST_DEVICE State start(std::int64_t row) const {
    return {1 - decay.of_row(row) / decay_unit, 0, {}};
  }

  CUKEEL_HOST_DEVICE Array<float, 1> step(State& state, typename LeakyBackward::Input input) const {
    if constexpr (WithDecay) state.sums[0] += state.later_grad * input[1];
    state.later_grad = input[0] + state.retention * state.later_grad;
    return {{state.later_grad}};
  }
};

}  // namespace cukeel::detail
