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

 public:
  static constexpr int slot_count = batches * batch_steps;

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
      if (start > 0 && start % stretch_steps == 0 && call.checkpoints != nullptr) {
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
    const Call<Model>& call = walk_.call;
    const Group& group = walk_.group;
    int slot = slot_of(start);
    std::int64_t at = group.at(start);
    CUKEEL_NO_UNROLL
    for (int left = walk_.steps_from(start, batch_steps); left > 0;
         --left, at += call.layout.inner) {
      group.write(call.output, at, advance(group.unpack(walk_.slot(slot++))));
      CUKEEL_UNROLL
      for (int s = 0; s < Model::states; ++s) {
        if (void* sequence = call.arrays[s].sequence) group.write(sequence, at, values_[s]);
      }
    }
  }

  /// Returns the output.
  CUKEEL_HOST_DEVICE Quad advance(const Quad& x) {
    Quad output;
    CUKEEL_UNROLL
    for (int i = 0; i < quad; ++i) {
      typename Model::Variables own;
      CUKEEL_UNROLL
      for (int v = 0; v < Model::variables; ++v) own[v] = values_[v][i];
      output[i] = Model::advance(walk_.call.members, walk_.fire, x[i], own);
      CUKEEL_UNROLL
      for (int s = 0; s < Model::states; ++s) values_[s][i] = own[s];
    }
    return output;
  }

  Walk<Model, Stride> walk_;
  Array<Quad, Model::variables> values_{};
};

}  // namespace cukeel::detail
