// The parts of the CUDA runtime that the tests need: memory, a stream and graph capture.
#include <cuda_runtime_api.h>

#include "bridge.hpp"
#include "core/cuda_status.hpp"

namespace {

cukeel::Status checked(cudaError_t error) { return cukeel::detail::cuda_status("bridge", error); }

std::size_t bytes(const bridge::Call& call) {
  return static_cast<std::size_t>(call.integer("bytes"));
}

cukeel::Status give(bridge::Call& call, const void* handle) {
  call.result = reinterpret_cast<std::intptr_t>(handle);
  return {};
}

}  // namespace

BRIDGE_FUNCTION(gpu_architecture) {
  using cukeel::detail::device_attribute;
  int major = 0;
  int minor = 0;
  CUKEEL_RETURN_IF_FAILED(device_attribute("bridge", cudaDevAttrComputeCapabilityMajor, major));
  CUKEEL_RETURN_IF_FAILED(device_attribute("bridge", cudaDevAttrComputeCapabilityMinor, minor));
  call.result = major * 10 + minor;
  return {};
}

BRIDGE_FUNCTION(gpu_free_bytes) {
  std::size_t free = 0;
  std::size_t total = 0;
  CUKEEL_RETURN_IF_FAILED(checked(cudaMemGetInfo(&free, &total)));
  call.result = static_cast<std::int64_t>(free);
  return {};
}

BRIDGE_FUNCTION(create_stream) {
  cudaStream_t stream = nullptr;
  CUKEEL_RETURN_IF_FAILED(checked(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)));
  return give(call, stream);
}

BRIDGE_FUNCTION(allocate) {
  void* memory = nullptr;
  CUKEEL_RETURN_IF_FAILED(checked(cudaMalloc(&memory, bytes(call))));
  return give(call, memory);
}

BRIDGE_FUNCTION(release) { return checked(cudaFree(call["memory"].data)); }

BRIDGE_FUNCTION(fill) {
  const auto value = static_cast<int>(call.integer("value"));
  return checked(cudaMemsetAsync(call["to"].data, value, bytes(call), call.stream));
}

BRIDGE_FUNCTION(copy) {
  CUKEEL_RETURN_IF_FAILED(checked(cudaMemcpyAsync(call["to"].data, call["source"].data, bytes(call),
                                                  cudaMemcpyDefault, call.stream)));
  return checked(cudaStreamSynchronize(call.stream));
}

BRIDGE_FUNCTION(begin_capture) {
  return checked(cudaStreamBeginCapture(call.stream, cudaStreamCaptureModeGlobal));
}

BRIDGE_FUNCTION(end_capture) {
  cudaGraph_t graph = nullptr;
  CUKEEL_RETURN_IF_FAILED(checked(cudaStreamEndCapture(call.stream, &graph)));
  return give(call, graph);
}

// Runs a graph twice, so that work which relies on a fresh workspace shows, and destroys it.
// Returns its number of nodes.
BRIDGE_FUNCTION(replay) {
  auto* graph = static_cast<cudaGraph_t>(call["graph"].data);
  std::size_t nodes = 0;
  CUKEEL_RETURN_IF_FAILED(checked(cudaGraphGetNodes(graph, nullptr, &nodes)));
  call.result = static_cast<std::int64_t>(nodes);

  cudaGraphExec_t executable = nullptr;
  CUKEEL_RETURN_IF_FAILED(checked(cudaGraphInstantiate(&executable, graph, 0)));
  CUKEEL_RETURN_IF_FAILED(checked(cudaGraphLaunch(executable, call.stream)));
  CUKEEL_RETURN_IF_FAILED(checked(cudaGraphLaunch(executable, call.stream)));
  CUKEEL_RETURN_IF_FAILED(checked(cudaStreamSynchronize(call.stream)));
  CUKEEL_RETURN_IF_FAILED(checked(cudaGraphExecDestroy(executable)));
  return checked(cudaGraphDestroy(graph));
}

BRIDGE_FUNCTION(gpu_reads_host_memory) {
  int reads = 0;
  CUKEEL_RETURN_IF_FAILED(
      cukeel::detail::device_attribute("bridge", cudaDevAttrPageableMemoryAccess, reads));
  call.result = reads;
  return {};
}
