#include "live/background.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <thread>
#include <utility>

namespace framelane::test {

bool eventually(const std::function<bool()>& condition) {
  const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(90);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > limit) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

Background::Background(std::string name, const std::string& command) : name_(std::move(name)) {
  Workspace::write(name_ + ".out", "");
  Workspace::write(name_ + ".err", "");
  const std::string script =
      fmt::format(R"(programs=$1; PATH=$1:$PATH; exec </dev/null >{0}.out 2>{0}.err; exec env {1})", name_, command);
  const std::string programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::array<const char*, 6> arguments{"bash", "-c", script.c_str(), "bash", programs.c_str(), nullptr};
  if (posix_spawnp(&process_, "bash", nullptr, nullptr, const_cast<char**>(arguments.data()), environ) != 0) {
    throw std::runtime_error("cannot run bash");
  }
}

std::string Background::first_line() const {
  std::string text;
  if (!eventually([&] { return (text = Workspace::read(name_ + ".out")).find('\n') != std::string::npos; })) {
    throw std::runtime_error(name_ + " did not start: " + Workspace::read(name_ + ".err"));
  }
  return text.substr(0, text.find('\n'));
}

bool Background::eventually_says(const std::string& phrase) const {
  return eventually([&] { return Workspace::read(name_ + ".err").find(phrase) != std::string::npos; });
}

Outcome Background::end(int signal) {
  const pid_t process = std::exchange(process_, 0);
  if (process == 0) return {};
  if (signal != 0) kill(process, signal);
  int status = 0;
  if (!eventually([&] { return waitpid(process, &status, WNOHANG) == process; })) {
    kill(process, SIGKILL);
    waitpid(process, &status, 0);
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, Workspace::read(name_ + ".out"),
          Workspace::read(name_ + ".err")};
}

testing::AssertionResult adds_up(const Report& report) {
  for (const OutputReport& output : report.outputs) {
    if (output.frames + output.dropped.total() == report.frames_in) continue;
    return testing::AssertionFailure() << output.name << " took " << output.frames << " and dropped "
                                       << output.dropped.total() << " of " << report.frames_in;
  }
  return testing::AssertionSuccess();
}

}  // namespace framelane::test
