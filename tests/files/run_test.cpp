#include "framelane/run.hpp"

#include <thread>

#include "files/workspace.hpp"
#include "framelane/error.hpp"
#include "io/pool.hpp"

namespace framelane::test {
namespace {

using RunApi = InWorkspace;

const Input scene{.path = "test:", .size = Size{64, 48}};

TEST_F(RunApi, ReportsWhatWasDone) {
  const Report report = run({.input = scene, .pipeline = "resize 32x", .outputs = {{"a.mp4"}, {"null", "in"}}});
  EXPECT_EQ(report.device, Device::cpu());
  EXPECT_EQ(report.frames, 300);
  EXPECT_FALSE(report.cut_short);
  ASSERT_EQ(report.outputs.size(), 2);
  EXPECT_EQ(name(report.outputs[0].type), "32x24 nv12");
  EXPECT_EQ(name(report.outputs[1].type), "64x48 rgb24");
  EXPECT_EQ(frame_count("a.mp4"), 300);
}

TEST_F(RunApi, AWatcherOnTheCallersThreadStopsIt) {
  const std::thread::id caller = std::this_thread::get_id();
  const Job job{
      .input = scene, .outputs = {{"a.mp4"}}, .selection = {.frames = 1'000'000'000}, .device = Device::cpu()};
  const Report report = run(job, [&](const Progress& progress) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    return progress.frames < 10 || progress.total != job.selection.frames;
  });
  EXPECT_TRUE(report.cut_short);
  EXPECT_GE(report.frames, 10);
  EXPECT_EQ(frame_count("a.mp4"), report.frames);
}

TEST_F(RunApi, AWatchersExceptionEndsTheRunAndPassesOn) {
  const auto watcher = [](const Progress&) -> bool { throw std::logic_error("enough"); };
  EXPECT_THROW(run({.input = scene, .selection = {.loop = true}, .device = Device::cpu()}, watcher), std::logic_error);
}

TEST_F(RunApi, LeavesNoDescriptorOpen) {
  make_clip("in.mp4");
  write("half.mp4", read("in.mp4").substr(0, 1000));
  const auto descriptors = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), std::filesystem::directory_iterator());
  };
  const auto before = descriptors();
  run({.input = {"in.mp4"}, .outputs = {{"a.mp4"}, {"%d.png"}, {"a.raw"}}});
  EXPECT_THROW(run({.input = {"half.mp4"}}), Error);
  EXPECT_THROW(run({.input = {"in.mp4"}, .outputs = {{"b.mp4"}, {"in.mp4/b.mp4"}}}), Error);
  EXPECT_EQ(descriptors(), before);
}

TEST(FramePool, ReusesAFrameOnlyOnceItIsLetGo) {
  const FrameType type{Format::gray, {8, 8}};
  const auto address = [](const Frame& frame) { return frame.view().planes[0].data; };
  io::FramePool pool;
  Frame first = pool.take(type);
  const std::uint8_t* first_address = address(first);
  EXPECT_NE(address(pool.take(type)), first_address);
  first = {};
  EXPECT_EQ(address(pool.take(type)), first_address);
  EXPECT_EQ(pool.take({Format::rgb24, {4, 4}}).type().format, Format::rgb24);
}

}  // namespace
}  // namespace framelane::test
