// The operations on time-last signals: the fixed-point neurons, shift, delay and fir.
#include <cukeel/neuron.hpp>
#include <cukeel/shift.hpp>

#include "call.hpp"

namespace cukeel::abi {

/// Picks one overload of shift or shift_backward.
template <typename By>
using ShiftKernel = Status (*)(Executor, SignalShape, By, Span<const float>, Span<float>);

extern "C" {

int cukeel_leaky_integrator(const Header* call) { return run(call, invoke<leaky_integrator>); }
int cukeel_leaky_integrator_backward(const Header* call) {
  return run(call, invoke<leaky_integrator_backward>);
}
std::int64_t cukeel_leaky_integrator_backward_workspace(const SignalShape* shape) {
  return leaky_integrator_backward_workspace_bytes(*shape);
}

int cukeel_resonator(const Header* call) { return run(call, invoke<resonator>); }
int cukeel_resonator_backward(const Header* call) { return run(call, invoke<resonator_backward>); }
std::int64_t cukeel_resonator_backward_workspace(const SignalShape* shape) {
  return resonator_backward_workspace_bytes(*shape);
}

int cukeel_adaptive_threshold(const Header* call) { return run(call, invoke<adaptive_threshold>); }
int cukeel_adaptive_phase_th(const Header* call) { return run(call, invoke<adaptive_phase_th>); }
int cukeel_adaptive_resonator(const Header* call) { return run(call, invoke<adaptive_resonator>); }

int cukeel_shift(const Header* call) { return run(call, invoke<ShiftKernel<Shift>{shift}>); }
int cukeel_shift_backward(const Header* call) {
  return run(call, invoke<ShiftKernel<Shift>{shift_backward}>);
}
int cukeel_neuron_shift(const Header* call) {
  return run(call, invoke<ShiftKernel<NeuronShift>{shift}>);
}
int cukeel_neuron_shift_backward(const Header* call) {
  return run(call, invoke<ShiftKernel<NeuronShift>{shift_backward}>);
}

int cukeel_delay(const Header* call) { return run(call, invoke<delay>); }
int cukeel_delay_backward(const Header* call) { return run(call, invoke<delay_backward>); }
std::int64_t cukeel_delay_backward_workspace(const SignalShape* shape) {
  return delay_backward_workspace_bytes(*shape);
}

int cukeel_fir(const Header* call) { return run(call, invoke<fir>); }
int cukeel_fir_backward(const Header* call) { return run(call, invoke<fir_backward>); }

}  // extern "C"
}  // namespace cukeel::abi
