// The changes to a command besides its architectures. Each adds a note where there is news.
#pragma once

#include "command.hpp"

namespace cukeel::mend {

inline void mend_host_compiler(Command& command, Strings& notes) {
  constexpr const char* names = "-ccbin --compiler-bindir";
  const string named = command.value(names);
  bool is_replaced = named.empty() && !setting("names_host").empty();
  if (!named.empty() && !command.mentions("-allow-unsupported-compiler")) {
    const string path = os::is_folder(named) ? named + "/gcc" : find_program(named);
    is_replaced = !contains(path, "/");  // It is not on PATH.
    for (const string& unfit : split(setting("unfit"), '\n')) {
      is_replaced |= os::is_same_file(path, unfit);
    }
    if (is_replaced) notes.push_back("gave nvcc " + setting("host") + " in place of " + named);
  }
  if (!is_replaced) return;
  command.remove(names);
  command.add({"-ccbin", setting("host")});
}

// LD_RUN_PATH does the same, but only for a link that has no such path of its own.
inline void add_run_path(Command& command) {
  bool links_cuda = command.mentions("cudart shared") || command.mentions("cudart=shared");
  for (const string& name : split("cudart cublas cufft cufile curand cusolver cusparse cupti cudnn "
                                  "nccl npp nvblas nvfatbin nvJitLink nvjpeg nvrtc",
                                  ' ')) {
    links_cuda |= command.mentions(" -l" + name);
  }
  if (links_cuda && !setting("run_path").empty() && !command.has("-static -dlink")) {
    command.add({"-Xlinker", "-rpath", "-Xlinker", setting("run_path")});
  }
}

// Without a file of dependencies ccache goes by `nvcc -E`, which leaves out the host's code.
inline void prepare_for_ccache(Command& command) {
  const string file = command.value("-MF --dependency-output");
  if (command.has("--generate-dependencies-with-compile") && !file.empty()) {
    command.remove("--generate-dependencies-with-compile -MF --dependency-output");
    command.add({"-MD", "-MF", file});
  }
  os::set_variable(command.has("-MD -MMD") ? "CCACHE_DEPEND" : "CCACHE_DISABLE", "1");
}

inline void raise_dialect(Command& command, Strings& notes) {
  const string family = starts_with(command.value("-std"), "gnu") ? "gnu++" : "c++";
  for (Option& option : command.options) {  // as in -Xcompiler -std=c++17
    if (starts_with(option.value, "-std=") && !contains(option.value, ",")) option = {};
  }
  command.remove("-std --std");
  command.add({"-std=" + family + setting("torch_standard")});
  notes.push_back("raised the dialect to C++" + setting("torch_standard") + ", which torch needs");
}

// Before GCC 13, most of the standard headers brought uint32_t and its kin along.
inline bool include_integers(Command& command, const string& errors, Strings& notes) {
  const bool lacks_them = contains(errors, "intptr_t\"") || contains(errors, "_t\" is undefined") ||
                          contains(errors, "#include <cstdint>");
  if (!lacks_them || command.mentions("-include cstdint")) return false;
  command.add({"-include", "cstdint"});
  notes.push_back("included <cstdint>, which this compiler's other headers no longer do");
  return true;
}

}  // namespace cukeel::mend
