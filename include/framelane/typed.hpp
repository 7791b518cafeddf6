#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "framelane/api.hpp"
#include "framelane/format.hpp"

/// The steps of the pipeline language as functions: `gray() | threshold(25)` is the text `gray | threshold 25`.
///
/// An option that is left out has the step's default, and values are checked when a pipeline is made. The C library has
/// a `close` and a `gamma` too, so write `typed::close(5)` and `typed::gamma(2.2)`.
namespace framelane::typed {

/// Any number of steps, which go wherever a pipeline's text does.
class FRAMELANE_API Steps {
 public:
  Steps() = default;

  [[nodiscard]] const std::string& text() const { return text_; }
  // NOLINTBEGIN(google-explicit-constructor)
  operator std::string_view() const { return text_; }
  operator std::string() const { return text_; }
  // NOLINTEND(google-explicit-constructor)

  Steps& operator|=(const Steps& next);
  [[nodiscard]] friend Steps operator|(Steps first, const Steps& next) { return first |= next; }

 private:
  friend class Spelling;
  Steps(std::string text, bool starts_chain) : text_(std::move(text)), starts_chain_(starts_chain) {}

  std::string text_;
  bool starts_chain_ = false;
};

/// `5` for a square, or `{9, 3}`.
struct Window : Size {
  Window(int side) : Size{side, side} {}  // NOLINT(google-explicit-constructor)
  Window(int across, int down) : Size{across, down} {}
};

// Each of these is in the order of its parameter's words.
enum class Debayering : std::uint8_t { malvar, bilinear, directional };
enum class Dtype : std::uint8_t { float32, float16 };
enum class Interpolation : std::uint8_t { nearest, linear, area, cubic, lanczos };
enum class Flip : std::uint8_t { h, v };
enum class Lens : std::uint8_t { pinhole, fisheye };
enum class Curve : std::uint8_t { srgb };
enum class Shape : std::uint8_t { rect, cross, ellipse };
enum class Norm : std::uint8_t { l1, l2 };
enum class Axis : std::uint8_t { x, y };
enum class Derivative : std::uint8_t { three, five, seven, scharr };
enum class Level : std::uint8_t { otsu };
enum class Score : std::uint8_t { shi_tomasi, harris, fast };
enum class Ink : std::uint8_t { red, green, blue, yellow, cyan, magenta, white, black };
enum class Sampling : std::uint8_t { s420, s422, s444 };
enum class Encoder : std::uint8_t { automatic, nvenc, software };
enum class Preset : std::uint8_t { ultrafast, superfast, veryfast, faster, fast, medium, slow, slower, veryslow };

struct ConvertOptions {
  Matrix matrix = Matrix::unspecified;
  Range range = Range::unspecified;
};

struct TensorOptions {
  std::vector<double> mean{};
  std::vector<double> std{};
  std::optional<Dtype> dtype{};
};

struct ResizeOptions {
  std::optional<Interpolation> method{};
};

struct CropOptions {
  std::optional<int> x{}, y{};
};

struct PadOptions {
  std::optional<int> x{}, y{}, level{};
};

struct UndistortOptions {
  std::optional<Lens> model{};
};

struct LevelsOptions {
  std::optional<int> black{}, white{};
};

/// Automatic unless a gain is given.
struct BalanceOptions {
  std::optional<double> r{}, g{}, b{};
};

struct BlurOptions {
  std::optional<double> sigma{};
};

struct SharpenOptions {
  std::optional<Window> size{};
  std::optional<double> sigma{};
};

struct MorphologyOptions {
  std::optional<Shape> shape{};
  std::optional<int> times{};
};

struct SobelOptions {
  std::optional<Norm> norm{};
  std::optional<Axis> axis{};
  std::optional<Derivative> size{};
};

struct CannyOptions {
  std::optional<double> low{}, high{};
};

struct BackgroundOptions {
  std::optional<int> threshold{}, forget{};
};

struct BlobsOptions {
  std::optional<int> min_area{};
};

struct CornersOptions {
  std::optional<int> max{};
  std::optional<double> quality{};
  std::optional<int> distance{};
  std::optional<Score> method{};
};

struct DrawOptions {
  std::optional<Ink> colour{};
};

struct JpegOptions {
  std::optional<int> quality{};
  std::optional<Sampling> sampling{};
};

struct VideoOptions {
  /// Bits a second.
  std::optional<int> bitrate{};
  std::optional<int> quality{};
  std::optional<Encoder> encoder{};
  std::optional<Preset> preset{};
};

// A name has no `@`. One that is not letters, digits, `_` and `-` is a UsageError at once, and so is a file's name with
// a line break or with both kinds of quote. So no string can add a step.

/// Names the value before it.
[[nodiscard]] FRAMELANE_API Steps named(std::string_view name);
/// Starts a chain from a named value. `in` is the input.
[[nodiscard]] FRAMELANE_API Steps from(std::string_view name);

[[nodiscard]] FRAMELANE_API Steps convert(Format format, const ConvertOptions& options = {});
[[nodiscard]] FRAMELANE_API Steps gray();
[[nodiscard]] FRAMELANE_API Steps debayer(std::optional<Debayering> method = {});
[[nodiscard]] FRAMELANE_API Steps tensor(const TensorOptions& options = {});

/// A side of zero keeps the aspect.
[[nodiscard]] FRAMELANE_API Steps resize(Size size, const ResizeOptions& options = {});
[[nodiscard]] FRAMELANE_API Steps resize_short(int side, const ResizeOptions& options = {});
[[nodiscard]] FRAMELANE_API Steps crop(Size size, const CropOptions& options = {});
[[nodiscard]] FRAMELANE_API Steps pad(Size size, const PadOptions& options = {});
[[nodiscard]] FRAMELANE_API Steps flip(Flip axis);
[[nodiscard]] FRAMELANE_API Steps rotate(int angle);
[[nodiscard]] FRAMELANE_API Steps undistort(const std::filesystem::path& file, const UndistortOptions& options = {});

[[nodiscard]] FRAMELANE_API Steps defects(std::optional<int> level = {});
[[nodiscard]] FRAMELANE_API Steps levels(const LevelsOptions& options);
[[nodiscard]] FRAMELANE_API Steps balance(const BalanceOptions& options = {});
[[nodiscard]] FRAMELANE_API Steps matrix(const std::vector<double>& rows);
[[nodiscard]] FRAMELANE_API Steps gamma(double gamma);
[[nodiscard]] FRAMELANE_API Steps gamma(Curve gamma);
[[nodiscard]] FRAMELANE_API Steps invert();

[[nodiscard]] FRAMELANE_API Steps blur(Window size, const BlurOptions& options = {});
[[nodiscard]] FRAMELANE_API Steps box(Window size);
[[nodiscard]] FRAMELANE_API Steps median(int size);
[[nodiscard]] FRAMELANE_API Steps sharpen(std::optional<double> amount = {}, const SharpenOptions& options = {});
[[nodiscard]] FRAMELANE_API Steps erode(Window size, const MorphologyOptions& options = {});
[[nodiscard]] FRAMELANE_API Steps dilate(Window size, const MorphologyOptions& options = {});
[[nodiscard]] FRAMELANE_API Steps open(Window size, const MorphologyOptions& options = {});
[[nodiscard]] FRAMELANE_API Steps close(Window size, const MorphologyOptions& options = {});
[[nodiscard]] FRAMELANE_API Steps sobel(const SobelOptions& options = {});
[[nodiscard]] FRAMELANE_API Steps canny(const CannyOptions& options = {});

[[nodiscard]] FRAMELANE_API Steps threshold(int level);
[[nodiscard]] FRAMELANE_API Steps threshold(Level level);
[[nodiscard]] FRAMELANE_API Steps diff();
[[nodiscard]] FRAMELANE_API Steps diff(std::string_view other);
[[nodiscard]] FRAMELANE_API Steps mask(std::string_view other);
/// Starts a chain.
[[nodiscard]] FRAMELANE_API Steps load(const std::filesystem::path& file);

[[nodiscard]] FRAMELANE_API Steps background(const BackgroundOptions& options = {});
[[nodiscard]] FRAMELANE_API Steps blobs(const BlobsOptions& options = {});
[[nodiscard]] FRAMELANE_API Steps corners(const CornersOptions& options = {});
[[nodiscard]] FRAMELANE_API Steps track();
[[nodiscard]] FRAMELANE_API Steps draw(std::string_view value, const DrawOptions& options = {});

[[nodiscard]] FRAMELANE_API Steps jpeg(const JpegOptions& options = {});
[[nodiscard]] FRAMELANE_API Steps h264(const VideoOptions& options = {});
[[nodiscard]] FRAMELANE_API Steps hevc(const VideoOptions& options = {});

[[nodiscard]] FRAMELANE_API Steps call(std::string_view name);

}  // namespace framelane::typed
