#[[
Records with named fields, which CMake lacks. A record is passed around as a handle. Its fields live
in global properties, so they outlive every scope and hold any text unchanged. To read a field that
a record lacks is an error.

  _cukeel_define_struct(point x y)
  _cukeel_new(corner point x 1)
  _cukeel_set(${corner} y 2)
  _cukeel_load(corner)    # defines corner.x and corner.y in this scope
#]]

function(_cukeel_define_struct type)
  set_property(GLOBAL PROPERTY _cukeel.${type}.fields ${ARGN})
endfunction()

# Stores the "field value" pairs that begin at the calling function's argument number `first`.
macro(_cukeel_store_pairs handle first)
  set(_name_at ${first})
  while(_name_at LESS ARGC)
    math(EXPR _value_at "${_name_at} + 1")
    set_property(GLOBAL PROPERTY _cukeel.${handle}.${ARGV${_name_at}} "${ARGV${_value_at}}")
    math(EXPR _name_at "${_name_at} + 2")
  endwhile()
endmacro()

function(_cukeel_new out type)
  get_property(_count GLOBAL PROPERTY _cukeel.record_count)
  math(EXPR count "0${_count} + 1")
  set_property(GLOBAL PROPERTY _cukeel.record_count ${count})
  get_property(_fields GLOBAL PROPERTY _cukeel.${type}.fields)
  set_property(GLOBAL PROPERTY _cukeel.${type}-${count}._fields ${_fields})
  foreach(field IN LISTS _fields)
    set_property(GLOBAL PROPERTY _cukeel.${type}-${count}.${field} "")
  endforeach()
  _cukeel_store_pairs(${type}-${count} 2)
  set(${out} ${type}-${count} PARENT_SCOPE)
endfunction()

function(_cukeel_set handle)
  _cukeel_store_pairs(${handle} 1)
endfunction()

# Sets each field that a further argument names to the variable of the same name.
function(_cukeel_store _handle)
  foreach(_field IN LISTS ARGN)
    set_property(GLOBAL PROPERTY _cukeel.${_handle}.${_field} "${${_field}}")
  endforeach()
endfunction()

function(_cukeel_append handle field)
  set_property(GLOBAL APPEND PROPERTY _cukeel.${handle}.${field} ${ARGN})
endfunction()

# The field may be a path through other records, such as toolkit.release.
function(_cukeel_get _out _handle _field)
  get_property(_value GLOBAL PROPERTY _cukeel.${_handle}.${_field})
  if(DEFINED _value)
  elseif(_field MATCHES "^([^.]+)\\.(.+)$")
    _cukeel_get(_handle "${_handle}" ${CMAKE_MATCH_1})
    _cukeel_get(_value "${_handle}" ${CMAKE_MATCH_2})
  else()
    message(FATAL_ERROR "cukeel: internal error: the record '${_handle}' has no field ${_field}")
  endif()
  set(${_out} "${_value}" PARENT_SCOPE)
endfunction()

# Gives one field of each of several records.
function(_cukeel_collect out handles field)
  set(values "")
  foreach(handle ${handles})
    _cukeel_get(value ${handle} ${field})
    list(APPEND values ${value})
  endforeach()
  set(${out} "${values}" PARENT_SCOPE)
endfunction()

# Copies the fields that the further arguments name.
function(_cukeel_copy to from)
  foreach(field IN LISTS ARGN)
    _cukeel_get(value ${from} ${field})
    set_property(GLOBAL PROPERTY _cukeel.${to}.${field} "${value}")
  endforeach()
endfunction()

# Defines <variable>.<field> for every field. Each argument names a variable that holds a handle.
# These are macros because handing variables up costs as much again as reading them.
macro(_cukeel_load)
  foreach(_variable ${ARGV})
    get_property(_fields GLOBAL PROPERTY _cukeel.${${_variable}}._fields)
    if(NOT _fields)
      message(FATAL_ERROR "cukeel: internal error: '${_variable}' holds no record")
    endif()
    foreach(_field IN LISTS _fields)
      get_property(${_variable}.${_field} GLOBAL PROPERTY _cukeel.${${_variable}}.${_field})
    endforeach()
  endforeach()
endmacro()

# The same for the fields, or paths, that the further arguments name.
macro(_cukeel_pick variable)
  foreach(_field ${ARGN})
    get_property(${variable}.${_field} GLOBAL PROPERTY _cukeel.${${variable}}.${_field})
    if(NOT DEFINED ${variable}.${_field})
      _cukeel_get(${variable}.${_field} "${${variable}}" ${_field})
    endif()
  endforeach()
endmacro()

# Hands a function's variables to its caller, as <prefix>.<name> for each further argument.
macro(_cukeel_give prefix)
  foreach(_name ${ARGN})
    set(${prefix}.${_name} "${${_name}}" PARENT_SCOPE)
  endforeach()
endmacro()

# Values that are worked out once per CMake run. Nothing remembered reads as the empty string.
function(_cukeel_memo_set key value)
  set_property(GLOBAL PROPERTY "_cukeel.memo.${key}" "${value}")
endfunction()

function(_cukeel_memo_get _out _key)
  get_property(_value GLOBAL PROPERTY "_cukeel.memo.${_key}")
  set(${_out} "${_value}" PARENT_SCOPE)
endfunction()
