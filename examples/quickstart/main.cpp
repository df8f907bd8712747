// Runs one kernel of each family, checks it against a plain loop and times it.
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cukeel/neuron.hpp>
#include <cukeel/shift.hpp>
#include <cukeel/spmm.hpp>
#include <exception>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "array.hpp"
#include "scale.hpp"

namespace {

using cukeel::Executor;
using Output = cukeel::Span<float>;

constexpr cukeel::SignalShape shape{32, 512, 300};
constexpr std::int64_t signal_size = shape.batch * shape.neurons * shape.steps;

void require(const cukeel::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

// Multiples of 1/64, so that all the arithmetic below is exact.
std::vector<float> random_values(std::int64_t count) {
  std::mt19937 engine(count);
  std::uniform_int_distribution<int> steps(-64, 64);
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(steps(engine)) / 64;
  return values;
}

// `call` takes the output, where whatever it does not write stays NaN.
template <typename Call>
void check_and_time(const char* name, Executor executor, const std::vector<float>& expected,
                    Call call) {
  Array<float> result(executor, std::vector<float>(expected.size(), NAN));
  require(call(result.span()));
  if (result.read() != expected) throw std::runtime_error(std::string(name) + " is wrong");

  constexpr int calls = 10;
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < calls; ++i) require(call(result.span()));
  if (executor.is_cuda()) check(cudaDeviceSynchronize());
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  std::printf("  %-48s correct %10.1f us\n", name, time.count() / calls);
}

void run_neuron(Executor executor) {
  const std::vector<float> input = random_values(signal_size);
  std::vector<float> expected(signal_size);
  std::int64_t state = 0;
  for (std::int64_t i = 0; i < signal_size; ++i) {
    if (i % shape.steps == 0) state = 0;
    state = state * 3 / 4 + std::lround(2 * input[i] * cukeel::default_scale);
    expected[i] = static_cast<float>(state) / cukeel::default_scale;
  }

  Array<float> x(executor, input);
  Array<float> decay(executor, {1024});  // A quarter, in units of 1/4096.
  scale(executor.is_cuda(), x.span().data, signal_size, 2);
  const cukeel::LeakyIntegrator neuron{decay.span()};
  check_and_time("neuron  leaky_integrator, 32 x 512 x 300", executor, expected, [&](Output y) {
    return cukeel::leaky_integrator(executor, shape, neuron, x.span(), y);
  });
}

void run_shift(Executor executor) {
  constexpr int steps = 3;
  const std::vector<float> input = random_values(signal_size);
  std::vector<float> expected(signal_size);
  for (std::int64_t i = 0; i < signal_size; ++i) {
    if (i % shape.steps >= steps) expected[i] = input[i - steps];
  }

  Array<float> x(executor, input);
  check_and_time("shift   by 3 steps, 32 x 512 x 300", executor, expected, [&](Output y) {
    return cukeel::shift(executor, shape, cukeel::Shift{steps}, x.span(), y);
  });
}

void run_spmm(Executor executor) {
  constexpr std::int64_t nodes = 20000;
  constexpr std::int64_t degree = 16;
  constexpr std::int64_t features = 128;
  const std::vector<float> weights = random_values(nodes * degree);
  const std::vector<float> input = random_values(nodes * features);
  std::vector<std::int64_t> offsets{0};
  std::vector<std::int64_t> neighbours;
  std::vector<float> expected(nodes * features);
  for (std::int64_t row = 0; row < nodes; ++row) {
    for (std::int64_t k = 0; k < degree; ++k) {
      const std::int64_t column = (row * 7919 + k * k * 61) % nodes;
      neighbours.push_back(column);
      for (std::int64_t d = 0; d < features; ++d) {
        expected[row * features + d] += weights[row * degree + k] * input[column * features + d];
      }
    }
    offsets.push_back((row + 1) * degree);
  }

  Array<std::int64_t> row_offsets(executor, offsets);
  Array<std::int64_t> columns(executor, neighbours);
  cukeel::SparsePlan plan;
  require(plan.build(executor,
                     cukeel::SparsePattern::csr(nodes, nodes, row_offsets.span(), columns.span())));

  Array<float> values(executor, weights);
  Array<float> x(executor, input);
  Array<std::byte> workspace(
      executor,
      std::vector<std::byte>(cukeel::spmm_forward_workspace_bytes<float>(plan, features)));
  const cukeel::SpmmInputs<float> inputs{features, values.span(), x.span()};
  check_and_time(
      "spmm    20,000 nodes of degree 16, 128 features", executor, expected,
      [&](Output y) { return cukeel::spmm_forward(executor, plan, inputs, y, workspace.span()); });
}

Executor choose_executor() {
  cudaDeviceProp gpu{};
  if (const cudaError_t error = cudaGetDeviceProperties(&gpu, 0); error != cudaSuccess) {
    std::printf("Running on the CPU, as no GPU can be used (%s).\n", cudaGetErrorName(error));
    return Executor::cpu();
  }
  std::printf("Running on the GPU: %s (sm_%d%d).\n", gpu.name, gpu.major, gpu.minor);
  return Executor::cuda();
}

}  // namespace

int main() try {
  const Executor executor = choose_executor();
  run_neuron(executor);
  run_shift(executor);
  run_spmm(executor);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "quickstart: %s\n", error.what());
  return 1;
}
