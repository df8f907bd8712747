// The steps of the resonator, forward and backward.
#pragma once

#include <cstdint>
#include <cukeel/neuron.hpp>

#include "recurrence.hpp"
#include "rotor.hpp"

namespace cukeel::detail {

/// (x.re, x.im) -> (y.re, y.im)
class ResonatorForward : public Recurrence<Direction::forward, 2, 2> {
 public:
  using State = Rotor;

  ResonatorForward(SignalCheck& check, const Resonator& neuron)
      : quantizer_(check, neuron.scale), rotor_(check, neuron.rotation) {
    const double threshold = scaled_threshold(check, neuron.threshold, neuron.scale);
    if (threshold >= 0) {
      highest_quiet_ = highest_below(threshold);
      reset_im_ = static_cast<std::int32_t>(threshold - 1);
    }
  }

  [[nodiscard]] CUKEEL_HOST_DEVICE State start(std::int64_t row) const {
    return rotor_.start(row, quantizer_);
  }

  CUKEEL_HOST_DEVICE Output step(State& rotor, Input x) const {
    rotor.advance(quantizer_.to_fixed(x[0]), quantizer_.to_fixed(x[1]));
    const Output y{quantizer_.to_float(rotor.re), quantizer_.to_float(rotor.im)};
    if (rotor.im > highest_quiet_) {
      rotor.re = 0;
      rotor.im = reset_im_;
    }
    return y;
  }

 private:
  Quantizer quantizer_;
  RotorParameters rotor_;
  std::int32_t highest_quiet_ = never_fires;
  std::int32_t reset_im_ = 0;
};

/// (grad_y.re, grad_y.im) -> (grad_x.re, grad_x.im); the decays' gradients also read (y.re, y.im)
template <bool WithDecays>
struct ResonatorBackward
    : Recurrence<Direction::backward, WithDecays ? 4 : 2, 2, WithDecays ? 2 : 0> {
  struct State {
    float sin;
    float cos;
    Array<float, 2> later_grad;
    Array<float, 2> sums;
  };

  ChannelValues sin_decay;
  ChannelValues cos_decay;

  [[nodiscard]] CUKEEL_HOST_DEVICE State start(std::int64_t row) const {
    return {sin_decay.of_row(row) / decay_unit, cos_decay.of_row(row) / decay_unit, {}, {}};
  }

  CUKEEL_HOST_DEVICE Array<float, 2> step(State& state,
                                          typename ResonatorBackward::Input input) const {
    const float later_re = state.later_grad[0];
    const float later_im = state.later_grad[1];
    if constexpr (WithDecays) {
      state.sums[0] += later_im * input[2] - later_re * input[3];
      state.sums[1] += later_re * input[2] + later_im * input[3];
    }
    state.later_grad = {input[0] + state.cos * later_re + state.sin * later_im,
                        input[1] - state.sin * later_re + state.cos * later_im};
    return state.later_grad;
  }
};

}  // namespace cukeel::detail
