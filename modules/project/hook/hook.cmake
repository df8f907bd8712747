# Serves an unmodified project, once it asks for CUDA.
_cukeel_use(project/hook/detail/find_modules project/hook/detail/language report/mode)

function(_cukeel_hook_start)
  _cukeel_mode(mode)
  if(NOT mode STREQUAL "off")
    _cukeel_watch_language()
    # Each find module touches its variable before it searches for anything.
    variable_watch(CMAKE_CUDA_COMPILER_TOOLKIT_ROOT _cukeel_on_find_toolkit)
    variable_watch(CUDA_64_BIT_DEVICE_CODE_DEFAULT _cukeel_on_find_cuda)
  endif()
endfunction()
