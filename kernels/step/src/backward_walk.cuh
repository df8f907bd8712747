// The backward pass of one group. Its neurons take a stretch in turn: forward from its start,
// leaving each step's slopes in registers, and then back.
#pragma once

#include <cstdint>

#include "random.hpp"
#include "walk.cuh"

namespace cukeel::detail {

/// A call that has no checkpoints may be given a shorter stretch than the forward pass's.
template <typename Model, int Stride, int StretchSteps = stretch_steps>
class BackwardWalk {
  static constexpr int grad_output_slots = 0;
  static constexpr int value_slots = StretchSteps;
  static constexpr int grad_slots = value_slots + Model::variables;
  /// One for each step from the checkpoint on. The gradient of x takes the place of x.
  static constexpr int kept_x_slots = grad_slots + Model::variables;
  static constexpr bool has_checkpoints = StretchSteps == stretch_steps;
  /// Whether a stretch may start after its checkpoint.
  static constexpr bool may_catch_up =
      has_checkpoints && checkpoint_steps<Model>(Dtype::float32) > stretch_steps;

 public:
  static constexpr int most_slots =
      kept_x_slots + (may_catch_up ? checkpoint_steps<Model>(Dtype::float32) : StretchSteps);
  static constexpr int slots_for(Dtype dtype, std::int64_t steps) {
    return kept_x_slots + (steps > StretchSteps ? checkpoint_steps<Model>(dtype) : StretchSteps);
  }

  CUKEEL_HOST_DEVICE explicit BackwardWalk(const Walk<Model, Stride>& walk) : walk_(walk) {}

  CUKEEL_HOST_DEVICE void run() {
    const Call<Model>& call = walk_.call;
    CUKEEL_UNROLL
    for (int v = 0; v < Model::variables; ++v) {
      const float* final = call.arrays[v].final;
      walk_.slot(grad_slots + v) = final != nullptr ? walk_.group.read(final) : Quad{};
      if (v >= Model::states) walk_.slot(value_slots + v) = walk_.given(v);
    }
    CUKEEL_NO_UNROLL
    for (start_ = (call.layout.steps - 1) / StretchSteps * StretchSteps; start_ >= 0;
         start_ -= StretchSteps) {
      steps_ = walk_.steps_from(start_, StretchSteps);
      if (steps_ > 0) take_stretch();
    }
    CUKEEL_UNROLL
    for (int v = 0; v < Model::variables; ++v) {
      if (float* grad = call.arrays[v].grad) walk_.group.write(grad, walk_.slot(grad_slots + v));
    }
  }

 private:
  using Variables = typename Model::Variables;
  /// The usual call takes so many steps at a time, with no branch.
  static constexpr int run_steps = StretchSteps / 2;
  using Run = Array<typename Model::Slopes, run_steps>;
  static constexpr int unrolled_steps = Model::is_small ? run_steps : 1;

  CUKEEL_HOST_DEVICE void take_stretch() {
    fill_slots();
    take_neurons();
    if (!walk_.group.is_packed()) return write_grad_x<1>(walk_.group);
    walk_.group.with_known_dtype([&](const Group& group) { write_grad_x<StretchSteps>(group); });
  }

  template <int UsualSteps>
  CUKEEL_HOST_DEVICE void write_grad_x(const Group& group) const {
    std::int64_t at = group.at(start_);
    for_each_step<UsualSteps>(steps_, [&](int t) {
      group.write(walk_.call.grad_x, at, walk_.slot(x_slots_ + t));
      at += walk_.call.layout.inner;
    });
  }

  CUKEEL_HOST_DEVICE void fill_slots() {
    const Group& group = walk_.group;
    const std::int64_t kept = has_checkpoints ? walk_.kept_step(start_) : 0;
    x_slots_ = kept_x_slots + (may_catch_up ? static_cast<int>(start_ - kept) : 0);
    // The last stretch before a checkpoint fetches x for the one before it too.
    const std::int64_t end = start_ + StretchSteps;
    if (!may_catch_up || end >= walk_.call.layout.steps || end == walk_.kept_step(end)) {
      CUKEEL_NO_UNROLL
      for (int from = kept_x_slots; from <= x_slots_; from += StretchSteps) {
        walk_.template fetch<StretchSteps>(from, walk_.call.x, kept + (from - kept_x_slots));
      }
    }
    walk_.template fetch<StretchSteps>(grad_output_slots, walk_.call.output, start_);
    List<Quad, Model::variables> values;
    CUKEEL_UNROLL
    for (int s = 0; s < Model::states; ++s) {
      values[s] = kept == 0 ? walk_.given(s) : group.read(walk_.checkpoint(kept, s));
    }
    wait_for_copies();
    if (may_catch_up && x_slots_ != kept_x_slots) catch_up(kept, values);
    CUKEEL_UNROLL
    for (int s = 0; s < Model::states; ++s) walk_.slot(value_slots + s) = values[s];
    if (group.fetches_floats()) return;
    group.with_known_dtype([&](const Group& known) {
      for_each_step<StretchSteps>(steps_, [&](int t) {
        walk_.slot(x_slots_ + t) = known.unpack(walk_.slot(x_slots_ + t));
        walk_.slot(grad_output_slots + t) = known.unpack(walk_.slot(grad_output_slots + t));
      });
    });
  }

