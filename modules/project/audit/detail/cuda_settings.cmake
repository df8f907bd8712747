# What a project sets after the choice is held to the same checks as the choice itself. Targets that
# are set up alike are judged once.
_cukeel_use(
  cache cuda/nvcc cxx/identify findings os project/audit/detail/architectures project/directory
  project/link_graph project/targets support toolkit/locate toolkit/toolkit
)

_cukeel_define_struct(
  settings
  options # the compile options and features
  architectures # the value for CUDA_ARCHITECTURES, if it has to change
  standard # the value for CUDA_STANDARD, if it needs one
  built # the architectures that nvcc is asked for, flags included
  targets
  findings
)

# Sets <prefix>.<target> to what each target inherits that bears on architectures, host or dialect,
# and <prefix> to whether any does.
function(_cukeel_inherited_cuda_settings prefix survey)
  _cukeel_pick(survey cuda_targets linked)
  set(graph "")
  set(names "")
  foreach(provider IN LISTS survey.linked)
    get_target_property(options ${provider} INTERFACE_COMPILE_OPTIONS)
    get_target_property(features ${provider} INTERFACE_COMPILE_FEATURES)
    if("${options};${features}" MATCHES "-arch[= ]|code[= ]|-ccbin|-bindir|cuda_std_2")
      if(NOT graph)
        _cukeel_link_graph(graph compile "${survey.cuda_targets}")
      endif()
      _cukeel_users_of(users ${graph} ${provider})
      list(TRANSFORM users PREPEND ${prefix}.)
      foreach(name IN LISTS users)
        list(APPEND ${name} "${options};${features}")
      endforeach()
      list(APPEND names ${users})
    endif()
  endforeach()
  string(COMPARE NOTEQUAL "${names}" "" ${prefix})
  return(PROPAGATE ${prefix} ${names})
endfunction()

# Gives one record of settings for each set of targets that are set up alike.
function(_cukeel_group_cuda_targets out survey)
  _cukeel_get(sets ${survey} cuda_peers)
  _cukeel_inherited_cuda_settings(inherited ${survey})
  if(inherited)
    _cukeel_get(sets ${survey} cuda_targets) # Peers may differ in what they link.
  endif()
  set(groups "")
  foreach(peers IN LISTS sets)
    _cukeel_unpack_peers(targets target "${peers}")
    set(key "")
    foreach(property SOURCE_DIR CUDA_ARCHITECTURES CUDA_STANDARD CXX_STANDARD CUDA_PTX_COMPILATION)
      get_target_property(value ${target} ${property})
      string(APPEND key "${value}|")
    endforeach()
    get_target_property(features ${target} COMPILE_FEATURES)
    get_target_property(options ${target} COMPILE_OPTIONS)
    get_target_property(flags ${target} COMPILE_FLAGS)
    set(options "${options};${flags};${inherited.${target}}")
    if(NOT options MATCHES "arch|code|bin|std|unsupported")
      set(options "")
    endif()
    string(SHA1 key "${key}${features}|${options}")
    if(NOT DEFINED group.${key})
      _cukeel_new(group.${key} settings options "${options};${features}")
      list(APPEND groups ${group.${key}})
    endif()
    _cukeel_append(${group.${key}} targets ${targets})
  endforeach()
  set(${out} "${groups}" PARENT_SCOPE)
endfunction()

function(_cukeel_audit_cuda_targets audit choice survey)
  _cukeel_pick(survey built cuda_targets)
  _cukeel_group_cuda_targets(groups ${survey})
  set(unbuilt "${survey.cuda_targets}")
  list(REMOVE_ITEM unbuilt ${survey.built})
  foreach(settings IN LISTS groups)
    _cukeel_get(targets ${settings} targets)
    set(built "${targets}")
    list(REMOVE_ITEM built ${unbuilt})
    string(REGEX MATCH "[^;]+" example "${built};${targets}")
    _cukeel_judge_cuda_target(${settings} ${choice} ${example})
    _cukeel_pick(settings architectures standard)
    if(settings.architectures)
      set_property(TARGET ${targets} PROPERTY CUDA_ARCHITECTURES "${settings.architectures}")
    endif()
    if(settings.standard)
      set_property(TARGET ${targets} PROPERTY CUDA_STANDARD ${settings.standard})
    endif()
    if(NOT built STREQUAL "")
      _cukeel_set(${settings} targets "${built}")
      _cukeel_adopt_findings(${audit} ${settings})
      _cukeel_append(${survey} cuda_settings ${settings})
    endif()
  endforeach()
endfunction()

