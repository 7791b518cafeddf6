// NPP's ways with the colour chain, the filters and the steps that move pixels. It has only a repeated border.

#include <list>
#include <opencv2/imgproc.hpp>

#include "npp_image.hpp"
#include "opencv_ways.hpp"
#include "props.hpp"

namespace framelane::bench {
namespace {

constexpr NppiBorderType repeated = NPP_BORDER_REPLICATE;

using Twist = const Npp32f (*)[4];

/// A captured graph may read a twist long after the call.
Twist lasting(const cv::Matx34f& twist) {
  static std::list<cv::Matx34f> all;
  return reinterpret_cast<Twist>(all.emplace_back(twist).val);
}

Twist twist_of(const cv::Vec3f& gains, const cv::Vec3f& offsets = {}) {
  return lasting({gains[0], 0, 0, offsets[0], 0, gains[1], 0, offsets[1], 0, 0, gains[2], offsets[2]});
}

Way waiting(const std::string& name, const Step& step) {
  Way result = way(name + ", not as a graph", step);
  result.waits = true;
  return result;
}

class Steps {
 public:
  Steps(const Case& job, const View& sample, const NppStreamContext& context)
      : job_(job), sample_(mat_of(sample)), size_{job.input.size.width, job.input.size.height}, context_(context) {}

  /// NPP cannot unpack, so it is given words for nothing. Its levels, balance and matrix are one twist, and its table
  /// clips.
  [[nodiscard]] Way colour_chain() const {
    cv::Mat words;
    unpack(sample_, words);
    constexpr int table_bits = 14;
    cv::Mat table(1, 1 << table_bits, CV_8U, 255);
    srgb_table().copyTo(table.colRange(0, 4096));
    const auto run = [mosaic = upload(words), deep = make_image(job_.input.size, 6),
                      rgb = make_image(job_.input.size, 3), curve = upload(table), twist = lasting(colour_twist()),
                      finish = convert_and_resize(job_, context_),
                      npp = context_](const View& /*in*/, const View& out) {
      check(nppiCFAToRGB_16u_C1C3R_Ctx(mosaic.as<Npp16u>(), mosaic.step, mosaic.size, mosaic.whole(), deep.as<Npp16u>(),
                                       deep.step, NPPI_BAYER_RGGB, NPPI_INTER_UNDEFINED, npp));
      check(nppiColorTwist32f_16u_C3IR_Ctx(deep.as<Npp16u>(), deep.step, deep.size, twist, npp));
      check(nppiLUTPalette_16u8u_C1R_Ctx(deep.as<Npp16u>(), deep.step, rgb.data, rgb.step, {rgb.step, rgb.size.height},
                                         curve.data, table_bits, npp));
      finish(rgb, out);
    };
    return {"one twist, converting first", run, true};
  }

  [[nodiscard]] Step defects() const {
    cv::Mat ring = cv::Mat::ones(3, 3, CV_8U);
    ring.at<std::uint8_t>(1, 1) = 0;
    return [erode = under_mask(true, ring, context_), dilate = under_mask(false, ring, context_),
            highest = make_image(job_.input.size), npp = context_](const Image& in, const Image& out) {
      erode(in, out);
      dilate(in, highest);
      check(nppiMaxEvery_8u_C1IR_Ctx(in.data, in.step, out.data, out.step, in.size, npp));
      check(nppiMinEvery_8u_C1IR_Ctx(highest.data, highest.step, out.data, out.step, in.size, npp));
    };
  }

  [[nodiscard]] Step twisted(Twist twist) const {
    return [twist, npp = context_](const Image& in, const Image& out) {
      const auto function = in.pixel_bytes() == 1 ? nppiColorTwist32f_8u_C1R_Ctx : nppiColorTwist32f_8u_C3R_Ctx;
      check(function(in.data, in.step, out.data, out.step, in.size, twist, npp));
    };
  }

  /// NPP cannot turn means into gains on the device. It is given those for nothing.
  [[nodiscard]] Step auto_balance() const {
    std::size_t bytes = 0;
    check(nppiMeanGetBufferHostSize_8u_C3R_Ctx(size_, &bytes, context_));
    return [apply = twisted(twist_of(grey_world_gains(sample_))), scratch = allocate_on_gpu(bytes),
            means = make_image({3, 1}, sizeof(Npp64f)), npp = context_](const Image& in, const Image& out) {
      check(nppiMean_8u_C3R_Ctx(in.data, in.step, in.size, scratch.get(), means.as<Npp64f>(), npp));
      apply(in, out);
    };
  }

