// The arithmetic of one step of an IF, LIF or ParametricLIF neuron, forward and backward.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cmath>
#include <cukeel/neuron.hpp>
#include <type_traits>

#include "core/exact.hpp"
#include "core/portable.hpp"

namespace cukeel::detail {

CUKEEL_HOST_DEVICE float widen(float value) { return value; }
CUKEEL_HOST_DEVICE float widen(Float16 value) { return __half2float(__half_raw{value.bits}); }
CUKEEL_HOST_DEVICE float widen(BFloat16 value) {
  return __bfloat162float(__nv_bfloat16_raw{value.bits});
}

template <typename T>
CUKEEL_HOST_DEVICE T round_to(float value) {
  if constexpr (std::is_same_v<T, Float16>) {
    return {static_cast<__half_raw>(__float2half_rn(value)).x};
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return {static_cast<__nv_bfloat16_raw>(__float2bfloat16_rn(value)).x};
  } else {
    return value;
  }
}

// The hardware's approximations, good to about 1e-6, serve the surrogates. Exact ones would make
// the 16-bit backward pass wait for arithmetic instead of memory.

CUKEEL_HOST_DEVICE float fast_exp(float value) {
#ifdef __CUDA_ARCH__
  return __expf(value);
#else
  return std::exp(value);
#endif
}

CUKEEL_HOST_DEVICE float fast_quotient(float dividend, float divisor) {
#ifdef __CUDA_ARCH__
  return __fdividef(dividend, divisor);
#else
  return dividend / divisor;
#endif
}

/// A neuron's constants once a learned leak has been read. Its branches are uniform over a launch.
template <typename T>
class LifStep {
 public:
  CUKEEL_HOST_DEVICE explicit LifStep(const Lif& neuron)
      : neuron_(neuron),
        rate_(rate_of(neuron)),
        rest_(neuron.reset == Reset::hard ? neuron.v_reset : 0),
        decays_input_(neuron.decay_input && neuron.leak != Leak::none) {}

  [[nodiscard]] CUKEEL_HOST_DEVICE T rest() const { return round_to<T>(rest_); }

  /// The potential before reset. It is rounded before anything is decided from it, so the
  /// backward pass, which reads it from memory, sees the same spikes.
  [[nodiscard]] CUKEEL_HOST_DEVICE T charge(T potential, T input) const {
    const float v = widen(potential);
    const float x = widen(input);
    if (neuron_.leak == Leak::none) return round_to<T>(v + x);
    // With no fused operation, the CPU and the GPU give the same spikes.
    const float leaked = v + exact_product(rate_, (decays_input_ ? x : 0) - (v - rest_));
    return round_to<T>(decays_input_ ? leaked : leaked + x);
  }

  [[nodiscard]] CUKEEL_HOST_DEVICE bool fires(T h) const { return widen(h) >= neuron_.v_threshold; }

  [[nodiscard]] CUKEEL_HOST_DEVICE T reset(T h) const {
    const float after_spike = neuron_.reset == Reset::hard ? rest_ : widen(h) - neuron_.v_threshold;
    return fires(h) ? round_to<T>(after_spike) : h;
  }

  /// The gradient of h, from those of the spike and of the potential after reset.
  [[nodiscard]] CUKEEL_HOST_DEVICE float grad_h(T h, float grad_spike, float grad_v) const {
    const bool hard = neuron_.reset == Reset::hard;
    const float slope = surrogate_slope(widen(h) - neuron_.v_threshold);
    float reset_slope = hard && fires(h) ? 0.0F : 1.0F;
    if (!neuron_.detach_reset)
      reset_slope += (hard ? rest_ - widen(h) : -neuron_.v_threshold) * slope;
    return grad_spike * slope + grad_v * reset_slope;
  }

  [[nodiscard]] CUKEEL_HOST_DEVICE float dh_dx() const { return decays_input_ ? rate_ : 1; }
  [[nodiscard]] CUKEEL_HOST_DEVICE float dh_dv() const { return 1 - rate_; }
  /// What the potential before a step adds to the derivative of h by the rate.
  [[nodiscard]] CUKEEL_HOST_DEVICE float dh_drate(T v) const { return rest_ - widen(v); }
  [[nodiscard]] CUKEEL_HOST_DEVICE float drate_dw() const {
    return neuron_.leak == Leak::learned_logit ? rate_ * (1 - rate_) : 1;
  }

 private:
  static CUKEEL_HOST_DEVICE float rate_of(const Lif& neuron) {
    if (neuron.leak == Leak::none) return 0;
    if (neuron.leak == Leak::learned_rate) return *neuron.w.data;
    return exact_quotient(1, neuron.leak == Leak::fixed ? neuron.tau : 1 + expf(-*neuron.w.data));
  }

  [[nodiscard]] CUKEEL_HOST_DEVICE float surrogate_slope(float excess) const {
    constexpr float half_pi = 1.57079632679F;
    const float alpha = neuron_.alpha;
    if (neuron_.surrogate == Surrogate::atan) {
      const float scaled = half_pi * alpha * excess;
      return fast_quotient(alpha / 2, 1 + scaled * scaled);
    }
    // The slope is even, and on this side the exponential cannot overflow.
    const float tail = fast_exp(-alpha * fabsf(excess));
    return fast_quotient(alpha * tail, (1 + tail) * (1 + tail));
  }

  const Lif& neuron_;
  float rate_;
  float rest_;
  bool decays_input_;
};

}  // namespace cukeel::detail
