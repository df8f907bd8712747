_cukeel_add_kernel_family(shift SOURCES src/shift.cu)
