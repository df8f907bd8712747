#[[
The one parser for architectures. Its output is CMake's own spelling (86, 90a-real, 120-virtual),
mixed with the keywords native, all and all-major and with ranges such as 80...89, or OFF alone.
#]]
_cukeel_use(findings support)

# PyTorch's names for the generations, with the meanings that it gives them. Its Blackwell adds 103
# and 121, which run this code too, and which CUDA 12.8 could not build.
function(_cukeel_named_architectures out name)
  set(named.kepler 35)
  set(named.kepler+tesla 37-real)
  set(named.maxwell 50-real 52)
  set(named.maxwell+tegra 53-real)
  set(named.pascal 60-real 61)
  set(named.volta 70)
  set(named.volta+tegra 72-real)
  set(named.turing 75)
  set(named.ampere 80-real 86)
  set(named.ampere+tegra 87-real)
  set(named.ada 89)
  set(named.lovelace 89)
  set(named.hopper 90)
  set(named.blackwell 100-real 120)
  set(named.blackwell+tegra 110-real)
  set(named.rubin 107)
  set(named.auto native)
  set(named.common all-major)
  foreach(keyword native all all-major)
    set(named.${keyword} ${keyword})
  endforeach()
  set(${out} "${named.${name}}" PARENT_SCOPE)
endfunction()

# Gives the empty string for a word that is no architecture.
function(_cukeel_parse_architecture out word)
  string(TOLOWER "${word}" word)
  set(number "([1-9][0-9]?)(\\.?)([0-9][af]?)")
  if(NOT word MATCHES "^(sm[_-]?|compute[_-]?)?${number}(-real|-virtual|\\+ptx)?$")
    string(REGEX REPLACE "\\+ptx$" "" name "${word}")
    _cukeel_named_architectures(named "${name}")
    set(${out} "${named}" PARENT_SCOPE)
    return()
  endif()
  set(prefix "${CMAKE_MATCH_1}")
  set(name "${CMAKE_MATCH_2}${CMAKE_MATCH_4}")
  set(dot "${CMAKE_MATCH_3}")
  set(suffix "${CMAKE_MATCH_5}")

  # A bare 86 is CMake's and has PTX. PyTorch's 8.6 and nvcc's sm_86 have none.
  if(suffix STREQUAL "+ptx")
    set(suffix "")
  elseif(suffix STREQUAL "" AND prefix MATCHES "^compute")
    set(suffix -virtual)
  elseif(suffix STREQUAL "" AND NOT "${prefix}${dot}" STREQUAL "")
    set(suffix -real)
  endif()
  set(${out} "${name}${suffix}" PARENT_SCOPE)
endfunction()

# Sets <prefix>.lowest and .highest, both inclusive, or to nothing if `word` is no range.
function(_cukeel_parse_architecture_range prefix word)
  set(${prefix}.lowest "" PARENT_SCOPE)
  string(TOLOWER "${word}" word)
  string(REGEX REPLACE "sm_?" "" word "${word}")
  string(REGEX REPLACE "([0-9])\\.([0-9])" "\\1\\2" word "${word}")
  string(REGEX REPLACE "^>=(.*)$" "\\1+" word "${word}")
  set(number "([1-9][0-9][0-9]?)")
  if(word MATCHES "^${number}(\\+|\\.\\.\\.)$")
    set(highest 9999)
  elseif(word MATCHES "^${number}\\.\\.\\.${number}$")
    set(highest ${CMAKE_MATCH_2})
  elseif(word MATCHES "^${number}\\.\\.\\.<${number}$")
    math(EXPR highest "${CMAKE_MATCH_2} - 1")
  else()
    return()
  endif()
  set(${prefix}.lowest ${CMAKE_MATCH_1} PARENT_SCOPE)
  set(${prefix}.highest ${highest} PARENT_SCOPE)
endfunction()

