# Puts the protection into a target's build rules, where it holds in any shell.
include_guard(GLOBAL)

function(_cukeel_install_guard choice)
  _cukeel_load(choice)
  _cukeel_work_dir(work)
  set(guard "${work}/guard.sh")
  _cukeel_write_guard("${guard}" ${choice.toolkit} ${choice.host} "${choice.enabled_compiler}")
endfunction()

# Gives what a RULE_LAUNCH_* property holds for a target, which the target's own value would hide.
function(_cukeel_rule_launcher out target property)
  get_property(launcher TARGET ${target} PROPERTY ${property})
  get_property(directory TARGET ${target} PROPERTY SOURCE_DIR)
  while(NOT launcher AND directory)
    get_directory_property(launcher DIRECTORY "${directory}" ${property})
    get_directory_property(directory DIRECTORY "${directory}" PARENT_DIRECTORY)
  endwhile()
  if(NOT launcher)
    get_property(launcher GLOBAL PROPERTY ${property})
  endif()
  set(${out} "${launcher}" PARENT_SCOPE)
endfunction()

# The guard goes in front of the user's launchers, so that a compiler cache sees the real compiler
# and the clean environment.
function(_cukeel_guard_rule target property)
  _cukeel_work_dir(work)
  set(working_folder "${CMAKE_BINARY_DIR}")
  if(NOT CMAKE_GENERATOR MATCHES "Ninja")
    get_property(working_folder TARGET ${target} PROPERTY BINARY_DIR)
  endif()
  # These properties are raw shell text, and a relative path needs no quoting.
  cmake_path(RELATIVE_PATH work BASE_DIRECTORY "${working_folder}")
  _cukeel_shell_quote(guard "${work}/guard.sh")
  _cukeel_rule_launcher(launcher ${target} ${property})
  set_target_properties(${target} PROPERTIES ${property} "/bin/sh ${guard} ${launcher}")
endfunction()

function(_cukeel_guard_target choice target usage)
  _cukeel_load(choice usage)
  _cukeel_work_dir(work)
  _cukeel_rule_launcher(rule_launcher ${target} RULE_LAUNCH_COMPILE)
  if(rule_launcher)
    _cukeel_guard_rule(${target} RULE_LAUNCH_COMPILE)
  else()
    foreach(language C CXX CUDA)
      get_property(launcher TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER)
      list(PREPEND launcher /bin/sh "${work}/guard.sh")
      set_property(TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER ${launcher})
    endforeach()
  endif()
  _cukeel_put_toolkit_headers_first(${choice} ${target})
  if(NOT usage.uses_cuda)
    return()
  endif()

  get_property(directory TARGET ${target} PROPERTY SOURCE_DIR)
  get_directory_property(named_host DIRECTORY "${directory}" DEFINITION CMAKE_CUDA_HOST_COMPILER)
  if(choice.enabled_compiler AND NOT named_host AND NOT choice.cuda_flags MATCHES "ccbin|bindir")
    # Otherwise nvcc would take whichever gcc comes first on the PATH of the build.
    _cukeel_get(host ${choice.host} path)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-ccbin=${host}>")
  endif()

  get_property(type TARGET ${target} PROPERTY TYPE)
  if(type MATCHES "^(EXECUTABLE|SHARED_LIBRARY|MODULE_LIBRARY)$")
    _cukeel_guard_rule(${target} RULE_LAUNCH_LINK)
    _cukeel_put_toolkit_libraries_first(${choice} ${target})
  endif()
endfunction()

# A C++ source that includes CUDA's headers without linking a CUDA:: target would get another
# release from the compiler's own search path, such as a distribution's in /usr/include.
function(_cukeel_put_toolkit_headers_first choice target)
  _cukeel_get(toolkit ${choice} toolkit)
  get_property(directory TARGET ${target} PROPERTY SOURCE_DIR)
  get_directory_property(
    folders
    DIRECTORY "${directory}"
    DEFINITION CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES
  )
  _cukeel_find_in(header cuda_runtime_api.h ${folders})
  if(header STREQUAL "")
    return()
  endif()
  cmake_path(GET header PARENT_PATH folder)
  _cukeel_release_of_headers(release "${folder}")
  _cukeel_is_foreign_release(foreign ${toolkit} "${release}")
  if(foreign)
    _cukeel_get(include_dirs ${toolkit} include_dirs)
    list(GET include_dirs 0 include_dir)
    target_include_directories(
      ${target}
      SYSTEM
      PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:${include_dir}>"
    )
  endif()
endfunction()

# CMake leaves nvcc's own folders off the run-time path, where the loader then takes any release.
function(_cukeel_put_toolkit_libraries_first choice target)
  _cukeel_get(toolkit ${choice} toolkit)
  _cukeel_get(layout ${toolkit} layout)
  if(NOT layout STREQUAL "distribution")
    _cukeel_paths_for_build(paths ${toolkit})
    get_property(rpath TARGET ${target} PROPERTY BUILD_RPATH)
    set_property(TARGET ${target} PROPERTY BUILD_RPATH ${paths.library_dirs} ${rpath})
  endif()
  _cukeel_recall_choice(kept)
  if(kept.shadowed)
    # LD_LIBRARY_PATH beats RUNPATH, but not RPATH.
    target_link_options(${target} PRIVATE "$<HOST_LINK:LINKER:--disable-new-dtags>")
  endif()
endfunction()
