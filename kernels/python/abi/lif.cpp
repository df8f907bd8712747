// IF, LIF and ParametricLIF. The first two integers are the dtypes of the sequences and the states.
#include <cukeel/neuron.hpp>

#include "call.hpp"

namespace cukeel::abi {
namespace {

/// Invokes what `kernel_for` gives for a value of the sequences' type and one of the states'.
template <typename KernelFor>
Status invoke_typed(Call& call, KernelFor kernel_for) {
  const auto dtype = call.take<Dtype>();
  const auto state_dtype = call.take<Dtype>();
  const auto invoke_for = [&](auto element) {
    if (state_dtype == dtype) return call.invoke(kernel_for(element, element));
    if (state_dtype == Dtype::float32) return call.invoke(kernel_for(element, float{}));
    return unknown_dtype("state_dtype", state_dtype, "float32, or equal dtype");
  };
  if (dtype == Dtype::float32) return invoke_for(float{});
  if (dtype == Dtype::float16) return invoke_for(Float16{});
  if (dtype == Dtype::bfloat16) return invoke_for(BFloat16{});
  return unknown_dtype("dtype", dtype, "float32, float16 or bfloat16");
}

Status forward(Call& call) {
  return invoke_typed(call, [](auto x, auto v) { return lif<decltype(x), decltype(v)>; });
}

Status backward(Call& call) {
  return invoke_typed(call, [](auto x, auto v) { return lif_backward<decltype(x), decltype(v)>; });
}

}  // namespace

extern "C" {

int cukeel_lif(const Header* call) { return run(call, forward); }
int cukeel_lif_backward(const Header* call) { return run(call, backward); }
std::int64_t cukeel_lif_backward_workspace(const LifShape* shape) {
  return lif_backward_workspace_bytes(*shape);
}

}  // extern "C"
}  // namespace cukeel::abi
