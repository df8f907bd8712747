// Which neurons of a time-first array a thread owns, and how it reads and writes them.
#pragma once

#include <cstdint>

#include "core/portable.hpp"

namespace cukeel::detail {

/// `Width` adjacent neurons, moved as one access. Every row must be aligned for it.
template <typename T, int Width, int Lookahead>
class PackedColumns {
 public:
  static constexpr int width = Width;
  /// The steps loaded before the first is used.
  static constexpr int lookahead = Lookahead;
  using Values = Pack<T, Width>;

  CUKEEL_HOST_DEVICE PackedColumns(std::int64_t thread, std::int64_t neurons)
      : first_(thread * Width), count_(first_ < neurons ? Width : 0) {}

  [[nodiscard]] CUKEEL_HOST_DEVICE int count() const { return count_; }

  [[nodiscard]] CUKEEL_HOST_DEVICE Values load(const T* row) const {
    return *reinterpret_cast<const Values*>(row + first_);
  }

  CUKEEL_HOST_DEVICE void store(T* row, const Values& values) const {
    *reinterpret_cast<Values*>(row + first_) = values;
  }

 private:
  std::int64_t first_;
  int count_;
};

/// Up to `Width` neurons, moved one by one, for any size and alignment. They are interleaved with
/// those of the `Lanes` threads around, so that each access of a warp is contiguous.
template <typename T, int Width, int Lookahead, int Lanes = warp_size>
class InterleavedColumns {
 public:
  static constexpr int width = Width;
  static constexpr int lookahead = Lookahead;
  using Values = Array<T, Width>;

  CUKEEL_HOST_DEVICE InterleavedColumns(std::int64_t thread, std::int64_t neurons)
      : first_(thread / Lanes * Lanes * Width + thread % Lanes),
        count_(static_cast<int>(lesser<std::int64_t>(
            Width, ceil_div<std::int64_t>(greater<std::int64_t>(neurons - first_, 0), Lanes)))) {}

  [[nodiscard]] CUKEEL_HOST_DEVICE int count() const { return count_; }

  [[nodiscard]] CUKEEL_HOST_DEVICE Values load(const T* row) const {
    Values values{};
    CUKEEL_UNROLL
    for (int i = 0; i < Width; ++i) {
      if (owns(i)) values[i] = row[first_ + std::int64_t{i} * Lanes];
    }
    return values;
  }

  CUKEEL_HOST_DEVICE void store(T* row, const Values& values) const {
    CUKEEL_UNROLL
    for (int i = 0; i < Width; ++i) {
      if (owns(i)) row[first_ + std::int64_t{i} * Lanes] = values[i];
    }
  }

 private:
  // A thread with no neuron at all does not get this far.
  [[nodiscard]] CUKEEL_HOST_DEVICE bool owns(int i) const { return i == 0 || i < count_; }

  std::int64_t first_;
  int count_;
};

}  // namespace cukeel::detail
