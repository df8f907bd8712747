# NVRTC, which only a project that embeds a source or links cukeel::runtime must have.
_cukeel_use(
  findings project/directory project/targets report/report support toolkit/components
  toolkit/toolkit
)

# Gives the library as the build should name it, or the empty string.
function(_cukeel_find_nvrtc out toolkit)
  _cukeel_find_toolkit_library(library ${toolkit} nvrtc nvrtc)
  _cukeel_find_component_header(header ${toolkit} nvrtc.h)
  if(header STREQUAL "")
    set(library "")
  endif()
  set(${out} "${library}" PARENT_SCOPE)
endfunction()

# Gives a record whose findings say what is wrong with the toolkit's NVRTC.
function(_cukeel_inspect_nvrtc out record)
  _cukeel_pick(record any_host toolkit)
  _cukeel_new(candidate candidate toolkit ${record.toolkit})
  _cukeel_check_component(${candidate} nvrtc "${record.any_host}")
  set(${out} ${candidate} PARENT_SCOPE)
endfunction()

# Stops unless the toolkit has an NVRTC of its own release. `reason` says who needs it.
function(_cukeel_require_nvrtc command record reason)
  _cukeel_inspect_nvrtc(candidate ${record})
  _cukeel_findings(errors ${candidate} error)
  set(fix "Install it, or configure afresh with -DCUKEEL_COMPONENTS=nvrtc.")
  _cukeel_amend("${errors}" "${reason}" fix "${fix}")
  _cukeel_stop_on_errors("${command}" ${candidate})
endfunction()

# By file, because CMake 3.25's CUDA::nvrtc brings the driver's library, and a program that
# links that may not start without a driver.
function(_cukeel_link_nvrtc target)
  _cukeel_directory_record(record)
  _cukeel_get(toolkit ${record} toolkit)
  _cukeel_pick(toolkit include_dirs release)
  _cukeel_at_the_end(_cukeel_require_nvrtc_if_linked ${record})

  _cukeel_find_nvrtc(library ${toolkit})
  if(library STREQUAL "")
    # For a link that a generator expression hides until the build.
    set(evidence "CUDA ${toolkit.release} lacks nvrtc, which cukeel::runtime needs.")
    add_custom_target(
      cukeel_missing_nvrtc
      COMMAND "${CMAKE_COMMAND}" -E echo "cukeel: [toolkit-incomplete] ${evidence}"
      COMMAND "${CMAKE_COMMAND}" -E false
      VERBATIM
    )
    add_dependencies(${target} cukeel_missing_nvrtc)
    return()
  endif()

  target_link_libraries(
    ${target}
    PUBLIC "$<BUILD_INTERFACE:${library}>"
    INTERFACE "$<INSTALL_INTERFACE:$<TARGET_FILE:CUDA::nvrtc>>"
  )
  target_include_directories(${target} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})

  list(GET toolkit.include_dirs 0 headers)
  string(REPLACE "#" "\\043" headers "${headers}") # CMake drops a definition that holds one.
  target_compile_definitions(${target} PRIVATE "CUKEEL_TOOLKIT_INCLUDE_DIR=\"${headers}\"")
endfunction()

function(_cukeel_require_nvrtc_if_linked record)
  _cukeel_inspect_nvrtc(candidate ${record})
  _cukeel_findings(errors ${candidate} error)
  if(NOT errors)
    return()
  endif()
  _cukeel_all_directories(directories "${CMAKE_SOURCE_DIR}")
  foreach(directory IN LISTS directories)
    get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
      _cukeel_target_items(libraries ${target} LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
      if("cukeel::runtime" IN_LIST libraries)
        _cukeel_require_nvrtc("cukeel's audit" ${record} "Target ${target} links cukeel::runtime.")
        return()
      endif()
    endforeach()
  endforeach()
endfunction()
