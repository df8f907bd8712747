# Whether one host compiler works with one toolkit, and if not, the cause.
include_guard(GLOBAL)

# Gives the newest major version of GCC or Clang that the toolkit's own header admits.
function(_cukeel_host_limit out toolkit family)
  _cukeel_get(include_dirs ${toolkit} include_dirs)
  _cukeel_find_in(header crt/host_config.h ${include_dirs})
  file(READ "${header}" text)
  set(limit "")
  if(family STREQUAL "GCC" AND text MATCHES "#if __GNUC__ > ([0-9]+)")
    set(limit ${CMAKE_MATCH_1})
  elseif(family STREQUAL "Clang" AND text MATCHES ".*#if \\(__clang_major__ >= *([0-9]+)\\)")
    math(EXPR limit "${CMAKE_MATCH_1} - 1")
  endif()
  set(${out} "${limit}" PARENT_SCOPE)
endfunction()

# Gives the command that installs a GCC which suits the toolkit.
function(_cukeel_suitable_gcc_command out toolkit)
  _cukeel_host_limit(limit ${toolkit} GCC)
  _cukeel_install_gcc_command(command "${limit}")
  set(${out} "${command}" PARENT_SCOPE)
endfunction()

function(_cukeel_blame_glibc owner toolkit host function)
  _cukeel_load(toolkit host)
  # glibc 2.41 added cospi and sinpi, and 2.42 added rsqrt.
  set(working_glibc 2.40)
  if(function MATCHES "^rsqrt")
    set(working_glibc 2.41)
  endif()
  set(working_cuda 13.0)
  if(host.glibc VERSION_GREATER_EQUAL 2.42)
    set(working_cuda 13.2)
  endif()
  set(newer "CUDA ${working_cuda} or newer")
  if(toolkit.release VERSION_GREATER_EQUAL working_cuda)
    set(working_cuda "")
    set(newer "a newer CUDA")
    set(working_glibc "an earlier release")
  endif()
  _cukeel_install_toolkit_command(command "${working_cuda}")
  _cukeel_add_finding(
    ${owner} error glibc-header-clash
    "glibc ${host.glibc}, which ${host.family} ${host.version} uses, declares ${function} in a way "
    "that CUDA ${toolkit.release} contradicts."
    FIX
      "Use ${newer}, or a compiler whose sysroot has glibc ${working_glibc} or older, such as "
      "conda-forge's. Another GCC on the same glibc does not help."
    COMMAND "${command}"
  )
endfunction()

# A distribution's nvcc names no include folder, so the compiler's own search order decides.
function(_cukeel_blame_foreign_headers owner toolkit host)
  _cukeel_load(toolkit host)
  string(REGEX MATCHALL "\n /[^\n]*" folders "${host.search_dirs}")
  list(TRANSFORM folders STRIP)
  _cukeel_find_in(header cuda_runtime_api.h ${folders})
  cmake_path(GET header PARENT_PATH folder)
  _cukeel_release_of_headers(release "${folder}")
  _cukeel_install_toolkit_command(command "${release}")
  _cukeel_add_finding(
    ${owner} error mixed-toolkits
    "nvcc is of CUDA ${toolkit.release}, but ${host.path} finds the headers of CUDA ${release} "
    "first: ${folder}"
    FIX "Remove those headers, or use a toolkit that has a folder of its own."
    COMMAND "${command}"
  )
endfunction()

