// What a group's two walks through time share. The CPU takes the same walks.
//
// A walk fetches several steps before it uses the first, which hides the memory's latency. They
// wait in the thread's slots, which on a GPU lie in shared memory.
#pragma once

#include <cstdint>
#include <cukeel/step.hpp>

#include "call.hpp"
#include "core/portable.hpp"
#include "group.cuh"
#include "random.hpp"

namespace cukeel::detail {

/// `Stride` is the distance between a thread's slots, where those of other threads lie.
template <typename Model, int Stride>
struct Walk {
  [[nodiscard]] CUKEEL_HOST_DEVICE int steps_from(std::int64_t start, int most) const {
    return static_cast<int>(lesser<std::int64_t>(call.layout.steps - start, most));
  }

  [[nodiscard]] CUKEEL_HOST_DEVICE Quad& slot(int index) const {
    const int offset = index * Stride;
    return slots[offset];
  }

  template <int MostSteps>
  CUKEEL_HOST_DEVICE void fetch(int first_slot, const void* sequence, std::int64_t start) const {
    group.fetch<MostSteps>(&slot(first_slot), Stride, sequence, group.at(start),
                           steps_from(start, MostSteps));
  }

  /// The latest step up to `step` whose states are given or kept.
  [[nodiscard]] CUKEEL_HOST_DEVICE std::int64_t kept_step(std::int64_t step) const {
    return step & -checkpoint_steps<Model>(call.dtype);
  }

  [[nodiscard]] CUKEEL_HOST_DEVICE float* checkpoint(std::int64_t step, int state) const {
    // Unsigned, the division becomes a shift.
    const auto count = static_cast<std::uint64_t>(step) /
                       static_cast<std::uint64_t>(checkpoint_steps<Model>(call.dtype));
    const std::int64_t index = (static_cast<std::int64_t>(count) - 1) * Model::states + state;
    return call.checkpoints + index * call.layout.outer * call.layout.inner;
  }

  /// A parameter, or a state's start.
  [[nodiscard]] CUKEEL_HOST_DEVICE Quad given(int variable) const {
    const VariableArrays& arrays = call.arrays[variable];
    if (arrays.each != nullptr) return group.read(arrays.each);
    const float value = arrays.shared != nullptr ? *arrays.shared : call.members.numbers[variable];
    return {{value, value, value, value}};
  }

  [[nodiscard]] CUKEEL_HOST_DEVICE bool has_sequences() const {
    bool has_any = false;
    CUKEEL_UNROLL
    for (int s = 0; s < Model::states; ++s) has_any |= call.arrays[s].sequence != nullptr;
    return has_any;
  }

  /// What each neuron's excess must reach. Both passes draw the same for a place in x.
  [[nodiscard]] CUKEEL_HOST_DEVICE Quad bars_from(std::int64_t at) const {
    Quad bars{};
    if (!fire.is_random()) return bars;
    CUKEEL_UNROLL
    for (int i = 0; i < quad; ++i) bars[i] = uniform(call.seed, at + i);
    return bars;
  }

  /// Takes the group's neurons over a step side by side, and returns the output.
  CUKEEL_HOST_DEVICE Quad advance(std::int64_t step, const Quad& x, const Quad& bars,
                                  List<Quad, Model::variables>& values) const {
    Quad output;
    CUKEEL_UNROLL
    for (int i = 0; i < quad; ++i) {
      typename Model::Variables own;
      CUKEEL_UNROLL
      for (int v = 0; v < Model::variables; ++v) own[v] = values[v][i];
      output[i] = Model::advance(call.members, {step, x[i], fire.with_bar(bars[i])}, own);
      CUKEEL_UNROLL
      for (int s = 0; s < Model::states; ++s) values[s][i] = own[s];
    }
    return output;
  }

  const Call<Model>& call;
  const step::Surrogate& fire;
  Group group;
  Quad* slots;
};

}  // namespace cukeel::detail
