#include "framelane/typed.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>

#include "framelane/run.hpp"
#include "language/parser.hpp"

namespace framelane::typed {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

struct Spelt {
  Steps steps;
  std::string text;
};

std::vector<Spelt> spellings() {
  const VideoOptions rate{.bitrate = 8'000'000, .encoder = Encoder::nvenc};
  const MorphologyOptions twice{.shape = Shape::cross, .times = 2};
  std::vector<Spelt> all{
      {convert(Format::rgb24) | gray() | invert(), "convert rgb24 | gray | invert"},
      {convert(Format::nv12, {Matrix::bt601, Range::full}), "convert nv12 matrix=601 range=full"},
      {convert(Format::nv12, {Matrix::bt709, Range::limited}), "convert nv12 matrix=709 range=limited"},
      {convert(Format::p010le, {.matrix = Matrix::bt2020}), "convert p010le matrix=2020"},
      {debayer() | debayer(Debayering::malvar), "debayer | debayer malvar"},
      {debayer(Debayering::bilinear) | debayer(Debayering::directional), "debayer bilinear | debayer directional"},
      {tensor() | tensor({.dtype = Dtype::float16}), "tensor | tensor dtype=float16"},
      {tensor({.mean = {0.485, 0.456, 0.406}, .std = {1e-5}, .dtype = Dtype::float32}),
       "tensor mean=0.485,0.456,0.406 std=1e-05 dtype=float32"},
      {resize({1280, 720}) | resize({1280, 0}) | resize({0, 720}), "resize 1280x720 | resize 1280x | resize x720"},
      {resize({8, 8}, {Interpolation::nearest}), "resize 8x8 method=nearest"},
      {resize({8, 8}, {Interpolation::linear}), "resize 8x8 method=linear"},
      {resize({8, 8}, {Interpolation::area}), "resize 8x8 method=area"},
      {resize({8, 8}, {Interpolation::cubic}), "resize 8x8 method=cubic"},
      {resize_short(256, {Interpolation::lanczos}), "resize short=256 method=lanczos"},
      {crop({64, 48}, {.x = 0, .y = 5}), "crop 64x48 x=0 y=5"},
      {pad({64, 48}, {.x = 1, .y = 2, .level = 114}), "pad 64x48 x=1 y=2 level=114"},
      {flip(Flip::h) | flip(Flip::v), "flip h | flip v"},
      {rotate(90) | rotate(180) | rotate(270), "rotate 90 | rotate 180 | rotate 270"},
      {undistort("a.yaml", {.model = Lens::pinhole}), R"(undistort "a.yaml" model=pinhole)"},
      {undistort("a.yaml", {.model = Lens::fisheye}), R"(undistort "a.yaml" model=fisheye)"},
      {defects() | defects(9) | levels({.black = 16, .white = 235}), "defects | defects 9 | levels black=16 white=235"},
      {balance() | balance({.r = 1.8, .g = 1, .b = 1.5}), "balance auto | balance r=1.8 g=1 b=1.5"},
      {matrix({1.6, -0.4, -0.2, 0, 1, 0, 0, 0, 1}), "matrix 1.6,-0.4,-0.2,0,1,0,0,0,1"},
      {typed::gamma(2.2) | gamma(Curve::srgb), "gamma 2.2 | gamma srgb"},
      {blur(7, {.sigma = 1.5}) | box({9, 3}) | median(5), "blur 7 sigma=1.5 | box 9x3 | median 5"},
      {sharpen() | sharpen(0.8, {.size = 7, .sigma = 2}), "sharpen | sharpen 0.8 size=7 sigma=2"},
      {sobel({.norm = Norm::l1, .size = Derivative::three}), "sobel norm=l1 size=3"},
      {sobel({.norm = Norm::l2, .size = Derivative::five}), "sobel norm=l2 size=5"},
      {sobel({.axis = Axis::x, .size = Derivative::seven}), "sobel axis=x size=7"},
      {sobel({.axis = Axis::y, .size = Derivative::scharr}), "sobel axis=y size=scharr"},
      {canny({.low = 40, .high = 120.5}), "canny low=40 high=120.5"},
      {diff() | threshold(25) | threshold(Level::otsu), "diff | threshold 25 | threshold otsu"},
      {gray() | named("g") | load("z.png") | named("z") | from("in") | mask("z") | diff("g"),
       R"(gray | @g; load "z.png" | @z; @in | mask @z | diff @g)"},
      {background({.threshold = 30, .forget = 99}) | blobs({.min_area = 200}),
       "background 30 forget=99 | blobs min_area=200"},
      {corners({.max = 500, .quality = 0.05, .distance = 7}) | track(),
       "corners max=500 quality=0.05 distance=7 | track"},
      {corners({.method = Score::shi_tomasi}), "corners method=shi-tomasi"},
      {corners({.method = Score::harris}), "corners method=harris"},
      {corners({.method = Score::fast}), "corners method=fast"},
      {jpeg({.quality = 75, .sampling = Sampling::s420}), "jpeg quality=75 sampling=420"},
      {jpeg({.sampling = Sampling::s422}), "jpeg sampling=422"},
      {jpeg({.sampling = Sampling::s444}), "jpeg sampling=444"},
      {h264(rate), "h264 bitrate=8000000 encoder=nvenc"},
      {hevc(rate), "hevc bitrate=8000000 encoder=nvenc"},
      {h264({.quality = 18, .encoder = Encoder::software}), "h264 quality=18 encoder=x264"},
      {hevc({.quality = 18, .encoder = Encoder::software}), "hevc quality=18 encoder=x265"},
      {call("track"), "call track"},
  };
  for (const auto& [step, name] :
       {std::pair{&erode, "erode"}, {&dilate, "dilate"}, {&open, "open"}, {&close, "close"}}) {
    all.push_back({step(5, twice) | step({9, 3}, {Shape::rect}) | step(3, {Shape::ellipse}),
                   fmt::format("{0} 5 shape=cross times=2 | {0} 9x3 shape=rect | {0} 3 shape=ellipse", name)});
  }
  using enum Ink;
  for (const auto& [ink, name] : {std::pair{red, "red"},
                                  {green, "green"},
                                  {blue, "blue"},
                                  {yellow, "yellow"},
                                  {cyan, "cyan"},
                                  {magenta, "magenta"},
                                  {white, "white"},
                                  {black, "black"}}) {
    all.push_back({draw("in", {ink}), fmt::format("draw @in colour={}", name)});
  }
  using enum Preset;
  for (const auto& [preset, name] : {std::pair{ultrafast, "ultrafast"},
                                     {superfast, "superfast"},
                                     {veryfast, "veryfast"},
                                     {faster, "faster"},
                                     {fast, "fast"},
                                     {medium, "medium"},
                                     {slow, "slow"},
                                     {slower, "slower"},
                                     {veryslow, "veryslow"}}) {
    const VideoOptions options{.encoder = Encoder::automatic, .preset = preset};
    all.push_back({h264(options) | from("in") | hevc(options),
                   fmt::format("h264 encoder=auto preset={0}; @in | hevc encoder=auto preset={0}", name)});
  }
  return all;
}

TEST(TypedSteps, AreTheirText) {
  for (const auto& [steps, text] : spellings()) EXPECT_EQ(steps.text(), text);
}

TEST(TypedSteps, CoverEveryStepParameterAndWord) {
  std::set<std::string> missing;
  for (const ops::Descriptor& step : ops::descriptors()) {
    missing.emplace(step.name);
    for (const ops::Parameter& parameter : step.parameters) {
      missing.insert(fmt::format("{} {}", step.name, parameter.name));
      for (const std::string_view word : parameter.words)
        missing.insert(fmt::format("{} {}={}", step.name, parameter.name, word));
    }
  }
  for (const auto& [steps, text] : spellings()) {
    for (const language::Step& step : language::parse(steps).steps) {
      missing.erase(std::string(step.descriptor->name));
      for (const auto& [parameter, span] : step.value_spans) {
        const std::string setting = fmt::format("{} {}", step.descriptor->name, parameter);
        missing.erase(setting);
        missing.erase(setting + "=" + steps.text().substr(span.begin, span.end - span.begin));
      }
    }
  }
  EXPECT_THAT(missing, testing::IsEmpty()) << "add them to typed.hpp, and to the spellings above";
}

TEST(TypedSteps, KeepAFilesNameWhole) {
  for (const char* name : {"a | invert", "a; @in", "#a=b", "it's", "\"a\" | invert", "gray", "a, ", "\\", " "}) {
    const language::Script script = language::parse(load(name) | gray());
    ASSERT_EQ(script.steps.size(), 2) << name;
    EXPECT_EQ(script.steps[0].arguments.get<std::filesystem::path>("file"), name);
  }
}

TEST(TypedSteps, RefuseStringsThatWouldBeMoreThanOneValue) {
  for (const char* name : {"a' | invert | load \"b", "a\n| invert"}) EXPECT_THROW((void)load(name), UsageError) << name;
  for (const auto step : {&named, &from, &mask, &call}) {
    EXPECT_THAT([&] { (void)step("a | invert"); }, ThrowsMessage<UsageError>(HasSubstr("is not a name")));
    EXPECT_THROW((void)step(""), UsageError);
  }
}

TEST(TypedSteps, HaveTheirValuesCheckedByThePipeline) {
  EXPECT_THAT([] { Pipeline(gray() | rotate(45)); }, ThrowsMessage<UsageError>(HasSubstr("gray | rotate 45\n")));
  EXPECT_THROW(Pipeline(matrix({})), UsageError);
  EXPECT_THROW(Pipeline(resize({0, 0})), UsageError);
  EXPECT_THROW(Pipeline(typed::gamma(std::numeric_limits<double>::quiet_NaN())), UsageError);
}

TEST(TypedSteps, GrowFromNothingAndGoWhereTextDoes) {
  Steps steps;
  steps |= from("in") | gray();
  steps |= Steps();
  steps |= threshold(25);
  Job job{.pipeline = steps};
  EXPECT_EQ(job.pipeline, "@in | gray | threshold 25");
  job.pipeline = invert() | steps;
  EXPECT_EQ(job.pipeline, "invert; @in | gray | threshold 25");
  EXPECT_EQ(Pipeline(steps).text(), steps.text());
}

}  // namespace
}  // namespace framelane::typed
