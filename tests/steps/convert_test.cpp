#include <fmt/format.h>

#include "steps/fixture.hpp"

namespace framelane::test {
namespace {

using Convert = StepTest;
using Channels = std::vector<cv::Mat>;

/// A YUV standard's formulas, on doubles.
struct Standard {
  const char* arguments;
  Colour colour;
  double red;
  double blue;

  [[nodiscard]] double black(int bits) const { return colour.range == Range::full ? 0 : 16 << (bits - 8); }
  [[nodiscard]] double span(int limited, int bits) const {
    return colour.range == Range::full ? (1 << bits) - 1 : limited << (bits - 8);
  }

  /// From R, G and B between 0 and 1.
  [[nodiscard]] Channels encode(const Channels& rgb, int bits) const {
    const cv::Mat y = red * rgb[0] + (1 - red - blue) * rgb[1] + blue * rgb[2];
    return {as_double(y, span(219, bits), black(bits)),
            as_double((rgb[2] - y) / (2 - 2 * blue), span(224, bits), 1 << (bits - 1)),
            as_double((rgb[0] - y) / (2 - 2 * red), span(224, bits), 1 << (bits - 1))};
  }

  [[nodiscard]] Channels decode(const Channels& yuv, int bits) const {
    const cv::Mat y = (as_double(yuv[0]) - black(bits)) / span(219, bits);
    const cv::Mat b = y + (as_double(yuv[1]) - (1 << (bits - 1))) / span(224, bits) * (2 - 2 * blue);
    const cv::Mat r = y + (as_double(yuv[2]) - (1 << (bits - 1))) / span(224, bits) * (2 - 2 * red);
    return {r, (y - red * r - blue * b) / (1 - red - blue), b};
  }
};

const std::array<Standard, 6> standards{{
    {"matrix=601 range=limited", {Matrix::bt601, Range::limited}, 0.299, 0.114},
    {"matrix=601 range=full", {Matrix::bt601, Range::full}, 0.299, 0.114},
    {"matrix=709 range=limited", {Matrix::bt709, Range::limited}, 0.2126, 0.0722},
    {"matrix=709 range=full", {Matrix::bt709, Range::full}, 0.2126, 0.0722},
    {"matrix=2020 range=limited", {Matrix::bt2020, Range::limited}, 0.2627, 0.0593},
    {"matrix=2020 range=full", {Matrix::bt2020, Range::full}, 0.2627, 0.0593},
}};

Channels scaled(Channels channels, double factor) {
  for (cv::Mat& channel : channels) channel = as_double(channel, factor);
  return channels;
}

void expect_channels(const Frame& actual, const Channels& expected, double tolerance) {
  const Channels channels = channels_of(actual);
  for (std::size_t i = 0; i < expected.size(); ++i) {
    EXPECT_TRUE(same_pixels(channels[i], clamped(expected[i], peak_of(actual.type().format)), tolerance))
        << "channel " << i << " of " << actual.type();
  }
}

/// Noise, with the eight corners of the colour cube in its first row.
Frame colourful(Format format) {
  Frame frame = random_frame({format, {57, 40}});
  cv::Mat pixels = mat_of(frame);
  for (int corner = 0; corner < 8; ++corner) {
    pixels(cv::Rect(corner, 0, 1, 1)) = cv::Scalar(corner % 2, corner / 2 % 2, corner >> 2) * peak_of(format);
  }
  copy(view_of(pixels, format), frame);
  return frame;
}

TEST_P(Convert, AnEmptyPipelinePassesEveryFormatThrough) {
  for (const Format format : formats()) {
    for (const Size size : odd_sizes) {
      const Frame input = random_frame({format, size});
      const Frame output = run("", input);
      ASSERT_EQ(output.type().format, format);
      if (layout_of(format).packing != Packing::none) {
        EXPECT_TRUE(same_pixels(output, input));
        continue;
      }
      Channels expected = channels_of(input);
      if (expected.size() == 4 && !layout_of(format).has_alpha) expected[3] = 255;
      expect_channels(output, expected, 0);
    }
  }
}

TEST_P(Convert, ReordersRgbAsOpenCvDoes) {
  const auto check = [](Format from, Format to, int code) {
    expect_like(fmt::format("convert {}", name(to)), from, all_sizes, 0, [&](const cv::Mat& input) {
      cv::Mat expected;
      cv::cvtColor(input, expected, code);
      return expected;
    });
  };
  check(Format::rgb24, Format::rgb0, cv::COLOR_RGB2RGBA);
  check(Format::bgr24, Format::rgba, cv::COLOR_BGR2RGBA);
  check(Format::rgba, Format::bgra, cv::COLOR_RGBA2BGRA);
  check(Format::bgr0, Format::rgb24, cv::COLOR_BGRA2RGB);
  check(Format::gray, Format::bgr24, cv::COLOR_GRAY2BGR);
  check(Format::rgb48le, Format::rgba64le, cv::COLOR_RGB2RGBA);
}

TEST_P(Convert, LaysBytesOutAsFfmpegNamesThem) {
  using Bytes = std::vector<std::uint8_t>;
  const Bytes rgb{1, 2, 3};
  EXPECT_EQ(bytes_of(run("convert gbrp", View::of({Format::rgb24, {1, 1}}, rgb.data()))), (Bytes{2, 3, 1}));

  const Bytes planar{20, 21, 22, 100, 101, 200, 201};
  const View yuv422 = View::of({Format::yuv422p, {3, 1}}, planar.data());
  EXPECT_EQ(bytes_of(run("convert yuyv422", yuv422)), (Bytes{20, 100, 21, 200, 22, 101, 22, 201}));
  EXPECT_EQ(bytes_of(run("convert uyvy422", yuv422)), (Bytes{100, 20, 200, 21, 101, 22, 201, 22}));
  EXPECT_EQ(bytes_of(run("convert nv12", yuv422)), (Bytes{20, 21, 22, 100, 200, 101, 201}));
  EXPECT_EQ(bytes_of(run("convert p010le", yuv422)), (Bytes{0, 20, 0, 21, 0, 22, 0, 100, 0, 200, 0, 101, 0, 201}));
}

TEST_P(Convert, MapsOneDepthOntoAnother) {
  using enum Format;
  for (const auto& pair : {std::pair{gray, gray16le},
                           {gray12, gray},
                           {gray16le, gray10},
                           {gray10, gray14},
                           {rgba64le, rgba},
                           {bayer_grbg12, bayer_grbg8}}) {
    const double factor = 1.0 * peak_of(pair.second) / peak_of(pair.first);
    expect_like(fmt::format("convert {}", name(pair.second)), pair.first, odd_sizes, 0.6,
                [&](const cv::Mat& input) { return as_double(input, factor); });
  }
}

TEST_P(Convert, RgbToYuvFollowsEachStandard) {
  for (const Standard& standard : standards) {
    SCOPED_TRACE(standard.arguments);
    const Frame bytes = colourful(Format::rgb24);
    const Frame yuv = run(fmt::format("convert yuv444p {}", standard.arguments), bytes);
    Channels expected = standard.encode(scaled(channels_of(bytes), 1.0 / 255), 8);
    for (cv::Mat& channel : expected) channel.convertTo(channel, CV_8U);
    expect_channels(yuv, expected, 1);
    EXPECT_EQ(yuv.type().colour.matrix, standard.colour.matrix);
    EXPECT_EQ(yuv.type().colour.range, standard.colour.range);

    const Frame words = colourful(Format::rgb48le);
    expect_channels(run(fmt::format("convert yuv444p10le {}", standard.arguments), words),
                    standard.encode(scaled(channels_of(words), 1.0 / 65535), 10), 0.55);
  }
}

TEST_P(Convert, YuvToRgbFollowsTheSourcesTags) {
  for (const Standard& standard : standards) {
    SCOPED_TRACE(standard.arguments);
    const Frame bytes = random_frame({Format::yuv444p, {57, 40}, standard.colour});
    expect_channels(run("convert rgb24", bytes), scaled(standard.decode(channels_of(bytes), 8), 255), rounding);

    const Frame words = random_frame({Format::yuv444p10le, {57, 40}, standard.colour});
    const Channels rgb = standard.decode(channels_of(words), 10);
    expect_channels(run("convert rgb24", words), scaled(rgb, 255), 0.55);
    constexpr double eighth_of_a_source_count = 8;
    expect_channels(run("convert rgb48le", words), scaled(rgb, 65535), eighth_of_a_source_count);
  }
}

TEST_P(Convert, ChangesMatrixAndRangeWithinYuv) {
  for (const Standard& from : standards) {
    const Frame input = random_frame({Format::yuv444p, {57, 40}, from.colour});
    for (const Standard& to : standards) {
      SCOPED_TRACE(fmt::format("{} to {}", from.arguments, to.arguments));
      expect_channels(run(fmt::format("convert yuv444p {}", to.arguments), input),
                      to.encode(from.decode(channels_of(input), 8), 8), rounding);
    }
  }
}

TEST_P(Convert, UntaggedVideoIs709AboveStandardDefinition) {
  for (const int rows : {576, 577}) {
    const Frame input = random_frame({Format::yuv444p, {1, rows}});
    const Standard& standard = standards[rows == 576 ? 0 : 2];
    expect_channels(run("convert rgb24", input), scaled(standard.decode(channels_of(input), 8), 255), rounding);
    EXPECT_EQ(run("convert yuv444p", random_frame({Format::rgb24, {1, rows}})).type().colour.matrix,
              standard.colour.matrix);
  }
}

TEST_P(Convert, GreyStaysGreyAndWhiteWhite) {
  cv::Mat ramp(1, 257, CV_8UC3);
  for (int x = 0; x < ramp.cols; ++x) ramp.at<cv::Vec3b>(x) = cv::Vec3b::all(std::min(x, 255));
  for (const Standard& standard : standards) {
    SCOPED_TRACE(standard.arguments);
    const View input = view_of(ramp, Format::rgb24);
    const Channels yuv = channels_of(run(fmt::format("convert yuv444p {}", standard.arguments), input));
    EXPECT_EQ(yuv[0].at<std::uint8_t>(0), standard.black(8));
    EXPECT_EQ(yuv[0].at<std::uint8_t>(255), standard.black(8) + standard.span(219, 8));
    EXPECT_EQ(cv::countNonZero(yuv[1] != 128) + cv::countNonZero(yuv[2] != 128), 0);

    const cv::Mat back = mat_of(run(fmt::format("convert p010le {} | convert rgb48le", standard.arguments), input));
    EXPECT_EQ(back.at<cv::Vec3w>(0), cv::Vec3w::all(0));
    EXPECT_EQ(back.at<cv::Vec3w>(255), cv::Vec3w::all(65535));
  }
}

TEST_P(Convert, ChromaIsEnlargedLinearlyFromItsTaggedPosition) {
  for (const Siting siting : {Siting::left, Siting::centre, Siting::top_left}) {
    for (const Format format : {Format::nv12, Format::uyvy422}) {
      for (const Size size : {Size{1, 1}, Size{33, 7}, Size{34, 8}}) {
        const Frame input = random_frame({format, size, {.siting = siting}});
        const bool tall = format == Format::uyvy422;
        const double top = tall || siting == Siting::top_left ? 0 : -0.25;
        const cv::Matx23d position(0.5, 0, siting == Siting::centre ? -0.25 : 0, 0, tall ? 1 : 0.5, top);
        Channels expected = scaled(channels_of(input), 1);
        for (const int i : {1, 2}) {
          cv::warpAffine(expected[i].clone(), expected[i], position, {size.width, size.height},
                         cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, cv::BORDER_REPLICATE);
        }
        expect_channels(run("convert yuv444p", input), expected, rounding);
      }
    }
  }
}

TEST_P(Convert, ChromaIsHalvedByACentredBox) {
  for (const Format format : {Format::yuv420p, Format::yuyv422}) {
    for (const Size size : all_sizes) {
      const Frame input = random_frame({Format::yuv444p, size});
      const int rows = format == Format::yuv420p ? 2 : 1;
      Channels expected = scaled(channels_of(input), 1);
      for (const int i : {1, 2}) {
        cv::Mat whole;
        cv::copyMakeBorder(expected[i], whole, 0, size.height % rows, 0, size.width % 2, cv::BORDER_REPLICATE);
        cv::resize(whole, expected[i], {whole.cols / 2, whole.rows / rows}, 0, 0, cv::INTER_AREA);
      }
      const Frame output = run(fmt::format("convert {}", name(format)), input);
      expect_channels(output, expected, rounding);
      EXPECT_EQ(output.type().colour.siting, Siting::centre);
    }
  }
}

TEST_P(Convert, GreyBecomesYuvWithoutColour) {
  for (const Size size : odd_sizes) {
    const Frame input = random_frame({Format::gray, size});
    const cv::Mat neutral((size.height + 1) / 2, (size.width + 1) / 2, CV_8U, cv::Scalar(128));
    expect_channels(run("convert nv12", input), {as_double(mat_of(input), 219.0 / 255, 16), neutral, neutral},
                    rounding);
  }
}

TEST_P(Convert, GrayOfRgbIsOpenCvs) {
  const auto check = [](Format format, int code, double tolerance) {
    expect_like("gray", format, all_sizes, tolerance, [&](const cv::Mat& input) {
      cv::Mat expected;
      cv::cvtColor(input, expected, code);
      return expected;
    });
  };
  check(Format::rgb24, cv::COLOR_RGB2GRAY, 1);
  check(Format::bgra, cv::COLOR_BGRA2GRAY, 1);
  expect_like("gray", Format::rgb48le, odd_sizes, 2, [](const cv::Mat& input) {
    cv::Mat expected;
    cv::transform(as_double(input), expected, cv::Matx13d(0.299, 0.587, 0.114));
    return expected;
  });
}

TEST_P(Convert, GrayOfYuvIsItsLumaAtFullRange) {
  for (const Format format : {Format::nv12, Format::yuyv422, Format::p010le}) {
    const int bits = layout_of(format).bits;
    for (const Standard& standard : {standards[2], standards[3]}) {
      const Frame input = random_frame({format, {33, 9}, standard.colour});
      const cv::Mat luma = (as_double(channels_of(input)[0]) - standard.black(bits)) / standard.span(219, bits);
      expect_channels(run("gray", input), {luma * peak_of(format)}, 0.55);
    }
  }
}

FRAMELANE_ON_EACH_DEVICE(Convert);

// Two thousand kernels would take a GPU half an hour to compile.
TEST(ConvertOnTheCpu, AColourSurvivesEveryPairOfFormats) {
  const cv::Mat orange(6, 10, CV_8UC3, cv::Scalar(200, 120, 40));
  const cv::Mat its_grey(6, 10, CV_8UC3, cv::Scalar::all(135));
  const auto to = [](Format format, const View& input) {
    return Pipeline(fmt::format("convert {}", name(format)), {.device = Device::cpu(), .threads = 1})(input);
  };
  for (const Format first : formats()) {
    const Frame source = to(first, view_of(orange, Format::rgb24));
    for (const Format second : formats()) {
      const Frame converted = to(second, source);
      ASSERT_EQ(converted.type().format, second);
      const bool is_grey = layout_of(first).model == Model::gray || layout_of(second).model == Model::gray;
      EXPECT_TRUE(same_pixels(mat_of(to(Format::rgb24, converted)), is_grey ? its_grey : orange, 2))
          << first << " to " << second;
    }
  }
}

}  // namespace
}  // namespace framelane::test
