// Built for one old architecture with no PTX, so that later GPUs have no code for it.
#include "bridge.hpp"
#include "core/launch.cuh"

namespace {

__global__ void write_one(float* y) { *y = 1; }

}  // namespace

BRIDGE_FUNCTION(launch_foreign_kernel) {
  const cukeel::Span<float> y = call["y"];
  return cukeel::detail::launch("foreign", write_one, {1, 1}, call.stream, y.data);
}

// The same message, for a GPU of the test's choosing.
BRIDGE_FUNCTION(report_missing_kernel) {
  const auto error = static_cast<cudaError_t>(call.integer("error"));
  const auto gpu = static_cast<int>(call.integer("gpu"));
  return cukeel::detail::missing_kernel_status("foreign", error, gpu, {800, 900});
}
