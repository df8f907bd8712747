// Random numbers that are a function of their place, so that the backward pass draws them again.
#pragma once

#include <cstdint>

#include "core/portable.hpp"

namespace cukeel::detail {

/// A number in (0, 1]: that of the index in the stream of the generator SplitMix64.
CUKEEL_HOST_DEVICE float uniform(const std::uint64_t* seed, std::int64_t index) {
  std::uint64_t bits = *seed + static_cast<std::uint64_t>(index) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return static_cast<float>(static_cast<std::uint32_t>(bits >> 40) + 1) * 0x1p-24F;
}

}  // namespace cukeel::detail
