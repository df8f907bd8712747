// Planning is written once, against a Backend for the CPU or the GPU, which has these members:
//
//   executor()
//   lay_out_scratch(carver, count, key_limit)   room to sort or scan up to `count` elements
//   for_each(count, step)                       step(index), in any order
//   sort(Sort)
//   running_sum(values, count)                  inclusive and in place
//   copy(to, from, count)                       either side may be the host's
//   wait()                                      until all of the above has happened
//   status()                                    the first failure; nothing runs after one
#pragma once

#include <cstdint>
#include <cukeel/sparse_plan.hpp>

namespace cukeel::detail {

/// A stable sort of pairs by their keys, which lie in [0, key_limit).
struct Sort {
  std::int32_t count;
  std::int32_t key_limit;
  const std::int32_t* keys;
  const std::int32_t* values;
  std::int32_t* sorted_keys;
  std::int32_t* sorted_values;
};

/// Fetches an element to the host. After a failure the result is T{}.
template <typename Backend, typename T>
T read(Backend& backend, const T* element) {
  T result{};
  backend.copy(&result, element, 1);
  backend.wait();
  return result;
}

template <typename Backend>
std::int64_t read_index(Backend& backend, IndexSpan span, std::int64_t position) {
  return span.is_64_bit ? read(backend, static_cast<const std::int64_t*>(span.data) + position)
                        : read(backend, static_cast<const std::int32_t*>(span.data) + position);
}

}  // namespace cukeel::detail