function(
  _cukeel_blame_failed_probe
  owner
  record
  toolkit
  host
  stage
  error
)
  _cukeel_load(record toolkit host)
  _cukeel_describe_host(compiler ${host})
  _cukeel_suitable_gcc_command(install_gcc ${toolkit})
  _cukeel_host_limit(gcc_limit ${toolkit} GCC)
  set(cuda "CUDA ${toolkit.release}")

  if(stage STREQUAL "timeout")
    _cukeel_add_finding(
      ${owner} error tool-timeout
      "A test compile by ${toolkit.nvcc} with ${compiler} ${error}."
    )
  elseif(stage STREQUAL "link")
    set(linker ${host} ${record.cxx})
    list(GET linker -1 linker)
    _cukeel_load(linker)
    _cukeel_add_finding(
      ${owner} error host-compiler-unusable
      "What ${cuda} compiles with ${compiler} (libstdc++ ${host.libstdcxx}, glibc ${host.glibc}) "
      "does not link with ${linker.path} (libstdc++ ${linker.libstdcxx}, glibc ${linker.glibc}).\n"
      "${error}"
      COMMAND "${install_gcc}"
    )
  elseif(error MATCHES "cukeel_dialect_ignored")
    _cukeel_add_finding(
      ${owner} error host-compiler-too-old
      "${compiler} is too old for C++${record.standard}, so nvcc would build an older dialect."
      FIX "Use a newer compiler, up to GCC ${gcc_limit}. C++17 needs GCC 7, and C++20 needs GCC 10."
      COMMAND "${install_gcc}"
    )
  elseif(error MATCHES "cukeel_foreign_headers")
    _cukeel_blame_foreign_headers(${owner} ${toolkit} ${host})
  elseif(error MATCHES "exception specification is incompatible.*function \"([a-z0-9]+)\"")
    _cukeel_blame_glibc(${owner} ${toolkit} ${host} ${CMAKE_MATCH_1})
  elseif(error MATCHES "/c\\+\\+/")
    math(EXPR working "${host.libstdcxx} - 1")
    if(working GREATER gcc_limit)
      set(working ${gcc_limit})
    endif()
    _cukeel_install_gcc_command(install_gcc ${working})
    _cukeel_add_finding(
      ${owner} error host-compiler-too-new
      "${cuda} cannot parse libstdc++ ${host.libstdcxx} as C++${record.standard}, which is the "
      "library of ${compiler}.\n${error}"
      FIX "Use a compiler with libstdc++ ${working} or older, or a newer toolkit."
      COMMAND "${install_gcc}"
    )
  elseif(
    error MATCHES "\\.cudafe1\\.stub\\.c|/crt/[a-z_0-9]+\\.h(pp)?[(:][0-9]+.*(macro|undefined)"
  )
    _cukeel_part_command(command ${toolkit} crt)
    _cukeel_add_finding(
      ${owner} error mixed-toolkits
      "The crt headers do not fit the code that nvcc ${toolkit.release} generates.\n${error}"
      FIX "Install crt at nvcc's version."
      COMMAND "${command}"
    )
  else()
    _cukeel_add_finding(
      ${owner} error host-compiler-unusable
      "${cuda} with ${compiler} fails on a test source.\n${error}"
      COMMAND "${install_gcc}"
    )
  endif()
endfunction()

# Adds an error to `owner` unless the pair works under the record's dialect, flags and C++ compiler.
function(_cukeel_judge_host owner record toolkit host)
  _cukeel_load(record toolkit host)
  if(NOT host.problem STREQUAL "")
    _cukeel_blame_broken_host(${owner} ${host})
    return()
  endif()

  # The header only shortlists: many pairs that it admits fail in the probe.
  _cukeel_host_limit(limit ${toolkit} ${host.family})
  set(all_flags "${record.cuda_flags} $ENV{NVCC_PREPEND_FLAGS} $ENV{NVCC_APPEND_FLAGS}")
  if(host.major GREATER limit AND NOT all_flags MATCHES "-allow-unsupported-compiler")
    _cukeel_describe_host(compiler ${host})
    _cukeel_suitable_gcc_command(command ${toolkit})
    _cukeel_add_finding(
      ${owner} error host-compiler-too-new
      "CUDA ${toolkit.release} supports ${host.family} up to ${limit}, not ${compiler}."
      COMMAND "${command}"
    )
    return()
  endif()

  set(pair ${toolkit} ${host})
  _cukeel_probe(probe ${pair} "${record.cxx}" ${record.standard} "${record.cuda_flags}")
  if(probe.stage STREQUAL "ok")
    if(probe.detail)
      _cukeel_release_of_number(release ${probe.detail})
      _cukeel_check_part_release(${owner} ${toolkit} cudart libcudart_static.a ${release})
    endif()
    return()
  endif()

  if(record.cuda_flags MATCHES "[^ ]" AND NOT probe.stage STREQUAL "timeout")
    _cukeel_probe(plain ${pair} "${record.cxx}" ${record.standard} "")
    if(plain.stage STREQUAL "ok")
      _cukeel_change_setting_command(command "${record.cuda_flags_origin}" "")
      _cukeel_add_finding(
        ${owner} error invalid-setting
        "${record.cuda_flags_origin} is '${record.cuda_flags}', and with that CUDA "
        "${toolkit.release} fails on a test source.\n${probe.detail}"
        COMMAND "${command}"
      )
      return()
    endif()
  endif()
  _cukeel_blame_failed_probe(${owner} ${record} ${pair} ${probe.stage} "${probe.detail}")
endfunction()

# `host` is empty where no compiler was found at all.
function(_cukeel_blame_broken_host owner host)
  set(id host-compiler-missing)
  set(evidence "Neither CXX nor PATH leads to a C++ compiler, and nvcc needs one.")
  if(host)
    _cukeel_load(host)
    set(evidence "${host.path} cannot preprocess C++. It ${host.problem}")
    if(host.timed_out)
      set(id tool-timeout)
    endif()
  endif()
  set(command "sudo apt-get install g++")
  if(EXISTS /usr/bin/dnf)
    set(command "sudo dnf install gcc-c++")
  endif()
  _cukeel_add_finding(${owner} error ${id} "${evidence}" COMMAND "${command}")
endfunction()
