// The tile shapes that measured best on an H200. Each is {copiers, rows, steps, stages, alignment}.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "tiling.hpp"

namespace cukeel::detail {

/// Small tiles let many blocks share a multiprocessor.
constexpr Tiling many_rows{128, 32, 64, 3, 32};
/// All blocks run at once, so the time is that of one, and leads would add to its steps.
constexpr Tiling one_wave{128, 32, 104, 3, quad};
/// With four planes, only tiles this narrow leave room for a second stage.
constexpr Tiling narrow_tiles{128, 32, 32, 2, 32};
/// Too few rows to fill the card: spread them thinly, and keep more of each in flight.
constexpr Tiling few_rows{128, 16, 256, 2, 32};
constexpr Tiling fewest_rows{128, 8, 512, 2, 32};

/// One tile holds the block's rows from end to end.
constexpr Tiling whole_rows(int copiers, int rows, std::int64_t steps) {
  return {copiers, rows, width_for_whole_rows(steps), 1, quad};
}

inline bool fits_shared_memory(const Tiling& tiling, int planes) {
  // The most that every GPU from sm_60 on grants a block.
  constexpr std::size_t limit = std::size_t{48} << 10U;
  return tiling.shared_bytes(planes) <= limit;
}

/// Rows go last, because a warp with idle lanes makes the heavier neurons wait for arithmetic.
inline Tiling shrunk_to_fit(Tiling tiling, int planes) {
  while (!fits_shared_memory(tiling, planes) && tiling.steps > many_rows.steps) tiling.steps /= 2;
  while (!fits_shared_memory(tiling, planes) && tiling.stages > 1) --tiling.stages;
  while (!fits_shared_memory(tiling, planes)) tiling.rows /= 2;
  return tiling;
}

inline Tiling choose_tiling(std::int64_t rows, std::int64_t steps, int planes,
                            int multiprocessors) {
  constexpr int short_steps = 48;
  constexpr int longest_thinned_steps = 215;
  constexpr int middling_steps = 376;
  constexpr int rows_in_one_wave = 160;
  // So many of the largest blocks fit a multiprocessor. One more would wait for a second wave.
  constexpr int blocks_at_once = 4;
  const auto fits = [&](const Tiling& tiling) { return fits_shared_memory(tiling, planes); };
  const auto fits_whole = [&](int block_rows) {
    return steps <= middling_steps && fits(whole_rows(128, block_rows, steps));
  };
  const auto rows_each = ceil_div<std::int64_t>(rows, multiprocessors);
  const auto runs_at_once = [&](const Tiling& tiling) {
    return rows_each <= std::int64_t{blocks_at_once} * tiling.rows;
  };

  // The shortest rows take less time than it takes to start their blocks.
  if (steps < quad) return whole_rows(128, 128, steps);
  if (steps <= short_steps && fits(whole_rows(64, 64, steps))) return whole_rows(64, 64, steps);
  if (runs_at_once(fewest_rows)) return shrunk_to_fit(fewest_rows, planes);
  if (runs_at_once(few_rows)) return shrunk_to_fit(few_rows, planes);

  const bool is_one_wave = rows_each <= rows_in_one_wave;
  const bool would_have_leads = steps % many_rows.alignment != 0;
  if (is_one_wave && would_have_leads && steps > std::int64_t{2} * one_wave.steps &&
      fits(one_wave)) {
    return one_wave;
  }
  if (fits_whole(32)) return whole_rows(128, 32, steps);
  // Rows of odd length have the longest leads, which add most to the shortest rows.
  if (planes == 2 && steps % 2 != 0 && steps <= longest_thinned_steps && !is_one_wave) {
    return whole_rows(128, 24, steps);
  }
  if (planes < 4 || !(is_one_wave || would_have_leads)) return shrunk_to_fit(many_rows, planes);

  // With four planes, leads cost more than a warp's idle lanes do, but less than a second wave.
  for (const int fewer : {24, 16}) {
    if (!is_one_wave && fits_whole(fewer)) return whole_rows(128, fewer, steps);
  }
  return shrunk_to_fit(narrow_tiles, planes);
}

}  // namespace cukeel::detail
