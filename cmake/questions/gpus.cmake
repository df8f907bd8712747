# The driver, and as "runs" the GPUs that run each of ask.codes, such as 80-real:13.2 for machine
# code that CUDA 13.2 has made. The GPUs in question are ask.gpus and this machine's.
_cukeel_use(architectures/expand machine/driver support)
_cukeel_detect_driver(driver)
_cukeel_load(driver)

function(_cukeel_gpus_that_run out release)
  _cukeel_take_field(entry release ":")
  set(running "")
  foreach(gpu IN LISTS ask.gpus driver.gpus)
    # A compressed cubin tells only its major version, which is no proof against this machine.
    set(made_by ${release})
    if(gpu IN_LIST driver.gpus AND driver.cuda MATCHES "^${release}\\.")
      set(made_by ${driver.cuda})
    endif()
    _cukeel_code_for_gpu(code ${gpu} ${entry} ${made_by})
    if(code)
      list(APPEND running ${gpu})
    endif()
  endforeach()
  list(JOIN running "," running)
  set(${out} "[${running}]" PARENT_SCOPE)
endfunction()

_cukeel_json_each(answer.runs _cukeel_gpus_that_run ${ask.codes})
_cukeel_json(answer.driver driver version cuda gpus:list)
_cukeel_describe_driver(answer.description ${driver})
_cukeel_findings_json(answer.findings ${driver})
_cukeel_answer(runs:json driver:json description findings:json)
