// Conversions between float and the types that LIF arrays hold.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cukeel/neuron.hpp>
#include <type_traits>

#include "core/portable.hpp"

namespace cukeel::detail {

CUKEEL_HOST_DEVICE float widen(float value) { return value; }
CUKEEL_HOST_DEVICE float widen(Float16 value) { return __half2float(__half_raw{value.bits}); }
CUKEEL_HOST_DEVICE float widen(BFloat16 value) {
  return __bfloat162float(__nv_bfloat16_raw{value.bits});
}

template <typename T>
CUKEEL_HOST_DEVICE T round_to(float value) {
  if constexpr (std::is_same_v<T, Float16>) {
    return {static_cast<__half_raw>(__float2half_rn(value)).x};
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return {static_cast<__nv_bfloat16_raw>(__float2bfloat16_rn(value)).x};
  } else {
    return value;
  }
}

/// What `value` reads as once it has been stored in a T.
template <typename T>
CUKEEL_HOST_DEVICE float as_stored(float value) {
  return widen(round_to<T>(value));
}

}  // namespace cukeel::detail
