#pragma once

#include "core/portable.hpp"

namespace cukeel::detail {

/// Every lane of a warp calls this; each aligned group of `lanes` receives its own sum.
__device__ inline float sum_over_lanes(float value, int lanes) {
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(all_lanes, value, distance);
  }
  return value;
}

}  // namespace cukeel::detail
