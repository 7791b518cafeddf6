#include <fmt/format.h>

#include "backend/cuda/driver.hpp"
#include "files/workspace.hpp"
#include "framelane/run.hpp"
#include "steps/fixture.hpp"

namespace framelane::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

void copy_on(Stream stream, const View& from, const View& to) {
  if (from.memory != Memory::device && to.memory != Memory::device) return copy(from, to);
  cuda::copy_async(from, to, stream);
  cuda::synchronise(stream);
}

/// Keeps a copy of the last frame on the host.
Callback keeping(Frame& kept) {
  return [&kept](const View& frame, Stream stream) { copy_on(stream, frame, kept = Frame(frame.type)); };
}

const Callback nothing = [](const View&, Stream) {};

class Calls : public OnEachDevice {
 protected:
  static Pipeline pipeline(std::string_view text, Callbacks callbacks = {}) {
    return Pipeline(text, {.device = device(), .callbacks = std::move(callbacks)});
  }
};

TEST_P(Calls, ComeBetweenTheStepsAroundThem) {
  const Callback transpose = [](const View& frame, Stream stream) {
    const Frame host(frame.type);
    copy_on(stream, frame, host);
    const cv::Mat transposed = mat_of(host).t();
    copy_on(stream, view_of(transposed, Format::rgb24), frame);
  };
  for (const bool fuse : {true, false}) {
    Pipeline steps("erode 5x1 | call transpose | erode 3x1",
                   {.device = device(), .fuse = fuse, .callbacks = {{"transpose", transpose}}});
    for (const int seed : {1, 2}) {
      const cv::Mat input = noise(Format::rgb24, {281, 281}, seed);
      cv::Mat expected;
      cv::erode(input, expected, cv::Mat::ones(3, 5, CV_8U));
      EXPECT_TRUE(same_pixels(mat_of(steps(view_of(input, Format::rgb24))), expected.t()));
    }
  }
}

TEST_P(Calls, GetWhatAnOutputWouldAndCanLeaveItSo) {
  std::vector<std::pair<std::string, Format>> cases{{"debayer", Format::bayer_rggb12},
                                                    {"tensor", Format::rgb24},
                                                    {"tensor dtype=float16", Format::gray},
                                                    {"sobel axis=x", Format::rgb24}};
  // Each costs a GPU two kernels.
  const std::vector<Format> some{Format::bgr0, Format::nv12, Format::yuyv422, Format::p010le, Format::gray12p};
  for (const Format format : device() == Device::cpu() ? formats() : some) cases.emplace_back("@in", format);
  for (const auto& [text, format] : cases) {
    const Frame input = random_frame({format, {44, 7}});
    const Frame expected = Pipeline(text)(input);
    Frame seen;
    const Frame result = pipeline(text + " | call keep", {{"keep", keeping(seen)}})(input);
    EXPECT_EQ(seen.type(), expected.type()) << text << ' ' << format;
    EXPECT_EQ(bytes_of(seen), bytes_of(expected)) << text << ' ' << format;
    EXPECT_EQ(result.type(), expected.type()) << text << ' ' << format;
    EXPECT_EQ(bytes_of(result), bytes_of(expected)) << text << ' ' << format;
  }
}

TEST_P(Calls, LeaveLaterLevelsInTheInputsCounts) {
  const Frame input = random_frame({Format::bayer_rggb12, {44, 8}});
  EXPECT_TRUE(same_pixels(pipeline("debayer | call f | threshold 2000", {{"f", nothing}})(input),
                          Pipeline("debayer | threshold 2000")(input)));
}

TEST_P(Calls, RunInOrderAndChangeNeitherTheInputNorAnotherChain) {
  std::string order;
  const auto scribbling = [&](char mark) {
    return [&order, mark](const View& frame, Stream stream) {
      order += mark;
      copy_on(stream, random_frame(frame.type, 7), frame);
    };
  };
  const Frame input = random_frame({Format::gray, {44, 8}});
  const Frame result =
      pipeline("call b | call a; @in | sobel | call b; @in", {{"a", scribbling('a')}, {"b", scribbling('b')}})(input);
  EXPECT_EQ(order, "bab");
  EXPECT_TRUE(same_pixels(input, random_frame(input.type())));
  EXPECT_TRUE(same_pixels(result, input));
}

