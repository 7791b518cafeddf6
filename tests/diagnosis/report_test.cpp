#include "diagnosis/reports.hpp"
#include "framelane/run.hpp"

namespace framelane::test {
namespace {

using testing::ElementsAre;

class Reports : public OnEachDevice, public Reporting {};

/// An output's latency is clocked apart from its stages, at the frame's arrival and at its delivery.
void expect_stages_to_add_up(const Json& report) {
  for (const Json& output : report["outputs"]) {
    double sum = 0;
    for (const Json& stage : report["stages"]) {
      if (std::ranges::count(output["stages"], stage["name"]) == 0) continue;
      sum += stage["mean_us"].get<double>() + stage["waiting_us"].get<double>();
    }
    const double latency = output["latency_us"]["mean"];
    EXPECT_NEAR(sum, latency, 0.1 * latency) << output["name"] << " in " << report.dump(1);
  }
}

TEST_P(Reports, HaveEachStageInOrderAndTheCountsOfTheFiles) {
  make_clip("-c:v ffv1 clip.mkv", 12);
  const Json report = report_of("run clip.mkv 'gray | @grey | blur 3 | rotate 90' -o a.mp4 -o @grey=%d.png", device());
  if (device() == Device::cpu()) {
    EXPECT_THAT(each(report["stages"], "name"),
                ElementsAre("read", "decode", testing::StartsWith("pass 1: gray | blur 3"),
                            testing::StartsWith("pass 2: rotate 90"), "encode a.mp4", "write a.mp4", "encode %d.png",
                            "write %d.png"));
  } else {
    EXPECT_THAT(each(report["stages"], "name"), testing::IsSupersetOf({"launch", "upload", "download %d.png"}));
    EXPECT_THAT(each(report["stages"], "name"), testing::Contains(testing::StartsWith("kernel 1: gray")));
    EXPECT_GT(report["start_up_us"]["cuda"], 1000);
  }
  EXPECT_EQ(report["device"], name(device()));
  EXPECT_EQ(report["frames_in"], 12);
  EXPECT_EQ(report["frames_out"], frame_count("a.mp4"));
  EXPECT_EQ(report["dropped"], 0);
  EXPECT_GE(report["kernels_per_frame"], 2);
  EXPECT_THAT(each(report["outputs"], "name"), ElementsAre("a.mp4", "%d.png"));
  EXPECT_EQ(report["latency_us"], report["outputs"][0]["latency_us"]);
  EXPECT_LE(report["latency_us"]["p50"], report["latency_us"]["p99"]);
  EXPECT_LE(report["latency_us"]["p99"], report["latency_us"]["max"]);
  EXPECT_GT(report["start_up_us"]["total"], report["start_up_us"]["compile"]);
  for (const Json& stage : report["stages"]) EXPECT_EQ(stage["frames"], 12) << stage;
}

TEST_P(Reports, StagesAccountForEachOutputsLatency) {
  const std::string outputs =
      "-o @grey=a.mp4 -o @grey=a.mkv -o @grey=a.avi -o @grey=%d.png -o @grey=a.y4m -o @grey=null -o a.jsonl";
  for (const char* pace : {"--frames 60", "--frames 12 --live --fps 15"}) {
    expect_stages_to_add_up(report_of(
        fmt::format("run test: 'gray | @grey | threshold 99 | blobs' --size 320x240 {} {}", pace, outputs), device()));
  }
}

TEST_P(Reports, TheApiHasTheFiguresOfTheFile) {
  const Report report = run({.input = {.path = "test:", .size = Size{64, 48}},
                             .pipeline = "sobel",
                             .outputs = {{"a.raw"}},
                             .device = device(),
                             .report = "r.json"});
  EXPECT_EQ(read("r.json"), to_json(report));
  const Json last = Json::parse(read("r.json"))["stages"].back();
  EXPECT_EQ(report.stages.back().kind, StageKind::write);
  EXPECT_NEAR(last["mean_us"], report.stages.back().mean.count() * 1e6, 0.001);
}

FRAMELANE_ON_EACH_DEVICE(Reports);

class ReportFiles : public testing::Test, public Reporting {};

TEST_F(ReportFiles, CountDropsByCause) {
  const Json report =
      report_of("run test: 'median 63' --format gray16le --size 320x320 --live --fps 200 --frames 60 -o a.raw");
  const auto written = static_cast<int>(read("a.raw").size() / 320 / 320 / 2);
  EXPECT_LT(written, 60);
  EXPECT_EQ(report["dropped"], 60 - written);
  EXPECT_EQ(report["outputs"][0]["dropped_by"]["compute"], 60 - written);
}

TEST_F(ReportFiles, KeepAFramesWorkOutOfStartUpAndCompiling) {
  for (const std::string pace : {"", "--live"}) {
    const Json report =
        report_of("run test: 'resize 900x900 | median 63' --format rgb48le --size 64x48 --frames 1 -o null " + pace);
    const Json& median = report["stages"][2];
    EXPECT_GT(report["elapsed_us"], median["mean_us"]);
    EXPECT_LT(report["start_up_us"]["compile"], median["mean_us"]);
  }
}

TEST_F(ReportFiles, AreAsSafeAsOutputs) {
  make_clip("clip.mp4");
  write("old.json", "old");
  for (const std::string option : {"--report", "--trace"}) {
    const auto attempt = [&](const char* rest) { return shell("framelane run clip.mp4 -o a.y4m " + option + rest); };
    EXPECT_TRUE(ends_with(attempt(" old.json"), 2, {"old.json exists"}));
    EXPECT_TRUE(ends_with(attempt(" clip.mp4 --overwrite"), 2, {"is the input"}));
    EXPECT_TRUE(ends_with(attempt(" a.y4m"), 2, {"the same file"}));
    EXPECT_TRUE(ends_with(attempt(" old.json/r.json"), 1, {"cannot make the folder"}));
    EXPECT_TRUE(ends_with(attempt(" /dev/full"), 1, {"cannot write /dev/full"}));
    EXPECT_EQ(frame_count("a.y4m"), 10);
    ok("rm a.y4m");
  }
  EXPECT_THAT(files(), ElementsAre("clip.mp4", "old.json"));
  EXPECT_EQ(read("old.json"), "old");
}

TEST_F(ReportFiles, AreWrittenWhenTheRunFailsAndKeepAnyName) {
  const Outcome outcome = shell(
      R"(head -c 2500 /dev/zero | framelane run - --format gray --size 32x32 -o $'"\\\xff.raw' --report r.json --trace t.json)");
  EXPECT_TRUE(ends_with(outcome, 1, {}));
  const Json report = Json::parse(read("r.json"));
  EXPECT_EQ(report["frames_out"], 2);
  EXPECT_EQ(outcome.err, "framelane: " + report["error"].get<std::string>() + "\n");
  EXPECT_EQ(report["limited_by"], "failure");
  EXPECT_EQ(report["outputs"][0]["name"], "\"\\\uFFFD.raw");
  EXPECT_THAT(each(Json::parse(read("t.json")), "name"), testing::Contains("write \"\\\uFFFD.raw"));
}

TEST_F(ReportFiles, TakeNoMoreMemoryForALongerRun) {
  const auto peak_kilobytes = [&](int frames) {
    return std::stoi(ok(fmt::format(
        R"sh(ASAN_OPTIONS=$ASAN_OPTIONS:quarantine_size_mb=1 python3 -c "
import resource, subprocess
subprocess.run('framelane run test: gray --size 16x16 --frames {} -o null --overwrite --report r.json --trace t.json'.split(), check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)")sh",
        frames)));
  };
  // The longer one's trace is 60 MB.
  EXPECT_LT(peak_kilobytes(100'000), peak_kilobytes(20'000) + 24'000);
}

}  // namespace
}  // namespace framelane::test
