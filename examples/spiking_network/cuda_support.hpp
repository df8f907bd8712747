#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <stdexcept>

inline void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

/// An allocator of memory that both the CPU and the GPU can use.
template <typename T>
struct Managed {
  using value_type = T;

  T* allocate(std::size_t count) {
    void* memory = nullptr;
    check(cudaMallocManaged(&memory, count * sizeof(T)));
    return static_cast<T*>(memory);
  }
  void deallocate(T* memory, std::size_t /*count*/) { cudaFree(memory); }

  bool operator==(Managed /*other*/) const { return true; }
  bool operator!=(Managed /*other*/) const { return false; }
};

/// Records what `queue_work()` queues on `stream`, without running it, as a graph to launch.
template <typename QueueWork>
std::shared_ptr<CUgraphExec_st> capture(cudaStream_t stream, QueueWork queue_work) {
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  queue_work();
  cudaGraph_t graph = nullptr;
  check(cudaStreamEndCapture(stream, &graph));
  const std::shared_ptr<CUgraph_st> recording(graph, cudaGraphDestroy);

  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiate(&executable, graph, 0));
  return {executable, cudaGraphExecDestroy};
}
