#include "analysis/fixture.hpp"

namespace framelane::test {
namespace {

using Drawing = StepTest;

const Output picture_only{.kinds = {ValueKind::picture}};

cv::Mat with_box(const cv::Mat& picture, cv::Rect box, const cv::Scalar& colour) {
  cv::Mat boxed = picture.clone();
  boxed(box) = colour;
  const cv::Rect inner(box.x + 2, box.y + 2, box.width - 4, box.height - 4);
  picture(inner).copyTo(boxed(inner));
  return boxed;
}

cv::Mat half_and_half(const cv::Mat& picture, const cv::Scalar& colour) {
  cv::Mat mixed;
  cv::addWeighted(picture, 0.5, cv::Mat(picture.size(), CV_8UC3, colour), 0.5, 0, mixed);
  return mixed;
}

TEST_P(Drawing, BlobsAreBoxesOnTheirSourceOrOnAPictureOfAnySize) {
  cv::Mat picture = noise(Format::rgb24, {81, 60}) / 4;
  const cv::Rect box(0, 20, 30, 14);
  picture(box) += cv::Scalar(150, 150, 150);
  const View input = view_of(picture, Format::rgb24);
  EXPECT_TRUE(same_pixels(mat_of(run("gray | threshold 100 | blobs", input, picture_only)),
                          with_box(picture, box, {0, 255, 0})));

  cv::Mat large;
  cv::resize(picture, large, {}, 3, 2, cv::INTER_NEAREST);
  EXPECT_TRUE(same_pixels(
      mat_of(run("threshold 100 | blobs | @b; @in | resize 243x120 method=nearest | draw @b colour=magenta", input)),
      with_box(large, {0, 40, 90, 28}, {255, 0, 255})));

  cv::Mat mirrored;
  cv::flip(picture, mirrored, 1);
  EXPECT_TRUE(same_pixels(mat_of(run("flip h | threshold 100 | blobs", input, picture_only)),
                          with_box(mirrored, {51, 20, 30, 14}, {0, 255, 0})));
}

TEST_P(Drawing, AMaskIsATint) {
  const cv::Mat picture = noise(Format::gray, {41, 9});
  cv::Mat expected;
  cv::cvtColor(picture, expected, cv::COLOR_GRAY2RGB);
  half_and_half(expected, {255, 0, 0}).copyTo(expected, picture > 99);
  EXPECT_TRUE(same_pixels(run("threshold 99 | @m; @in | draw @m", picture, Format::gray), expected, 1));
}

TEST_P(Drawing, TracksArePointsWithTrailsBackToWhereTheyWere) {
  const cv::Mat strip = texture({240, 100});
  Pipeline steps("corners max=1 | track", {.device = device(), .outputs = {picture_only, {}}});
  const Frame drawn({Format::rgb24, {161, 100}});
  Measurements found;
  cv::Mat frame;
  for (int i = 0; i < 4; ++i) {
    frame = strip(cv::Rect(40 - 4 * i, 0, 161, 100));
    steps.run(view_of(frame, Format::gray), std::array<Receiver, 2>{drawn, found});
  }
  const Track track = found.tracks()[0];
  ASSERT_EQ(track.age, 3);
  const cv::Point here(cvRound(track.x), cvRound(track.y));
  cv::Mat expected;
  cv::cvtColor(frame, expected, cv::COLOR_GRAY2RGB);
  const cv::Mat trail = expected(cv::Rect(here.x - 12, here.y - 1, 12, 2));
  half_and_half(trail, {0, 255, 0}).copyTo(trail);
  expected(cv::Rect(here.x - 2, here.y - 2, 5, 5)) = cv::Scalar(0, 255, 0);
  EXPECT_TRUE(same_pixels(mat_of(drawn), expected, 1));
}

FRAMELANE_ON_EACH_DEVICE(Drawing);

}  // namespace
}  // namespace framelane::test
