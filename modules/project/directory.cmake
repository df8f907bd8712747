# The toolchain of a directory. cukeel_enable_cuda() leaves its record in a variable, which later
# subdirectories inherit. From here on it is passed as an argument.
_cukeel_use(project/targets)

function(_cukeel_set_directory_record record)
  set(_cukeel_record ${record} PARENT_SCOPE)
endfunction()

# Gives the empty string where the command has not enabled CUDA.
function(_cukeel_directory_record out)
  set(${out} "${_cukeel_record}" PARENT_SCOPE)
endfunction()

function(_cukeel_record_of_target out target)
  _cukeel_target_variable(record ${target} _cukeel_record)
  set(${out} "${record}" PARENT_SCOPE)
endfunction()

# Gives the record to a command that makes CUDA targets. `call` is what must come before that.
function(_cukeel_require_cuda out command call)
  if(_cukeel_record AND CMAKE_CUDA_COMPILER_LOADED)
    set(${out} ${_cukeel_record} PARENT_SCOPE)
    return()
  elseif(DEFINED CUKEEL_CUDA_FOUND AND NOT CUKEEL_CUDA_FOUND)
    message(FATAL_ERROR "${command}: this build has no CUDA. Call it inside if(CUKEEL_CUDA_FOUND).")
  endif()
  message(FATAL_ERROR "${command}: call ${call} first, here or in a parent.")
endfunction()
