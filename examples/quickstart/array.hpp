#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <cukeel/executor.hpp>
#include <cukeel/span.hpp>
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
    if (executor.is_cuda()) {
      check(cudaMalloc(&device_, bytes()));
      check(cudaMemcpy(device_, host_.data(), bytes(), cudaMemcpyHostToDevice));
    }
  }
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array() {
    if (device_ != nullptr) cudaFree(device_);
  }

  cukeel::Span<T> span() {
    return {device_ != nullptr ? static_cast<T*>(device_) : host_.data(),
            static_cast<std::int64_t>(host_.size())};
  }

  /// The values as they are now, on the CPU.
  const std::vector<T>& read() {
    if (device_ != nullptr) {
      check(cudaMemcpy(host_.data(), device_, bytes(), cudaMemcpyDeviceToHost));
    }
    return host_;
  }

 private:
  [[nodiscard]] std::size_t bytes() const { return host_.size() * sizeof(T); }

  std::vector<T> host_;
  void* device_ = nullptr;
};
