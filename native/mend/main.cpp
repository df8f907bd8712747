// The mender: what `cukeel run` puts in the place of nvcc and of the C++ compiler.
// python/cukeel/environment/mender.py writes the settings, and says what each means.
#include "compile.hpp"

int main(int count, char** arguments) {
  using namespace cukeel;
  if (count < 3) {
    std::fputs("Usage: cukeel-mend (nvcc | host) SETTINGS ARGUMENT...\n", stderr);
    return 2;
  }
  settings_path = arguments[2];

  // ccache and other wrappers look for the compiler on PATH, where they would find this again.
  Strings path;
  for (const string& folder : split(os::variable("PATH"), os::kPathSeparator)) {
    if (!contains(folder, setting("own_folders"))) path.push_back(folder);
  }
  os::set_variable("PATH", join(path, os::kPathSeparator));
  const bool is_nvcc = string(arguments[1]) == "nvcc";
  return mend::Compile(is_nvcc, Strings(arguments + 3, arguments + count)).launch();
}
