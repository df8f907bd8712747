#pragma once

// What cudaStream_t points to. Declaring it here keeps CUDA's headers out of the public ones.
struct CUstream_st;

namespace cukeel {

/// Where an operation runs, and so where its arrays must live: on the CPU or on a CUDA stream.
class Executor {
 public:
  /// The operation has finished when its call returns.
  static constexpr Executor cpu() { return {false, nullptr}; }

  /// The operation is queued on `stream`, which belongs to the current device.
  static constexpr Executor cuda(CUstream_st* stream = nullptr) { return {true, stream}; }

  [[nodiscard]] constexpr bool is_cuda() const { return is_cuda_; }
  [[nodiscard]] constexpr CUstream_st* stream() const { return stream_; }

 private:
  constexpr Executor(bool is_cuda, CUstream_st* stream) : is_cuda_(is_cuda), stream_(stream) {}

  bool is_cuda_;
  CUstream_st* stream_;
};

}  // namespace cukeel