  /// Moves the states from the checkpoint to the start of the stretch.
  CUKEEL_HOST_DEVICE void catch_up(std::int64_t kept, List<Quad, Model::variables>& values) const {
    CUKEEL_UNROLL
    for (int v = Model::states; v < Model::variables; ++v) values[v] = walk_.slot(value_slots + v);
    CUKEEL_NO_UNROLL
    for (int t = 0; t < StretchSteps; ++t) {
      const Quad bars = walk_.bars_from(walk_.group.at(kept + t));
      walk_.advance(kept + t, walk_.slot(kept_x_slots + t), bars, values);
    }
  }

  CUKEEL_HOST_DEVICE void take_neurons() const {
#ifdef __CUDA_ARCH__
    // The usual call gets copies of the code, in which no step has a branch.
    if constexpr (Model::is_small && run_steps > 1) {
      if (walk_.fire.is_closed() && !walk_.has_sequences()) {
        pad_last_run();
        return walk_.fire.with_known_formula(
            [&](const step::Surrogate& known) { take_neurons(true, known); });
      }
    }
#endif
    take_neurons(false, walk_.fire);
  }

  /// The usual call computes whole runs, and drops the slopes of the steps past the end.
  CUKEEL_HOST_DEVICE void pad_last_run() const {
    CUKEEL_NO_UNROLL
    for (int t = steps_; t % run_steps != 0; ++t) walk_.slot(x_slots_ + t) = {};
  }

  /// Lanes whose slots share a bank of shared memory start at different neurons.
  static CUKEEL_HOST_DEVICE unsigned first_neuron() {
#ifdef __CUDA_ARCH__
    return threadIdx.x / (warp_size / quad);
#else
    return 0;
#endif
  }

  CUKEEL_HOST_DEVICE void take_neurons(bool is_usual, const step::Surrogate& fire) const {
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
      const Run early = advance(is_usual, fire, neuron, 0, values);
      if (steps_ > run_steps) {
        retreat(advance(is_usual, fire, neuron, run_steps, values), is_usual, neuron, run_steps,
                grads);
      }
      retreat(early, is_usual, neuron, 0, grads);
      CUKEEL_UNROLL
      for (int v = 0; v < Model::variables; ++v) walk_.slot(grad_slots + v)[neuron] = grads[v];
    }
  }

  CUKEEL_HOST_DEVICE Run advance(bool is_usual, const step::Surrogate& fire, int neuron, int first,
                                 Variables& values) const {
    Run run;
    typename Model::Slopes latest;
    CUKEEL_UNROLL_BY(unrolled_steps)
    for (int t = 0; t < run_steps; ++t) {
      if (is_usual || t == 0 || first + t < steps_) {
        const std::int64_t step = start_ + first + t;
        const float x = walk_.slot(x_slots_ + first + t)[neuron];
        const float bar =
            fire.is_random() ? uniform(walk_.call.seed, walk_.group.at(step) + neuron) : 0;
        latest = Model::differentiate(walk_.call.members, {step, x, fire.with_bar(bar)}, values);
      }
      run[t] = latest;  // Even past the end, so that the compiler still knows which slopes are 0.
    }
    return run;
  }

  CUKEEL_HOST_DEVICE void retreat(const Run& run, bool is_usual, int neuron, int first,
                                  Variables& grads) const {
    CUKEEL_UNROLL_BY(unrolled_steps)
    for (int t = run_steps - 1; t >= 0; --t) {
      if (t > 0 && first + t >= steps_) continue;
      if (!is_usual && walk_.has_sequences()) add_from_sequences(neuron, first + t, grads);
      const float grad_output = walk_.slot(grad_output_slots + first + t)[neuron];
      walk_.slot(x_slots_ + first + t)[neuron] = Model::retreat(run[t], grad_output, grads);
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
  std::int64_t start_ = 0;
  int steps_ = 0;
  int x_slots_ = kept_x_slots;
};

}  // namespace cukeel::detail
