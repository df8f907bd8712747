# CMake's variables for flags, and those of the environment from which they start.
_cukeel_use(support)

# Checks CMake's flag variables as they stand in `directory`, or here if that is empty. Before a
# language is enabled, its flags are still in the environment.
function(_cukeel_check_flag_variables owner toolkit directory)
  _cukeel_configuration_suffixes(configurations)

  foreach(kind C CXX CUDA EXE_LINKER SHARED_LINKER MODULE_LINKER)
    string(REGEX REPLACE "^.*LINKER$" "LD" seed ${kind})
    foreach(suffix IN ITEMS "" LISTS configurations)
      set(origin CMAKE_${kind}_FLAGS${suffix})
      if(NOT directory STREQUAL "")
        get_directory_property(flags DIRECTORY "${directory}" DEFINITION ${origin})
      else()
        set(flags "${${origin}}")
        if(NOT DEFINED ${origin} AND suffix STREQUAL "" AND NOT kind STREQUAL "C")
          set(origin $${seed}FLAGS)
          set(flags "$ENV{${seed}FLAGS}")
        endif()
      endif()
      if(flags MATCHES "/")
        _cukeel_use(leaks/flags)
        _cukeel_check_flag_setting(${owner} ${toolkit} ${origin} ${seed}FLAGS "${flags}")
      endif()
    endforeach()
  endforeach()
endfunction()
