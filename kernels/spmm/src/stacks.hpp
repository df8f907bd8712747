// A matrix as tensor cores want it: in windows of 16 rows, whose entries of one column form a
// stack. A stack gathers its row of x once for all of its entries, so tall stacks save traffic.
#pragma once

#include <cstdint>

#include "schedule.hpp"

namespace cukeel::detail {

constexpr std::int32_t window_rows = 16;

struct alignas(16) Stack {
  std::int32_t column;
  std::int32_t first_entry;  ///< In the order by column, where its entries follow each other.
  std::uint32_t rows;        ///< A bit for each row of the window that has an entry.
};

struct Stacks {
  Stack* by_window = nullptr;  ///< Null unless they are tall enough to pay.
  std::int32_t count = 0;
  Schedule schedule{};  ///< Its rows are the windows, and its entries the stacks.
};

}  // namespace cukeel::detail
