#include "files/workspace.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <sstream>

namespace framelane::test {

namespace fs = std::filesystem;

Workspace::Workspace() : previous_(fs::current_path()) {
  std::string pattern = fs::temp_directory_path() / "framelane-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
  root_ = pattern;
  fs::create_directory(root_ / "work");
  fs::current_path(root_ / "work");
}

Workspace::~Workspace() {
  std::error_code ignored;
  fs::current_path(previous_, ignored);
  fs::remove_all(root_, ignored);
}

Outcome Workspace::shell(const std::string& script) const {
  // Job control keeps Ctrl-C working for commands in the background. `await` polls until a condition holds.
  const std::string whole = R"(exec </dev/null >"$1/out" 2>"$1/err"; PATH=$2:$PATH; set -m -o pipefail
    await() { until "$@"; do sleep 0.01; done; }
    )" + script;
  const std::string programs = fs::read_symlink("/proc/self/exe").parent_path();
  // The time limit only turns a hang into a failure.
  const std::array<const char*, 11> arguments{"timeout",     "-k5",  "300",         "bash",           "-c",
                                              whole.c_str(), "bash", root_.c_str(), programs.c_str(), nullptr};
  pid_t child = 0;
  int status = 0;
  if (posix_spawnp(&child, arguments[0], nullptr, nullptr, const_cast<char**>(arguments.data()), environ) != 0 ||
      waitpid(child, &status, 0) != child) {
    throw std::runtime_error("cannot run bash");
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read(root_ / "out"), read(root_ / "err")};
}

std::string Workspace::ok(const std::string& script) const {
  Outcome outcome = shell("set -e; " + script);
  EXPECT_EQ(outcome.status, 0) << script << "\n" << outcome.err;
  return std::move(outcome.out);
}

void Workspace::make_clip(const std::string& output, int frames, const std::string& size) const {
  ok(fmt::format("ffmpeg -v error -y -f lavfi -i testsrc2=s={}:r=25 -frames:v {} {}", size, frames, output));
}

std::string Workspace::decoded(const std::string& file, const std::string& options) const {
  return ok(fmt::format("ffmpeg -v error -i 'file:{}' -fps_mode passthrough {} -f rawvideo -", file, options));
}

std::string Workspace::probe(const std::string& file, const std::string& entries) const {
  std::string text = ok(
      fmt::format("ffprobe -v error -select_streams v -count_frames -show_entries {} -of default=nw=1:nk=1 'file:{}'",
                  entries, file));
  if (!text.empty()) text.pop_back();
  std::ranges::replace(text, '\n', ',');
  return text;
}

int Workspace::frame_count(const std::string& file) const { return std::stoi(probe(file, "stream=nb_read_frames")); }

std::string Workspace::read(const fs::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file, std::ios::binary).rdbuf();
  return bytes.str();
}

void Workspace::write(const fs::path& file, const std::string& bytes) {
  std::ofstream(file, std::ios::binary) << bytes;
}

std::vector<std::string> Workspace::files() {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(".")) {
    if (!entry.is_directory()) names.push_back(entry.path().lexically_normal());
  }
  std::ranges::sort(names);
  return names;
}

testing::AssertionResult ends_with(const Outcome& outcome, int status, const std::vector<std::string>& phrases) {
  const auto said = [&](const std::string& phrase) { return outcome.err.find(phrase) != std::string::npos; };
  if (outcome.status == status && std::ranges::all_of(phrases, said)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "it ended with " << outcome.status << " and said: " << outcome.err;
}

testing::AssertionResult same_bytes(const std::string& actual, const std::string& expected, int tolerance) {
  if (actual.size() != expected.size() || actual.empty()) {
    return testing::AssertionFailure() << actual.size() << " bytes against " << expected.size();
  }
  if (actual == expected) return testing::AssertionSuccess();
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const int ours = static_cast<unsigned char>(actual[i]);
    const int theirs = static_cast<unsigned char>(expected[i]);
    if (std::abs(ours - theirs) > tolerance) {
      return testing::AssertionFailure() << "byte " << i << " is " << ours << ", not " << theirs;
    }
  }
  return testing::AssertionSuccess();
}

double psnr(const std::string& actual, const std::string& expected) {
  if (actual.size() != expected.size() || actual.empty()) return 0;
  double squares = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const int error = static_cast<unsigned char>(actual[i]) - static_cast<unsigned char>(expected[i]);
    squares += error * error;
  }
  return 10 * std::log10(255.0 * 255 * static_cast<double>(actual.size()) / squares);
}

}  // namespace framelane::test
