#include "diagnosis/reports.hpp"
#include "io/optimised.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;

/// It looks for cameras on every interface, so it is given a network with none.
class Doctor : public InWorkspace {
 protected:
  void SetUp() override {
    if (shell("unshare -rn true").status != 0) GTEST_SKIP() << "this user cannot make a network namespace";
  }

  [[nodiscard]] std::string doctor(const std::string& options) const {
    return ok("env -u DISPLAY -u WAYLAND_DISPLAY unshare -rn framelane doctor " + options);
  }
};

TEST_F(Doctor, AgreesWithOtherToolsAndSaysHowToGetWhatIsMissing) {
  const Json found = Json::parse(doctor("--json"));
  const auto detail = [&](const char* part) { return found.at(part).at("detail").get<std::string>(); };
  EXPECT_THAT(detail("cpu") + "\n", testing::EndsWith("cores: " + ok("env -u OMP_NUM_THREADS nproc")));
  EXPECT_THAT(ok("ffmpeg -version"), HasSubstr(detail("decoders").substr(7, 4)));
  EXPECT_EQ(detail("h264 encoder"), "H.264 by x264");
  EXPECT_EQ(detail("hevc encoder"), "HEVC by x265");
  EXPECT_GT(found["cpu memory"]["gb_per_s"], 0);
  EXPECT_EQ(found["cpu self-test"]["status"], "ok");
  EXPECT_EQ(found["display"]["status"], "missing");
  EXPECT_EQ(found["aravis cameras"]["status"], "missing");
  if (!io::is_optimised) {
    EXPECT_THAT(detail("build"), HasSubstr("not optimised"));
  }
  for (const Json& part : found) EXPECT_EQ(part["status"] == "ok", part.value("remedy", "").empty()) << part;

  if (!why_unusable(Device::cuda()).empty()) {
    EXPECT_FALSE(found.contains("cuda:0 self-test"));
    return;
  }
  EXPECT_THAT(ok("nvidia-smi -L"), HasSubstr(detail("cuda:0").substr(0, detail("cuda:0").find(','))));
  EXPECT_EQ(found["cuda:0 nvrtc"]["status"], "ok");
  EXPECT_EQ(found["cuda:0 self-test"]["status"], "ok");
  EXPECT_GT(found["cuda:0 pinned upload"]["gb_per_s"], 0);
}

TEST_F(Doctor, PrintsARemedyUnderWhatIsMissing) {
  EXPECT_THAT(doctor(""), testing::ContainsRegex("\ndisplay +missing +[^\n]+\n +-> run it on a desktop"));
}

}  // namespace
}  // namespace framelane::test
