// shift and delay, which differ only in how many neurons share an amount.
#include <cmath>
#include <cukeel/shift.hpp>

#include "core/channel_sum.cuh"
#include "core/exact.hpp"
#include "row_map.cuh"

namespace cukeel {
namespace detail {
namespace {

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

Amounts checked_amounts(SignalCheck& check, Shift by) {
  check.require(!std::isnan(by.amount), "amount is NaN");
  check_sampling_time(check, by.sampling_time);
  return {{}, by.amount, by.sampling_time};
}

Amounts checked_amounts(SignalCheck& check, NeuronShift by) {
  check.require(by.amounts.size == check.shape().neurons,
                "amounts has %" PRId64 " elements, but shape.neurons is %" PRId64, by.amounts.size,
                check.shape().neurons);
  check_sampling_time(check, by.sampling_time);
  return {check.channel_values("amounts", by.amounts), 0, by.sampling_time};
}

Amounts checked_amounts(SignalCheck& check, const Delay& by) {
  check_sampling_time(check, by.sampling_time);
  return {check.channel_values("delays", by.delays), 0, by.sampling_time};
}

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

template <typename By>
Status forward(SignalCheck check, const By& by, Span<const float> x, Span<float> y) {
  const Amounts amounts = checked_amounts(check, by);
  const ShiftRows rows{check.signal("x", x), amounts};
  return map_rows(check, rows, check.signal("y", y));
}

template <typename By>
ShiftRows checked_backward(SignalCheck& check, const By& by, Span<const float> grad_y,
                           Span<float> grad_x) {
  const Amounts amounts = checked_amounts(check, by);
  check.signal("grad_y", grad_y);
  check.signal("grad_x", grad_x);
  return {grad_y.data, amounts.opposite()};
}

}  // namespace
}  // namespace detail

Status shift(Executor executor, SignalShape shape, Shift by, Span<const float> x, Span<float> y) {
  return detail::forward({"shift", executor, shape}, by, x, y);
}

Status shift(Executor executor, SignalShape shape, NeuronShift by, Span<const float> x,
             Span<float> y) {
  return detail::forward({"shift", executor, shape}, by, x, y);
}

Status delay(Executor executor, SignalShape shape, const Delay& by, Span<const float> x,
             Span<float> y) {
  return detail::forward({"delay", executor, shape}, by, x, y);
}

Status shift_backward(Executor executor, SignalShape shape, Shift by, Span<const float> grad_y,
                      Span<float> grad_x) {
  detail::SignalCheck check("shift_backward", executor, shape);
  return map_rows(check, detail::checked_backward(check, by, grad_y, grad_x), grad_x.data);
}

Status shift_backward(Executor executor, SignalShape shape, NeuronShift by,
                      Span<const float> grad_y, Span<float> grad_x) {
  detail::SignalCheck check("shift_backward", executor, shape);
  return map_rows(check, detail::checked_backward(check, by, grad_y, grad_x), grad_x.data);
}

Status delay_backward(Executor executor, SignalShape shape, const Delay& by, Span<const float> y,
                      Span<const float> grad_y, Span<float> grad_x, Span<float> grad_delays,
                      Span<std::byte> workspace) {
  detail::SignalCheck check("delay_backward", executor, shape);
  const detail::ShiftRows shifted_back = detail::checked_backward(check, by, grad_y, grad_x);
  if (grad_delays.size == 0) return map_rows(check, shifted_back, grad_x.data);

  check.require(std::isfinite(by.grad_scale), "grad_scale is %g; it must be finite", by.grad_scale);
  check.signal("y", y);
  check.array("grad_delays", grad_delays, by.delays.size);
  check.workspace(workspace, delay_backward_workspace_bytes(shape), alignof(float));
  auto* const sums = reinterpret_cast<float*>(workspace.data);
  CUKEEL_RETURN_IF_FAILED(
      map_rows(check, detail::DelayGradients{shifted_back, y.data}, grad_x.data, sums));

  const std::int64_t per_row =
      shape.steps > 0
          ? detail::segment_rows<detail::DelayGradients>(shape, grad_x.data).per_row.value()
          : 0;
  const detail::ChannelTerms terms{sums, shape.batch, grad_delays.size,
                                   shape.neurons / grad_delays.size * per_row};
  return sum_channels(check.operation(), executor, terms, by.grad_scale, grad_delays.data);
}

std::int64_t delay_backward_workspace_bytes(SignalShape shape) {
  // Unaligned rows need the most segments.
  const detail::Segmentation cut(detail::valid_or_empty(shape), false,
                                 detail::DelayGradients::quads_per_thread);
  return detail::channel_sum_floats(cut.count()) * std::int64_t{sizeof(float)};
}

}  // namespace cukeel
