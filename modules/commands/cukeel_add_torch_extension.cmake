#[=[
cukeel_add_torch_extension(<name> [STABLE_ABI [<torch version>]] [SOURCES <source>...]
                           [ARCHITECTURES <architecture or range>...]
                           [SOURCES_FOR <architectures> <source>...]...)

Adds a shared library for the active Python's torch, with that torch's C++ ABI and dialect, or stops
if the two cannot work together. Call cukeel_enable_cuda(MATCH_TORCH) first.

Sources written for torch.utils.cpp_extension build unchanged, into <name>.cpython-*.so. Of a dotted
name, the file and TORCH_EXTENSION_NAME get the last part.

  STABLE_ABI  Allows only torch's stable ABI and Python's limited API, and builds <name>.abi3.so for
              every torch from that version on. The default is the installed one.

The other keywords are those of cukeel_add_library().

  cukeel_add_torch_extension(my_package._C STABLE_ABI 2.10 SOURCES ops.cpp kernels.cu)
#]=]

function(cukeel_add_torch_extension name)
  _cukeel_use(
    commands/cukeel_add_library findings project/directory project/targets project/torch/audit
    project/torch/find project/torch/modes report/report support
  )
  set(command cukeel_add_torch_extension)
  _cukeel_require_cuda(record ${command} "cukeel_enable_cuda(MATCH_TORCH)")
  set(keywords STABLE_ABI SOURCES ARCHITECTURES SOURCES_FOR)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "${keywords}")
  list(REMOVE_ITEM arg_KEYWORDS_MISSING_VALUES STABLE_ABI)
  set(arg_KEYWORDS_MISSING_VALUES ${arg_KEYWORDS_MISSING_VALUES}) # An empty list becomes unset.
  _cukeel_check_keywords(${command} "${keywords}" FILES SOURCES NAMES ARCHITECTURES SOURCES_FOR)
  if(NOT DEFINED arg_SOURCES AND NOT DEFINED arg_SOURCES_FOR)
    message(FATAL_ERROR "${command}: ${name} needs SOURCES.")
  endif()
  if(NOT "${arg_STABLE_ABI}" MATCHES "^([0-9]+\\.[0-9]+(\\.[0-9]+)?)?$")
    message(
      FATAL_ERROR
      "${command}: STABLE_ABI takes a version such as 2.10, not '${arg_STABLE_ABI}'."
    )
  endif()

  _cukeel_new(outcome outcome)
  _cukeel_find_torch(torch ${outcome} ${record})
  _cukeel_stop_on_errors(${command} ${outcome})
  string(REGEX REPLACE "(^|;)STABLE_ABI(;[0-9.]+)?(;|$)" ";" library_arguments "${ARGN}")
  cukeel_add_library(${name} SHARED ${library_arguments})

  _cukeel_use_torch(${name} ${torch})
  if("STABLE_ABI" IN_LIST ARGN)
    _cukeel_use_stable_abi(${name} ${torch} ${outcome} "${arg_STABLE_ABI}")
  else()
    _cukeel_use_whole_torch(${name} ${torch} ${outcome})
  endif()
  _cukeel_stop_on_errors(${command} ${outcome})
  _cukeel_print_remarks(${command} ${outcome})

  # The target's flags are complete only when the whole project has been read.
  _cukeel_at_the_end(_cukeel_audit_torch_extension ${name} ${torch})
endfunction()
