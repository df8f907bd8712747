// What lets one function serve the CPU and the GPU.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define CUKEEL_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define CUKEEL_HOST_DEVICE inline
#endif

namespace cukeel::detail {

constexpr int warp_size = 32;
constexpr unsigned all_lanes = 0xffffffffU;

template <typename T>
CUKEEL_HOST_DEVICE constexpr T ceil_div(T dividend, T divisor) {
  return (dividend + divisor - 1) / divisor;
}

template <typename T>
CUKEEL_HOST_DEVICE constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <typename T>
CUKEEL_HOST_DEVICE constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

CUKEEL_HOST_DEVICE bool is_aligned(const void* pointer, std::uintptr_t bytes) {
  return reinterpret_cast<std::uintptr_t>(pointer) % bytes == 0;
}

/// Elements that move as one memory access.
template <typename T, int Count>
struct alignas(sizeof(T) * Count) Pack {
  T items[Count];

  CUKEEL_HOST_DEVICE T& operator[](int index) { return items[index]; }
  CUKEEL_HOST_DEVICE const T& operator[](int index) const { return items[index]; }
};

}  // namespace cukeel::detail
