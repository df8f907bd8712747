set(
  neurons
  Lif
  Integrator
  Liaf
  Qif
  Eif
  Izhikevich
  Klif
  CubaLif
  ComplementaryLif
  ResonateAndFire
  TernaryLif
  IntegerLif
  GatedLif
  ActivationAwareIf
  Stbif
  NormalisedLif
  DsrLif
  Fire
  FewSpike
  FewSpikeSum
)
list(TRANSFORM neurons PREPEND cukeel::spikingjelly::)
cukeel_add_neuron(neurons HEADERS spikingjelly.hpp NEURONS ${neurons} DESTINATION cukeel_kernels)
target_link_options(neurons PRIVATE -static-libstdc++ -static-libgcc)
