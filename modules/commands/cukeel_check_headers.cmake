#[[
cukeel_check_headers(<target> [HEADERS <header>...] [EXCLUDE <regular expression>...])

Makes the build check that each public header of a library compiles as CUDA on its own, also when
included twice, and links from two objects. A missing #include, guard or `inline` then fails with
header-not-standalone here, and not in a user's project. The headers get what a consumer of the
target gets, and nothing private.

  HEADERS  The headers to check. The default is those of the target's public file sets and of its
           PUBLIC_HEADER, or else all that lie in its public include folders within the project.
  EXCLUDE  Leaves out the headers whose full path matches.

The checks belong to the default build, and <target>_headers builds them alone.

  cukeel_check_headers(ops EXCLUDE /detail/)
#]]

function(cukeel_check_headers target)
  _cukeel_use(project/checks/checked_target project/checks/header_programs project/targets support)
  set(command cukeel_check_headers)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;EXCLUDE")
  _cukeel_check_keywords(${command} "HEADERS;EXCLUDE" FILES HEADERS NAMES EXCLUDE)
  if(arg_EXCLUDE MATCHES "(^|;)(/?\\*[^;]*|[^;]*\\*\\*[^;]*)")
    message(
      FATAL_ERROR
      "${command}: EXCLUDE takes regular expressions, and '${CMAKE_MATCH_2}' is a wildcard. "
      "Write .* for any text."
    )
  endif()
  _cukeel_checked_target(target ${command} "${target}")
  _cukeel_target_property(type ${target} TYPE)
  if(NOT type MATCHES "_LIBRARY$" OR type STREQUAL "MODULE_LIBRARY")
    message(FATAL_ERROR "${command}: ${target} is not a library that a consumer could link.")
  elseif(NOT CMAKE_CUDA_COMPILER_LOADED)
    message(FATAL_ERROR "${command}: call cukeel_enable_cuda() first, here or in a parent.")
  endif()

  _cukeel_free_target_name(name ${target}_headers)
  add_custom_target(${name} ALL)
  _cukeel_new(
    check header_check
    target ${target} name ${name} headers "${arg_HEADERS}" exclude "${arg_EXCLUDE}"
  )
  # The target may get more headers further down.
  cmake_language(EVAL CODE "cmake_language(DEFER CALL _cukeel_add_header_programs ${check})")
endfunction()
