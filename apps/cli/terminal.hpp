#pragma once

#include <string_view>

#include "framelane/run.hpp"

namespace framelane::cli {

/// Turns Ctrl-C and a request to terminate into `interrupted`. Another one a second later ends the process.
void catch_interrupts();
[[nodiscard]] bool interrupted();

/// Writes to standard error. There is nowhere to report a failure of that.
void say(std::string_view text);

/// A line on standard error that is redrawn in place, if that is a terminal, and wiped at the end.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { wipe(); }

  /// Says each note as it comes too, since a run may go on for days.
  void show(const Progress& progress);
  void say_new_notes(const Progress& progress);
  void wipe();

 private:
  bool on_terminal_;
  Seconds shown_at_{};
  bool is_shown_ = false;
  std::size_t notes_said_ = 0;
};

}  // namespace framelane::cli
