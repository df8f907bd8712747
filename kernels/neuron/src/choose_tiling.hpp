// The tile shapes that measured best.
#pragma once

#include <cstdint>

#include "tiling.hpp"

namespace cukeel::detail {

inline Tiling choose_tiling(std::int64_t rows, std::int64_t steps, int inputs, int outputs,
                            int multiprocessors) {
  // What every GPU grants a block without being asked.
  constexpr std::size_t shared_limit = std::size_t{48} << 10;
  Tiling tiling{128, warp_size, 128, 2};
  if (rows < std::int64_t{multiprocessors} * 2 * warp_size) tiling = {128, 8, 256, 2};
  if (steps <= 16) tiling = {128, 128, 16, 1};
  while (tiling.shared_bytes(inputs, outputs) > shared_limit) tiling.steps /= 2;
  tiling.steps = static_cast<int>(
      lesser<std::int64_t>(tiling.steps, ceil_div<std::int64_t>(steps, quad) * quad));
  return tiling;
}

}  // namespace cukeel::detail
