// Correctly rounded arithmetic whatever the consumer's flags. It is written as PTX because
// --use_fast_math makes even __fmul_rn and __fdiv_rn flush subnormal numbers.
#pragma once

#include "core/portable.hpp"

namespace cukeel::detail {

/// Never fused into a neighbouring addition on the GPU.
CUKEEL_HOST_DEVICE float exact_product(float a, float b) {
#ifdef __CUDA_ARCH__
  float product;
  asm("mul.rn.f32 %0, %1, %2;" : "=f"(product) : "f"(a), "f"(b));
  return product;
#else
  return a * b;
#endif
}

CUKEEL_HOST_DEVICE float exact_quotient(float dividend, float divisor) {
#ifdef __CUDA_ARCH__
  float quotient;
  asm("div.rn.f32 %0, %1, %2;" : "=f"(quotient) : "f"(dividend), "f"(divisor));
  return quotient;
#else
  return dividend / divisor;
#endif
}

}  // namespace cukeel::detail
