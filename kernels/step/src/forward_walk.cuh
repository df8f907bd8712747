// The forward pass of one group, whose neurons take each step side by side.
#pragma once

#include <cstdint>

#include "walk.cuh"

namespace cukeel::detail {

template <typename Model, int Stride>
class ForwardWalk {
 public:
  static constexpr int slot_count = stretch_steps;

  CUKEEL_HOST_DEVICE explicit ForwardWalk(const Walk<Model, Stride>& walk) : walk_(walk) {}

  CUKEEL_HOST_DEVICE void run() {
    const Call<Model>& call = walk_.call;
    const Group& group = walk_.group;
    std::int64_t at = group.at(0);
    CUKEEL_NO_UNROLL
    for (std::int64_t start = 0; start == 0 || start < call.layout.steps; start += stretch_steps) {
      walk_.fetch(0, call.x, start);
      if (start == 0) {
        CUKEEL_UNROLL
        for (int v = 0; v < Model::variables; ++v) values_[v] = walk_.given(v);
      } else if (call.checkpoints != nullptr) {
        CUKEEL_UNROLL
        for (int s = 0; s < Model::states; ++s) group.write(walk_.checkpoint(start, s), values_[s]);
      }
      wait_for_copies();
      const int steps = walk_.steps_from(start);
      CUKEEL_NO_UNROLL
      for (int t = 0; t < steps; ++t, at += call.layout.inner) {
        group.write(call.output, at, advance(group.unpack(walk_.slot(t))));
        CUKEEL_UNROLL
        for (int s = 0; s < Model::states; ++s) {
          if (void* sequence = call.arrays[s].sequence) group.write(sequence, at, values_[s]);
        }
      }
    }
    CUKEEL_UNROLL
    for (int s = 0; s < Model::states; ++s) {
      if (float* final = call.arrays[s].final) group.write(final, values_[s]);
    }
  }

 private:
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
