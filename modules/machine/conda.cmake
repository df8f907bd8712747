# The user's conda, mamba or micromamba.
_cukeel_use(os support)

# Gives the program's path, or the empty string. conda is often a shell function, which leaves its
# program in a variable.
function(_cukeel_find_conda out)
  _cukeel_which_first(${out} micromamba "$ENV{MAMBA_EXE}" mamba conda "$ENV{CONDA_EXE}")
  return(PROPAGATE ${out})
endfunction()

# Gives the same program as the first word of a command to paste.
function(_cukeel_conda_program out)
  _cukeel_find_conda(path)
  cmake_path(GET path FILENAME word)
  _cukeel_which(on_path "${word}")
  if(path STREQUAL "")
    set(word conda)
  elseif(NOT on_path STREQUAL path)
    set(word "${path}")
  endif()
  _cukeel_shell_quote(word "${word}")
  set(${out} "${word}" PARENT_SCOPE)
endfunction()
