# Findings are the resolver's failures and remarks, as data. Only the front ends print them.
include_guard(GLOBAL)

_cukeel_define_struct(
  finding
  id # a key of catalogue.json
  severity # error, warning or note
  evidence # what was seen, with versions
  fix # what to do; the catalogue's advice when empty
  command # a shell command that does it, if there is one
)

#[[
  _cukeel_add_finding(<owner> <severity> <id> <evidence>... [FIX <text>...] [COMMAND <text>...])

Appends to the `findings` field of any record. The pieces of each text are joined as they are.
#]]
function(_cukeel_add_finding owner severity id)
  set(field evidence)
  set(evidence "")
  set(fix "")
  set(command "")
  math(EXPR last "${ARGC} - 1")
  foreach(index RANGE 3 ${last})
    if(ARGV${index} MATCHES "^(FIX|COMMAND)$")
      string(TOLOWER "${ARGV${index}}" field)
    else()
      string(APPEND ${field} "${ARGV${index}}")
    endif()
  endforeach()
  _cukeel_new(
    finding finding
    id ${id} severity ${severity} evidence "${evidence}" fix "${fix}" command "${command}"
  )
  _cukeel_append(${owner} findings ${finding})
endfunction()

# Gives an owner's findings of the listed severities, in that order.
function(_cukeel_findings out owner)
  _cukeel_get(all ${owner} findings)
  set(selected "")
  foreach(wanted IN LISTS ARGN)
    foreach(finding IN LISTS all)
      _cukeel_get(severity ${finding} severity)
      if(severity STREQUAL wanted)
        list(APPEND selected ${finding})
      endif()
    endforeach()
  endforeach()
  list(REMOVE_DUPLICATES selected)
  set(${out} "${selected}" PARENT_SCOPE)
endfunction()

function(_cukeel_adopt_findings owner source)
  _cukeel_get(findings ${source} findings)
  _cukeel_append(${owner} findings ${findings})
endfunction()

# Loads a finding like _cukeel_load, completed from the catalogue with `cause` and general advice.
function(_cukeel_load_finding variable)
  set(finding ${${variable}})
  _cukeel_load(finding)
  file(READ "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/catalogue.json" catalogue)
  string(JSON entry GET "${catalogue}" findings ${finding.id})
  string(JSON finding.cause GET "${entry}" cause)
  if(finding.fix STREQUAL "")
    string(JSON finding.fix GET "${entry}" fix)
  endif()
  string(JSON command ERROR_VARIABLE has_none GET "${entry}" command)
  if(finding.command STREQUAL "" AND NOT has_none AND CMAKE_SCRIPT_MODE_FILE)
    set(finding.command "${command}")
  endif()
  foreach(
    field
    id
    severity
    cause
    evidence
    fix
    command
  )
    set(${variable}.${field} "${finding.${field}}" PARENT_SCOPE)
  endforeach()
endfunction()
