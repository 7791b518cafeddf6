#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "analysis/executor.hpp"
#include "analysis/fixture.hpp"
#include "backend/cuda/compiler.hpp"
#include "backend/cuda/executor.hpp"
#include "files/workspace.hpp"
#include "framelane/error.hpp"
#include "language/program.hpp"
#include "live/background.hpp"

namespace framelane::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::vector<json> lines_of(const std::string& text) {
  std::vector<json> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(json::parse(line));
  return lines;
}

class Lists : public OnEachDevice, public Workspace {
 protected:
  std::string run(const std::string& arguments) const {
    return ok(fmt::format("framelane run --device {} {}", name(device()), arguments));
  }  // NOLINT(modernize-use-nodiscard): often run for its files
};

TEST_P(Lists, OfBlobsAreALineAFrameOrARowAnItem) {
  write("in.raw", std::string("\0\0\0\0\0\0\0\0"
                              "\1\1\0\1\1\0\0\0",
                              16));
  EXPECT_EQ(
      run("in.raw blobs --format gray --size 4x2 --fps 4 -o - -o a.csv"),
      "{\"frame\":0,\"time\":0,\"blobs\":[]}\n"
      R"({"frame":1,"time":0.25,"blobs":[{"x":0,"y":0,"width":2,"height":2,"area":3,"cx":0.3333333333333333,"cy":0.3333333333333333},)"
      R"({"x":3,"y":0,"width":1,"height":1,"area":1,"cx":3,"cy":0}]})"
      "\n");
  EXPECT_EQ(read("a.csv"),
            "frame,time,x,y,width,height,area,cx,cy\n1,0.25,0,0,2,2,3,0.3333333333333333,0.3333333333333333\n1,0.25,3,"
            "0,1,1,1,3,0\n");
}

TEST_P(Lists, OfTracksHaveTheMotionAndTheSourcesTimes) {
  ok("framelane run test: --size 320x240 --frames 6 --fps 20 -o in.y4m --device cpu;"
     "ffmpeg -v error -i in.y4m -vf 'setpts=N*N' -fps_mode passthrough -c:v ffv1 "
     "in.mkv");
  run("in.mkv 'corners max=80 | @c | track' --start 1 -o t.jsonl -o t.csv -o @c=c.jsonl -o drawn.mp4");
  const std::vector<json> lines = lines_of(read("t.jsonl"));
  ASSERT_EQ(lines.size(), 5);
  EXPECT_TRUE(lines[0]["motion"].is_null());
  for (int i = 1; i < 5; ++i) {
    EXPECT_EQ(lines[i]["frame"], i + 1);
    EXPECT_DOUBLE_EQ(lines[i]["time"].get<double>(), (i + 1) * (i + 1) / 20.0);
    EXPECT_NEAR(lines[i]["motion"]["dx"].get<double>(), -2, 0.1);  // The scene pans by two pixels.
    EXPECT_EQ(lines[i]["tracks"][0]["age"], i);
  }
  const json corner = lines_of(read("c.jsonl"))[0]["corners"][0];
  EXPECT_EQ(corner["x"], lines[0]["tracks"][0]["x"]);
  EXPECT_THAT(read("t.csv"), testing::StartsWith(
                                 fmt::format("frame,time,id,x,y,age,dx,dy,angle,scale,inliers\n1,0.05,0,{},{},0,,,,,\n",
                                             corner["x"].get<float>(), corner["y"].get<float>())));
  EXPECT_EQ(frame_count("drawn.mp4"), 5);
}

TEST_P(Lists, FromALiveInputReachAPipeAtOnceWithTheTimeOfCapture) {
  const double before = Seconds(std::chrono::steady_clock::now().time_since_epoch()).count();
  Background robot("robot",
                   fmt::format("framelane run test: 'corners max=1' --size 64x48 --fps 0.001 --live --device {} -o -",
                               name(device())));
  const double captured = json::parse(robot.first_line())["captured"];
  EXPECT_GT(captured, before);
  EXPECT_LT(captured, Seconds(std::chrono::steady_clock::now().time_since_epoch()).count());
  EXPECT_EQ(robot.end(SIGINT).status, 0);
}

FRAMELANE_ON_EACH_DEVICE(Lists);

TEST(ListMistakes, AreNamed) {
  const auto refuses = [](auto work, const char* phrase) {
    EXPECT_THAT(work, ThrowsMessage<UsageError>(HasSubstr(phrase)));
  };
  refuses([] { Pipeline("gray | track"); }, "write 'corners | track'");
  refuses([] { Pipeline("blobs | sobel"); }, "is given a list of blobs");
  refuses([] { Pipeline("corners | @c; @in | diff @c"); }, "is given a list of corners");
  refuses([] { Pipeline("crop 9x9 | corners | @c; @in | draw @c"); }, "been through 'crop 9x9'");
  EXPECT_NO_THROW(Pipeline("flip h | @f | resize 9x9 | corners | @c; @f | draw @c"));
  const Frame frame = random_frame({Format::gray, {8, 8}});
  Measurements found;
  refuses([&] { std::ignore = found.count(); }, "hold no frame");
  refuses([&] { std::ignore = Pipeline("blobs")(frame); }, "needs Measurements");
  refuses([&] { Pipeline("gray").run(frame, found); }, "needs a view");
  Pipeline("blobs").run(frame, found);
  refuses([&] { std::ignore = found.tracks(); }, "gave a list of blobs");
  EXPECT_TRUE(ends_with(Workspace().shell("framelane run test: sobel -o a.jsonl"), 2, {"a.jsonl cannot hold"}));
}

TEST(AnalysisKernels, CompileForOldAndNewGpus) {
  const std::vector<Output> outputs{{"a"}, {"b"}, {"c"}};
  const language::Program program(
      "background | blobs | @b; gray | background | @m; corners method=fast | @c; corners method=harris | @h; corners "
      "| track | @t;"
      "@in | draw @b | draw @m | draw @h | draw @t | @a",
      outputs);
  for (const cuda::Target target : {cuda::Target{50, 12}, cuda::Target{90, 13}}) {
    try {
      cuda::compiler_version(target);
    } catch (const Error& error) {
      ASSERT_EQ(std::getenv("FRAMELANE_EXPECT_NVRTC"), nullptr) << error.what();
      GTEST_SKIP() << error.what();
    }
    for (const graph::Pass& pass : cuda::plan(program.lower({Format::rgb24, {640, 480}}).graph, true).passes) {
      if (graph::custom_stage(pass) == nullptr) continue;
      EXPECT_FALSE(cuda::compile(analysis::source_of(pass), target).empty());
    }
  }
}

}  // namespace
}  // namespace framelane::test
