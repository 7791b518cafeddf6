#include "analysis/fixture.hpp"

namespace framelane::test {
namespace {

/// OpenCV's, in the order of their first pixels.
std::vector<Blob> components_of(const cv::Mat& mask, int least_area) {
  cv::Mat labels, stats, centroids;
  std::vector<bool> is_listed(cv::connectedComponentsWithStats(mask, labels, stats, centroids, 8, CV_32S, cv::CCL_WU));
  std::vector<Blob> blobs;
  for (const int label : cv::Mat_<int>(labels)) {
    if (label == 0 || is_listed[label]) continue;
    is_listed[label] = true;
    const int* row = stats.ptr<int>(label);
    if (row[4] >= least_area)
      blobs.push_back(
          {row[0], row[1], row[2], row[3], row[4], centroids.at<double>(label, 0), centroids.at<double>(label, 1)});
  }
  return blobs;
}

/// One line of one pixel, which winds inwards.
cv::Mat spiral(Size size) {
  cv::Mat picture = cv::Mat::zeros(size.height, size.width, CV_8U);
  for (int turn = 0; 2 * turn + 4 < std::min(size.width, size.height); turn += 2) {
    const int right = size.width - 1 - turn;
    const int bottom = size.height - 1 - turn;
    const std::vector<cv::Point> path{
        {std::max(turn - 2, 0), turn}, {right, turn}, {right, bottom}, {turn, bottom}, {turn, turn + 2}};
    cv::polylines(picture, path, false, 255);
  }
  return picture;
}

class Blobs : public StepTest {
 protected:
  static void expect_components(Measurer& blobs, const cv::Mat& mask, int least_area = 1) {
    EXPECT_TRUE(std::ranges::equal(blobs(mask).blobs(), components_of(mask, least_area))) << mask.size();
  }
};

TEST_P(Blobs, AreOpenCvsOnNoiseOfEveryDensityAndSize) {
  Measurer all("blobs", device());
  Measurer large("blobs min_area=7", device());
  for (const Size size : std::vector<Size>{{1, 1}, {1, 70}, {73, 1}, {33, 33}, {65, 64}, {2113, 35}, {321, 211}}) {
    for (const int level : {-1, 30, 110, 150, 200, 245, 255}) {
      const cv::Mat mask = noise(Format::gray, size, level + 2) > level;
      expect_components(all, mask);
      expect_components(large, mask, 7);
    }
  }
}

TEST_P(Blobs, AreOpenCvsOnSpiralsCheckerboardsAndDiagonals) {
  const Size size{640, 480};
  Measurer blobs("blobs", device());
  ASSERT_EQ(components_of(spiral(size), 1).size(), 1);
  cv::Mat diagonals(size.height, size.width, CV_8U);
  diagonals.forEach<std::uint8_t>([](std::uint8_t& pixel, const int* at) { pixel = (at[0] + at[1]) % 4 == 3 ? 1 : 0; });
  cv::Mat mirrored;
  cv::flip(diagonals, mirrored, 1);
  for (const cv::Mat& mask : {spiral(size), cv::Mat(~spiral(size)), checkerboard(size, 1), checkerboard(size, 32),
                              diagonals, mirrored, cv::Mat(texture(size) > 128)}) {
    expect_components(blobs, mask);
  }
}

TEST_P(Blobs, AreAllListedHoweverManyThereAre) {
  cv::Mat dots = cv::Mat::zeros(1080, 1920, CV_8U);
  dots.forEach<std::uint8_t>([](std::uint8_t& pixel, const int* at) { pixel = (at[0] | at[1]) % 2 == 0 ? 255 : 0; });
  Measurer blobs("blobs", device());
  EXPECT_EQ(blobs(dots).count(), 960 * 540);
  expect_components(blobs, dots);
  expect_components(blobs, cv::Mat(1080, 1920, CV_8U, cv::Scalar(255)));
}

TEST_P(Blobs, OfColourAreWhereAnyChannelIsNotZero) {
  cv::Mat picture = cv::Mat::zeros(9, 9, CV_8UC3);
  picture.at<cv::Vec3b>(2, 5) = {0, 0, 1};
  EXPECT_THAT(Measurer("blobs", device())(picture).blobs()[0], testing::FieldsAre(5, 2, 1, 1, 1, 5, 2));
}

FRAMELANE_ON_EACH_DEVICE(Blobs);

}  // namespace
}  // namespace framelane::test
