#include <fmt/format.h>

#include <array>
#include <future>
#include <numeric>

#include "cameras/connection.hpp"
#include "cameras/ramp.hpp"
#include "files/workspace.hpp"
#include "live/background.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;

constexpr const char* first_camera = "aravis:";
constexpr const char* named = "aravis:Aravis-Fake-GV01";

/// Finding a camera broadcasts on every interface, so each test runs itself again where there is only loopback.
class GigE : public InWorkspace {
 protected:
  void in_own_network(const std::function<void()>& test) const {
    if (!environment("FRAMELANE_HAS_OWN_NETWORK").empty()) return test();
    if (shell("unshare -rn true").status != 0) GTEST_SKIP() << "this user cannot make a network namespace";
    const Outcome outcome =
        shell(fmt::format(R"(FRAMELANE_HAS_OWN_NETWORK=1 unshare -rn bash -c \
                               'PATH=$PATH:/usr/sbin; ip link set lo up && exec "$@"' bash '{}' --gtest_filter=GigE.{})",
                          this_program().string(), testing::UnitTest::GetInstance()->current_test_info()->name()));
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("[  PASSED  ] 1 test"));
  }

  /// What Aravis's own tool reads of these features.
  [[nodiscard]] std::string features(const std::string& names) const {
    return ok("arv-tool-0.8 -a 127.0.0.1 control " + names);
  }
};

/// Aravis's GigE Vision camera, in a process that is killed when this goes.
class FakeCamera {
 public:
  explicit FakeCamera(const std::string& options = "")
      : process_("camera", "arv-fake-gv-camera-0.8 --interface=127.0.0.1 " + options) {
    constexpr std::string_view control_port = "0100007F:0F74";
    EXPECT_TRUE(eventually([&] { return Workspace::read("/proc/net/udp").find(control_port) != std::string::npos; }));
  }

 private:
  Background process_;
};

TEST_F(GigE, FindsTheFirstCameraAndNamesIt) {
  in_own_network([] {
    EXPECT_TRUE(fails({first_camera}, {"no GigE Vision or USB3 Vision camera answers"}));
    const FakeCamera fake;
    EXPECT_EQ(mode_of(announced({"aravis:Fake_1"})), "512x512 gray at 25") << "which must not become the first";
    Connection camera({.path = first_camera, .size = Size{200, 100}, .fps = 200});
    EXPECT_EQ(camera.source().info().own_path, named);
    const std::vector<io::Picture> pictures = camera.next(150);
    EXPECT_EQ(mode_of(pictures[0]), "200x100 gray at 200");
    EXPECT_TRUE(are_ramps(pictures));
    EXPECT_TRUE(are_in_order(pictures));
    EXPECT_TRUE(fails({"aravis:Aravis-Fake-GV02"}, {"did you mean 'Aravis-Fake-GV01'"}));
  });
}

TEST_F(GigE, TheDoctorListsItsModes) {
  in_own_network([&] {
    const FakeCamera fake;
    EXPECT_THAT(
        ok("env -u DISPLAY framelane doctor"),
        testing::ContainsRegex("camera aravis:Aravis-Fake-GV01 +ok +Fake\n[^\n]*bayer_rggb8[^\n]*\n.* to 2048x2048"));
  });
}

TEST_F(GigE, AWrongModeLeavesItAsItWas) {
  in_own_network([&] {
    const FakeCamera fake;
    const std::string before = features("OffsetX=8 Width Height PixelFormat AcquisitionFrameRate TriggerMode=On");
    EXPECT_TRUE(is_refused({.path = named, .format = Format::rgb24, .size = Size{64, 48}, .fps = 5000}, {"5000 fps"}));
    EXPECT_EQ(features("OffsetX Width Height PixelFormat AcquisitionFrameRate TriggerMode"), before);
  });
}