  [[nodiscard]] Step sharpen() const {
    constexpr float radius = 2;
    constexpr float sigma = 1.1F;
    int bytes = 0;
    check(nppiFilterUnsharpGetBufferSize_8u_C1R(radius, sigma, &bytes));
    return [scratch = allocate_on_gpu(bytes), npp = context_](const Image& in, const Image& out) {
      check(nppiFilterUnsharpBorder_8u_C1R_Ctx(in.data, in.step, {0, 0}, out.data, out.step, in.size, radius, sigma, 1,
                                               0, repeated, scratch.get(), npp));
    };
  }

  [[nodiscard]] Step sharpen_by_filter() const {
    const cv::Mat gaussian = cv::getGaussianKernel(5, 0, CV_32F);
    cv::Mat weights = -gaussian * gaussian.t();
    weights.at<float>(2, 2) += 2;
    return [kernel = upload(weights), npp = context_](const Image& in, const Image& out) {
      check(nppiFilterBorder32f_8u_C1R_Ctx(in.data, in.step, in.size, {0, 0}, out.data, out.step, in.size,
                                           kernel.as<Npp32f>(), kernel.size, {2, 2}, repeated, npp));
    };
  }

  [[nodiscard]] Way by_axis(const cv::Mat& weights) const {
    const auto along = [&](auto function) -> Step {
      return
          [function, kernel = upload(weights), side = job_.window, npp = context_](const Image& in, const Image& out) {
            check(function(in.data, in.step, in.size, {0, 0}, out.data, out.step, in.size, kernel.template as<Npp32f>(),
                           side, side / 2, repeated, npp));
          };
    };
    return way("by axis", chain(job_.input.size, {along(nppiFilterRowBorder32f_8u_C1R_Ctx),
                                                  along(nppiFilterColumnBorder32f_8u_C1R_Ctx)}));
  }

  [[nodiscard]] std::vector<Way> blur() const {
    const bool grey = sample_.channels() == 1;
    const cv::Mat weights = cv::getGaussianKernel(job_.window, 0, CV_32F);
    const auto advanced = grey ? nppiFilterGaussAdvancedBorder_8u_C1R_Ctx : nppiFilterGaussAdvancedBorder_8u_C3R_Ctx;
    std::vector ways{
        way("GaussAdvanced", [=, kernel = upload(weights), npp = context_](const Image& in, const Image& out) {
          check(advanced(in.data, in.step, in.size, {0, 0}, out.data, out.step, in.size, weights.rows,
                         kernel.as<Npp32f>(), repeated, npp));
        })};
    if (grey) ways.push_back(by_axis(weights));
    if (job_.window > 5 && job_.window != 15) return ways;
    const NppiMaskSize mask = job_.window == 3   ? NPP_MASK_SIZE_3_X_3
                              : job_.window == 5 ? NPP_MASK_SIZE_5_X_5
                                                 : NPP_MASK_SIZE_15_X_15;
    const auto fixed = grey ? nppiFilterGaussBorder_8u_C1R_Ctx : nppiFilterGaussBorder_8u_C3R_Ctx;
    ways.push_back(way("Gauss", [=, npp = context_](const Image& in, const Image& out) {
      check(fixed(in.data, in.step, in.size, {0, 0}, out.data, out.step, in.size, mask, repeated, npp));
    }));
    return ways;
  }

  [[nodiscard]] std::vector<Way> box() const {
    const auto over = [npp = context_](NppiSize box) -> Step {
      return [=](const Image& in, const Image& out) {
        check(nppiFilterBoxBorder_8u_C1R_Ctx(in.data, in.step, in.size, {0, 0}, out.data, out.step, in.size, box,
                                             {box.width / 2, box.height / 2}, repeated, npp));
      };
    };
    const int side = job_.window;
    return {way("Box", over({side, side})),
            way("Box by axis", chain(job_.input.size, {over({side, 1}), over({1, side})})),
            by_axis(cv::Mat(side, 1, CV_32F, 1.0 / side))};
  }

