#include "pipeline/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>
#include <random>

#include "image/layout.hpp"

namespace framelane::test {
namespace {

class JobMaker {
 public:
  explicit JobMaker(std::uint32_t seed) : random_(seed) {}

  Job make() && {
    job_.input.format = format();
    job_.input.size = {side(600), side(80)};
    job_.input.colour = {one_of({Matrix::bt601, Matrix::bt709, Matrix::bt2020}), one_of({Range::limited, Range::full}),
                         one_of({Siting::left, Siting::centre, Siting::top_left}),
                         one_of({Transfer::sdr, Transfer::sdr, Transfer::sdr, Transfer::pq, Transfer::hlg})};
    for (int steps = between(1, 5); steps > 0; --steps) append(step());
    if (between(0, 3) == 0) add_branch();
    if (between(0, 9) == 0) {
      append(one_of({"tensor mean=0.5 std=0.3", "tensor dtype=float16", "sobel axis=x", "sobel axis=y size=5"}));
    } else if (between(0, 2) == 0) {
      job_.outputs.front().formats = {one_of({Format::nv12, Format::yuv420p, Format::rgb24})};
    }
    job_.input_placement = placement();
    job_.output_placement = placement();
    return std::move(job_);
  }

 private:
  // The standard distributions differ between libraries, and the engine does not.
  int between(int low, int high) { return low + static_cast<int>(random_() % static_cast<unsigned>(high - low + 1)); }

  template <class Value>
  Value one_of(std::initializer_list<Value> values) {
    return values.begin()[between(0, static_cast<int>(values.size()) - 1)];
  }

  /// Tiny, a whole number of threads, or anything.
  int side(int most) {
    const int kind = between(0, 4);
    return kind == 0 ? between(1, 9) : kind <= 2 ? 8 * between(1, most / 8) : between(1, most);
  }

  Format format(bool mosaic_too = true) {
    using enum Format;
    if (between(0, 1) == 0) return one_of({gray, gray, rgb24, nv12, yuv420p, mosaic_too ? bayer_rggb8 : bgr0});
    const Format last = mosaic_too ? formats().back() : yuv444p10le;
    return static_cast<Format>(between(0, static_cast<int>(last)));
  }

  GuardedFrame::Placement placement() {
    if (between(0, 1) == 0) return {};
    return {between(0, 17), between(0, 17), between(0, 3) == 0};
  }

  [[nodiscard]] FrameType result() const { return Pipeline(job_.text).output_types(job_.input).front(); }

  void append(const std::string& step) { job_.text += job_.text.empty() ? step : " | " + step; }

  std::string step() {
    const FrameType type = result();
    if (layout_of(type.format).model == Model::bayer && between(0, 2) > 0) {
      return one_of({"debayer", "debayer bilinear", "debayer directional"});
    }
    switch (between(0, 18)) {
      case 0:
        return fmt::format("convert {}", name(format(false)));
      case 1:
        return "gray";
      case 2:
      case 3:
        return resize(type.size);
      case 4:
        return crop(type.size);
      case 5:
      case 6:
        return morphology();
      case 7:
        return one_of({"sobel", "sobel", "sobel norm=l2", "sobel size=7", "sobel size=scharr"});
      case 8:
        return between(0, 2) == 0 ? "threshold otsu" : fmt::format("threshold {}", between(60, 200));
      case 9:
        return "diff";
      case 10:
        return one_of({"matrix 1.6,-0.4,-0.2,-0.3,1.5,-0.2,0,-0.6,1.6", "matrix 0,0.5,0.5,1,0,0,0.2,0.3,0.4"});
      case 11:
        return one_of({"levels black=20 white=230", "invert", "defects 3"});
      case 12:
        return one_of({"balance auto", "balance r=1.8 b=0.6"});
      case 13:
      case 14:
        return smoothing();
      case 15:
        return one_of({"flip h", "flip v", "rotate 90", "rotate 180", "rotate 270"});
      case 16:
        return pad(type.size);
      case 17:
        return "canny low=100 high=500";
      default:
        return one_of({"gamma srgb", "gamma 0.6", "gamma 2.2 | gamma 0.8"});
    }
  }

