#include "framelane/typed.hpp"

#include <fmt/format.h>

#include <type_traits>

#include "image/names.hpp"
#include "language/parser.hpp"

namespace framelane::typed {
namespace {

namespace fs = std::filesystem;
using ops::Parameter;
using ops::Takes;

std::string_view checked_name(std::string_view name) {
  if (ops::is_name(name)) return name;
  throw UsageError(fmt::format("{} is not a name; use letters, digits, _ and -", quote(name)));
}

// A value as it would be typed. Nothing is a value that was left out.

template <class Value>
std::string spelt(const Parameter& parameter, Value value) {
  if constexpr (std::is_enum_v<Value>) {
    return std::string(parameter.words.at(static_cast<std::size_t>(value)));
  } else {
    static_assert(std::is_arithmetic_v<Value>);
    return fmt::format("{}", value);
  }
}

std::string spelt(const Parameter& /*parameter*/, Format format) { return std::string(name(format)); }

std::string spelt(const Parameter& parameter, Matrix matrix) {
  return matrix == Matrix::unspecified ? "" : std::string(parameter.words.at(static_cast<std::size_t>(matrix) - 1));
}

std::string spelt(const Parameter& /*parameter*/, Range range) {
  return range == Range::unspecified ? "" : range == Range::full ? "full" : "limited";
}

std::string spelt(const Parameter& parameter, Size size) {
  const auto side = [&](int pixels) {
    return pixels == 0 && parameter.takes == Takes::sides ? "" : std::to_string(pixels);
  };
  return fmt::format("{}x{}", side(size.width), side(size.height));
}

std::string spelt(const Parameter& parameter, Window window) {
  return window.width == window.height ? std::to_string(window.width) : spelt(parameter, static_cast<Size&>(window));
}

std::string spelt(const Parameter& /*parameter*/, const std::vector<double>& numbers) {
  return fmt::format("{}", fmt::join(numbers, ","));
}

std::string spelt(const Parameter& parameter, std::string_view name) {
  return fmt::format("{}{}", parameter.takes == Takes::reference ? "@" : "", checked_name(name));
}

std::string spelt(const Parameter& /*parameter*/, const fs::path& file) {
  const std::string& name = file.native();
  const char mark = name.find('"') == std::string::npos ? '"' : '\'';
  if (name.find_first_of({mark, '\r', '\n', '\0'}) == std::string::npos) return mark + name + mark;
  throw UsageError(
      fmt::format("a pipeline cannot name {}, which has a line break, a null or both kinds of quote", quote(name)));
}

template <class Value>
std::string spelt(const Parameter& parameter, const std::optional<Value>& value) {
  return value ? spelt(parameter, *value) : "";
}

constexpr std::nullopt_t none = std::nullopt;
std::string spelt(const Parameter& /*parameter*/, std::nullopt_t /*value*/) { return ""; }

}  // namespace

/// All that may make Steps of text.
class Spelling {
 public:
  /// `values` has one for each of the descriptor's parameters, in their order.
  template <class... Values>
  static Steps step(std::string_view name, const Values&... values) {
    const ops::Descriptor& descriptor = ops::descriptor(name);
    if (descriptor.parameters.size() != sizeof...(values)) throw std::logic_error("a typed step is out of date");
    std::string text(name);
    [[maybe_unused]] auto parameter = descriptor.parameters.begin();
    ((text += argument(*parameter, spelt(*parameter, values)), ++parameter), ...);
    return {std::move(text), descriptor.starts_chain};
  }

  static Steps value(std::string_view name, bool starts_chain) {
    return {fmt::format("@{}", checked_name(name)), starts_chain};
  }

