# What makes a library whole. It depends on properties, so it waits until the project has been read.
_cukeel_use(project/libraries/detail/package project/link_graph project/targets support)

_cukeel_define_struct(
  library
  target
  groups # the object libraries of its SOURCES_FOR
)

function(_cukeel_register_library target record)
  _cukeel_get(toolkit ${record} toolkit)
  _cukeel_get(release ${toolkit} release)
  _cukeel_new(library library target ${target})
  _cukeel_memo_set(library.${target} ${library})
  set_property(GLOBAL APPEND PROPERTY _cukeel.memo.libraries ${library})
  _cukeel_complete_packages_of_directory()
  # For the project that imports the target.
  set_target_properties(${target} PROPERTIES CUKEEL_CUDA_RELEASE "${release}")
  set_property(TARGET ${target} APPEND PROPERTY EXPORT_PROPERTIES CUKEEL_CUDA_RELEASE)
endfunction()

# Gives the separable archives, for which it is still open who resolves their device symbols.
function(_cukeel_complete_libraries out libraries)
  set(separable "")
  foreach(library IN LISTS libraries)
    _cukeel_load(library)
    _cukeel_link_runtime(${library.target})
    foreach(group IN LISTS library.groups)
      _cukeel_use(project/libraries/source_group)
      _cukeel_build_like(${library.target} ${group})
    endforeach()
    get_target_property(is_separable ${library.target} CUDA_SEPARABLE_COMPILATION)
    if(is_separable)
      get_target_property(type ${library.target} TYPE)
      get_property(_is_decided TARGET ${library.target} PROPERTY CUDA_RESOLVE_DEVICE_SYMBOLS SET)
      if(type STREQUAL "STATIC_LIBRARY" AND NOT _is_decided)
        list(APPEND separable ${library.target})
      endif()
      _cukeel_use(project/libraries/source_group)
      _cukeel_device_link_groups(${library.target} "${library.groups}")
    endif()
  endforeach()
  set(${out} "${separable}" PARENT_SCOPE)
  _cukeel_complete_packages("${libraries}")
endfunction()

# Gives the CUDA:: target for a value of CUDA_RUNTIME_LIBRARY, or the empty string.
function(_cukeel_runtime_target out kind)
  string(TOUPPER "${kind}" upper)
  if(kind MATCHES "[$]<")
    set(is "$<STREQUAL:$<UPPER_CASE:${kind}>")
    set(runtime "$<$<NOT:${is},NONE>>:CUDA::cudart$<$<NOT:${is},SHARED>>:_static>>")
  elseif(upper STREQUAL "SHARED")
    set(runtime CUDA::cudart)
  elseif(upper STREQUAL "NONE")
    set(runtime "")
  else()
    set(runtime CUDA::cudart_static)
  endif()
  set(${out} "${runtime}" PARENT_SCOPE)
endfunction()

# By property, because target_link_libraries would look the names up in the top directory.
function(_cukeel_link_runtime target)
  _cukeel_target_property(kind ${target} CUDA_RUNTIME_LIBRARY)
  _cukeel_runtime_target(runtime "${kind}")
  if(runtime STREQUAL "")
    return()
  endif()
  set(installed "${runtime}")
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "SHARED_LIBRARY")
    # It has been linked already, so it also serves a machine without a toolkit.
    set(installed "$<TARGET_NAME_IF_EXISTS:${runtime}>")
  endif()
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES "${runtime}")
  set_property(
    TARGET ${target}
    APPEND
    PROPERTY
      INTERFACE_LINK_LIBRARIES "$<BUILD_INTERFACE:${runtime}>" "$<INSTALL_INTERFACE:${installed}>"
  )
endfunction()

# A consumer without CUDA cannot link device code, so a separable archive does that itself. It must
# not if it links another such archive and is linked in turn: that code would be there twice.
function(_cukeel_resolve_device_symbols target survey)
  _cukeel_get(linked ${survey} linked)
  _cukeel_gather(linked "${linked}" NAME)
  _cukeel_link_graph(graph possible ${target})
  _cukeel_get(items ${graph} items)
  foreach(item IN LISTS items)
    if(target IN_LIST linked AND TARGET "${item}")
      get_target_property(type ${item} TYPE)
      get_target_property(is_separable ${item} CUDA_SEPARABLE_COMPILATION)
      if(is_separable AND type STREQUAL "STATIC_LIBRARY")
        return()
      endif()
    endif()
  endforeach()

  set_property(TARGET ${target} PROPERTY CUDA_RESOLVE_DEVICE_SYMBOLS ON)
  # CMake now leaves it out of a consumer's device link, whose kernels may call into it.
  _cukeel_memo_get(library library.${target})
  _cukeel_get(groups ${library} groups)
  foreach(member ${target} ${groups})
    set(objects "$<BUILD_INTERFACE:$<DEVICE_LINK:$<TARGET_OBJECTS:${member}>>>")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_OPTIONS "${objects}")
  endforeach()
endfunction()
