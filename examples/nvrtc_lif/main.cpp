// Compiles lif.cu for this machine's GPU, runs it, and checks it against the CPU.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cukeel/runtime.hpp>
#include <embedded/lif_cu.hpp>
#include <memory>
#include <random>
#include <stdexcept>

#include "lif_parameters.hpp"

namespace {

constexpr int no_gpu = 77;  // CTest shows this exit status as Skipped.
constexpr unsigned steps = 50;
constexpr unsigned neurons = 1000;

void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

void check(const cukeel::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

template <typename Real>
struct Activity {
  std::array<Real, std::size_t{steps} * neurons> current;
  std::array<Real, std::size_t{steps} * neurons> spikes;
  std::array<Real, neurons> potential;
};

template <typename Real>
void run_on_cpu(const LifParameters<Real>& parameters, bool soft_reset, Activity<Real>& activity) {
  for (std::size_t at = 0; at < activity.current.size(); ++at) {
    Real& v = activity.potential[at % neurons];
    v += (activity.current[at] - v) / parameters.tau;
    if (v < parameters.threshold) continue;
    activity.spikes[at] = 1;
    v = soft_reset ? v - parameters.threshold : 0;
  }
}

template <typename Real>
bool agrees_with_cpu(const cukeel::Module& module, const char* name, bool soft_reset) {
  const LifParameters<Real> parameters{steps, neurons, 3, 1};
  const auto cpu = std::make_unique<Activity<Real>>();
  std::mt19937 generator(1);  // NOLINT(bugprone-random-generator-seed): runs are to be alike.
  std::uniform_real_distribution<Real> strength(0, 3);
  for (Real& value : cpu->current) value = strength(generator);

  void* memory = nullptr;
  check(cudaMallocManaged(&memory, sizeof *cpu));
  const std::shared_ptr<Activity<Real>> gpu(new (memory) Activity<Real>(*cpu), cudaFree);
  auto& [current, spikes, potential] = *gpu;

  cukeel::Kernel kernel;
  check(module.find(name, kernel));
  constexpr unsigned block = 128;
  constexpr unsigned grid = (neurons + block - 1) / block;
  check(kernel.launch({grid, block}, parameters, current.data(), spikes.data(), potential.data()));
  check(cudaDeviceSynchronize());
  run_on_cpu(parameters, soft_reset, *cpu);

  // Both sides round every operation alike, so they must be equal. NaN never is.
  const bool correct = spikes == cpu->spikes && potential == cpu->potential;
  std::printf("%-11s %s reset, %s: %td spikes, %s\n", name, soft_reset ? "soft" : "hard",
              module.from_cache() ? "from the cache" : "compiled now",
              std::count(spikes.begin(), spikes.end(), 1), correct ? "correct" : "WRONG");
  return correct;
}

}  // namespace

int main() try {
  bool correct = true;
  for (const bool soft_reset : {false, true}) {
    cukeel::Module module;
    const cukeel::Status status =
        module.load(embedded::lif_cu, {soft_reset ? "-DSOFT_RESET=1" : "-DSOFT_RESET=0"});
    if (!status.ok()) {
      std::fprintf(stderr, "%s\n%s", status.message(), module.log().c_str());
      return status.code() == cukeel::StatusCode::no_device ? no_gpu : 1;
    }
    correct &= agrees_with_cpu<float>(module, "lif<float>", soft_reset);
    correct &= agrees_with_cpu<double>(module, "lif<double>", soft_reset);
  }
  return correct ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
