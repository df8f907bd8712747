# Builds examples/propagate as the downstream project that it is, then runs test_propagate.py on it.

set(propagate_build "${CMAKE_CURRENT_BINARY_DIR}/propagate")
list(JOIN CUKEEL_ARCHITECTURES "," propagate_architectures)

add_test(
  NAME examples.propagate.build
  COMMAND
    "${CMAKE_CTEST_COMMAND}" --build-and-test "${PROJECT_SOURCE_DIR}/examples/propagate"
    "${propagate_build}" --build-generator "${CMAKE_GENERATOR}" --build-config Release
    --build-noclean --build-options "-Dcukeel_DIR=${PROJECT_SOURCE_DIR}/cmake"
    "-DCMAKE_CUDA_COMPILER=${CUKEEL_NVCC}" "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}"
    "-DCMAKE_CUDA_ARCHITECTURES=${propagate_architectures}"
    "-DCMAKE_RUNTIME_OUTPUT_DIRECTORY_RELEASE=${propagate_build}"
)
set_tests_properties(examples.propagate.build PROPERTIES FIXTURES_SETUP propagate LABELS examples)

add_test(
  NAME examples.propagate
  COMMAND
    "${PROJECT_SOURCE_DIR}/tests/python" -m pytest -q "${CMAKE_CURRENT_LIST_DIR}/test_propagate.py"
)
set_tests_properties(
  examples.propagate
  PROPERTIES
    ENVIRONMENT "CUKEEL_PROPAGATE=${propagate_build}/propagate"
    FIXTURES_REQUIRED propagate
    LABELS examples
)
