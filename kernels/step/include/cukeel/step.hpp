// What the author of a neuron includes. cukeel_add_neuron() builds the kernels from this:
//
//     template <typename Real>
//     struct Leaky : cukeel::step::Neuron {
//       Real v = 0, decay = 0.5F;
//       float threshold = 1;
//       CUKEEL_STATES(v)
//       CUKEEL_PARAMETERS(decay)
//       CUKEEL_CONSTANTS(threshold)
//
//       CUKEEL_HOST_DEVICE Real step(Real x, const cukeel::step::Surrogate& fire) {
//         v = decay * v + x;
//         const Real spike = fire(v - threshold);
//         v -= spike * threshold;
//         return spike;
//       }
//     };
//
// A member's initial value is its default. The backward pass runs a step again, so a step must
// depend on nothing but its arguments and these members.
#pragma once

#include <cukeel/step/dual.hpp>
#include <cukeel/step/surrogate.hpp>
#include <cukeel/step/table.hpp>

#include "core/portable.hpp"

#define CUKEEL_DETAIL_MEMBERS(kind, ...)                    \
  static constexpr const char* kind##_names = #__VA_ARGS__; \
  template <typename Visit>                                 \
  CUKEEL_HOST_DEVICE void visit_##kind##s(Visit visit) {    \
    visit(__VA_ARGS__);                                     \
  }

/// Members of type Real that a step hands to the next.
#define CUKEEL_STATES(...) CUKEEL_DETAIL_MEMBERS(state, __VA_ARGS__)
/// Members of type Real that a step only reads. They may be learned, and differ between neurons.
#define CUKEEL_PARAMETERS(...) CUKEEL_DETAIL_MEMBERS(parameter, __VA_ARGS__)
/// Members of type float, int or bool, which are the same for all neurons of a call.
#define CUKEEL_CONSTANTS(...) CUKEEL_DETAIL_MEMBERS(constant, __VA_ARGS__)
/// Members of type cukeel::step::Table, which are also the same for all neurons of a call.
#define CUKEEL_TABLES(...) CUKEEL_DETAIL_MEMBERS(table, __VA_ARGS__)

namespace cukeel::step {

/// The base of every neuron. It stands in for the lists that a neuron leaves out.
struct Neuron {
  CUKEEL_STATES()
  CUKEEL_PARAMETERS()
  CUKEEL_CONSTANTS()
  CUKEEL_TABLES()

  int step_index = 0;  ///< It counts from 0 in each call.
};

}  // namespace cukeel::step
