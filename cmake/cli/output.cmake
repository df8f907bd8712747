# Standard output and the exit status, neither of which a CMake script has by itself.
include_guard(GLOBAL)

function(_cukeel_print text)
  _cukeel_work_dir(work)
  file(WRITE "${work}/stdout" "${text}")
  execute_process(COMMAND "${CMAKE_COMMAND}" -E cat "${work}/stdout")
endfunction()

# The caller goes on to return.
function(_cukeel_exit_with status)
  _cukeel_work_dir(work)
  file(WRITE "${work}/status" "${status}\n")
endfunction()

function(_cukeel_fail status text)
  message(NOTICE "${text}")
  _cukeel_exit_with(${status})
endfunction()
