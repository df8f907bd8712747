_cukeel_add_kernel_family(neuron SOURCES src/fixed_point.cu src/lif.cu)
