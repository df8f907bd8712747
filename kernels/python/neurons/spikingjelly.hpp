// SpikingJelly's neurons as step functions. Members are named as in its nodes.
//
// A division by a constant is written as a product with its reciprocal, which is computed once.
#pragma once

#include <cmath>
#include <cukeel/step.hpp>
#include <cukeel/step/resetting.hpp>

namespace cukeel::spikingjelly {

using step::Resetting;
using step::Surrogate;
using step::Table;

struct Leaking : Resetting {
  bool leaks = true, decay_input = true;

  /// The potential before a spike. `rate` is 1 / tau.
  template <typename Real>
  [[nodiscard]] CUKEEL_HOST_DEVICE Real charge(Real v, Real x, Real rate) const {
    const Real above_rest = v - (soft_reset ? 0 : v_reset);
    // A rate of 0 would make NaN of a potential that has overflowed.
    const Real kept = where(leaks, v - above_rest * rate, v);
    return where(leaks && decay_input, v + (x - above_rest) * rate, kept + x);
  }
};

/// LIF and ParametricLIF, and IF if it does not leak.
template <typename Real>
struct Lif : Leaking {
  Real v = 0, rate = 0.5F;
  CUKEEL_STATES(v)
  CUKEEL_PARAMETERS(rate)
  CUKEEL_CONSTANTS(leaks, decay_input, v_threshold, v_reset, soft_reset, detach_reset)

  CUKEEL_HOST_DEVICE Real step(Real x, const Surrogate& fire) {
    v = charge(v, x, rate);
    return fire_and_reset(v, fire);
  }
};

/// The non-spiking nodes, whose output is their potential.
template <typename Real>
struct Integrator : step::Neuron {
  Real v = 0;
  float rate = 0.5F;
  bool leaks = true;
  CUKEEL_STATES(v)
  CUKEEL_CONSTANTS(rate, leaks)

  CUKEEL_HOST_DEVICE Real step(Real x, const Surrogate& /*fire*/) {
    return v += where(leaks, (x - v) * rate, x);
  }
};

/// LIAFNode before its activation.
template <typename Real>
struct Liaf : Leaking {
  Real v = 0;
  float rate = 0.5F;
  bool threshold_related = false;
  CUKEEL_STATES(v)
  CUKEEL_CONSTANTS(rate, decay_input, threshold_related, v_threshold, v_reset, soft_reset,
                   detach_reset)

  CUKEEL_HOST_DEVICE Real step(Real x, const Surrogate& fire) {
    v = charge(v, x, Real(rate));
    const Real output = v - (threshold_related ? v_threshold : 0);
    fire_and_reset(v, fire);
    return output;
  }
};

template <typename Real>
struct Qif : Resetting {
  Real v = 0;
  float tau = 2, v_c = 0.8F, a0 = 1, v_rest = 0;
  CUKEEL_STATES(v)
  CUKEEL_CONSTANTS(tau, v_c, a0, v_rest, v_threshold, v_reset, soft_reset, detach_reset)

  CUKEEL_HOST_DEVICE Real step(Real x, const Surrogate& fire) {
    v += (x + a0 * (v - v_rest) * (v - v_c)) * (1 / tau);
    return fire_and_reset(v, fire);
  }
};

template <typename Real>
struct Eif : Resetting {
  Real v = 0;
  float tau = 2, delta_t = 1, theta_rh = 0.8F, v_rest = 0;
  CUKEEL_STATES(v)
  CUKEEL_CONSTANTS(tau, delta_t, theta_rh, v_rest, v_threshold, v_reset, soft_reset, detach_reset)

  CUKEEL_HOST_DEVICE Real step(Real x, const Surrogate& fire) {
    v += (x + v_rest - v + delta_t * exp((v - theta_rh) * (1 / delta_t))) * (1 / tau);
    return fire_and_reset(v, fire);
  }
};

template <typename Real>
struct Izhikevich : Resetting {
  Real v = 0, w = 0;
  float tau = 2, v_c = 0.8F, a0 = 1, v_rest = -0.1F, tau_w = 2, a = 0, b = 0;
  CUKEEL_STATES(v, w)
  CUKEEL_CONSTANTS(tau, v_c, a0, v_rest, tau_w, a, b, v_threshold, v_reset, soft_reset,
                   detach_reset)

