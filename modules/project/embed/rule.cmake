# The build rule of one embedded file. It runs scripts/embed.cmake on a job, a file of variables.
_cukeel_use(cache os project/embed/detail/job project/scale/job_pool project/targets support)

_cukeel_define_struct(
  embedding
  record
  target
  source
  format # source, ptx, cubin or fatbin
  namespace
  name # of the C++ constant
  base_dir # where a relative -I starts
  options
  variants
  kernels
  headers
  depends
  # Set with the rule
  owner # an inline namespace of the target's own
  folder # of the job and all that it writes
  builder # the target that has the rule
)

function(_cukeel_add_embedding embedding)
  _cukeel_load(embedding)
  set(target ${embedding.target})
  set(root "${CMAKE_CURRENT_BINARY_DIR}/cukeel-embedded/${target}")
  string(REPLACE "::" "/" path "${embedding.namespace}/${embedding.name}")
  set(folder "${root}/${path}")
  get_property(_is_multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(_is_multi_config)
    string(APPEND folder "/$<CONFIG>")
  endif()

  # Two libraries of one program may each embed a file of the same name.
  string(MAKE_C_IDENTIFIER "in_${target}" owner)
  _cukeel_write_if_changed(
    "${root}/include/${path}.hpp"
    "// Written by cukeel_embed_kernels().
#pragma once

#include <cukeel/embedded.hpp>

namespace ${embedding.namespace} {
inline namespace ${owner} {
[[gnu::visibility(\"hidden\")]] extern const ::cukeel::EmbeddedKernel ${embedding.name};
}
}
"
  )

  _cukeel_set(${embedding} owner ${owner} folder "${folder}")
  _cukeel_memo_get(package package_root)
  _cukeel_glob(scripts "${package}" modules/project/embed/scripts/*.cmake)
  cmake_path(GET embedding.source FILENAME file_name)
  _cukeel_job_pool(pool)
  if(pool)
    list(PREPEND pool JOB_POOL)
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _cukeel_define_job_pool)
  endif()
  # One Ninja build may make several configurations, and each runs its own checker.
  set(checker "")
  if(embedding.format STREQUAL "source")
    set(checker cukeel_check_source "$<TARGET_FILE:cukeel_check_source>")
  endif()
  add_custom_command(
    OUTPUT "${folder}/data.cpp"
    COMMAND
      "${CMAKE_COMMAND}" "-Djob=${folder}/job.cmake" -P
      "${package}/modules/project/embed/scripts/embed.cmake"
    DEPENDS "${embedding.source}" "${folder}/job.cmake" ${scripts} ${checker} ${embedding.depends}
    DEPFILE "${folder}/data.d"
    ${pool}
    COMMENT "Embedding ${file_name} in ${target} as ${embedding.name}"
    VERBATIM
  )
  target_sources(${target} PRIVATE "${folder}/data.cpp")
  target_include_directories(
    ${target}
    PRIVATE "${root}/include" "${package}/kernels/runtime/include"
  )
  target_compile_features(${target} PRIVATE cxx_std_17)

  # A rule serves only the targets of its own directory.
  set(builder ${target})
  _cukeel_target_property(home ${target} BINARY_DIR)
  if(NOT home STREQUAL CMAKE_CURRENT_BINARY_DIR)
    string(MAKE_C_IDENTIFIER "${target}_${path}" builder)
    add_custom_target(${builder} DEPENDS "${folder}/data.cpp")
    add_dependencies(${target} ${builder})
    _cukeel_mark_generated(${target} "${folder}/data.cpp")
  endif()
  _cukeel_set(${embedding} builder ${builder})

  # The target's settings are complete only when the whole project has been read.
  _cukeel_defer("${CMAKE_SOURCE_DIR}" _cukeel_write_embedding_job ${embedding})
endfunction()

function(_cukeel_mark_generated target path)
  foreach(configuration IN LISTS CMAKE_CONFIGURATION_TYPES ITEMS "")
    string(REPLACE "$<CONFIG>" "${configuration}" file "${path}")
    set_property(SOURCE "${file}" TARGET_DIRECTORY ${target} PROPERTY GENERATED TRUE)
  endforeach()
endfunction()
