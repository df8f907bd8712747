// What fir does to a row.
#pragma once

#include <cukeel/shift.hpp>

#include "row_map.cuh"

namespace cukeel::detail {

/// Tap i weighs the step i earlier, or with Later, the step i later.
template <bool Later>
struct FilterRows {
  static constexpr bool has_sum = false;
  static constexpr int quads_per_thread = 2;
  using Quads = Array<Quad, quads_per_thread>;

  const float* source;
  Fir filter;

  /// Slides each quad of the source along the taps, so a tap costs one load for four outputs.
  CUKEEL_HOST_DEVICE float fill(Position origin, int stride, Quads& output) const {
    const Window window(origin);
    Quads x;
    CUKEEL_UNROLL
    for (int i = 0; i < quads_per_thread; ++i) x[i] = window.read_quad(source, i * stride);

    const int span = (quads_per_thread - 1) * stride + quad;
    const int taps_in_row = Later ? window.end() : span - window.begin();
    const int taps = lesser(static_cast<int>(filter.taps.size), taps_in_row);
    output = {};
    for (int tap = 0; tap < taps; ++tap) {
      const float weight = filter.sampling_time * filter.taps.data[tap];
      CUKEEL_UNROLL
      for (int i = 0; i < quads_per_thread; ++i) {
        CUKEEL_UNROLL
        for (int j = 0; j < quad; ++j) output[i][j] += weight * x[i][j];
        const float next = window.read(source, i * stride + (Later ? quad + tap : -1 - tap));
        x[i] =
            Later ? Quad{x[i][1], x[i][2], x[i][3], next} : Quad{next, x[i][0], x[i][1], x[i][2]};
      }
    }
    return 0;
  }
};

}  // namespace cukeel::detail
