// Division by a number known before the launch. GPUs have no integer divider.
#pragma once

#include <cstdint>

#include "core/portable.hpp"

namespace cukeel::detail {

/// Divides any non-negative int64_t exactly, by a multiplication and a shift.
class Divisor {
 public:
  Divisor() = default;

  /// 0 is taken as 1: it is the extent of an empty array, which has no index to divide.
  explicit Divisor(std::int64_t value)
      : value_(greater<std::int64_t>(value, 1)),
        shift_(ceil_log2(value_)),
        multiplier_(static_cast<std::uint64_t>(
            ceil_div(__uint128_t{1} << (63 + shift_), static_cast<__uint128_t>(value_)))) {}

  [[nodiscard]] CUKEEL_HOST_DEVICE std::int64_t value() const { return value_; }

  friend CUKEEL_HOST_DEVICE std::int64_t operator/(std::int64_t dividend, const Divisor& divisor) {
    const std::uint64_t doubled = static_cast<std::uint64_t>(dividend) << 1;
#ifdef __CUDA_ARCH__
    const std::uint64_t high = __umul64hi(doubled, divisor.multiplier_);
#else
    const auto high = static_cast<std::uint64_t>(__uint128_t{doubled} * divisor.multiplier_ >> 64);
#endif
    return static_cast<std::int64_t>(high >> divisor.shift_);
  }

  friend CUKEEL_HOST_DEVICE std::int64_t operator%(std::int64_t dividend, const Divisor& divisor) {
    return dividend - dividend / divisor * divisor.value_;
  }

 private:
  std::int64_t value_ = 1;
  int shift_ = 0;
  std::uint64_t multiplier_ = std::uint64_t{1} << 63;
};

}  // namespace cukeel::detail
