#include <cukeel/shift.hpp>

#include "row_map.cuh"

namespace cukeel {
namespace detail {
namespace {

/// Tap i weighs the step i earlier, or with Later, the step i later.
template <bool Later>
struct FilterRows {
  static constexpr bool has_sum = false;
  static constexpr int quads_per_thread = 2;
  using Quads = Array<Quad, quads_per_thread>;

  const float* source;
  Fir filter;

  /// Slides each quad of the source along the taps, so a tap costs one load for four outputs.
  CUKEEL_HOST_DEVICE float fill(Position origin, int stride, Quads& output) const {
    const Window window(origin);
    Quads x;
    CUKEEL_UNROLL
    for (int i = 0; i < quads_per_thread; ++i) x[i] = window.read_quad(source, i * stride);

    const int span = (quads_per_thread - 1) * stride + quad;
    const int taps_in_row = Later ? window.end() : span - window.begin();
    const int taps = lesser(static_cast<int>(filter.taps.size), taps_in_row);
    output = {};
    for (int tap = 0; tap < taps; ++tap) {
      const float weight = filter.sampling_time * filter.taps.data[tap];
      CUKEEL_UNROLL
      for (int i = 0; i < quads_per_thread; ++i) {
        CUKEEL_UNROLL
        for (int j = 0; j < quad; ++j) output[i][j] += weight * x[i][j];
        const float next = window.read(source, i * stride + (Later ? quad + tap : -1 - tap));
        x[i] =
            Later ? Quad{x[i][1], x[i][2], x[i][3], next} : Quad{next, x[i][0], x[i][1], x[i][2]};
      }
    }
    return 0;
  }
};

void check_filter(SignalCheck& check, Fir filter) {
  constexpr int most_taps = Window::reach / 2;
  check.require(filter.taps.size <= most_taps, "taps has %" PRId64 " elements; the limit is %d",
                filter.taps.size, most_taps);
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
