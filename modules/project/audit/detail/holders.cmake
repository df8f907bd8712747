# Judges one target that mentions something suspect.
_cukeel_use(
  findings leaks/flags leaks/foreign os project/audit/detail/usage project/targets support
  toolkit/release
)

# Checks one side of `holder`, which is `user` itself or a target that it links.
function(_cukeel_check_usage audit survey user holder side)
  _cukeel_get(toolkit ${audit} toolkit)
  _cukeel_pick(survey linked shared_cuda_users)
  set(check ${audit} ${toolkit} "Target ${user}")
  if(side)
    set(check ${audit} ${toolkit} "Target ${user}, through ${holder},")
    _cukeel_check_imported_objects(${check} ${holder})
  endif()
  _cukeel_gather(folders ${holder} ${side}INCLUDE_DIRECTORIES)
  foreach(folder IN LISTS folders)
    _cukeel_check_include_dir(${check} -I "${folder}")
  endforeach()

  # An archive is not linked, so its own link settings reach nothing.
  _cukeel_usage_properties(properties "${side}")
  _cukeel_target_property(type ${user} TYPE)
  if(NOT side AND type MATCHES "^(STATIC|OBJECT)_LIBRARY$")
    list(FILTER properties.flags EXCLUDE REGEX "^LINK")
  endif()
  _cukeel_set(${audit} loads_no_cuda_library TRUE)
  if(user IN_LIST survey.shared_cuda_users AND NOT type MATCHES "^(STATIC|OBJECT)_LIBRARY$")
    _cukeel_set(${audit} loads_no_cuda_library FALSE)
    _cukeel_gather(folders ${holder} ${side}BUILD_RPATH)
    foreach(folder IN LISTS folders)
      _cukeel_check_runtime_dir(${check} "${folder}")
    endforeach()
  endif()

  _cukeel_gather_values(options ${holder} ${properties.flags})
  _cukeel_plain_items(options "${options}" 1)
  list(TRANSFORM options REPLACE "^SHELL:" "")
  list(JOIN options " " text)
  separate_arguments(words UNIX_COMMAND "${text}")
  _cukeel_gather(libraries ${holder} ${properties.libraries})
  foreach(library IN LISTS libraries)
    if(library MATCHES "^/")
      list(APPEND words "${library}")
    elseif(library MATCHES "^-")
      separate_arguments(options UNIX_COMMAND "${library}")
      list(APPEND words ${options})
    elseif(NOT TARGET "${library}")
      list(APPEND words "-l${library}")
    endif()
  endforeach()
  _cukeel_check_flags(linked ${check} "${words}")
  if(type MATCHES "^(STATIC|OBJECT)_LIBRARY$" OR side)
    return() # The folders that decide are those of the final link.
  endif()

  _cukeel_gather(folders ${holder} LINK_DIRECTORIES)
  _cukeel_gather(inherited "${survey.linked}" INTERFACE_LINK_DIRECTORIES)
  foreach(name IN LISTS linked.names)
    _cukeel_find_linked_library(file ${toolkit} ${name} "${linked.folders};${folders}")
    _cukeel_find_in(elsewhere lib${name}.so ${inherited})
    if(NOT elsewhere AND NOT file MATCHES "/stubs/")
      _cukeel_check_library_file(${check} "${file}")
    endif()
  endforeach()
endfunction()

# An imported archive's objects will call this toolkit's runtime. NVIDIA supports that within a
# major version, if the toolkit is not the older one. A shared library has been linked already.
function(_cukeel_check_imported_objects owner toolkit where target)
  _cukeel_target_property(type ${target} TYPE)
  _cukeel_target_property(release ${target} CUKEEL_CUDA_RELEASE)
  if(NOT type MATCHES "^(STATIC|OBJECT)_LIBRARY$" OR NOT release MATCHES "^([0-9]+)\\.[0-9]+$")
    return()
  endif()
  set(major ${CMAKE_MATCH_1})
  _cukeel_get(own ${toolkit} release)
  _cukeel_is_foreign_release(other_major ${toolkit} ${major})
  if(other_major OR release VERSION_GREATER own)
    _cukeel_choose_again_command(command CUKEEL_CUDA_VERSION ${release})
    _cukeel_add_finding(
      ${owner} error mixed-toolkits
      "${where} has objects that were compiled with CUDA ${release}, but nvcc is of CUDA ${own}."
      FIX "Rebuild ${target} with CUDA ${own}, or build with CUDA ${release}."
      COMMAND "${command}"
    )
  endif()
endfunction()
