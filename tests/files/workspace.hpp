#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

namespace framelane::test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

/// An empty folder that is current during a test, and a shell in it that finds the `framelane` beside this program.
class Workspace {
 public:
  Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  /// Runs a bash script, which a failure anywhere in a pipe fails.
  [[nodiscard]] Outcome shell(const std::string& script) const;
  /// The standard output of a script that must succeed.
  std::string ok(const std::string& script) const;  // NOLINT(modernize-use-nodiscard): often run for its files

  /// Has the ffmpeg command write a 64x48 test pattern at 25 frames a second. `output` ends with the file's name.
  void make_clip(const std::string& output, int frames = 10, const std::string& size = "64x48") const;
  /// A file's frames as the ffmpeg command decodes them.
  [[nodiscard]] std::string decoded(const std::string& file, const std::string& options = "") const;
  /// What ffprobe says of these entries, such as `stream=width,height`, with commas between the values.
  [[nodiscard]] std::string probe(const std::string& file, const std::string& entries) const;
  [[nodiscard]] int frame_count(const std::string& file) const;

  [[nodiscard]] static std::string read(const std::filesystem::path& file);
  static void write(const std::filesystem::path& file, const std::string& bytes);
  /// Sorted, and with those in folders.
  [[nodiscard]] static std::vector<std::string> files();

 private:
  std::filesystem::path previous_;
  std::filesystem::path root_;
};

class InWorkspace : public testing::Test, public Workspace {};

/// Whether the script ended with this status, and said all these things on standard error.
[[nodiscard]] testing::AssertionResult ends_with(const Outcome& outcome, int status,
                                                 const std::vector<std::string>& phrases);

/// Whether two runs of bytes are not empty, have one length, and are nowhere further apart than `tolerance`.
[[nodiscard]] testing::AssertionResult same_bytes(const std::string& actual, const std::string& expected,
                                                  int tolerance = 0);

/// In dB, between two runs of 8-bit samples. Zero if they are empty or of different lengths.
[[nodiscard]] double psnr(const std::string& actual, const std::string& expected);

}  // namespace framelane::test
