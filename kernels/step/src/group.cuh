// The four adjacent neurons that a thread owns, and how it reads and writes them.
//
// The dtype and the alignment are told at run time, so that a neuron needs only one kernel a pass.
#pragma once

#include <cstdint>
#include <cstring>

#include "call.hpp"
#include "core/async_copy.cuh"
#include "core/divisor.hpp"
#include "core/portable.hpp"
#include "core/rounding.hpp"

namespace cukeel::detail {

/// One access. nvcc would split a plain assignment, to share its parts between the dtypes.
template <typename Vector>
CUKEEL_HOST_DEVICE void store(void* to, Vector values) {
#ifdef __CUDA_ARCH__
  __stwb(static_cast<Vector*>(to), values);
#else
  std::memcpy(to, &values, sizeof values);
#endif
}

/// Calls `take(t)` for each step. It is unrolled where they are as many as they usually are.
template <int MostSteps, typename Take>
CUKEEL_HOST_DEVICE void for_each_step(int steps, Take take) {
  if (steps == MostSteps) {
    CUKEEL_UNROLL
    for (int t = 0; t < MostSteps; ++t) take(t);
  } else {
    CUKEEL_NO_UNROLL
    for (int t = 0; t < steps; ++t) take(t);
  }
}

/// What the groups of one call have in common.
struct Grouping {
  Grouping(Layout shape, Dtype element, bool are_arrays_aligned)
      : layout(shape),
        per_row(ceil_div<std::int64_t>(shape.inner, quad)),
        count(shape.outer * ceil_div<std::int64_t>(shape.inner, quad)),
        dtype(element),
        is_packed(are_arrays_aligned && shape.inner % quad == 0) {}

  Layout layout;
  Divisor per_row;
  std::int64_t count;
  Dtype dtype;
  bool is_packed;  ///< Whether each group moves as one access.
};

class Group {
 public:
  CUKEEL_HOST_DEVICE Group(const Grouping& grouping, std::int64_t index)
      : inner_(grouping.layout.inner), dtype_(grouping.dtype), is_packed_(grouping.is_packed) {
    const std::int64_t row = index / grouping.per_row;
    const std::int64_t column = (index - row * grouping.per_row.value()) * quad;
    first_neuron_ = row * inner_ + column;
    first_element_ = row * grouping.layout.steps * inner_ + column;
    size_ = static_cast<int>(lesser<std::int64_t>(inner_ - column, quad));
  }

  /// Where the group lies in a sequence at that step.
  [[nodiscard]] CUKEEL_HOST_DEVICE std::int64_t at(std::int64_t step) const {
    return first_element_ + step * inner_;
  }

  [[nodiscard]] CUKEEL_HOST_DEVICE Quad read(const float* array) const {
    if (is_packed_) return *reinterpret_cast<const Quad*>(array + first_neuron_);
    return gather(array, first_neuron_, Dtype::float32, size_);
  }

  [[nodiscard]] CUKEEL_HOST_DEVICE float read_one(const void* sequence, std::int64_t at,
                                                  int neuron) const {
    return gather(sequence, at + lesser(neuron, size_ - 1), dtype_, 1)[0];
  }

  CUKEEL_HOST_DEVICE void write(float* array, const Quad& values) const {
    write(array, first_neuron_, Dtype::float32, values);
  }

  CUKEEL_HOST_DEVICE void write(void* sequence, std::int64_t at, const Quad& values) const {
    write(sequence, at, dtype_, values);
  }

  /// Starts to copy `steps` steps to slots that lie `stride` apart. unpack() makes floats of one.
  template <int MostSteps>
  CUKEEL_HOST_DEVICE void fetch(Quad* slots, int stride, const void* sequence, std::int64_t at,
                                int steps) const {
    if (!is_packed_) {
      fetch_unpacked(slots, stride, sequence, at, inner_, steps, dtype_, size_);
    } else if (dtype_ == Dtype::float32) {
      fetch_packed<MostSteps>(slots, stride, static_cast<const float*>(sequence) + at, steps);
    } else {
      fetch_packed<MostSteps>(slots, stride, static_cast<const std::uint16_t*>(sequence) + at,
                              steps);
    }
  }

  [[nodiscard]] CUKEEL_HOST_DEVICE Quad unpack(const Quad& slot) const {
    if (fetches_floats()) return slot;
    return dtype_ == Dtype::float16 ? widen_all<Float16>(slot) : widen_all<BFloat16>(slot);
  }

  [[nodiscard]] CUKEEL_HOST_DEVICE bool is_packed() const { return is_packed_; }