  std::string resize(Size from) {
    Size to{side(600), side(80)};
    if (const int kind = between(0, 3); kind == 0 && from.width < 400 && from.height < 60) {
      to = {2 * from.width, 2 * from.height};
    } else if (kind == 1) {
      to = {(from.width + 1) / 2, (from.height + 1) / 2};
    }
    return fmt::format(
        "resize {}x{}{}", to.width, to.height,
        one_of({"", "", "", " method=nearest", " method=linear", " method=area", " method=cubic", " method=lanczos"}));
  }

  std::string crop(Size from) {
    const Size size{between(1, from.width), between(1, from.height)};
    const std::array corner{between(0, from.width - size.width), between(0, from.height - size.height)};
    return fmt::format("crop {}x{} x={} y={}", size.width, size.height, corner[0], corner[1]);
  }

  std::string pad(Size from) {
    const std::array margins{between(0, 17), between(0, 17), between(0, 5), between(0, 5)};
    return fmt::format("pad {}x{} x={} y={}", from.width + margins[0] + margins[1],
                       from.height + margins[2] + margins[3], margins[0], margins[2]);
  }

  std::string smoothing() {
    const Size size{between(1, 18), between(1, 18)};
    return one_of<std::string>({fmt::format("blur {}x{}", size.width | 1, size.height | 1),
                                fmt::format("box {}x{}", size.width, size.height),
                                fmt::format("median {}", size.width / 3 | 1), "blur 3", "sharpen"});
  }

  std::string morphology() {
    const std::string step = one_of({"erode", "dilate", "open", "close"});
    const std::string shape = one_of({"rect", "rect", "cross", "ellipse"});
    const int most = between(0, 5) == 0 && shape != "ellipse" ? 70 : 9;
    const Size size{between(1, most), between(1, most)};
    return fmt::format("{} {}x{} shape={}{}", step, size.width, size.height, shape, one_of({"", "", "", " times=2"}));
  }

  /// A value with several readers, and sometimes a second output.
  void add_branch() {
    append("gray | @a");
    append(one_of({"sobel", "dilate 3", "gamma 2", "close 5"}));
    append(one_of({"diff @a", "diff @a", "mask @a"}));
    if (between(0, 1) == 0) job_.outputs.push_back({.name = "a"});
  }

  std::mt19937 random_;
  Job job_;
};

}  // namespace

std::ostream& operator<<(std::ostream& out, const Job& job) { return out << job.input << ": " << job.text; }

Job random_job(std::uint32_t seed) { return JobMaker(seed).make(); }

testing::AssertionResult gives_the_plain_result(const Job& job, const RunFrame& run) {
  Pipeline plain(job.text,
                 {.device = Device::cpu(), .threads = 1, .outputs = job.outputs, .fuse = false, .rewrite = false});
  std::vector<Frame> expected;
  std::deque<GuardedFrame> actual;
  std::vector<View> actual_views;
  for (const FrameType& type : plain.output_types(job.input)) {
    expected.emplace_back(type);
    actual_views.push_back(actual.emplace_back(type, job.output_placement).view());
  }
  for (std::uint32_t frame = 0; frame < 3; ++frame) {
    const GuardedFrame input(random_frame(job.input, frame).view(), job.input_placement);
    plain.run(input.view(), std::vector<Receiver>(expected.begin(), expected.end()));
    run(input.view(), actual_views);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      testing::AssertionResult result = same_pixels(actual_views[i], expected[i].view());
      if (result) result = actual[i].guards_intact();
      if (!result) return result << "\nin output " << i << " of frame " << frame << " of " << job;
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace framelane::test
