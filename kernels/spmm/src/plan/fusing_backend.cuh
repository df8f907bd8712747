// The Backend (see backend.hpp) that collects steps and runs them in a single launch. Planning a
// small graph takes a dozen steps, and the GPU does each sooner than the host can launch the next.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../architecture.cuh"
#include "cuda_backend.cuh"
#include "grid_sort.cuh"

namespace cukeel::detail {

template <typename Step>
struct Stage {
  std::int32_t count;  ///< 0 leaves it out.
  Step step;
};

template <typename... Steps>
struct Stages : Stage<Steps>... {};

template <typename Step>
__device__ __forceinline__ void run_stage(const Stage<Step>& stage) {
  if (stage.count == 0) return;
  if constexpr (std::is_same_v<Step, GridSort>) {
    stage.step.run();
  } else {
    const auto threads = static_cast<std::int32_t>(gridDim.x * grid_block_threads);
    auto index = static_cast<std::int32_t>(blockIdx.x * grid_block_threads + threadIdx.x);
#pragma unroll 1
    for (; index < stage.count; index += threads) stage.step(index);
  }
  wait_for_grid();
}

template <typename... Steps>
__global__ void __launch_bounds__(grid_block_threads) stages_kernel(const Stages<Steps...> stages) {
  (run_stage<Steps>(stages), ...);
}

/// One launch can take each of `Steps` once, in that order. Any other step or order costs a further
/// launch. Counts must be far below 2^31, and flush() must follow the last step.
template <typename... Steps>
class FusingBackend {
 public:
  FusingBackend(const char* operation, cudaStream_t stream) : plain_(operation, stream) {}

  [[nodiscard]] Executor executor() const { return plain_.executor(); }
  [[nodiscard]] const Status& status() const { return plain_.status(); }

  void wait() {
    flush();
    plain_.wait();
  }

  void lay_out_scratch(Carver& carver, std::int32_t count, std::int32_t /*key_limit*/) {
    carver.take(sort_.spare_keys, count);
    carver.take(sort_.spare_values, count);
    carver.take(sort_.block_counts, std::int64_t{most_grid_blocks} * GridSort::digits);
  }

  template <typename Step>
  void for_each(std::int64_t count, const Step& step) {
    constexpr int place = place_of<Step>();
    if (place < next_place_) flush();
    if constexpr (place < 0) {
      plain_.for_each(count, step);
    } else {
      static_cast<Stage<Step>&>(stages_) = {static_cast<std::int32_t>(count), step};
      next_place_ = place + 1;
      largest_count_ = greater(largest_count_, static_cast<std::int32_t>(count));
    }
  }

  void sort(const Sort& job) {
    sort_.job = job;
    sort_.passes = greater(ceil_div(ceil_log2(job.key_limit), +GridSort::digit_bits), 1);
    for_each(job.count, sort_);
  }

  template <typename T>
  void copy(T* to, const T* from, std::int32_t count) {
    flush();
    plain_.copy(to, from, count);
  }

  void flush() {
    if (status().ok() && largest_count_ > 0) plain_.keep(launch_stages());
    stages_ = {};
    next_place_ = largest_count_ = 0;
  }

 private:
  template <typename Step>
  static constexpr int place_of() {
    int place = 0;
    const bool is_listed = ((std::is_same_v<Step, Steps> || (++place, false)) || ...);
    return is_listed ? place : -1;
  }

  /// As many blocks as fit at once depends on the GPU, and on how much of it this process is given.
  cudaError_t launch_stages() {
    const auto* kernel = reinterpret_cast<const void*>(stages_kernel<Steps...>);
    void* argument = &stages_;
    cudaStream_t stream = executor().stream();
    const int most = architectures_of(kernel).source >= 60 ? most_grid_blocks : 1;
    const int wanted = lesser(ceil_div(largest_count_, 2 * grid_block_threads), most);
    for (auto blocks = static_cast<unsigned>(wanted); blocks > 1; blocks /= 2) {
      const cudaError_t error =
          cudaLaunchCooperativeKernel(kernel, blocks, grid_block_threads, &argument, 0, stream);
      if (error != cudaErrorCooperativeLaunchTooLarge && error != cudaErrorNotSupported) {
        return error;
      }
      static_cast<void>(cudaGetLastError());
    }
    return cudaLaunchKernel(kernel, 1, grid_block_threads, &argument, 0, stream);
  }

  CudaBackend plain_;
  Stages<Steps...> stages_{};
  GridSort sort_{};
  int next_place_ = 0;
  std::int32_t largest_count_ = 0;
};

}  // namespace cukeel::detail
