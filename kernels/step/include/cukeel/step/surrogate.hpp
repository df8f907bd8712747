// The spike function, and which slope each surrogate gives it.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <cukeel/step/dual.hpp>
#include <cukeel/step/slopes.hpp>

#include "core/portable.hpp"

namespace cukeel::step {

/// In the order of SURROGATES in python/binding.py, which names the arguments of each.
enum class SurrogateKind : std::int32_t {
  sigmoid,
  atan,
  piecewise_quadratic,
  piecewise_exp,
  soft_sign,
  super_spike,
  nonzero_sign_log_abs,
  erf,
  piecewise_leaky_relu,
  rect,
  deterministic_pass,
  squarewave_fourier_series,
  s2nn,
  q_pseudo_spike,
  leaky_k_relu,
  fake_numerical_gradient,
  log_tailed_relu,
  poisson_pass,
};

/// It is chosen at run time, since a kernel for each kind would take minutes to compile.
class Surrogate {
 public:
  Surrogate(SurrogateKind kind, float first, float second)
      : formula_(formula_of(kind, first)),
        bell_(bell_of(kind, first, second)),
        waves_{first - 1, 1 / second} {}

  [[nodiscard]] CUKEEL_HOST_DEVICE bool is_random() const { return formula_ == Formula::random; }

  /// Whether its slope takes no loop.
  [[nodiscard]] CUKEEL_HOST_DEVICE bool is_closed() const { return formula_ != Formula::cosines; }

  /// Calls `use` with a copy of a closed one whose formula the compiler knows, and needs no branch
  /// for.
  template <typename Use>
  CUKEEL_HOST_DEVICE void with_known_formula(Use use) const {
    if (formula_ == Formula::plain_bell) return use(known_as(Formula::plain_bell));
    if (formula_ == Formula::bell) return use(known_as(Formula::bell));
    if (formula_ == Formula::cosine) return use(known_as(Formula::cosine));
    use(known_as(Formula::random));
  }

  /// A copy for one step of one neuron. `bar` is 0, or for a random kind uniform in (0, 1].
  [[nodiscard]] CUKEEL_HOST_DEVICE Surrogate with_bar(float bar) const {
    Surrogate own = *this;
    own.bar_ = bar;
    return own;
  }

  /// 1 where `excess` is at least 0, or for a random kind with that probability. Otherwise 0.
  template <int Inputs>
  CUKEEL_HOST_DEVICE Dual<Inputs> operator()(Dual<Inputs> excess) const {
    const float x = excess.value();
    const Dual<Inputs> spike(x >= bar_ ? 1.0F : 0.0F);
    bar_ = next_bar(bar_);
    if constexpr (Inputs == 0) {
      return spike;
    } else {
      return spike.through(excess, slope(x));
    }
  }

 private:
  enum class Formula : std::int32_t { plain_bell, bell, cosine, cosines, random };

  static constexpr float log2_e = 1.44269504F;

  static Formula formula_of(SurrogateKind kind, float first) {
    switch (kind) {
      case SurrogateKind::sigmoid:
      case SurrogateKind::atan:
      case SurrogateKind::piecewise_exp:
      case SurrogateKind::soft_sign:
      case SurrogateKind::super_spike:
      case SurrogateKind::deterministic_pass:
        return Formula::plain_bell;
      case SurrogateKind::squarewave_fourier_series:
        return first == 2 ? Formula::cosine : Formula::cosines;
      case SurrogateKind::poisson_pass:
        return Formula::random;
      default:
        return Formula::bell;
    }
  }

  [[nodiscard]] CUKEEL_HOST_DEVICE Surrogate known_as(Formula formula) const {
    Surrogate known = *this;
    known.formula_ = formula;
    return known;
  }

  [[nodiscard]] CUKEEL_HOST_DEVICE float slope(float x) const {
    if (formula_ == Formula::plain_bell) return bell_.plain(x);
    if (formula_ == Formula::bell) return bell_.whole(x);
    if (formula_ == Formula::cosine) return waves_.harmonic(1, x);
    return formula_ == Formula::cosines ? detail::Waves::sum(waves_, x) : 1;
  }

  /// So that the spikes of one step are independent. It keeps 0.
  static CUKEEL_HOST_DEVICE float next_bar(float bar) {
    constexpr std::uint32_t golden_ratio = 0x9e3779b9;
    std::uint32_t bits = 0;
    std::memcpy(&bits, &bar, sizeof bits);
    return static_cast<float>(bits * golden_ratio) * 0x1p-32F;
  }

  static detail::Bell bell_of(SurrogateKind kind, float alpha, float second) {
    detail::Bell bell;
    switch (kind) {
      case SurrogateKind::sigmoid:
        bell.height = alpha, bell.decay = alpha * log2_e, bell.logistic = 1;
        break;
      case SurrogateKind::atan:
        bell.height = alpha / 2, bell.base = 0, bell.spread = detail::pi / 2 * alpha,
        bell.floor = 1;
        break;
      case SurrogateKind::piecewise_quadratic:
        bell.height = alpha, bell.fall = alpha * alpha, bell.high = 1 / alpha,
        bell.low = -bell.high;
        break;
      case SurrogateKind::piecewise_exp:
        bell.height = alpha / 2, bell.decay = alpha * log2_e;
        break;
      case SurrogateKind::soft_sign:
        bell.height = alpha / 2, bell.spread = alpha;
        break;
      case SurrogateKind::super_spike:
        bell.height = alpha, bell.spread = 1;
        break;
      case SurrogateKind::nonzero_sign_log_abs:
        bell.height = alpha, bell.linear = alpha;
        break;
      case SurrogateKind::erf:
        bell.height = alpha / std::sqrt(detail::pi), bell.gauss = alpha * alpha * log2_e;
        break;
      case SurrogateKind::piecewise_leaky_relu:
        bell.height = 0.5F / alpha, bell.high = alpha, bell.low = -alpha, bell.outside = second;
        break;
      case SurrogateKind::rect:
        bell.height = alpha, bell.high = 0.5F / alpha, bell.low = -bell.high;
        break;
      case SurrogateKind::s2nn:
        bell.height = alpha, bell.decay = alpha * log2_e, bell.logistic = 1;
        bell.high = 0, bell.outside = second, bell.tail = 1;
        break;
      case SurrogateKind::q_pseudo_spike:
        bell.stretch = 2 / (alpha - 1), bell.power = alpha;
        break;
      case SurrogateKind::leaky_k_relu:
        bell.height = alpha, bell.high = 0, bell.outside = second;
        break;
      case SurrogateKind::fake_numerical_gradient:
        bell.base = 0, bell.linear = 1, bell.least = 1 / alpha;
        break;
      case SurrogateKind::log_tailed_relu:
        bell.base = 0, bell.linear = 1, bell.least = 1, bell.low = 0, bell.outside = alpha;
        break;
      default:
        break;
    }
    return bell;
  }

  Formula formula_;
  detail::Bell bell_;
  detail::Waves waves_;
  mutable float bar_ = 0;
};

}  // namespace cukeel::step
