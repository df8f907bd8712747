// An array that a step looks numbers up in.
#pragma once

#include "core/portable.hpp"

namespace cukeel::step {

class Table {
 public:
  [[nodiscard]] CUKEEL_HOST_DEVICE int size() const { return size_; }

  /// 0 outside the table.
  CUKEEL_HOST_DEVICE float operator[](int index) const {
    return static_cast<unsigned>(index) < static_cast<unsigned>(size_) ? entries_[index] : 0;
  }

 private:
  // python/binding.py fills these.
  const float* entries_ = nullptr;
  int size_ = 0;
};

}  // namespace cukeel::step