TEST_F(GigE, FollowsLimitsThatDependOnOtherFeatures) {
  in_own_network([&] {
    std::optional<FakeCamera> fake(std::in_place);
    // As on a real camera, no frame is shorter than its exposure, and there is a packed format.
    ok(R"(arv-tool-0.8 -a 127.0.0.1 genicam | sed -n '/<?xml/,$p' |
            sed -e 's|<Min>1000</Min>|<pMin>ExposureTimeAbsRegister</pMin>|' \
                -e 's|"Mono16"|"Mono12p"|; s|>17825799<|>0x010c0047<|' >camera.xml)");
    fake.emplace("--genicam=camera.xml");
    EXPECT_TRUE(is_refused({.path = named, .fps = 200}, {"0.1 to 100 fps"}));
    const Input shorter{.path = named, .fps = 200, .controls = {{"exposure", "4000"}, {"TriggerMode", "On"}}};
    EXPECT_EQ(mode_of(announced(shorter)), "512x512 gray at 200");
    EXPECT_THAT(features("TriggerMode"), HasSubstr("= On"));
    EXPECT_EQ(mode_of(announced({.path = named, .format = Format::gray12p})), "512x512 gray12p at 200");
    EXPECT_TRUE(is_refused({.path = named, .size = Size{101, 100}}, {"ends inside a byte"}));
  });
}

TEST_F(GigE, LostPacketsAreCountedAndNeverDelivered) {
  in_own_network([] {
    const FakeCamera fake("--gvsp-lost-ratio=30");
    Connection camera({.path = named, .size = Size{200, 100}, .fps = 50});
    std::vector<io::Picture> pictures;
    while (pictures.size() < 20 || camera.source().incomplete() < 5) pictures.push_back(camera.next());
    EXPECT_TRUE(are_ramps(pictures));
    EXPECT_GE(pictures.back().tags.index + 1, std::ssize(pictures) + camera.source().incomplete());
  });
}

TEST_F(GigE, ATriggeredCameraIsSilentButNotLost) {
  in_own_network([] {
    const FakeCamera fake;
    Connection camera({.path = named,
                       .size = Size{64, 48},
                       .fps = 100,
                       .controls = {{"TriggerMode", "On"}, {"TriggerSource", "Software"}, {"TriggerSoftware", ""}}});
    EXPECT_TRUE(are_ramps(camera.next(1)));
    std::future<io::Picture> waiting = std::async(std::launch::async, [&] { return camera.next(); });
    // Longer than the camera waits for a heartbeat.
    EXPECT_EQ(waiting.wait_for(std::chrono::seconds(4)), std::future_status::timeout);
    camera.context().stop();
    EXPECT_THROW(waiting.get(), io::Stopped);
  });
}

TEST_F(GigE, IsLostWhenItIsKilled) {
  in_own_network([] {
    std::optional<FakeCamera> fake(std::in_place);
    Connection camera({.path = named, .size = Size{64, 48}});
    EXPECT_TRUE(are_ramps(camera.next(2)));
    EXPECT_TRUE(fails({named}, {"another program is using it"}));
    fake.reset();
    EXPECT_THAT(cause_of_loss(camera), HasSubstr("it has stopped answering"));
  });
}

TEST_F(GigE, ARecordingGoesOnWhenItIsRestarted) {
  in_own_network([&] {
    std::optional<FakeCamera> fake(std::in_place);
    const Input input{.path = first_camera, .size = Size{64, 48}, .controls = {{"gain", "1"}}};
    framelane::Run run({.input = input, .outputs = {{"take.raw"}, {"take.mkv"}}, .device = Device::cpu()});
    ASSERT_TRUE(goes_on(run, 0));
    fake.emplace();
    ASSERT_TRUE(goes_on(run, 1));
    run.stop();
    const Report report = run.finish();
    EXPECT_THAT(report.notes, testing::Contains(fmt::format("{} is back", named)));
    EXPECT_TRUE(adds_up(report));
    EXPECT_EQ(frame_count("take.mkv"), report.outputs[1].frames);

    // The camera has forgotten its size and its gain, so the last frame shows that they were set again.
    const FrameType type{Format::gray, *input.size};
    const std::string frames = read("take.raw");
    ASSERT_EQ(frames.size(), report.outputs[0].frames * packed_bytes(type));
    const View last = View::of(type, &frames[frames.size() - packed_bytes(type)]);
    std::array<int, 255> ids{};
    std::iota(ids.begin(), ids.end(), 0);
    EXPECT_TRUE(std::ranges::any_of(ids, [&](int id) { return static_cast<bool>(is_ramp(last, id, 2)); }));
  });
}

}  // namespace
}  // namespace framelane::test