  CUKEEL_HOST_DEVICE Real step(Real x, const Surrogate& fire) {
    v += (x + a0 * (v - v_rest) * (v - v_c) - w) * (1 / tau);
    w += (a * (v - v_rest) - w) * (1 / tau_w);
    const Real spike = fire_and_reset(v, fire);
    w += b * spike;
    return spike;
  }
};

template <typename Real>
struct Klif : Leaking {
  Real v = 0, k = 1;
  float tau = 2;
  bool scale_reset = false;
  CUKEEL_STATES(v)
  CUKEEL_PARAMETERS(k)
  CUKEEL_CONSTANTS(tau, decay_input, scale_reset, v_threshold, v_reset, soft_reset, detach_reset)

  CUKEEL_HOST_DEVICE Real step(Real x, const Surrogate& fire) {
    const Real h = relu(k * charge(v, x, Real(1 / tau)));
    const Real spike = fire(h - v_threshold);
    const Real scale = where(scale_reset, 1 / k, Real(1));
    v = reset(h * scale, spike, v_threshold * scale);
    return spike;
  }
};

template <typename Real>
struct CubaLif : Resetting {
  Real v = 0, c = 0;
  float c_decay = 0.5F, v_decay = 0.75F;
  CUKEEL_STATES(v, c)
  CUKEEL_CONSTANTS(c_decay, v_decay, v_threshold, v_reset, soft_reset, detach_reset)

  CUKEEL_HOST_DEVICE Real step(Real x, const Surrogate& fire) {
    c = c * c_decay + x;
    v = v * v_decay + c;
    return fire_and_reset(v, fire);
  }
};

template <typename Real>
struct ComplementaryLif : step::Neuron {
  Real v = 0, m = 0;
  float tau = 2, v_threshold = 1;
  CUKEEL_STATES(v, m)
  CUKEEL_CONSTANTS(tau, v_threshold)

  CUKEEL_HOST_DEVICE Real step(Real x, const Surrogate& fire) {
    const Real h = v - v * (1 / tau) + x;
    const Real spike = fire(h - v_threshold);
    m = m * sigmoid(h * (1 / tau)) + spike;
    v = h - spike * (v_threshold + sigmoid(m));
    return spike;
  }
};

/// RAFNode. A step shrinks u + iv by `decay`, and turns it by the angle of that sine and cosine.
template <typename Real>
struct ResonateAndFire : Resetting {
  Real v = 0, u = 0;
  float decay = 1, sine = 0, cosine = 1;
  CUKEEL_STATES(v, u)
  CUKEEL_CONSTANTS(decay, sine, cosine, v_threshold, v_reset, soft_reset, detach_reset)

  CUKEEL_HOST_DEVICE Real step(Real x, const Surrogate& fire) {
    const Real turned = decay * (u * cosine - v * sine);
    v = decay * (u * sine + v * cosine);
    u = turned + x;
    return fire_and_reset(v, fire);
  }
};

/// Spikes of 1 and -1. TernaryIFNode does not leak.
template <typename Real>
struct TernaryLif : Leaking {
  Real v = 0;
  float rate = 0.5F;
  CUKEEL_STATES(v)
  CUKEEL_CONSTANTS(rate, leaks, decay_input, v_threshold, v_reset, soft_reset, detach_reset)

