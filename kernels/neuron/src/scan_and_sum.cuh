// A scan that also yields the gradients of per-channel parameters.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/channel_sum.cuh"
#include "scan.cuh"

namespace cukeel::detail {

inline std::int64_t scan_workspace_bytes(SignalShape shape, int sums) {
  const SignalShape valid = valid_or_empty(shape);
  return sums * channel_sum_floats(valid.batch * valid.neurons) * std::int64_t{sizeof(float)};
}

/// Scans, then adds the rows' sums up by channel: sum i into totals[i], unless that is `{}`.
template <typename R>
Status scan_and_sum(SignalCheck& call, const R& recurrence, Signals<R> signals,
                    Array<Span<float>, R::sums> totals, Span<std::byte> workspace) {
  const SignalShape shape = call.shape();
  call.workspace(workspace, scan_workspace_bytes(shape, R::sums), alignof(float));
  CUKEEL_RETURN_IF_FAILED(call.status());
  for (int i = 0; i < R::sums; ++i) {
    signals.sums[i] =
        reinterpret_cast<float*>(workspace.data) + i * channel_sum_floats(call.rows());
  }
  CUKEEL_RETURN_IF_FAILED(scan(call, recurrence, signals));

  const std::int64_t scanned_batch = shape.steps > 0 ? shape.batch : 0;
  for (int i = 0; i < R::sums; ++i) {
    const std::int64_t channels = totals[i].size;
    if (channels == 0) continue;
    const ChannelTerms terms{signals.sums[i], scanned_batch, channels, shape.neurons / channels};
    CUKEEL_RETURN_IF_FAILED(
        sum_channels(call.operation(), call.executor(), terms, 1, totals[i].data));
  }
  return {};
}

}  // namespace cukeel::detail
