// Which architectures a command gets: its own, less those that the toolkit has dropped, plus those
// that the user or the GPU needs and that its own do not serve.
#pragma once

#include "targets.hpp"

namespace cukeel::mend {

struct Choice {
  Targets targets;  // none: the command's own options
  Strings notes;
};

class Architectures {
 public:
  Architectures(const Command& command, bool has_source, bool uses_torch) {
    const string keyword = command.value("-arch --gpu-architecture");
    Targets named = targets_of(command);
    if (keyword == "native" && !is_demanded_ && !only_) {
      for (const string& gpu : split(setting("gpus"), ' ')) add_entry(named, gpu + "-real");
      if (named.empty()) return;
    } else if (starts_with(keyword, "all") && !only_) {
      return;
    }
    names_none_ = named.empty();
    if (names_none_) add_entry(named, setting("default"));
    usable_ = without_dropped(named);
    takes_one_ = command.has("-ptx --ptx -cubin --cubin -optix-ir --optix-ir -E -M -MM");

    // sccache runs the steps of a dry run itself, so nothing could be tried again.
    const bool is_sure = has_dropped() || is_demanded_ || only_;
    if (!is_sure && (takes_one_ || !heeds_the_wanted(uses_torch))) return;
    if (takes_one_ && !has_dropped() && !names_none_) return;
    const Targets chosen = choose();
    if (!is_sure && command.has("-dryrun --dryrun")) {
      if (!names_none_ && !listed(chosen, usable_).empty()) choices.push_back(own("is not built"));
      return;
    }
    offer(chosen);

    // Objects for a device link must agree with it, and that cannot know what they have got.
    const bool is_whole =
        has_source && !command.has("-dc --device-c -rdc --relocatable-device-code");
    Targets by_default;
    add_entry(by_default, setting("default"));
    if (is_whole && origin_ == "native" && !wanted_.empty() && listed(named, by_default).empty()) {
      choices.push_back({wanted_targets(),
                         {"built a source for this machine's GPU alone, since "
                          "it does not compile for nvcc's default"}});
    }
    if (!listed(chosen, usable_).empty() && !usable_.empty())
      choices.push_back(own("does not compile"));
  }

  // To be tried in turn. With none, the command stays as it is.
  std::vector<Choice> choices;

 private:
  bool has_dropped() const { return !notes_.empty(); }
  string purpose() const { return origin_ == "native" ? "this machine's GPU" : origin_; }

  // A list in a variable is for one builder. But some of torch's projects overwrite torch's.
  bool heeds_the_wanted(bool uses_torch) const {
    if (origin_ == "native") return true;
    for (const string& entry : wanted_) {
      if (best_for(entry, usable_, false) != 0) return false;
    }
    return uses_torch && origin_ == "$TORCH_CUDA_ARCH_LIST";
  }

  Targets choose() const {
    Targets chosen = usable_;
    if (names_none_ && (is_demanded_ || only_)) {
      chosen = wanted_targets();
    } else if (!takes_one_ || usable_.empty()) {
      chosen = serving_the_wanted();
    }
    if (chosen.empty()) add_entry(chosen, before_any(supported_, " "));
    if (takes_one_) chosen.resize(1);
    return chosen;
  }

  void offer(const Targets& chosen) {
    const string added = listed(chosen, usable_), left_out = listed(usable_, chosen);
    Strings notes = notes_;
    if (!added.empty())
      notes.push_back("added " + added + (wanted_.empty() ? "" : " for " + purpose()));
    if (!left_out.empty() && !names_none_) {
      notes.push_back("left out " + left_out + ", which " + purpose() + " does not need");
    }
    const bool is_same =
        notes.empty() && left_out.empty() && !(names_none_ && (is_demanded_ || only_));
    if (is_same && origin_ == "native" && !wanted_.empty() &&
        best_for(wanted_[0], chosen, false) == 0) {
      notes.push_back("kept a source for " + listed(chosen) +
                      ", which this machine's GPU cannot run");
    }
    choices.push_back({is_same ? Targets{} : chosen, notes});
  }

