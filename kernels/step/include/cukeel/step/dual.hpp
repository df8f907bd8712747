// The type that a step computes with: a float that carries its derivatives along.
#pragma once

#include <cmath>

#include "core/approximate.hpp"
#include "core/exact.hpp"
#include "core/portable.hpp"

namespace cukeel::detail {

/// An Array that may have no items, as a neuron may have no member of a kind.
template <typename T, int Count>
using List = Array<T, greater(Count, 1)>;

}  // namespace cukeel::detail

namespace cukeel::step {

/// A value and its derivatives by `Inputs` inputs. The forward pass has none.
///
/// The functions are friends, so that they are found without a namespace and take plain numbers.
template <int Inputs>
class Dual {
 public:
  CUKEEL_HOST_DEVICE Dual(float value = 0) : value_(value) {}

  /// The input of that index.
  static CUKEEL_HOST_DEVICE Dual input(float value, int index) {
    Dual result(value);
    if constexpr (Inputs > 0) {
      result.unscaled_[index] = 1;
      result.depends_on_ = 1U << index;
    }
    return result;
  }

  [[nodiscard]] CUKEEL_HOST_DEVICE float value() const { return value_; }
  [[nodiscard]] CUKEEL_HOST_DEVICE float derivative(int index) const {
    return depends_on(index) ? factor_ * unscaled_[index] : 0;
  }

  /// The chain rule: this value, which also changes by `slope` for each unit of `operand`.
  [[nodiscard]] CUKEEL_HOST_DEVICE Dual through(const Dual& operand, float slope) const {
    const float factor = slope * operand.factor_;
    const bool is_first = depends_on_ == 0;
    const bool is_sum = !is_first && operand.depends_on_ != 0;
    Dual result(value_);
    CUKEEL_UNROLL
    for (int i = 0; i < Inputs; ++i) {
      // Branches here would take the compiler minutes to remove from a large neuron.
      const float own = derivative(i);
      const float sum = detail::multiply_add(factor, operand.unscaled_[i], own);
      const float product = factor * operand.unscaled_[i];
      const float changed = depends_on(i) ? sum : product;
      const float both = operand.depends_on(i) ? changed : own;
      const float sole = is_first ? operand.unscaled_[i] : unscaled_[i];
      result.unscaled_[i] = is_sum ? both : sole;
    }
    const float sole_factor = is_first ? factor : factor_;
    result.factor_ = is_sum ? 1 : sole_factor;
    result.depends_on_ = depends_on_ | operand.depends_on_;
    return result;
  }

  friend CUKEEL_HOST_DEVICE Dual operator-(Dual a) { return Dual(-a.value_).through(a, -1); }
  friend CUKEEL_HOST_DEVICE Dual operator+(Dual a, Dual b) {
    return Dual(a.value_ + b.value_).through(a, 1).through(b, 1);
  }
  friend CUKEEL_HOST_DEVICE Dual operator-(Dual a, Dual b) {
    return Dual(a.value_ - b.value_).through(a, 1).through(b, -1);
  }
  friend CUKEEL_HOST_DEVICE Dual operator*(Dual a, Dual b) {
    return Dual(a.value_ * b.value_).through(a, b.value_).through(b, a.value_);
  }
  friend CUKEEL_HOST_DEVICE Dual operator/(Dual a, Dual b) {
    const float quotient = a.value_ / b.value_;
    const float reciprocal = 1 / b.value_;
    return Dual(quotient).through(a, reciprocal).through(b, -quotient * reciprocal);
  }

  CUKEEL_HOST_DEVICE Dual& operator+=(Dual other) { return *this = *this + other; }
  CUKEEL_HOST_DEVICE Dual& operator-=(Dual other) { return *this = *this - other; }
  CUKEEL_HOST_DEVICE Dual& operator*=(Dual other) { return *this = *this * other; }
  CUKEEL_HOST_DEVICE Dual& operator/=(Dual other) { return *this = *this / other; }

