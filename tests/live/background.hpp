#pragma once

#include <sys/types.h>

#include <csignal>
#include <functional>
#include <string>

#include "files/workspace.hpp"
#include "framelane/run.hpp"

namespace framelane::test {

/// Whether it comes to hold. The time limit only turns a hang into a failure.
[[nodiscard]] bool eventually(const std::function<bool()>& condition);

/// A shell command that runs beside the test, in the current folder, until it is ended. It finds the programs that lie
/// beside this one, in `$programs` and on its path.
class Background {
 public:
  /// `name` is for the files NAME.out and NAME.err.
  Background(std::string name, const std::string& command);
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;
  ~Background() { std::ignore = end(SIGKILL); }

  /// Waits for its first line of output.
  [[nodiscard]] std::string first_line() const;
  [[nodiscard]] bool eventually_says(const std::string& phrase) const;
  void send(int signal) const { kill(process_, signal); }
  /// Sends it the signal, unless that is zero, and waits for it.
  Outcome end(int signal = 0);

 private:
  std::string name_;
  pid_t process_ = 0;
};

/// Whether each output's frames and drops add up to the frames that came in.
[[nodiscard]] testing::AssertionResult adds_up(const Report& report);

/// The built-in scene as a small camera.
[[nodiscard]] inline Input live_scene(double fps, Size size = {64, 48}) {
  return {.path = "test:", .size = size, .fps = fps, .live = true};
}

}  // namespace framelane::test
