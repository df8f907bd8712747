// Runs a 3D convolution and its transpose through cuDNN, in float and half, against the CPU.
#include <cuda_fp16.h>
#include <cuda_runtime_api.h>

#include <cstdio>
#include <random>

#include "convolution.hpp"
#include "reference.hpp"

namespace {

constexpr int no_gpu = 77;  // CTest shows this exit status as Skipped.

struct Precision {
  const char* name;
  cudnnDataType_t type;
  double tolerance;
};

void check_cuda(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

/// Memory that both the CPU and the GPU can use.
template <typename T>
std::shared_ptr<T> allocate(std::size_t count) {
  void* memory = nullptr;
  if (count > 0) check_cuda(cudaMallocManaged(&memory, count * sizeof(T)));
  return {static_cast<T*>(memory), cudaFree};
}

template <typename T>
std::shared_ptr<T> upload(const std::vector<double>& values) {
  std::shared_ptr<T> array = allocate<T>(values.size());
  std::copy(values.begin(), values.end(), array.get());
  return array;
}

/// Values that T holds exactly, so that both sides start from the same numbers.
template <typename T>
std::vector<double> random_values(const Shape& shape, unsigned seed) {
  std::mt19937 generator(seed);
  std::uniform_real_distribution<float> uniform(-1, 1);
  std::vector<double> values(size_of(shape));
  for (double& value : values) value = static_cast<float>(T(uniform(generator)));
  return values;
}

template <typename T>
bool agrees_with_cpu(cudnnHandle_t cudnn, const Problem& problem, Direction direction,
                     const Precision& precision) {
  const auto input = random_values<T>(problem.input(direction), 1);
  const auto weights = random_values<T>(problem.weights, 2);
  const auto expected = convolve_on_cpu(problem, direction, input, weights);

  const Convolution convolution(cudnn, problem, direction, precision.type);
  const auto device_input = upload<T>(input);
  const auto device_weights = upload<T>(weights);
  // Whatever cuDNN does not write stays NaN, and fails.
  const auto output = upload<T>(std::vector<double>(expected.size(), NAN));
  const auto workspace = allocate<std::byte>(convolution.workspace_bytes());
  convolution.run(device_input.get(), device_weights.get(), output.get(), workspace.get());
  check_cuda(cudaDeviceSynchronize());

  const double error = relative_error({output.get(), output.get() + expected.size()}, expected);
  const bool correct = error <= precision.tolerance;
  std::printf("%-10s %-5s error %.1e, %s\n",
              direction == Direction::forward ? "forward" : "transposed", precision.name, error,
              correct ? "correct" : "WRONG");
  return correct;
}

}  // namespace

int main() try {
  std::printf("cuDNN %zu\n", cudnnGetVersion());
  int gpus = 0;
  if (const cudaError_t error = cudaGetDeviceCount(&gpus); error != cudaSuccess) {
    std::fprintf(stderr, "No usable GPU or driver: %s\n", cudaGetErrorString(error));
    return no_gpu;
  }

  cudnnHandle_t cudnn = nullptr;
  check(cudnnCreate(&cudnn));
  const std::unique_ptr<cudnnContext, decltype(&cudnnDestroy)> owner(cudnn, cudnnDestroy);

  // No two axes are alike, so none can be mistaken for another.
  const Problem problem{{2, 8, 7, 10, 13}, {16, 8, 2, 3, 4}, {1, 2, 3}, {0, 1, 2}, {2, 1, 1}};
  bool correct = true;
  for (const Direction direction : {Direction::forward, Direction::transposed}) {
    correct &= agrees_with_cpu<float>(cudnn, problem, direction, {"float", CUDNN_DATA_FLOAT, 1e-5});
    correct &= agrees_with_cpu<__half>(cudnn, problem, direction, {"half", CUDNN_DATA_HALF, 1e-3});
  }
  return correct ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