  CUKEEL_HOST_DEVICE Real step(Real x, const Surrogate& fire) {
    const Real h = charge(v, x, Real(rate));
    const Real up = fire(h - v_threshold);
    const Real down = fire(-h - v_threshold);
    v = reset(h, up + down * (soft_reset ? -1.0F : 1.0F), Real(v_threshold));
    return up - down;
  }
};

/// ILIFNode, whose output counts spikes. Its surrogate is its own: MultiLevelSpikeCount.
template <typename Real>
struct IntegerLif : step::Neuron {
  Real v = 0;
  float decay = 0.25F, v_threshold = 1, max_spike_count = 4, grad_min = 0, grad_max = 4;
  bool detach_reset = false;
  CUKEEL_STATES(v)
  CUKEEL_CONSTANTS(decay, v_threshold, max_spike_count, grad_min, grad_max, detach_reset)

  CUKEEL_HOST_DEVICE Real step(Real x, const Surrogate& /*fire*/) {
    const Real h = decay * v + x;
    const Real level = h * (1 / v_threshold);
    const float slope = level >= grad_min && level <= grad_max ? 1 : 0;
    const Real count = Real(rintf(clamp(level, 0, max_spike_count).value())).through(level, slope);
    v = h - where(detach_reset, detach(count), count) * v_threshold;
    return count;
  }
};

/// GatedLIFNode, once its gates are multiplied out. A spike resets the step after it.
template <typename Real>
struct GatedLif : step::Neuron {
  Real v = 0, spike = 0;
  Real retention = 1, leak = 0, hard_share = 1, soft_drop = 0, v_threshold = 0.5F;
  CUKEEL_STATES(v, spike)
  CUKEEL_PARAMETERS(retention, leak, hard_share, soft_drop, v_threshold)

  CUKEEL_HOST_DEVICE Real step(Real x, const Surrogate& fire) {
    const Real kept = retention * v;
    v = kept - leak + x - kept * hard_share * spike - soft_drop * spike;
    spike = fire(v - v_threshold);
    return spike;
  }
};

template <typename Real>
struct ActivationAwareIf : Resetting {
  Real v = 0, threshold = 1, offset = 0;
  CUKEEL_STATES(v)
  CUKEEL_PARAMETERS(threshold, offset)
  CUKEEL_CONSTANTS(v_reset, soft_reset, detach_reset)

  CUKEEL_HOST_DEVICE Real step(Real x, const Surrogate& fire) {
    const Real h = v + x;
    const Real spike = fire(h + offset - threshold);
    v = reset(h, spike, threshold);
    return spike;
  }
};

/// STBIFNode, which counts spikes of both signs between two bounds. It is for inference.
template <typename Real>
struct Stbif : step::Neuron {
  Real q = 0.5F, acc_q = 0, cur_output = 0;
  Real q_threshold = 1, pos_max = 1, neg_min = 0;
  CUKEEL_STATES(q, acc_q, cur_output)
  CUKEEL_PARAMETERS(q_threshold, pos_max, neg_min)

  CUKEEL_HOST_DEVICE Real step(Real x, const Surrogate& /*fire*/) {
    const Real charged = q + divided(x, q_threshold);
    const float count = rintf(acc_q.value());
    const bool rises = charged >= 1 && count < pos_max;
    const bool falls = charged < 0 && count > neg_min;
    cur_output = static_cast<float>(rises) - static_cast<float>(falls);
    acc_q = count + cur_output;
    q = charged - cur_output;
    return cur_output * q_threshold;
  }

  /// A product with the reciprocal, corrected by its remainder to round as a / b does. A multiple
  /// of the threshold must give a whole number.
  static CUKEEL_HOST_DEVICE Real divided(Real a, Real b) {
    const float reciprocal = 1 / b.value();
    const float rough = a.value() * reciprocal;
    const float exact = fmaf(fmaf(-rough, b.value(), a.value()), reciprocal, rough);
    const float quotient = std::isnan(exact) ? rough : exact;
    return Real(quotient).through(a, reciprocal).through(b, -quotient * reciprocal);
  }
};

/// MPBNLIFNode, whose normalisation is a line for each channel.
template <typename Real>
struct NormalisedLif : Leaking {
  Real v = 0, scale = 1, shift = 0, threshold = 1;
  float rate = 0.5F;
  bool is_residual = false;  ///< Normalises what stays below the threshold, after the spike.
  CUKEEL_STATES(v)
  CUKEEL_PARAMETERS(scale, shift, threshold)
  CUKEEL_CONSTANTS(rate, leaks, decay_input, is_residual, v_threshold, v_reset, soft_reset,
                   detach_reset)

