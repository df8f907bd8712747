# The C++ that defines a job's cukeel::EmbeddedKernel. Each function here writes the arrays that it
# needs to the draft, and gives an expression.
_cukeel_use(support)

function(_cukeel_cpp_array out declaration initializer)
  file(SIZE "${draft}" position)
  set(name ${job.name}_${position})
  file(APPEND "${draft}" "${declaration} ${name}[] =${initializer};\n")
  set(${out} ${name} PARENT_SCOPE)
endfunction()

# A string literal compiles many times faster than a list of numbers.
function(_cukeel_cpp_bytes out path)
  file(READ "${path}" digits HEX)
  string(LENGTH "${digits}" length)
  math(EXPR size "${length} / 2")
  string(REPEAT . 96 line)
  string(REGEX REPLACE ".." "\\\\x\\0" escapes "${digits}")
  string(REGEX REPLACE "${line}" "\\0\"\n\"" lines "${escapes}")
  _cukeel_cpp_array(name "alignas(16) static constexpr char" "\n\"${lines}\"")
  set(${out} "{${name}, ${size}}" PARENT_SCOPE)
endfunction()

function(_cukeel_cpp_string out text)
  string(REPLACE "${_cukeel_semicolon}" "\\073" text "${text}")
  string(REPLACE "${_cukeel_backslash}" "\\134" text "${text}")
  string(REGEX REPLACE "[\"?]" "\\\\\\0" text "${text}")
  set(${out} "\"${text}\"" PARENT_SCOPE)
endfunction()

# The further arguments are the elements.
function(_cukeel_cpp_list out type)
  set(${out} "{}" PARENT_SCOPE)
  list(LENGTH ARGN count)
  if(count GREATER 0)
    list(JOIN ARGN ",\n  " elements)
    _cukeel_cpp_array(name "static constexpr ::${type}" " {\n  ${elements}}")
    set(${out} "{${name}, ${count}}" PARENT_SCOPE)
  endif()
endfunction()

# The same with what the function _cukeel_cpp_<kind> makes of each further argument.
function(_cukeel_cpp_each out type kind)
  set(elements "")
  foreach(item IN LISTS ARGN)
    cmake_language(CALL _cukeel_cpp_${kind} element "${item}")
    list(APPEND elements "${element}")
  endforeach()
  _cukeel_cpp_list(${out} ${type} ${elements})
  return(PROPAGATE ${out})
endfunction()

function(_cukeel_cpp_file out file)
  _cukeel_load(file)
  set(includes "")
  foreach(spelling target IN ZIP_LISTS file.spellings file.targets)
    _cukeel_cpp_string(spelling "${spelling}")
    _cukeel_cpp_string(target "${target}")
    list(APPEND includes "{${spelling}, ${target}}")
  endforeach()
  _cukeel_cpp_list(includes cukeel::EmbeddedInclude ${includes})
  _cukeel_cpp_string(name "${file.name}")
  _cukeel_cpp_bytes(bytes "${file.path}")
  set(${out} "{${name}, ${bytes}, ${includes}}" PARENT_SCOPE)
endfunction()

function(_cukeel_cpp_image out image)
  _cukeel_load(image)
  _cukeel_cpp_bytes(bytes "${image.path}")
  set(${out} "{\"${image.architecture}\", ${bytes}}" PARENT_SCOPE)
endfunction()

function(_cukeel_cpp_variant out variant)
  _cukeel_load(variant)
  _cukeel_cpp_each(images cukeel::EmbeddedImage image ${variant.images})
  _cukeel_cpp_each(options std::string_view string ${variant.options})
  set(${out} "{${options}, ${images}}" PARENT_SCOPE)
endfunction()

function(_cukeel_write_cpp path files)
  set(draft "${path}.new")
  string(REPLACE "::" "/" header "${job.namespace}/${job.name}.hpp")
  file(
    WRITE "${draft}"
    "// Written by cukeel_embed_kernels().\n#include <${header}>\n\n"
    "#pragma GCC diagnostic ignored \"-Woverlength-strings\"\n\n"
    "namespace ${job.namespace} {\ninline namespace ${job.owner} {\n\n"
  )

  cmake_path(GET job.source FILENAME name)
  _cukeel_cpp_string(name "${name}")
  list(TRANSFORM job.architectures REPLACE "-.*" "" OUTPUT_VARIABLE architectures)
  _cukeel_cpp_each(architectures std::string_view string ${architectures})
  _cukeel_cpp_each(variants cukeel::EmbeddedVariant variant ${job.variants})
  _cukeel_cpp_each(files cukeel::EmbeddedFile file ${files})
  set(options "{}")
  if(job.format STREQUAL "source")
    _cukeel_cpp_each(options std::string_view string ${job.options})
  endif()
  _cukeel_cpp_each(kernels std::string_view string ${job.kernels})

  file(
    APPEND "${draft}"
    "\nconst ::cukeel::EmbeddedKernel ${job.name} = {\n"
    "  ${name}, ::cukeel::EmbeddedFormat::${job.format}, ${architectures}, ${variants},\n"
    "  ${files}, ${options}, ${kernels}};\n\n}\n}\n"
  )
  file(RENAME "${draft}" "${path}")
endfunction()
