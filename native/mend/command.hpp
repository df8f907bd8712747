// A compiler's arguments as options, of which some can be changed while the rest stay as written.
#pragma once

#include "../common/text.hpp"

namespace cukeel::mend {

struct Option {
  string name;  // empty for an input
  string value;
  Strings words;

  string response_file() const {
    if (name.empty() && value[0] == '@') return value.substr(1);
    return is_one_of(name, "-optf --options-file") ? value : "";
  }
};

class Command {
 public:
  std::vector<Option> options;

  explicit Command(const Strings& words) { add(words); }

  void add(const Strings& words) {
    for (size_t i = 0; i < words.size(); ++i) {
      const string& word = words[i];
      if (is_one_of(word, kTakeValues) && i + 1 < words.size()) {
        options.push_back({word, words[i + 1], {word, words[i + 1]}});
        ++i;
      } else if (starts_with(word, "-t") && leading_number(word.substr(2)) > 0) {
        options.push_back({"-t", word.substr(2), {word}});
      } else if (word[0] == '-') {
        options.push_back({before_any(word, "="), after(word, "="), {word}});
      } else {
        options.push_back({"", word, {word}});
      }
    }
  }

  // `names` are separated by blanks, here and below. As for the compilers, the last one counts.
  const Option* find(const string& names) const {
    const Option* found = nullptr;
    for (const Option& option : options) {
      if (is_one_of(option.name, names)) found = &option;
    }
    return found;
  }

  string value(const string& names) const { return has(names) ? find(names)->value : ""; }
  bool has(const string& names) const { return find(names) != nullptr; }

  void remove(const string& names) {
    for (Option& option : options) {
      if (is_one_of(option.name, names)) option = {};
    }
  }

  bool has_input(const string& extensions) const {
    for (const Option& option : options) {
      const string extension = option.value.substr(option.value.rfind('.') + 1);
      if (option.name.empty() && is_one_of(extension, extensions)) return true;
    }
    return false;
  }

  bool mentions(const string& text) const { return contains(" " + join(words(), ' '), text); }

  Strings words() const {
    Strings all;
    for (const Option& option : options) {
      for (const string& word : option.words) all.push_back(word);
    }
    return all;
  }

 private:
  // Those that are read here, and those whose value could be taken for an option or an input.
  static constexpr const char* kTakeValues =
      "-arch --gpu-architecture -code --gpu-code -gencode --generate-code -ccbin "
      "--compiler-bindir -std --std -t --threads -x --x -optf --options-file -o --output-file -MF "
      "--dependency-output -MT -Xcompiler --compiler-options -Xlinker --linker-options -Xptxas "
      "--ptxas-options -Xfatbin -Xnvlink -Xcudafe";
};

}  // namespace cukeel::mend
