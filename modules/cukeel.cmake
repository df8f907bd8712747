# Defines cukeel's commands. It enables no language and changes no setting of the project.
include("${CMAKE_CURRENT_LIST_DIR}/version.cmake")

# A project and its dependencies may each bring a copy. The first one serves them all.
get_property(_cukeel_loaded_version GLOBAL PROPERTY _cukeel.version)
if(_cukeel_loaded_version)
  if(_cukeel_loaded_version VERSION_LESS cukeel_VERSION)
    message(
      WARNING
      "cukeel ${_cukeel_loaded_version} is already loaded, so ${cukeel_VERSION} from "
      "${CMAKE_CURRENT_LIST_DIR} is not used. Load the newer one first."
    )
  endif()
  set(cukeel_VERSION ${_cukeel_loaded_version})
  unset(_cukeel_loaded_version)
  return()
endif()
if(CMAKE_VERSION VERSION_LESS 3.25)
  message(FATAL_ERROR "cukeel needs CMake 3.25 or newer, not ${CMAKE_VERSION}: pip install cmake")
endif()
set_property(GLOBAL PROPERTY _cukeel.version ${cukeel_VERSION})

# Commands keep the policies under which they are defined, whatever the project asks for.
block()
  cmake_policy(VERSION 3.25)
  foreach(policy CMP0152 CMP0159 CMP0174)
    if(POLICY ${policy})
      cmake_policy(SET ${policy} NEW)
    endif()
  endforeach()

  foreach(
    module
    IN
    ITEMS
      support/struct
      support/arguments
      support/cache
      support/paths
      support/process
      support/targets
      support/text
      findings/advice
      findings/findings
      findings/report
      machine/driver
      machine/python
      architectures/cukeel_set_architectures
      architectures/detail/expand
      architectures/detail/parse
      architectures/detail/select
      toolkit/cukeel_find_toolkit
      toolkit/detail/add_ons
      toolkit/detail/candidates
      toolkit/detail/components
      toolkit/detail/layout
      toolkit/detail/link_view
      toolkit/detail/parts
      toolkit/detail/profile
      toolkit/detail/release
      toolkit/detail/repair
      toolkit/detail/version_range
      toolkit/detail/view
      host/cukeel_check_host_compiler
      host/detail/blame
      host/detail/choose
      host/detail/identify
      host/detail/judge
      host/detail/probe
      leaks/environment
      leaks/flags
      leaks/foreign
      resolver/choice
      resolver/demands
      resolver/explain
      resolver/record
      resolver/resolve
      resolver/settings
      resolver/solve
      resolver/suitability
      language/cukeel_enable_cuda
      language/detail/apply
      language/detail/imported_targets
      audit/audit
      audit/cuda_settings
      audit/protect
      targets/cukeel_add_library
      targets/cukeel_install_kernels
      targets/detail/source_group
  )
    include("${CMAKE_CURRENT_LIST_DIR}/${module}.cmake")
  endforeach()

  cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH package_root)
  _cukeel_memo_set(package_root "${package_root}")
endblock()
