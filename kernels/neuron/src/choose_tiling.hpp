// The tile shapes that measured best on an H200. Each is {threads, rows, steps, stages, alignment}.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tiling.hpp"

namespace cukeel::detail {

/// Small tiles let many blocks share a multiprocessor, so that some copy while others compute.
constexpr Tiling many_rows{128, 32, 64, 2, 32};
/// Too few rows to fill the card: spread them thinly, and keep more of each in flight.
constexpr Tiling few_rows{128, 8, 512, 2, 32};
/// One tile holds whole rows. They adjoin in memory, so no sector is split between tiles.
constexpr Tiling short_rows{64, 64, 48, 1, 1};

inline Tiling choose_tiling(std::int64_t rows, std::int64_t steps, int inputs, int outputs,
                            int multiprocessors) {
  constexpr int rows_to_fill_a_multiprocessor = 64;
  const bool fills_card = rows / multiprocessors >= rows_to_fill_a_multiprocessor;
  Tiling tiling = steps <= short_rows.steps ? short_rows : fills_card ? many_rows : few_rows;

  // The most that every GPU from sm_60 on grants a block.
  constexpr std::size_t shared_limit = std::size_t{48} << 10U;
  while (tiling.shared_bytes(inputs, outputs) > shared_limit) {
    if (tiling.steps > many_rows.steps) {
      tiling.steps /= 2;
    } else if (tiling.stages > 1) {
      --tiling.stages;
    } else {
      // Last, because a warp with idle lanes makes the heavier neurons wait for arithmetic.
      tiling.rows /= 2;
    }
  }
  return tiling;
}

}  // namespace cukeel::detail
