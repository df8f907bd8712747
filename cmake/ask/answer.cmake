# The JSON of an answer. string(JSON) would not escape the values.
_cukeel_use(cache findings support)

# Gives an object of the variables <prefix>.<key>. A plain key is a string, or null if it is empty.
# The other kinds are <key>:boolean, <key>:list of strings, and <key>:json, which is taken as it is.
function(_cukeel_json _out _prefix)
  set(_text "")
  foreach(_kind IN LISTS ARGN)
    _cukeel_take_field(_key _kind ":")
    set(_value "${${_prefix}.${_key}}")
    if(_kind STREQUAL "list")
      _cukeel_json_each(_value _cukeel_json_quote ${_value})
    elseif(_kind STREQUAL "boolean" AND _value)
      set(_value true)
    elseif(_kind STREQUAL "boolean")
      set(_value false)
    elseif(_value STREQUAL "")
      set(_value null)
    elseif(NOT _kind STREQUAL "json")
      _cukeel_json_quote(_value "${_value}")
    endif()
    string(APPEND _text ",\"${_key}\":${_value}")
  endforeach()
  string(SUBSTRING "${_text}" 1 -1 _text)
  set(${_out} "{${_text}}" PARENT_SCOPE)
endfunction()

# Gives an array with what the function `converter` makes of each further argument.
function(_cukeel_json_each out converter)
  set(text "")
  foreach(argument IN LISTS ARGN)
    cmake_language(CALL ${converter} item "${argument}")
    string(APPEND text "${item},")
  endforeach()
  string(REGEX REPLACE ",$" "" text "${text}")
  set(${out} "[${text}]" PARENT_SCOPE)
endfunction()

# Answers with the variables answer.<key>, for keys as _cukeel_json takes them.
function(_cukeel_answer)
  _cukeel_json(text answer ${ARGN})
  _cukeel_work_dir(work)
  file(WRITE "${work}/answer.json" "${text}")
endfunction()

# Gives an owner's findings, errors first, with the fields of Python's Finding.
function(_cukeel_findings_json out owner)
  _cukeel_findings(findings ${owner} error warning note)
  _cukeel_json_each(text _cukeel_finding_json ${findings})
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

function(_cukeel_finding_json out finding)
  _cukeel_load_finding(finding)
  _cukeel_json(text finding id severity cause evidence fix command)
  set(${out} "${text}" PARENT_SCOPE)
endfunction()