TEST_P(Calls, PassOnAnExceptionAndForgetThatFrame) {
  struct Mine {};
  bool fails = false;
  const Callback moody = [&](const View&, Stream) {
    if (fails) throw Mine{};
  };
  const char* text = "corners | track | @tracks; @in | background | @moving; @in | diff | draw @moving | draw @tracks";
  Pipeline interrupted = pipeline(fmt::format("{} | call moody | diff", text), {{"moody", moody}});
  Pipeline plain(fmt::format("{} | diff", text));
  const cv::Mat scene = blobs(Format::gray, {200, 120});
  for (int frame = 0; frame < 6; ++frame) {
    const View input = view_of(scene(cv::Rect(frame, 0, 160, 120)), Format::gray);
    if ((fails = frame % 3 == 0)) {
      EXPECT_THROW((void)interrupted(input), Mine);
    } else {
      EXPECT_TRUE(same_pixels(interrupted(input), plain(input))) << "frame " << frame;
    }
  }
}

TEST_P(Calls, WorkInAJobAndEndItWithTheirMessage) {
  const Workspace folder;
  int calls = 0;
  const Callback number = [&](const View& frame, Stream stream) {
    if (++calls == 4) throw std::runtime_error("the model is gone");
    const std::array<std::uint8_t, 4> pixels{static_cast<std::uint8_t>(calls)};
    copy_on(stream, View::of(frame.type, pixels.data()), frame);
  };
  const Job job{.input = {.path = "test:", .size = Size{64, 48}},
                .pipeline = "gray | crop 2x2 | call number | crop 1x1 x=0 y=0 | invert",
                .outputs = {{"out.raw"}},
                .device = device(),
                .callbacks = {{"number", number}}};
  EXPECT_THAT([&] { run(job); }, ThrowsMessage<Error>("the model is gone"));
  EXPECT_EQ(Workspace::read("out.raw"), "\xfe\xfd\xfc");
}

FRAMELANE_ON_EACH_DEVICE(Calls);

TEST(CallsOnAGpu, QueueTheirWorkOnTheCallersStream) {
  if (const std::string reason = why_unusable(Device::cuda()); !reason.empty()) GTEST_SKIP() << reason;
  const cuda::Current current(cuda::Gpu::get(0));
  const auto stream = cuda::make_stream(cuda::Gpu::get(0));
  const FrameType type{Format::gray, {3840, 2160}};
  const Frame host = random_frame(type);
  const Frame input(type, Memory::device), seen(type, Memory::device), result(type, Memory::device);
  copy(host, input);
  const Callback exchange = [&](const View& frame, Stream given) {
    EXPECT_EQ(given, stream.get());
    EXPECT_EQ(frame.memory, Memory::device);
    cuda::copy_async(frame, seen, given);
    cuda::copy_async(input, frame, given);
  };
  Pipeline pipeline("erode 21 | call exchange | sobel", {.callbacks = {{"exchange", exchange}}});
  pipeline.run(input, result, stream.get());
  const Frame back(type);
  copy_on(stream.get(), seen, back);
  EXPECT_TRUE(same_pixels(back, Pipeline("erode 21")(host)));
  copy_on(stream.get(), result, back);
  EXPECT_TRUE(same_pixels(back, Pipeline("sobel")(host)));
}

TEST(Callbacks, MustHaveTheNameThatIsCalled) {
  const auto making = [](const Callbacks& callbacks) {
    return [=] { Pipeline("gray | call detcet", {.callbacks = callbacks}); };
  };
  EXPECT_THAT(making({{"detect", nothing}}),
              ThrowsMessage<UsageError>(AllOf(HasSubstr("did you mean 'detect'"), HasSubstr("^^^^^^"))));
  EXPECT_THAT(making({{"detcet", nullptr}}), ThrowsMessage<UsageError>(HasSubstr("no callback 'detcet'")));
  EXPECT_TRUE(ends_with(Workspace().shell("framelane run test: 'call f' -o null"), 2, {"a C++ program"}));
}

TEST(Callbacks, SurviveASettingAndAreExplained) {
  std::vector<int> corners;
  const Callback note = [&](const View& frame, Stream) { corners.push_back(*frame.planes[0].data); };
  Pipeline pipeline("threshold 9 | call note | invert", {.callbacks = {{"note", note}}});
  const std::uint8_t ten = 10;
  const View input = View::of({Format::gray, {1, 1}}, &ten);
  std::ignore = pipeline(input);
  pipeline.set("threshold", "10");
  std::ignore = pipeline(input);
  EXPECT_THAT(corners, ElementsAre(255, 0));
  EXPECT_THAT(pipeline.explain(input.type), HasSubstr("2. call note  (lends 1x1 gray)"));
  EXPECT_EQ(pipeline.kernel_count(input.type), 2);
}

}  // namespace
}  // namespace framelane::test