  /// It is spared the border, which it leaves as it was.
  [[nodiscard]] Step median() const {
    const NppiSize window{job_.window, job_.window};
    const NppiSize inner{size_.width - job_.window + 1, size_.height - job_.window + 1};
    Npp32u bytes = 0;
    check(nppiFilterMedianGetBufferSize_8u_C1R_Ctx(inner, window, &bytes, context_));
    return [=, scratch = allocate_on_gpu(bytes + 1), radius = job_.window / 2, npp = context_](const Image& in,
                                                                                               const Image& out) {
      const int corner = radius * (in.step + 1);
      check(nppiFilterMedian_8u_C1R_Ctx(in.data + corner, in.step, out.data + corner, out.step, inner, window,
                                        {radius, radius}, scratch.get(), npp));
    };
  }

  [[nodiscard]] Step canny() const {
    int bytes = 0;
    check(nppiFilterCannyBorderGetBufferSize(size_, &bytes));
    return [scratch = allocate_on_gpu(bytes), npp = context_](const Image& in, const Image& out) {
      check(nppiFilterCannyBorder_8u_C1R_Ctx(in.data, in.step, in.size, {0, 0}, out.data, out.step, in.size,
                                             NPP_FILTER_SOBEL, NPP_MASK_SIZE_3_X_3, canny_low, canny_high, nppiNormL1,
                                             repeated, scratch.get(), npp));
    };
  }

  [[nodiscard]] Step slope() const {
    return [npp = context_](const Image& in, const Image& out) {
      check(nppiFilterSobelVertBorder_8u16s_C1R_Ctx(in.data, in.step, in.size, {0, 0}, out.as<Npp16s>(), out.step,
                                                    in.size, NPP_MASK_SIZE_3_X_3, repeated, npp));
    };
  }

  [[nodiscard]] Step sobel_l2() const {
    return [wide = make_image(job_.input.size, 2), npp = context_](const Image& in, const Image& out) {
      check(nppiGradientVectorSobelBorder_8u16s_C1R_Ctx(in.data, in.step, in.size, {0, 0}, nullptr, 0, nullptr, 0,
                                                        wide.as<Npp16s>(), wide.step, nullptr, 0, in.size,
                                                        NPP_MASK_SIZE_5_X_5, nppiNormL2, repeated, npp));
      check(nppiConvert_16s8u_C1R_Ctx(wide.as<Npp16s>(), wide.step, out.data, out.step, in.size, npp));
    };
  }

  [[nodiscard]] Step invert() const {
    return [npp = context_](const Image& in, const Image& out) {
      check(nppiNot_8u_C1R_Ctx(in.data, in.step, out.data, out.step, {in.step, in.size.height}, npp));
    };
  }

  [[nodiscard]] Step mask() const {
    return [open = upload(zone(job_.input.size)), npp = context_](const Image& in, const Image& out) {
      check(nppiAnd_8u_C1R_Ctx(in.data, in.step, open.data, open.step, out.data, out.step, in.size, npp));
    };
  }

  [[nodiscard]] Step pad() const {
    return [npp = context_](const Image& in, const Image& out) {
      static constexpr Npp8u black[3] = {};
      const auto with = [&](auto function, auto level) {
        check(function(in.data, in.step, in.size, out.data, out.step, out.size, (out.size.height - in.size.height) / 2,
                       (out.size.width - in.size.width) / 2, level, npp));
      };
      in.pixel_bytes() == 1 ? with(nppiCopyConstBorder_8u_C1R_Ctx, black[0])
                            : with(nppiCopyConstBorder_8u_C3R_Ctx, &black[0]);
    };
  }

  [[nodiscard]] Step mirror(NppiAxis axis) const {
    return [axis, npp = context_](const Image& in, const Image& out) {
      const auto function = in.pixel_bytes() == 1 ? nppiMirror_8u_C1R_Ctx : nppiMirror_8u_C3R_Ctx;
      check(function(in.data, in.step, out.data, out.step, in.size, axis, npp));
    };
  }

  [[nodiscard]] std::vector<Way> rotate() const {
    const bool grey = sample_.channels() == 1;
    const auto turned = [=, npp = context_](const Image& in, const Image& out) {
      check((grey ? nppiRotate_8u_C1R_Ctx : nppiRotate_8u_C3R_Ctx)(in.data, in.size, in.step, in.whole(), out.data,
                                                                   out.step, out.whole(), -90, in.size.height - 1, 0,
                                                                   NPPI_INTER_NN, npp));
    };
    const auto transposed = [=, flip = mirror(NPP_HORIZONTAL_AXIS),
                             flipped = make_image(job_.input.size, sample_.channels()),
                             npp = context_](const Image& in, const Image& out) {
      flip(in, flipped);
      check((grey ? nppiTranspose_8u_C1R_Ctx : nppiTranspose_8u_C3R_Ctx)(flipped.data, flipped.step, out.data, out.step,
                                                                         in.size, npp));
    };
    return {way("Rotate", turned), way("Mirror, Transpose", transposed)};
  }

