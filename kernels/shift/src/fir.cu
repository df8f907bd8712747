#include <cukeel/shift.hpp>

#include "row_map.cuh"

namespace cukeel {
namespace detail {
namespace {

/// Tap i weighs the step i earlier, or with Later, the step i later.
template <bool Later>
struct FilterRows {
  static constexpr bool has_sum = false;

  struct Row {
    PaddedRow source;
    Fir filter;

    /// Slides a window of four steps along the taps, so a tap costs one new load for four outputs.
    [[nodiscard]] CUKEEL_HOST_DEVICE Quad at(std::int64_t first) const {
      const std::int64_t reach = Later ? source.steps - first : first + quad;
      const std::int64_t taps = lesser(filter.taps.size, reach);
      Quad window = source.at(first);
      Quad sums{};
      for (std::int64_t tap = 0; tap < taps; ++tap) {
        const float weight = filter.taps.data[tap];
        CUKEEL_UNROLL
        for (int i = 0; i < quad; ++i) sums[i] += weight * window[i];
        window = Later ? Quad{window[1], window[2], window[3], source[first + quad + tap]}
                       : Quad{source[first - 1 - tap], window[0], window[1], window[2]};
      }
      CUKEEL_UNROLL
      for (int i = 0; i < quad; ++i) sums[i] *= filter.sampling_time;
      return sums;
    }
  };

  const float* source;
  Fir filter;

  [[nodiscard]] CUKEEL_HOST_DEVICE Row row(std::int64_t index, std::int64_t steps) const {
    return {{source + index * steps, steps}, filter};
  }
};

void check_filter(SignalCheck& check, Fir filter) {
  check.array("taps", filter.taps, filter.taps.size);
  check_sampling_time(check, filter.sampling_time);
}

}  // namespace
}  // namespace detail

Status fir(Executor executor, SignalShape shape, Fir filter, Span<const float> x, Span<float> y) {
  detail::SignalCheck check("fir", executor, shape);
  detail::check_filter(check, filter);
  const detail::FilterRows<false> rows{check.signal("x", x), filter};
  return map_rows(check, rows, check.signal("y", y));
}

Status fir_backward(Executor executor, SignalShape shape, Fir filter, Span<const float> grad_y,
                    Span<float> grad_x) {
  detail::SignalCheck check("fir_backward", executor, shape);
  detail::check_filter(check, filter);
  const detail::FilterRows<true> rows{check.signal("grad_y", grad_y), filter};
  return map_rows(check, rows, check.signal("grad_x", grad_x));
}

}  // namespace cukeel
