// One thread's walk through time, forward and backward. The CPU takes the same walks.
//
// A step depends on the one before, but its loads do not. So a walk loads several steps before it
// uses the first, which keeps enough bytes in flight to hide the memory's latency.
#pragma once

#include <cstdint>
#include <cukeel/neuron.hpp>

#include "core/portable.hpp"
#include "lif_step.cuh"

namespace cukeel::detail {

/// A state array's values, or `absent` for each neuron if the array was left out.
template <typename Columns, typename T>
CUKEEL_HOST_DEVICE auto load_or(const Columns& columns, Span<const T> state, T absent) {
  if (state.size > 0) return columns.load(state.data);
  typename Columns::Values values;
  CUKEEL_UNROLL
  for (int i = 0; i < Columns::width; ++i) values[i] = absent;
  return values;
}

template <typename T>
struct LifForward {
  using Element = T;
  static constexpr bool has_sum = false;

  LifShape shape;
  Lif neuron;
  LifArrays<T> arrays;

  template <typename Columns>
  CUKEEL_HOST_DEVICE void walk(const Columns& columns) const {
    using Values = typename Columns::Values;
    const LifStep<T> step(neuron);
    Values v = load_or(columns, arrays.v_init, step.rest());

    for (std::int64_t done = 0; done < shape.steps; done += Columns::lookahead) {
      const auto count =
          static_cast<int>(lesser<std::int64_t>(Columns::lookahead, shape.steps - done));
      Array<Values, Columns::lookahead> x;
      CUKEEL_UNROLL
      for (int t = 0; t < Columns::lookahead; ++t) {
        if (t < count) x[t] = columns.load(arrays.x.data + (done + t) * shape.neurons);
      }

      CUKEEL_UNROLL
      for (int t = 0; t < Columns::lookahead; ++t) {
        if (t >= count) break;
        Values h;
        Values spike;
        CUKEEL_UNROLL
        for (int i = 0; i < Columns::width; ++i) {
          h[i] = step.charge(v[i], x[t][i]);
          spike[i] = round_to<T>(step.fires(h[i]) ? 1 : 0);
          v[i] = step.reset(h[i]);
        }
        const std::int64_t row = (done + t) * shape.neurons;
        columns.store(arrays.spike.data + row, spike);
        if (arrays.h.size > 0) columns.store(arrays.h.data + row, h);
        if (arrays.v_seq.size > 0) columns.store(arrays.v_seq.data + row, v);
      }
    }
    if (arrays.v_final.size > 0) columns.store(arrays.v_final.data, v);
  }
};

template <typename T>
struct LifBackward {
  using Element = T;
  static constexpr bool has_sum = true;

  LifShape shape;
  Lif neuron;
  LifBackwardArrays<T> arrays;  ///< x and v_init are `{}` unless grad_w needs them.

  /// Returns these neurons' share of grad_w.
  template <typename Columns>
  CUKEEL_HOST_DEVICE float walk(const Columns& columns) const {
    using Values = typename Columns::Values;
    const LifStep<T> step(neuron);
    const bool learns = arrays.grad_w.size > 0;
    Array<float, Columns::width> grad_v;
    Array<float, Columns::width> later_grad_h{};
    float grad_rate = 0;

    // Columns past the last neuron load zeros, so their gradients are zero and add nothing.
    const Values grad_v_final = load_or(columns, arrays.grad_v_final, T{});
    CUKEEL_UNROLL
    for (int i = 0; i < Columns::width; ++i) grad_v[i] = widen(grad_v_final[i]);

    for (std::int64_t left = shape.steps; left > 0; left -= Columns::lookahead) {
      const auto count = static_cast<int>(lesser<std::int64_t>(Columns::lookahead, left));
      Array<Values, Columns::lookahead> h;
      Array<Values, Columns::lookahead> grad_spike;
      Array<Values, Columns::lookahead> grad_v_seq{};
      Array<Values, Columns::lookahead> x{};
      CUKEEL_UNROLL
      for (int t = 0; t < Columns::lookahead; ++t) {
        if (t >= count) break;
        const std::int64_t row = (left - 1 - t) * shape.neurons;
        h[t] = columns.load(arrays.h.data + row);
        grad_spike[t] = columns.load(arrays.grad_spike.data + row);
        if (arrays.grad_v_seq.size > 0) grad_v_seq[t] = columns.load(arrays.grad_v_seq.data + row);
        if (arrays.x.size > 0) x[t] = columns.load(arrays.x.data + row);
      }

      CUKEEL_UNROLL
      for (int t = 0; t < Columns::lookahead; ++t) {
        if (t >= count) break;
        Values grad_x;
        CUKEEL_UNROLL
        for (int i = 0; i < Columns::width; ++i) {
          const float grad_h =
              step.grad_h(h[t][i], widen(grad_spike[t][i]), grad_v[i] + widen(grad_v_seq[t][i]));
          if (learns) {
            grad_rate +=
                later_grad_h[i] * step.dh_drate(step.reset(h[t][i])) + grad_h * widen(x[t][i]);
          }
          later_grad_h[i] = grad_h;
          grad_v[i] = step.dh_dv() * grad_h;
          grad_x[i] = round_to<T>(step.dh_dx() * grad_h);
        }
        columns.store(arrays.grad_x.data + (left - 1 - t) * shape.neurons, grad_x);
      }
    }

    const Values v_init = load_or(columns, arrays.v_init, step.rest());
    Values grad_v_init;
    CUKEEL_UNROLL
    for (int i = 0; i < Columns::width; ++i) {
      grad_rate += later_grad_h[i] * step.dh_drate(v_init[i]);
      grad_v_init[i] = round_to<T>(grad_v[i]);
    }
    if (arrays.grad_v_init.size > 0) columns.store(arrays.grad_v_init.data, grad_v_init);
    return grad_rate * step.drate_dw();
  }
};

}  // namespace cukeel::detail
