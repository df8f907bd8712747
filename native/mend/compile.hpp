// One call of a compiler by someone else's build. What is sure to fail is mended before it starts.
// What might work is tried as it was written, and mended only if it fails.
#pragma once

#include "architectures.hpp"
#include "repairs.hpp"
#include "session.hpp"

namespace cukeel::mend {

class Compile {
 public:
  Compile(bool is_nvcc, const Strings& arguments)
      : is_nvcc_(is_nvcc), given_(arguments), command_(is_nvcc ? unfolded(arguments) : arguments) {}

  int launch() {
    if (command_.mentions(" __cmake_determine_cuda") && !setting("hides_root").empty()) return 1;
    const bool has_source = command_.has_input("cu cpp cc cxx C") || command_.has("-x --x");
    const bool only_reads = command_.has("-E -M -MM --preprocess");
    if (is_nvcc_ && (has_source || command_.has_input("o a ptx cubin"))) {
      choices_ = Architectures(command_, has_source, uses_torch_).choices;
    }
    if (is_nvcc_) mend_host_compiler(command_, notes_);
    if (!only_reads && !command_.has("-c --compile -dc --device-c")) add_run_path(command_);
    if (is_nvcc_ && name_of(program_[0]) == "ccache") prepare_for_ccache(command_);

    // A second try must find the same input, and leave no output of the first.
    const bool can_repeat = !command_.has("- -run --run -dryrun --dryrun") &&
                            !command_.mentions(" /dev/stdin") &&
                            (!only_reads || command_.has("-o"));
    if (can_repeat && (is_nvcc_ ? has_source || choices_.size() > 1 : has_source && uses_torch_)) {
      reserve_memory(gibibytes());
      return try_until_it_works();
    }
    if (!only_reads) give_notes();
    os::become(whole_command());
  }

 private:
  static constexpr const char* kNvccsFlags = "NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS";

  // With the options that nvcc takes from its environment and from files.
  static Strings unfolded(const Strings& arguments) {
    Command command(split_arguments(os::variable("NVCC_PREPEND_FLAGS")));
    for (const Option& option : Command(arguments).options) {
      const Command inner(read_response_file(option.response_file()));
      const bool matters = inner.has(string(kTargetOptions) + " -ccbin -std --std");
      command.add(matters ? inner.words() : option.words);
    }
    command.add(split_arguments(os::variable("NVCC_APPEND_FLAGS")));
    return command.words();
  }

  static bool includes_torch(const Command& command) {
    string text = join(command.words(), ' ');
    for (const Option& option : command.options) text += read_file(option.response_file());
    return contains(text, "/torch/include") || contains(text, "-DTORCH_EXTENSION_NAME");
  }

  Command current_command() const {
    Command command = command_;
    if (!choices_.empty() && !choices_[0].targets.empty())
      set_targets(command, choices_[0].targets);
    return command;
  }

  // One that needs no change is passed on word for word.
  Strings whole_command() const {
    const Strings mended = current_command().words();
    const bool is_changed = mended != unchanged_;
    Strings words;
    for (const string& name : split(is_nvcc_ && is_changed ? kNvccsFlags : "", ' ')) {
      if (!os::variable(name).empty()) words.push_back(name + "=");
    }
    for (const string& word : program_) words.push_back(word);
    for (const string& word : is_changed ? mended : given_) words.push_back(word);
    return words;
  }

  // nvcc's threads each take an architecture. flash-attn allows 9 GiB for four of them.
  long gibibytes() const {
    string sources;
    for (const Target& target : targets_of(current_command())) {
      if (!is_one_of(target.source, sources)) sources += " " + target.source;
    }
    const auto most = static_cast<long>(sources.empty() ? 1 : words_of(sources, " ").size());
    long threads =
        command_.has("-t --threads") ? leading_number(command_.value("-t --threads")) : 1;
    if (threads <= 0 || threads > most) threads = most;
    return uses_torch_ ? 1 + 2 * threads : threads;
  }

  int try_until_it_works() {
    for (;;) {
      Strings words = whole_command();
      // GCC would go on for many seconds after torch's #error.
      if (!is_nvcc_ && is_below_torchs_dialect()) words.push_back("-Wfatal-errors");
      string errors;
      const int status = os::run(words, &errors, os::Streams::kErrors);
      // nvlink only warns of an object that lacks an architecture, and links without it.
      const bool has_failed = status != 0 || contains(errors, "SM Arch (");
      const bool was_killed = status >= 128 && status < 255;
      if (has_failed && !was_killed && mend_after(errors)) continue;
      std::fwrite(errors.data(), 1, errors.size(), stderr);
      if (status == 0) give_notes();
      return status;
    }
  }

  // Each remedy is used once.
  bool mend_after(const string& errors) {
    if (is_below_torchs_dialect()) {
      raise_dialect(command_, notes_);
      return true;
    }
    if (include_integers(command_, errors, notes_)) return true;
    if (choices_.size() < 2) return false;
    choices_.erase(choices_.begin());
    return true;
  }

  bool is_below_torchs_dialect() const {
    const long dialect = leading_number(after(command_.value("-std --std"), "++"));
    return uses_torch_ && dialect < leading_number(setting("torch_standard"));
  }

  void give_notes() const {
    for (const string& note : choices_.empty() ? Strings{} : choices_[0].notes) tell(note);
    for (const string& note : notes_) tell(note);
  }

  const bool is_nvcc_;
  const Strings program_ = split(setting("program"), '\n');
  const Strings given_;
  Command command_;
  const Strings unchanged_ = command_.words();
  const bool uses_torch_ = includes_torch(command_);
  std::vector<Choice> choices_;  // of architectures; the first is the current one
  Strings notes_;
};

}  // namespace cukeel::mend
