# One architecture keeps the suite quick: the GPU's, or else the oldest that every toolkit builds.
find_program(nvidia_smi nvidia-smi NO_CACHE)
if(nvidia_smi)
  cukeel_enable_cuda()
else()
  cukeel_enable_cuda(ARCHITECTURES 80-real)
endif()

add_subdirectory(kernels)
