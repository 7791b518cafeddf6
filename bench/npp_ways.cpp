#include "npp_ways.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "npp_image.hpp"
#include "opencv_ways.hpp"
#include "pictures.hpp"

namespace framelane::bench {
namespace {

enum class Extreme : std::uint8_t { minimum, maximum };

/// NPP has a filter over a box, and morphology under a mask. Either can take a box whole or one axis at a time.
struct Morphology {
  const char* name;
  bool masked;
  bool separated;
};

constexpr std::array morphologies{Morphology{"box filter", false, false}, Morphology{"mask", true, false},
                                  Morphology{"box filter by axis", false, true},
                                  Morphology{"mask by axis", true, true}};

class Npp {
 public:
  Npp(const Case& job, const NppStreamContext& context) : job_(job), context_(context) {}

  [[nodiscard]] Step debayer() const {
    return [npp = context_](const Image& in, const Image& out) {
      check(nppiCFAToRGB_8u_C1C3R_Ctx(in.data, in.step, in.size, in.whole(), out.data, out.step, NPPI_BAYER_RGGB,
                                      NPPI_INTER_UNDEFINED, npp));
    };
  }

  [[nodiscard]] Step resize(NppiInterpolationMode method) const {
    return [method, npp = context_](const Image& in, const Image& out) {
      const auto function = in.pixel_bytes() == 1 ? nppiResize_8u_C1R_Ctx : nppiResize_8u_C3R_Ctx;
      check(function(in.data, in.step, in.size, in.whole(), out.data, out.step, out.size, out.whole(), method, npp));
    };
  }

  [[nodiscard]] Step debayer_and_resize() const {
    return [first = debayer(), second = resize(NPPI_INTER_LINEAR), rgb = make_image(job_.input.size, 3)](
               const Image& in, const Image& out) {
      first(in, rgb);
      second(rgb, out);
    };
  }

  [[nodiscard]] Step gray() const {
    return [npp = context_](const Image& in, const Image& out) {
      check(nppiRGBToGray_8u_C3C1R_Ctx(in.data, in.step, out.data, out.step, in.size, npp));
    };
  }

  [[nodiscard]] Step threshold(int level) const {
    return [level, npp = context_](const Image& in, const Image& out) {
      check(nppiCompareC_8u_C1R_Ctx(in.data, in.step, static_cast<Npp8u>(level), out.data, out.step, in.size,
                                    NPP_CMP_GREATER, npp));
    };
  }

  [[nodiscard]] Step sobel() const {
    return [wide = make_image(job_.output.size, 2), npp = context_](const Image& in, const Image& out) {
      auto* magnitude = reinterpret_cast<Npp16s*>(wide.data);
      check(nppiGradientVectorSobelBorder_8u16s_C1R_Ctx(in.data, in.step, in.size, {0, 0}, nullptr, 0, nullptr, 0,
                                                        magnitude, wide.step, nullptr, 0, in.size, NPP_MASK_SIZE_3_X_3,
                                                        nppiNormL1, NPP_BORDER_REPLICATE, npp));
      check(nppiConvert_16s8u_C1R_Ctx(magnitude, wide.step, out.data, out.step, in.size, npp));
    };
  }

  [[nodiscard]] Step pad_rgb() const {
    return [npp = context_](const Image& in, const Image& out) {
      static constexpr int order[4] = {0, 1, 2, 3};
      check(nppiSwapChannels_8u_C3C4R_Ctx(in.data, in.step, out.data, out.step, in.size, order, 255, npp));
    };
  }

  /// One table serves every channel, so the picture passes for a wider grey one.
  [[nodiscard]] Step gamma() const {
    return [table = upload(gamma_table()), npp = context_](const Image& in, const Image& out) {
      check(nppiLUTPalette_8u_C1R_Ctx(in.data, in.step, out.data, out.step, {in.step, in.size.height}, table.data, 8,
                                      npp));
    };
  }

  [[nodiscard]] Step matrix() const {
    // A captured graph may read this long after the call.
    static Npp32f twist[3][4] = {};
    for (std::size_t i = 0; i < colour_matrix.size(); ++i) twist[i / 3][i % 3] = colour_matrix[i];
    return [npp = context_](const Image& in, const Image& out) {
      check(nppiColorTwist32f_8u_C3R_Ctx(in.data, in.step, out.data, out.step, in.size, twist, npp));
    };
  }

  /// NPP cannot pick the level. It is given that for nothing, and only takes the histogram and compares.
  [[nodiscard]] Step otsu(const View& sample) const {
    constexpr int edges = 257;
    std::size_t bytes = 0;
    check(nppiHistogramEvenGetBufferSize_8u_C1R_Ctx({job_.input.size.width, job_.input.size.height}, edges, &bytes,
                                                    context_));
    cv::Mat mask;
    const auto level = static_cast<int>(cv::threshold(mat_of(sample), mask, 0, 255, cv::THRESH_OTSU));
    return [compare = threshold(level), scratch = allocate_on_gpu(bytes),
            counts = allocate_on_gpu(edges * sizeof(Npp32s)), npp = context_](const Image& in, const Image& out) {
      check(nppiHistogramEven_8u_C1R_Ctx(in.data, in.step, in.size, reinterpret_cast<Npp32s*>(counts.get()), edges, 0,
                                         edges - 1, scratch.get(), npp));
      compare(in, out);
    };
  }

