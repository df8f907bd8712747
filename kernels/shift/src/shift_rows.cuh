// What shift and delay do to a row. They differ only in how many neurons share an amount.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/exact.hpp"
#include "row_map.cuh"

namespace cukeel::detail {

/// How far each row moves.
struct Amounts {
  ChannelValues per_channel;  ///< If it has no data, `shared` applies.
  float shared;
  float sampling_time;

  [[nodiscard]] CUKEEL_HOST_DEVICE std::int64_t steps_of_row(std::int64_t row) const {
    // Past the end of any signal, yet safe to add a step to. NaN goes there too.
    constexpr float far = 0x1p62F;
    const float amount = per_channel.data != nullptr ? per_channel.of_row(row) : shared;
    const float steps = exact_quotient(amount, sampling_time);
    return static_cast<std::int64_t>(fabsf(steps) < far ? steps : far);
  }

  [[nodiscard]] Amounts opposite() const { return {per_channel, shared, -sampling_time}; }
};

struct ShiftRows {
  static constexpr bool has_sum = false;
  static constexpr int quads_per_thread = 2;

  const float* source;
  Amounts amounts;

  template <int Count>
  CUKEEL_HOST_DEVICE float fill(Position origin, int stride, Array<Quad, Count>& output) const {
    origin.step -= amounts.steps_of_row(origin.row);
    const Window window(origin);
    CUKEEL_UNROLL
    for (int i = 0; i < Count; ++i) output[i] = window.read_quad(source, i * stride);
    return 0;
  }
};

/// Shifts grad_y back, and in the same pass sums grad_y[t] * (y[t-1] - y[t]).
struct DelayGradients {
  static constexpr bool has_sum = true;
  static constexpr int quads_per_thread = 4;

  ShiftRows shifted_back;
  const float* y;

  CUKEEL_HOST_DEVICE float fill(Position origin, int stride,
                                Array<Quad, quads_per_thread>& output) const {
    const Window window(origin);
    float sum = 0;
    CUKEEL_UNROLL
    for (int i = 0; i < quads_per_thread; ++i) {
      const Quad grad_y = window.read_quad(shifted_back.source, i * stride);
      const Quad now = window.read_quad(y, i * stride);
      float before = window.read(y, i * stride - 1);
      CUKEEL_UNROLL
      for (int j = 0; j < quad; ++j) {
        sum += grad_y[j] * (before - now[j]);
        before = now[j];
      }
    }
    shifted_back.fill(origin, stride, output);
    return sum;
  }
};

}  // namespace cukeel::detail
