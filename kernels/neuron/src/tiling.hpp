// How a scan cuts a signal into tiles.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/portable.hpp"

namespace cukeel::detail {

constexpr int max_scan_threads = 256;

struct Tiling {
  int threads;  ///< All of them copy; the first `rows` also run the recurrence.
  int rows;
  int steps;   ///< A multiple of `quad`.
  int stages;  ///< The tiles of a block that are in shared memory or on their way to it.
  /// Each row is cut into tiles where its output's address is a multiple of this many floats. It is
  /// 1, or a power of two from `quad` to `steps`.
  int alignment;

  /// An odd number of quads, so that threads reading down a column meet no bank conflict.
  [[nodiscard]] CUKEEL_HOST_DEVICE int pitch() const { return steps | quad; }
  [[nodiscard]] CUKEEL_HOST_DEVICE int plane_floats() const { return rows * pitch(); }

  /// Outputs overwrite inputs. Those beyond are needed for one tile at a time.
  [[nodiscard]] std::size_t shared_bytes(int inputs, int outputs) const {
    const int planes = stages * inputs + greater(outputs - inputs, 0);
    return sizeof(float) * static_cast<std::size_t>(planes * plane_floats());
  }
};

}  // namespace cukeel::detail