  friend CUKEEL_HOST_DEVICE bool operator<(Dual a, Dual b) { return a.value_ < b.value_; }
  friend CUKEEL_HOST_DEVICE bool operator>(Dual a, Dual b) { return a.value_ > b.value_; }
  friend CUKEEL_HOST_DEVICE bool operator<=(Dual a, Dual b) { return a.value_ <= b.value_; }
  friend CUKEEL_HOST_DEVICE bool operator>=(Dual a, Dual b) { return a.value_ >= b.value_; }
  friend CUKEEL_HOST_DEVICE bool operator==(Dual a, Dual b) { return a.value_ == b.value_; }
  friend CUKEEL_HOST_DEVICE bool operator!=(Dual a, Dual b) { return a.value_ != b.value_; }

  /// The value, with no gradient.
  friend CUKEEL_HOST_DEVICE Dual detach(Dual a) { return a.value_; }

  /// Gives what `condition ? a : b` does, but keeps `depends_on_` known to the compiler.
  friend CUKEEL_HOST_DEVICE Dual where(bool condition, Dual a, Dual b) {
    Dual result(condition ? a.value_ : b.value_);
    CUKEEL_UNROLL
    for (int i = 0; i < Inputs; ++i) {
      const float of_a = a.derivative(i);
      const float of_b = b.derivative(i);
      result.unscaled_[i] = condition ? of_a : of_b;
    }
    result.depends_on_ = a.depends_on_ | b.depends_on_;
    return result;
  }

  // At a kink, these have the derivatives that torch gives its functions of the same names.

  friend CUKEEL_HOST_DEVICE Dual relu(Dual a) { return where(a <= 0, Dual(), a); }
  friend CUKEEL_HOST_DEVICE Dual abs(Dual a) { return where(a < 0, -a, relu(a)); }
  friend CUKEEL_HOST_DEVICE Dual clamp(Dual a, Dual low, Dual high) {
    const Dual raised = where(a < low, low, a);
    return where(raised > high, high, raised);
  }
  friend CUKEEL_HOST_DEVICE Dual maximum(Dual a, Dual b) {
    const float share = a == b ? 0.5F : static_cast<float>(a > b);
    return Dual(detail::maximum(a.value_, b.value_)).through(a, share).through(b, 1 - share);
  }
  friend CUKEEL_HOST_DEVICE Dual minimum(Dual a, Dual b) { return -maximum(-a, -b); }

  friend CUKEEL_HOST_DEVICE Dual exp(Dual a) {
    const float power = expf(a.value_);
    return Dual(power).through(a, power);
  }
  friend CUKEEL_HOST_DEVICE Dual log(Dual a) {
    return Dual(logf(a.value_)).through(a, 1 / a.value_);
  }
  friend CUKEEL_HOST_DEVICE Dual sqrt(Dual a) {
    const float root = sqrtf(a.value_);
    return Dual(root).through(a, 0.5F / root);
  }
  friend CUKEEL_HOST_DEVICE Dual pow(Dual a, float exponent) {
    const float slope = exponent == 0 ? 0 : exponent * powf(a.value_, exponent - 1);
    return Dual(powf(a.value_, exponent)).through(a, slope);
  }
  friend CUKEEL_HOST_DEVICE Dual sin(Dual a) {
    return Dual(sinf(a.value_)).through(a, cosf(a.value_));
  }
  friend CUKEEL_HOST_DEVICE Dual cos(Dual a) {
    return Dual(cosf(a.value_)).through(a, -sinf(a.value_));
  }
  friend CUKEEL_HOST_DEVICE Dual tanh(Dual a) {
    const float result = tanhf(a.value_);
    return Dual(result).through(a, 1 - result * result);
  }
  friend CUKEEL_HOST_DEVICE Dual sigmoid(Dual a) {
    constexpr float log2_e = 1.44269504F;
    const float result = detail::fast_reciprocal(1 + detail::fast_exp2(-log2_e * a.value_));
    return Dual(result).through(a, result * (1 - result));
  }

 private:
  [[nodiscard]] CUKEEL_HOST_DEVICE bool depends_on(int index) const {
    return (depends_on_ >> index & 1U) != 0;
  }

  float value_;
  /// A bit for each input. Once a step is inlined these are constants, and the compiler drops the
  /// work on derivatives that are zero, which it may not do for a product with 0.
  unsigned depends_on_ = 0;
  /// Of every derivative. A chain of functions of one operand only multiplies this.
  float factor_ = 1;
  detail::List<float, Inputs> unscaled_{};
};

}  // namespace cukeel::step
