string(
  CONCAT help
  [[
Usage: cukeel demo [OPTION...]

Builds the quick-start example as a downstream project would, and runs it: the neuron, shift and
spmm kernels are checked and timed on the GPU, or else on the CPU. What the machine lacks for
that, it first fetches as cukeel install does.

  --build-dir DIR      build there, instead of in cukeel's cache
  --no-install         fetch nothing
]]
  "${_cukeel_toolchain_help}"
)
_cukeel_read_options(
  go_on "${help}"
  FLAGS --match-torch --no-install
  VALUES --build-dir ${_cukeel_toolchain_options}
)
if(NOT go_on)
  return()
endif()
_cukeel_allows_installing(may_install "$ENV{CUKEEL_INSTALL_TOOLKIT}" TRUE)
if(option.no-install)
  set(may_install FALSE)
endif()
_cukeel_drop_dead_temporary_folder()
_cukeel_resolve_options(record may_install ${may_install})
_cukeel_require_working(go_on ${record})
if(NOT go_on)
  return()
endif()

_cukeel_load(record)
_cukeel_get(nvcc ${record.toolkit} nvcc)
_cukeel_get(host ${record.host} path)
_cukeel_get(gpus ${record.driver} gpus)
if(NOT gpus AND record.architectures_origin STREQUAL "native")
  # Nothing will run this GPU code, so one architecture is enough.
  list(GET record.architectures 0 architectures)
  _cukeel_set(${record} architectures ${architectures} architectures_origin "there is no GPU")
  _cukeel_load(record)
endif()
_cukeel_choice_text(choice ${record})
_cukeel_findings_text(warnings ${record} warning)
_cukeel_print_progress("${choice}${warnings}\n")

set(generator "Unix Makefiles")
_cukeel_which(ninja ninja)
if(ninja)
  set(generator Ninja)
endif()
_cukeel_memo_get(package package_root)

if(NOT option.build-dir STREQUAL "")
  _cukeel_absolute_path(build "${option.build-dir}")
  _cukeel_try_make_directory("${build}")
else()
  # A build folder keeps its choice, so each toolchain gets its own.
  _cukeel_get(parts ${record.toolkit} parts)
  set(settings "${package} ${CMAKE_VERSION} ${generator} $ENV{CXX} $ENV{CXXFLAGS} $ENV{LDFLAGS}")
  _cukeel_fingerprint(name "${settings} ${record.cuda_flags}" "${nvcc}" "${host}" ${parts})
  string(SUBSTRING ${name} 0 12 name)
  _cukeel_user_cache_dir(cache)
  _cukeel_work_dir(work)
  foreach(home IN LISTS cache work)
    set(build "${home}/demo/${name}")
    _cukeel_try_make_directory("${build}")
    _cukeel_run(writable COMMAND touch "${build}/cukeel.lock")
    if(writable.ok)
      break()
    endif()
  endforeach()
endif()
file(LOCK "${build}/cukeel.lock" RESULT_VARIABLE failure)
if(failure)
  _cukeel_fail(1 "cukeel demo: cannot write to ${build}: ${failure}")
  return()
endif()

_cukeel_print_progress("Building the quick-start example in ${build}\n")
execute_process(
  COMMAND
    "${CMAKE_COMMAND}" -G "${generator}" -S "${package}/examples/quickstart" -B "${build}"
    "-Dcukeel_DIR=${package}/cmake" -DCMAKE_BUILD_TYPE=Release "-DCMAKE_CUDA_COMPILER=${nvcc}"
    "-DCMAKE_CUDA_HOST_COMPILER=${host}" "-DCMAKE_CUDA_STANDARD=${record.standard}"
    "-DCMAKE_CUDA_ARCHITECTURES=${record.architectures}"
  RESULT_VARIABLE failure
  OUTPUT_VARIABLE log
  ERROR_VARIABLE log
)
if(failure)
  _cukeel_fail(1 "${log}\ncukeel demo: the example did not configure.")
  return()
endif()

_cukeel_jobs_that_fit(jobs 1024)
if("$ENV{CMAKE_BUILD_PARALLEL_LEVEL}" MATCHES "^[0-9]+$")
  set(jobs $ENV{CMAKE_BUILD_PARALLEL_LEVEL})
endif()
execute_process(
  COMMAND "${CMAKE_COMMAND}" --build "${build}" -j ${jobs}
  RESULT_VARIABLE failure
)
if(failure)
  _cukeel_fail(1 "cukeel demo: the example did not build.")
  return()
endif()

_cukeel_print_progress("\n")
execute_process(COMMAND "${build}/quickstart" RESULT_VARIABLE failure)
if(failure)
  _cukeel_fail(1 "cukeel demo: the example failed (${failure}).")
endif()
