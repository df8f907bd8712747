# Fills in a driver from what nvidia-smi reports.
_cukeel_use(findings os support)

# CUDA_VISIBLE_DEVICES lists numbers or the starts of UUIDs. Where it hides every GPU, it is taken
# to be about running, not about building.
function(_cukeel_visible_rows out rows)
  string(REGEX MATCHALL "GPU-[0-9a-f-]+|[0-9]+" wanted "$ENV{CUDA_VISIBLE_DEVICES}")
  set(visible "")
  set(index 0)
  foreach(row IN LISTS rows)
    foreach(device IN LISTS wanted)
      if(device STREQUAL index OR (device MATCHES "^GPU" AND row MATCHES "${device}"))
        list(APPEND visible "${row}")
      endif()
    endforeach()
    math(EXPR index "${index} + 1")
  endforeach()
  if(visible STREQUAL "" OR "$ENV{CUDA_VISIBLE_DEVICES}" MATCHES "MIG|^-")
    set(visible "${rows}")
  endif()
  set(${out} "${visible}" PARENT_SCOPE)
endfunction()

# nvidia-smi numbers the GPUs by PCI address. Unless told to do so too, CUDA puts the fastest first.
# Where that matters, `out` becomes all the rows.
function(_cukeel_check_order out driver rows visible)
  foreach(set rows visible)
    list(TRANSFORM ${set} REPLACE "^.*, *([0-9]+\\.[0-9]),.*$" "\\1" OUTPUT_VARIABLE ${set}.kinds)
    list(REMOVE_DUPLICATES ${set}.kinds)
    list(SORT ${set}.kinds)
  endforeach()
  if(
    rows.kinds STREQUAL visible.kinds
    OR "$ENV{CUDA_DEVICE_ORDER}" STREQUAL "PCI_BUS_ID"
    OR "$ENV{CUDA_VISIBLE_DEVICES}" MATCHES "GPU-"
  )
    return()
  endif()
  set(${out} "${rows}" PARENT_SCOPE)
  _cukeel_set(${driver} gpus_are_uncertain TRUE)
  _cukeel_add_finding(
    ${driver} note arch-undetected
    "The GPUs differ, and the numbers in CUDA_VISIBLE_DEVICES could mean any of them unless "
    "CUDA_DEVICE_ORDER is PCI_BUS_ID. So each kind counts."
    FIX "Make CUDA number the GPUs as nvidia-smi does, or name them by UUID."
    COMMAND "export CUDA_DEVICE_ORDER=PCI_BUS_ID"
  )
endfunction()

function(_cukeel_query_driver driver)
  _cukeel_driver_places(places)
  list(TRANSFORM places.tools APPEND /nvidia-smi)
  _cukeel_which_first(smi nvidia-smi ${places.tools})
  if(smi STREQUAL "")
    return()
  endif()

  set(fields name,compute_cap,driver_version)
  if("$ENV{CUDA_VISIBLE_DEVICES}" MATCHES "GPU-")
    string(APPEND fields ,uuid)
  endif()
  _cukeel_run(query COMMAND "${smi}" --query-gpu=${fields} --format=csv,noheader)
  set(id tool-timeout)
  if(NOT query.limit STREQUAL id)
    set(id driver-unusable)
    _cukeel_run(overview COMMAND "${smi}")
  endif()
  if(id STREQUAL "tool-timeout" OR NOT (query.ok OR overview.ok))
    _cukeel_add_finding(
      ${driver} warning ${id}
      "nvidia-smi (${smi}) ${query.problem}, so the driver and the GPUs are unknown."
      COMMAND "nvidia-smi"
    )
    return()
  endif()

  string(REGEX REPLACE "[][;\\]" "" table "${query.output}")
  string(REGEX MATCHALL "[^\n]+" rows "${table}")
  list(FILTER rows INCLUDE REGEX ",.*,") # Warnings come on lines of their own.
  _cukeel_visible_rows(visible "${rows}")
  _cukeel_check_order(visible ${driver} "${rows}" "${visible}")
  set(gpus "")
  set(names "")
  set(version "")
  foreach(row IN LISTS visible)
    # A Jetson may give N/A as its driver's version.
    if(row MATCHES "^(.*), *([0-9]+)\\.([0-9]), *([0-9.]*)")
      list(APPEND names "${CMAKE_MATCH_1}")
      list(APPEND gpus ${CMAKE_MATCH_2}${CMAKE_MATCH_3})
      set(version "${CMAKE_MATCH_4}")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES gpus)
  list(REMOVE_DUPLICATES names)
  # Since driver 610, the two are called KMD Version and CUDA UMD Version.
  if(overview.output MATCHES "(Driver|KMD) Version *: *([0-9.]+)")
    set(version ${CMAKE_MATCH_2})
  endif()

  set(cuda "")
  if(overview.output MATCHES "CUDA[A-Z ]* Version *: *([0-9]+\\.[0-9]+)")
    set(cuda ${CMAKE_MATCH_1})
  elseif(version AND version VERSION_LESS 525)
    set(cuda 11)
  elseif(version AND version VERSION_LESS 580)
    set(cuda 12)
  endif()
  _cukeel_set(${driver} version "${version}" cuda "${cuda}" gpus "${gpus}" names "${names}")
endfunction()
