# The toolchain for run, env and the API, with the facts of python/cukeel/environment/facts.py.
_cukeel_use(
  cache cxx/identify findings leaks/environment leaks/flags leaks/guard machine/python os support
  toolkit/release toolkit/view
)

_cukeel_python(facts.python)
_cukeel_describe_python(python "${facts.python}")
set(answer.torch_cuda "${python.torch_cuda}")
if(python.torch_cuda AND NOT ask.ignore_torch)
  set(ask.match_torch TRUE)
endif()
_cukeel_resolve_asked(record cleans_environment TRUE)

_cukeel_findings(errors ${record} error)
foreach(error IN LISTS errors)
  _cukeel_load_finding(error)
  if(error.id STREQUAL "torch-cuda-mismatch")
    _cukeel_set(${error} fix "${error.fix} If the command does not use torch, add --ignore-torch.")
  endif()
endforeach()
if(errors)
  _cukeel_answer_resolution(${record} torch_cuda)
  return()
endif()

# The toolkit. A conda prefix is no CUDA_HOME, and its bin/ would put another Python first on PATH.
_cukeel_load(record)
set(toolkit ${record.toolkit})
_cukeel_load(toolkit)
set(compiler "nvcc;ptxas;fatbinary;nvlink;cudafe++;bin2c;tileiras;__nvcc_device_query")
set(toolkit.programs "${compiler};cuobjdump;nvdisasm;nvprune;cu++filt;compute-sanitizer;cuda-gdb")
set(toolkit.home "${toolkit.root}")
if(toolkit.needs_view OR toolkit.layout STREQUAL "conda")
  _cukeel_user_cache_dir(cache)
  set(only ${toolkit.programs} nvcc.profile crt)
  _cukeel_make_view(toolkit.home ${record} ${toolkit} "${cache}" -home ${only})
endif()
if(toolkit.nvcc STREQUAL "${toolkit.root}/bin/nvcc")
  set(toolkit.nvcc "${toolkit.home}/bin/nvcc")
endif()
_cukeel_json(
  answer.toolkit toolkit version home root layout nvcc programs:list include_dirs:list
  library_dirs:list stub_dirs:list default_architecture
)

# The host compiler
_cukeel_get(facts.host ${record.host} path)
_cukeel_gnu_namesakes(facts.cc facts.cxx ${record.host})
_cukeel_same_host(facts.cxx_is_host ${record.host} "${record.cxx}")
set(names g++ c++ gcc cc)
foreach(name IN LISTS names ITEMS "$ENV{CC}")
  _cukeel_find_alias(alias ${record.host} "${name}")
  list(APPEND facts.host_aliases ${alias})
endforeach()

# Other toolkits
_cukeel_clean_environment(${record})
_cukeel_guarded_variables(guarded)
foreach(name IN LISTS guarded)
  set(cleaned.${name} "$ENV{${name}}")
endforeach()

_cukeel_split_search_path(linked "$ENV{LIBRARY_PATH}")
list(FILTER linked INCLUDE REGEX "/stubs/?$")
set(flag_variables "CFLAGS;CXXFLAGS;CPPFLAGS;CUDAFLAGS;NVCCFLAGS;NVCC_FLAGS;LDFLAGS")
_cukeel_new(refusals record cxx "${record.cxx}" any_host "${record.any_host}")
foreach(name IN LISTS flag_variables)
  _cukeel_without_foreign_flags(flags ${refusals} ${toolkit} ${name} "$ENV{${name}}")
  set(cleaned.${name} "${flags}")
  string(REGEX MATCHALL "-L ?/[^][; ]+" options "${flags}")
  list(TRANSFORM options REPLACE "^-L ?" "")
  list(APPEND linked ${options})
endforeach()
_cukeel_findings(errors ${refusals} error)
_cukeel_collect(facts.foreign_headers "${errors}" subject)
list(FILTER facts.foreign_headers INCLUDE REGEX "/include$")
_cukeel_json(facts.cleaned cleaned ${guarded} ${flag_variables})

# Another release's stubs count too: they lack the functions that newer headers call.
foreach(folder IN LISTS linked)
  string(REGEX REPLACE "/stubs/?$" "" libraries "${folder}")
  _cukeel_release_of_libraries(release "${libraries}")
  _cukeel_is_foreign_release(foreign ${toolkit} "${release}")
  if(foreign)
    list(APPEND facts.foreign_libraries "${folder}")
  endif()
endforeach()
_cukeel_split_search_path(loaded "$ENV{LD_LIBRARY_PATH}")
foreach(folder IN LISTS loaded)
  _cukeel_shadowing_release(release ${toolkit} "${folder}")
  if(release)
    list(APPEND facts.shadowing_dirs "${folder}")
  endif()
endforeach()

_cukeel_get(identity ${record.host} identity)
set(settings "${identity} ${record.architectures} ${python.version} ${record.torch_version}")
_cukeel_fingerprint(facts.fingerprint "${settings}" ${toolkit.parts})
_cukeel_launcher_for(facts.helper ${record} ${record} warning)
_cukeel_available_memory(facts.mebibytes)
_cukeel_available_cores(facts.cores)
set(facts.nvcc_arguments "${record.nvcc_arguments}")
set(facts.flags "${record.cuda_flags}")
set(facts.launcher "${record.launcher}")
set(facts.torch_dir "${python.torch_dir}")
set(facts.follows_torch ${ask.match_torch})
_cukeel_json(
  answer.facts facts nvcc_arguments flags launcher helper host cc cxx host_aliases:list
  cxx_is_host:boolean python torch_dir follows_torch:boolean cleaned:json foreign_headers:list
  foreign_libraries:list shadowing_dirs:list fingerprint mebibytes:json cores:json
)
_cukeel_remarks_text(answer.remarks ${record})
_cukeel_answer_resolution(${record} torch_cuda toolkit:json facts:json remarks)
