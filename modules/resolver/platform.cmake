# Builds that cukeel cannot serve, whatever the toolkit.
_cukeel_use(cache cxx/identify cxx/search findings support target/platform)

# A build folder keeps its C++ compiler for good, and a toolchain file would set it again.
function(_cukeel_drop_cxx_command out)
  set(command "")
  if(NOT CMAKE_CXX_COMPILER_LOADED)
    _cukeel_cxx_origin(origin)
    _cukeel_change_setting_command(command ${origin} "")
  elseif(NOT CMAKE_TOOLCHAIN_FILE)
    _cukeel_fresh_command(fresh)
    set(command "unset CXX && ${fresh}")
  endif()
  set(${out} "${command}" PARENT_SCOPE)
endfunction()

# A cross compiler needs no setting. nvcc would look for that processor's toolkit, and miss it.
function(_cukeel_refuse_cross_compilers out record)
  set(${out} FALSE PARENT_SCOPE)
  _cukeel_pick(record cxx demanded_host host_origin)
  foreach(host IN LISTS record.cxx record.demanded_host)
    _cukeel_is_cross_compiler(cross ${host})
    if(NOT cross)
      continue()
    elseif(host STREQUAL record.cxx)
      _cukeel_drop_cxx_command(command)
    else()
      _cukeel_change_setting_command(command "${record.host_origin}" "")
    endif()
    _cukeel_get(compiler ${host} description)
    _cukeel_add_finding(
      ${record} error unsupported-platform
      "${compiler} builds for another processor, and cukeel supports native Linux builds only."
      FIX "Use a compiler for this machine, or enable CUDA without cukeel."
      COMMAND "${command}"
    )
    set(${out} TRUE PARENT_SCOPE)
    return()
  endforeach()
endfunction()

function(_cukeel_check_platform record)
  _cukeel_check_system(${record})
  _cukeel_work_dir(work)
  _cukeel_check_path(is_usable ${record} error "The build folder" "${work}")
endfunction()