  /// Calls `use` with a copy of a packed group whose dtype the compiler knows. A loop in `use` then
  /// has no branch for it, which 16-bit passes need to keep up with the memory.
  template <typename Use>
  CUKEEL_HOST_DEVICE void with_known_dtype(Use use) const {
    if (dtype_ == Dtype::float32) return use(packed_as(Dtype::float32));
    if (dtype_ == Dtype::float16) return use(packed_as(Dtype::float16));
    use(packed_as(Dtype::bfloat16));
  }

  [[nodiscard]] CUKEEL_HOST_DEVICE bool fetches_floats() const {
    return dtype_ == Dtype::float32 || !is_packed_;
  }

 private:
  [[nodiscard]] CUKEEL_HOST_DEVICE Group packed_as(Dtype dtype) const {
    Group known = *this;
    known.is_packed_ = true;
    known.dtype_ = dtype;
    return known;
  }

  template <int MostSteps, typename T>
  CUKEEL_HOST_DEVICE void fetch_packed(Quad* slots, int stride, const T* from, int steps) const {
    for_each_step<MostSteps>(steps, [&](int /*t*/) {
      start_copy<quad * sizeof(T)>(slots, from);
      slots += stride, from += inner_;
    });
  }

  template <typename T>
  static CUKEEL_HOST_DEVICE Quad widen_all(Quad slot) {
    Pack<std::uint32_t, quad / 2> halves;
    std::memcpy(&halves, &slot, sizeof halves);
    Quad values;
    CUKEEL_UNROLL
    for (int i = 0; i < quad; ++i) {
      values[i] = widen(T{static_cast<std::uint16_t>(halves[i / 2] >> (i % 2 * 16))});
    }
    return values;
  }

  CUKEEL_HOST_DEVICE void write(void* array, std::int64_t at, Dtype dtype, Quad values) const {
    if (!is_packed_) {
      scatter(array, at, dtype, size_, values);
    } else if (dtype == Dtype::float32) {
      store(static_cast<float*>(array) + at, float4{values[0], values[1], values[2], values[3]});
    } else {
      store(
          static_cast<std::uint16_t*>(array) + at,
          uint2{round_pair(dtype, values[0], values[1]), round_pair(dtype, values[2], values[3])});
    }
  }

  /// The first number goes to the low half.
  static CUKEEL_HOST_DEVICE std::uint32_t round_pair(Dtype dtype, float low, float high) {
    if (dtype == Dtype::float16) {
      const __half2_raw pair = __floats2half2_rn(low, high);
      return pair.x | std::uint32_t{pair.y} << 16;
    }
    const __nv_bfloat162_raw pair = __floats2bfloat162_rn(low, high);
    return pair.x | std::uint32_t{pair.y} << 16;
  }

  // These serve any size and alignment. Inlined, they would double the time to compile a neuron.

  static CUKEEL_OUT_OF_LINE Quad gather(const void* array, std::int64_t at, Dtype dtype, int size) {
    Quad values;
    CUKEEL_UNROLL
    for (int i = 0; i < quad; ++i) {
      const std::int64_t index = at + lesser(i, size - 1);
      if (dtype == Dtype::float32) {
        values[i] = static_cast<const float*>(array)[index];
      } else {
        const std::uint16_t bits = static_cast<const std::uint16_t*>(array)[index];
        values[i] = dtype == Dtype::float16 ? widen(Float16{bits}) : widen(BFloat16{bits});
      }
    }
    return values;
  }

  static CUKEEL_OUT_OF_LINE void scatter(void* array, std::int64_t at, Dtype dtype, int size,
                                         Quad values) {
    CUKEEL_UNROLL
    for (int i = 0; i < quad; ++i) {
      if (i >= size) break;
      if (dtype == Dtype::float32) {
        static_cast<float*>(array)[at + i] = values[i];
      } else {
        static_cast<std::uint16_t*>(array)[at + i] =
            static_cast<std::uint16_t>(round_pair(dtype, values[i], 0));
      }
    }
  }

  static CUKEEL_OUT_OF_LINE void fetch_unpacked(Quad* slots, int stride, const void* sequence,
                                                std::int64_t at, std::int64_t inner, int steps,
                                                Dtype dtype, int size) {
    CUKEEL_NO_UNROLL
    for (; steps > 0; --steps, slots += stride, at += inner) {
      if (dtype != Dtype::float32) {
        *slots = gather(sequence, at, dtype, size);
        continue;
      }
      CUKEEL_UNROLL
      for (int i = 0; i < quad; ++i) {
        const float* from = static_cast<const float*>(sequence) + at + lesser(i, size - 1);
        start_copy<sizeof(float)>(&(*slots)[i], from);
      }
    }
  }

  std::int64_t inner_;
  Dtype dtype_;
  bool is_packed_;
  std::int64_t first_neuron_;
  std::int64_t first_element_;
  int size_;
};

}  // namespace cukeel::detail
