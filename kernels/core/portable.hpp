// What lets one function serve the CPU and the GPU.
#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define CUKEEL_HOST_DEVICE __host__ __device__ __forceinline__
#define CUKEEL_OUT_OF_LINE __host__ __device__ __noinline__
#else
#define CUKEEL_HOST_DEVICE inline
#define CUKEEL_OUT_OF_LINE [[gnu::noinline]]
#endif

// Host compilers warn about a pragma they do not know.
#ifdef __CUDA_ARCH__
#define CUKEEL_UNROLL _Pragma("unroll")
#define CUKEEL_NO_UNROLL _Pragma("unroll 1")
#define CUKEEL_PRAGMA(text) _Pragma(#text)
#define CUKEEL_UNROLL_BY(count) CUKEEL_PRAGMA(unroll count)
#else
#define CUKEEL_UNROLL
#define CUKEEL_NO_UNROLL
#define CUKEEL_UNROLL_BY(count)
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

/// For __launch_bounds__, to set a register budget. An SM has room for at least 1536 threads,
/// except on Turing and Rubin.
constexpr int resident_blocks(int wanted, int block_threads) {
#if defined(__CUDA_ARCH__) && (__CUDA_ARCH__ == 750 || __CUDA_ARCH__ == 1070)
  return lesser(wanted, 1024 / block_threads);
#else
  return lesser(wanted, 1536 / block_threads);
#endif
}

/// The least n for which 2^n >= value.
constexpr int ceil_log2(std::int64_t value) {
  int exponent = 0;
  while ((std::int64_t{1} << exponent) < value) ++exponent;
  return exponent;
}

CUKEEL_HOST_DEVICE bool is_aligned(const void* pointer, std::uintptr_t bytes) {
  return reinterpret_cast<std::uintptr_t>(pointer) % bytes == 0;
}

/// Elements that move as one memory access.
template <typename T, int Count, std::size_t Alignment = sizeof(T) * Count>
struct alignas(Alignment) Pack {
  T items[Count];

  CUKEEL_HOST_DEVICE T& operator[](int index) { return items[index]; }
  CUKEEL_HOST_DEVICE const T& operator[](int index) const { return items[index]; }
};

/// Four floats make the widest access.
constexpr int quad = 4;
using Quad = Pack<float, quad>;

/// A std::array that device code can use without --expt-relaxed-constexpr.
template <typename T, int Count>
using Array = Pack<T, Count, alignof(T)>;

}  // namespace cukeel::detail
