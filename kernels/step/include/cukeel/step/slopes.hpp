// The curves that stand in for a spike's derivative.
#pragma once

#include <cmath>

#include "core/approximate.hpp"
#include "core/exact.hpp"
#include "core/portable.hpp"

namespace cukeel::detail {

constexpr float pi = 3.14159265F;

/// One formula for most surrogates, so that they need no branch. With d = |x| and
/// e = 2^-(decay d + gauss d^2) (1 + stretch d)^-power, it is between `low` and `high`
/// (height - fall d) e / max((base + logistic e + spread d)^2 + floor + linear d, least),
/// and elsewhere outside / (1 + tail d).
struct Bell {
  float height = 1, decay = 0, base = 1, logistic = 0, spread = 0, floor = 0;
  // A plain bell leaves the rest as they are.
  float gauss = 0, stretch = 0, power = 0, fall = 0, linear = 0, least = 0;
  float low = NAN, high = NAN;  ///< Not even an infinite x reaches NaN.
  float outside = 0, tail = 0;

  [[nodiscard]] CUKEEL_HOST_DEVICE float plain(float x) const {
    const float d = distance(x);
    const float e = fast_exp2(-d * decay);
    return height * e * fast_reciprocal(squared_root(d, e, floor));
  }

  [[nodiscard]] CUKEEL_HOST_DEVICE float whole(float x) const {
    const float d = distance(x);
    const float stretched = power * fast_log2(fmaf(stretch, d, 1));
    const float e = fast_exp2(-fmaf(d, fmaf(gauss, d, decay), stretched));
    const float dividend = fmaf(-fall, d, height) * e;
    const float divisor = fmaxf(squared_root(d, e, fmaf(linear, d, floor)), least);
    const float tail_divisor = fmaf(tail, d, 1);
    const bool is_outside = x <= low || x >= high;
    return (is_outside ? outside : dividend) * fast_reciprocal(is_outside ? tail_divisor : divisor);
  }

 private:
  /// Infinity would make NaN of the terms that are 0.
  static CUKEEL_HOST_DEVICE float distance(float x) { return minimum(fabsf(x), 1e30F); }

  [[nodiscard]] CUKEEL_HOST_DEVICE float squared_root(float d, float e, float added) const {
    const float root = fmaf(spread, d, fmaf(logistic, e, base));
    return fmaf(root, root, added);
  }
};

/// The slope of the first `count` terms of a square wave's Fourier series.
struct Waves {
  float count, frequency;

  [[nodiscard]] CUKEEL_HOST_DEVICE float harmonic(int order, float x) const {
    const float turns = static_cast<float>(order) * frequency * x;
    return 4 * frequency * fast_cos(2 * pi * (turns - rintf(turns)));
  }

  static CUKEEL_OUT_OF_LINE float sum(Waves waves, float x) {
    float total = 0;
    CUKEEL_NO_UNROLL
    for (int i = 0; i < static_cast<int>(waves.count); ++i) total += waves.harmonic(2 * i + 1, x);
    return total;
  }
};

}  // namespace cukeel::detail
