#[[
cukeel_check_host_compiler([COMPILER <program>] [STANDARD <n>] [RESULT_VARIABLE <variable>])

Proves with a real compile and link that a host compiler works with the toolkit, or stops with the
cause and the fix. It enables no language. The toolkit is the one that cukeel_find_toolkit() chose,
or else it is chosen here, together with the compiler.

  COMPILER         The compiler to check. Without it, one is chosen as cukeel_enable_cuda() would.
  STANDARD         The C++ dialect to check, as for cukeel_enable_cuda().
  RESULT_VARIABLE  Receives TRUE or FALSE, and a failure is printed without stopping.

On success, sets CUKEEL_HOST_COMPILER and the results of cukeel_find_toolkit().

  cukeel_check_host_compiler(COMPILER g++-14 STANDARD 20 RESULT_VARIABLE gcc14_works)
#]]

function(cukeel_check_host_compiler)
  _cukeel_use(
    findings install/resolve project/directory project/request report/report resolver/choice support
  )
  set(command cukeel_check_host_compiler)
  set(keywords COMPILER STANDARD RESULT_VARIABLE)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "${keywords}" "")
  _cukeel_reject_bad_arguments(${command} ${keywords})

  _cukeel_new(request request standard "${arg_STANDARD}" host_argument "${arg_COMPILER}")
  _cukeel_directory_record(outer)
  _cukeel_set(${request} outer "${outer}")
  _cukeel_resolve(record ${request})
  _cukeel_first_finding(error ${record} error)
  if(DEFINED arg_RESULT_VARIABLE AND error)
    _cukeel_format_finding(text ${error})
    message(STATUS "${command}: ${text}")
    set(${arg_RESULT_VARIABLE} FALSE PARENT_SCOPE)
    return()
  endif()

  _cukeel_stop_on_errors(${command} ${record})
  _cukeel_print_record(${command} ${record})
  _cukeel_keep_choice(${record})
  if(DEFINED arg_RESULT_VARIABLE)
    set(${arg_RESULT_VARIABLE} TRUE PARENT_SCOPE)
  endif()
  _cukeel_publish_results(results ${record})
  return(PROPAGATE ${results})
endfunction()
