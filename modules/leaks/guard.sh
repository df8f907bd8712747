# shellcheck shell=sh disable=SC2154
# cukeel runs every compile and link through this script, below a header that describes the chosen
# toolchain. The build may run in another shell than the configure step did, so this is where a
# changed toolkit is caught and where another toolkit is taken out of the environment.
#
#   guard.sh COMMAND...   runs the command
#   guard.sh --explain    prints "VARIABLE<tab>ENTRY<tab>RELEASE" for all that it would take out
#
# The header sets: release, version, nvcc, host, tool_dir, parts (one a line), stamp and fresh.

explain=false
[ "$1" = --explain ] && explain=true
newline='
'
blanks=$IFS
set -f

refuse() {
  printf 'cukeel: [%s] %s\n  Fix: %s\n' "$1" "$2" "$3" >&2
  exit 1
}

report() {
  if $explain; then printf '%s\t%s\t%s\n' "$1" "$2" "$3"; fi
}

check_toolkit() {
  IFS=$newline
  # shellcheck disable=SC2086
  set -- $parts
  # shellcheck disable=SC2046
  set -- $(stat -L -c %s "$@" 2>/dev/null)
  IFS=$blanks
  [ "$*" = "$stamp" ] && return
  now=$("$nvcc" --version 2>/dev/null | sed -n 's/.*, V\([0-9.]*\).*/\1/p')
  case $now in
    "") change="$nvcc is gone" ;;
    "$version") change="parts of that toolkit were replaced since" ;;
    *) change="$nvcc is now CUDA $now" ;;
  esac
  refuse toolchain-changed "This build folder was configured with CUDA $version, but $change." \
    "Configure afresh, repeating your -D options: $fresh"
}

# Succeeds, and sets $found, if a folder holds the headers of another release.
foreign_headers() {
  folder=${1%/}
  folder=${folder%/cccl}
  [ -f "$folder/cuda_runtime_api.h" ] || return
  found=$(sed -n '/^#define CUDART_VERSION/{s/[^0-9]//g;p;q;}' "$folder/cuda_runtime_api.h")
  [ -n "$found" ] || return
  found=$((found / 1000)).$((found % 1000 / 10))
  [ "$found" != "$release" ]
}

# Succeeds, and sets $found, if a folder holds the runtime of another release.
foreign_libraries() {
  set +f
  set -- "$1" "$1"/libcudart.so.*.*.*
  set -f
  if [ -f "$2" ]; then
    found=${2##*/libcudart.so.}
    found=${found%.*}
    [ "$found" != "$release" ]
  else
    [ -f "$1/libcudart_static.a" ] && foreign_headers "$1/../include"
  fi
}

# Such a folder holds much besides CUDA, which the user's sources may need.
in_shared_prefix() {
  case ${1%/} in /usr/include | /usr/local/include | /usr/lib* | /usr/local/lib*) return ;; esac
  [ -d "$1/../conda-meta" ]
}

# Takes foreign entries out of the search path in variable $1. $2 is one of the two tests above.
# Those in a shared prefix are left in $behind.
clean_search_path() {
  eval "value=\${$1-}"
  kept=
  behind=
  changed=false
  [ -n "$value" ] || return 0
  rest=$value:
  while [ -n "$rest" ]; do
    entry=${rest%%:*}
    rest=${rest#*:}
    if "$2" "${entry:-.}"; then
      report "$1" "$entry" "$found"
      changed=true
      in_shared_prefix "$entry" && behind=$behind:$entry
    else
      kept=$kept:$entry
    fi
  done
  $changed || return 0
  if [ -n "$kept" ]; then export "$1=${kept#:}"; else unset "$1"; fi
}

# Appends the entries in $2, each after a colon, to the search path in variable $1.
search_last() {
  [ -n "$2" ] || return 0
  eval "value=\${$1-}\$2"
  export "$1=${value#:}"
}

# Takes out of variable $1 what would override the host compiler, the dialect or the toolkit.
clean_nvcc_flags() {
  variable=$1
  eval "value=\${$1-}"
  kept=
  changed=false
  # shellcheck disable=SC2086
  set -- $value
  while [ $# -gt 0 ]; do
    flag=$1
    shift
    case $flag in
      -ccbin | --compiler-bindir | -std | --std | -I | --include-path | -isystem | -L)
        argument=${1-}
        flag="$flag $argument"
        [ $# -gt 0 ] && shift
        ;;
      -[IL]=* | -[!IL]*=*) argument=${flag#*=} ;;
      *) argument=${flag#-?} ;;
    esac
    argument=${argument#\"}
    argument=${argument%\"}
    found=
    case $flag in
      -ccbin* | --compiler-bindir*)
        # shellcheck disable=SC3013
        [ "$argument" -ef "$host" ] || report "$variable" "$flag" ""
        ;;
      -std[=\ ]* | --std[=\ ]*) report "$variable" "$flag" "" ;;
      -I* | --include-path* | -isystem*)
        foreign_headers "$argument" && report "$variable" "$flag" "$found"
        ;;
      -L*) foreign_libraries "$argument" && report "$variable" "$flag" "$found" ;;
      *) false ;;
    esac && changed=true || kept="$kept $flag"
  done
  if $changed; then export "$variable=${kept# }"; fi
}

# The audit at configure time cannot see through every generator expression. The command line can.
check_arguments() {
  previous=
  for argument; do
    case $previous$argument in
      -isystem=*) folder=${argument#*=} ;;
      -I?* | -isystem?*) folder=${argument#-I} ;;
      */libcudart*.a | */libcudart.so*)
        foreign_libraries "${argument%/*}" && refuse_foreign "$argument"
        continue
        ;;
      --options-file?*)
        IFS=$newline
        # shellcheck disable=SC2046
        set -- $(xargs printf '%s\n' <"$argument")
        IFS=$blanks
        check_arguments "$@"
        folder=
        ;;
      *) folder= ;;
    esac
    previous=
    case $argument in -I | -isystem | --options-file) previous=$argument folder= ;; esac
    [ -n "$folder" ] && foreign_headers "$folder" && refuse_foreign "$folder"
  done
}

refuse_foreign() {
  refuse mixed-toolkits "This build uses CUDA $release, but $1 on this command is of CUDA $found." \
    "Take it off the target, and link CUDA::cudart instead."
}

if ! $explain; then
  check_toolkit
  check_arguments "$@"
fi

# A shared prefix goes behind the toolkit's own folders. Any other foreign folder goes altogether.
clean_search_path CPATH foreign_headers
shared=$behind
clean_search_path C_INCLUDE_PATH foreign_headers
search_last C_INCLUDE_PATH "$shared$behind"
clean_search_path CPLUS_INCLUDE_PATH foreign_headers
search_last CPLUS_INCLUDE_PATH "$shared$behind"
clean_search_path LIBRARY_PATH foreign_libraries
search_last LIBRARY_PATH "$behind"
clean_search_path LD_RUN_PATH foreign_libraries
search_last LD_RUN_PATH "$behind"
clean_nvcc_flags NVCC_PREPEND_FLAGS
clean_nvcc_flags NVCC_APPEND_FLAGS

# A distribution's nvcc takes ptxas from PATH.
if [ -n "$tool_dir" ]; then PATH=$tool_dir:$PATH; fi

$explain || exec "$@"