# Only a directory that has called cukeel_enable_cuda() gets defaults.
function(_cukeel_judge_cuda_target settings choice target)
  _cukeel_get(options ${settings} options)
  _cukeel_record_of_target(own_choice ${target})
  if(own_choice)
    set(choice ${own_choice})
  endif()

  _cukeel_target_variable(flags ${target} CMAKE_CUDA_FLAGS)
  string(TOUPPER "CMAKE_CUDA_FLAGS_${CMAKE_BUILD_TYPE}" of_configuration)
  _cukeel_target_variable(more ${target} "${of_configuration}")
  set(is_cuda "COMPILE_LANGUAGE:[^<>]*CUDA[^<>]*|COMPILE_LANG_AND_ID:CUDA,[^<>]*NVIDIA[^<>]*")
  _cukeel_plain_items(options "${options}" "${is_cuda}")
  list(TRANSFORM options REPLACE "^SHELL:" "")
  string(JOIN " " flags "${flags}" "${more}" ${options})

  _cukeel_judge_target_architectures(${settings} ${choice} "${own_choice}" ${target} "${flags}")
  _cukeel_judge_target_dialect(${settings} ${choice} "${own_choice}" ${target} "${flags}")
  _cukeel_judge_target_compiler(${settings} ${choice} ${target})
endfunction()

function(_cukeel_judge_target_dialect settings choice has_defaults target flags)
  _cukeel_pick(choice host standard toolkit.standards)
  _cukeel_target_property(standard ${target} CUDA_STANDARD)
  _cukeel_target_property(cxx_standard ${target} CXX_STANDARD)
  _cukeel_target_variable(unasked ${target} CMAKE_CUDA_STANDARD_COMPUTED_DEFAULT)
  # Without cukeel's flag for it, CMake would go down to an older dialect by itself.
  _cukeel_memo_get(is_supplied supplied_dialect.${cxx_standard})
  if(NOT standard STREQUAL "")
  elseif(is_supplied OR (has_defaults AND (cxx_standard OR unasked LESS choice.standard)))
    _cukeel_use(project/audit/dialect)
    _cukeel_inherited_standard(standard ${choice} "${cxx_standard}")
    _cukeel_set(${settings} standard ${standard})
  elseif(NOT has_defaults)
    set(standard "${cxx_standard}")
  endif()
  string(REGEX MATCHALL "cuda_std_[12][0-9]" standards "${flags}")
  list(TRANSFORM standards REPLACE cuda_std_ "")
  list(APPEND standards ${standard} ${choice.standard})
  list(REMOVE_ITEM standards 98)
  list(SORT standards)
  list(GET standards -1 standard)
  if(NOT has_defaults)
    # CMake takes the newest dialect that it knows, or stops by itself.
    if(NOT standard IN_LIST choice.toolkit.standards)
      list(GET choice.toolkit.standards -1 standard)
    endif()
    _cukeel_memo_get(is_supplied supplied_dialect.${standard})
    if(is_supplied)
      _cukeel_add_finding(
        ${settings} note cmake-too-old
        "CMake ${CMAKE_VERSION} does not know nvcc's flag for C++${standard}, "
        "so cukeel supplies it."
      )
    endif()
  endif()

  _cukeel_enabled_language(enabled)
  _cukeel_host_in_flags(host_path "${flags}")
  if(host_path STREQUAL "" AND enabled.names_host)
    _cukeel_target_variable(host_path ${target} CMAKE_CUDA_HOST_COMPILER)
  endif()
  _cukeel_which(host_path "${host_path}")
  set(host ${choice.host})
  if(host_path AND NOT IS_DIRECTORY "${host_path}")
    _cukeel_identify_host(host "${host_path}")
  endif()
  _cukeel_memo_get(judged judged.${host}.${standard})
  if(judged OR (host STREQUAL choice.host AND NOT standard GREATER choice.standard))
    return()
  endif()
  _cukeel_memo_set(judged.${host}.${standard} TRUE)

  _cukeel_use(project/audit/dialect)
  _cukeel_judge_dialect(errors ${choice} ${host} ${standard} "${flags}")
  _cukeel_amend("${errors}" "That is how target ${target} is set up.")
  if(NOT has_defaults)
    _cukeel_amend("${errors}" "" severity warning) # Its sources may not need what the probe does.
  endif()
  _cukeel_append(${settings} findings ${errors})
endfunction()

function(_cukeel_judge_target_compiler owner choice target)
  _cukeel_enabled_language(enabled)
  _cukeel_target_variable(compiler ${target} CMAKE_CUDA_COMPILER)
  if(compiler STREQUAL "" OR compiler STREQUAL enabled.compiler)
    return()
  endif()
  _cukeel_get(version ${choice} toolkit.version)
  _cukeel_identify_toolkit(other "${compiler}")
  _cukeel_load(other)
  if(other.version AND NOT other.version STREQUAL version)
    _cukeel_describe_toolkit(description ${other})
    _cukeel_choose_again_command(command CMAKE_CUDA_COMPILER "${compiler}")
    _cukeel_add_finding(
      ${owner} error mixed-toolkits
      "CUDA ${version} was enabled, but for target ${target} the project then sets "
      "CMAKE_CUDA_COMPILER to ${description}."
      FIX "Remove that line, or start with the same compiler."
      COMMAND "${command}"
    )
  endif()
endfunction()
