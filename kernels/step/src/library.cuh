// What a library of neurons exports. The source that cukeel_add_neuron() writes includes this.
#pragma once

#include <cstdint>
#include <cstring>
#include <cukeel/status.hpp>
#include <type_traits>

#include "backward_walk.cuh"
#include "call.hpp"
#include "core/launch.cuh"
#include "forward_walk.cuh"
#include "group.cuh"
#include "model.hpp"

namespace cukeel::detail {

constexpr int forward_threads = 128;
constexpr int backward_threads = 32;
/// So few steps hide the memory's latency only in a kernel of their own, which runs more threads.
constexpr int few_steps = 2;
constexpr int few_steps_threads = 64;

/// Whether a block's slots fit the shared memory that every GPU gives.
template <typename Own, int Threads>
constexpr bool fits = Own::most_slots * Threads * sizeof(Quad) <= std::size_t{48} * 1024;

template <typename Own, int Threads, typename Model>
__global__ void __launch_bounds__(Threads)
    walk_kernel(Call<Model> call, step::Surrogate fire, Grouping grouping) {
  extern __shared__ Quad slots[];
  const std::int64_t index = std::int64_t{blockIdx.x} * Threads + threadIdx.x;
  if (index >= grouping.count) return;
  Own({call, fire, Group(grouping, index), slots + threadIdx.x}).run();
}

template <typename Own, int Threads, typename Model>
Status launch_walks(const char* name, const Call<Model>& call, const step::Surrogate& fire,
                    const Grouping& grouping) {
  static_assert(fits<Own, Threads>);
  const auto blocks = static_cast<unsigned>(ceil_div<std::int64_t>(grouping.count, Threads));
  const std::size_t bytes = Own::slots_for(call.dtype, call.layout.steps) * Threads * sizeof(Quad);
  return launch(name, walk_kernel<Own, Threads, Model>, {blocks, Threads, bytes}, call.stream, call,
                fire, grouping);
}

template <typename Model, bool IsBackward>
Status launch_pass(const char* name, const Call<Model>& call, const step::Surrogate& fire,
                   const Grouping& grouping) {
  if constexpr (!IsBackward) {
    using Own = ForwardWalk<Model, forward_threads>;
    return launch_walks<Own, forward_threads>(name, call, fire, grouping);
  } else {
    using Short = BackwardWalk<Model, few_steps_threads, few_steps>;
    if constexpr (Model::is_small && fits<Short, few_steps_threads>) {
      if (call.layout.steps <= few_steps) {
        return launch_walks<Short, few_steps_threads>(name, call, fire, grouping);
      }
    }
    using Own = BackwardWalk<Model, backward_threads>;
    return launch_walks<Own, backward_threads>(name, call, fire, grouping);
  }
}

template <typename Model>
bool are_arrays_aligned(const Call<Model>& call) {
  std::uintptr_t bits = 0;
  const auto add = [&](auto... arrays) {
    bits |= (reinterpret_cast<std::uintptr_t>(arrays) | ...);
  };
  add(call.x, call.output, call.grad_x, call.checkpoints);
  for (const auto& each : call.arrays.items) add(each.each, each.grad, each.final, each.sequence);
  return bits % sizeof(Quad) == 0;
}

template <typename Model, bool IsBackward>
Status run_pass(const char* name, const Call<Model>& call) {
  const step::Surrogate fire(call.surrogate, call.surrogate_arguments[0],
                             call.surrogate_arguments[1]);
  const Grouping grouping(call.layout, call.dtype, are_arrays_aligned(call));
  if (call.is_on_gpu != 0 && grouping.count > 0) {
    return launch_pass<Model, IsBackward>(name, call, fire, grouping);
  }
  using Own = std::conditional_t<IsBackward, BackwardWalk<Model, 1>, ForwardWalk<Model, 1>>;
  Array<Quad, Own::most_slots> slots{};
  for (std::int64_t index = 0; index < grouping.count; ++index) {
    Own({call, fire, Group(grouping, index), slots.items}).run();
  }
  return {};
}

/// Returns null, or a message that lasts until the thread's next call.
template <typename Model, bool IsBackward>
const char* run_packed(const char* name, const void* packed) {
  Call<Model> call;
  std::memcpy(&call, packed, sizeof call);
  thread_local Status status;
  status = run_pass<Model, IsBackward>(name, call);
  return status.ok() ? nullptr : status.message();
}

/// python/binding.py mirrors this. One with no name ends a library's list.
struct NeuronEntry {
  const char *name, *states, *parameters, *constants, *tables;
  std::int64_t call_bytes;
  Array<std::int32_t, 3> checkpoint_steps;  ///< For each Dtype.
  void (*write_defaults)(float* members);
  const char* (*forward)(const char* name, const void* call);
  const char* (*backward)(const char* name, const void* call);
};

template <template <typename> class Neuron>
constexpr NeuronEntry entry_of(const char* name) {
  using Own = Model<Neuron>;
  using Plain = typename Own::Plain;
  return {name,
          Plain::state_names,
          Plain::parameter_names,
          Plain::constant_names,
          Plain::table_names,
          sizeof(Call<Own>),
          {checkpoint_steps<Own>(Dtype::float32), checkpoint_steps<Own>(Dtype::float16),
           checkpoint_steps<Own>(Dtype::bfloat16)},
          Own::write_defaults,
          run_packed<Own, false>,
          run_packed<Own, true>};
}

}  // namespace cukeel::detail
