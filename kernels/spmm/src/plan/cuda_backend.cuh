// The Backend (see backend.hpp) that launches each step on its own, and sorts with CUB.
#pragma once

// CUB would otherwise mark its calls for profilers, which costs a second of compiling.
#ifndef NVTX_DISABLE
#define NVTX_DISABLE
#endif

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "../for_each.cuh"
#include "../storage.hpp"
#include "backend.hpp"

namespace cukeel::detail {

/// Uses one instantiation of CUB's sort and one of its scan: each takes seconds to compile.
class CudaBackend {
 public:
  CudaBackend(const char* operation, cudaStream_t stream)
      : operation_(operation), stream_(stream) {}

  [[nodiscard]] Executor executor() const { return Executor::cuda(stream_); }
  [[nodiscard]] const Status& status() const { return status_; }

  /// Waits even after a failure, because the caller is about to release the memory in use.
  void wait() { keep(cudaStreamSynchronize(stream_)); }

  void lay_out_scratch(Carver& carver, std::int32_t count, std::int32_t key_limit) {
    std::size_t sort_bytes = 0;
    std::size_t scan_bytes = 0;
    keep(cub_sort(nullptr, sort_bytes, {count, key_limit, nullptr, nullptr, nullptr, nullptr}));
    keep(cub_scan(nullptr, scan_bytes, nullptr, count));
    scratch_bytes_ = greater(sort_bytes, scan_bytes);
    carver.take(scratch_, static_cast<std::int64_t>(scratch_bytes_));
  }

  template <typename Step>
  void for_each(std::int64_t count, const Step& step) {
    if (status_.ok()) status_ = launch_for_each(operation_, stream_, count, step);
  }

  void sort(const Sort& job) {
    if (status_.ok() && job.count > 0) keep(cub_sort(scratch_, scratch_bytes_, job));
  }

  void running_sum(std::int64_t* values, std::int32_t count) {
    if (status_.ok() && count > 0) keep(cub_scan(scratch_, scratch_bytes_, values, count));
  }

  template <typename T>
  void copy(T* to, const T* from, std::int32_t count) {
    const std::size_t bytes = static_cast<std::size_t>(count) * sizeof(T);
    if (status_.ok() && count > 0)
      keep(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_));
  }

  void keep(cudaError_t error) {
    if (status_.ok()) status_ = launch_status(operation_, error);
  }

 private:
  cudaError_t cub_sort(void* scratch, std::size_t& bytes, const Sort& job) const {
    const int bits = greater(ceil_log2(job.key_limit), 1);
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, job.keys, job.sorted_keys, job.values,
                                           job.sorted_values, job.count, 0, bits, stream_);
  }

  cudaError_t cub_scan(void* scratch, std::size_t& bytes, std::int64_t* values,
                       std::int32_t count) const {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, values, values, count, stream_);
  }

  const char* operation_;
  cudaStream_t stream_;
  Status status_;
  std::byte* scratch_ = nullptr;
  std::size_t scratch_bytes_ = 0;
};

}  // namespace cukeel::detail
