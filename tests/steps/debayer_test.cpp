
#include "steps/fixture.hpp"
#include "support/corpus.hpp"
#include "support/pillow.hpp"

namespace framelane::test {
namespace {

using Debayer = StepTest;
using enum Format;

/// 0 for red, 1 for green and 2 for blue, read from the format's name.
int colour_at(Format format, int x, int y) {
  return static_cast<int>(std::string_view("rgb").find(name(format)[6 + y % 2 * 2 + x % 2]));
}

cv::Mat mosaic_of(const cv::Mat& rgb, Format format) {
  cv::Mat mosaic(rgb.size(), CV_8U);
  for (int y = 0; y < rgb.rows; ++y) {
    for (int x = 0; x < rgb.cols; ++x) mosaic.at<std::uint8_t>(y, x) = rgb.at<cv::Vec3b>(y, x)[colour_at(format, x, y)];
  }
  return mosaic;
}

/// The filters of the paper's figure 2, in eighths.
cv::Mat malvar(const cv::Mat& mosaic, Format format) {
  using Kernel = cv::Matx<double, 5, 5>;
  // clang-format off
  const std::array green{0., 0., -1., 0., 0.,  0., 0., 2., 0., 0.,  -1., 2., 4., 2., -1.,  0., 0., 2., 0., 0.,  0., 0., -1., 0., 0.};
  const std::array in_row{0., 0., .5, 0., 0.,  0., -1., 0., -1., 0.,  -1., 4., 5., 4., -1.,  0., -1., 0., -1., 0.,  0., 0., .5, 0., 0.};
  const std::array opposite{0., 0., -1.5, 0., 0.,  0., 2., 0., 2., 0.,  -1.5, 0., 6., 0., -1.5,  0., 2., 0., 2., 0.,  0., 0., -1.5, 0., 0.};
  // clang-format on
  const cv::Mat samples = as_double(mosaic);
  const auto filtered = [&](const Kernel& kernel) {
    cv::Mat result;
    cv::filter2D(samples, result, CV_64F, kernel * 0.125);
    return result;
  };
  const std::array estimates{filtered(Kernel(green.data())), filtered(Kernel(in_row.data())),
                             filtered(Kernel(in_row.data()).t()), filtered(Kernel(opposite.data()))};
  cv::Mat rgb(mosaic.size(), CV_64FC3);
  for (int y = 0; y < rgb.rows; ++y) {
    for (int x = 0; x < rgb.cols; ++x) {
      for (int colour = 0; colour < 3; ++colour) {
        const cv::Mat& source = colour == colour_at(format, x, y)       ? samples
                                : colour == 1                           ? estimates[0]
                                : colour == colour_at(format, x + 1, y) ? estimates[1]
                                : colour == colour_at(format, x, y + 1) ? estimates[2]
                                                                        : estimates[3];
        rgb.at<cv::Vec3d>(y, x)[colour] = source.at<double>(y, x);
      }
    }
  }
  return clamped(rgb, peak_of(format));
}

/// Deep results are delivered in 16 bits.
double delivery_scale(Format format) { return layout_of(format).bits == 8 ? 1 : 65535.0 / peak_of(format); }

TEST_P(Debayer, MalvarIsThePapersUpToTheBorder) {
  for (const Format format : {bayer_rggb8, bayer_grbg8, bayer_gbrg8, bayer_bggr8, bayer_grbg12, bayer_bggr16}) {
    const double scale = delivery_scale(format);
    const double scaling_error = format == bayer_grbg12 ? 2 : 0;
    expect_like("debayer", format, all_sizes, 0.5 * scale + scaling_error,
                [&](const cv::Mat& input) { return as_double(malvar(input, format), scale); });
  }
}

TEST_P(Debayer, BilinearIsOpenCvsOnAMirroredBorder) {
  for (const auto& order : {std::pair{bayer_rggb8, cv::COLOR_BayerBG2RGB},
                            {bayer_grbg8, cv::COLOR_BayerGB2RGB},
                            {bayer_gbrg8, cv::COLOR_BayerGR2RGB},
                            {bayer_bggr8, cv::COLOR_BayerRG2RGB},
                            {bayer_gbrg16, cv::COLOR_BayerGR2RGB}}) {
    expect_like("debayer bilinear", order.first, odd_sizes, 0, [&](const cv::Mat& input) {
      cv::Mat padded;
      cv::copyMakeBorder(input, padded, 2, 2, 2, 2, cv::BORDER_REFLECT_101);
      cv::cvtColor(padded, padded, order.second);
      return padded(cv::Rect(2, 2, input.cols, input.rows)).clone();
    });
  }
}

/// The method in floats, as filters of whole planes.
cv::Mat directional(const cv::Mat& mosaic, Format format) {
  const auto filtered = [](const cv::Mat& plane, const std::vector<double>& weights, bool across) {
    cv::Mat result;
    cv::filter2D(plane, result, CV_64F, across ? cv::Mat(cv::Mat(weights).t()) : cv::Mat(weights));
    return result;
  };
  cv::Mat_<std::uint8_t> colours(mosaic.size());
  colours.forEach([&](std::uint8_t& colour, const int* at) { colour = colour_at(format, at[1], at[0]); });
  const cv::Mat samples = as_double(mosaic);
  cv::Mat sum = cv::Mat::zeros(mosaic.size(), CV_64F);
  cv::Mat total = sum.clone();
  for (const bool across : {true, false}) {
    const cv::Mat gaps =
        filtered(samples, {-0.25, 0.5, -0.5, 0.5, -0.25}, across).mul(as_double(colours == 1, -2.0 / 255, 1));
    const cv::Mat means = filtered(gaps, {0.125, 0.25, 0.25, 0.25, 0.125}, across);
    const cv::Mat roughness =
        filtered(filtered(cv::abs(filtered(gaps, {-1, 0, 1}, across)), {1, 1, 1}, true), {1, 1, 1}, false);
    for (const std::vector<double>& side : {std::vector{1., 0., 0., 0., 0.}, {0, 0, 0, 0, 1}}) {
      cv::Mat weights;
      cv::pow(filtered(roughness, side, across) + peak_of(format) / 8192.0, -2, weights);
      sum += weights.mul(filtered(means, side, across));
      total += weights;
    }
  }
  const cv::Mat own_gap = sum / total;
  const cv::Mat diagonal_gap = filtered(filtered(own_gap, {0.5, 0, 0.5}, true), {0.5, 0, 0.5}, false);
  cv::Mat green = samples + own_gap;
  samples.copyTo(green, colours == 1);
  std::vector<cv::Mat> rgb(3, green);
  for (const int colour : {0, 2}) {
    cv::Mat gap = diagonal_gap.clone();
    own_gap.copyTo(gap, colours == colour);
    cv::Mat(filtered(gap, {0.25, 0, 0.25}, true) + filtered(gap, {0.25, 0, 0.25}, false)).copyTo(gap, colours == 1);
    rgb[colour] = cv::Mat(green - gap);
  }
  cv::Mat result;
  cv::merge(rgb, result);
  return clamped(result, peak_of(format));
}

TEST_P(Debayer, DirectionalIsItsFloatFormUpToTheBorder) {
  const std::array<Size, 3> sizes{{{2, 2}, {17, 3}, {281, 37}}};
  for (const Format format : {bayer_rggb8, bayer_gbrg8, bayer_grbg12, bayer_bggr16}) {
    // Roughness is kept to 13 bits, so words are held to a count of 12.
    const double tolerance = delivery_scale(format == bayer_bggr16 ? bayer_bggr12 : format);
    expect_like("debayer directional", format, sizes, tolerance,
                [&](const cv::Mat& input) { return as_double(directional(input, format), delivery_scale(format)); });
  }
}

TEST_P(Debayer, AFlatRedSceneIsRedToTheLastRowAndColumn) {
  for (const Format format : {bayer_rggb8, bayer_grbg8, bayer_gbrg8, bayer_bggr8}) {
    for (const cv::Size size : {cv::Size(2, 2), cv::Size(17, 9), cv::Size(18, 10)}) {
      const cv::Mat red(size, CV_8UC3, cv::Scalar(255, 0, 0));
      EXPECT_TRUE(same_pixels(run("debayer", mosaic_of(red, format), format), red)) << format;
      EXPECT_TRUE(same_pixels(run("debayer bilinear", mosaic_of(red, format), format), red)) << format;
      EXPECT_TRUE(same_pixels(run("debayer directional", mosaic_of(red, format), format), red)) << format;
    }
  }
}

TEST_P(Debayer, KeepsTwelveBitsForTheStepsAfterIt) {
  const cv::Mat flat(4, 9, CV_16U, cv::Scalar(2001));
  EXPECT_EQ(cv::mean(run("debayer | threshold 2000", flat, bayer_rggb12)), cv::Scalar(255, 255, 255));
  EXPECT_EQ(cv::mean(run("debayer | threshold 2001", flat, bayer_rggb12)), cv::Scalar(0, 0, 0));
  EXPECT_TRUE(same_pixels(run("gray", flat, bayer_rggb12), flat));
}

TEST_P(Debayer, ConvertMakesAMosaic) {
  for (const Format format : {bayer_rggb8, bayer_grbg8, bayer_gbrg8, bayer_bggr8}) {
    expect_like("convert " + std::string(name(format)), rgb24, odd_sizes, 0,
                [&](const cv::Mat& input) { return mosaic_of(input, format); });
  }
}

TEST_P(Debayer, AMosaicThatIsMadeEvenKeepsItsSamplesAndItsColour) {
  const cv::Scalar colour(200, 100, 30);
  for (const Format format : {bayer_rggb8, bayer_grbg8, bayer_gbrg8, bayer_bggr8}) {
    const auto made_even = [&](const cv::Mat& odd) {
      return mat_of(run("", view_of(odd, format), {.even_size = true}));
    };
    EXPECT_TRUE(same_pixels(made_even(mosaic_of(cv::Mat(5, 9, CV_8UC3, colour), format)),
                            mosaic_of(cv::Mat(6, 10, CV_8UC3, colour), format)));
    const cv::Mat samples = noise(format, {9, 5});
    EXPECT_TRUE(same_pixels(made_even(samples)({0, 0, 9, 5}), samples));
  }
}

TEST_P(Debayer, ReachesItsBarOnTheKodakPhotographs) {
  FRAMELANE_SKIP_WITHOUT_CORPUS();
  const auto mean_psnr = [](const char* text) {
    double sum = 0;
    for (const std::string number : {"03", "05", "08", "19", "21", "23"}) {
      const cv::Mat photo = read_picture(corpus() / "kodak" / ("kodim" + number + ".png"));
      const cv::Rect inner(10, 10, photo.cols - 20, photo.rows - 20);
      sum += cv::PSNR(run(text, mosaic_of(photo, bayer_rggb8), bayer_rggb8)(inner), photo(inner));
    }
    RecordProperty(text, std::to_string(sum / 6));
    return sum / 6;
  };
  EXPECT_GE(mean_psnr("debayer bilinear"), 29.3);
  EXPECT_GE(mean_psnr("debayer malvar"), 35.1);
  EXPECT_GE(mean_psnr("debayer directional"), 40.0);
}

FRAMELANE_ON_EACH_DEVICE(Debayer);

}  // namespace
}  // namespace framelane::test
