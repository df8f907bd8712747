// The arithmetic of one step of an IF, LIF or ParametricLIF neuron, forward and backward.
//
// Options are chosen at run time, since a kernel per combination would take minutes to compile.
// All but decay_input select between values already computed, so that a step has no branch.
#pragma once

#include <cfloat>
#include <cmath>
#include <cukeel/neuron.hpp>

#include "core/approximate.hpp"
#include "core/exact.hpp"
#include "core/portable.hpp"

namespace cukeel::detail {

class SurrogateSlope {
 public:
  CUKEEL_HOST_DEVICE explicit SurrogateSlope(const Lif& neuron)
      : is_sigmoid_(neuron.surrogate == Surrogate::sigmoid),
        height_(is_sigmoid_ ? neuron.alpha : neuron.alpha / 2),
        steepness_(neuron.alpha * (is_sigmoid_ ? log2_e : half_pi)) {}

  /// sigmoid: alpha * e / (1 + e)^2 with e = exp(-alpha * |excess|), which cannot overflow.
  /// atan:    (alpha / 2) / (1 + (pi / 2 * alpha * excess)^2).
  CUKEEL_HOST_DEVICE float operator()(float excess) const {
    const float distance = steepness_ * fabsf(excess);
    const float tail = fast_exp2(is_sigmoid_ ? -distance : 0);
    const float growth = is_sigmoid_ ? tail * (tail + 2) : distance * distance;
    return height_ * tail * fast_reciprocal(1 + growth);
  }

 private:
  static constexpr float log2_e = 1.44269504F;
  static constexpr float half_pi = 1.57079633F;

  bool is_sigmoid_;
  float height_;
  float steepness_;
};

/// A neuron's constants, once a learned leak has been read.
class LifStep {
 public:
  CUKEEL_HOST_DEVICE explicit LifStep(const Lif& neuron)
      : leaks_(neuron.leak != Leak::none),
        decays_input_(leaks_ && neuron.decay_input),
        is_hard_(neuron.reset == Reset::hard),
        detaches_(neuron.detach_reset),
        rate_(rate_of(neuron)),
        rest_(is_hard_ ? neuron.v_reset : 0),
        threshold_(neuron.v_threshold),
        slope_(neuron) {}

  [[nodiscard]] CUKEEL_HOST_DEVICE float rate() const { return rate_; }
  [[nodiscard]] CUKEEL_HOST_DEVICE float rest() const { return rest_; }

  [[nodiscard]] CUKEEL_HOST_DEVICE bool decays_input() const { return decays_input_; }

  /// The potential before reset. With no fused operation, the CPU and the GPU give the same spikes.
  template <bool DecaysInput>
  [[nodiscard]] CUKEEL_HOST_DEVICE float charge(float v, float x) const {
    if constexpr (DecaysInput) {
      return v + exact_product(rate_, x - (v - rest_));
    } else {
      return (leaks_ ? v - exact_product(rate_, v - rest_) : v) + x;
    }
  }

  [[nodiscard]] CUKEEL_HOST_DEVICE bool fires(float h) const { return h >= threshold_; }

  [[nodiscard]] CUKEEL_HOST_DEVICE float reset(float h) const {
    const float after_spike = is_hard_ ? rest_ : h - threshold_;
    return fires(h) ? after_spike : h;
  }

  /// The gradient of h, from those of the spike and of the potential after reset.
  [[nodiscard]] CUKEEL_HOST_DEVICE float grad_h(float h, float grad_spike, float grad_v) const {
    const float jump = (is_hard_ ? rest_ : -threshold_) - bounded(h, is_hard_ ? FLT_MAX : 0);
    const float through_spike = detaches_ ? grad_spike : grad_spike + grad_v * jump;
    const float direct = is_hard_ && fires(h) ? 0 : grad_v;
    return through_spike * slope_(h - threshold_) + direct;
  }

  [[nodiscard]] CUKEEL_HOST_DEVICE float dh_dx() const { return decays_input_ ? rate_ : 1; }
  [[nodiscard]] CUKEEL_HOST_DEVICE float dh_dv() const { return 1 - rate_; }
  /// What the potential before a step adds to the derivative of h by the rate.
  [[nodiscard]] CUKEEL_HOST_DEVICE float dh_drate(float v) const { return rest_ - v; }

 private:
  static CUKEEL_HOST_DEVICE float rate_of(const Lif& neuron) {
    if (neuron.leak == Leak::none) return 0;
    if (neuron.leak == Leak::learned_rate) return *neuron.w.data;
    return exact_quotient(1, neuron.leak == Leak::fixed ? neuron.tau : 1 + expf(-*neuron.w.data));
  }

  bool leaks_;
  bool decays_input_;
  bool is_hard_;
  bool detaches_;
  float rate_;
  float rest_;
  float threshold_;
  SurrogateSlope slope_;
};

}  // namespace cukeel::detail
