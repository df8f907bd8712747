# The installed torch. Its own CMake package is not loaded: that discards the chosen architectures,
# edits global flags and searches for a toolkit again.
_cukeel_use(cache findings machine/python os resolver/requirements support)

_cukeel_define_struct(
  torch
  version
  cuda
  borrowed_headers # a folder with the CUDA libraries' headers that the toolkit lacks
  # From scripts/describe.py
  root
  include_dir
  standard
  cxx11_abi
  pybind11_definitions
  python_include_dir
  python_suffix
  python_version
)

# Gives the torch that suits the toolchain in `choice`, or adds errors to `owner`.
function(_cukeel_find_torch out owner choice)
  _cukeel_memo_get(${out} torch)
  if(${out})
    return(PROPAGATE ${out})
  endif()

  _cukeel_get(toolkit ${choice} toolkit)
  _cukeel_new(found record)
  _cukeel_detect_torch(${found})
  _cukeel_check_torch(${found} ${found} ${toolkit})
  _cukeel_load(found)
  _cukeel_adopt_findings(${owner} ${found})
  _cukeel_findings(errors ${found} error)
  if(errors AND found.torch_cuda)
    set(fix "Pass MATCH_TORCH to cukeel_enable_cuda, and configure afresh.")
    _cukeel_set(${errors} fix "${fix} Install a toolkit of torch's version if there is none.")
  endif()
  if(errors)
    return()
  endif()

  _cukeel_new(torch torch version "${found.torch_version}" cuda ${found.torch_cuda})
  _cukeel_describe_torch(${torch} ${owner} "${found.python}")
  _cukeel_findings(errors ${owner} error)
  if(errors)
    return()
  endif()
  _cukeel_borrow_headers(${torch} ${toolkit})
  _cukeel_load(torch)
  _cukeel_keep(python "${found.python}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${torch.root}/version.py")
  message(STATUS "cukeel: torch ${torch.version} at ${torch.root}, C++${torch.standard}")
  _cukeel_memo_set(torch ${torch})
  set(${out} ${torch} PARENT_SCOPE)
endfunction()

function(_cukeel_describe_torch torch owner python)
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/scripts/describe.py")
  _cukeel_run(answer SLOW COMMAND "${python}" -X utf8 "${script}")
  if(NOT answer.ok)
    _cukeel_add_finding(
      ${owner} error build-prereq-missing
      "Asked about its torch, ${python} ${answer.problem}"
      FIX "Install torch, or set Python_EXECUTABLE to the Python that has it."
    )
    return()
  endif()
  while(NOT answer.output STREQUAL "")
    _cukeel_take_field(line answer.output "\n")
    if(line MATCHES "^([a-z0-9_]+)=(.*)$")
      _cukeel_set(${torch} ${CMAKE_MATCH_1} "${CMAKE_MATCH_2}")
    endif()
  endwhile()

  _cukeel_load(torch)
  _cukeel_check_path(is_usable ${owner} error "The active Python's torch" "${torch.root}")
  if(NOT is_usable)
    return()
  endif()
  foreach(part "${torch.include_dir}/torch/extension.h" "${torch.root}/lib/libtorch_cuda.so")
    if(NOT EXISTS "${part}")
      _cukeel_shell_quote(quoted_python "${python}")
      _cukeel_add_finding(
        ${owner} error build-prereq-missing
        "torch ${torch.version} lacks ${part}."
        FIX "Install a whole torch."
        COMMAND "${quoted_python} -m pip install --force-reinstall torch"
      )
      return()
    endif()
  endforeach()
endfunction()

# ATen's CUDA headers include those of three libraries that a small toolkit lacks and torch's wheels
# bring. They are copied, because they lie beside the headers of torch's own CUDA runtime.
function(_cukeel_borrow_headers torch toolkit)
  _cukeel_load(torch toolkit)
  _cukeel_work_dir(work)
  string(REGEX MATCH "^[0-9]+" major ${torch.cuda})
  foreach(library cublas cusolver cusparse)
    _cukeel_glob(own "${toolkit.include_dirs}" "${library}*.h")
    set(wheel cu${major})
    if(major LESS 13)
      set(wheel ${library})
    endif()
    cmake_path(REPLACE_FILENAME torch.root nvidia/${wheel}/include OUTPUT_VARIABLE folder)
    _cukeel_glob(headers "${folder}" "${library}*.h")
    if(headers AND NOT own)
      file(COPY ${headers} DESTINATION "${work}/torch-headers")
      _cukeel_set(${torch} borrowed_headers "${work}/torch-headers")
    endif()
  endforeach()
endfunction()
