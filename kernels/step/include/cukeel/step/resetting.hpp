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
  template <typename Real>
  CUKEEL_HOST_DEVICE Real fire_and_reset(Real& v, const Surrogate& fire) const {
    const Real spike = fire(v - v_threshold);
    v = reset(v, spike, Real(v_threshold));
    return spike;
  }
};

}  // namespace cukeel::step
