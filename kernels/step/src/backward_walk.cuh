// The backward pass of one group. Its neurons take a stretch in turn: forward from the checkpoint,
// leaving each step's slopes in registers, and then back. So each step is computed only once.
#pragma once

#include <cstdint>

#include "walk.cuh"

namespace cukeel::detail {

template <typename Model, int Stride>
class BackwardWalk {
  // The gradient of x takes the place of x.
  static constexpr int x_slots = 0;
  static constexpr int grad_output_slots = stretch_steps;
  static constexpr int value_slots = 2 * stretch_steps;
  static constexpr int grad_slots = value_slots + Model::variables;

 public:
  static constexpr int slot_count = grad_slots + Model::variables;

  CUKEEL_HOST_DEVICE explicit BackwardWalk(const Walk<Model, Stride>& walk) : walk_(walk) {}

  CUKEEL_HOST_DEVICE void run() {
    const Call<Model>& call = walk_.call;
    CUKEEL_UNROLL
    for (int v = 0; v < Model::variables; ++v) {
      const float* final = call.arrays[v].final;
      walk_.slot(grad_slots + v) = final != nullptr ? walk_.group.read(final) : Quad{};
      if (v >= Model::states) walk_.slot(value_slots + v) = walk_.given(v);
      has_sequences_ |= call.arrays[v].sequence != nullptr;
    }
    CUKEEL_NO_UNROLL
    for (start_ = (call.layout.steps - 1) / stretch_steps * stretch_steps; start_ >= 0;
         start_ -= stretch_steps) {
      steps_ = walk_.steps_from(start_, stretch_steps);
      if (steps_ > 0) take_stretch();
    }
    CUKEEL_UNROLL
    for (int v = 0; v < Model::variables; ++v) {
      if (float* grad = call.arrays[v].grad) walk_.group.write(grad, walk_.slot(grad_slots + v));
    }
  }

 private:
  using Variables = typename Model::Variables;
  /// Steps are taken so many at a time, with no branch. Those past the end count for nothing.
  static constexpr int run_steps = stretch_steps / 2;
  using Run = Array<typename Model::Slopes, run_steps>;
  /// Otherwise the slopes do not fit in registers, and each copy of a step is slow to compile.
  static constexpr bool is_small = (Model::states + 1) * (Model::variables + 1) <= 32;
  static constexpr int unrolled_steps = is_small ? run_steps : 1;

  CUKEEL_HOST_DEVICE void take_stretch() {
    fill_slots();
    take_neurons();
    std::int64_t at = walk_.group.at(start_);
    CUKEEL_NO_UNROLL
    for (int t = 0; t < steps_; ++t, at += walk_.call.layout.inner) {
      walk_.group.write(walk_.call.grad_x, at, walk_.slot(x_slots + t));
    }
  }

  CUKEEL_HOST_DEVICE void fill_slots() const {
    const Group& group = walk_.group;
    walk_.template fetch<stretch_steps>(x_slots, walk_.call.x, start_);
    walk_.template fetch<stretch_steps>(grad_output_slots, walk_.call.output, start_);
    Array<Quad, Model::states> states;
    CUKEEL_UNROLL
    for (int s = 0; s < Model::states; ++s) {
      states[s] = start_ == 0 ? walk_.given(s) : group.read(walk_.checkpoint(start_, s));
    }
    CUKEEL_UNROLL
    for (int s = 0; s < Model::states; ++s) walk_.slot(value_slots + s) = states[s];
    for (int t = steps_; t % run_steps != 0; ++t) walk_.slot(x_slots + t) = Quad{};
    wait_for_copies();
    if (group.fetches_floats()) return;
    CUKEEL_NO_UNROLL
    for (int t = 0; t < steps_; ++t) {
      walk_.slot(x_slots + t) = group.unpack(walk_.slot(x_slots + t));
      walk_.slot(grad_output_slots + t) = group.unpack(walk_.slot(grad_output_slots + t));
    }
  }

  CUKEEL_HOST_DEVICE void take_neurons() const {
#ifdef __CUDA_ARCH__
    // The usual call gets a copy of the code, in which no step has a branch.
    if constexpr (is_small) {
      if (walk_.fire.is_plain() && !has_sequences_ && steps_ % run_steps == 0) {
        return take_neurons(walk_.fire.as_plain(), true);
      }
    }
#endif
    take_neurons(walk_.fire, false);
  }

  /// Lanes whose slots share a bank of shared memory start at different neurons.
  static CUKEEL_HOST_DEVICE unsigned first_neuron() {
#ifdef __CUDA_ARCH__
    return threadIdx.x / (warp_size / quad);
#else
    return 0;
#endif
  }

  CUKEEL_HOST_DEVICE void take_neurons(const step::Surrogate& fire, bool is_usual) const {
    CUKEEL_NO_UNROLL
    for (unsigned turn = 0; turn < quad; ++turn) {
      const auto neuron = static_cast<int>((turn + first_neuron()) % quad);
      Variables values;
      Variables grads;
      CUKEEL_UNROLL
      for (int v = 0; v < Model::variables; ++v) {
        values[v] = walk_.slot(value_slots + v)[neuron];
        grads[v] = walk_.slot(grad_slots + v)[neuron];
      }
      const Run early = advance(fire, neuron, 0, values);
      if (steps_ > run_steps) {
        retreat(advance(fire, neuron, run_steps, values), neuron, run_steps, is_usual, grads);
      }
      retreat(early, neuron, 0, is_usual, grads);
      CUKEEL_UNROLL
      for (int v = 0; v < Model::variables; ++v) walk_.slot(grad_slots + v)[neuron] = grads[v];
    }
  }

  CUKEEL_HOST_DEVICE Run advance(const step::Surrogate& fire, int neuron, int first,
                                 Variables& values) const {
    Run run;
    CUKEEL_UNROLL_BY(unrolled_steps)
    for (int t = 0; t < run_steps; ++t) {
      const float x = walk_.slot(x_slots + first + t)[neuron];
      run[t] = Model::differentiate(walk_.call.members, fire, x, values);
    }
    return run;
  }

  CUKEEL_HOST_DEVICE void retreat(const Run& run, int neuron, int first, bool is_usual,
                                  Variables& grads) const {
    CUKEEL_UNROLL_BY(unrolled_steps)
    for (int t = run_steps - 1; t >= 0; --t) {
      const bool exists = is_usual || t == 0 || first + t < steps_;
      if (!is_usual && exists) add_from_sequences(neuron, first + t, grads);
      Variables before = grads;
      const float grad_output = walk_.slot(grad_output_slots + first + t)[neuron];
      walk_.slot(x_slots + first + t)[neuron] = Model::retreat(run[t], grad_output, before);
      CUKEEL_UNROLL
      for (int v = 0; v < Model::variables; ++v) grads[v] = exists ? before[v] : grads[v];
    }
  }

  CUKEEL_HOST_DEVICE void add_from_sequences(int neuron, int step, Variables& grads) const {
    CUKEEL_UNROLL
    for (int s = 0; s < Model::states; ++s) {
      if (const void* sequence = walk_.call.arrays[s].sequence) {
        grads[s] += walk_.group.read_one(sequence, walk_.group.at(start_ + step), neuron);
      }
    }
  }

  Walk<Model, Stride> walk_;
  bool has_sequences_ = false;
  std::int64_t start_ = 0;
  int steps_ = 0;
};

}  // namespace cukeel::detail
