#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <cukeel/executor.hpp>
#include <cukeel/span.hpp>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

inline void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

/// An array that lives where an executor runs.
template <typename T>
class Array {
 public:
  Array(cukeel::Executor executor, std::vector<T> values) : host_(std::move(values)) {
    if (!executor.is_cuda()) return;
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes()));
    device_.reset(static_cast<T*>(memory));
    check(cudaMemcpy(memory, host_.data(), bytes(), cudaMemcpyHostToDevice));
  }

  cukeel::Span<T> span() {
    return {device_ ? device_.get() : host_.data(), static_cast<std::int64_t>(host_.size())};
  }

  /// The values as they are now, on the CPU.
  const std::vector<T>& read() {
    if (device_) check(cudaMemcpy(host_.data(), device_.get(), bytes(), cudaMemcpyDeviceToHost));
    return host_;
  }

 private:
  [[nodiscard]] std::size_t bytes() const { return host_.size() * sizeof(T); }

  std::vector<T> host_;
  std::unique_ptr<T, decltype(&cudaFree)> device_{nullptr, cudaFree};
};
