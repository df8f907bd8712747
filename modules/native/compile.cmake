# Compiles a program of the native helper for this machine, with no flags but its own. Lock files
# carry a copy of this file, so it may use nothing else of cukeel.

# Gives what went wrong, or nothing. A program is one unoptimised unit, which is quick to compile,
# and fast enough where it mostly waits for the system.
function(_cukeel_compile_helper out compiler seconds program main)
  cmake_path(GET program PARENT_PATH folder)
  set(object "${program}.o")
  _cukeel_call_compiler(-std=c++17 -c "${main}" -o "${object}")

  # The program has to start under any LD_LIBRARY_PATH. Its C library stays shared, so that tools
  # that trace a build by LD_PRELOAD see the commands that it starts.
  if(status STREQUAL "0")
    _cukeel_call_compiler(-s "${object}" -o "${program}" -static-libstdc++ -static-libgcc)
    if(NOT status STREQUAL "0")
      _cukeel_call_compiler(-print-file-name=libstdc++.so.6)
      cmake_path(GET output PARENT_PATH runtime)
      set(rpath "-Wl,--disable-new-dtags,-rpath,${runtime}/")
      _cukeel_call_compiler(-s "${object}" -o "${program}" "${rpath}")
    endif()
  endif()
  file(REMOVE "${object}")

  _cukeel_helper_runs(runs "${program}")
  set(${out} "" PARENT_SCOPE)
  if(NOT status STREQUAL "0")
    set(${out} "${output}${status}" PARENT_SCOPE)
  elseif(NOT runs)
    set(${out} "What it made does not run in ${folder}." PARENT_SCOPE)
  endif()
endfunction()

# Sets `status` and `output`, given the caller's `compiler`, `seconds` and `folder`.
function(_cukeel_call_compiler)
  set(leaks CPATH CPLUS_INCLUDE_PATH LIBRARY_PATH LD_RUN_PATH)
  list(TRANSFORM leaks PREPEND --unset=)
  execute_process(
    COMMAND
      "${CMAKE_COMMAND}" -E env ${leaks} LC_ALL=C CCACHE_DISABLE=1 "TMPDIR=${folder}" --
      "${compiler}" ${ARGN}
    TIMEOUT ${seconds}
    RESULT_VARIABLE status
    OUTPUT_VARIABLE output
    ERROR_VARIABLE output
  )
  return(PROPAGATE status output)
endfunction()

function(_cukeel_helper_runs out program)
  execute_process(
    COMMAND "${program}"
    TIMEOUT 60
    RESULT_VARIABLE ignored
    OUTPUT_VARIABLE usage
    ERROR_VARIABLE usage
  )
  string(REGEX MATCH "Usage: cukeel-" ${out} "${usage}")
  return(PROPAGATE ${out})
endfunction()
