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
  ~ProgressLine();

  void show(const Progress& progress);

 private:
  bool on_terminal_;
  Seconds shown_at_{};
};

}  // namespace framelane::cli