  CUKEEL_HOST_DEVICE Real step(Real x, const Surrogate& fire) {
    const Real h = charge(v, x, Real(rate));
    const Real normalised = h * scale + shift;
    const Real spike = fire(where(is_residual, h, normalised) - threshold);
    v = reset(where(is_residual && h > threshold, h, normalised), spike, Real(v_threshold));
    return spike;
  }
};

/// The DSR nodes. Their gradient is that of the input's rate, clamped between 0 and `ceiling`.
template <typename Real>
struct DsrLif : step::Neuron {
  Real v = 0, threshold = 1, rate = 0;
  float retention = 1, gain = 1, alpha = 0.5F, height = 1;
  float ceiling = 1, rate_slope = 1, threshold_slope = 1;
  bool leaks = false;
  Table shares;  ///< Of each step in the rate, with a mean of 1.
  CUKEEL_STATES(v)
  CUKEEL_PARAMETERS(threshold, rate)
  CUKEEL_CONSTANTS(retention, gain, alpha, height, ceiling, rate_slope, threshold_slope, leaks)
  CUKEEL_TABLES(shares)

  CUKEEL_HOST_DEVICE Real step(Real x, const Surrogate& /*fire*/) {
    const Real h = retention * v + gain * x;
    const float spike = h >= alpha * threshold ? threshold.value() : 0;
    v = detach(h) - spike;
    const Real top = threshold * ceiling;
    const bool is_between = leaks ? rate > 0 && rate < top : !(rate < 0 || rate > top);
    const float share = leaks ? shares[step_index] : 1;
    return Real(spike * height)
        .through(rate, is_between ? share * rate_slope : 0)
        .through(threshold, rate > top ? share * threshold_slope : 0);
  }
};

/// A surrogate on its own, which is all that a PSN adds to its product.
template <typename Real>
struct Fire : step::Neuron {
  CUKEEL_HOST_DEVICE Real step(Real x, const Surrogate& fire) { return fire(x); }
};

/// The few-spike nodes write a magnitude in digits. A neuron's entries start at its `row`.
struct Digits : step::Neuron {
  Table theta, h, d;

  /// Takes a digit from `rest`, and returns its worth.
  template <typename Real>
  CUKEEL_HOST_DEVICE Real take(Real& rest, Real row, int digit, const Surrogate& fire) const {
    const int entry = static_cast<int>(row.value()) + digit;
    const Real spike = fire(rest - theta[entry]);
    rest -= h[entry] * spike;
    return d[entry] * spike;
  }
};

/// One digit at each step. Of x, only the shape counts.
template <typename Real>
struct FewSpike : Digits {
  Real rest = 0, row = 0, sign = 1;
  CUKEEL_STATES(rest)
  CUKEEL_PARAMETERS(row, sign)
  CUKEEL_TABLES(theta, h, d)

  CUKEEL_HOST_DEVICE Real step(Real /*x*/, const Surrogate& fire) {
    return take(rest, row, step_index, fire) * detach(sign);
  }
};

/// The sum of all digits of x.
template <typename Real>
struct FewSpikeSum : Digits {
  Real row = 0, sign = 1;
  int digits = 1;
  CUKEEL_PARAMETERS(row, sign)
  CUKEEL_CONSTANTS(digits)
  CUKEEL_TABLES(theta, h, d)

  CUKEEL_HOST_DEVICE Real step(Real x, const Surrogate& fire) {
    Real sum = take(x, row, 0, fire);
    CUKEEL_NO_UNROLL
    for (int digit = 1; digit < digits; ++digit) sum += take(x, row, digit, fire);
    return sum * detach(sign);
  }
};

}  // namespace cukeel::spikingjelly