  /// Adds each way to erode or dilate by squares of these sides, after the steps in `before`.
  void add_morphologies(std::vector<Way>& ways, const std::vector<Step>& before,
                        const std::vector<std::pair<Extreme, int>>& squares) const {
    // Taken whole, a larger square is far slower than by axis, and would only make the benchmark long.
    constexpr int most_whole_side = 9;
    for (const Morphology& how : morphologies) {
      if (!how.separated && job_.window > most_whole_side) continue;
      std::vector<Step> steps = before;
      for (const auto& [extreme, side] : squares) {
        steps.push_back(over_box(extreme, {side, how.separated ? 1 : side}, how.masked));
        if (how.separated) steps.push_back(over_box(extreme, {1, side}, how.masked));
      }
      ways.push_back(way(how.name, chain(job_.output.size, steps)));
    }
  }

  [[nodiscard]] std::vector<Way> squares(const std::vector<std::pair<Extreme, int>>& squares) const {
    std::vector<Way> ways;
    add_morphologies(ways, {}, squares);
    return ways;
  }

  [[nodiscard]] std::vector<Way> motion() const {
    const Size size = job_.input.size;
    // Every way has its own copy of this, and so takes the two planes in turn by its own count.
    const Step difference = [to_gray = gray(), planes = std::array{make_image(size), make_image(size)}, npp = context_](
                                const Image& in, const Image& out) mutable {
      std::swap(planes[0], planes[1]);
      to_gray(in, planes[0]);
      check(nppiAbsDiff_8u_C1R_Ctx(planes[0].data, planes[0].step, planes[1].data, planes[1].step, out.data, out.step,
                                   in.size, npp));
    };
    const std::vector<Step> mask{difference, threshold(motion_threshold)};
    const std::pair erode{Extreme::minimum, job_.window};
    const std::pair dilate{Extreme::maximum, job_.window};
    std::vector<Way> ways;
    add_morphologies(ways, mask, {erode, {Extreme::maximum, 2 * job_.window - 1}, erode});
    for (Way& merged : ways) merged.name += ", one dilation";
    add_morphologies(ways, mask, {erode, dilate, dilate, erode});
    return ways;
  }

  [[nodiscard]] std::vector<Way> camera() const {
    const Size size = job_.input.size;
    const auto last = [enlarge = debayer_and_resize(), convert = to_nv12().front().run,
                       rgb = make_image(job_.output.size, 3)](const View& in, const View& out) {
      enlarge(image_of(in), rgb);
      convert(View::of({Format::rgb24, out.type.size}, rgb.data, 0, Memory::device), out);
    };
    const auto first = [to_rgb = debayer(), finish = convert_and_resize(job_, context_), rgb = make_image(size, 3)](
                           const View& in, const View& out) {
      to_rgb(image_of(in), rgb);
      finish(rgb, out);
    };
    return {{"converting last", last}, {"converting first", first, true}};
  }

  [[nodiscard]] std::vector<Way> to_nv12() const {
    const auto twisted = [npp = context_](const View& in, const View& out) {
      const Image rgb = image_of(in);
      Npp8u* planes[2] = {out.planes[0].data, out.planes[1].data};
      int steps[2] = {image_of(out, 0).step, image_of(out, 1).step};
      check(nppiRGBToNV12_8u_ColorTwist32f_C3P2R_Ctx(rgb.data, rgb.step, planes, steps, rgb.size, rgb_to_yuv, npp));
    };
    const auto planar = [npp = context_](const View& in, const View& out) {
      const Image rgb = image_of(in);
      Npp8u* planes[3] = {out.planes[0].data, out.planes[1].data, out.planes[2].data};
      int steps[3] = {image_of(out, 0).step, image_of(out, 1).step, image_of(out, 2).step};
      check(nppiRGBToYCbCr420_8u_C3P3R_Ctx(rgb.data, rgb.step, planes, steps, rgb.size, npp));
    };
    return {{"RGBToNV12", twisted}, {"RGBToYCbCr420", planar, true}};
  }

  [[nodiscard]] Way from_nv12() const {
    return {"NV12ToRGB", [npp = context_](const View& in, const View& out) {
              const Npp8u* const planes[2] = {in.planes[0].data, in.planes[1].data};
              const Image rgb = image_of(out);
              check(nppiNV12ToRGB_709CSC_8u_P2C3R_Ctx(planes, image_of(in).step, rgb.data, rgb.step, rgb.size, npp));
            }};
  }

 private:
  [[nodiscard]] Step over_box(Extreme extreme, NppiSize box, bool masked) const {
    if (masked) return under_mask(extreme == Extreme::minimum, cv::Mat::ones(box.height, box.width, CV_8U), context_);
    const auto function = extreme == Extreme::minimum ? nppiFilterMinBorder_8u_C1R_Ctx : nppiFilterMaxBorder_8u_C1R_Ctx;
    return [function, box, npp = context_](const Image& in, const Image& out) {
      check(function(in.data, in.step, in.size, {0, 0}, out.data, out.step, in.size, box,
                     {box.width / 2, box.height / 2}, NPP_BORDER_REPLICATE, npp));
    };
  }

