#include <fmt/format.h>
#include <fmt/ranges.h>

#include "files/workspace.hpp"
#include "support/sanitizer.hpp"

namespace framelane::test {
namespace {

class UnderCaps : public InWorkspace {
 protected:
  void SetUp() override {
    if (is_sanitized) GTEST_SKIP() << "a sanitizer cannot start under a cap on memory";
  }

  /// The caps are on the processor's time and on writable memory, so a busy machine changes neither.
  [[nodiscard]] Outcome run(int seconds, int megabytes, const std::string& arguments) const {
    return shell(fmt::format("ulimit -t {} -d {}; framelane run {} --device cpu --threads 1 -o null", seconds,
                             megabytes * 1024, arguments));
  }
};

std::string repeated(const std::string& step, int times) {
  return fmt::format("'{}'", fmt::join(std::vector(times, step), " | "));
}

TEST_F(UnderCaps, WhatIsPastALimitIsRefusedByName) {
  write("wide.pgm", "P5 40000 40000 255 ");
  write("large.y4m", "YUV4MPEG2 W16000 H16000 F25:1 C420jpeg\nFRAME\n");
  const std::vector<std::tuple<std::string, int, std::string>> cases{
      {"test: --size 32769x2", 2, "32768 pixels a side"},
      {"test: --size 16000x16000", 2, "250 million pixels"},
      {"test: 'resize 32768x'", 2, "250 million pixels"},
      {"test: 'pad 32768x32768'", 2, "250 million pixels"},
      {"test: 'median 257'", 2, "255 pixels"},
      {"test: 'erode 5 times=200'", 2, "limit of 255"},
      {"test: " + repeated("invert", 10'000), 2, "256 steps"},
      {"test: " + repeated("close 255 shape=ellipse", 256), 2, "20000 operations"},
      {"wide.pgm", 1, "32768 pixels a side"},
      {"large.y4m", 1, "250 million pixels"}};
  for (const auto& [arguments, status, limit] : cases) {
    EXPECT_TRUE(ends_with(run(1, 300, arguments), status, {limit})) << arguments.substr(0, 40);
  }
}

TEST_F(UnderCaps, AFrameOfTenTimesThePixelsTakesNoMoreThanTenTimesTheMemory) {
  const auto chain = [&](int megabytes, const char* size) {
    return run(
        60, megabytes,
        fmt::format("/dev/zero 'debayer | blur 5 | canny | blobs' --format bayer_rggb8 --frames 8 --size {}", size));
  };
  int enough = 50;
  while (enough < 500 && chain(enough, "1920x1080").status != 0) enough += 25;
  ASSERT_LT(enough, 500);
  EXPECT_TRUE(ends_with(chain(10 * enough, "6072x3416"), 0, {"8 frames"}));
  EXPECT_TRUE(ends_with(chain(enough, "6072x3416"), 1, {"framelane: "}));
}

}  // namespace
}  // namespace framelane::test
