// Fits a tiling to the shape and the addresses of one call.
#pragma once

#include <cstdint>
#include <numeric>

#include "core/portable.hpp"
#include "recurrence.hpp"
#include "tiling.hpp"

namespace cukeel::detail {

struct ScanPlan {
  std::int64_t rows;
  std::int64_t steps;
  Tiling tiling;
  unsigned first_lead;   ///< The column in which the first row begins.
  std::int64_t tiles;    ///< Along one row.
  bool has_leads;        ///< Whether any row begins past column 0.
  bool copies_quads;     ///< Whether a tile's quads are aligned in every signal.
  int log2_row_copiers;  ///< This many threads copy a row of a tile side by side.
};

/// How many floats `signal` lies past a multiple of `alignment` floats.
inline int lead_of(const float* signal, int alignment) {
  const std::uintptr_t floats = reinterpret_cast<std::uintptr_t>(signal) / sizeof(float);
  return static_cast<int>(floats % static_cast<unsigned>(alignment));
}

template <typename R>
ScanPlan plan_scan(std::int64_t rows, std::int64_t steps, Tiling tiling,
                   const Signals<R>& signals) {
  const int first_lead = lead_of(signals.outputs[0], tiling.alignment);
  // The rows' leads differ by multiples of this.
  const auto spacing = static_cast<int>(std::gcd(steps, std::int64_t{tiling.alignment}));
  const std::int64_t columns = steps + (tiling.alignment - spacing + first_lead % spacing);
  const auto tiles = ceil_div<std::int64_t>(columns, tiling.steps);
  if (tiles == 1) tiling.steps = ceil_div(static_cast<int>(columns), quad) * quad;
  tiling.stages = static_cast<int>(lesser<std::int64_t>(tiling.stages, tiles));

  bool copies_quads = tiling.alignment >= quad || steps % quad == 0;
  for (const float* input : signals.inputs.items) {
    copies_quads &= lead_of(input, quad) == first_lead % quad;
  }
  for (const float* output : signals.outputs.items) {
    copies_quads &= lead_of(output, quad) == first_lead % quad;
  }
  const int pieces = copies_quads ? tiling.steps / quad : tiling.steps;
  return {rows,  steps,           tiling,       static_cast<unsigned>(first_lead),
          tiles, columns > steps, copies_quads, ceil_log2(lesser(pieces, tiling.threads))};
}

}  // namespace cukeel::detail
