# One architecture keeps the suite quick: the GPU's, or else one that every toolkit builds.
execute_process(COMMAND nvidia-smi -L TIMEOUT 30 OUTPUT_VARIABLE gpus ERROR_QUIET)
if(gpus MATCHES "^GPU")
  cukeel_enable_cuda()
else()
  cukeel_enable_cuda(ARCHITECTURES 80-real)
endif()

add_subdirectory(kernels)
add_subdirectory(toolchain)
include(examples/propagate.cmake)

add_test(
  NAME examples.quickstart.gpu
  COMMAND
    sh -c [[nvidia-smi -L 2>&1 | grep -q ^GPU || exit 77; exec "$0" demo --build-dir "$1"]]
    "${PROJECT_SOURCE_DIR}/bin/cukeel" "${CMAKE_CURRENT_BINARY_DIR}/quickstart"
)
set_tests_properties(
  examples.quickstart.gpu
  PROPERTIES
    LABELS "examples;gpu"
    PASS_REGULAR_EXPRESSION "Running on the GPU.*neuron.* correct.*shift.* correct.*spmm.* correct"
    SKIP_RETURN_CODE 77
)
