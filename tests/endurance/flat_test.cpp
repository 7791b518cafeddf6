#include <fmt/format.h>

#include "files/workspace.hpp"
#include "framelane/framelane.hpp"
#include "support/devices.hpp"
#include "support/frames.hpp"
#include "support/sanitizer.hpp"
#include "support/usage.hpp"

namespace framelane::test {
namespace {

class Endurance : public OnEachDevice, public Workspace {};

TEST_P(Endurance, AMillionFramesLeaveNothingBehind) {
  constexpr std::int64_t frames = is_sanitized ? 10'000 : 1'000'000;
  constexpr int lap = 1000;
  Usage early;
  Usage late;
  std::int64_t seen = 0;
  const auto look = [&](const View& /*frame*/, Stream /*stream*/) {
    // In the middle of a lap, when the input is surely open.
    if (++seen == frames / 10 + lap / 2) early = Usage::now(device());
    if (seen == frames - lap / 2) late = Usage::now(device());
  };
  write("in.raw", std::string(std::size_t{lap} * 8 * 8, 'x'));
  ok("ln -s /dev/null out.jsonl");
  const Report report = run({.input = {"in.raw", Format::gray, Size{8, 8}},
                             .pipeline = "diff | call look | @mask | blobs",
                             .outputs = {{"out.jsonl"}, {"null", "mask"}},
                             .selection = {.frames = frames, .loop = true},
                             .device = device(),
                             .callbacks = {{"look", look}},
                             .report = "report.json"});
  EXPECT_EQ(report.frames, frames);
  ASSERT_GT(late.threads, 0);
  EXPECT_TRUE(is_flat(early, late));
}

TEST_P(Endurance, AThousandPipelinesLeaveNothingBehind) {
  const std::vector<Output> outputs{{"picture"}, {"file"}, {"list"}};
  const auto make_and_destroy = [&](int count) {
    for (int i = 0; i < count; ++i) {
      const std::string text =
          fmt::format("resize {}x40 | gamma {} | @picture | jpeg | @file; diff | threshold {} | {} | @list",
                      40 + i % 4 * 8, 1 + i / 1000.0, i % 200, i % 2 == 0 ? "blobs" : "corners max=20 | track");
      Pipeline pipeline(text, {.device = device(), .threads = 2, .outputs = outputs});
      const Frame input = random_frame({Format::nv12, {64, 32 + i % 10 * 2}});
      const Frame picture(pipeline.output_types(input.type()).front());
      Jpeg file;
      Measurements list;
      pipeline.run(input, std::array<Receiver, 3>{picture, file, list});
      ASSERT_FALSE(file.bytes().empty());
    }
  };
  make_and_destroy(40);
  const Usage before = Usage::now(device());
  make_and_destroy(is_sanitized ? 100 : 1000);
  EXPECT_TRUE(is_flat(before, Usage::now(device())));
}

FRAMELANE_ON_EACH_DEVICE(Endurance);

}  // namespace
}  // namespace framelane::test
