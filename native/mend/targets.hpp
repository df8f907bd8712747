// The GPU code that a command asks nvcc for, in any of nvcc's spellings.
#pragma once

#include "command.hpp"

namespace cukeel::mend {

constexpr const char* kTargetOptions =
    "-arch --gpu-architecture -code --gpu-code -gencode --generate-code";

struct Target {
  string source;  // as 90a in arch=compute_90a
  string code;    // as in code=sm_90a, compute_90a or lto_90a

  string name() const { return after(code, "_"); }
  long number() const { return leading_number(name()); }
  bool is_ptx() const { return starts_with(code, "compute_"); }
  bool is_for_one_chip() const { return ends_with(code, "a"); }

  bool runs_on(long gpu) const {
    if (number() >= gpu || is_for_one_chip()) return number() == gpu;
    if (is_ptx() && !ends_with(code, "f")) return true;
    const auto is_jetson = [](long chip) {
      return is_one_of(std::to_string(chip), "53 62 72 87 101");
    };
    return number() / 10 == gpu / 10 && !is_jetson(gpu) && !is_jetson(number());
  }
};

using Targets = std::vector<Target>;

// The entry is spelt as for CMake: 90, 90-real or 90-virtual.
inline void add_entry(Targets& targets, const string& entry) {
  const string name = before_any(entry, "-");
  if (!ends_with(entry, "-virtual")) targets.push_back({name, "sm_" + name});
  if (!ends_with(entry, "-real")) targets.push_back({name, "compute_" + name});
}

inline Targets targets_of(const Command& command) {
  constexpr const char* marks = ",=[]\"'\\ ";
  Targets targets;
  for (const Option& option : command.options) {
    if (!is_one_of(option.name, "-gencode --generate-code")) continue;
    const string source = before_any(after(after(option.value, "arch="), "_"), marks);
    for (const string& code : words_of(after(option.value, "code="), marks)) {
      if (code == "arch") break;
      targets.push_back({source, code});
    }
  }
  const string arch = command.value("-arch --gpu-architecture"), source = after(arch, "_");
  const Strings codes = words_of(command.value("-code --gpu-code"), marks);
  for (const string& code : codes) targets.push_back({source, code});
  if (codes.empty() && !source.empty()) {
    targets.push_back({source, arch});
    if (starts_with(arch, "sm_")) targets.push_back({source, "compute_" + source});
  }
  return targets;
}

// In a compile, -dlto goes only with -arch, and means that the code is for the link's optimiser.
inline void set_targets(Command& command, const Targets& targets) {
  const bool is_lto =
      command.has("-dlto --dlink-time-opt") && command.has("-c --compile -dc --device-c");
  command.remove(kTargetOptions);
  if (is_lto) command.remove("-dlto --dlink-time-opt");
  for (const Target& target : targets) {
    const string code = is_lto ? replace_all(target.code, "sm_", "lto_") : target.code;
    command.add({"-gencode=arch=compute_" + target.source + ",code=" + code});
  }
}

// The codes that `others` lack, for people.
inline string listed(const Targets& targets, const Targets& others = {}) {
  string seen, text;
  for (const Target& other : others) seen += " " + other.code;
  for (const Target& target : targets) {
    if (!is_one_of(target.code, seen)) text += ", " + target.code;
    seen += " " + target.code;
  }
  return text.erase(0, 2);
}

}  // namespace cukeel::mend
