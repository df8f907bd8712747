#pragma once

// What cudaStream_t points to. Declaring it here keeps CUDA's headers out of the public ones.
struct CUstream_st;

namespace cukeel {

/// Where an operation runs, and so where its arrays must live: on the CPU or on a CUDA stream.
class Executor {
 public:
  /// The operation has finished when its call returns. It uses at most `threads` threads, the
  /// caller's included; unless that is positive, at most one for each core.
  static constexpr Executor cpu(int threads = 0) { return {false, threads, nullptr}; }

  /// The operation is queued on `stream`, which belongs to the current device.
  static constexpr Executor cuda(CUstream_st* stream = nullptr) { return {true, 0, stream}; }

  /// For a caller who knows that every array is on the device, as a framework does. An operation
  /// then does not ask the driver about each.
  [[nodiscard]] constexpr Executor trusting_arrays() const {
    Executor trusting = *this;
    trusting.trusts_arrays_ = true;
    return trusting;
  }

  [[nodiscard]] constexpr bool trusts_arrays() const { return trusts_arrays_; }
  [[nodiscard]] constexpr bool is_cuda() const { return is_cuda_; }
  [[nodiscard]] constexpr int threads() const { return threads_; }
  [[nodiscard]] constexpr CUstream_st* stream() const { return stream_; }

 private:
  constexpr Executor(bool is_cuda, int threads, CUstream_st* stream)
      : is_cuda_(is_cuda), threads_(threads), stream_(stream) {}

  bool is_cuda_;
  bool trusts_arrays_ = false;
  int threads_;
  CUstream_st* stream_;
};

}  // namespace cukeel