  Choice own(const string& what) const {
    Choice choice{has_dropped() ? usable_ : Targets{}, notes_};
    choice.notes.push_back("warning: a source " + what + " for " + listed(choose(), usable_) +
                           ", so it has only " + listed(usable_));
    return choice;
  }

  // One that is too new stays, unless it is the GPU's: a build may be asking whether nvcc has it.
  bool is_dropped(const string& name) const {
    const long number = leading_number(name);
    if (number == 0 || is_one_of(name, supported_)) return false;
    return number < leading_number(supported_) || is_one_of(name, setting("gpus")) ||
           (number == 101 && is_one_of("110", supported_));
  }

  Targets without_dropped(const Targets& named) {
    Targets usable, dropped;
    for (Target target : named) {
      if (is_dropped(target.source)) {
        dropped.push_back(
            {"", is_dropped(target.name()) ? target.code : "compute_" + target.source});
        target.source = target.name();
      }
      if (!is_dropped(target.source)) usable.push_back(target);
    }
    if (!dropped.empty()) {
      notes_.push_back("left out " + listed(dropped) + ", which CUDA " + setting("release") +
                       " cannot build");
    }
    return usable;
  }

  // Such a source is one of several, each of which has its chip's instructions.
  static bool is_for_single_chips(const Targets& targets) {
    for (const Target& target : targets) {
      if (!target.is_for_one_chip()) return false;
    }
    return !targets.empty();
  }

  Targets wanted_targets() const {
    Targets targets;
    for (const string& entry : wanted_) add_entry(targets, entry);
    return targets;
  }

  // Gives the newest number among the targets that serve an entry, or 0.
  long best_for(const string& entry, const Targets& targets, bool needs_machine_code) const {
    const long gpu = leading_number(entry);
    const bool takes_ptx = ends_with(entry, "-virtual") || !needs_machine_code;
    long best = 0;
    for (const Target& target : targets) {
      const bool serves = target.runs_on(gpu) && (takes_ptx || !target.is_ptx());
      if (serves && target.number() > best) best = target.number();
    }
    return is_demanded_ && !only_ && best != gpu ? 0 : best;
  }

  Targets serving_the_wanted() const {
    const bool needs_machine_code =
        has_dropped() || only_ || is_demanded_ || setting("ptx").empty();
    const bool takes_more = !is_for_single_chips(usable_);
    Targets added;
    string needed, replaced;
    for (const string& entry : wanted_) {
      const string name = before_any(entry, "-"), number = before_any(name, "af");
      // torch has no word for a family, and so asks for the plain number.
      const bool is_narrower = is_demanded_ && name != number && !contains(listed(usable_), name);
      const long best = is_narrower ? 0 : best_for(entry, usable_, needs_machine_code);
      if (is_narrower) replaced += " sm_" + number;
      if (best == 0 && takes_more) add_entry(added, entry);
      needed += " " + std::to_string(best);
    }
    Targets chosen;
    for (const Target& target : usable_) {
      const bool is_needed = !only_ || is_one_of(std::to_string(target.number()), needed);
      if (is_needed && !is_one_of(target.code, replaced)) chosen.push_back(target);
    }
    for (const Target& target : added) {
      if (!listed({target}, chosen).empty()) chosen.push_back(target);
    }
    return chosen.empty() ? usable_ : chosen;
  }

  const string supported_ = setting("supported");  // oldest first
  const Strings wanted_ = split(setting("wanted"), ' ');
  const string origin_ = setting("origin");
  const bool is_demanded_ = origin_ == "--arch";
  const bool only_ = !setting("only").empty();
  bool names_none_ = false;
  bool takes_one_ = false;  // whether nvcc can write this kind of file for one architecture only
  Targets usable_;
  Strings notes_;  // on what the toolkit has dropped
};

}  // namespace cukeel::mend
