_cukeel_add_kernel_family(shift SOURCES src/fir.cu src/shift.cu)
