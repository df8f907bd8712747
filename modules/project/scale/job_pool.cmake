# Ninja starts a job per core, and nvcc may need gigabytes for each. A pool fits them to memory.
_cukeel_use(findings os project/targets support)

function(_cukeel_size_job_pool outcome)
  _cukeel_own_setting(jobs CUKEEL_CUDA_JOBS)
  _cukeel_own_setting(memory CUKEEL_CUDA_JOB_MEMORY)
  _cukeel_parse_mebibytes(mebibytes "${memory}")
  if(memory STREQUAL "")
    set(mebibytes 2048)
  elseif(NOT mebibytes)
    _cukeel_add_finding(
      ${outcome} error invalid-setting
      "CUKEEL_CUDA_JOB_MEMORY is '${memory}', which is not an amount of memory."
      FIX "Write it with a unit, like 4G, 1.5GiB or 800M."
    )
    return()
  endif()

  string(TOLOWER "${jobs}" word)
  if(word MATCHES "^(on|yes|y|true|auto)?$")
    set(jobs auto)
  elseif(NOT jobs)
    set(jobs OFF)
  elseif(NOT jobs MATCHES "^[1-9][0-9]?[0-9]?[0-9]?[0-9]?$")
    _cukeel_add_finding(
      ${outcome} error invalid-setting
      "CUKEEL_CUDA_JOBS is '${jobs}', which is not a number of jobs."
      FIX "Write a number, OFF for no limit, or AUTO for as many as fit the memory."
    )
    return()
  endif()
  if(jobs STREQUAL "auto" AND CMAKE_GENERATOR MATCHES "Ninja")
    _cukeel_jobs_that_fit(jobs ${mebibytes})
  endif()
  _cukeel_memo_set(cuda_jobs ${jobs})
endfunction()

# Gives 0 for what is no amount of memory.
function(_cukeel_parse_mebibytes out text)
  string(TOUPPER "${text}" text)
  set(mebibytes 0)
  if(text MATCHES "^([0-9]+)([.,]([0-9]+))? *([MG])I?B?$" AND CMAKE_MATCH_1 LESS 1e9)
    string(SUBSTRING "${CMAKE_MATCH_3}000" 0 3 thousandths)
    set(unit.M 1)
    set(unit.G 1024)
    math(EXPR mebibytes "${CMAKE_MATCH_1}${thousandths} * ${unit.${CMAKE_MATCH_4}} / 1000")
  endif()
  set(${out} ${mebibytes} PARENT_SCOPE)
endfunction()

# Gives the pool's name, or the empty string if this build has none.
function(_cukeel_job_pool out)
  _cukeel_memo_get(jobs cuda_jobs)
  set(${out} "" PARENT_SCOPE)
  if(CMAKE_GENERATOR MATCHES "Ninja" AND jobs)
    set(${out} cukeel_cuda PARENT_SCOPE)
  endif()
endfunction()

# A target that has a pool of the user's stays in it.
function(_cukeel_pool_compiles cuda_peers)
  _cukeel_job_pool(pool)
  foreach(peers IN LISTS cuda_peers)
    _cukeel_unpack_peers(targets first "${peers}")
    get_target_property(own_pool ${first} JOB_POOL_COMPILE)
    if(pool AND NOT own_pool)
      set_property(TARGET ${targets} PROPERTY JOB_POOL_COMPILE ${pool})
      _cukeel_define_job_pool()
    endif()
  endforeach()
endfunction()

# Call this once the project has been read, and so has defined its own pools.
function(_cukeel_define_job_pool)
  _cukeel_memo_get(jobs cuda_jobs)
  # CMake reads the variable only as long as the property is not set.
  get_property(_pools GLOBAL PROPERTY JOB_POOLS)
  if("${_pools}" STREQUAL "")
    set(_pools "${CMAKE_JOB_POOLS}")
  endif()
  if(NOT _pools MATCHES "(^|;)cukeel_cuda=")
    set_property(GLOBAL PROPERTY JOB_POOLS ${_pools} cukeel_cuda=${jobs})
    _cukeel_available_cores(cores)
    if(jobs LESS cores)
      message(STATUS "cukeel: CUDA compiles run at most ${jobs} at a time")
    endif()
  endif()
endfunction()
