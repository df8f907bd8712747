// The forward pass of one group, whose neurons take each step side by side.
#pragma once

#include <cstdint>

#include "walk.cuh"

namespace cukeel::detail {

template <typename Model, int Stride>
class ForwardWalk {
  // While a batch of steps is taken, the next is on its way.
  static constexpr int batch_steps = 4;
  static constexpr int batches = 2;
  static constexpr int slot_count = batches * batch_steps;

 public:
  static constexpr int most_slots = slot_count;
  static constexpr int slots_for(Dtype /*dtype*/, std::int64_t /*steps*/) { return slot_count; }

  CUKEEL_HOST_DEVICE explicit ForwardWalk(const Walk<Model, Stride>& walk) : walk_(walk) {}

  CUKEEL_HOST_DEVICE void run() {
    const Call<Model>& call = walk_.call;
    const Group& group = walk_.group;
    CUKEEL_NO_UNROLL
    for (int start = 0; start < slot_count; start += batch_steps) fetch(start);
    CUKEEL_UNROLL
    for (int v = 0; v < Model::variables; ++v) values_[v] = walk_.given(v);
    CUKEEL_NO_UNROLL
    for (std::int64_t start = 0; start < call.layout.steps; start += batch_steps) {
      if (start > 0 && start == walk_.kept_step(start) && call.checkpoints != nullptr) {
        CUKEEL_UNROLL
        for (int s = 0; s < Model::states; ++s) group.write(walk_.checkpoint(start, s), values_[s]);
      }
      wait_for_batches_except<batches - 1>();
      take_batch(start);
      fetch(start + slot_count);
    }
    CUKEEL_UNROLL
    for (int s = 0; s < Model::states; ++s) {
      if (float* final = call.arrays[s].final) group.write(final, values_[s]);
    }
  }

 private:
  static CUKEEL_HOST_DEVICE int slot_of(std::int64_t step) {
    return static_cast<int>(step & (slot_count - 1));
  }

  CUKEEL_HOST_DEVICE void fetch(std::int64_t start) const {
    if (start < walk_.call.layout.steps) {
      walk_.template fetch<batch_steps>(slot_of(start), walk_.call.x, start);
    }
    end_batch();
  }

  CUKEEL_HOST_DEVICE void take_batch(std::int64_t start) {
#ifdef __CUDA_ARCH__
    // The usual call gets copies of the code, in which no step has a branch.
    if (walk_.group.is_packed() && !walk_.fire.is_random() && !walk_.has_sequences()) {
      return walk_.group.with_known_dtype(
          [&](const Group& known) { take_batch(known, start, true); });
    }
#endif
    take_batch(walk_.group, start, false);
  }

  CUKEEL_HOST_DEVICE void take_batch(const Group& group, std::int64_t start, bool is_usual) {
    const Call<Model>& call = walk_.call;
    const int steps = walk_.steps_from(start, batch_steps);
    std::int64_t at = group.at(start);
    CUKEEL_NO_UNROLL
    for (int t = 0; t < steps; ++t, at += call.layout.inner) {
      const Quad x = group.unpack(walk_.slot(slot_of(start) + t));
      const Quad bars = is_usual ? Quad{} : walk_.bars_from(at);
      group.write(call.output, at, walk_.advance(start + t, x, bars, values_));
      if (is_usual) continue;
      CUKEEL_UNROLL
      for (int s = 0; s < Model::states; ++s) {
        if (void* sequence = call.arrays[s].sequence) group.write(sequence, at, values_[s]);
      }
    }
  }

  Walk<Model, Stride> walk_;
  List<Quad, Model::variables> values_{};
};

}  // namespace cukeel::detail
