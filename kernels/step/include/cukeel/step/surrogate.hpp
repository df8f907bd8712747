// The spike function, and the slopes that stand in for its derivative.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <cukeel/step/dual.hpp>

#include "core/approximate.hpp"
#include "core/exact.hpp"
#include "core/portable.hpp"

namespace cukeel::step {

/// In the order of SURROGATES in python/binding.py, which names the arguments of each.
enum class SurrogateKind : std::int32_t {
  sigmoid,
  atan,
  piecewise_quadratic,
  piecewise_exp,
  soft_sign,
  super_spike,
  nonzero_sign_log_abs,
  erf,
  piecewise_leaky_relu,
  rect,
  deterministic_pass,
  // From here on they are not bells.
  squarewave_fourier_series,
  s2nn,
  q_pseudo_spike,
  leaky_k_relu,
  fake_numerical_gradient,
  log_tailed_relu,
  poisson_pass,
};

/// It is chosen at run time, since a kernel for each kind would take minutes to compile.
class Surrogate {
 public:
  Surrogate(SurrogateKind kind, float first, float second)
      : kind_(kind), first_(first), second_(second), bell_(bell_of(kind, first, second)) {}

  /// Whether its slope takes the fewest instructions, as the most used ones do.
  [[nodiscard]] CUKEEL_HOST_DEVICE bool is_plain() const { return is_bell() && bell_.is_plain; }

  /// A copy whose formula the compiler knows: the plain one, or the one that serves every kind.
  [[nodiscard]] CUKEEL_HOST_DEVICE Surrogate known_as(bool is_plain) const {
    Surrogate known = *this;
    if (is_plain) known.kind_ = SurrogateKind::sigmoid;
    known.bell_.is_plain = is_plain;
    return known;
  }

  [[nodiscard]] CUKEEL_HOST_DEVICE bool is_random() const {
    return kind_ == SurrogateKind::poisson_pass;
  }

  /// A copy for one step of one neuron. `bar` is 0, or for a random kind uniform in (0, 1].
  [[nodiscard]] CUKEEL_HOST_DEVICE Surrogate with_bar(float bar) const {
    Surrogate own = *this;
    own.bar_ = bar;
    return own;
  }

  /// 1 where `excess` is at least 0, or for a random kind with that probability. Otherwise 0.
  template <int Inputs>
  CUKEEL_HOST_DEVICE Dual<Inputs> operator()(Dual<Inputs> excess) const {
    const float x = excess.value();
    const Dual<Inputs> spike(x >= bar_ ? 1.0F : 0.0F);
    bar_ = next_bar(bar_);
    if constexpr (Inputs == 0) {
      return spike;
    } else {
      return spike.through(excess, is_bell() ? bell_(x) : other_slope(kind_, first_, second_, x));
    }
  }

 private:
  static constexpr float pi = 3.14159265F;
  static constexpr float log2_e = 1.44269504F;

  [[nodiscard]] CUKEEL_HOST_DEVICE bool is_bell() const {
    return kind_ < SurrogateKind::squarewave_fourier_series;
  }

  /// So that the spikes of one step are independent. It keeps 0.
  static CUKEEL_HOST_DEVICE float next_bar(float bar) {
    constexpr std::uint32_t golden_ratio = 0x9e3779b9;
    std::uint32_t bits = 0;
    std::memcpy(&bits, &bar, sizeof bits);
    return static_cast<float>(bits * golden_ratio) * 0x1p-32F;
  }

  /// One formula for most kinds, so that they need no branch. With d = |x| and
  /// e = 2^-(decay d + gauss d^2), it is `outside` from `width` on, and below it
  /// (height - fall d) e / ((base + logistic e + spread d)^2 + floor + linear d).
  struct Bell {
    float height = 1, decay = 0, base = 1, logistic = 0, spread = 0, floor = 0;
    bool is_plain = true;  ///< Whether it does without the members below.
    float gauss = 0, fall = 0, linear = 0, width = INFINITY, outside = 0;

