// The hardware's approximations, good to about 2e-7, which serve the surrogates. Exact functions
// would make a 16-bit backward pass wait for arithmetic instead of memory.
#pragma once

#include <cmath>

#include "core/portable.hpp"

namespace cukeel::detail {

/// Fused only on the GPU. So it is for gradients, and for values only if the product is exact.
CUKEEL_HOST_DEVICE float multiply_add(float a, float b, float c) {
#ifdef __CUDA_ARCH__
  return fmaf(a, b, c);
#else
  return a * b + c;
#endif
}

/// For a factor of a gradient: one that has overflowed would make NaN of a product with 0.
CUKEEL_HOST_DEVICE float bounded(float value, float bound) {
  return fminf(fmaxf(value, -bound), bound);
}

CUKEEL_HOST_DEVICE float fast_exp2(float value) {
#ifdef __CUDA_ARCH__
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
#else
  return std::exp2(value);
#endif
}

CUKEEL_HOST_DEVICE float fast_reciprocal(float value) {
#ifdef __CUDA_ARCH__
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
#else
  return 1 / value;
#endif
}

CUKEEL_HOST_DEVICE float fast_log2(float value) {
#ifdef __CUDA_ARCH__
  return __log2f(value);
#else
  return std::log2(value);
#endif
}

/// For angles from -pi to pi.
CUKEEL_HOST_DEVICE float fast_cos(float angle) {
#ifdef __CUDA_ARCH__
  return __cosf(angle);
#else
  return std::cos(angle);
#endif
}

}  // namespace cukeel::detail