# Splits at semicolons, commas and blanks, and drops quotes and list brackets.
function(_cukeel_architecture_words out text)
  string(REGEX REPLACE "[ \t]*\\+[ \t]*([Pp][Tt][Xx])" "+\\1" text "${text}")
  string(REGEX MATCHALL "[^][;, \t\r\n\"'\\]+" words "${text}")
  set(${out} "${words}" PARENT_SCOPE)
endfunction()

# Adds an error to `owner` for each word that it cannot read. `origin` names the setting.
function(_cukeel_parse_architectures out owner origin text)
  _cukeel_architecture_words(words "${text}")
  string(TOUPPER "${words}" upper)
  if(upper MATCHES "^(OFF|FALSE|NO)$")
    set(${out} OFF PARENT_SCOPE)
    return()
  endif()
  if(words STREQUAL "")
    set(words "${text}")
  endif()

  set(parsed "")
  foreach(word IN LISTS words)
    _cukeel_parse_architecture(entries "${word}")
    _cukeel_parse_architecture_range(range "${word}")
    # PyTorch's 8.6+ is more likely a cut 8.6+PTX than a range.
    if(range.lowest LESS_EQUAL range.highest AND NOT word MATCHES "\\.[0-9]\\+$")
      set(entries ${range.lowest}...${range.highest})
    endif()
    list(APPEND parsed ${entries})
    if(entries STREQUAL "")
      _cukeel_suggest(
        suggestion "${word}"
        native all all-major Pascal Volta Turing Ampere Ada Hopper Blackwell Rubin
      )
      _cukeel_change_setting_command(command "${origin}" native)
      _cukeel_add_finding(
        ${owner} error invalid-setting
        "${origin} holds '${word}', which is not a GPU architecture.${suggestion}"
        FIX "Write architectures like 86, 86-real, 8.6+PTX, sm_90a, Hopper, 80...90 or native."
        COMMAND "${command}"
      )
    endif()
  endforeach()
  set(${out} "${parsed}" PARENT_SCOPE)
endfunction()

# Tells whether CMake can pass a value on as it is.
function(_cukeel_is_cmakes_spelling out text)
  set(${out} FALSE PARENT_SCOPE)
  if(NOT text OR text MATCHES "^(([0-9]+[af]?(-real|-virtual)?|;)+|native|all|all-major)$")
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

# Sets <prefix>.name (90a), .number (90), .real and .virtual from an entry such as 90a-real.
function(_cukeel_split_architecture prefix entry)
  string(REGEX MATCH "^(([0-9]+)[af]?)(-real|-virtual)?$" _ "${entry}")
  set(${prefix}.name "${CMAKE_MATCH_1}" PARENT_SCOPE)
  set(${prefix}.number "${CMAKE_MATCH_2}" PARENT_SCOPE)
  string(COMPARE NOTEQUAL "${CMAKE_MATCH_3}" -virtual real)
  string(COMPARE NOTEQUAL "${CMAKE_MATCH_3}" -real virtual)
  _cukeel_give(${prefix} real virtual)
endfunction()

# Sorts entries, and joins those for one architecture into one.
function(_cukeel_merge_architectures out entries)
  set(names "${entries}")
  list(TRANSFORM names REPLACE "-(real|virtual)$" "")
  list(REMOVE_DUPLICATES names)
  list(SORT names COMPARE NATURAL)
  set(merged "")
  foreach(name IN LISTS names)
    set(forms "${entries}")
    list(FILTER forms INCLUDE REGEX "^${name}(-|$)")
    list(REMOVE_DUPLICATES forms)
    if(forms MATCHES ";")
      set(forms ${name})
    endif()
    list(APPEND merged ${forms})
  endforeach()
  set(${out} "${merged}" PARENT_SCOPE)
endfunction()

function(_cukeel_describe_architectures out entries)
  list(TRANSFORM entries REPLACE "^([0-9]+[af]?)$" "sm_\\1+PTX")
  list(TRANSFORM entries REPLACE "^(.*)-real$" "sm_\\1")
  list(TRANSFORM entries REPLACE "^(.*)-virtual$" "compute_\\1")
  list(JOIN entries " " text)
  set(${out} "${text}" PARENT_SCOPE)
endfunction()
