#include "framelane/pipeline.hpp"

#include <gmock/gmock.h>

#include <numeric>

#include "framelane/error.hpp"
#include "support/devices.hpp"
#include "support/frames.hpp"

namespace framelane::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

auto refuses(const char* words) { return ThrowsMessage<UsageError>(HasSubstr(words)); }

constexpr FrameType small{Format::gray, {4, 2}};

TEST(Views, PlanesFollowEachOtherWithStridesInProportion) {
  const std::vector<std::uint8_t> memory(256);
  const auto offsets_and_strides = [&](Format format, std::ptrdiff_t stride) {
    std::vector<std::ptrdiff_t> found;
    for (const PlaneView& plane : View::of({format, {5, 3}}, memory.data(), stride).planes) {
      if (plane.data != nullptr) found.insert(found.end(), {plane.data - memory.data(), plane.stride});
    }
    return found;
  };
  EXPECT_THAT(offsets_and_strides(Format::yuv420p, 0), ElementsAre(0, 5, 15, 3, 21, 3));
  EXPECT_THAT(offsets_and_strides(Format::yuv420p, 16), ElementsAre(0, 16, 48, 8, 64, 8));
  EXPECT_THAT(offsets_and_strides(Format::nv12, 0), ElementsAre(0, 5, 15, 6));
  EXPECT_THAT(offsets_and_strides(Format::nv12, 16), ElementsAre(0, 16, 48, 16));
}

TEST(Views, ThatCannotBeRightAreRefused) {
  Pipeline pipeline("sobel");
  const Frame input = random_frame(small);
  const Frame output(small);
  const std::uint8_t* pixels = input.view().planes[0].data;
  EXPECT_THAT([&] { pipeline.run(View{small}, output); }, refuses("no data"));
  EXPECT_THAT([&] { pipeline.run(View::of(small, pixels, 3), output); }, refuses("stride of 3 bytes"));
  EXPECT_THAT([&] { pipeline.run(input, Frame({Format::gray, {4, 3}})); }, refuses("is 4x2 gray, but its view is 4x3"));
  EXPECT_THAT([&] { pipeline.run(input, std::span<const Receiver>{}); }, refuses("0 views"));
  EXPECT_THAT([&] { pipeline.run(input, View{small, output.view().planes, Memory::device}); }, refuses("on the CPU"));
  EXPECT_THAT([] { (void)Frame({Format::gray, {32769, 1}}); }, refuses("32768 pixels a side"));
  EXPECT_THAT([] { (void)Frame({Format::gray, {16000, 16000}}); }, refuses("250 million"));
}

TEST(Views, MayLieSideBySideButNotOverlap) {
  std::vector<std::uint8_t> memory(16);
  std::iota(memory.begin(), memory.end(), 0);
  Pipeline pipeline("");
  const View left = View::of(small, memory.data(), 8);
  EXPECT_THAT([&] { pipeline.run(left, left); }, refuses("overlaps the input"));
  EXPECT_THAT([&] { pipeline.run(left, View::of(small, &memory[3], 8)); }, refuses("overlaps the input"));
  pipeline.run(left, View::of(small, &memory[12], -8));
  EXPECT_THAT(memory, ElementsAre(0, 1, 2, 3, 8, 9, 10, 11, 8, 9, 10, 11, 0, 1, 2, 3));
}

TEST(Devices, HaveNames) {
  for (const char* text : {"auto", "cpu", "cuda:0", "cuda:12"}) EXPECT_EQ(name(parse_device(text)), text);
  EXPECT_EQ(parse_device("cuda"), Device::cuda(0));
  for (const char* text : {"", "gpu", "cuda:", "cuda:-1", "cuda:1x", "cuda:99999999999"}) {
    EXPECT_THAT([&] { (void)parse_device(text); }, refuses("auto, cpu, cuda or cuda:N"));
  }
}

TEST(Devices, ThatAreMissingSayWhy) {
  const std::string reason = why_unusable(Device::cuda(99));
  ASSERT_FALSE(reason.empty());
  Pipeline pipeline("sobel", {.device = Device::cuda(99)});
  EXPECT_THAT([&] { (void)pipeline(random_frame(small)); }, ThrowsMessage<Error>(HasSubstr(reason)));
}

TEST(Explain, ShowsStepsRewritesKernelsAndMemory) {
  const char* text = "gray | diff | threshold 25 | open 5 | close 5";
  const FrameType input{Format::rgb24, {1920, 1080}};
  EXPECT_THAT(Pipeline(text, {.device = Device::cuda()}).explain(input),
              AllOf(HasSubstr("threshold 25"), HasSubstr("Rewrites"), HasSubstr("Kernels on the GPU\n  1. gray | diff"),
                    HasSubstr("(reads 8.3 MB, writes 4.1 MB)"), HasSubstr("4.1 MB of state")));
  EXPECT_EQ(Pipeline(text, {.fuse = false, .rewrite = false}).kernel_count(input), 5);
}

TEST(Explain, ALongPipelineReusesItsMemory) {
  std::string text = "sobel";
  for (int i = 1; i < 256; ++i) text += " | sobel";
  EXPECT_THAT(Pipeline(text, {.fuse = false}).explain({Format::gray, {1024, 1024}}), HasSubstr("2.1 MB of state"));
}

class State : public OnEachDevice {};
FRAMELANE_ON_EACH_DEVICE(State);

TEST_P(State, RestartsOnResetAndWhenTheFrameTypeChanges) {
  Pipeline pipeline("diff", {.device = device()});
  const auto distance_to = [&](std::uint8_t level, Size size) {
    const std::vector<std::uint8_t> pixels(static_cast<std::size_t>(size.width) * size.height, level);
    return bytes_of(pipeline(View::of({Format::gray, size}, pixels.data())));
  };
  EXPECT_THAT(distance_to(10, {8, 2}), Each(0));
  EXPECT_THAT(distance_to(17, {8, 2}), Each(7));
  pipeline.reset();
  EXPECT_THAT(distance_to(50, {8, 2}), Each(0));
  EXPECT_THAT(distance_to(45, {8, 2}), Each(5));
  EXPECT_THAT(distance_to(90, {8, 3}), Each(0));
  EXPECT_THAT(distance_to(91, {8, 3}), Each(1));
}

}  // namespace
}  // namespace framelane::test
