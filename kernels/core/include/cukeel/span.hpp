#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

namespace cukeel {

/// A contiguous array in host or device memory that the caller owns. Operations check its size
/// against the shape they are given. An optional array is left out by passing `{}`.
template <typename T>
struct Span {
  T* data = nullptr;
  std::int64_t size = 0;  ///< In elements.

  constexpr Span() = default;
  constexpr Span(T* first, std::int64_t count) : data(first), size(count) {}

  template <typename U, typename = std::enable_if_t<std::is_same_v<const U, T>>>
  constexpr Span(Span<U> other) : data(other.data), size(other.size) {}

  /// Views a container such as std::vector.
  template <typename Container, typename = std::enable_if_t<std::is_convertible_v<
                                    decltype(std::declval<Container&>().data()), T*>>>
  constexpr Span(Container& container)
      : data(container.data()), size(static_cast<std::int64_t>(container.size())) {}
};

}  // namespace cukeel
