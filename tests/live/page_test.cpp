#include <fmt/format.h>
#include <httplib.h>

#include <nlohmann/json.hpp>
#include <opencv2/core.hpp>

#include "codec/jpeg.hpp"
#include "live/background.hpp"
#include "support/devices.hpp"
#include "support/pillow.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;

/// Waits for the note that gives it.
int port_of(const Run& run) {
  std::string note;
  const auto has_note = [&] {
    for (const std::string& each : run.progress().notes) {
      if (each.starts_with("the page is at http://127.0.0.1:")) note = each;
    }
    if (run.wait_for(Seconds(0))) std::ignore = run.finish();
    return !note.empty();
  };
  if (!eventually(has_note)) throw std::runtime_error("no page was opened");
  return std::stoi(note.substr(note.rfind(':') + 1));
}

/// The first picture that a stream sends, as grey.
std::string picture_from(int port, int stream, Size size) {
  std::string body;
  std::string file;
  httplib::Client("127.0.0.1", port)
      .Get(fmt::format("/stream/{}.mjpeg", stream), [&](const char* data, std::size_t bytes) {
        body.append(data, bytes);
        const std::size_t head = body.find("\r\n\r\n");
        if (head == std::string::npos) return true;
        const std::size_t length = std::stoul(body.substr(body.find("Length: ") + 8));
        file = body.substr(head + 4, length);
        return file.size() < length;
      });
  std::string rgb(std::size_t{3} * size.width * size.height, '\0');
  codec::decompress_jpeg({reinterpret_cast<const std::uint8_t*>(file.data()), file.size()},
                         View::of({Format::rgb24, size}, rgb.data()));
  std::string grey;
  for (std::size_t i = 1; i < rgb.size(); i += 3) grey += rgb[i];
  return grey;
}

/// Asks for a stream, and then reads nothing.
class StalledClient {
 public:
  explicit StalledClient(int port) : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    const sockaddr_in server{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
    const std::string request = "GET /stream/0.mjpeg HTTP/1.1\r\nHost: localhost\r\n\r\n";
    EXPECT_EQ(connect(socket_, reinterpret_cast<const sockaddr*>(&server), sizeof server), 0);
    EXPECT_EQ(send(socket_, request.data(), request.size(), 0), request.size());
  }
  StalledClient(const StalledClient&) = delete;
  StalledClient& operator=(const StalledClient&) = delete;
  ~StalledClient() { close(socket_); }

 private:
  int socket_;
};

class Page : public OnEachDevice, public Workspace {};

TEST_P(Page, ClientsThatStopReadingDelayNobody) {
  const Size size{320, 240};
  framelane::Run run({.input = live_scene(30, size),
                      .pipeline = "jpeg quality=100 sampling=444",
                      .outputs = {{"http://:0"}, {"a.raw", "in"}},
                      .device = device()});
  const int port = port_of(run);
  std::deque<StalledClient> stalled;
  for (int i = 0; i < 12; ++i) stalled.emplace_back(port);
  const std::int64_t began = run.progress().frames;
  std::set<std::string> seen;
  ASSERT_TRUE(eventually([&] {
    seen.insert(picture_from(port, 0, size));
    return seen.size() > 10 && run.progress().frames > began + 40;
  }));
  run.stop();
  const Report report = run.finish();
  EXPECT_TRUE(adds_up(report));
  EXPECT_EQ(report.outputs[1].dropped.total(), 0);
}

