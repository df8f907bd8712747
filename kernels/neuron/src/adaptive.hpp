// The three neurons with an adaptive threshold. They differ in what makes them fire.
#pragma once

#include <cstdint>
#include <cukeel/neuron.hpp>

#include "recurrence.hpp"
#include "rotor.hpp"

namespace cukeel::detail {

class Adapter {
 public:
  struct Levels {
    std::int32_t th_retention;
    std::int32_t ref_retention;
    std::int32_t th;
    std::int32_t ref;
  };

  Adapter(SignalCheck& check, const Adaptation& adaptation, std::int32_t scale)
      : quantizer(check, scale),
        th_decay_(check.channel_values("th_decay", adaptation.th_decay)),
        ref_decay_(check.channel_values("ref_decay", adaptation.ref_decay)),
        th_state_(check, "th_state", adaptation.th_state),
        ref_state_(check, "ref_state", adaptation.ref_state),
        th0_(static_cast<std::int32_t>(scaled_level(check, "th0", adaptation.th0, scale))),
        th_step_(
            static_cast<std::int32_t>(scaled_level(check, "th_step", adaptation.th_step, scale))) {}

  [[nodiscard]] CUKEEL_HOST_DEVICE Levels start(std::int64_t row) const {
    return {retention(th_decay_.of_row(row)), retention(ref_decay_.of_row(row)),
            quantizer.to_fixed(th_state_.of_row(row)), quantizer.to_fixed(ref_state_.of_row(row))};
  }

  /// Returns (th, ref) as they stand before the neuron fires, if it does.
  CUKEEL_HOST_DEVICE Array<float, 2> step(Levels& levels, std::int32_t drive,
                                          bool may_fire = true) const {
    const std::int32_t excess = narrow(std::int64_t{levels.th} - th0_);
    const std::int32_t th = decayed(levels.th_retention, excess, th0_);
    const std::int32_t ref = decayed(levels.ref_retention, levels.ref);
    const bool fires = may_fire && drive >= std::int64_t{th} + ref;
    levels.ref = fires ? narrow(ref + std::int64_t{2} * th) : ref;
    levels.th = fires ? narrow(std::int64_t{th} + th_step_) : th;
    return {quantizer.to_float(th), quantizer.to_float(ref)};
  }

  Quantizer quantizer;

 private:
  ChannelValues th_decay_;
  ChannelValues ref_decay_;
  InitialState th_state_;
  InitialState ref_state_;
  std::int32_t th0_;
  std::int32_t th_step_;
};

/// x -> (th, ref)
struct ThresholdForward : Recurrence<Direction::forward, 1, 2> {
  using State = Adapter::Levels;

  Adapter adapter;

  [[nodiscard]] CUKEEL_HOST_DEVICE State start(std::int64_t row) const {
    return adapter.start(row);
  }

  CUKEEL_HOST_DEVICE Output step(State& levels, Input x) const {
    return adapter.step(levels, adapter.quantizer.to_fixed(x[0]));
  }
};

/// (x.re, x.im) -> (th, ref)
struct PhaseForward : Recurrence<Direction::forward, 2, 2> {
  struct State {
    Adapter::Levels levels;
    std::int32_t earlier_im;
  };

  Adapter adapter;
  InitialState initial_im;

  [[nodiscard]] CUKEEL_HOST_DEVICE State start(std::int64_t row) const {
    return {adapter.start(row), adapter.quantizer.to_fixed(initial_im.of_row(row))};
  }

  CUKEEL_HOST_DEVICE Output step(State& state, Input x) const {
    const std::int32_t im = adapter.quantizer.to_fixed(x[1]);
    const bool rises_through_zero = state.earlier_im < 0 && im >= 0;
    state.earlier_im = im;
    return adapter.step(state.levels, adapter.quantizer.to_fixed(x[0]), rises_through_zero);
  }
};

/// (x.re, x.im) -> (y.re, y.im, th, ref)
struct AdaptiveResonatorForward : Recurrence<Direction::forward, 2, 4> {
  struct State {
    Adapter::Levels levels;
    Rotor rotor;
  };

  Adapter adapter;
  RotorParameters rotor;

  [[nodiscard]] CUKEEL_HOST_DEVICE State start(std::int64_t row) const {
    return {adapter.start(row), rotor.start(row, adapter.quantizer)};
  }

  CUKEEL_HOST_DEVICE Output step(State& state, Input x) const {
    const Quantizer& quantizer = adapter.quantizer;
    state.rotor.advance(quantizer.to_fixed(x[0]), quantizer.to_fixed(x[1]));
    const auto levels = adapter.step(state.levels, state.rotor.im);
    return {quantizer.to_float(state.rotor.re), quantizer.to_float(state.rotor.im), levels[0],
            levels[1]};
  }
};

}  // namespace cukeel::detail
