#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "io/source.hpp"

namespace framelane::test {

/// A camera's source that has been opened and started. One that hangs is stopped in the end, and so fails its test.
class Connection {
 public:
  explicit Connection(const Input& input);

  [[nodiscard]] io::Source& source() { return *source_; }
  [[nodiscard]] io::Context& context() { return context_; }
  [[nodiscard]] io::Picture next() { return source_->next(frames_).value(); }
  [[nodiscard]] std::vector<io::Picture> next(int count);

 private:
  io::Context context_{1, true};
  io::FramePool frames_;
  std::unique_ptr<io::Source> source_;
  std::jthread watchdog_;
};

/// What the camera says of its frames once it is open.
[[nodiscard]] io::Picture announced(const Input& input);
/// Such as `640x480 yuyv422 at 30`.
[[nodiscard]] std::string mode_of(const io::Picture& picture);
/// A host frame's rows without their padding.
[[nodiscard]] std::string pixels_of(const View& frame);
[[nodiscard]] std::vector<std::int64_t> indices_of(const std::vector<io::Picture>& pictures);
/// Whether their indices, times and arrivals all rise.
[[nodiscard]] testing::AssertionResult are_in_order(const std::vector<io::Picture>& pictures);

/// Whether opening and starting it is a UsageError that says all these things.
[[nodiscard]] testing::AssertionResult is_refused(const Input& input, const std::vector<std::string>& phrases);
/// The same for any other Error.
[[nodiscard]] testing::AssertionResult fails(const Input& input, const std::vector<std::string>& phrases);
/// Reads on until it is lost, and returns the cause.
[[nodiscard]] std::string cause_of_loss(Connection& camera);

/// Whether the run comes to note this.
[[nodiscard]] bool comes_to_note(const Run& run, const std::string& phrase);
/// Whether its first output comes to take a few more frames, after so many reconnections.
[[nodiscard]] bool goes_on(const Run& run, int reconnections);

[[nodiscard]] inline std::filesystem::path this_program() { return std::filesystem::read_symlink("/proc/self/exe"); }
/// Empty if it is not set.
[[nodiscard]] std::string environment(const char* variable);

}  // namespace framelane::test
