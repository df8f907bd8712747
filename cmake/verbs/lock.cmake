string(
  CONCAT help
  [[
Usage: cukeel lock [OPTION...]

Writes the choice as a plain CMake toolchain file, which needs no cukeel and stops with a clear
message once the toolkit is gone or changed. Use it with: cmake --toolchain FILE -B build

  -o, --output FILE    where to write it (cukeel-toolchain.cmake); - is standard output
]]
  "${_cukeel_toolchain_help}"
)
_cukeel_read_options(
  go_on "${help}"
  FLAGS --match-torch
  VALUES --output ${_cukeel_toolchain_options}
)
if(NOT go_on)
  return()
endif()

if(option.output STREQUAL "")
  set(option.output cukeel-toolchain.cmake)
endif()
_cukeel_absolute_path(output "${option.output}")
if(EXISTS "${output}" AND NOT option.output STREQUAL "-")
  _cukeel_run(is_lock COMMAND grep -q "^# cukeel lock, format " "${output}"
  )
  if(NOT is_lock.ok)
    _cukeel_fail(1 "cukeel lock: ${output} exists and is not a lock file, so it is left alone.")
    return()
  endif()
endif()
cmake_path(GET output PARENT_PATH folder)
if(NOT IS_DIRECTORY "${folder}")
  _cukeel_fail(1 "cukeel lock: cannot write ${output}: there is no folder ${folder}.")
  return()
endif()

_cukeel_resolve_options(record)
_cukeel_require_working(go_on ${record})
if(NOT go_on)
  return()
endif()
include("${CMAKE_CURRENT_LIST_DIR}/../cli/lock_file.cmake")
_cukeel_lock_text(text ${record})
if(option.output STREQUAL "-")
  _cukeel_print("${text}")
  return()
endif()

_cukeel_work_dir(work)
file(WRITE "${work}/lock" "${text}")
file(COPY_FILE "${work}/lock" "${output}.new" RESULT failure)
if(NOT failure)
  file(RENAME "${output}.new" "${output}" RESULT failure)
endif()
if(failure)
  file(REMOVE "${output}.new")
  _cukeel_fail(1 "cukeel lock: cannot write ${output}: ${failure}")
  return()
endif()
_cukeel_choice_text(choice ${record})
_cukeel_findings_text(warnings ${record} warning)
_cukeel_shell_quote(quoted "${output}")
set(usage "cmake --toolchain ${quoted} -B build")
_cukeel_print("${choice}${warnings}\nWrote ${output}. Use it with:\n  ${usage}\n")
