#[[
The probe compiles a real source as the build will, links it with the C++ compiler and runs it.
Its verdict is one line, "<stage> <detail>", where the stage is the last one reached:

  compile <first error>    link <first error>    timeout <problem>    ok <CUDART_VERSION or nothing>
#]]
include_guard(GLOBAL)

function(
  _cukeel_run_probe
  out
  toolkit
  host
  cxx
  standard
  flags
)
  _cukeel_load(toolkit host)
  _cukeel_paths_for_build(paths ${toolkit})
  _cukeel_work_dir(work)
  _cukeel_write_guard("${work}/probe/guard.sh" ${toolkit} ${host})
  set(guard /bin/sh "${work}/probe/guard.sh")
  set(program "${work}/probe/probe")
  separate_arguments(flags UNIX_COMMAND "${flags}")
  # Compilers that are still at work on a dialect report a date between it and the one before.
  math(EXPR cplusplus "(${standard} + 1998) * 100")
  if(standard LESS_EQUAL 11)
    set(cplusplus 0)
  endif()

  set(stage compile)
  _cukeel_run(
    step SLOW
    COMMAND
      ${guard} "${paths.nvcc}" -forward-unknown-to-host-compiler ${flags} -w
      "-ccbin=${host.path}" -std=c++${standard} -DCUKEEL_CPLUSPLUS=${cplusplus}
      -c "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/probe.cu" -o "${program}.o"
  )
  # Flags for separate compilation or for sanitizers need a link that only the project can spell.
  if(step.ok AND NOT flags MATCHES "rdc|relocatable|-dc|lto|-fsanitize|coverage|-fprofile")
    set(stage link)
    set(linker "${host.path}")
    if(cxx)
      _cukeel_get(linker ${cxx} path)
    endif()
    _cukeel_newer_host_library(host_library ${host} "${cxx}")
    _cukeel_find_in(runtime libcudart_static.a ${paths.library_dirs})
    _cukeel_run(
      step SLOW
      COMMAND
        ${guard} "${linker}" "${program}.o" -o "${program}" ${host_library} "${runtime}"
        -lstdc++ -lm -lrt -lpthread -ldl
    )
  endif()

  if(step.ok)
    # Where the program cannot run, the static runtime's version stays unknown.
    _cukeel_run(run COMMAND "${program}")
    string(REGEX MATCH "cudart=([0-9]+)" _ "${run.output}")
    set(verdict "ok ${CMAKE_MATCH_1}")
  elseif(step.timed_out)
    set(verdict "timeout ${step.problem}")
  else()
    string(REGEX REPLACE "^failed: " "${stage} " verdict "${step.problem}")
  endif()
  file(REMOVE_RECURSE "${work}/probe")
  set(${out} "${verdict}" PARENT_SCOPE)
endfunction()

function(
  _cukeel_probe_fingerprint
  out
  toolkit
  host
  cxx
  standard
  flags
)
  _cukeel_load(toolkit host)
  file(SHA1 "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/probe.cu" source)
  file(SHA1 "${CMAKE_CURRENT_FUNCTION_LIST_FILE}" method)
  string(STRIP "${flags}" flags)
  set(text "${source} ${method} ${standard} ${flags} ${host.identity} ${host.search_dirs}")
  string(APPEND text " $ENV{NVCC_PREPEND_FLAGS} $ENV{NVCC_APPEND_FLAGS}")
  set(linker ${host})
  if(cxx)
    set(linker ${cxx})
  endif()
  _cukeel_load(linker)

  # People patch math_functions.h to get past a newer glibc.
  _cukeel_find_in(math_header crt/math_functions.h ${toolkit.include_dirs})
  _cukeel_fingerprint(
    fingerprint "${text} ${linker.identity}"
    "${toolkit.nvcc}" ${toolkit.parts} "${math_header}" "${host.path}" "${linker.path}"
  )
  set(${out} ${fingerprint} PARENT_SCOPE)
endfunction()

# Sets <prefix>.stage and <prefix>.detail, from the remembered verdict where there is one.
function(
  _cukeel_probe
  prefix
  toolkit
  host
  cxx
  standard
  flags
)
  _cukeel_probe_fingerprint(fingerprint ${toolkit} ${host} "${cxx}" ${standard} "${flags}")
  _cukeel_recall_verdict(verdict ${fingerprint})
  if(verdict STREQUAL "")
    _cukeel_describe_host(compiler ${host})
    _cukeel_get(release ${toolkit} release)
    message(VERBOSE "cukeel: probing CUDA ${release} with ${compiler}, C++${standard}")
    _cukeel_run_probe(verdict ${toolkit} ${host} "${cxx}" ${standard} "${flags}")
    # A diagnostic about the source will come again. A full disk or a killed compiler may not.
    set(lasting "^ok|^compile .*(\\([0-9]+\\)|:[0-9]+): error|^link .*undefined reference")
    if(verdict MATCHES "${lasting}" AND NOT verdict MATCHES "No space|No such file|quota")
      _cukeel_store_verdict(${fingerprint} "${verdict}")
    endif()
  endif()
  _cukeel_take_field(stage verdict " ")
  set(${prefix}.stage ${stage} PARENT_SCOPE)
  set(${prefix}.detail "${verdict}" PARENT_SCOPE)
endfunction()
