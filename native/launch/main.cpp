// The launcher: what cukeel runs in front of a compiler or a linker.
#include "cache.hpp"
#include "guard.hpp"

constexpr const char* kUsage = R"(Usage: cukeel-launch MODE ...
  guard SETTINGS COMMAND...  runs a command with one toolkit only
  explain SETTINGS           lists what the guard would take out of the environment
  cache SETTINGS COMMAND...  runs a compile through ccache or sccache
  blame FILE COMMAND...      runs a command, and shows the file if it fails
)";

int main(int count, char** arguments) {
  using namespace cukeel;
  using namespace cukeel::launch;
  if (count > 2) {
    const string mode = arguments[1];
    const Strings command(arguments + 3, arguments + count);
    settings_path = arguments[2];
    if (mode == "explain") {
      return std::fputs(EnvironmentCleaner(Command(command)).clean().c_str(), stdout) == EOF;
    }
    if (!command.empty()) {
      if (mode == "guard") Guard(command).launch();
      if (mode == "cache") return CachedCompile(command).launch();
      if (mode == "blame") {
        const int status = os::run(command);
        if (status != 0) std::fputs(read_file(arguments[2]).c_str(), stderr);
        return status;
      }
    }
  }
  std::fputs(kUsage, stderr);
  return 2;
}