 private:
  static std::string argument(const Parameter& parameter, const std::string& value) {
    if (value.empty()) return "";
    return parameter.positional ? " " + value : fmt::format(" {}={}", parameter.name, value);
  }
};

Steps& Steps::operator|=(const Steps& next) {
  if (text_.empty()) return *this = next;
  if (!next.text_.empty()) text_ += (next.starts_chain_ ? "; " : " | ") + next.text_;
  return *this;
}

Steps named(std::string_view name) { return Spelling::value(name, false); }
Steps from(std::string_view name) { return Spelling::value(name, true); }

Steps convert(Format format, const ConvertOptions& options) {
  return Spelling::step("convert", format, options.matrix, options.range);
}
Steps gray() { return Spelling::step("gray"); }
Steps debayer(std::optional<Debayering> method) { return Spelling::step("debayer", method); }
Steps tensor(const TensorOptions& options) {
  return Spelling::step("tensor", options.mean, options.std, options.dtype);
}

Steps resize(Size size, const ResizeOptions& options) { return Spelling::step("resize", size, none, options.method); }
Steps resize_short(int side, const ResizeOptions& options) {
  return Spelling::step("resize", none, side, options.method);
}
Steps crop(Size size, const CropOptions& options) { return Spelling::step("crop", size, options.x, options.y); }
Steps pad(Size size, const PadOptions& options) {
  return Spelling::step("pad", size, options.x, options.y, options.level);
}
Steps flip(Flip axis) { return Spelling::step("flip", axis); }
Steps rotate(int angle) { return Spelling::step("rotate", angle); }
Steps undistort(const fs::path& file, const UndistortOptions& options) {
  return Spelling::step("undistort", file, options.model);
}

Steps defects(std::optional<int> level) { return Spelling::step("defects", level); }
Steps levels(const LevelsOptions& options) { return Spelling::step("levels", options.black, options.white); }
Steps balance(const BalanceOptions& options) {
  const bool has_gain = options.r || options.g || options.b;
  const auto mode = has_gain ? none : std::optional<std::string_view>("auto");
  return Spelling::step("balance", mode, options.r, options.g, options.b);
}
Steps matrix(const std::vector<double>& rows) { return Spelling::step("matrix", rows); }
Steps gamma(double gamma) { return Spelling::step("gamma", gamma); }
Steps gamma(Curve gamma) { return Spelling::step("gamma", gamma); }
Steps invert() { return Spelling::step("invert"); }

Steps blur(Window size, const BlurOptions& options) { return Spelling::step("blur", size, options.sigma); }
Steps box(Window size) { return Spelling::step("box", size); }
Steps median(int size) { return Spelling::step("median", size); }
Steps sharpen(std::optional<double> amount, const SharpenOptions& options) {
  return Spelling::step("sharpen", amount, options.size, options.sigma);
}
Steps erode(Window size, const MorphologyOptions& options) {
  return Spelling::step("erode", size, options.shape, options.times);
}
Steps dilate(Window size, const MorphologyOptions& options) {
  return Spelling::step("dilate", size, options.shape, options.times);
}
Steps open(Window size, const MorphologyOptions& options) {
  return Spelling::step("open", size, options.shape, options.times);
}
Steps close(Window size, const MorphologyOptions& options) {
  return Spelling::step("close", size, options.shape, options.times);
}
Steps sobel(const SobelOptions& options) { return Spelling::step("sobel", options.norm, options.axis, options.size); }
Steps canny(const CannyOptions& options) { return Spelling::step("canny", options.low, options.high); }

Steps threshold(int level) { return Spelling::step("threshold", level); }
Steps threshold(Level level) { return Spelling::step("threshold", level); }
Steps diff() { return Spelling::step("diff", none); }
Steps diff(std::string_view other) { return Spelling::step("diff", other); }
Steps mask(std::string_view other) { return Spelling::step("mask", other); }
Steps load(const fs::path& file) { return Spelling::step("load", file); }

Steps background(const BackgroundOptions& options) {
  return Spelling::step("background", options.threshold, options.forget);
}
Steps blobs(const BlobsOptions& options) { return Spelling::step("blobs", options.min_area); }
Steps corners(const CornersOptions& options) {
  return Spelling::step("corners", options.max, options.quality, options.distance, options.method);
}
Steps track() { return Spelling::step("track"); }
Steps draw(std::string_view value, const DrawOptions& options) { return Spelling::step("draw", value, options.colour); }

Steps jpeg(const JpegOptions& options) { return Spelling::step("jpeg", options.quality, options.sampling); }
Steps h264(const VideoOptions& options) {
  return Spelling::step("h264", options.bitrate, options.quality, options.encoder, options.preset);
}
Steps hevc(const VideoOptions& options) {
  return Spelling::step("hevc", options.bitrate, options.quality, options.encoder, options.preset);
}

Steps call(std::string_view name) { return Spelling::step("call", name); }

}  // namespace framelane::typed
