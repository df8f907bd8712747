# The keywords of public commands.
_cukeel_use(support/text)

# Stops on what cmake_parse_arguments left over in `arg`. The further arguments are the keywords.
function(_cukeel_reject_bad_arguments command)
  list(JOIN ARGN ", " keywords)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    list(GET arg_UNPARSED_ARGUMENTS 0 word)
    _cukeel_suggest(suggestion "${word}" ${ARGN})
    message(FATAL_ERROR "${command}: unknown keyword '${word}'.${suggestion} It takes ${keywords}.")
  endif()
  if(DEFINED arg_KEYWORDS_MISSING_VALUES)
    list(GET arg_KEYWORDS_MISSING_VALUES 0 keyword)
    message(FATAL_ERROR "${command}: ${keyword} needs a value.")
  endif()
endfunction()

#[[
  _cukeel_check_keywords(<command> <keywords> [FILES <keyword>...] [NAMES <keyword>...])

The same, and for a mistyped keyword that the list before it has swallowed.
No word in capitals belongs among FILES. Among NAMES one may, unless it resembles a keyword.
#]]
function(_cukeel_check_keywords command keywords)
  cmake_parse_arguments(PARSE_ARGV 2 lists "" "" "FILES;NAMES")
  foreach(keyword IN LISTS lists_FILES lists_NAMES)
    foreach(word IN LISTS arg_${keyword})
      if(NOT word MATCHES "^[A-Z][A-Z_]+$")
        continue()
      endif()
      _cukeel_suggest(suggestion ${word} ${keywords})
      if(keyword IN_LIST lists_FILES OR (suggestion AND word MATCHES "....."))
        list(APPEND arg_UNPARSED_ARGUMENTS ${word})
      endif()
    endforeach()
  endforeach()
  _cukeel_reject_bad_arguments(${command} ${keywords})
endfunction()
