#pragma once

#include "tiling.hpp"

namespace cukeel::detail {

inline Tiling choose_tiling(std::int64_t, std::int64_t steps, int, int, int) {
  return {64, 32,
          static_cast<int>(lesser<std::int64_t>(64, ceil_div<std::int64_t>(steps, quad) * quad)),
          2};
}

}  // namespace cukeel::detail
