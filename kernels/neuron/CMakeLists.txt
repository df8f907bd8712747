_cukeel_add_kernel_family(
  neuron
  SOURCES src/adaptive.cu src/leaky_integrator.cu src/lif.cu src/resonator.cu
)
