#include <map>
#include <sstream>

#include "diagnosis/reports.hpp"
#include "live/background.hpp"

namespace framelane::test {
namespace {

/// A trace as a viewer reads it: an arrow's end belongs to the slice of its row that is open at its time.
class Timeline {
 public:
  explicit Timeline(const Json& events) {
    for (const Json& event : events) {
      if (event["name"] == "thread_name") rows[event["tid"]] = event["args"]["name"];
      if (event["ph"] == "X") slices.push_back(event);
    }
    std::map<int, const Json*> starts;
    for (const Json& event : events) {
      if (event["ph"] == "s") starts[event["id"]] = slice_at(event);
      if (event["ph"] == "f") before_[slice_at(event)] = starts.at(event["id"]);
    }
  }

  /// The stages that arrows lead through to this slice, which must all be of its frame.
  [[nodiscard]] std::vector<std::string> path_to(const Json& slice) const {
    std::vector<std::string> path;
    if (const auto earlier = before_.find(&slice); earlier != before_.end()) {
      EXPECT_EQ(earlier->second->at("args"), slice["args"]);
      path = path_to(*earlier->second);
    }
    path.push_back(slice["name"]);
    return path;
  }

  std::map<int, std::string> rows;
  std::vector<Json> slices;

 private:
  [[nodiscard]] const Json* slice_at(const Json& point) const {
    std::vector<const Json*> open;
    for (const Json& slice : slices) {
      const double offset = point["ts"].get<double>() - slice["ts"].get<double>();
      if (slice["tid"] == point["tid"] && offset > 0 && offset < slice["dur"]) open.push_back(&slice);
    }
    if (open.size() != 1) throw std::runtime_error(fmt::format("{} slices at {}", open.size(), point.dump()));
    return open.front();
  }

  std::map<const Json*, const Json*> before_;
};

class Traces : public OnEachDevice, public Reporting {};

TEST_P(Traces, LeadEachFrameThroughTheStagesOfEachOutput) {
  const Json report =
      report_of("run test: sobel --size 320x240 --frames 8 --threads 2 -o a.mp4 -o %d.png --trace t.json", device());
  const Timeline timeline(Json::parse(read("t.json")));
  for (const Json& output : report["outputs"]) {
    std::vector<int> frames;
    for (const Json& slice : timeline.slices) {
      if (slice["name"] != output["stages"].back()) continue;
      frames.push_back(slice["args"]["frame"]);
      std::vector<std::string> path = timeline.path_to(slice);
      if (frames.back() > 1) {  // Start-up reads the first ones.
        EXPECT_EQ(path.front(), "read");
      }
      path.erase(path.begin(), std::ranges::find(path, output["stages"].front().get<std::string>()));
      EXPECT_EQ(Json(path), output["stages"]);
    }
    EXPECT_THAT(frames, testing::ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
  }
  std::vector<std::string> rows;
  for (const auto& [id, row] : timeline.rows) rows.push_back(row);
  for (const Json& stage : report["stages"]) {
    EXPECT_THAT(rows,
                testing::Contains(stage[stage["lane"] == "download stream" ? "name" : "lane"].get<std::string>()));
  }
  EXPECT_THAT(rows, testing::Contains("encode %d.png (2)"));
}

TEST_P(Traces, OfAKilledRunLackOnlyTheClosingBracket) {
  Background program("framelane",
                     "framelane run test: --size 64x48 --live -o null --trace t.json --device " + name(device()));
  ASSERT_TRUE(eventually(
      [] { return std::filesystem::exists("t.json") && read("t.json").find(R"("frame":5)") != std::string::npos; }));
  program.end(SIGKILL);
  EXPECT_THAT(each(Json::parse(read("t.json") + "]"), "name"), testing::Contains("write null"));
}

TEST_P(Traces, NsightGetsARangeForEachStageOnAThread) {
  std::istringstream lines(ok(R"sh(NVTX_INJECTION64_PATH=$(dirname "$(command -v framelane)")/nvtx_listener \
                                   framelane run test: sobel --size 64x48 --frames 7 -o a.mp4 --device )sh" +
                              name(device())));
  std::map<std::string, int> ranges;
  for (std::string line; std::getline(lines, line);) ++ranges[line];
  EXPECT_GE(ranges["read and decode"], 7);
  EXPECT_EQ(ranges[device() == Device::cpu() ? "compute" : "launch"], 7);
  EXPECT_EQ(ranges["encode a.mp4"], 7);
  EXPECT_EQ(ranges["write a.mp4"], 7);
}

FRAMELANE_ON_EACH_DEVICE(Traces);

}  // namespace
}  // namespace framelane::test
