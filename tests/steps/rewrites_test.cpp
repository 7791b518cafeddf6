#include <gmock/gmock.h>

#include "graph/rewrite.hpp"
#include "language/program.hpp"
#include "steps/fixture.hpp"

namespace framelane::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using enum Format;

graph::Graph rewritten(std::string_view text, const FrameType& input, const std::vector<Output>& outputs = {{}}) {
  graph::Graph graph = language::Program(text, outputs).lower(input).graph;
  graph::rewrite(graph);
  return graph;
}

/// The stages between the loads and the stores, such as "Malvar, min down 5".
std::string work_of(const graph::Graph& graph) {
  std::string text;
  for (const graph::Stage& stage : graph.stages) {
    if (stage.as<graph::Load>() != nullptr || stage.as<graph::Store>() != nullptr) continue;
    text += text.empty() ? "" : ", ";
    if (const auto* stencil = stage.as<graph::Stencil>()) {
      text += stencil->name;
    } else if (const auto* fold = stage.as<graph::Fold>()) {
      text += std::string(fold->extreme == graph::Extreme::minimum ? "min" : "max") +
              (fold->axis == graph::Axis::down ? " down " : " across ") +
              std::to_string(fold->before + 1 + fold->after);
    } else {
      text += stage.as<graph::Gather>() != nullptr ? "Gather" : stage.as<graph::Fill>() != nullptr ? "Fill" : "Reduce";
    }
  }
  return text;
}

constexpr Size full_hd{1920, 1080};

TEST(Lowering, TheCameraChainEnlargesOnlyLuma) {
  const std::string_view expected = "Malvar, Mix, Mix, Mix, Double";
  const graph::Graph asked = rewritten("debayer | resize 3840x2160 | convert nv12", {bayer_rggb8, full_hd});
  EXPECT_EQ(work_of(asked), expected);
  EXPECT_THAT(asked.rewrites, ElementsAre(HasSubstr("'resize 3840x2160' and 'convert nv12' change places")));
  EXPECT_EQ(work_of(rewritten("resize 3840x2160", {bayer_rggb8, full_hd}, {{.formats = {yuv420p}}})), expected);
}

TEST(Lowering, TheDefaultMatrixFollowsTheResultsSize) {
  const auto matrix_after = [](std::string_view text, Size size) {
    return Pipeline(text).output_types({rgb24, size}).front().colour.matrix;
  };
  EXPECT_EQ(matrix_after("resize 1280x720 | convert nv12", {640, 360}), Matrix::bt709);
  EXPECT_EQ(matrix_after("convert nv12 | resize 640x360", {1280, 720}), Matrix::bt601);
  EXPECT_EQ(matrix_after("convert nv12 | resize 1280x720", {640, 360}), Matrix::bt601);
}

TEST(Lowering, OnlyNeighboursChangePlaces) {
  for (const char* text :
       {"resize 64x64 | sobel | convert nv12", "convert nv12 | crop 30x30 x=0 y=0 | resize 8x8",
        "resize 8x8 | convert nv12", "convert nv12 | resize 64x64", "resize 64x64 | convert bgr24"}) {
    EXPECT_THAT(rewritten(text, {rgb24, {32, 32}}).rewrites, IsEmpty()) << text;
  }
}

TEST(Lowering, RatiosOfTwoNeedNoGather) {
  EXPECT_EQ(work_of(rewritten("resize 960x540", {gray, full_hd})), "Halve");
  EXPECT_EQ(work_of(rewritten("resize 3840x2160 method=nearest", {gray, full_hd})), "Double");
  EXPECT_EQ(work_of(rewritten("convert rgb24", {nv12, {1919, 1079}})), "Double, Double, Combine, Combine, Combine");
  EXPECT_EQ(work_of(rewritten("convert nv12", {gray, full_hd})), "Scale, Fill, Fill");
  EXPECT_EQ(work_of(rewritten("resize 1920x1080 | crop 1920x1080 | convert yuv420p", {nv12, full_hd})), "");
}

TEST(Lowering, AGatherHasNoMoreTapsThanItNeedsAndChannelsShareThem) {
  std::vector<graph::Gather> gathers;
  for (const graph::Stage& stage : rewritten("resize 1280x360", {rgb24, full_hd}).stages) {
    if (const auto* gather = stage.as<graph::Gather>()) gathers.push_back(*gather);
  }
  ASSERT_EQ(gathers.size(), 3);
  EXPECT_EQ(gathers[0].across->count, 2);
  EXPECT_EQ(gathers[0].down->count, 3);
  EXPECT_FALSE(gathers[0].fine);
  EXPECT_EQ(gathers[0].across, gathers[2].across);
}

TEST(Lowering, AnEllipseReachesAcrossOnlyOnce) {
  EXPECT_EQ(work_of(rewritten("erode 7 shape=ellipse", {gray, full_hd})),
            "min down 3, min across 3, min down 5, Minimum, min across 5, min down 7, Minimum");
}