TEST_P(Page, APausedLiveViewIsComputedAgainWithItsOwnHistoryWhileTheRecordingGoesOn) {
  // Each frame is flat, and three levels brighter than the one before.
  std::string frames;
  for (int i = 0; i < 80; ++i) frames.append(std::size_t{32} * 32, static_cast<char>(3 * i));
  write("in.raw", frames);
  const Size size{32, 32};
  framelane::Run run({.input = {.path = "in.raw", .format = Format::gray, .size = size, .fps = 20, .live = true},
                      .pipeline = "diff | @moved | threshold 200 | @mask",
                      .outputs = {{"http://:0", "in"}, {"http://:0", "mask"}, {"moved.raw", "moved"}},
                      .selection = {.loop = true},
                      .device = device()});
  const int port = port_of(run);
  ASSERT_TRUE(eventually([&] { return run.progress().frames >= 2; }));
  run.pause();
  const auto goes_on = [&] {
    const std::int64_t from = run.progress().frames;
    return eventually([&] { return run.progress().frames >= from + 4; });
  };
  ASSERT_TRUE(goes_on());
  const std::string held = picture_from(port, 0, size);
  for (const auto& [level, shown] : {std::pair{"2", '\xff'}, {"3", '\0'}, {"1", '\xff'}}) {
    run.set("threshold", level);
    EXPECT_TRUE(eventually([&, value = shown] {
      return picture_from(port, 1, size) == std::string(held.size(), value);
    })) << level;
    ASSERT_TRUE(goes_on());
    EXPECT_EQ(picture_from(port, 0, size), held);
  }
  run.step();
  EXPECT_TRUE(eventually([&] { return picture_from(port, 0, size) != held; }));
  run.stop();
  const Report report = run.finish();
  EXPECT_TRUE(adds_up(report));
  const std::string moved = read("moved.raw");
  for (std::size_t frame = 1; frame < moved.size() / held.size(); ++frame) {
    EXPECT_EQ(static_cast<std::uint8_t>(moved[frame * held.size()]), frame % 80 == 0 ? 237 : 3) << frame;
  }
}

FRAMELANE_ON_EACH_DEVICE(Page);

using PageOnCpu = InWorkspace;

TEST_F(PageOnCpu, ListensOnLoopbackAndAnswersOnlyToItsOwnNames) {
  framelane::Run run({.input = live_scene(30), .outputs = {{"http://:0"}}, .device = Device::cpu()});
  const int port = port_of(run);
  EXPECT_THAT(read("/proc/net/tcp"), HasSubstr(fmt::format("0100007F:{:04X} 00000000:0000 0A", port)));
  httplib::Client client("127.0.0.1", port);
  for (const char* host : {"localhost:8080", "LOCALHOST", "127.0.0.1:1", "[::1]:80"}) {
    EXPECT_EQ(client.Get("/", {{"Host", host}})->status, 200) << host;
  }
  for (const char* host : {"other.example", "localhost.other.example:80", "127.0.0.1.other.example", ":80"}) {
    for (const char* path : {"/", "/figures.json", "/stream/0.mjpeg"}) {
      EXPECT_EQ(client.Get(path, {{"Host", host}})->status, 403) << host << path;
    }
  }
  EXPECT_EQ(client.Get("/stream/1.mjpeg")->status, 404);
  EXPECT_EQ(nlohmann::json::parse(client.Get("/figures.json")->body)["input"], "test:");
  EXPECT_TRUE(ends_with(shell(fmt::format("framelane run test: --device cpu -o a.mp4 -o http://:{}", port)), 1,
                        {"cannot listen", "in use"}));
  EXPECT_THAT(files(), testing::IsEmpty());
}

TEST_F(PageOnCpu, ABrowserShowsThePicturesAndTheUsersTextAsText) {
  if (shell("command -v chromium").status != 0) GTEST_SKIP() << "there is no chromium";
  const std::string file = "<b id=x>.png";
  write_picture(file, cv::Mat(90, 160, CV_8UC3, cv::Scalar(200, 40, 120)));
  framelane::Run run({.input = {file},
                      .pipeline = "gray # <script>",
                      .outputs = {{"http://:0", "in"}, {"http://:0"}},
                      .device = Device::cpu()});
  const std::string page =
      ok(fmt::format("timeout 120 chromium --headless --no-sandbox --disable-gpu --disable-background-networking "
                     "--user-data-dir=profile "
                     "--host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' --window-size=1000,700 "
                     "--virtual-time-budget=3000 --timeout=6000 "
                     "--screenshot=page.png --dump-dom http://127.0.0.1:{}/",
                     port_of(run)));
  EXPECT_THAT(page, HasSubstr("<h1>framelane: &lt;b id=x&gt;.png</h1>"));
  EXPECT_THAT(page, HasSubstr("<code>gray # &lt;script&gt;</code>"));
  EXPECT_THAT(page, HasSubstr("<td>@in=http://:0</td><td>1</td>"));
  const cv::Mat shot = read_picture("page.png");
  EXPECT_LE(cv::norm(shot.at<cv::Vec3b>(200, 250), cv::Vec3b(200, 40, 120), cv::NORM_INF), 2);
  EXPECT_LE(cv::norm(shot.at<cv::Vec3b>(200, 750), cv::Vec3b(97, 97, 97), cv::NORM_INF), 2);
  EXPECT_FALSE(run.wait_for(Seconds(0)));  // A still stays up.
}

}  // namespace
}  // namespace framelane::test
