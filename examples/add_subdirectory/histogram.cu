#include <thrust/copy.h>
#include <thrust/device_vector.h>

#include <stdexcept>

#include "histogram.hpp"

namespace {

__global__ void count_kernel(const unsigned char* bytes, std::size_t size, unsigned* counts) {
  for (std::size_t i = threadIdx.x; i < size; i += blockDim.x) atomicAdd(&counts[bytes[i]], 1U);
}

}  // namespace

bool has_gpu() {
  int gpus = 0;
  return cudaGetDeviceCount(&gpus) == cudaSuccess;
}

Histogram count_bytes(std::string_view text) {
  Histogram result{};
  const thrust::device_vector<unsigned char> bytes(text.begin(), text.end());
  thrust::device_vector<unsigned> counts(result.begin(), result.end());
  count_kernel<<<1, 256>>>(bytes.data().get(), bytes.size(), counts.data().get());
  if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(error));
  }
  thrust::copy(counts.begin(), counts.end(), result.begin());
  return result;
}
