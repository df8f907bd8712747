#[[
Gives an unmodified project cukeel's choice:

  cmake -B build -DCMAKE_PROJECT_TOP_LEVEL_INCLUDES=<this file>

CMake runs this file before it knows any compiler, so the choice is made here and completed by
inject/after_project.cmake, when the first project() call returns.
#]]
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/cukeel-config.cmake")

_cukeel_parse_request(_cukeel_request cukeel-inject)
_cukeel_resolve(_cukeel_record ${_cukeel_request})
_cukeel_stop_on_errors(cukeel-inject ${_cukeel_record})
_cukeel_print_record(cukeel-inject ${_cukeel_record})
_cukeel_prepare_language(${_cukeel_record})

set(_cukeel_own_project_include "${CMAKE_PROJECT_INCLUDE}")
set(CMAKE_PROJECT_INCLUDE "${CMAKE_CURRENT_LIST_DIR}/inject/after_project.cmake")