TEST(Prune, DropsWhatNoOutputReadsWithItsState) {
  const graph::Graph graph = rewritten("diff | threshold otsu; @in | gray", {nv12, full_hd});
  EXPECT_EQ(work_of(graph), "Scale");
  EXPECT_EQ(graph.planes.size(), 2);
  EXPECT_EQ(graph.buffers.size(), 2);
}

TEST(Rewrite, JoinsRectanglesAndTables) {
  const graph::Graph graph = rewritten("open 5 | close 5", {gray, full_hd});
  EXPECT_EQ(work_of(graph), "min down 5, min across 5, max down 9, max across 9, min down 5, min across 5");
  EXPECT_THAT(graph.rewrites, ElementsAre("from 'open 5' to 'close 5' is one 9x9 dilation"));
  EXPECT_EQ(work_of(rewritten("erode 255x1 | erode 2x3 | erode 255x1", {gray, full_hd})), "min down 3, min across 510");
  EXPECT_EQ(work_of(rewritten("gamma 2 | gamma srgb | gamma 0.7", {rgb24, full_hd})), "Lookup, Lookup, Lookup");
}

TEST(Rewrite, LeavesWhatAnotherOutputReads) {
  for (const char* text : {"erode 3 | @half | erode 3", "gamma 2 | @half | gamma 2"}) {
    EXPECT_THAT(rewritten(text, {gray, full_hd}, {{}, {.name = "half"}}).rewrites, IsEmpty()) << text;
    EXPECT_EQ(rewritten(text, {gray, full_hd}).rewrites.size(), 1) << text;
  }
}

using Rewrites = StepTest;

TEST_P(Rewrites, ChangeNoByte) {
  for (const auto& test : {std::pair{"open 5 | close 5", gray},
                           {"dilate 4x2 | dilate 1x6 | dilate 2", gray},
                           {"erode 3 | erode 3 shape=cross | erode 6x5 shape=ellipse | erode 2", gray},
                           {"gamma 2.2 | gamma 0.3", rgb24},
                           {"gamma srgb | gamma 3 | gamma 0.5", gray12}}) {
    Pipeline with(test.first, {.device = device()});
    Pipeline without(test.first, {.device = device(), .rewrite = false});
    for (const Size size : odd_sizes) {
      const Frame input = random_frame({test.second, size});
      EXPECT_TRUE(same_pixels(with(input), without(input))) << test.first;
    }
  }
}

TEST_P(Rewrites, AConversionAfterAnEnlargementRunsBeforeIt) {
  const Frame mosaic = random_frame({bayer_rggb8, {41, 30}});
  const std::vector<cv::Mat> small = channels_of(run("convert yuv444p", mosaic));
  const Frame large = run("debayer | resize 82x60 | convert nv12", mosaic);
  cv::Mat luma;
  cv::resize(as_double(small[0]), luma, {82, 60});
  EXPECT_TRUE(same_pixels(channels_of(large)[0], luma, 0.5));
  EXPECT_TRUE(same_pixels(channels_of(large)[1], small[1]));
  EXPECT_TRUE(same_pixels(channels_of(large)[2], small[2]));
  EXPECT_EQ(large.type().colour.siting, Siting::centre);

  const Frame video = random_frame({nv12, {41, 30}});
  EXPECT_TRUE(same_pixels(run("resize 57x50 | convert rgb24", video), run("convert rgb24 | resize 57x50", video)));
}

TEST_P(Rewrites, AConversionBeforeAReductionRunsAfterIt) {
  const Frame rgb = random_frame({rgb24, {41, 30}});
  EXPECT_TRUE(same_pixels(run("convert nv12 | resize 17x12", rgb), run("resize 17x12 | convert nv12", rgb)));

  // Halving 4:2:0 for RGB leaves its chroma at full resolution.
  const Frame video = random_frame({yuv420p, {34, 20}, {.siting = Siting::centre}});
  View whole = video;
  const Frame luma = run("resize 17x10", video);
  whole.type = {yuv444p, {17, 10}};
  whole.planes[0] = luma.view().planes[0];
  EXPECT_TRUE(same_pixels(run("convert bgr24 | resize 17x10", video), run("convert bgr24", whole)));
}

TEST_P(Rewrites, APreviewCannotChangeARecording) {
  const Frame input = random_frame({bayer_rggb8, {41, 30}});
  const Output recording{.formats = {nv12}};
  for (const char* text : {"resize 82x60 | @seen", "convert yuv420p | @seen | resize 17x12"}) {
    Pipeline both(text, {.device = device(), .outputs = {recording, {.name = "seen"}}, .rewrite = false});
    const std::vector<FrameType> types = both.output_types(input.type());
    const std::array frames{Frame(types[0]), Frame(types[1])};
    both.run(input, std::array<Receiver, 2>{frames[0], frames[1]});
    EXPECT_TRUE(same_pixels(frames[0], run(text, input, recording))) << text;
    EXPECT_TRUE(same_pixels(frames[1], run(text, input, {.name = "seen"}))) << text;
  }
}

FRAMELANE_ON_EACH_DEVICE(Rewrites);

}  // namespace
}  // namespace framelane::test
