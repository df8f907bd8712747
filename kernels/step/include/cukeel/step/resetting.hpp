// A base for the many neurons that fire at a threshold and are then reset.
#pragma once

#include <cfloat>
#include <cukeel/step.hpp>

namespace cukeel::step {

/// A neuron lists those of these members that a caller may set in its CUKEEL_CONSTANTS.
struct Resetting : Neuron {
  float v_threshold = 1, v_reset = 0;
  bool soft_reset = false;    ///< Subtracts the threshold, where a hard reset goes to v_reset.
  bool detach_reset = false;  ///< Treats the spike in the reset as a constant.

  /// The potential after `spike`. As one function, it halves the work on derivatives.
  template <typename Real>
  [[nodiscard]] CUKEEL_HOST_DEVICE Real reset(Real h, Real spike, Real threshold) const {
    const float hardness = soft_reset ? 0 : 1;
    const float kept = detail::multiply_add(-hardness, spike.value(), 1);
    const float added = soft_reset ? -threshold.value() : v_reset;
    const float lost = detail::bounded(h.value(), detach_reset || soft_reset ? 0 : FLT_MAX);
    return Real(detail::multiply_add(spike.value(), added, kept * h.value()))
        .through(h, kept)
        .through(spike, (detach_reset ? 0 : added) - lost)
        .through(threshold, soft_reset ? -spike.value() : 0);
  }

  /// Returns the spike.
  template <int Inputs>
  CUKEEL_HOST_DEVICE Dual<Inputs> fire_and_reset(Dual<Inputs>& v, const Surrogate& fire) const {
    // Both results depend on v alone, so one derivative of each does for all inputs.
    using Alone = Dual<detail::lesser(Inputs, 1)>;
    const Alone h = Alone::input(v.value(), 0);
    const Alone spike = fire(h - v_threshold);
    const Alone after = reset(h, spike, Alone(v_threshold));
    const Dual<Inputs> before = v;
    v = Dual<Inputs>(after.value()).through(before, after.derivative(0));
    return Dual<Inputs>(spike.value()).through(before, spike.derivative(0));
  }
};

}  // namespace cukeel::step
