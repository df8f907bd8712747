# shellcheck shell=sh disable=SC2154
# cukeel runs every compile and link through this script, below a header that describes the chosen
# toolchain. The build may run in another shell than the configure step did, so this is where a
# changed toolkit is caught and where another toolkit is taken out of the environment.
#
#   guard.sh COMMAND...   runs the command
#   guard.sh --explain    prints "VARIABLE<tab>ENTRY<tab>RELEASE" for all that it would take out
#
# The header, which environment.cmake writes, sets these variables:
#   release, version, nvcc, host   the choice
#   parts, stamp                   the toolkit's files, one a line, and their sizes
#   libraries                      the names of the libraries that a toolkit can have
#   built_in                       include folders for which the compiler ignores -I
#   first_headers, tool_dir        folders to search first, if any
#   fresh                          the command that configures afresh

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
  set -- $(PATH=$PATH:/usr/bin:/bin stat -L -c %s "$@" 2>/dev/null)
  IFS=$blanks
  [ "$*" = "$stamp" ] && return
  now=$("$nvcc" --version 2>/dev/null | PATH=$PATH:/usr/bin:/bin sed -n 's/.*, V\([0-9.]*\).*/\1/p')
  case $now in
    "") change="$nvcc is gone" ;;
    "$version") change="parts of that toolkit were replaced since" ;;
    *) change="$nvcc is now CUDA $now" ;;
  esac
  refuse toolchain-changed "This build folder was configured with CUDA $version, but $change." \
    "Configure afresh, repeating your -D options: $fresh"
}

# This test and the next agree with toolkit/detail/release.cmake, by which the audit decides.
# Succeeds, and sets $found, if a folder holds the headers of another release.
foreign_headers() {
  folder=${1%/}
  folder=${folder%/cccl}
  header=$folder/cuda_runtime_api.h
  [ -f "$header" ] || header=$folder/cuda.h
  [ -f "$header" ] || return
  script='/^# *define +CUDA(RT)?_VERSION +[1-9]/{s/[^0-9]*([0-9]+).*/\1/p;q;}'
  found=$(PATH=$PATH:/usr/bin:/bin sed -nE "$script" "$header")
  [ -n "$found" ] || return
  found=$((found / 1000)).$((found % 1000 / 10))
  [ "$found" != "$release" ]
}

# Succeeds, and sets $found, if a folder holds the runtime of another release.
foreign_libraries() {
  set +f
  set -- "$1" "$1"/libcudart.so.*.*.*
  [ -f "$2" ] || set -- "$1" "" "$1"/libcudart.so.[0-9][0-9]
  set -f
  if [ -f "$2" ]; then
    found=${2##*/libcudart.so.}
    found=${found%.*}
    [ "$found" != "$release" ]
  elif [ -f "$3" ]; then
    # A wheel names only the major version.
    foreign_headers "$1/../include" && [ "${found%.*}" = "${3##*.}" ] && return
    found=${3##*.}
    [ "$found" != "${release%.*}" ]
  else
    [ -f "$1/libcudart_static.a" ] && foreign_headers "$1/../include"
  fi
}

# Succeeds, and sets $found, if a file is one of another toolkit's libraries.
foreign_library() {
  name=${1##*/lib}
  name=${name%%[._]*}
  case " $libraries " in *" $name "*) foreign_libraries "${1%/*}" ;; *) false ;; esac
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

# Sets $others to the comma-separated folders in $3 that test $2 does not find foreign, and fails
# if that is all of them. $1 is the variable that holds them.
drop_foreign_folders() {
  others=
  dropped=false
  rest=$3,
  while [ -n "$rest" ]; do
    entry=${rest%%,*}
    rest=${rest#*,}
    if "$2" "${entry#-I}"; then
      report "$1" "$flag" "$found"
      dropped=true
    else
      others=$others,$entry
    fi
  done
  others=${others#,}
  $dropped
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
    option=${flag%%=*}
    case $flag in -[IL][!=]*) option=${flag%"${flag#-?}"} ;; esac
    case $option in
      -ccbin | --compiler-bindir | -std | --std) test=override ;;
      -I | --include-path | -isystem | --system-include) test=foreign_headers ;;
      -Xcompiler | --compiler-options) test=foreign_headers ;;
      -L | --library-path) test=foreign_libraries ;;
      *)
        kept="$kept $flag"
        continue
        ;;
    esac
    argument=${flag#"$option"}
    if [ -z "$argument" ] && [ $# -gt 0 ]; then
      argument=$1
      flag="$flag $1"
      shift
    fi
    argument=${argument#=}
    argument=${argument#\"}
    argument=${argument%\"}

    if [ "$test" = override ]; then
      # shellcheck disable=SC3013
      [ "$argument" -ef "$host" ] || report "$variable" "$flag" ""
      changed=true
    elif drop_foreign_folders "$variable" "$test" "$argument"; then
      [ "${others#-isystem}" = "" ] || kept="$kept $option=$others"
      changed=true
    else
      kept="$kept $flag"
    fi
  done
  if $changed; then export "$variable=${kept# }"; fi
}

# The audit at configure time cannot see through every generator expression. The command line can.
check_arguments() {
  previous=
  for argument; do
    case $previous$argument in
      -isystem?*)
        folder=$previous$argument
        folder=${folder#-isystem}
        folder=${folder#=}
        ;;
      -I?*)
        folder=${argument#-I}
        case " $built_in " in *" ${folder%/} "*) folder= ;; esac
        ;;
      /*/lib*.a | /*/lib*.so | /*/lib*.so.*)
        foreign_library "$argument" && refuse_foreign "$argument"
        folder=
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
    "Take it off the target, and link the CUDA:: target instead."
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

if [ -n "$first_headers" ]; then
  export C_INCLUDE_PATH="$first_headers${C_INCLUDE_PATH:+:$C_INCLUDE_PATH}"
  export CPLUS_INCLUDE_PATH="$first_headers${CPLUS_INCLUDE_PATH:+:$CPLUS_INCLUDE_PATH}"
fi
# A distribution's nvcc takes ptxas from PATH.
if [ -n "$tool_dir" ]; then PATH=$tool_dir:$PATH; fi

$explain || exec "$@"
