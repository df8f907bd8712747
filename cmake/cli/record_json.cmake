# A record as JSON, schema 1. docs/cli.md describes it. string(JSON) would not escape the values.
include_guard(GLOBAL)

# Gives an object of the listed variables below `prefix`. An empty one is null.
function(_cukeel_json_object out prefix)
  set(text "")
  foreach(key IN LISTS ARGN)
    set(value null)
    if(NOT "${${prefix}.${key}}" STREQUAL "")
      _cukeel_json_quote(value "${${prefix}.${key}}")
    endif()
    string(APPEND text ", \"${key}\": ${value}")
  endforeach()
  string(SUBSTRING "${text}" 2 -1 text)
  set(${out} "{${text}}" PARENT_SCOPE)
endfunction()

# For items that need no escaping.
function(_cukeel_json_words out words)
  list(TRANSFORM words REPLACE "^(.+)$" "\"\\1\"")
  list(JOIN words ", " text)
  set(${out} "[${text}]" PARENT_SCOPE)
endfunction()

# Gives an array with what `converter` makes of each further argument.
function(_cukeel_json_array out converter)
  set(text "")
  set(separator "")
  foreach(handle IN LISTS ARGN)
    cmake_language(CALL ${converter} item ${handle})
    string(APPEND text "${separator}\n    ${item}")
    set(separator ",")
  endforeach()
  if(ARGN)
    string(APPEND text "\n  ")
  endif()
  set(${out} "[${text}]" PARENT_SCOPE)
endfunction()

function(_cukeel_toolkit_json out toolkit origin)
  _cukeel_load(toolkit)
  if(toolkit.nvcc STREQUAL "")
    set(toolkit.nvcc "${toolkit.found_as}")
  endif()
  set(toolkit.origin "${origin}")
  _cukeel_json_object(text toolkit version nvcc root layout origin ${ARGN})
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

function(_cukeel_rejection_json out candidate)
  _cukeel_load(candidate)
  _cukeel_findings(reasons ${candidate} error warning)
  list(GET reasons 0 reason)
  _cukeel_get(toolkit.id ${reason} id)
  _cukeel_get(toolkit.reason ${reason} evidence)
  _cukeel_toolkit_json(text ${candidate.toolkit} "${candidate.origin}" id reason)
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

function(_cukeel_finding_json out finding)
  _cukeel_load_finding(finding)
  _cukeel_json_object(text finding id severity cause evidence fix command)
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

function(_cukeel_add_on_json out add_on)
  _cukeel_load(add_on)
  _cukeel_json_object(text add_on name library include_dir)
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

function(_cukeel_record_json out record)
  _cukeel_load(record)
  foreach(part toolkit_json host_json driver_json standard)
    set(${part} null)
  endforeach()
  if(record.toolkit)
    _cukeel_toolkit_json(toolkit_json ${record.toolkit} "${record.toolkit_origin}")
  endif()
  if(record.host)
    set(host ${record.host})
    _cukeel_load(host)
    _cukeel_json_object(host_json host path family version libstdcxx glibc)
  endif()
  set(driver.gpus "")
  if(record.driver)
    set(driver ${record.driver})
    _cukeel_load(driver)
    set(standard ${record.standard})
  endif()
  if(driver.version)
    _cukeel_json_object(driver_json driver version cuda)
  endif()

  _cukeel_findings(errors ${record} error)
  set(ok true)
  if(errors)
    set(ok false)
  endif()
  _cukeel_findings(findings ${record} error warning note)
  _cukeel_json_array(findings _cukeel_finding_json ${findings})
  _cukeel_json_array(rejected _cukeel_rejection_json ${record.rejected})
  _cukeel_json_array(libraries _cukeel_add_on_json ${record.libraries})
  _cukeel_json_words(architectures "${record.architectures}")
  _cukeel_json_words(gpus "${driver.gpus}")
  _cukeel_json_quote(origin "${record.architectures_origin}")
  string(
    CONCAT text
    "{\n"
    "  \"schema\": 1,\n"
    "  \"ok\": ${ok},\n"
    "  \"toolkit\": ${toolkit_json},\n"
    "  \"host_compiler\": ${host_json},\n"
    "  \"standard\": ${standard},\n"
    "  \"architectures\": ${architectures},\n"
    "  \"architectures_origin\": ${origin},\n"
    "  \"libraries\": ${libraries},\n"
    "  \"driver\": ${driver_json},\n"
    "  \"gpus\": ${gpus},\n"
    "  \"rejected\": ${rejected},\n"
    "  \"findings\": ${findings}\n"
    "}\n"
  )
  set(${out} "${text}" PARENT_SCOPE)
endfunction()