  const Case& job_;
  NppStreamContext context_;
};

/// Whether the ways here take the case's formats. They are all for bytes, and most for grey alone.
bool is_known(const Case& job) {
  constexpr std::array of_colour{
      Job::motion,  Job::gray,      Job::nearest, Job::resize_linear, Job::resize_area, Job::cubic,
      Job::lanczos, Job::to_nv12,   Job::gamma,   Job::matrix,        Job::balance,     Job::auto_balance,
      Job::blur,    Job::invert,    Job::pad,     Job::flip_across,   Job::flip_down,   Job::half_turn,
      Job::rotate,  Job::undistort, Job::tensor};
  const Format format = job.input.format;
  if (job.job == Job::repack) return job.output.format == Format::rgb0;
  if (format == Format::rgb24) return std::ranges::count(of_colour, job.job) > 0;
  return job.job == Job::colour_chain || format == Format::gray || format == Format::bayer_rggb8 ||
         format == Format::nv12;
}

}  // namespace

std::function<void(const Image&, const View&)> convert_and_resize(const Case& job, const NppStreamContext& context) {
  const Size size = job.input.size;
  return [enlarge = Npp(job, context).resize(NPPI_INTER_LINEAR),
          small = std::array{make_image(size), make_image(size), make_image(size)},
          context](const Image& rgb, const View& out) {
    Npp8u* planes[3] = {};
    for (int i = 0; i < 3; ++i) {
      const Image to = image_of(out, i);
      planes[i] = to.size.width == rgb.size.width && to.size.height == rgb.size.height ? to.data : small[i].data;
    }
    check(nppiRGBToYCbCr_8u_C3P3R_Ctx(rgb.data, rgb.step, planes, rgb.size.width, rgb.size, context));
    for (int i = 0; i < 3; ++i) {
      if (planes[i] == small[i].data) enlarge(small[i], image_of(out, i));
    }
  };
}

Step under_mask(bool erodes, const cv::Mat& shape, const NppStreamContext& context) {
  const auto function = erodes ? nppiErodeBorder_8u_C1R_Ctx : nppiDilateBorder_8u_C1R_Ctx;
  return [function, mask = upload(shape), context](const Image& in, const Image& out) {
    check(function(in.data, in.step, in.size, {0, 0}, out.data, out.step, in.size, mask.data, mask.size,
                   {mask.size.width / 2, mask.size.height / 2}, NPP_BORDER_REPLICATE, context));
  };
}

std::vector<Way> npp_ways(const Case& job, const View& sample, const NppStreamContext& context) {
  if (!is_known(job)) return {};
  const Npp npp(job, context);
  const int side = job.window;
  switch (job.job) {
    case Job::camera:
      return npp.camera();
    case Job::motion:
      return npp.motion();
    case Job::erode:
      return npp.squares({{Extreme::minimum, side}});
    case Job::open:
      return npp.squares({{Extreme::minimum, side}, {Extreme::maximum, side}});
    case Job::dilate_ellipse:
      return {way("mask", under_mask(false, cv::getStructuringElement(cv::MORPH_ELLIPSE, {side, side}), context))};
    case Job::sobel:
      return {way("GradientVectorSobel", npp.sobel())};
    case Job::repack:
      return {way("SwapChannels", npp.pad_rgb())};
    case Job::debayer_resize:
      return {way("CFAToRGB, Resize", npp.debayer_and_resize())};
    case Job::edges:
      return {way("Resize, Sobel, CompareC",
                  chain(job.output.size, {npp.resize(NPPI_INTER_SUPER), npp.sobel(), npp.threshold(edge_threshold)}))};
    case Job::gray:
      return {way("RGBToGray", npp.gray())};
    case Job::directional:
    case Job::malvar:
    case Job::bilinear:
      return {way("CFAToRGB", npp.debayer())};
    case Job::nearest:
      return {way("Resize", npp.resize(NPPI_INTER_NN))};
    case Job::resize_linear:
      return {way("Resize", npp.resize(NPPI_INTER_LINEAR))};
    case Job::resize_area:
      return {way("Resize", npp.resize(NPPI_INTER_SUPER))};
    case Job::cubic:
      return {way("Resize", npp.resize(NPPI_INTER_CUBIC))};
    case Job::lanczos:
      return {way("Resize", npp.resize(NPPI_INTER_LANCZOS))};
    case Job::to_nv12:
      return npp.to_nv12();
    case Job::from_yuv:
      return {npp.from_nv12()};
    case Job::threshold:
      return {way("CompareC", npp.threshold(edge_threshold))};
    case Job::otsu:
      return {way("HistogramEven, CompareC", npp.otsu(sample))};
    case Job::gamma:
      return {way("LUTPalette", npp.gamma())};
    case Job::matrix:
      return {way("ColorTwist", npp.matrix())};
    default:
      return npp_step_ways(job, sample, context);
  }
}

}  // namespace framelane::bench