    CUKEEL_HOST_DEVICE float operator()(float x) const {
      constexpr float far = 1e30F;  // Infinity would make NaN of the terms that are 0.
      const float d = detail::minimum(fabsf(x), far);
      const auto line = [&](float slope, float at_0) {
        return is_plain ? at_0 : fmaf(slope, d, at_0);
      };
      const float e = detail::fast_exp2(-d * line(gauss, decay));
      const float root = fmaf(spread, d, fmaf(logistic, e, base));
      const float divisor = fmaf(root, root, line(linear, floor));
      const float inside = line(-fall, height) * e * detail::fast_reciprocal(divisor);
      return !is_plain && d >= width ? outside : inside;
    }
  };

  static Bell bell_of(SurrogateKind kind, float alpha, float second) {
    Bell bell;
    switch (kind) {
      case SurrogateKind::sigmoid:
        bell.height = alpha, bell.decay = alpha * log2_e, bell.logistic = 1;
        break;
      case SurrogateKind::atan:
        bell.height = alpha / 2, bell.base = 0, bell.spread = pi / 2 * alpha, bell.floor = 1;
        break;
      case SurrogateKind::piecewise_quadratic:
        bell.height = alpha, bell.fall = alpha * alpha, bell.width = 1 / alpha;
        break;
      case SurrogateKind::piecewise_exp:
        bell.height = alpha / 2, bell.decay = alpha * log2_e;
        break;
      case SurrogateKind::soft_sign:
        bell.height = alpha / 2, bell.spread = alpha;
        break;
      case SurrogateKind::super_spike:
        bell.height = alpha, bell.spread = 1;
        break;
      case SurrogateKind::nonzero_sign_log_abs:
        bell.height = alpha, bell.linear = alpha;
        break;
      case SurrogateKind::erf:
        bell.height = alpha / std::sqrt(pi), bell.gauss = alpha * alpha * log2_e;
        break;
      case SurrogateKind::piecewise_leaky_relu:
        bell.height = 0.5F / alpha, bell.width = alpha, bell.outside = second;
        break;
      case SurrogateKind::rect:
        bell.height = alpha, bell.width = 0.5F / alpha;
        break;
      default:
        break;
    }
    bell.is_plain = bell.gauss == 0 && bell.fall == 0 && bell.linear == 0 && std::isinf(bell.width);
    return bell;
  }

  static CUKEEL_OUT_OF_LINE float other_slope(SurrogateKind kind, float first, float second,
                                              float x) {
    switch (kind) {
      case SurrogateKind::squarewave_fourier_series:
        return odd_harmonics(static_cast<int>(first) - 1, x / second) * 4 / second;
      case SurrogateKind::s2nn: {
        const float e = detail::fast_exp2(log2_e * first * x);
        return (x < 0 ? first * e : second) *
               detail::fast_reciprocal(x < 0 ? (1 + e) * (1 + e) : 1 + x);
      }
      case SurrogateKind::q_pseudo_spike: {
        const float base = 1 + 2 * fabsf(x) * detail::fast_reciprocal(first - 1);
        return detail::fast_exp2(-first * detail::fast_log2(base));
      }
      case SurrogateKind::leaky_k_relu:
        return x >= 0 ? second : first;
      case SurrogateKind::fake_numerical_gradient:
        return detail::minimum(detail::fast_reciprocal(fabsf(x)), first);
      case SurrogateKind::poisson_pass:
        return 1;
      default:
        return x <= 0 ? first : detail::fast_reciprocal(detail::greater(1.0F, x));
    }
  }

  /// The sum of the cosines of 1, 3, 5, ... times `turns`.
  static CUKEEL_HOST_DEVICE float odd_harmonics(int count, float turns) {
    float sum = 0;
    CUKEEL_NO_UNROLL
    for (int i = 0; i < count; ++i) {
      const float phase = static_cast<float>(2 * i + 1) * turns;
      sum += detail::fast_cos(2 * pi * (phase - rintf(phase)));
    }
    return sum;
  }

  SurrogateKind kind_;
  float first_;
  float second_;
  Bell bell_;
  mutable float bar_ = 0;
};

}  // namespace cukeel::step
