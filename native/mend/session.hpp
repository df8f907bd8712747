// What the compiles of one run share: the memory, and the notes that have been given.
#pragma once

#include "../common/text.hpp"
#include "../os/sharing.hpp"

namespace cukeel::mend {

// Waits until the compiles that are under way leave room for this one. A limit on the number of
// jobs would switch off a project's own rule, and would know nothing of nvcc's threads.
inline void reserve_memory(long gibibytes) {
  const string budget = os::variable("_CUKEEL_MEMORY");  // GIBIBYTES:FILE
  const long total = leading_number(budget);
  if (total > 0) os::hold_slots(after(budget, ":"), gibibytes < total ? gibibytes : total, total);
  os::set_variable("_CUKEEL_MEMORY", "");  // The compiler's own children are counted already.
}

// pip shows nothing of a build that succeeds, so a note goes to the run's own stream, and once.
inline void tell(const string& note) {
  const string line = "cukeel: " + note + "\n";
  const string record = os::variable("_CUKEEL_NOTES");  // a file with the run's process number
  if (record == "quiet" && !starts_with(note, "warning")) return;
  const bool is_told = os::is_file(record) &&
                       (!os::append_once(record, line) || os::tell_process(name_of(record), line));
  if (!is_told) std::fputs(line.c_str(), stderr);
}

}  // namespace cukeel::mend
