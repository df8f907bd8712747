#include <cukeel/neuron.hpp>

#include "rotor.hpp"
#include "scan_and_sum.cuh"

namespace cukeel {
namespace detail {
namespace {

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

}  // namespace
}  // namespace detail

Status resonator(Executor executor, SignalShape shape, const Resonator& neuron,
                 ComplexSpan<const float> x, ComplexSpan<float> y) {
  detail::SignalCheck check("resonator", executor, shape);
  const detail::ResonatorForward recurrence(check, neuron);
  return scan(check, recurrence,
              {{check.signal("x.re", x.re), check.signal("x.im", x.im)},
               {check.signal("y.re", y.re), check.signal("y.im", y.im)}});
}

Status resonator_backward(Executor executor, SignalShape shape, Span<const float> sin_decay,
                          Span<const float> cos_decay, ComplexSpan<const float> y,
                          ComplexSpan<const float> grad_y, ComplexSpan<float> grad_x,
                          Span<float> grad_sin_decay, Span<float> grad_cos_decay,
                          Span<std::byte> workspace) {
  detail::SignalCheck check("resonator_backward", executor, shape);
  const auto sin = check.channel_values("sin_decay", sin_decay);
  const auto cos = check.channel_values("cos_decay", cos_decay);
  const float* grad_re = check.signal("grad_y.re", grad_y.re);
  const float* grad_im = check.signal("grad_y.im", grad_y.im);
  const detail::Array<float*, 2> outputs{check.signal("grad_x.re", grad_x.re),
                                         check.signal("grad_x.im", grad_x.im)};
  if (grad_sin_decay.size == 0 && grad_cos_decay.size == 0) {
    return scan(check, detail::ResonatorBackward<false>{{}, sin, cos},
                {{grad_re, grad_im}, outputs});
  }
  check.signal("y.re", y.re);
  check.signal("y.im", y.im);
  check.optional_array("grad_sin_decay", grad_sin_decay, sin_decay.size);
  check.optional_array("grad_cos_decay", grad_cos_decay, cos_decay.size);
  return scan_and_sum(check, detail::ResonatorBackward<true>{{}, sin, cos},
                      {{grad_re, grad_im, y.re.data, y.im.data}, outputs},
                      {{grad_sin_decay, grad_cos_decay}}, workspace);
}

std::int64_t resonator_backward_workspace_bytes(SignalShape shape) {
  return detail::scan_workspace_bytes(shape, detail::ResonatorBackward<true>::sums);
}

}  // namespace cukeel
