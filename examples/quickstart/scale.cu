// A kernel of the project's own, beside the ones that cukeel ships.
#include <stdexcept>

#include "scale.hpp"

namespace {

__global__ void scale_kernel(float* values, std::int64_t count, float factor) {
  const std::int64_t index = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < count) values[index] *= factor;
}

}  // namespace

void scale(bool on_gpu, float* values, std::int64_t count, float factor) {
  if (!on_gpu) {
    for (std::int64_t index = 0; index < count; ++index) values[index] *= factor;
    return;
  }
  constexpr unsigned threads = 256;
  const auto blocks = static_cast<unsigned>(count / threads + 1);
  scale_kernel<<<blocks, threads>>>(values, count, factor);
  if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(error));
  }
}