  [[nodiscard]] Step undistort() const {
    const std::array maps = lens_maps(job_.input.size);
    return [x = upload(maps[0]), y = upload(maps[1]), npp = context_](const Image& in, const Image& out) {
      const auto function = in.pixel_bytes() == 1 ? nppiRemap_8u_C1R_Ctx : nppiRemap_8u_C3R_Ctx;
      check(function(in.data, in.size, in.step, in.whole(), x.as<Npp32f>(), x.step, y.as<Npp32f>(), y.step, out.data,
                     out.step, out.size, NPPI_INTER_LINEAR, npp));
    };
  }

  [[nodiscard]] Way tensor() const {
    cv::Vec3f gains;
    cv::Vec3f offsets;
    for (int i = 0; i < 3; ++i) {
      gains[i] = 1 / (255 * tensor_deviations[i]);
      offsets[i] = -tensor_means[i] / tensor_deviations[i];
    }
    const auto run = [twist = twist_of(gains, offsets), floats = make_image(job_.input.size, 3 * sizeof(Npp32f)),
                      npp = context_](const View& in, const View& out) {
      const Image rgb = image_of(in);
      Npp32f* const planes[3] = {image_of(out, 0).as<Npp32f>(), image_of(out, 1).as<Npp32f>(),
                                 image_of(out, 2).as<Npp32f>()};
      check(nppiConvert_8u32f_C3R_Ctx(rgb.data, rgb.step, floats.as<Npp32f>(), floats.step, rgb.size, npp));
      check(nppiColorTwist_32f_C3IR_Ctx(floats.as<Npp32f>(), floats.step, rgb.size, twist, npp));
      check(nppiCopy_32f_C3P3R_Ctx(floats.as<Npp32f>(), floats.step, planes, image_of(out).step, rgb.size, npp));
    };
    return {"Convert, ColorTwist, Copy", run};
  }

 private:
  const Case& job_;
  cv::Mat sample_;
  NppiSize size_;
  NppStreamContext context_;
};

}  // namespace

std::vector<Way> npp_step_ways(const Case& job, const View& sample, const NppStreamContext& context) {
  const Steps npp(job, sample, context);
  constexpr float stretch = 255.0F / (white_level - black_level);
  switch (job.job) {
    case Job::colour_chain:
      return {npp.colour_chain()};
    case Job::defects:
      return {way("Erode, Dilate, MaxEvery, MinEvery", npp.defects())};
    case Job::levels:
      return {
          way("ColorTwist", npp.twisted(twist_of(cv::Vec3f::all(stretch), cv::Vec3f::all(-stretch * black_level))))};
    case Job::balance:
      return {way("ColorTwist", npp.twisted(twist_of(cv::Vec3f(balance_gains.data()))))};
    case Job::auto_balance:
      return {way("Mean, ColorTwist", npp.auto_balance())};
    case Job::sharpen:
      return {waiting("Unsharp", npp.sharpen()), way("Filter", npp.sharpen_by_filter())};
    case Job::blur:
      return npp.blur();
    case Job::box:
      return npp.box();
    case Job::median:
      return {waiting("Median", npp.median())};
    case Job::canny:
      return {waiting("Canny", npp.canny())};
    case Job::slope:
      return {way("SobelVert", npp.slope())};
    case Job::sobel_l2:
      return {way("GradientVectorSobel", npp.sobel_l2())};
    case Job::invert:
      return {way("Not", npp.invert())};
    case Job::mask:
      return {way("And", npp.mask())};
    case Job::pad:
      return {way("CopyConstBorder", npp.pad())};
    case Job::flip_across:
      return {way("Mirror", npp.mirror(NPP_VERTICAL_AXIS))};
    case Job::flip_down:
      return {way("Mirror", npp.mirror(NPP_HORIZONTAL_AXIS))};
    case Job::half_turn:
      return {way("Mirror", npp.mirror(NPP_BOTH_AXIS))};
    case Job::rotate:
      return npp.rotate();
    case Job::undistort:
      return {way("Remap", npp.undistort())};
    case Job::tensor:
      return {npp.tensor()};
    default:
      return {};
  }
}

}  // namespace framelane::bench
