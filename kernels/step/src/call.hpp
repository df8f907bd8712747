// The arguments of one pass, as python/binding.py packs them. The two are built together, so this
// layout is private, and the binding has checked every size.
#pragma once

#include <cstdint>
#include <cukeel/executor.hpp>
#include <cukeel/step/surrogate.hpp>

#include "core/portable.hpp"

namespace cukeel::detail {

enum class Dtype : std::int32_t { float32, float16, bfloat16 };

/// The backward pass holds the slopes of so many steps at a time.
constexpr int stretch_steps = 8;

/// The forward pass keeps the states once for so many steps, and the backward pass computes those
/// between again. Computing a stretch twice pays only where several states would be kept, and only
/// float32 leaves the time for it.
template <typename Model>
CUKEEL_HOST_DEVICE constexpr int checkpoint_steps(Dtype dtype) {
  return Model::states > 1 && dtype == Dtype::float32 ? 2 * stretch_steps : stretch_steps;
}

/// A sequence lies in memory as [outer, steps, inner], and an array of floats as [outer, inner].
struct Layout {
  std::int64_t outer, steps, inner;
};

/// Any of these may be null.
struct VariableArrays {
  const float* each;    ///< A value for each neuron: a parameter, or a state's start.
  const float* shared;  ///< One value for all. With neither, `Members::numbers` has it.
  float* grad;          ///< Backward: the gradient for each neuron.
  float* final;         ///< A state after the last step, or in the backward pass its gradient.
  void* sequence;       ///< A state after each step, or in the backward pass its gradient.
};

template <typename Model>
struct Call {
  Layout layout;
  CUstream_st* stream;
  const void* x;
  void* output;               ///< In the backward pass, its gradient.
  void* grad_x;               ///< Null in the forward pass.
  float* checkpoints;         ///< [count, states, outer, inner], or null for inference.
  const std::uint64_t* seed;  ///< For a random surrogate.
  List<VariableArrays, Model::variables> arrays;
  std::int32_t is_on_gpu;
  Dtype dtype;  ///< Of every sequence.
  step::SurrogateKind surrogate;
  Array<float, 2> surrogate_arguments;
  typename Model::Members members;
};

}  // namespace cukeel::detail
