// Captures a spiking network in a CUDA graph, and replays it on new inputs beside the CPU path.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <memory>
#include <stdexcept>

#include "cuda_support.hpp"
#include "network.hpp"

namespace {

using cukeel::Executor;
using CpuNetwork = Network<std::allocator>;

void run_on_cpu(CpuNetwork& network, unsigned trial) {
  network.draw_input(trial);
  network.run(Executor::cpu());
  const auto spikes = std::count_if(network.voltage().begin(), network.voltage().end(),
                                    [](float voltage) { return voltage >= threshold; });
  std::printf("trial %u: %td spikes\n", trial, spikes);
  // Such a network would agree with a GPU that did next to nothing.
  if (spikes == 0 || spikes == neurons * steps) throw std::runtime_error("the network is stuck");
}

}  // namespace

int main() try {
  CpuNetwork cpu(Executor::cpu());
  int gpus = 0;
  if (const cudaError_t error = cudaGetDeviceCount(&gpus); error != cudaSuccess) {
    std::printf("No GPU can be used (%s), so only the CPU path runs.\n", cudaGetErrorName(error));
    run_on_cpu(cpu, 1);
    return EXIT_SUCCESS;
  }

  Network<Managed> gpu(Executor::cuda());
  cudaStream_t stream = cudaStreamPerThread;  // The legacy default stream cannot be captured.
  const auto graph = capture(stream, [&] { gpu.run(Executor::cuda(stream)); });
  for (unsigned trial = 1; trial <= 3; ++trial) {
    gpu.draw_input(trial);
    check(cudaGraphLaunch(graph.get(), stream));
    check(cudaStreamSynchronize(stream));
    run_on_cpu(cpu, trial);
    if (!std::equal(cpu.voltage().begin(), cpu.voltage().end(), gpu.voltage().begin())) {
      throw std::runtime_error("the graph's voltages differ from the CPU's");
    }
  }
  std::puts("CUDA graph against the CPU path: correct");
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::fprintf(stderr, "spiking_network: %s\n", error.what());
  return EXIT_FAILURE;
}
