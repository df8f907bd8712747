// How a scan cuts a signal into tiles.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/portable.hpp"

namespace cukeel::detail {

constexpr int max_scan_threads = 160;

/// The least Tiling::steps that holds rows of this length whole, with room for a lead.
constexpr int width_for_whole_rows(std::int64_t steps) {
  return static_cast<int>(steps / quad + 1) * quad;
}

struct Tiling {
  int copiers;  ///< The threads that copy: a power of two, and at least `rows`.
  int rows;     ///< The first so many threads run the recurrence.
  int steps;    ///< A multiple of `quad`.
  int stages;   ///< The tiles of a block that are in shared memory or on their way to it.
  /// Each row is cut into tiles where its output's address is a multiple of this many floats. It is
  /// a power of two from `quad` to `steps`.
  int alignment;

  /// Whether some warps copy while others compute. With one stage, the same ones do both in turn.
  [[nodiscard]] CUKEEL_HOST_DEVICE bool overlaps() const { return stages > 1; }
  [[nodiscard]] CUKEEL_HOST_DEVICE int first_copier() const {
    return overlaps() ? ceil_div(rows, warp_size) * warp_size : 0;
  }
  [[nodiscard]] int threads() const { return first_copier() + copiers; }

  /// An odd number of quads, so that threads reading down a column meet no bank conflict.
  [[nodiscard]] CUKEEL_HOST_DEVICE int pitch() const { return steps | quad; }
  [[nodiscard]] CUKEEL_HOST_DEVICE int plane_floats() const { return rows * pitch(); }

  [[nodiscard]] std::size_t shared_bytes(int planes) const {
    return sizeof(float) * static_cast<std::size_t>(stages * planes * plane_floats());
  }
};

}  // namespace cukeel::detail
