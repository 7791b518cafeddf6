#include <cmath>

#include "steps/fixture.hpp"

namespace framelane::test {
namespace {

using enum Format;
using Hdr = StepTest;

// The reference follows BT.2100 and BT.2390 as they are written, in floating point.

double pq_to_nits(double signal) {
  const double p = std::pow(signal, 1 / 78.84375);
  return 10000 * std::pow(std::max(p - 0.8359375, 0.0) / (18.8515625 - 18.6875 * p), 1 / 0.1593017578125);
}

double nits_to_pq(double nits) {
  const double y = std::pow(nits / 10000, 0.1593017578125);
  return std::pow((0.8359375 + 18.8515625 * y) / (1 + 18.6875 * y), 78.84375);
}

double hlg_to_scene(double signal) {
  const double a = 0.17883277;
  if (signal <= 0.5) return signal * signal / 3;
  return (std::exp((signal - 0.5 + a * std::log(4 * a)) / a) + 1 - 4 * a) / 12;
}

double eetf(double nits) {
  const double e1 = std::min(nits_to_pq(nits) / nits_to_pq(1000), 1.0);
  const double max_lum = nits_to_pq(203) / nits_to_pq(1000);
  const double ks = 1.5 * max_lum - 0.5;
  const double t = (e1 - ks) / (1 - ks);
  const double spline = (2 * t * t * t - 3 * t * t + 1) * ks + (t * t * t - 2 * t * t + t) * (1 - ks) +
                        (-2 * t * t * t + 3 * t * t) * max_lum;
  return pq_to_nits((e1 < ks ? e1 : spline) * nits_to_pq(1000));
}

/// From the chromaticities of red, green and blue, with D65 as white.
cv::Matx33d to_xyz(cv::Vec3d x, cv::Vec3d y) {
  const cv::Vec3d z = cv::Vec3d::all(1) - x - y;
  const cv::Matx33d primaries(x[0], x[1], x[2], y[0], y[1], y[2], z[0], z[1], z[2]);
  return primaries * cv::Matx33d::diag(primaries.inv() * (cv::Vec3d(0.3127, 0.3290, 0.3583) / 0.3290));
}

/// Linear BT.709, from 0 to 1, of limited-range 10-bit samples.
cv::Vec3d sdr_light(cv::Vec3d yuv, Transfer transfer) {
  static const cv::Matx33d gamut =
      to_xyz({0.64, 0.3, 0.15}, {0.33, 0.6, 0.06}).inv() * to_xyz({0.708, 0.17, 0.131}, {0.292, 0.797, 0.046});
  const double y = (yuv[0] - 64) / 876;
  const double r = y + 1.4746 * (yuv[2] - 512) / 896;
  const double b = y + 1.8814 * (yuv[1] - 512) / 896;
  cv::Vec3d light(r, (y - 0.2627 * r - 0.0593 * b) / 0.678, b);
  for (double& c : light.val) c = (transfer == Transfer::pq ? pq_to_nits : hlg_to_scene)(std::clamp(c, 0.0, 1.0));
  if (transfer == Transfer::hlg) light *= 1000 * std::pow(light.dot({0.2627, 0.678, 0.0593}), 0.2);
  const double brightest = std::max({light[0], light[1], light[2], 1e-9});
  light = gamut * light * (eetf(brightest) / brightest / 203);
  for (double& c : light.val) c = std::clamp(c, 0.0, 1.0);
  return light;
}

FrameType hdr(Format format, Size size, Transfer transfer) { return {format, size, {.transfer = transfer}}; }

/// A row of neutral pixels.
Frame greys(const std::vector<std::uint16_t>& luma, Transfer transfer) {
  std::vector<std::uint16_t> samples = luma;
  samples.resize(3 * luma.size(), 512);
  Frame frame(hdr(yuv444p10le, {static_cast<int>(luma.size()), 1}, transfer));
  copy(View::of(frame.type(), samples.data()), frame);
  return frame;
}

TEST_P(Hdr, FollowsTheStandards) {
  for (const Transfer transfer : {Transfer::pq, Transfer::hlg}) {
    const Frame input = random_frame(hdr(yuv444p10le, {281, 111}, transfer));
    cv::Mat_<cv::Vec3w> yuv;
    cv::merge(channels_of(input), yuv);
    const cv::Mat_<cv::Vec3b> result = mat_of(run("convert rgb24", input));
    for (int i = 0; i < static_cast<int>(yuv.total()); ++i) {
      const cv::Vec3d light = sdr_light(yuv(i), transfer);
      // A channel near zero in a vivid colour is a small difference of large ones, which the gamma then magnifies.
      const double slack = std::max({light[0], light[1], light[2]}) / 1000 + 1.0 / 65535;
      for (int c = 0; c < 3; ++c) {
        ASSERT_GE(result(i)[c], 255 * std::pow(std::max(light[c] - slack, 0.0), 1 / 2.4) - rounding) << yuv(i);
        ASSERT_LE(result(i)[c], 255 * std::pow(light[c] + slack, 1 / 2.4) + rounding) << yuv(i);
      }
    }
  }
}

TEST_P(Hdr, GreysStayNeutralAndInOrderFromBlackToWhite) {
  std::vector<std::uint16_t> ramp;
  for (std::uint16_t luma = 64; luma <= 940; ++luma) ramp.push_back(luma);
  for (const Transfer transfer : {Transfer::pq, Transfer::hlg}) {
    const std::vector<cv::Mat> rgb = channels_of(run("convert rgb24", greys(ramp, transfer)));
    EXPECT_TRUE(same_pixels(rgb[0], rgb[1]));
    EXPECT_TRUE(same_pixels(rgb[0], rgb[2]));
    const std::vector<std::uint8_t> levels = rgb[0];
    EXPECT_TRUE(std::ranges::is_sorted(levels));
    EXPECT_EQ(levels.front(), 0);
    EXPECT_EQ(levels.back(), 255);
  }
}

TEST_P(Hdr, PqAndHlgAgreeOnTheGreyCardAndOnReferenceWhite) {
  // BT.2408 puts 26 and 203 nits at 38% and 58% in PQ, and at 38% and 75% in HLG. The card is below the knee.
  const cv::Mat pq = mat_of(run("convert gray", greys({397, 572}, Transfer::pq)));
  EXPECT_TRUE(same_pixels(mat_of(run("convert gray", greys({397, 721}, Transfer::hlg))), pq, 1));
  EXPECT_NEAR(pq.at<std::uint8_t>(0), 255 * std::pow(26.0 / 203, 1 / 2.4), 1);
}

TEST_P(Hdr, IsLeftAloneUntilSomethingNeedsSdr) {
  const Frame input = random_frame(hdr(p010le, {64, 48}, Transfer::hlg));
  View as_sdr = input;
  as_sdr.type.colour = {};
  for (const char* text : {"", "crop 32x32", "resize 40x30", "convert yuv422p10le"}) {
    const Frame result = run(text, input);
    EXPECT_EQ(result.type().colour.transfer, Transfer::hlg) << text;
    EXPECT_EQ(result.type().colour.matrix, Matrix::bt2020) << text;
    EXPECT_TRUE(same_pixels(result, run(text, as_sdr))) << text;
  }
}

TEST_P(Hdr, EveryWayToSdrGivesOnePicture) {
  const Frame input = random_frame(hdr(yuv444p10le, {64, 48}, Transfer::pq));
  const Frame rgb = run("convert rgb24", input);
  for (const Frame& video : {run("convert yuv444p10le matrix=709", input), run("", input, {.formats = {yuv444p}})}) {
    EXPECT_EQ(video.type().colour.transfer, Transfer::sdr);
    EXPECT_EQ(video.type().colour.matrix, Matrix::bt709);
    EXPECT_TRUE(same_pixels(run("convert rgb24", video), rgb, 3));
  }
  EXPECT_TRUE(same_pixels(run("gamma 1 | convert rgb24", input), rgb, 1));
  EXPECT_TRUE(same_pixels(run("gray | convert gray", input), run("gray", rgb), 1));
}

TEST_P(Hdr, IsOnePass) {
  EXPECT_EQ(pipeline("convert rgb24").kernel_count(hdr(p010le, {1920, 1080}, Transfer::hlg)), 1);
}

FRAMELANE_ON_EACH_DEVICE(Hdr);

}  // namespace
}  // namespace framelane::test
